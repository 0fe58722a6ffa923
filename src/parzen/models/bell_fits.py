"""Fit the normal, the robust normal, the t and the skewed t to a sample."""

import math
from contextlib import suppress

import numpy as np

from parzen._engine.condense import condense
from parzen._engine.likelihood import Point
from parzen._engine.student import log_peak
from parzen._engine.thumb import NOISE
from parzen._utils.typedefs import FloatArray
from parzen.models.bell_likelihood import LEAST_ETA, MOST_SKEW, Likelihood
from parzen.models.bells import MOST_GAMMA, Normal, SkewT, StudentT
from parzen.models.families import Family
from parzen.sample import Sample

_MAD_TO_SD = 1.4826  # R's rounded constant.
_SCANNED_ETAS = np.array([1e-6, 0.15, 0.45, 1.1])[:, None, None]


def normal(sample: Sample, _: Family) -> Normal:
    return Normal(sample.summary.mean, sample.summary.spread)


def robust_normal(sample: Sample, _: Family) -> Normal:
    (median,), mad = sample.quantiles(0.5), sample.mad()
    if mad <= NOISE * (sample.summary.high - sample.summary.low):
        low, high = sample.quantiles(0.05, 0.95)
        if mad <= NOISE * min(median - low, high - median):
            raise ValueError(
                f"Half or more of the values tie at {median:g}, so the MAD is 0 and the robust "
                'normal has no spread. Leave those values out, or fit "normal".'
            )
    return Normal(median, _MAD_TO_SD * mad)


def student_t(sample: Sample, _: Family) -> StudentT:
    rough, whole = _likelihoods(sample)
    top, _height = _even_top(sample, rough, whole)
    return StudentT(_df(top), whole.origin + top.shift, math.exp(top.log_scale))


def skewed_t(sample: Sample, _: Family) -> SkewT:
    """The likelihood can have several peaks, so climb from the t and from those of a scan."""
    rough, whole = _likelihoods(sample)
    even = _even_top(sample, rough, whole)
    peaks = []
    for start in [even[0], *_scan(rough)]:
        with suppress(ValueError):  # A start that collapses onto tied values leads to no peak.
            peaks.append(rough.maximise(start, skewed=True))
    top, height = max(peaks, key=lambda peak: peak[1], default=even)
    if rough is not whole or not peaks:
        top, height = whole.maximise(top, skewed=True)
    top = top if height > even[1] else even[0]
    return SkewT(
        _df(top), math.exp(top.log_gamma), whole.origin + top.shift, math.exp(top.log_scale)
    )


def _df(at: Point) -> float:
    return math.inf if at.eta == LEAST_ETA else 1 / at.eta


def _likelihoods(sample: Sample) -> tuple[Likelihood, Likelihood]:
    """The likelihood of some points that stand for a large sample, and that of all its rows."""
    rows = sample.rows("Fitting a t distribution")
    few = condense(*rows.ordered, 1000)
    place = _centre_and_spread(*few)
    whole = Likelihood(*rows.ordered, *place)
    return whole if few[0].size == rows.size else Likelihood(*few, *place), whole


def _even_top(sample: Sample, rough: Likelihood, whole: Likelihood) -> tuple[Point, float]:
    """The best t and its height. It is the normal, unless heavier tails do better."""
    start = Point(0.0, math.log(1.3 * whole.spread), 0.2, 0.0)
    if rough is not whole:
        with suppress(ValueError):  # Only the whole sample can show a collapse.
            start, _ = rough.maximise(start, skewed=False)
    top, height = whole.maximise(start, skewed=False)
    mean, log_sd = sample.summary.mean, math.log(sample.summary.spread)
    normal_height = -log_sd - math.log(2 * math.pi * math.e) / 2
    if top.eta == LEAST_ETA or normal_height >= height:
        return Point(mean - whole.origin, log_sd, LEAST_ETA, 0.0), normal_height
    return top, height


def _scan(rough: Likelihood) -> list[Point]:
    """The highest peaks of the likelihood along the mode, found roughly for a few values of df.

    The arrays' axes are η, the mode and the value.
    """
    values, weights = condense(rough.values, rough.weights, 32)
    shares = np.full(values.size, 1 / values.size) if weights is None else weights / weights.sum()
    unit, etas = rough.spread, _SCANNED_ETAS
    x = (values - rough.origin).clip(-1e50 * unit, 1e50 * unit) / unit
    modes = np.unique(np.r_[x[:3], x[3:-3:2], x[-3:]])[:, None]
    squares, lower = (x - modes) ** 2, x < modes
    damping = np.ones((etas.size, 1, 1))  # A t weighs a value less, the further out it lies.
    for _ in range(4):
        # EM: given those weights, the scales of the two sides have a closed form.
        sides = np.cbrt([(damping * squares * side) @ shares[:, None] for side in (lower, ~lower)])
        sides = np.maximum(sides, sides[::-1] / MOST_GAMMA**2)
        left, right = sides * np.sqrt(sides.sum(axis=0))
        terms = 1 + etas * squares / np.where(lower, left, right) ** 2
        damping = 1 / terms / ((1 / terms) @ shares[:, None])
    heights = np.vectorize(log_peak)(1 / etas) - np.log(left + right)
    heights -= (1 + etas) / (2 * etas) * (np.log(terms) @ shares[:, None])

    def start(mode: int) -> Point:
        eta = heights[:, mode].argmax()
        low, high = math.log(left[eta, mode, 0]), math.log(right[eta, mode, 0])
        skew = min(max((high - low) / 2, -MOST_SKEW), MOST_SKEW)
        return Point(
            modes.item(mode) * unit, math.log(unit) + (low + high) / 2, etas.item(eta), skew
        )

    profile = heights.max(axis=0).ravel()
    padded = np.r_[-math.inf, profile, -math.inf]
    peaks = np.flatnonzero((profile >= padded[:-2]) & (profile >= padded[2:]))
    return [*map(start, peaks[np.argsort(-profile[peaks])[:4]])]


def _centre_and_spread(values: FloatArray, weights: FloatArray | None) -> tuple[float, float]:
    """The median, and the median distance from it of the values that do not tie with it."""

    def quantiles(x: FloatArray, w: FloatArray | None, *shares: float) -> list[float]:
        order = x.argsort()
        below = np.arange(1.0, x.size + 1) if w is None else w[order].cumsum()
        return list(x[order[below.searchsorted([share * below[-1] for share in shares])]])

    low, centre, high = quantiles(values, weights, 0.05, 0.5, 0.95)
    distances = abs(values - centre)
    apart = distances > NOISE * min(centre - low, high - centre)
    (spread,) = quantiles(distances[apart], None if weights is None else weights[apart], 0.5)
    return float(centre), float(spread)
