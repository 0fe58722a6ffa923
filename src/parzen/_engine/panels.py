"""Evaluate a smooth sum at many points through one short polynomial for each panel they fall in.

Panels are about a bandwidth wide and lie on a fixed lattice, so the value at a point does not
depend on which other points were asked for. Only panels that hold a point are ever expanded.
"""

from collections.abc import Callable

import numpy as np

from parzen._engine.jit import compiled, frozen
from parzen._utils.threads import BLOCK, blocks, map_threads
from parzen._utils.typedefs import FloatArray, IntArray

# A panel's row: Taylor coefficients of degree 0 to 14 about its centre, then a constant that is
# added last. An even degree errs upward at the low end of a tail's panel, so a cdf stays monotone.
TERMS = 15
ROW = TERMS + 1
_SLOTS = 1 << 11


def evaluate(
    points: FloatArray,
    expand: Callable[[FloatArray], FloatArray],
    width: float,
    grain: float,
    unit: float,
    low: float,
    high: float,
) -> FloatArray:
    """Evaluate a function that is constant below `low` and above `high`.

    `expand` turns panels' left edges into rows, for offsets measured in `unit`s. Every edge is a
    multiple of `grain`, a power of two that divides the panels' `width`.
    """
    points, values = frozen(points), np.empty(points.size)

    def fill(points: FloatArray, out: FloatArray) -> None:
        lefts, panel = np.empty(out.size), np.empty(out.size, np.int64)
        count = _locate(points, width, grain, unit, low, high, lefts, panel, out)
        _horner(expand(lefts[:count]), panel, out)

    if points.size > BLOCK:
        map_threads(lambda b: fill(points[b], values[b]), blocks(slice(0, points.size)))
    elif points.size:
        fill(points, values)
    return values


@compiled
def _locate(
    points: FloatArray,
    width: float,
    grain: float,
    unit: float,
    low: float,
    high: float,
    lefts: FloatArray,
    panel: IntArray,
    offsets: FloatArray,
) -> int:
    # A small table remembers recent panels. One that it forgets is merely expanded twice.
    recent = np.empty(_SLOTS, np.uint32)
    for slot in range(_SLOTS):
        recent[slot] = 0
    count, inverse, scale = 0, 1 / width, 1 / unit
    lefts[0] = np.nan
    for i in range(points.size):
        point = points[i] if points[i] > low else low
        point = point if point < high else high
        if abs(point) < 2.0**52 * grain:
            place = np.floor(point * inverse)
            left, slot = place * width, int(place) & (_SLOTS - 1)
        else:  # Floats are too sparse here for the lattice: the point starts its own panel.
            left, slot = point, 0
        if lefts[recent[slot]] != left:
            lefts[count], recent[slot] = left, count
            count += 1
        panel[i] = recent[slot]
        offsets[i] = (point - left - width / 2) * scale if points[i] == points[i] else np.nan
    return count


@compiled
def _horner(rows: FloatArray, panel: IntArray, values: FloatArray) -> None:
    for i in range(values.size):
        row, s = np.uint64(panel[i]), values[i]
        # Even and odd terms apart: two short chains of dependent steps, not one long one.
        even, odd = rows[row, TERMS - 1], 0.0
        for k in range(TERMS - 3, -1, -2):
            even = even * (s * s) + rows[row, k]
            odd = odd * (s * s) + rows[row, k + 1]
        values[i] = (even + odd * s) + rows[row, TERMS]
