"""What `compare` returns."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from parzen import plot
from parzen.analysis.compare import pictures, tables
from parzen.models.model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.typedefs import FloatArray
    from parzen.analysis.compare.records import Entry, Risk, Table
    from parzen.kde.density import Density


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """A KDE and fitted models side by side, with their risk figures. Print it, or plot it.

    Attributes
    ----------
    kde : Density
        The kernel density estimate.
    entries : tuple of Entry
        The figures of the KDE and then of each model, fitted or not.
    historical : tuple of Risk
        The sample's own figures at each level.
    name : str or None
        What the values measure.
    n, dropped : int
        The number of observations, and of missing values that were left out.
    block_length : int or None
        The rows in each block of the bootstrap, or None if the input has no rows.
    """

    kde: Density
    entries: tuple[Entry, ...]
    historical: tuple[Risk, ...]
    name: str | None
    n: int
    dropped: int
    block_length: int | None
    _outline: tuple[FloatArray, FloatArray]

    @property
    def models(self) -> dict[str, Model]:
        """The models that could be fitted, by name."""
        return {e.name: e.distribution for e in self.entries if isinstance(e.distribution, Model)}

    @property
    def best(self) -> str | None:
        """The name of the model with the lowest AIC, or None if no model has one."""
        scores = {entry.name: entry.aic for entry in self.entries if entry.aic is not None}
        return min(scores, key=scores.__getitem__, default=None)

    def tables(self) -> list[Table]:
        """The fit table and then the risk table (one for every two levels), as plain text."""
        return tables.tables(self)

    def notes(self) -> list[str]:
        """The sentences that go under the tables."""
        return tables.notes(self)

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON.

        A figure that does not exist is None. An infinite one is the text "Infinity" or
        "-Infinity", which Python's `float` and JavaScript's `Number` both read.
        """
        kde, *models = (
            {
                "parameters": dict(entry.parameters),
                "log_likelihood": entry.log_likelihood,
                "aic": entry.aic,
                "ks_distance": entry.ks_distance,
                "risk": [asdict(risk) for risk in entry.risk],
                "error": entry.error,
            }
            for entry in self.entries
        )
        figures = {
            "name": self.name,
            "n": self.n,
            "dropped": self.dropped,
            "best": self.best,
            "block_length": self.block_length,
            "historical": [asdict(risk) for risk in self.historical],
            "kde": kde,
            "models": dict(zip((entry.name for entry in self.entries[1:]), models, strict=True)),
        }
        return {key: _for_json(value) for key, value in figures.items()}

    def plot(
        self, ax: Axes | None = None, xlim: tuple[float, float] | None = None, log: bool = False
    ) -> Axes:
        """Draw the KDE and each model's density, and return the Axes.

        The default view is the centre. `log=True` shows the tails too, on a log scale.
        """
        return pictures.densities(self, ax, xlim, log)

    def plot_qq(self, ax: Axes | None = None) -> Axes:
        """Draw the sample's quantiles against each model's, and return the Axes.

        A good model's points follow the diagonal. Points under it at the left are losses
        larger than the model expects.
        """
        return pictures.quantiles(self, ax)

    def plot_tail(self, ax: Axes | None = None, side: Literal["lower", "upper"] = "lower") -> Axes:
        """Draw the probability of a more extreme value on a log scale, and return the Axes.

        A model whose line falls below the sample's dots understates the risk. In the lower
        tail, each line crosses a thin horizontal rule at its VaR.
        """
        return pictures.tail(self, ax, side)

    def __repr__(self) -> str:
        return tables.as_text(self)

    def _repr_html_(self) -> str:
        shown = "".join(plot.html_table(*table) for table in self.tables())
        return f"<div>{shown}<p>{'<br>'.join(map(plot.html_text, self.notes()))}</p></div>"


def _for_json(value: object) -> object:
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value)
    return value
