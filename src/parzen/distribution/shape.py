"""A smoother's outline, its peaks and its highest-density regions."""

import math
from collections.abc import Callable

import numpy as np

from parzen._utils.threads import blocks
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.distribution.smoother import Smoother

Pdf = Callable[[FloatArray], FloatArray]

_HEIGHT_TOLERANCE = 4e-4  # Of the peak, between a straight line and the density.
_AREA_TOLERANCE = 4e-4
_MOST_AT_ONCE = 1 << 15
_THIRDS = np.array([1 / 3, 2 / 3])


def outline(pdf: Pdf, x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Add points to `x` until straight lines between them follow the density and its area."""
    y = pdf(x)
    peak, parts = y.max(), []
    for block in blocks(slice(0, x.size), _MOST_AT_ONCE):
        joined = slice(max(block.start - 1, 0), block.stop)
        area = _AREA_TOLERANCE * (block.stop - block.start) / x.size
        parts.append(_refine(pdf, x[joined], y[joined], peak, area)[:, bool(block.start) :])
    x, y = np.concatenate(parts, axis=1)
    return x, y


def _refine(pdf: Pdf, x: FloatArray, y: FloatArray, peak: float, area: float) -> FloatArray:
    """Rows of points and of heights, whose straight joins miss no more than `area` in all."""
    points, heights, count = [x], [y], x.size
    ends, levels = np.stack([x[:-1], x[1:]], axis=1), np.stack([y[:-1], y[1:]], axis=1)
    for _ in range(16):  # Only a jump lasts this long, and by then its piece has no area.
        inner = _thirds(ends)
        found = pdf(inner.ravel()).reshape(inner.shape)
        peak = found.max(initial=peak)
        errors = np.abs(found - _thirds(levels)).max(axis=1)
        with np.errstate(over="ignore"):
            areas = errors * (ends[:, 1] - ends[:, 0])
        split = (errors > _HEIGHT_TOLERANCE * peak) | (areas > area / count)
        split &= (ends[:, 0] < inner[:, 0]) & (inner[:, 1] < ends[:, 1])
        if not split.any():
            break
        points.append(inner[split].ravel())
        heights.append(found[split].ravel())
        count += points[-1].size
        ends, levels = _split(ends[split], inner[split]), _split(levels[split], found[split])
    x, first = np.unique(np.concatenate(points), return_index=True)
    return np.array([x, np.concatenate(heights)[first]])


def _thirds(ends: FloatArray) -> FloatArray:
    return np.asarray(ends[:, :1] + np.diff(ends) * _THIRDS)


def _split(ends: FloatArray, inner: FloatArray) -> FloatArray:
    return np.hstack([ends[:, :1], inner.repeat(2, axis=1), ends[:, 1:]]).reshape(-1, 2)


def subdivide(x: FloatArray, parts: int) -> FloatArray:
    """Cut each step of `x` into equal parts."""
    inner = x[:-1, None] + np.diff(x)[:, None] * (np.arange(parts) / parts)
    return np.union1d(inner, x[-1:])


def _survey(pdf: Pdf, knots: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Points close enough to show even a shallow peak, with a zero beyond each end."""
    x, y = outline(pdf, subdivide(knots, 16 if knots.size < 5000 else 4))
    return np.r_[x[0], x, x[-1]], np.r_[0, y, 0]


def modes(pdf: Pdf, knots: FloatArray, prominence: float) -> FloatArray:
    """The local maxima, highest first. A flat top counts once, at its middle."""
    x, y = _survey(pdf, knots)
    # Steps at the level of rounding noise, or of the engine's own error, are flat.
    steps = np.diff(y)
    moves = np.flatnonzero(np.abs(steps) > 1e-9 * y[1:] + 1e-13 * y.max())
    tops = np.flatnonzero((steps[moves[:-1]] > 0) & (steps[moves[1:]] < 0))
    rise, fall = moves[tops], moves[tops + 1]
    if prominence:
        kept = _prominences(y, rise + 1) >= prominence * y[rise + 1].max()
        rise, fall = rise[kept], fall[kept]
    low, high = x[rise], x[fall + 1]
    for _ in range(18):
        trials = np.linspace(low, high, 9, axis=1)
        found = pdf(trials.ravel()).reshape(trials.shape)
        best = found >= found.max(axis=1, keepdims=True) * (1 - 1e-13)
        first, last = best.argmax(axis=1), 8 - best[:, ::-1].argmax(axis=1)
        rows = np.arange(low.size)
        low, high = trials[rows, np.maximum(first - 1, 0)], trials[rows, np.minimum(last + 1, 8)]
    peaks = trials[rows, first] / 2 + trials[rows, last] / 2
    return peaks[np.argsort(-found.max(axis=1), kind="stable")]  # type: ignore[no-any-return]


def _prominences(y: FloatArray, peaks: IntArray) -> FloatArray:
    """How far one must descend from each peak, to reach a higher one or the end."""
    from scipy.signal import peak_prominences

    # Only the peaks and the valleys between them, so that noise on a flat top is no higher peak.
    profile = np.zeros(2 * peaks.size + 1)
    profile[1::2], profile[2::2] = y[peaks], np.minimum.reduceat(y, peaks)
    return peak_prominences(profile, np.arange(1, profile.size, 2))[0]


def highest_density(smoother: Smoother, knots: FloatArray, mass: float) -> FloatArray:
    """The intervals where the density tops the level that leaves them `mass` in all.

    Hyndman, R. J. (1996). Computing and graphing highest density regions. Amer. Statist. 50,
    120–126.
    """
    x, y = _survey(smoother.pdf, knots)
    below = smoother.cdf(x)
    for _ in range(5):  # Each round adds the ends it found to the survey, and so sharpens them.
        low, high = math.ulp(0), y.max()
        tilted = y * (1 - 1e-8 * below)  # So that the level can cut a flat top.
        for _ in range(62):  # On a log scale, since the peak may be any number of times higher.
            level = math.sqrt(low) * math.sqrt(high)
            held = _at_crossings(below, tilted, level)
            low, high = (level, high) if (held[1::2] - held[::2]).sum() >= mass else (low, level)
        ends = _at_crossings(x, tilted, low)
        places = x[1:-1].searchsorted(ends) + 1
        x, y = np.insert(x, places, ends), np.insert(y, places, smoother.pdf(ends))
        below = np.insert(below, places, smoother.cdf(ends))
    return ends.reshape(-1, 2)


def _at_crossings(values: FloatArray, y: FloatArray, level: float) -> FloatArray:
    """Interpolate `values` at the places where `y` crosses `level`."""
    above = y > level
    at = (above[1:] != above[:-1]).nonzero()[0]
    along = (level - y[at]) / (y[at + 1] - y[at])
    return np.asarray(values[at] + along * (values[at + 1] - values[at]))
