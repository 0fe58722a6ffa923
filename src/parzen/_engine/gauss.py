"""The Gaussian sum over cells: a fast Gauss transform in one dimension.

Cells are spread over the nodes of their lattice, the nodes are filtered, and the same spline reads
them back (see `spline`). The filter is the Gaussian with the spline's blur taken out twice, so the
three steps together are the Gaussian. Nodes are filtered only in the panels where there are points.

Greengard, L. and Strain, J. (1991). The fast Gauss transform. SIAM J. Sci. Stat. Comput. 12, 79–94.
"""

import math

import numpy as np

from parzen._engine.cells import MOMENTS, gauss_pair
from parzen._engine.jit import compiled, helper, inlined
from parzen._engine.panels import locate
from parzen._engine.simd import COUNT, LANES, columns, load, repeat, scratch, shifted, store
from parzen._engine.spline import REMAINDER, VARIANCE, of_cell, read
from parzen._utils.typedefs import FloatArray, IntArray

WIDTHS = 3.25  # A bandwidth spans at least this many cells, and under twice as many.
REACH = 7.0  # In bandwidths. A value further away adds under 3e-11 of its own peak.
PEAK = 1 / math.sqrt(2 * math.pi)  # φ(0).
INVERSE_FACTORIALS = np.array([1 / math.factorial(k) for k in range(2 * LANES)])
FAINT = 1e-8  # Where bw·pdf is smaller, the values beyond the panels' reach could show in it.
UNDERFLOW = -730.0  # The logarithm of a term that the sum's floats would lose.
_ROW = 4 * LANES  # The nodes that a panel reads.
_PANEL = _ROW - LANES  # In cells.
_LONGEST = 1024  # Room for the filter, and for the nodes that it reads for a panel.


