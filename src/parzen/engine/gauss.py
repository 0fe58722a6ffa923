"""The Gaussian sum over cells: a fast Gauss transform in one dimension.

With φ the normal density, a value t widths from its cell's centre adds to the sum, s bandwidths
from a panel's centre, φ(u + s − ρt) = Σₖ Σₗ (−ρt)ᵏ/k! · sˡ/l! · φ⁽ᵏ⁺ˡ⁾(u). Here u is the distance
between the centres and ρ is the width, both in bandwidths. On a lattice u takes few values, so
the derivatives come from one small table.

Greengard, L. and Strain, J. (1991). The fast Gauss transform. SIAM J. Sci. Stat. Comput. 12, 79–94.
"""

import math

import numpy as np

from parzen.engine.cells import MOMENTS
from parzen.engine.jit import compiled
from parzen.engine.panels import ROW, TERMS
from parzen.engine.simd import LANES, load, repeat, store
from parzen.typedefs import FloatArray

REACH = 7.0  # In bandwidths. A value further away adds under 3e-11 of its own peak.
PEAK = 1 / math.sqrt(2 * math.pi)
INVERSE_FACTORIALS = np.array([1 / math.factorial(k) for k in range(ROW)])
_COLUMNS = MOMENTS + ROW


@compiled
def _fill_table(table: FloatArray, ratio: float, order: int) -> None:
    """Derivatives of φ from `order` on, a row for each cell within reach of a panel.

    Order −1 is the normal cdf, less 1 where u > 0, so that it is small in both tails.
    """
    rows = table.shape[0]
    for lag in range((rows + 1) // 2):
        u = ((rows - 1) / 2 - lag) * ratio
        previous, current, mirror = 0.0, PEAK * math.exp(-0.5 * u * u), 1.0
        if order < 0:
            table[rows - 1 - lag, 0] = 0.5 * math.erfc(u * math.sqrt(0.5))
            table[lag, 0] = -table[rows - 1 - lag, 0] if u > 0 else 0.5
        for k in range(_COLUMNS + order):
            if k >= order:
                table[lag, k - order] = current
                table[rows - 1 - lag, k - order] = mirror * current
            previous, current, mirror = current, -u * current - k * previous, -mirror


@compiled
def expand(
    panels: FloatArray,
    cells_per_panel: int,
    lefts: FloatArray,
    moments: FloatArray,
    width: float,
    ratio: float,
    scale: float,
    order: int,
    passed: FloatArray,
    rows: FloatArray,
) -> None:
    """Fill a row for each panel, for `scale` times the sum's derivative of `order`.

    A row's constant is `passed[j]`, where j counts the cells that lie below the panel's centre.
    """
    margin, inverse = math.ceil(REACH / ratio), 1 / width
    table = np.empty((cells_per_panel + 2 * margin, _COLUMNS))
    _fill_table(table, ratio, order)
    factors, terms = np.empty(MOMENTS), np.empty((len(table), MOMENTS))
    lags = np.empty(len(table), np.int64)
    for k in range(MOMENTS):
        factors[k] = scale * INVERSE_FACTORIALS[k]
        scale *= -ratio
    for panel in range(panels.size):
        start, cell, end = panels[panel], 0, lefts.size
        while cell < end:
            middle = (cell + end) // 2
            if (lefts[middle] - start) * inverse < -margin:
                cell = middle + 1
            else:
                end = middle
        count, below = 0, cell
        while cell < lefts.size:
            lag = (lefts[cell] - start) * inverse + margin
            if lag >= len(table):
                break
            lags[count] = lag
            store(terms, count * MOMENTS, load(moments, cell * moments.shape[1]) * load(factors, 0))
            count, cell, below = count + 1, cell + 1, below + (2 * lag + 1 < len(table))

        low, high = repeat(0.0), repeat(0.0)
        for j in range(count):  # Coefficient l gains term k times derivative k + l.
            at = lags[j] * _COLUMNS
            cell_low, cell_high = load(table, at) * terms[j, 0], load(table, at + 8) * terms[j, 0]
            for k in range(1, MOMENTS):
                cell_low = cell_low + load(table, at + k) * terms[j, k]
                cell_high = cell_high + load(table, at + k + 8) * terms[j, k]
            low, high = low + cell_low, high + cell_high
        store(rows, panel * ROW, low * load(INVERSE_FACTORIALS, 0))
        store(rows, panel * ROW + LANES, high * load(INVERSE_FACTORIALS, LANES))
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
    for i in range(points.size):
        above, end = 0, lefts.size
        while above < end:
            middle = (above + end) // 2
            if lefts[middle] < points[i]:
                above = middle + 1
            else:
                end = middle
        best, total = floor, 0.0
        for side in range(2):
            cell = above - 1 + side
            while 0 <= cell < lefts.size:
                u = (points[i] - lefts[cell]) / bw - ratio / 2
                if not -0.5 * u * u + abs(u) * ratio / 2 > best * (1 - 1e-12) - 16:
                    break
                term = log_scale + _log_cell(moments, cell, u, ratio)
                if term > best:
                    best, total = term, total * math.exp(best - term) + 1
                elif term > -math.inf:
                    total += math.exp(term - best)
                cell += 2 * side - 1
        out[i] = best + math.log(total)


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
        if series > mass * math.exp(gain):
            return math.log(series) - 0.5 * u * u
    return math.log(mass) + gain - 0.5 * u * u
