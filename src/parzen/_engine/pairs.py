"""Sums of a Gaussian's derivatives over all pairs of values, from cells.

With the cells spread over nodes (see `spline`), the nodes' autocorrelation is the distribution of
distances between values, blurred twice. A short filter undoes the blur, to about 1e-7.
"""

import math

import numpy as np

from parzen._engine.cells import MOMENTS, Cells
from parzen._engine.gauss import PEAK
from parzen._engine.jit import compiled
from parzen._engine.simd import LANES, load, repeat, scratch, store, total
from parzen._engine.spline import WEIGHTS
from parzen._utils.typedefs import FloatArray

# One table of distances serves an octave of Gaussians, from this many cells wide.
LEAST_WIDTHS = 4
_REACH = 10  # In standard deviations. Even the 14th derivative is negligible beyond it.
_TAPS = 15  # On each side of the filter's centre.
_COLUMNS = 2 * LEAST_WIDTHS * _REACH  # The lags in a table.
_SQUARES = np.arange(float(_COLUMNS)) ** 2
_LAGS = _COLUMNS + _TAPS + 1  # Before the filter. A multiple of the lanes.
_NO_TABLES = np.empty((0, _COLUMNS))
_ROW = _LAGS + LANES
_LONGEST_GAP = (
    2.0**30
)  # In cells. No Gaussian spans it, and cutting longer ones keeps places exact.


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
# A B-spline is a binomial sum of those half as wide. Entry [0] spreads a cell's moments over eight
# nodes, and entry [1] spreads eight nodes over those of a lattice twice as wide.
_BINOMIAL = np.array([0] * LANES + [math.comb(LANES, k) for k in range(LANES + 1)] + [0] * LANES)
_SPREADS = np.array([WEIGHTS, [_BINOMIAL[LANES - i :: 2][:LANES] / 128 for i in range(LANES)]])


