"""`density`: the kernel estimate of one column or of several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Never, Protocol, Unpack, overload

import numpy as np

from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.threads import takes_workers
from parzen.distribution.timed import Timed, takes_times
from parzen.kde.layers import estimate
from parzen.kde.recipe import make_recipe
from parzen.kde.rules.registry import RULES
from parzen.sample import as_sample

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from parzen._utils.typedefs import NanPolicy, Times
    from parzen.joint.density import JointDensity
    from parzen.kde.density import Density
    from parzen.kde.recipe import Bandwidth, Bounds, DensityOptions, Recipe, TimeOptions
    from parzen.sample import Sample
    from parzen.sample.sketch.sketch import Sketch

    class Frame(Protocol):
        @property
        def columns(self) -> Any: ...

    class DensityOrJoint(Density, JointDensity):  # type: ignore[misc]
        """What an array gives, since its type seldom says how many columns it has."""

        bw: Any
        __call__: Any
        grid: Any
        logpdf: Any
        mean: Any
        pdf: Any
        plot: Any

    Numbers = NDArray[np.floating[Any] | np.integer[Any] | np.bool_]
    Matrix = Sequence[Sequence[float]] | Frame
    JointBandwidth = Bandwidth | Sequence[float] | Sequence[Sequence[float]] | Numbers


@overload
def density(x: Times, bw: object = None, **options: Unpack[TimeOptions]) -> Timed: ...
@overload
def density(
    x: Numbers, bw: JointBandwidth = None, **options: Unpack[DensityOptions]
) -> DensityOrJoint: ...
@overload
def density(  # type: ignore[overload-overlap]
    x: Matrix, bw: JointBandwidth = None, **options: Unpack[DensityOptions]
) -> JointDensity: ...
@overload
def density(
    x: ArrayLike | Sketch | Sample, bw: Bandwidth = None, **options: Unpack[DensityOptions]
) -> Density: ...
@takes_workers  # type: ignore[misc]  # `takes_times` turns times into the numbers taken here.
@takes_times
def density(
    x: Any,
    bw: Any = None,
    *,
    kernel: str = "gaussian",
    adjust: float = 1.0,
    h: float | None = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    bounds: Bounds | None = None,
    period: float | None = None,
    transform: Literal["log", "logit"] | None = None,
    adaptive: bool = False,
    method: Literal["fast", "exact"] = "fast",
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    **unknown: Never,
) -> Density | JointDensity | Timed:
    """Estimate a sample's density with a kernel.

    With neither `bw` nor `h`, the rule is ``"auto"``, and a natural bound is respected: 0 if no
    value passes it and the estimate would, and 1 for values from 0 to 1. With either, the estimate
    is the plain sum of kernels, and ``bw="nrd0"`` is R's default.

    Parameters
    ----------
    x : array_like, Series, Sketch or Dask array
        Real numbers. A table's rows are observations, and its `bw` may also be one number for
        each column, or a covariance matrix.
    bw : float, str or callable, optional
        The kernel's standard deviation; or a rule's name (see `bandwidth`); or a function that
        gets the values, without their weights.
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
        Keep all the mass in this interval, without bias at its ends. ``(None, None)`` turns
        natural bounds off.
    period : float, optional
        The values lie on a circle of this length, such as 360 degrees or 24 hours.
    transform : "log" or "logit", optional
        Smooth on this scale, where `bw` then applies, and answer on the original one.
    adaptive : bool
        Narrow the kernel where values are dense, and widen it where they are sparse. For the
        Gaussian kernel.
    method : {"fast", "exact"}
        ``"exact"`` adds up the defining sum term by term. ``"fast"`` is within 1e-6 of its peak.
    nan_policy : {"raise", "omit"}
        What to do with missing values. Infinite ones are always refused.
    workers : int, optional
        Threads for large inputs; the default is one for each core. The result is the same.
    **unknown
        Always an error, which names the option to use if it is another tool's, like `bw_adjust`.

    Returns
    -------
    Density, or a JointDensity if `x` has two or more columns

    Examples
    --------
    >>> import parzen as pz
    >>> kde = pz.density(pz.log_returns(pz.datasets.sp500()))
    >>> round(kde.bw, 6), round(kde.value_at_risk(0.99), 4)
    (0.001513, 0.0252)
    """
    several = _has_columns(x)
    if isinstance(bw, str) and bw not in RULES and bw in _column_names(x):
        raise ValueError(
            f"The second argument is the bandwidth. For one column, pass it: density(x[{bw!r}])."
        )
    recipe = make_recipe(
        None if several else bw,
        kernel=kernel,
        adjust=adjust,
        h=h,
        bounds=bounds,
        period=period,
        transform=transform,
        adaptive=adaptive,
        method=method,
        **unknown,
    )
    if not several:
        return estimate(as_sample(x, weights, counts, nan_policy), recipe)

    from parzen.joint.density import joint_density

    _check_joint(x, bw, recipe)
    options: dict[str, Any] = {"weights": weights, "counts": counts, "nan_policy": nan_policy}
    return joint_density(x, bw, adjust=recipe.adjust, exact=recipe.exact, **options)


def _has_columns(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return bool(x) and isinstance(x[0], list | tuple | np.ndarray) and np.size(x[0]) > 1
    shape: Any = getattr(x, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def _column_names(x: Any) -> list[Any]:
    return list(getattr(x, "column_names", getattr(x, "columns", x if type(x) is dict else ())))


def _check_joint(x: Any, bw: Any, recipe: Recipe) -> None:
    refused = [option.name for option in recipe.beyond_plain]
    refused += ["h"] * (recipe.h is not None) + ["bounds"] * (recipe.domain is not None)
    if refused:
        raise InputError(
            DATA,
            " has several columns, and a joint density has no option ",
            Option(refused[0], bare=True),
            ". Leave it out, or pass one column.",
        )
    rows, columns = (len(x), np.size(x[0])) if isinstance(x, list | tuple) else x.shape
    by_rule = bw is None or isinstance(bw, str)
    if by_rule and isinstance(rows, int) and 0 < rows < columns and not _column_names(x):
        raise ValueError(
            f"x has shape ({rows}, {columns}), with fewer rows than columns. For draws of one "
            "quantity, such as chains × draws, pool them: density(np.ravel(x)). For a joint "
            "density, transpose x, so that each row is an observation."
        )
