"""Evaluate a smooth sum at many points through one short polynomial for each panel they fall in.

Panels are about a bandwidth wide and lie on a fixed lattice, so the value at a point does not
depend on which other points were asked for.
"""

from collections.abc import Callable

import numpy as np

from parzen._engine.jit import compiled, compiled_exactly, frozen, inlined
from parzen._engine.simd import LANES, columns, load, scratch, store
from parzen._utils.threads import BLOCK, in_blocks
from parzen._utils.typedefs import FloatArray, IntArray

# A panel's row: Taylor coefficients of degree 0 to 14 about its centre, then a constant that is
# added last. An even degree errs upward at the low end of a tail's panel, so a cdf stays monotone.
TERMS = 15
ROW = TERMS + 1
_SLOTS = 1 << 10
_FAR = 1 << 53  # Stands for the number of any panel that is off the lattice.


def evaluate(
    points: FloatArray,
    expand: Callable[[FloatArray], FloatArray],
    width: float,
    low: float,
    high: float,
) -> FloatArray:
    """Evaluate a function that is constant below `low` and above `high`.

    `expand` turns panels' left edges into rows, for offsets in widths, which are a power of two.
    """

    def fill(points: FloatArray) -> FloatArray:
        room = points.size + LANES
        lefts, slots, offsets = np.empty(room), np.empty(room, np.int64), np.empty(room)
        count = locate(frozen(points), width, width, low, high, lefts, slots, offsets)
        _horner(expand(lefts[:count]), slots * ROW, offsets)
        return offsets[: points.size]

    return in_blocks(fill, points, BLOCK) if points.size else np.empty(0)


def even_points(low: float, high: float, count: int) -> FloatArray:
    """What `np.linspace` gives, which takes ten times as long on a grid's few points."""
    fill_evenly(low, high, points := np.empty(count))
    return points


@compiled_exactly
def fill_evenly(low: float, high: float, out: FloatArray) -> None:
    step = (high - low) / (out.size - 1)
    for i in range(out.size):
        out[i] = low + i * step
    out[-1] = high


@inlined
def locate(
    points: FloatArray,
    width: float,
    grain: float,
    low: float,
    high: float,
    lefts: FloatArray,
    slots: IntArray,
    offsets: FloatArray,
) -> int:
    """Count the panels, and fill in their `lefts`, each point's panel and its offset in `grain`s.

    Those arrays have eight spare places. The grain is a power of two that divides `width`.

    Many points in few panels get every panel from the first to the last, which needs no search.
    """
    size, inverse, scale, u = points.size, 1 / width, 1 / grain, np.uint64
    least, most = _FAR, -_FAR
    for i in range(size):
        point = points[i] if points[i] > low else low
        point = point if point < high else high
        # Where floats are too sparse for the lattice, a point starts its own panel.
        number, on_lattice = np.floor(point * inverse), abs(point) < 2.0**52 * grain
        number = number - 1 if number * width > point else number
        lefts[i] = left = number * width if on_lattice else point
        offsets[i] = (point - left) * scale if points[i] == points[i] else np.nan
        slots[i] = slot = int(number if on_lattice else float(_FAR))
        least, most = slot if slot < least else least, slot if slot > most else most
    for i in range(size, size + LANES):
        offsets[u(i)], slots[u(i)] = 0.0, 0
    count = most - least + 1
    if 0 < count <= size >> 2 and most < _FAR:
        for i in range(size):
            slots[i] -= least
        for i in range(count):
            lefts[i] = (least + i) * width
        return count

    # A small table remembers recent panels. One that it forgets is merely expanded twice.
    recent, count = scratch(_SLOTS, np.int64), 0
    for place in range(_SLOTS):
        recent[place] = 0
    for i in range(size):
        place, left = slots[i] & (_SLOTS - 1), lefts[i]
        if lefts[u(recent[u(place)])] != left or not count:
            lefts[u(count)], recent[u(place)], count = left, count, count + 1
        slots[i] = recent[u(place)]
    return count


@compiled
def _horner(rows: FloatArray, starts: IntArray, offsets: FloatArray) -> None:
    """Replace the points' offsets by their panels' polynomials."""
    for i in range(0, offsets.size - LANES, LANES):
        terms = columns(rows, starts, i, 0) + columns(rows, starts, i, LANES)
        s = load(offsets, i) - 0.5
        # Even and odd terms apart: two short chains of dependent steps, not one long one.
        square, even, odd = s * s, terms[14], terms[13]
        for k in range(12, 0, -2):
            even, odd = even * square + terms[k], odd * square + terms[k - 1]
        store(offsets, i, odd * s + (even * square + terms[0]) + terms[TERMS])
