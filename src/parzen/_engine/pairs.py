"""Sums of a Gaussian's derivatives over all pairs of values, from cells.

With the cells spread over nodes (see `spline`), the nodes' autocorrelation is the distribution of
distances between values, blurred twice. A short filter undoes the blur, to about 1e-7.
"""

import math
from functools import cache

import numpy as np

from parzen._engine.cells import MOMENTS, Cells, left_edge
from parzen._engine.jit import compiled, helper
from parzen._engine.simd import LANES, load, repeat, store, total
from parzen._engine.spline import add_cell
from parzen._utils.typedefs import FloatArray, IntArray

# One table of distances serves an octave of Gaussians, from this many cells wide.
LEAST_WIDTHS = 4
_REACH = 10  # In standard deviations. Even the 14th derivative is negligible beyond it.
_PEAK = 1 / math.sqrt(2 * math.pi)
_TAPS = 15  # On each side of the filter's centre.
_COLUMNS = 2 * LEAST_WIDTHS * _REACH  # The lags in a table.
_SQUARES = np.arange(float(_COLUMNS)) ** 2
_LAGS = _COLUMNS + _TAPS  # With lag 0, a multiple of four lanes.


def _sharpener() -> FloatArray:
    """The filter that undoes both splines' blur.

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
    return taps


_SHARPEN = _sharpener()


def _halving() -> FloatArray:
    """Entry [side, j, k] is what a cell's moment j adds to moment k of one twice as wide."""
    powers = range(MOMENTS)
    return np.array(
        [
            [[math.comb(k, j) * 0.5**j * shift ** max(k - j, 0) for k in powers] for j in powers]
            for shift in (-0.25, 0.25)
        ]
    )


_HALVING = _halving()


class Distances:
    """The share of ordered pairs that lie 0, 1, 2, ... cells apart, as a smooth kernel sees it.

    Each row of `tables` is for cells twice as wide as the one before. Each value is paired with
    itself too. `weight` is the sample's total.
    """

    tables = np.empty((0, _COLUMNS))
    reach = 0.0  # The standard deviation, in the finest cells, up to which there are tables.

    def __init__(self, cells: Cells, weight: float) -> None:
        self._next = _scratch(cells, weight)

    def extend(self, sd: float) -> None:
        """Add rows until `reach` is past `sd`."""
        width, lefts, moments = self._next
        octaves = max(math.frexp(sd / LEAST_WIDTHS)[1], 1)
        rows = np.empty((octaves - len(self.tables), _COLUMNS))
        size = _correlate(width, lefts, moments, rows)
        self._next = width * 2.0 ** len(rows), lefts[:size], moments[:size]
        self.tables = np.concatenate([self.tables, rows]) if self.reach else rows
        self.reach = LEAST_WIDTHS * 2.0**octaves


def explained_power(
    cells: Cells,
    weight: float,
    places: FloatArray,
    edges: int,
    sd: float,
    factor: float,
    count: int,
) -> FloatArray:
    """How much of the mean of φ⁗ over pairs is due to features of the density at known places.

    That mean is a squared norm of the sample, so this is least squares. The first `edges` places
    have a jump, a kink and a pole, which is taken for a pile; the others have a pile. The columns
    are what the piles and jumps explain, what the kinks add to that, and what the poles add. There
    is a row for each of `count` standard deviations, which rise from `sd` by `factor`.
    """
    powers = np.zeros((count, 3))
    _project(*_scratch(cells, weight), places, _features(places.size, edges), sd, factor, powers)
    return powers


@cache
def _features(places: int, edges: int) -> IntArray:
    """Rows of a place, how often a pile is integrated to give the feature, and a column."""
    piles = [(place, 0, 0) for place in range(edges, places)]
    kinds = enumerate([1, 2, 0])
    return np.array(piles + [(at, kind, column) for column, kind in kinds for at in range(edges)])


def _scratch(cells: Cells, weight: float) -> tuple[float, FloatArray, FloatArray]:
    """Cells of total weight 1, for a loop to overwrite."""
    return cells.width, cells.lefts.copy(), cells.moments[:, :MOMENTS] / weight


