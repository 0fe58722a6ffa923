"""Evaluate a smooth sum at many points through one short polynomial for each panel they fall in.

Panels are about a bandwidth wide and lie on a fixed lattice, so the value at a point does not
depend on which other points were asked for. Only panels that hold a point are ever expanded.
"""

from collections.abc import Callable

import numpy as np

from parzen._engine.jit import compiled, frozen, inlined
from parzen._engine.simd import COUNT, LANES, append_between, load, repeat, store, where_less
from parzen._utils.threads import BLOCK, in_blocks
from parzen._utils.typedefs import FloatArray, IntArray

# A panel's row: Taylor coefficients of degree 0 to 14 about its centre, then a constant that is
# added last. An even degree errs upward at the low end of a tail's panel, so a cdf stays monotone.
TERMS = 15
ROW = TERMS + 1
_SLOTS = 1 << 10
_FIRST = 1.0 * (COUNT == 0)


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

    def fill(points: FloatArray) -> FloatArray:
        lefts, runs, offsets = locate(frozen(points), width, grain, unit, low, high)
        return horner(expand(lefts), runs, offsets)

    return in_blocks(fill, points, BLOCK) if points.size else np.empty(0)


@compiled
def even_points(low: float, high: float, out: FloatArray) -> None:
    """Fill `out` as `np.linspace` would, which takes ten times as long on a grid's few points."""
    step = (high - low) / (out.size - 1)
    for i in range(out.size):
        out[i] = low + i * step
    out[-1] = high


@inlined
def locate(
    points: FloatArray, width: float, grain: float, unit: float, low: float, high: float
) -> tuple[FloatArray, IntArray, FloatArray]:
    """The left edges of the panels in use; the runs; and each point's offset within its panel.

    A run is up to eight consecutive points in one panel. Its first point's number is in the low 32
    bits, and its panel's in the others.
    """
    size, inverse, scale, u = points.size, 1 / width, 1 / unit, np.uint64
    lefts, offsets = np.empty(2 * (size + LANES + 1)), np.empty(size + LANES)
    store(offsets, size, repeat(0.0))
    store(lefts, size + 1, repeat(np.nan))
    lefts[0] = np.nan
    for i in range(size):
        point = points[i] if points[i] > low else low
        point = point if point < high else high
        # Where floats are too sparse for the lattice, a point starts its own panel.
        left = np.floor(point * inverse) * width if abs(point) < 2.0**52 * grain else point
        offset = (point - left - width / 2) * scale
        lefts[u(i + 1)], offsets[i] = left, offset if points[i] == points[i] else np.nan
    starts, count, zero, one = lefts[size + 1 + LANES :], 0, repeat(0.0), repeat(1.0)
    for i in range(0, size, LANES):
        before, now = load(lefts, i), load(lefts, i + 1)
        new = where_less(before, now, one) + where_less(now, before, one) + load(_FIRST, 0)
        count = append_between(starts, count, load(COUNT, 0) + float(i), zero, new, repeat(3.0))

    # A small table remembers recent panels. One that it forgets is merely expanded twice.
    runs, panels = np.empty(count + _SLOTS, np.int64), 0
    recent = runs[count:]
    for slot in range(_SLOTS):
        recent[slot] = size + 1
    for run in range(count):
        start = int(starts[run])
        left = lefts[u(start + 1)]
        place = u(int(left * inverse + 0.25) & (_SLOTS - 1) if abs(left * inverse) < 2.0**52 else 0)
        if lefts[u(recent[place])] != left:
            lefts[u(panels)], recent[place], panels = left, panels, panels + 1
        runs[run] = start | recent[place] << 32
    return lefts[:panels], runs[:count], offsets


@inlined
def horner(rows: FloatArray, runs: IntArray, offsets: FloatArray) -> FloatArray:
    """The panels' polynomials, at the points that `locate` placed."""
    values = np.empty(offsets.size)
    for run in runs:  # Each writes eight values, and the next overwrites those that are its own.
        start, row = run & 0xFFFF_FFFF, np.uint64(run >> 32)
        # Even and odd terms apart: two short chains of dependent steps, not one long one.
        s = load(offsets, start)
        even, odd, square = repeat(rows[row, TERMS - 1]), repeat(0.0), s * s
        for k in range(TERMS - 3, -1, -2):
            even, odd = even * square + rows[row, k], odd * square + rows[row, k + 1]
        store(values, start, (even + odd * s) + rows[row, TERMS])
    return values[: offsets.size - LANES]
