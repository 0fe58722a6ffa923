"""The loops that serve one sample, run over many: segment i is `values[ends[i] : ends[i + 1]]`."""

import math

import numpy as np

from parzen._engine import gauss
from parzen._engine.cells import bin_compact, width_at_most
from parzen._engine.jit import compiled
from parzen._engine.panels import fill_evenly
from parzen._engine.quantiles import select
from parzen._engine.simd import read_only
from parzen._engine.summary import NO_CUTS, scan
from parzen._engine.thumb import NOISE, by_thumb
from parzen._utils.typedefs import FloatArray, IntArray


@compiled
def summaries(values: FloatArray, ends: IntArray) -> FloatArray:
    """Three rows: each segment's lowest value, highest value and spread. NaN if it is empty."""
    found, no_room = np.empty((3, ends.size - 1)), np.empty(0)
    for i in range(ends.size - 1):
        low = high = spread = np.nan
        if ends[i] < ends[i + 1]:
            part = values[ends[i] : ends[i + 1]]
            _, _, _, low, high, _, spread = scan(part, None, NO_CUTS, no_room)[0]
        found[0, i], found[1, i], found[2, i] = low, high, spread
    return found


@compiled
def gaussian_grids(
    values: FloatArray,
    ends: IntArray,
    facts: FloatArray,
    chosen: IntArray,
    factor: float,
    size: float,
    span: tuple[float, float],
    points: FloatArray,
    heights: FloatArray,
) -> None:
    """Fill a row of `points` and `heights` with each `chosen` segment's estimate on an even grid.

    `facts` are from `summaries`. The bandwidth is `size`, times a rule of thumb's if `factor` is
    not 0. A `span` of NaN gives each segment its own. A row starts with a height of NaN if its
    segment is -1, or if its quartiles differ by rounding alone, or its values lie too wide.
    """
    no_constant = np.empty(0)
    for row, i in enumerate(chosen):
        heights[row, 0] = np.nan
        if i < 0:
            continue
        part, low, high, bw = values[ends[i] : ends[i + 1]], facts[0, i], facts[1, i], size
        weight = float(part.size)
        if factor:
            _, lower, upper = select(part, (weight - 1) * 0.25, (weight - 1) * 0.75)
            if 0 < upper - lower < NOISE * (high - low):
                continue
            sd = facts[2, i] * math.sqrt(weight / (weight - 1))
            bw *= by_thumb(factor, upper - lower, sd, weight)
        width = width_at_most(bw / gauss.WIDTHS)
        lefts, moments = bin_compact(part, None, width, low, high)
        if not lefts.size:
            continue
        first, last = (low - 3 * bw, high + 3 * bw) if math.isnan(span[0]) else span
        fill_evenly(first, last, points[row])
        at = read_only(points[row])
        masses, stretches = gauss.spread(width, lefts, moments)
        out = heights[row]
        if gauss.evaluate(at, width, masses, stretches, bw, 1 / weight, no_constant, out):
            gauss.finish(out, at, width, lefts, moments, bw, weight, False)