@compiled
def gaussian_sums(tables: FloatArray, sd: float, factor: float, out: FloatArray) -> None:
    """Average φ's derivatives of order 0, 2, 4, ... (the rows of `out`) over `Distances`.

    The columns are for standard deviations that rise from `sd` of the finest cells by `factor`.
    """
    octave, bells = 0, np.empty(2 * LANES)
    for rung in range(out.shape[1]):
        while sd >= 2 * LEAST_WIDTHS and octave + 1 < tables.shape[0]:
            sd, octave = sd / 2, octave + 1
        # The Gaussian at the first lags, and its ratios to the next, both by recurrence.
        square = 1 / (sd * sd)
        bell, ratio, decay = _PEAK, math.exp(-0.5 * square), math.exp(-LANES * square)
        step, jump = ratio * ratio, decay * decay * decay * decay
        for lag in range(LANES):
            bells[lag], bells[LANES + lag] = bell, jump
            bell, ratio, jump = bell * ratio, ratio * step, jump * decay
        fade = jump / bells[LANES]
        for k in range(out.shape[0]):
            heights, ratios, sums = load(bells, 0), load(bells, LANES), repeat(0.0)
            for lag in range(0, min(_COLUMNS, int(_REACH * sd) + 1), LANES):
                squares, lower = load(_SQUARES, lag) * square, repeat(0.0)
                term = load(tables, octave * _COLUMNS + lag) * heights
                for j in range(k):  # Hermite's recurrence, two degrees at a time.
                    higher = (squares + (-4.0 * j - 1)) * term + lower * (2.0 * j * (1 - 2 * j))
                    lower, term = term, higher
                sums, heights, ratios = sums + term, heights * ratios, ratios * fade
            out[k, rung] = total(sums)
        sd *= factor


@compiled
def mass_beyond(
    width: float, lefts: FloatArray, moments: FloatArray, end: float, sd: float
) -> float:
    """The weight that Gaussians about the values put past `end`, which is beyond them all."""
    total = 0.0
    for cell in range(lefts.size):
        if abs(lefts[cell] - end) < 5 * sd + width:
            mean = lefts[cell] + (moments[cell, 1] / moments[cell, 0] + 0.5) * width
            total += moments[cell, 0] / 2 * math.erfc(abs(mean - end) / sd * math.sqrt(0.5))
    return total


@helper
def _halve(width: float, lefts: FloatArray, moments: FloatArray, size: int) -> int:
    """Overwrite the first `size` cells with those twice as wide, and count these."""
    last, inverse, sums = -1, 0.5 / width, repeat(0.0)
    for cell in range(size):
        left = left_edge(lefts[cell], 2 * width, inverse)
        at, share = (left != lefts[cell]) * MOMENTS * MOMENTS, repeat(0.0)
        for j in range(MOMENTS):
            share = share + load(_HALVING, at + j * MOMENTS) * moments[cell, j]
        joins = last >= 0 and left == lefts[last]
        last, sums = last + (not joins), share + sums * (1.0 * joins)
        lefts[last] = left
        store(moments, last * MOMENTS, sums)
    return last + 1


