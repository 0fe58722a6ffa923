"""The Gaussian sum over cells: a fast Gauss transform in one dimension.

Cells are spread over the nodes of their lattice (see `spline`). Each node then adds its mass times
g(u + s) = Σₗ sˡ/l! · g⁽ˡ⁾(u) to a panel, where g is the Gaussian with the spline's blur taken out,
u is the distance from node to panel, and s the place within the panel. On a lattice u takes few
values, so the derivatives come from one small table.

Greengard, L. and Strain, J. (1991). The fast Gauss transform. SIAM J. Sci. Stat. Comput. 12, 79–94.
"""

import math

import numpy as np

from parzen._engine.cells import MOMENTS, gauss_pair
from parzen._engine.jit import compiled, helper, inlined
from parzen._engine.panels import ROW, TERMS, horner, locate
from parzen._engine.simd import COUNT, LANES, aligned, load, repeat, scatter, store
from parzen._engine.spline import REMAINDER, VARIANCE, add_cell
from parzen._utils.typedefs import FloatArray, IntArray

WIDTHS = 3.25  # A bandwidth spans at least this many cells, and under twice as many.
REACH = 7.0  # In bandwidths. A value further away adds under 3e-11 of its own peak.
PEAK = 1 / math.sqrt(2 * math.pi)
INVERSE_FACTORIALS = np.array([1 / math.factorial(k) for k in range(ROW)])
_DERIVATIVES = ROW + 2 * REMAINDER.size - 2
FAINT = 1e-8  # Where bw·pdf is smaller, the values beyond the panels' reach could show in it.
UNDERFLOW = -730.0  # The logarithm of a term that the sum's floats would lose.
_ALTERNATING = np.resize([1.0, -1.0], LANES)
_LEAD = LANES // 2 - 1  # A cell's first node lies this many widths below its left edge.


@compiled
def spread(
    width: float, lefts: FloatArray, moments: FloatArray
) -> tuple[FloatArray, IntArray, FloatArray]:
    """The nodes, in stretches with no gap: `(firsts, starts, masses)`.

    Stretch i has the masses from `starts[i]` to `starts[i + 1]`. Its first cell's left edge is
    `firsts[i]`.
    """
    size, count, place, inverse = lefts.size, 0, -LANES, 1 / width
    firsts, starts, places = np.empty(size), np.empty(size + 1, np.int64), np.empty(size, np.int64)
    for cell in range(size):
        gap = (lefts[cell] - lefts[cell - 1]) * inverse if cell else math.inf
        places[cell] = place = place + int(gap if gap < LANES else LANES)
        firsts[np.uint64(count)], starts[np.uint64(count)] = lefts[cell], place
        count += gap > LANES
    starts[count] = place + LANES
    masses = np.empty(place + LANES)
    for node in range(masses.size):
        masses[node] = 0.0
    for first in range(0, size, 256):
        for phase in range(LANES):  # Neighbours overlap, and each would wait for the one before.
            for cell in range(first + phase, first + 256 if first + 256 < size else size, LANES):
                at = places[np.uint64(cell)]
                store(masses, at, add_cell(load(masses, at), moments, cell))
    return firsts[:count], starts[: count + 1], masses


@inlined
def _table(rows: int, ratio: float, order: int, scale: float) -> FloatArray:
    """Taylor coefficients of g (order 0) or its integral (−1), a row for each node within reach.

    The integral is less 1 where u > 0, so that it is small in both tails.
    """
    stretch = 1 / math.sqrt(1 - VARIANCE * ratio * ratio)
    step, half, middle = ratio * stretch, (rows + 1) % 2 / 2, rows // 2
    table = aligned((rows + LANES) * ROW + _DERIVATIVES * LANES)
    work = (rows + LANES) * ROW  # From here on, each derivative at eight distances.
    # From one distance to the next, the Gaussian falls by a factor that itself falls steadily.
    height, square = PEAK * math.exp(-0.5 * (half * step) ** 2), step * step
    fall, steady = math.exp(-(half + 0.5) * square), math.exp(-square)
    for first in range(0, rows - middle, LANES):
        for lane in range(LANES):
            table[work + lane - order * LANES], height, fall = height, height * fall, fall * steady
            if order:
                u = (first + lane + half) * step
                table[work + lane] = -0.5 * math.erfc(u * math.sqrt(0.5)) if u else 0.5
        previous, current = repeat(0.0), load(table, work - order * LANES)
        minus_u = (load(COUNT, 0) + (first + half)) * -step
        for k in range(_DERIVATIVES + order):  # Hermite's recurrence.
            store(table, work + (k - order) * LANES, current)
            previous, current = current, minus_u * current + previous * float(-k)
        factor = -scale if order else scale * stretch
        for k in range(ROW):
            total = repeat(0.0)
            for j in range(REMAINDER.size - 1, -1, -1):
                total = total * square + load(table, work + (k + 2 * j) * LANES) * REMAINDER[j]
            scatter(
                table, (middle + first) * ROW + k, ROW, total * (factor * INVERSE_FACTORIALS[k])
            )
            factor *= -stretch
    signs = load(_ALTERNATING, 0) * (-1.0 if order else 1.0)
    for row in range(middle, rows):  # Those were the nodes above the panel's centre.
        for at in range(0, ROW, LANES):
            store(table, (rows - 1 - row) * ROW + at, load(table, row * ROW + at) * signs)
    return table


