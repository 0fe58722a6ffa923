"""What `compare` returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from parzen._utils.text import TextTable, as_html, as_text, for_json
from parzen._utils.typedefs import FloatArray, Tail
from parzen.analysis.compare import pictures, tables, words
from parzen.analysis.compare.records import Adequacy, Description, Entry, Risk
from parzen.data.series import ReturnKind
from parzen.kde.density import Density
from parzen.models.model import Model
from parzen.plot.pictured import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Estimates and fitted models side by side, with a verdict. Print it, or plot it.

    Attributes
    ----------
    kde : Density
        The kernel density estimate.
    yardstick : Entry
        The figures of ``fit(x)``, which assumes no family.
    entries : tuple of Entry
        The figures of the KDE and then of each model, fitted or not.
    historical : tuple of Risk
        The sample's own figures at each level.
    summary : Description
        The sample's moments, quartiles, peaks and extremes, with their dates.
    adequacy : Adequacy
        The test of the best model: its `outcome`, `statistic`, `p_value`, and `where` it fails.
    tail : {"lower", "upper"}
        The tail that the figures describe.
    losses : bool
        Whether they are spoken of as losses, VaR and ES.
    returns : {"log", "simple"} or None
        The kind of returns, if the values are known to be returns.
    value : float or None
        The worth of the position, for figures in money.
    name : str or None
        What the values measure.
    n, dropped : int
        The number of observations, and of missing values that were left out.
    block_length : int or None
        The rows in each stretch from which the limits learn how the scale drifts. It is 1 for rows
        in no order of time, and None for a sketch.
    outline : (ndarray, ndarray)
        Sorted values and their plotting positions: of a large sample, enough to look like all.
    """

    kde: Density
    yardstick: Entry
    entries: tuple[Entry, ...]
    historical: tuple[Risk, ...]
    summary: Description
    adequacy: Adequacy
    tail: Tail
    losses: bool
    returns: ReturnKind | None
    value: float | None
    name: str | None
    n: int
    dropped: int
    block_length: int | None
    outline: tuple[FloatArray, FloatArray]
    _effective_n: float

    @property
    def models(self) -> dict[str, Model]:
        """The models that could be fitted, by name."""
        return {e.name: e.distribution for e in self.entries if isinstance(e.distribution, Model)}

    @property
    def curves(self) -> tuple[Entry, ...]:
        """Every entry that has a distribution: the KDE, ``fit(x)``, and the fitted models."""
        return tuple(entry for entry in self._every_entry if entry.distribution)

    @property
    def _every_entry(self) -> tuple[Entry, ...]:
        return self.entries[0], self.yardstick, *self.entries[1:]

    @property
    def best(self) -> str | None:
        """The name of the model with the lowest AIC, if any has one. It may still fit badly."""
        return self.adequacy.model

    @property
    def verdict(self) -> str:
        """One sentence: the best model is adequate, or fails somewhere, or none of them fits."""
        return words.verdict(self)

    @property
    def risk_headline(self) -> str:
        """The sample's tail at the highest level, and what the best model and the normal say."""
        return words.risk_headline(self)

    def headlines(self) -> list[str]:
        """Three sentences to quote: the shape, the verdict, and the extremes."""
        return [words.shape(self), self.verdict, words.extremes(self)]

    def facts(self) -> dict[str, str]:
        """The `summary`, as labels and text."""
        return words.facts(self)

    def tables(self) -> list[TextTable]:
        """The fit table and then the tail's (one for every two levels), as plain text."""
        return tables.tables(self)

    def notes(self) -> list[str]:
        """The sentences that go under the tables: the `headlines` first, and small print last."""
        return [*self.headlines(), *words.findings(self), *words.small_print(self)]

    def marks(self) -> list[tuple[str, float]]:
        """The sample's quantile and tail mean at the highest level, each with its label."""
        risk = max(self.historical, key=lambda risk: risk.level)
        labels = words.figure_names(self, risk.level)
        return [*zip(labels, (risk.quantile, risk.tail_mean), strict=True)]

    def envelope(self) -> tuple[FloatArray, FloatArray, FloatArray] | None:
        """The best model's quantiles, and 95 % limits for the sample's at each, if it were true.

        The limits hold point by point, and take the parameters as known.
        """
        from scipy.special import betaincinv, expit, logit

        if self.best is None:
            return None
        n, positions = self._effective_n, self.outline[1]
        shares = expit(np.linspace(logit(positions[0]), logit(positions[-1]), 80))
        # The share of a distribution that lies below the kth of n values has a beta distribution.
        ends = betaincinv(n * shares + 0.5, n * (1 - shares) + 0.5, [[0.025], [0.975]])
        x, low, high = self.models[self.best].ppf(np.vstack([shares, ends.clip(1e-300, 1 - 1e-16)]))
        return x, low, high

    def to_dict(self) -> dict[str, Any]:
        """Every figure and sentence, ready for JSON.

        A figure that does not exist is None. An infinite one is the text "Infinity" or
        "-Infinity", which Python's `float` and JavaScript's `Number` both read.
        """
        kde, *models = self.entries
        kept = "name", "n", "dropped", "best", "block_length", "tail", "losses", "returns", "value"
        piles = [{"value": value, "share": share} for value, share in self.summary.piles.items()]
        figures = {key: getattr(self, key) for key in kept} | {
            "verdict": self.verdict,
            "headlines": self.headlines(),
            "adequacy": asdict(self.adequacy),
            "summary": asdict(self.summary) | {"piles": piles},
            "historical": [*map(asdict, self.historical)],
            "kde": _as_dict(kde),
            "fit": _as_dict(self.yardstick),
            "models": {entry.name: _as_dict(entry) for entry in models},
        }
        return dict(for_json(figures))

    def to_rows(self) -> list[dict[str, object]]:
        """A record for each model and level, all with the same keys, ready for CSV or a frame."""
        return tables.rows(self)

    def plot(
        self,
        ax: Axes | None = None,
        xlim: tuple[float, float] | None = None,
        log: bool = False,
        **options: Unpack[pictures.ComparisonOptions],
    ) -> Axes:
        """Draw the estimates and each model's density.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        xlim : (float, float), optional
            The range to show. The default is the centre, where the curves differ most.
        log : bool
            Put the densities on a log scale, and show the tails too.
        **options
            `log_x`, `cumulative` and `rug`, as for `Distribution.plot`.

        Returns
        -------
        Axes
        """
        return show(self._chart, ax, xlim=xlim, log=log, **options)

    def plot_qq(self, ax: Axes | None = None) -> Axes:
        """Draw the sample's quantiles against each model's. A good model follows the diagonal.

        If the best model were true, each of its dots would lie in the grey envelope 95 % of the
        time.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.

        Returns
        -------
        Axes
        """
        return show(self._qq_chart, ax)

    def plot_tail(self, ax: Axes | None = None, side: Tail | None = None) -> Axes:
        """Draw the probability of a more extreme value, on a log scale.

        A model whose line falls below the sample's dots makes extremes too rare. Upright
        lines mark the sample's VaR and ES, or its quantile and the mean beyond it.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        side : {"lower", "upper"}, optional
            The default is the tail that was compared.

        Returns
        -------
        Axes
        """
        return show(self._tail_chart, ax, side=side)

    _chart, _qq_chart, _tail_chart = pictures.density_chart, pictures.qq_chart, pictures.tail_chart

    def _repr_html_(self) -> str:
        return as_html(self.tables(), self.notes())

    def __repr__(self) -> str:
        shape, verdict, extremes = self.headlines()
        findings, small_print = words.findings(self), " ".join(words.small_print(self))
        return as_text(self.tables(), [verdict, "", shape, extremes, *findings, "", small_print])


def _as_dict(entry: Entry) -> dict[str, object]:
    model = entry.distribution
    return {
        "parameters": dict(entry.parameters),
        "standard_errors": model.standard_errors if isinstance(model, Model) else {},
        **{key: getattr(entry, key) for key in ("log_likelihood", "aic", "ks_distance")},
        "risk": [*map(asdict, entry.risk)],
        "error": entry.error,
        "caution": entry.caution,
    }