@compiled
def spread(width: float, lefts: FloatArray, moments: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The nodes' masses, and the stretches with no gap that they form.

    A stretch's row has its first cell's left edge and its first node's number; a last row, the
    same for the cell and the node after the end.
    """
    size, count, place, inverse = lefts.size, 0, -LANES, 1 / width
    masses, stretches = np.empty((size + 1) * LANES), np.empty((size + 1, 2))
    nodes, last = repeat(0.0), -math.inf
    for cell in range(size):
        gap, last = (lefts[cell] - last) * inverse, lefts[cell]
        for _ in range(int(gap if gap < LANES else LANES)):
            nodes, place = shifted(nodes), place + 1
        nodes = nodes + of_cell(moments, cell)
        store(masses, place, nodes)
        stretches[np.uint64(count), 0], stretches[np.uint64(count), 1] = last, place
        count += gap > LANES
    stretches[count, 0], stretches[count, 1] = last + width, place + LANES
    return masses[: place + LANES], stretches[: count + 1]


@inlined  # As it must be, to return scratch.
def _taps(count: int, sd: float, integral: bool, scale: float) -> FloatArray:
    """The filter at 0, 1, 2, ... nodes from its centre; or else its integral from there on."""
    taps: FloatArray = scratch(_LONGEST, np.float64)
    step = 1 / sd
    # From one node to the next, the Gaussian falls by a factor that itself falls steadily.
    height, fall = PEAK, math.exp(-0.5 * step * step)
    steady = fall * fall
    for k in range(count + LANES):
        taps[k], height, fall = height, height * fall, fall * steady
    for first in range(0, count, LANES):
        u, power = (load(COUNT, 0) + float(first)) * step, 1.0
        even = total = load(taps, first)
        odd = repeat(0.0)
        if integral:
            for k in range(first, first + LANES):
                taps[k] = 0.5 * math.erfc(k * step * math.sqrt(0.5))
            total = load(taps, first)
        for j in range(1, REMAINDER.size):  # Hermite's recurrence gives the derivatives.
            odd, power = u * even + odd * (2.0 - 2 * j), power * step * step
            even = u * odd + even * (1.0 - 2 * j)
            total = total + (odd if integral else even) * (REMAINDER[j] * power)
        store(taps, first, total * scale)
    taps[0] /= 2  # The centre is met from both sides.
    return taps


@compiled
def evaluate(
    points: FloatArray,
    width: float,
    masses: FloatArray,
    stretches: FloatArray,
    bw: float,
    scale: float,
    passed: FloatArray,
    out: FloatArray,
) -> int:
    """Put `scale` times Σ w·φ((y − x)/bw)/bw at the points y in `out`, and count the faint values.

    If `passed` is not empty, it is the sum's integral, and `passed[j]` is the constant for a panel
    whose centre has j nodes below it.
    """
    inverse, integral, u = 1 / width, passed.size > 0, np.uint64
    firsts, lowest, highest = stretches[:-1, 0], stretches[0, 0], stretches[-1, 0]
    # Beyond these the sum is constant. The second terms count where floats are sparse.
    lowest -= 16 * bw + abs(lowest) * 2.0**-51
    highest += 16 * bw + abs(highest) * 2.0**-51
    room = points.size + LANES
    panels, values = scratch(room, np.float64), scratch(room, np.float64)
    slots = scratch(room, np.int64)
    count = locate(points, _PANEL * width, width, lowest, highest, panels, slots, values)

    sd = math.sqrt(bw * inverse * (bw * inverse) - VARIANCE)
    reach, rows = int(REACH * sd) + 1, scratch(count * _ROW, np.float64)
    taps, length = _taps(reach + 1, sd, integral, scale), _ROW + 2 * reach
    near, ended = scratch(_LONGEST, np.float64), 0
    mirror, unit = (-1.0, 1.0) if integral else (1.0, inverse / sd)
    for panel in range(count):
        for j in range(0, length, LANES):
            store(near, j, repeat(0.0))
        ended = count_below(firsts, panels[panel] - (reach + LANES) * width, ended)
        stretch = ended - 1 if ended else 0  # The last that begins out of reach, or else the first.
        below, needed = int(stretches[u(stretch), 1]), 0
        while stretch < firsts.size:
            first = int(stretches[u(stretch), 1])
            size = int(stretches[u(stretch + 1), 1]) - first
            distance = (firsts[u(stretch)] - panels[panel]) * inverse + reach
            if distance >= length:
                break
            lag = int(distance if distance > -size else -size)
            stop, lower = lag + size if lag + size < length else length, length // 2 - lag
            for j in range(lag if lag > 0 else 0, stop, LANES):
                store(near, j, load(masses, first + j - lag))
                needed = reach + 1
            store(near, stop, repeat(0.0))
            stretch, below = stretch + 1, below + (size if lower > size else lower * (lower > 0))
        a = b = c = d = repeat(0.0)
        for k in range(needed):
            up, down, tap = reach + k, reach - k, taps[u(k)]
            a = a + (load(near, down) * mirror + load(near, up)) * tap
            b = b + (load(near, down + 8) * mirror + load(near, up + 8)) * tap
            c = c + (load(near, down + 16) * mirror + load(near, up + 16)) * tap
            d = d + (load(near, down + 24) * mirror + load(near, up + 24)) * tap
        for k, sums in enumerate((a, b, c, d)):
            store(rows, panel * _ROW + k * LANES, sums)
        if integral:  # The taps give what the Gaussian adds to a step at each node.
            _add_steps(rows, panel * _ROW, near, reach, scale)
            panels[panel] = passed[below]

    for i in range(values.size):
        cell = int(values[i] if values[i] < _PANEL else _PANEL)
        slots[i], values[i] = slots[i] * _ROW + cell, values[i] - (cell + 0.5)
    for i in range(0, points.size, LANES):
        store(values, i, read(columns(rows, slots, i, 0), load(values, i)) * unit)
    for i in range(points.size if integral else 0):
        # Added last, so that rounding cannot make a level stretch fall.
        values[i] += panels[u(slots[i]) // u(_ROW)]
    faint = 0
    for i in range(points.size):
        out[i], faint = values[i], faint + (values[i] * bw < FAINT)
    return faint


@helper
def _add_steps(rows: FloatArray, row: int, near: FloatArray, first: int, scale: float) -> None:
    """Add the mass between each node of a row and its centre, with half of the node's own."""
    for side in range(2):
        between, way = 0.0, 2 * side - 1
        for step in range(_ROW // 2):
            node = _ROW // 2 - 1 + side + way * step
            mass = near[np.uint64(first + node)] * (way * scale)
            rows[np.uint64(row + node)] += between + mass / 2
            between += mass


@compiled
def finish(
    values: FloatArray,
    points: FloatArray,
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
    bw: float,
    weight: float,
    log: bool,
) -> None:
    """Mend the faint values of the density, and take the logarithm of all if that is asked for.

    Far from all cells the filter fails. There it walks outward from the point, while a cell could
    matter, and adds up logarithms.
    """
    ratio, log_scale, log_bw, inverse = width / bw, math.log(PEAK / weight), math.log(bw), 1 / bw
    above = 0
    for i in range(points.size):
        if not values[i] * bw < FAINT:
            values[i] = math.log(values[i]) if log else values[i]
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
            values[i] = best + math.log(total) - log_bw if total else -math.inf
        else:
            values[i] = math.exp(best) * total * inverse if total else 0.0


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


@compiled
def decay(cost: float, terms: int) -> float:
    """exp(−cost) for a cost within ±48, by squaring a short series, which vectorises."""
    x, value = cost * (-1 / 64), 0.0
    for k in range(terms - 1, -1, -1):
        value = value * x + INVERSE_FACTORIALS[k]
    for _ in range(6):
        value *= value
    return value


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