@compiled
def evaluate(
    points: FloatArray,
    width: float,
    firsts: FloatArray,
    starts: IntArray,
    masses: FloatArray,
    bw: float,
    scale: float,
    passed: FloatArray,
) -> FloatArray:
    """`scale` times Σ w·φ((y − x)/bw) at the points y, from the nodes that `spread` gave.

    If `passed` is not empty, it is the sum's integral, and `passed[j]` is the constant for a panel
    whose centre has j nodes below it.
    """
    ratio, inverse, per_panel, u = width / bw, 1 / width, int(bw / width), np.uint64
    lowest, highest = firsts[0], firsts[-1] + (starts[-1] - starts[-2] - LANES) * width
    # Beyond these the sum is constant. The second terms count where floats are sparse.
    lowest -= 12 * bw + abs(lowest) * 2.0**-51
    highest += 12 * bw + abs(highest) * 2.0**-51
    panels, slots, offsets = locate(points, per_panel * width, width, bw, lowest, highest)

    margin = math.ceil(REACH / ratio)
    length = per_panel + 2 * margin + 1
    table = _table(length, ratio, -1 if passed.size else 0, scale)
    rows, ended = np.empty((panels.size, ROW)), 0
    for panel in range(panels.size):
        start = panels[panel]
        ended = count_below(firsts, start - (margin + LANES) * width, ended)
        stretch = ended - 1 if ended else 0  # The last that begins out of reach, or else the first.
        below = starts[stretch]
        # Three sums take turns, so that none waits for its last step.
        low = low2 = low3 = high = high2 = high3 = repeat(0.0)
        while stretch < firsts.size:
            first, size = starts[u(stretch)], starts[u(stretch + 1)] - starts[u(stretch)]
            distance = (firsts[u(stretch)] - start) * inverse + (margin - _LEAD)
            if distance >= length:
                break
            lag = int(distance if distance > -size else -size)
            for j in range(-lag if lag < 0 else 0, size if size < length - lag else length - lag):
                mass, at = masses[u(first + j)], (lag + j) * ROW
                low, low2, low3 = low2, low3, low + load(table, at) * mass
                high, high2, high3 = high2, high3, high + load(table, at + LANES) * mass
            lower = length // 2 - lag
            stretch, below = stretch + 1, below + (size if lower > size else lower * (lower > 0))
        store(rows, panel * ROW, low + low2 + low3)
        store(rows, panel * ROW + LANES, high + high2 + high3)
        rows[panel, TERMS] = passed[below] if passed.size else 0.0
    return horner(rows, slots, offsets)


@compiled
def finish(
    heights: FloatArray,
    points: FloatArray,
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
    bw: float,
    weight: float,
    log: bool,
    out: FloatArray,
) -> None:
    """Turn bw·pdf into the density or its logarithm. `out` may be `heights`.

    Far from all cells the polynomials fail. There it walks outward from the point, while a cell
    could matter, and adds up logarithms.
    """
    ratio, log_scale, log_bw, inverse = width / bw, math.log(PEAK / weight), math.log(bw), 1 / bw
    above, faint = 0, 0
    for i in range(points.size):
        faint += heights[i] < FAINT
    if not (faint or log):
        for i in range(points.size):
            out[i] = heights[i] * inverse
        return
    for i in range(points.size):
        if not heights[i] < FAINT:
            out[i] = math.log(heights[i]) - log_bw if log else heights[i] * inverse
            continue
        above = count_below(lefts, points[i], above)
        best, total = -math.inf if log else UNDERFLOW, 0.0
        for side in range(2):
            cell = above - 1 + side
            while 0 <= cell < lefts.size:
                u = (points[i] - lefts[cell]) * inverse - ratio / 2
                if not -0.5 * u * u + abs(u) * ratio / 2 > best * (1 - 1e-12) - 16:
                    break
                term = log_scale + _log_cell(moments, cell, u, ratio)
                if term > best:
                    best, total = term, total * math.exp(best - term) + 1 if total else 1.0
                elif total and term > best - 40:
                    total += math.exp(term - best)
                cell += 2 * side - 1
        if log:
            out[i] = best + math.log(total) - log_bw if total else -math.inf
        else:
            out[i] = math.exp(best) * total * inverse if total else 0.0


@helper
def _log_cell(moments: FloatArray, cell: int, u: float, ratio: float) -> float:
    """The logarithm of Σ w·exp(−(u − ratio·t)²/2) over a cell.

    Hermite's series serves while it converges. Beyond, two points stand in for the cell's values,
    which is exact for the one or two that most cells in a tail hold.
    """
    mass = moments[cell, 0]
    middle, half_gap, tilt = gauss_pair(
        moments[cell, 1] / mass, moments[cell, 2] / mass, moments[cell, 3] / mass
    )
    if half_gap and abs(u) * ratio < 4:
        series, previous, current, power = 0.0, 0.0, 1.0, 1.0
        for k in range(MOMENTS):
            series += moments[cell, k] * power * INVERSE_FACTORIALS[k] * current
            previous, current, power = current, u * current - k * previous, power * ratio
        return math.log(series) - 0.5 * u * u
    distance, half_gap = abs(u - ratio * middle), ratio * half_gap
    if half_gap:
        nearer = (1 - tilt if u > 0 else 1 + tilt) / 2
        mass *= nearer + (1 - nearer) * math.exp(-2 * distance * half_gap)
    exponent: float = -0.5 * (distance - half_gap) * (distance - half_gap)
    return exponent if mass == 1 else exponent + math.log(mass)


@helper
def count_below(ordered: FloatArray | IntArray, point: float, guess: int) -> int:
    """The number of `ordered` values below `point`, found at once if it is `guess`."""
    low, high = 0, ordered.size
    if (guess == low or ordered[guess - 1] < point) and (guess == high or ordered[guess] >= point):
        return guess  # As it often is, along a grid.
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < point else (low, middle)
    return low
