"""The Gaussian sum over cells: a fast Gauss transform in one dimension.

Cells are spread over the nodes of their lattice (see `spline`). Each node then adds its mass times
g(u + s) = Σₗ sˡ/l! · g⁽ˡ⁾(u) to a panel, where g is the Gaussian with the spline's blur taken out,
u is the distance from node to panel, and s the place within the panel. On a lattice u takes few
values, so the derivatives come from one small table.

Greengard, L. and Strain, J. (1991). The fast Gauss transform. SIAM J. Sci. Stat. Comput. 12, 79–94.
"""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine.cells import MOMENTS, Cells
from parzen._engine.jit import compiled
from parzen._engine.panels import ROW, TERMS
from parzen._engine.simd import LANES, load, repeat, store
from parzen._engine.spline import REMAINDER, VARIANCE, add_cell
from parzen._utils.typedefs import FloatArray, IntArray

REACH = 7.0  # In bandwidths. A value further away adds under 3e-11 of its own peak.
PEAK = 1 / math.sqrt(2 * math.pi)
INVERSE_FACTORIALS = np.array([1 / math.factorial(k) for k in range(ROW)])
_DERIVATIVES = ROW + 2 * REMAINDER.size - 2
_LEAD = LANES // 2 - 1  # A cell's first node lies this many widths below its left edge.


class Nodes(NamedTuple):
    """Islands of consecutive nodes. Island i has the masses from `starts[i]` to `starts[i + 1]`."""

    lefts: FloatArray  # Of each island's first cell.
    starts: IntArray
    masses: FloatArray


def spread(cells: Cells) -> Nodes:
    size = cells.lefts.size
    lefts, starts, masses = np.empty(size), np.empty(size + 1, np.int64), np.empty(size * LANES)
    islands = _spread(*cells, lefts, starts, masses)
    return Nodes(lefts[:islands], starts[: islands + 1], masses[: starts.item(islands)])


@compiled
def _spread(
    width: float,
    cell_lefts: FloatArray,
    moments: FloatArray,
    lefts: FloatArray,
    starts: IntArray,
    masses: FloatArray,
) -> int:
    size, islands, place, inverse = cell_lefts.size, 0, -LANES, 1 / width
    places = np.empty(size, np.int64)
    for cell in range(size):
        gap = (cell_lefts[cell] - cell_lefts[cell - 1]) * inverse if cell else math.inf
        places[cell] = place = place + int(gap if gap < LANES else LANES)
        lefts[islands], starts[islands] = cell_lefts[cell], place
        islands += gap > LANES
        store(masses, place, repeat(0.0))
    starts[islands] = place + LANES
    for first in range(0, size, 256):
        for phase in range(LANES):  # Neighbours overlap, and each would wait for the one before.
            for cell in range(first + phase, min(first + 256, size), LANES):
                store(masses, places[cell], add_cell(load(masses, places[cell]), moments, cell))
    return islands


