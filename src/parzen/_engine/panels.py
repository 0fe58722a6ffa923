"""Evaluate a smooth sum at many points through one short polynomial for each panel they fall in.

Panels are about a bandwidth wide and lie on a fixed lattice, so the value at a point does not
depend on which other points were asked for. Only panels that hold a point are ever expanded.
"""

from collections.abc import Callable

import numpy as np

from parzen._engine.jit import compiled, frozen
from parzen._engine.simd import LANES, load, repeat, store
from parzen._utils.threads import BLOCK, in_blocks
from parzen._utils.typedefs import FloatArray, IntArray

# A panel's row: Taylor coefficients of degree 0 to 14 about its centre, then a constant that is
# added last. An even degree errs upward at the low end of a tail's panel, so a cdf stays monotone.
TERMS = 15
ROW = TERMS + 1
_SLOTS = 1 << 10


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


@compiled
def locate(
    points: FloatArray, width: float, grain: float, unit: float, low: float, high: float
) -> tuple[FloatArray, IntArray, FloatArray]:
    """The left edges of the panels in use; the runs; and each point's offset within its panel.

    A run is up to eight consecutive points in one panel. Its first point's number is in the low 32
    bits, and its panel's in the others.
    """
    size, inverse, scale, u = points.size, 1 / width, 1 / unit, np.uint64
    lefts, offsets = np.empty(size + 1), np.empty(size + LANES)
    store(offsets, size, repeat(0.0))
    for i in range(size):
        point = points[i] if points[i] > low else low
        point = point if point < high else high
        # Where floats are too sparse for the lattice, a point starts its own panel.
        left = np.floor(point * inverse) * width if abs(point) < 2.0**52 * grain else point
        offset = (point - left - width / 2) * scale
        lefts[i], offsets[i] = left, offset if points[i] == points[i] else np.nan
    runs, count, last = np.empty(size + _SLOTS, np.int64), 0, np.nan
    for i in range(size):
        runs[u(count)] = i
        count, last = count + ((lefts[i] != last) | (i & (LANES - 1) == 0)), lefts[i]

    # A small table remembers recent panels. One that it forgets is merely expanded twice.
    recent, panels = runs[size:], 0
    for slot in range(_SLOTS):
        recent[slot] = size
    lefts[size] = np.nan
    for run in range(count):
        left = lefts[u(runs[run])]
        place = u(int(left * inverse + 0.25) & (_SLOTS - 1) if abs(left * inverse) < 2.0**52 else 0)
        if lefts[u(recent[place])] != left:
            lefts[u(panels)], recent[place], panels = left, panels, panels + 1
        runs[run] |= recent[place] << 32
    return lefts[:panels], runs[:count], offsets


@compiled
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
