"""`fit`: the best estimate of a density, with no family assumed or with a named one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from parzen._utils.errors import InputError, Option
from parzen._utils.threads import takes_workers
from parzen.distribution.timed import takes_times
from parzen.models.fitting import family_of, fit_family
from parzen.sample import as_sample
from parzen.sample.domain import given_domain
from parzen.spline.fit import fit_spline

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.stats import rv_continuous

    from parzen._utils.typedefs import NanPolicy, Tail, Times
    from parzen.distribution.timed import Timed
    from parzen.models.bells import Normal, SkewT, StudentT
    from parzen.models.model import Model
    from parzen.models.pareto import ParetoTail
    from parzen.sample import Sample
    from parzen.sample.sketch.sketch import Sketch
    from parzen.spline.result import SplineDensity

    Values = ArrayLike | Sketch | Sample


class _Common(TypedDict, total=False):
    weights: ArrayLike | None
    counts: ArrayLike | None
    nan_policy: NanPolicy
    workers: int | None


@overload
def fit(
    x: Times,
    family: str | rv_continuous | None = None,
    *,
    bounds: tuple[Any, Any] | None = None,
    period: Any = None,
    threshold: Any = None,
    tail: Tail | None = None,
    **common: Unpack[_Common],
) -> Timed: ...
@overload
def fit(
    x: Values,
    family: None = None,
    *,
    bounds: tuple[float | None, float | None] | None = None,
    period: float | None = None,
    **common: Unpack[_Common],
) -> SplineDensity: ...
@overload
def fit(
    x: Values, family: Literal["normal", "robust-normal"], **common: Unpack[_Common]
) -> Normal: ...
@overload
def fit(x: Values, family: Literal["t"], **common: Unpack[_Common]) -> StudentT: ...
@overload
def fit(x: Values, family: Literal["skew-t"], **common: Unpack[_Common]) -> SkewT: ...
@overload
def fit(
    x: Values,
    family: Literal["gpd"],
    *,
    threshold: float | None = None,
    tail: Tail | None = None,
    **common: Unpack[_Common],
) -> ParetoTail: ...
@overload
def fit(x: Values, family: str | rv_continuous, **common: Unpack[_Common]) -> Model: ...
@overload
def fit(x: Values, *, model: str, **common: Unpack[_Common]) -> Model: ...
@takes_workers
@takes_times
def fit(
    x: Values | Times,
    family: str | rv_continuous | None = None,
    *,
    bounds: tuple[float | None, float | None] | None = None,
    period: float | None = None,
    threshold: float | None = None,
    tail: Tail | None = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    model: str | None = None,
) -> SplineDensity | Model | Timed:
    """Estimate the true density of a sample, with no family assumed; or fit a named family.

    Parameters
    ----------
    x : array_like, Series, Sketch or Dask array
        Real numbers, timestamps or durations. Most families need the values themselves, in memory.
    family : str or scipy.stats distribution, optional
        With none, an adaptive spline for the log density chooses its own smoothness, and sees
        rounding, piles and natural bounds for itself. A family is
        ``"normal"``, ``"robust-normal"``, ``"t"`` or ``"skew-t"``; ``"lognormal"``, ``"gamma"``,
        ``"weibull"`` or ``"exponential"``, which start at 0; ``"gpd"``, a generalised Pareto tail
        on the sample's body; or any continuous distribution of `scipy.stats`. The robust normal
        takes the median and the MAD. The others maximise the likelihood, in any units.
    bounds : (float or None, float or None), optional
        With no family, keep all the mass in this interval. ``(None, None)`` rules out the
        natural bounds at 0 and 1.
    period : float, optional
        With no family, the values lie on a circle of this length, such as 360 or 24.
    threshold : float, optional
        For ``"gpd"``, the value at which the tail starts. The default leaves n^(2/3) values
        beyond it, but no more than a tenth of them and no fewer than 10.
    tail : {"lower", "upper"}, optional
        For ``"gpd"``, which tail. The default is the upper if no value is negative or
        `threshold` is above the median, and else the lower.
    weights : array_like, optional
        Relative weights. Standard errors use Kish's effective sample size.
    counts : array_like, optional
        Whole numbers, equal to repeating each row so often.
    nan_policy : {"raise", "omit"}
        What to do with missing values. Infinite ones are always refused.
    workers : int, optional
        Threads for large inputs; the default is one for each core. The result is the same.
    model : str, optional
        Another name for `family`.

    Returns
    -------
    SplineDensity, or a Model if a family is named
        A distribution. A model has `params` and `standard_errors`.

    Raises
    ------
    ValueError
        If the values are all equal, lie outside the family's support, or tie so often that its
        scale would be zero.

    Examples
    --------
    >>> import parzen as pz
    >>> returns = pz.log_returns(pz.datasets.sp500())
    >>> round(pz.fit(returns).value_at_risk(0.95), 3)
    0.015
    >>> t = pz.fit(returns, "t")
    >>> round(t.params["df"], 1), round(t.standard_errors["df"], 1)
    (4.0, 0.3)
    """
    if family is not None and model is not None:
        raise InputError("Give ", Option("family"), " or ", Option("model"), ", not both.")
    family = model if family is None else family
    record = None if family is None else family_of(family)
    options = _given(threshold=threshold, tail=tail)
    if options and not (record and record.covers == "tail"):
        raise InputError(
            Option(next(iter(options))), " applies only to ", Option("family", "gpd"), "."
        )
    if record and (limits := _given(bounds=bounds, period=period)):
        raise InputError(
            Option(next(iter(limits))),
            " applies only with no family, as a family has its own support.",
        )
    domain, sample = given_domain(bounds, period), as_sample(x, weights, counts, nan_policy)
    return fit_family(sample, record, **options) if record else fit_spline(sample, domain)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}
