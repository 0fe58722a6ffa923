"""`density`: check the options, choose the bandwidth, and stack the layers they ask for."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from parzen._utils import checks
from parzen._utils.threads import takes_workers
from parzen.kde.adaptive import Adaptive, ExactAdaptive
from parzen.kde.bounded import MAX_WIDTHS, Bounded
from parzen.kde.compact import CompactSum
from parzen.kde.density import Density
from parzen.kde.gaussian import GaussianSum
from parzen.kde.kernels import GAUSSIAN, Kernel, kernel_named
from parzen.kde.rules.registry import apply_rule, rule_name
from parzen.kde.sums import ExactSum, KernelSum
from parzen.kde.transformed import TRANSFORMS, Transform, Transformed
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray, NanPolicy
    from parzen.kde.influence import KernelSmoother

    Bandwidth = float | str | Callable[[FloatArray], float] | None


@takes_workers
def density(
    x: Any,
    bw: Bandwidth = None,
    *,
    kernel: str = "gaussian",
    adjust: float = 1,
    h: float | None = None,
    weights: Any = None,
    counts: Any = None,
    bounds: tuple[float | None, float | None] | None = None,
    transform: Literal["log", "logit"] | None = None,
    adaptive: bool = False,
    method: Literal["fast", "exact"] = "fast",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Density | Any:
    """Estimate a sample's density with a kernel. The defaults are R's.

    Parameters
    ----------
    x : array_like, Series, Sketch or Dask array
        Real numbers. A table's rows are observations, and its `bw` may also be one number for
        each column, or a covariance matrix.
    bw : float, str or callable, optional
        The kernel's standard deviation; or a rule's name (see `bandwidth`); or a function that
        gets the values, without their weights. The default is ``"nrd0"``.
    kernel : str
        gaussian, epanechnikov, triangular, rectangular, biweight, triweight, tricube, cosine or
        optcosine.
    adjust : float
        Multiplies the bandwidth.
    h : float, optional
        In place of `bw`, the scale in f(y) = Σ K((xᵢ − y)/h) / (n·h), with K on [−1, 1].
    weights : array_like, optional
        Relative weights. Rules use the weighted spread and Kish's effective sample size.
    counts : array_like, optional
        Whole numbers, equal to repeating each row so often.
    bounds : (float or None, float or None), optional
        Keep all the mass in this interval, without bias at its ends.
    transform : "log" or "logit", optional
        Smooth on this scale, where `bw` then applies, and answer on the original one.
    adaptive : bool
        Narrow the kernel where values are dense, and widen it where they are sparse. For the
        Gaussian kernel without `bounds`.
    method : {"fast", "exact"}
        ``"exact"`` adds up the defining sum term by term. ``"fast"`` is within 1e-6 of its peak.
    nan_policy : {"raise", "omit"}
        What to do with missing values. Infinite ones are always refused.
    workers : int, optional
        Threads for large inputs; the default is one for each core. The result is the same.

    Returns
    -------
    Density, or a JointDensity if `x` has two or more columns

    Examples
    --------
    >>> import parzen as pz
    >>> kde = pz.density(pz.log_returns(pz.datasets.sp500()))
    >>> round(kde.bw, 6), round(kde.value_at_risk(0.99), 4)
    (0.001468, 0.0252)
    """
    form = kernel_named(kernel)
    exact = checks.choice(method, "method", ("fast", "exact")) == "exact"
    adjust = checks.positive(adjust, "adjust")
    if bw is not None and h is not None:
        raise ValueError("Give bw (the kernel's standard deviation) or h (its scale), not both.")
    if _has_columns(x):
        from parzen.joint.density import joint_density

        given = {
            "h": h,
            "bounds": bounds,
            "transform": transform,
            "adaptive": adaptive or None,
            "kernel": None if form is GAUSSIAN else kernel,
        }
        if refused := [name for name, value in given.items() if value is not None]:
            raise ValueError(
                f"x has several columns, and a joint density has no option {refused[0]}. "
                "Leave it out, or pass one column."
            )
        options = {"weights": weights, "counts": counts, "nan_policy": nan_policy}
        return joint_density(x, bw, adjust=adjust, exact=exact, **options)
    if adaptive and (form is not GAUSSIAN or bounds is not None):
        raise ValueError(
            "adaptive=True needs the Gaussian kernel and no bounds. "
            'For positive data, combine it with transform="log".'
        )
    limits = _limits(bounds)
    scale = (
        None if transform is None else TRANSFORMS[checks.choice(transform, "transform", TRANSFORMS)]
    )

    original = sample = as_sample(x, weights, counts, nan_policy)
    if scale:
        sample = _on_scale(sample, scale)
    if form is not GAUSSIAN:  # Sorting first makes the quartiles free.
        sample.rows(f"The {form.name} kernel").ordered  # noqa: B018
    if bounds is not None:
        _check_within(original, *limits)

    sd_per_h = math.sqrt(form.variance)
    if h is None:
        size, rule = _bandwidth(bw, sample)
        size *= adjust
        half_width = size / sd_per_h
    else:
        half_width, rule = checks.positive(h, "h") * adjust, None
        size = half_width * sd_per_h
    checks.bandwidth(size)

    smoother: KernelSmoother
    if adaptive:
        rows = sample.rows("adaptive=True")
        smoother = ExactAdaptive(rows, size) if exact else Adaptive(rows, size)
    else:
        low, high = scale.interval(*limits) if scale else limits
        width = min(half_width, MAX_WIDTHS * (high - low))
        smoother = plain = _kernel_sum(sample, form, width, exact)
        if low > -math.inf or high < math.inf:
            smoother = Bounded(plain, low, high)
    return Density(
        Transformed(smoother, scale) if scale else smoother,
        bw=size,
        h=half_width,
        n=sample.n,
        kernel=form.name,
        rule=rule,
        adjust=adjust,
        bounds=None if bounds is None else (_finite(limits[0]), _finite(limits[1])),
        transform=scale.name if scale else None,
        adaptive=bool(adaptive),
        dropped=sample.dropped,
        name=sample.name,
        _given_as_h=h is not None,
    )


def _has_columns(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return bool(x) and isinstance(x[0], list | tuple | np.ndarray) and np.size(x[0]) > 1
    shape: Any = getattr(x, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def _bandwidth(bw: Bandwidth, sample: Sample) -> tuple[float, str | None]:
    """The bandwidth, and the name of the rule that chose it."""
    if bw is None or isinstance(bw, str):
        rule = "nrd0" if bw is None else rule_name(bw)
        return apply_rule(rule, sample), rule
    if not callable(bw):
        return checks.positive(bw, "bw"), None
    rows = sample.rows("A function as bw")
    values = checks.written_out(rows.values, rows.weights if rows.counted else None)
    return checks.positive(bw(values), "The result of bw(x)"), None


def _kernel_sum(sample: Sample, kernel: Kernel, h: float, exact: bool) -> KernelSum:
    if exact:
        return ExactSum(sample.rows('method="exact"'), kernel, h)
    if kernel is GAUSSIAN:
        return GaussianSum(sample, h)
    return CompactSum(sample.rows(f"The {kernel.name} kernel"), kernel, h)


def _limits(bounds: Any) -> tuple[float, float]:
    if bounds is None:
        return -math.inf, math.inf
    try:
        low, high = bounds
    except (TypeError, ValueError):
        raise TypeError(f"bounds must be a pair such as (0, None), not {bounds!r:.60}.") from None
    low = -math.inf if low is None else checks.number(low, "bounds")
    high = math.inf if high is None else checks.number(high, "bounds")
    if not low < high:
        raise ValueError(f"bounds must have low < high, not ({low:g}, {high:g}).")
    return low, high


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None


def _check_within(sample: Sample, low: float, high: float) -> None:
    least, most = sample.summary.low, sample.summary.high
    if least < low or most > high:
        fault = f"{least!r}, below the lower" if least < low else f"{most!r}, above the upper"
        raise ValueError(
            f"x has values outside bounds=({low:g}, {high:g}): one is {fault} bound. "
            "Widen the bounds, or remove those values."
        )


def _on_scale(sample: Sample, scale: Transform) -> Sample:
    rows = sample.rows(f'transform="{scale.name}"')
    mapped = rows.mapped(scale)
    try:
        mapped.summary  # noqa: B018
    except ValueError:
        # Reading the original values reports any that were not finite to begin with.
        low, high = scale.domain
        outside = rows.values[(rows.values <= low) | (rows.values >= high)]
        raise ValueError(
            f'transform="{scale.name}" needs values strictly between {low:g} and {high:g}, but x '
            f"has {outside.size:,} outside, such as {outside[0]:g}. Remove them or, for data that "
            "reaches its limits, use bounds= instead."
        ) from None
    return mapped