class Distances:
    """The share of ordered pairs that lie 0, 1, 2, ... cells apart, as a smooth kernel sees it.

    The first table is for cells of `width`, and each other for cells twice as wide as the last.
    Each value is paired with itself too. `weight` is the sample's total.
    """

    def __init__(self, cells: Cells, weight: float) -> None:
        self._first, self._weight = cells, weight
        self._width, self._tables = cells.width, _NO_TABLES
        self._finer = 0  # How many tables come before that of the first cells.

    def refine(self, cells: Cells) -> None:
        """Add the tables for narrower cells of the same sample."""
        octaves = round(math.log2(self._width / cells.width))
        self._tables = np.concatenate([self._tabulate(cells, octaves), self._tables])
        self._width, self._finer = cells.width, self._finer + octaves

    def sums(self, order: int, sd: float, factor: float, count: int) -> list[list[float]]:
        """What `_gaussian_sums` finds, for `count` standard deviations and up to `order`."""
        widths, out = sd / self._width, np.empty((order // 2 + 1, count))
        octaves = max(math.frexp(widths * factor ** (count - 1) / LEAST_WIDTHS)[1], 1)
        if self._tables is _NO_TABLES:
            # Among many cells, wider tables cost little now and much later.
            self._tables = self._tabulate(self._first, octaves + 4 * (self._first.lefts.size > 500))
        elif octaves > len(self._tables):  # Two more, as a search that climbs may go on.
            wider = self._tabulate(self._first, octaves - self._finer + 2)
            self._tables = np.concatenate([self._tables[: self._finer], wider])
        _gaussian_sums(self._tables, widths, factor, out)
        return out.tolist()

    def _tabulate(self, cells: Cells, octaves: int) -> FloatArray:
        tables, (width, lefts, moments) = np.empty((octaves, _COLUMNS)), cells
        _correlate(1 / width, lefts, moments.ravel(), moments.shape[1], 1 / self._weight, tables)
        return tables


@compiled
def _correlate(
    inverse: float,
    lefts: FloatArray,
    moments: FloatArray,
    columns: int,
    scale: float,
    tables: FloatArray,
) -> None:
    """Fill the tables from cells, whose `moments` are flat rows of `columns`, to be scaled.

    Nodes are kept in blocks of eight, and empty blocks are left out, so an outlier costs little.
    Each octave's blocks are the next one's cells.
    """
    size, u = lefts.size, np.uint64
    # A row for each node of a block, then one for their total.
    sums = scratch((LANES + 2) * _ROW, np.float64)
    # A cell reaches two blocks at most, in any octave.
    numbers, nodes = scratch(2 * size, np.float64), scratch(2 * size * LANES, np.float64)
    spare_numbers, spare_nodes = (
        scratch(2 * size, np.float64),
        scratch(2 * size * LANES, np.float64),
    )
    for octave in range(tables.shape[0]):
        numbers, nodes, spare_numbers, spare_nodes = spare_numbers, spare_nodes, numbers, nodes
        spread, node, count, opened = (octave > 0) * LANES * LANES, 0, 0, -1
        for cell in range(size):
            gap = (lefts[u(cell)] - lefts[u(cell - (cell > 0))]) * inverse
            node += int(gap if gap < _LONGEST_GAP else _LONGEST_GAP)
            while opened < (node + LANES - 1) >> 3:
                opened = opened + 1 if opened >= node >> 3 else node >> 3
                numbers[u(count)] = opened
                store(nodes, count * LANES, repeat(0.0))
                count += 1
            masses, at = repeat(0.0), (count - 1 - opened) * LANES + node
            for k in range(LANES):
                masses = (
                    masses + load(_SPREADS, spread + k * LANES) * moments[u(cell * columns + k)]
                )
            store(nodes, at, load(nodes, at) + masses * scale)
        inverse, lefts, moments, columns, scale, size = LANES / 2, numbers, nodes, LANES, 1.0, count

        for at in range(0, LANES * _ROW, LANES):
            store(sums, at, repeat(0.0))
        for block in range(count):
            for later in range(block, count):
                lag = int(numbers[u(later)] - numbers[u(block)]) * LANES
                if lag > _LAGS:
                    break
                masses = load(nodes, later * LANES)
                for k in range(LANES):
                    at = k * _ROW + lag
                    store(sums, at, load(sums, at) + masses * nodes[u(block * LANES + k)])
        zero = LANES * _ROW + 2 * LANES  # The place of lag 0 in the total.
        for lag in range(0, _LAGS, LANES):
            masses = repeat(0.0)
            for k in range(LANES):
                masses = masses + load(sums, k * _ROW + lag + k)
            store(sums, zero + lag, masses)
        for lag in range(_TAPS + 1):
            sums[u(zero - lag)] = sums[u(zero + lag)]
        for lag in range(0, _COLUMNS, LANES):
            masses = repeat(0.0)
            for k in range(2 * _TAPS + 1):
                masses = masses + load(sums, zero - _TAPS + lag + k) * _SHARPEN[k]
            store(
                tables, octave * _COLUMNS + lag, masses + masses
            )  # A pair counts in either order.
        tables[octave, 0] /= 2


@compiled
def _gaussian_sums(tables: FloatArray, sd: float, factor: float, out: FloatArray) -> None:
    """Average φ's derivatives of order 0, 2, 4, ... (the rows of `out`) over `Distances`.

    The columns are for standard deviations that rise from `sd` of the finest cells by `factor`.
    """
    octave, bells = 0, scratch(2 * LANES, np.float64)
    for rung in range(out.shape[1]):
        while sd >= 2 * LEAST_WIDTHS and octave + 1 < tables.shape[0]:
            sd, octave = sd / 2, octave + 1
        # The Gaussian at the first lags, and its ratios to the next, both by recurrence.
        square = 1 / (sd * sd)
        bell, ratio, decay = PEAK, math.exp(-0.5 * square), math.exp(-LANES * square)
        step, jump = ratio * ratio, decay * decay * decay * decay
        for lag in range(LANES):
            bells[lag], bells[LANES + lag] = bell, jump
            bell, ratio, jump = bell * ratio, ratio * step, jump * decay
        fade = jump / bells[LANES]
        lags = int(_REACH * sd) + 1 if _REACH * sd < _COLUMNS else _COLUMNS
        for k in range(out.shape[0]):
            heights, ratios, sums = load(bells, 0), load(bells, LANES), repeat(0.0)
            for lag in range(0, lags, LANES):
                squares, lower = load(_SQUARES, lag) * square, repeat(0.0)
                term = load(tables, octave * _COLUMNS + lag) * heights
                for j in range(k):  # Hermite's recurrence, two degrees at a time.
                    higher = (squares + (-4.0 * j - 1)) * term + lower * (2.0 * j * (1 - 2 * j))
                    lower, term = term, higher
                sums, heights, ratios = sums + term, heights * ratios, ratios * fade
            out[k, rung] = total(sums)
        sd *= factor


@compiled
def passes(
    width: float, lefts: FloatArray, moments: FloatArray, end: float, sd: float, weight: float
) -> bool:
    """Whether Gaussians about the values put over `weight` past `end`, which is beyond them all."""
    for i in range(lefts.size):  # Nearest first.
        cell = np.uint64(lefts.size - 1 - i if end >= lefts[0] + width else i)
        mean = lefts[cell] + (moments[cell, 1] / moments[cell, 0] + 0.5) * width
        weight -= moments[cell, 0] / 2 * math.erfc(abs(mean - end) / sd * math.sqrt(0.5))
        if weight < 0 or abs(mean - end) > 5 * sd:
            break
    return weight < 0
