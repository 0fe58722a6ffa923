"""The loops that serve one sample, run over many: segment i is `values[ends[i] : ends[i + 1]]`."""

import numpy as np

from parzen._engine import gauss
from parzen._engine.cells import bin_compact, width_at_most
from parzen._engine.jit import compiled
from parzen._engine.panels import fill_evenly
from parzen._engine.quantiles import select
from parzen._engine.simd import read_only
from parzen._engine.summary import NO_CUTS, scan
from parzen._utils.typedefs import FloatArray, IntArray


@compiled
def summaries(values: FloatArray, ends: IntArray) -> FloatArray:
    """Three rows: each segment's lowest value, highest value and spread. NaN if it is empty."""
    found, no_room = np.empty((3, ends.size - 1)), np.empty(0)
    for i in range(ends.size - 1):
        low = high = spread = np.nan
        if ends[i] < ends[i + 1]:
            _, _, _, low, high, _, spread = scan(
                values[ends[i] : ends[i + 1]], None, NO_CUTS, no_room
            )[0]
        found[0, i], found[1, i], found[2, i] = low, high, spread
    return found


@compiled
def quartile_ranges(values: FloatArray, starts: IntArray, stops: IntArray) -> FloatArray:
    """The IQR of each stretch, which must hold finite values."""
    found = np.empty(starts.size)
    for i in range(starts.size):
        part, last = values[starts[i] : stops[i]], stops[i] - starts[i] - 1
        _, lower, upper = select(part, last * 0.25, last * 0.75)
        found[i] = upper - lower
    return found


@compiled
def gaussian_grids(
    values: FloatArray,
    starts: IntArray,
    stops: IntArray,
    facts: FloatArray,
    rows: IntArray,
    points: FloatArray,
    heights: FloatArray,
) -> IntArray:
    """Fill the `rows` of `points` and `heights` with each stretch's estimate on an even grid.

    A row of `facts` has its lowest and highest value, its bandwidth, and its grid's two ends.
    Returns the rows that are left, because their bandwidth is NaN or their values lie too wide.
    """
    left, count, no_constant = np.empty(rows.size, np.int64), 0, np.empty(0)
    for i in range(rows.size):
        part, bw, row = values[starts[i] : stops[i]], facts[i, 2], rows[i]
        width = width_at_most(bw / gauss.WIDTHS)
        lefts, moments = bin_compact(part, None, width, facts[i, 0], facts[i, 1])
        if not (lefts.size and bw > 0):
            left[count], count = row, count + 1
            continue
        fill_evenly(facts[i, 3], facts[i, 4], points[row])
        at, weight = read_only(points[row]), float(part.size)
        masses, stretches = gauss.spread(width, lefts, moments)
        sums, faint = gauss.evaluate(at, width, masses, stretches, bw, 1 / weight, no_constant)
        if faint:
            gauss.finish(sums, at, width, lefts, moments, bw, weight, False)
        for j in range(sums.size):
            heights[row, j] = sums[j]
    return left[:count]
