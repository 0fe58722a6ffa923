"""Fit the normal, the robust normal, the t and the skewed t to a sample."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, overload

import numpy as np

from parzen._engine.jit import frozen
from parzen._engine.likelihood import Point, Surface, surface
from parzen._utils import checks
from parzen.models.bells import Model, Normal, SkewT, StudentT
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import Block, FloatArray, NanPolicy

MODELS = ("normal", "robust-normal", "t", "skew-t")

_MAD_TO_SD = 1.4826  # R's rounded constant.
_NOISE = 1e-12  # A spread this far below both tails' is rounding noise, as between stale prices.
_LEAST_ETA = 1e-6  # A fit that ends at a million degrees of freedom has normal tails.
_MOST_SKEW = math.log(100)  # On one-sided data the likelihood rises with gamma for ever.
_COLLAPSE = 1e-10  # A scale this far below the data's spread is on its way to zero.
_PILOT = 8192  # This many rows of a large sample bring its fit within a few steps of the top.


@overload
def fit(
    x: ArrayLike,
    model: Literal["normal", "robust-normal"],
    *,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Normal: ...
@overload
def fit(
    x: ArrayLike,
    model: Literal["t"],
    *,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> StudentT: ...
@overload
def fit(
    x: ArrayLike,
    model: Literal["skew-t"],
    *,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> SkewT: ...
@overload
def fit(
    x: ArrayLike,
    model: str,
    *,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Model: ...
def fit(
    x: ArrayLike,
    model: str,
    *,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Model:
    """Fit a model to a sample.

    Parameters
    ----------
    x : array-like
        The values.
    model : "normal", "robust-normal", "t" or "skew-t"
        The normal has the sample's mean and its variance over n. The robust normal has its
        median, and σ = 1.4826 × MAD. The t and the skewed t maximise the likelihood; their
        `df` is infinite for light tails, and `gamma` stays within 0.01 to 100.
    weights, counts : array-like, optional
        Relative weights, or the whole number of times that each value occurred.
    nan_policy : {"raise", "omit"}
        Whether a missing value is an error or is left out.

    Returns
    -------
    Normal, StudentT or SkewT

    Raises
    ------
    ValueError
        If the values are all equal, or so many tie that the model's scale would be zero.
    """
    model = checks.choice(model, "model", MODELS)
    return fit_sample(as_sample(x, weights, counts, nan_policy), model)


def fit_sample(sample: Sample, model: str) -> Model:
    """Fit one of `MODELS` to checked input. Only the two t models need its rows."""
    summary = sample.summary
    if summary.low == summary.high:
        raise ValueError(
            f"Every value is {summary.low:g}, so there is no spread to fit a model to. "
            "Give at least two different values."
        )
    if model == "normal":
        result: Model = Normal(summary.mean, summary.spread)
    elif model == "robust-normal":
        result = _robust_normal(sample)
    else:
        result = _maximum_likelihood(sample, skewed=model == "skew-t")
    vars(result).update(name=sample.name)
    return result


def _robust_normal(sample: Sample) -> Normal:
    (median,), mad = sample.quantiles(0.5), sample.mad()
    if mad <= _NOISE * (sample.summary.high - sample.summary.low):
        low, high = sample.quantiles(0.05, 0.95)
        if mad <= _NOISE * min(median - low, high - median):
            raise ValueError(
                f"Half or more of the values tie at {median:g}, so the MAD is 0 and the robust "
                'normal has no spread. Leave those values out, or fit "normal".'
            )
    return Normal(median, _MAD_TO_SD * mad)


def _maximum_likelihood(sample: Sample, skewed: bool) -> StudentT | SkewT:
    rows, summary = sample.rows("Fitting a t distribution"), sample.summary
    few = _pilot_rows(rows.values, rows.weights)
    origin, spread = _centre_and_spread(*few)
    whole = _Likelihood(rows.values, rows.weights, origin, spread)
    pilot = _Likelihood(*few, origin, spread)

    def climb(start: Point, skewed: bool) -> tuple[Point, float]:
        if pilot.values is not whole.values:
            with suppress(ValueError):  # Only the whole sample can show a collapse.
                start, _ = pilot.maximise(start, skewed)
        return whole.maximise(start, skewed)

    top, height = climb(Point(0.0, math.log(1.3 * spread), 0.2, 0.0), skewed=False)
    df, loc, scale = 1 / top.eta, origin + top.shift, math.exp(top.log_scale)
    normal_height = -math.log(summary.spread) - math.log(2 * math.pi * math.e) / 2
    if top.eta == _LEAST_ETA or normal_height >= height:
        df, loc, scale, height = math.inf, summary.mean, summary.spread, normal_height
    if not skewed:
        return StudentT(df, loc, scale)
    top, skewed_height = climb(
        Point(loc - origin, math.log(scale), max(1 / df, _LEAST_ETA), 0.0), skewed=True
    )
    if skewed_height <= height:
        return SkewT(df, 1.0, loc, scale)
    df = math.inf if top.eta == _LEAST_ETA else 1 / top.eta
    return SkewT(df, math.exp(top.log_gamma), origin + top.shift, math.exp(top.log_scale))


def _pilot_rows(values: FloatArray, weights: FloatArray | None) -> Block:
    """Rows that stand for a large sample. Its extremes stand for themselves, as they sway df."""
    if (stride := values.size // _PILOT) < 4:
        return values, weights
    extremes = [values.argmin(), values.argmax()]
    kept = np.append(np.setdiff1d(np.arange(0, values.size, stride), extremes, True), extremes)
    shares = np.ones(kept.size) if weights is None else weights[kept]
    shares[:-2] *= stride
    return frozen(values[kept]), frozen(shares)


def _centre_and_spread(values: FloatArray, weights: FloatArray | None) -> tuple[float, float]:
    """The median, and the median distance from it of the values that do not tie with it."""

    def quantiles(x: FloatArray, w: FloatArray | None, *shares: float) -> list[float]:
        order = x.argsort()
        below = np.arange(1.0, x.size + 1) if w is None else w[order].cumsum()
        return list(x[order[below.searchsorted([share * below[-1] for share in shares])]])

    low, centre, high = quantiles(values, weights, 0.05, 0.5, 0.95)
    distances = abs(values - centre)
    apart = distances > _NOISE * min(centre - low, high - centre)
    (spread,) = quantiles(distances[apart], None if weights is None else weights[apart], 0.5)
    return float(centre), float(spread)


@dataclass(frozen=True)
class _Likelihood:
    """The skewed t's likelihood on some rows, whose rough centre and spread are known."""

    values: FloatArray
    weights: FloatArray | None
    origin: float
    spread: float

    def maximise(self, at: Point, skewed: bool) -> tuple[Point, float]:
        """Climb by damped Newton steps; return the top and its mean log-likelihood."""
        here = surface(self.values, self.weights, self.origin, at)
        for _ in range(1000):
            step = _newton_step(here, at, skewed)
            gain = float(here.gradient @ step)
            length = _longest_length(step, at)
            if gain < 1e-10:  # The step squares the error, so its end needs no checking.
                return _moved(at, step * length), here.value + gain * length / 2
            while True:
                trial = _moved(at, step * length)
                there = surface(self.values, self.weights, self.origin, trial)
                if there.value >= here.value + 0.01 * gain * length - 1e-13:
                    break
                if (length := length / 3) < 1e-12:
                    return at, here.value
            at, here = trial, there
            if at.log_scale < math.log(self.spread) + math.log(_COLLAPSE):
                raise ValueError(self._collapse(at))
        raise ValueError(
            "The t likelihood did not settle on a maximum. If the values span many orders of "
            "magnitude, fit their logarithms."
        )

    def _collapse(self, at: Point) -> str:
        distances = abs(self.values - self.origin - at.shift)
        nearest = distances.argmin()
        tied = distances <= distances[nearest] + _COLLAPSE * self.spread
        share = np.average(tied, weights=self.weights)
        cause = "tie at" if tied.sum() > 1 or self.weights is not None else "is the one value"
        return (
            f"The t likelihood has no maximum: its scale collapses, as {100 * share:.3g} % of the "
            f"sample {cause} {self.values[nearest]:g}. Leave out tied values (such as zero "
            'returns on days without trading), use more data, or fit "normal".'
        )


