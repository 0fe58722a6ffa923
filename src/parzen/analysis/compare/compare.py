"""Estimates beside fitted models: which model is best, whether it fits, and the tail of each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.threads import takes_workers
from parzen.analysis.compare import limits
from parzen.analysis.compare.adequacy import judge
from parzen.analysis.compare.description import describe
from parzen.analysis.compare.history import History
from parzen.analysis.compare.records import Adequacy, Entry
from parzen.analysis.compare.result import Comparison
from parzen.analysis.compare.risk import Exposure
from parzen.analysis.levels import as_levels, one_or_several
from parzen.data.series import Series, return_kind
from parzen.estimate.density import density
from parzen.models.families import FAMILIES, Family
from parzen.models.fitting import family_of, fit_family
from parzen.models.model import Located, Model
from parzen.sample import Sample, as_sample
from parzen.sample.domain import given_domain
from parzen.sample.repeats import has_ties
from parzen.sample.rounding import rounding
from parzen.spline.fit import fit_spline

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.stats import rv_continuous

    from parzen._utils.typedefs import NanPolicy, Seed, Tail
    from parzen.data.series import ReturnKind
    from parzen.distribution.contract import Distribution
    from parzen.estimate.fit import Values
    from parzen.kde.recipe import Bandwidth, SmoothingOptions


@takes_workers
def compare(
    x: Values,
    models: str | rv_continuous | Iterable[str | rv_continuous] | None = None,
    *,
    levels: float | Iterable[float] = (0.95, 0.99),
    tail: Tail | None = None,
    returns: ReturnKind | None = None,
    value: float | None = None,
    rng: Seed = 0,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    bw: Bandwidth = None,
    **density_options: Unpack[SmoothingOptions],
) -> Comparison:
    """Fit models to a sample, say whether the best one fits, and tabulate the tail of each.

    Parameters
    ----------
    x : array_like, Series, Sketch or Dask array
        The values, in time order if they have one.
    models : str, scipy.stats distribution or a list of them, optional
        Families, as for `fit`. The default is the normal, the robust normal, the t and the skewed
        t, and for positive values the lognormal, gamma, Weibull and exponential too. One that
        cannot be fitted is listed with the reason.
    levels : float or list of float
        The levels of the tail's figures, from 0.5 to below 1.
    tail : {"lower", "upper"}, optional
        Where the bad values are. Name one to have its figures called losses, VaR and ES, as they
        are for returns. The default is the upper if no value is negative, and else the lower.
    returns : {"log", "simple"}, optional
        Says that `x` holds returns, and of which kind. The results of `log_returns` and
        `simple_returns` say so themselves.
    value : float, optional
        The worth of a position with these returns, for figures in money. Returns of no stated
        kind are taken to be simple.
    rng : int or Generator
        Seeds the test's bootstrap.
    weights, counts : array_like, optional
        As in `density`. They apply to every figure.
    nan_policy : {"raise", "omit"}
        What to do with missing values.
    workers : int, optional
        Threads for large inputs; the default is one for each core. The result is the same.
    bw : float, str or callable, optional
        The KDE's bandwidth, as in `density`.
    **density_options
        Passed to `density`, such as `kernel` and `bounds`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import parzen as pz
    >>> result = pz.compare(pz.log_returns(pz.datasets.sp500()))
    >>> result.best, round(result.historical[1].value_at_risk, 4)
    ('t', 0.0248)
    """
    if density_options.get("period") is not None:
        raise InputError(
            "Values on a circle have no tails to compare. Leave out ", Option("period"), "."
        )
    levels = as_levels(levels)
    sample = as_sample(x, weights, counts, nan_policy)
    families = _families(models, sample.extremes[0])
    known = x.kind if isinstance(x, Series) else None
    exposure = _exposure(sample, tail, returns or known, value)
    history = exposure.history

    kde = density(sample, bw, **density_options)
    entries = [_entry("kde", None, kde, {"bw": kde.bw}, exposure, levels)]
    for name, (slot, family) in families.items():
        options = {"tail": exposure.tail} if family.covers == "tail" else {}
        try:
            model = fit_family(history.sample, family, **options)
        except ValueError as error:
            entries.append(Entry(name, slot, error=str(error)))
        else:
            entries.append(_entry(name, slot, model, model.params, exposure, levels))
    try:
        estimate = fit_spline(sample, given_domain(density_options.get("bounds"), None))
    except ValueError as error:
        yardstick = Entry("fit", error=str(error))
    else:
        yardstick = _entry("fit", None, estimate, {}, exposure, levels)

    steps = rounding(sample) if has_ties(sample) else None
    summary = describe(x, history, yardstick.distribution or kde, steps.step if steps else None)
    best = min((e for e in entries if e.aic is not None), key=lambda e: e.aic or 0, default=None)
    adequacy = Adequacy(None, "untested")
    if best and isinstance(best.distribution, Located):
        generator = np.random.default_rng(rng)
        adequacy = judge(best.name, best.distribution, history, summary, steps, generator)
    drift = limits.drift(history)
    named_returns = summary.lowest < 0 and "return" in (sample.name or "").lower()
    return Comparison(
        kde=kde,
        yardstick=yardstick,
        entries=tuple(entries),
        historical=tuple(exposure.historical(level, drift) for level in levels),
        summary=summary,
        adequacy=adequacy,
        tail=exposure.tail,
        losses=bool(tail or exposure.returns or named_returns),
        returns=exposure.returns,
        value=exposure.value,
        name=sample.name,
        n=sample.n,
        dropped=sample.dropped,
        block_length=drift and drift.length,
        outline=history.outline(),
        _effective_n=history.total,
    )


def _entry(
    name: str,
    slot: int | None,
    dist: Distribution,
    params: dict[str, float],
    exposure: Exposure,
    levels: Sequence[float],
) -> Entry:
    history = exposure.history
    risk = tuple(exposure.modelled(dist, levels))
    likelihood = aic = caution = None
    # The likelihood of an estimate, or of a Pareto tail's body, shows only how free it is.
    if isinstance(dist, Located):
        likelihood = history.total * history.mean_of(dist.logpdf)
        aic = 2 * len(params) - 2 * likelihood
    if isinstance(dist, Model):
        caution = dist._caution() or exposure.overreach(risk)
    figures = likelihood, aic, history.distance(dist), risk
    return Entry(name, slot, dist, tuple(params.items()), *figures, caution=caution)


def _exposure(sample: Sample, tail: object, returns: object, value: object) -> Exposure:
    low = sample.extremes[0]
    worth = None if value is None else checks.positive(value, "value")
    kind = return_kind(returns or "simple", "returns") if returns is not None or worth else None
    if worth and returns is None and low >= 0:
        raise InputError(
            Option("value"), " needs returns, but no value of ", DATA, " is negative. "
            "If they are prices, take their returns first."
        )  # fmt: skip
    default: Tail = "upper" if low >= 0 and not kind else "lower"
    return Exposure(History(sample), default if tail is None else checks.tail(tail), kind, worth)


def _families(models: object, lowest: float) -> dict[str, tuple[int, Family]]:
    """Each family once, by a name of its own, with its place among the colours."""
    if models is None:
        unique = [f for f in FAMILIES.values() if f.covers != "tail" and f.admits(lowest)]
    else:
        unique = [*dict.fromkeys(map(family_of, one_or_several(models)))]
    order = [*dict.fromkeys([*FAMILIES.values(), *unique])]
    taken, slots = {"kde", "fit"} | {f.name for f in unique if f in FAMILIES.values()}, {}
    for family in unique:
        name = family.name
        while family not in FAMILIES.values() and (name in taken or name in slots):
            name = f"scipy.{name}"
        slots[name] = order.index(family), family
    return slots