@compiled
def _fill_table(table: FloatArray, ratio: float, order: int, scale: float) -> None:
    """Taylor coefficients of g's derivative of `order`, a row for each node within reach.

    Order −1 is the integral, less 1 where u > 0, so that it is small in both tails.
    """
    stretch = 1 / math.sqrt(1 - VARIANCE * ratio * ratio)
    step, rows = ratio * stretch, len(table)
    normal, factors = np.empty((rows + 1) // 2 * _DERIVATIVES), np.empty(2 * ROW)
    factor, sign = scale * (1.0 if order < 0 else stretch * (stretch if order else 1.0)), 1.0
    for k in range(ROW):
        factors[k] = factor * INVERSE_FACTORIALS[k]
        factors[ROW + k] = factors[k] * (-sign if order else sign)  # For the mirrored row.
        factor, sign = factor * stretch, -sign
    for lag in range((rows + 1) // 2):
        u, at = ((rows - 1) / 2 - lag) * step, lag * _DERIVATIVES
        previous, current = 0.0, PEAK * math.exp(-0.5 * u * u)
        if order < 0:
            normal[at] = -0.5 * math.erfc(u * math.sqrt(0.5)) if u else 0.5
        for k in range(_DERIVATIVES + order):
            if k >= order:
                normal[np.uint64(at + k - order)] = current
            previous, current = current, -k * previous - u * current
    for lag in range((rows + 1) // 2):
        for half in range(0, ROW, LANES):
            total, power = repeat(0.0), 1.0
            for k in range(REMAINDER.size):
                derivatives = load(normal, lag * _DERIVATIVES + half + 2 * k)
                total, power = total + derivatives * (REMAINDER[k] * power), power * step * step
            store(table, (rows - 1 - lag) * ROW + half, total * load(factors, ROW + half))
            store(table, lag * ROW + half, total * load(factors, half))


@compiled
def expand(
    panels: FloatArray,
    cells_per_panel: int,
    lefts: FloatArray,
    starts: IntArray,
    masses: FloatArray,
    width: float,
    ratio: float,
    scale: float,
    order: int,
    passed: FloatArray,
    rows: FloatArray,
) -> None:
    """Fill a row for each panel, for `scale` times the sum's derivative of `order`, −1 to 1.

    `ratio` is the cells' width in bandwidths. A row's constant is `passed[j]`, where j counts the
    nodes that lie below the panel's centre.
    """
    margin, inverse = math.ceil(REACH / ratio), 1 / width
    table = np.empty((cells_per_panel + 2 * margin + 1, ROW))
    _fill_table(table, ratio, order, scale)
    ended = 0
    for panel in range(panels.size):
        start = panels[panel]
        ended = _count_below(lefts, start - (margin + LANES) * width, ended)
        island = max(ended - 1, 0)  # The last that begins out of reach, or else the first.
        low, high, below = repeat(0.0), repeat(0.0), starts[island]
        while island < lefts.size:
            first, size = starts[island], starts[island + 1] - starts[island]
            distance = (lefts[island] - start) * inverse + (margin - _LEAD)
            if distance >= len(table):
                break
            lag = int(distance if distance > -size else -size)
            for j in range(max(-lag, 0), min(size, len(table) - lag)):
                mass, at = masses[np.uint64(first + j)], (lag + j) * ROW
                low, high = low + load(table, at) * mass, high + load(table, at + LANES) * mass
            island, below = island + 1, below + max(min(len(table) // 2 - lag, size), 0)
        store(rows, panel * ROW, low)
        store(rows, panel * ROW + LANES, high)
        rows[panel, TERMS] = passed[below] if passed.size else 0.0


@compiled
def log_sum(
    points: FloatArray,
    lefts: FloatArray,
    moments: FloatArray,
    scale: float,
    width: float,
    bw: float,
    floor: float,
    out: FloatArray,
) -> None:
    """log Σ scale·w·exp(−u²/2) at points far from all cells, where the polynomials fail.

    Walks outward from each point while a cell could matter, given that scale·Σ w ≤ 1.
    Terms under `floor` are ignored.
    """
    ratio, log_scale = width / bw, math.log(scale)
    above = 0
    for i in range(points.size):
        above = _count_below(lefts, points[i], above)
        best, total = floor, 0.0
        for side in range(2):
            cell = above - 1 + side
            while 0 <= cell < lefts.size:
                u = (points[i] - lefts[cell]) / bw - ratio / 2
                if not -0.5 * u * u + abs(u) * ratio / 2 > best * (1 - 1e-12) - 16:
                    break
                term = log_scale + _log_cell(moments, cell, u, ratio)
                if term > best:
                    best, total = term, total * math.exp(best - term) + 1 if total else 1.0
                elif total:
                    total += math.exp(term - best)
                cell += 2 * side - 1
        out[i] = (best + math.log(total) if total > 1 else best) if total else -math.inf


@compiled
def _log_cell(moments: FloatArray, cell: int, u: float, ratio: float) -> float:
    """The larger of two low estimates: the Hermite series, and Jensen's bound, which takes over
    where the series fails and is exact for a single value."""
    mass = moments[cell, 0]
    gain: float = ratio * (u * moments[cell, 1] - 0.5 * ratio * moments[cell, 2]) / mass
    if abs(u) * ratio < 16:
        series, previous, current, power = 0.0, 0.0, 1.0, 1.0
        for k in range(MOMENTS):
            series += moments[cell, k] * power * INVERSE_FACTORIALS[k] * current
            previous, current, power = current, u * current - k * previous, power * ratio
        if abs(u) * ratio < 4 or series > mass * math.exp(gain):
            return math.log(series) - 0.5 * u * u
    return math.log(mass) + gain - 0.5 * u * u


@compiled
def _count_below(ordered: FloatArray, point: float, guess: int) -> int:
    low, high = 0, ordered.size
    if (guess == low or ordered[guess - 1] < point) and (guess == high or ordered[guess] >= point):
        return guess  # As it often is, along a grid.
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < point else (low, middle)
    return low