def _newton_step(here: Surface, at: Point, skewed: bool) -> FloatArray:
    """Newton's step, turned uphill where the surface is not concave, and kept off the bounds."""
    free = np.array([1.0, 1.0, 1.0, skewed])
    while True:
        # A parameter is held by giving it a unit of zero.
        units = free / np.sqrt(abs(here.hessian.diagonal()) + 1e-12)
        curvatures, directions = np.linalg.eigh(here.hessian * units * units[:, None])
        slopes = (here.gradient * units) @ directions
        step: FloatArray = directions @ (slopes / np.maximum(abs(curvatures), 1e-9)) * units
        if at.eta == _LEAST_ETA and step[2] < 0:
            free[2] = 0
        elif abs(at.log_gamma) == _MOST_SKEW and step[3] * at.log_gamma > 0:
            free[3] = 0
        else:
            return step


def _longest_length(step: FloatArray, at: Point) -> float:
    """The share of `step` that stays within the bounds, and where its quadratic can be trusted."""
    rooms = (
        2 * math.cosh(at.log_gamma),
        2.0,
        0.3 + at.eta if step[2] > 0 else at.eta - _LEAST_ETA,
        min(1.0, _MOST_SKEW - math.copysign(1, step[3]) * at.log_gamma),
    )
    moves = abs(step).tolist()
    return min((r / move for r, move in zip(rooms, moves, strict=True) if move > r), default=1.0)


def _moved(at: Point, step: FloatArray) -> Point:
    """The end of a step, placed exactly on a bound that it reaches up to rounding."""
    shift, log_scale, eta, log_gamma = step.tolist()
    eta, log_gamma = at.eta + eta, at.log_gamma + log_gamma
    return Point(
        at.shift + shift * math.exp(at.log_scale),
        at.log_scale + log_scale,
        eta if eta > _LEAST_ETA + 1e-9 else _LEAST_ETA,
        log_gamma if abs(log_gamma) < _MOST_SKEW - 1e-9 else math.copysign(_MOST_SKEW, log_gamma),
    )
