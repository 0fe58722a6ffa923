"""A KDE beside fitted models: which fits best, and what each says about the risk."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils import checks
from parzen._utils.threads import takes_workers
from parzen.analysis.compare.bootstrap import Bootstrap
from parzen.analysis.compare.history import History
from parzen.analysis.compare.records import Entry, Risk
from parzen.analysis.compare.result import Comparison
from parzen.estimate.density import density
from parzen.models.fitting import family_of, fit_family
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray, NanPolicy, Seed
    from parzen.distribution.contract import Distribution

MODELS = ("normal", "robust-normal", "t", "skew-t")


@takes_workers
def compare(
    x: ArrayLike | Sample,
    models: str | Iterable[str] = MODELS,
    *,
    levels: float | Iterable[float] = (0.95, 0.99),
    rng: Seed = 0,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    **density_options: Any,
) -> Comparison:
    """Compare a KDE and fitted models with a sample, and tabulate their risk figures.

    Parameters
    ----------
    x : array-like
        The values, such as returns, in time order. Losses are the low values.
    models : str or list of str
        Some of "normal", "robust-normal", "t" and "skew-t"; by default all. One that cannot be
        fitted is listed with the reason.
    levels : float or list of float
        The levels of the value at risk and the expected shortfall.
    rng : int or Generator
        Seeds the bootstrap of the historical figures.
    weights, counts, nan_policy, workers
        As in `density`. Weights and counts apply to every figure.
    **density_options
        Passed to `density`, such as `bw` and `kernel`.

    Returns
    -------
    Comparison
    """
    names = dict.fromkeys(checks.choice(name, "model", MODELS) for name in _several(models))
    shares = tuple(dict.fromkeys(checks.share(level, "level") for level in _several(levels)))
    generator = np.random.default_rng(rng)
    sample = as_sample(x, weights, counts, nan_policy)
    kde = density(sample, **density_options)
    try:
        rows = sample.rows("A comparison")
    except ValueError:
        history, block_length = None, None
        historical, outline = _without_rows(sample, shares)
    else:
        history = History(rows)
        bootstrap = Bootstrap(rows, history, generator)
        historical = tuple(_historical(history, bootstrap, level) for level in shares)
        block_length, outline = bootstrap.block_length, history.outline()

    def entry(name: str, dist: Distribution, parameters: dict[str, float]) -> Entry:
        likelihood = aic = None
        # A KDE's likelihood on its own data grows without limit as the bandwidth shrinks.
        if history and dist is not kde:
            likelihood = history.log_likelihood(dist)
            aic = 2 * len(parameters) - 2 * likelihood
        distance = history.distance(dist) if history else None
        risk = tuple(_modelled(dist, history, past) for past in historical)
        return Entry(name, dist, tuple(parameters.items()), likelihood, aic, distance, risk)

    entries = [entry("kde", kde, {"bw": kde.bw})]
    for name in names:
        try:
            model = fit_family(sample, family_of(name))
        except ValueError as error:
            entries.append(Entry(name, error=str(error)))
        else:
            entries.append(entry(name, model, model.parameters))
    return Comparison(
        kde,
        tuple(entries),
        historical,
        sample.name,
        sample.n,
        sample.dropped,
        block_length,
        outline,
    )


def _several(value: object) -> Iterable[object]:
    return value if np.iterable(value) and not isinstance(value, str) else [value]


def _historical(history: History, bootstrap: Bootstrap, level: float) -> Risk:
    var, es = history.risk(level)
    expected = (1 - level) * history.total
    return Risk(level, var, es, history.beyond(var), expected, *bootstrap.intervals(level))


def _modelled(dist: Distribution, history: History | None, past: Risk) -> Risk:
    var, es = dist.value_at_risk(past.level), dist.expected_shortfall(past.level)
    return Risk(past.level, var, es, history.beyond(var) if history else None, past.expected_beyond)


def _without_rows(
    sample: Sample, levels: tuple[float, ...]
) -> tuple[tuple[Risk, ...], tuple[FloatArray, FloatArray]]:
    """The historical figures and the outline, as far as quantiles alone can give them."""
    n = sample.effective_n
    historical = tuple(
        Risk(level, -sample.quantiles(1 - level)[0], None, None, (1 - level) * n)
        for level in levels
    )
    tail = np.geomspace(1 / (n + 1), 0.5, 60)
    positions = np.append(tail, 1 - tail[-2::-1])
    return historical, (np.array(sample.quantiles(*positions)), positions)