@compiled
def _correlate(width: float, lefts: FloatArray, moments: FloatArray, tables: FloatArray) -> int:
    """Add up the products of nodes, in a window that slides over the cells, and sharpen them.

    The cells are halved after each row. Returns how many are left.
    """
    span = _LAGS + MOMENTS  # Longer gaps are cut to this, so an outlier costs no more than that.
    nodes, finished, size = np.empty(8 * span), np.empty(8 * span, np.int64), lefts.size
    products = np.empty(_LAGS + 1)  # Longest lag first.
    for octave in range(tables.shape[0]):
        for lag in range(0, _LAGS + 1, LANES):
            store(products, lag, repeat(0.0))
        at, count, clean, inverse = _LAGS, 0, 0, 1 / width
        for cell in range(size):
            while clean < at + MOMENTS:
                store(nodes, clean, repeat(0.0))
                clean += LANES
            store(nodes, at, load(nodes, at) + add_cell(repeat(0.0), moments, cell))
            gap = span
            if cell + 1 < size:
                gap = int(min((lefts[cell + 1] - lefts[cell]) * inverse, span))
            for node in range(at, at + min(gap, MOMENTS)):  # No later cell adds to these.
                finished[count] = node
                count += 1
            at += gap
            if cell + 1 < size and at + span + 2 * MOMENTS <= nodes.size:
                continue
            for lag in range(0, _LAGS + 1, 4 * LANES):  # Four sums hide an addition's latency.
                a = b = c = d = repeat(0.0)
                for i in range(count):
                    start, mass = finished[i] - _LAGS + lag, nodes[finished[i]]
                    a = a + load(nodes, start) * mass
                    b = b + load(nodes, start + LANES) * mass
                    c = c + load(nodes, start + 2 * LANES) * mass
                    d = d + load(nodes, start + 3 * LANES) * mass
                place = lag
                for lanes in (a, b, c, d):
                    store(products, place, load(products, place) + lanes)
                    place += LANES
            clean = max(clean - (at - _LAGS), 0)
            for i in range(clean):
                nodes[i] = nodes[at - _LAGS + i]
            at, count = _LAGS, 0
        for i in range(_TAPS + _LAGS + 1):  # Now in rising order, from the lag −_TAPS.
            nodes[i] = products[_LAGS - abs(i - _TAPS)]
        for lag in range(0, _COLUMNS, LANES):
            a = repeat(0.0)
            for i in range(2 * _TAPS + 1):
                a = a + load(nodes, lag + i) * _SHARPEN[i]
            store(tables, octave * _COLUMNS + lag, a + a)  # A pair counts in either order.
        tables[octave, 0] /= 2
        size, width = _halve(width, lefts, moments, size), 2 * width
    return size


@compiled
def _project(
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
    places: FloatArray,
    features: IntArray,
    sd: float,
    factor: float,
    powers: FloatArray,
) -> None:
    """Piles at a and b, integrated p and q times, have the product (−1)^q φ⁽⁴⁻ᵖ⁻ᑫ⁾((a − b)/sd)."""
    size, count, spots = lefts.size, features.shape[0], places.size
    # The inner products among the features, and in a last column those with the sample.
    gram, found = np.empty((count, count + 1)), np.empty((spots, 3))
    bell, series, between = np.empty(12), np.empty(LANES), np.empty(spots * spots * 12)
    for row in range(powers.shape[0]):
        while sd >= 6 * width:
            size, width = _halve(width, lefts, moments, size), 2 * width
        series[0], inverse = 1.0, 1 / sd
        for k in range(1, LANES):  # Taylor's, about a cell's centre.
            series[k] = series[k - 1] * -width * inverse / k
        for a in range(spots):
            for b in range(spots):
                _derivatives((places[a] - places[b]) * inverse, between, (a * spots + b) * 12)
            pile = jump = kink = repeat(0.0)
            for cell in range(size):
                u = (places[a] - lefts[cell] - width / 2) * inverse
                if abs(u) < 7.5:
                    _derivatives(u, bell, 0)
                    terms = load(moments, cell * MOMENTS) * load(series, 0)
                    pile, jump = pile + terms * load(bell, 4), jump + terms * load(bell, 3)
                    kink = kink + terms * load(bell, 2)
            found[a, 0], found[a, 1], found[a, 2] = total(pile), total(jump), total(kink)
        for i in range(count):
            a, p = features[i, 0], features[i, 1]
            gram[i, count] = found[a, p]
            for j in range(i, count):
                b, q = features[j, 0], features[j, 1]
                gram[i, j] = between[(a * spots + b) * 12 + 4 - p - q] * (1 - 2 * (q & 1))
        for i in range(count):  # Gaussian elimination.
            if gram[i, i] > 1e-7:
                powers[row, features[i, 2]] += gram[i, count] * gram[i, count] / gram[i, i]
                for j in range(i + 1, count):
                    multiple = gram[i, j] / gram[i, i]
                    for k in range(j, count + 1):
                        gram[j, k] -= multiple * gram[i, k]
        sd *= factor


@helper
def _derivatives(u: float, out: FloatArray, start: int) -> None:
    """Write φ and its first eleven derivatives at `u`, from `start` on."""
    u = min(max(u, -40.0), 40.0)
    previous, current = 0.0, _PEAK * math.exp(-0.5 * u * u)
    for k in range(12):
        out[start + k] = current
        previous, current = current, -k * previous - u * current
