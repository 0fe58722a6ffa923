"""Sums of a Gaussian's derivatives over all pairs of values, from cells.

With the cells spread over nodes (see `spline`), the nodes' autocorrelation is the distribution of
distances between values, blurred twice. A short filter undoes the blur, to about 1e-7.
"""

import math

import numpy as np

from parzen._engine.cells import MOMENTS, Cells
from parzen._engine.jit import compiled
from parzen._engine.simd import LANES, load, repeat, store
from parzen._engine.spline import add_cell
from parzen._utils.typedefs import FloatArray

# One table of distances serves an octave of Gaussians, from this many cells wide.
LEAST_WIDTHS = 4
_REACH = 10  # In standard deviations. Even the 14th derivative is negligible beyond it.
_TAPS = 15  # On each side of the filter's centre.
_LAGS = 2 * LEAST_WIDTHS * _REACH + _TAPS  # With lag 0, a multiple of four lanes.


def _sharpener() -> FloatArray:
    """The matrix that undoes both splines' blur, and adds negative lags to positive ones.

    The blur is (sin u / u)¹⁶ at frequency 2u. Its inverse is a power series in sin²u, and
    multiplying by sin²u is taking a second difference.
    """
    arcsine = [math.comb(2 * k, k) / 4**k / (2 * k + 1) for k in range(_TAPS + 1)]
    series = np.ones(1)
    for _ in range(2 * MOMENTS):
        series = np.convolve(series, arcsine)[: _TAPS + 1]
    taps = series[-1:]
    for coefficient in series[-2::-1]:
        taps = np.convolve(taps, [-0.25, 0.5, -0.25])
        taps[taps.size // 2] += coefficient
    lags = np.arange(_LAGS - _TAPS + 1)[:, None]
    matrix = np.zeros((lags.size, _LAGS + 1))
    np.add.at(matrix, (lags, _LAGS - abs(lags + np.arange(-_TAPS, _TAPS + 1))), taps)
    matrix[1:] *= 2
    return matrix


_SHARPEN = _sharpener()


def distances(cells: Cells, weight: float) -> FloatArray:
    """The share of ordered pairs that lie 0, 1, 2, ... cells apart, as a smooth kernel sees it.

    Each value is paired with itself too. `weight` is the sample's total.
    """
    products = np.zeros(_LAGS + 1)
    _correlate(cells.lefts, cells.moments, cells.width, 1 / weight, products)
    return _SHARPEN.dot(products)  # type: ignore[no-any-return]


@compiled
def gaussian_sums(shares: FloatArray, step: float, order: int) -> tuple[float, float]:
    """Average φ's derivatives of an even `order` and of `order` + 2 over `distances`.

    `step` is the cells' width in standard deviations.
    """
    first, second = 0.0, 0.0
    bell, ratio, decay = 1.0, math.exp(-0.5 * step * step), math.exp(-step * step)
    for lag in range(min(shares.size, int(_REACH / step) + 1)):
        square = (lag * step) ** 2
        lower = shares[lag] * bell
        bell, ratio = bell * ratio, ratio * decay
        upper = (square - 1) * lower
        for r in range(2, order + 2, 2):  # Hermite's recurrence, two degrees at a time.
            lower, upper = upper, (square - (2 * r + 1)) * upper - r * (r - 1) * lower
        first += lower
        second += upper
    return first / math.sqrt(2 * math.pi), second / math.sqrt(2 * math.pi)


@compiled
def _correlate(
    lefts: FloatArray,
    moments: FloatArray,
    width: float,
    share: float,
    products: FloatArray,
) -> None:
    """Add up the products of nodes, longest lag first, in a window that slides over the cells."""
    span = _LAGS + MOMENTS  # Longer gaps are cut to this, so an outlier costs no more than that.
    nodes, at = np.zeros(8 * span), _LAGS
    finished, count = np.empty(nodes.size, np.int64), 0
    for cell in range(lefts.size):
        store(nodes, at, load(nodes, at) + add_cell(repeat(0.0), moments, cell) * share)
        gap, last = span, cell + 1 == lefts.size
        if not last:
            gap = int(min((lefts[cell + 1] - lefts[cell]) / width, span))
        for node in range(at, at + min(gap, MOMENTS)):  # No later cell adds to these.
            finished[count] = node
            count += 1
        at += gap
        if not last and at + span + MOMENTS <= nodes.size:
            continue
        for lag in range(0, _LAGS + 1, 4 * LANES):  # Four running sums hide an addition's latency.
            a, b, c, d = repeat(0.0), repeat(0.0), repeat(0.0), repeat(0.0)
            for i in range(count):
                start, mass = finished[i] - _LAGS + lag, nodes[finished[i]]
                a = a + load(nodes, start) * mass
                b = b + load(nodes, start + LANES) * mass
                c = c + load(nodes, start + 2 * LANES) * mass
                d = d + load(nodes, start + 3 * LANES) * mass
            for total in (a, b, c, d):
                store(products, lag, load(products, lag) + total)
                lag += LANES
        for i in range(nodes.size):
            nodes[i] = nodes[at - _LAGS + i] if i < span else 0.0
        at, count = _LAGS, 0
