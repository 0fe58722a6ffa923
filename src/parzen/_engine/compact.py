"""Exact sums of a polynomial kernel over sorted values.

Each block of values keeps running moments about a nearby anchor. The blocks that lie wholly on
one side of a point, within the kernel's reach, are then summed at once, and only the values at
the ends of that stretch one by one.
"""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled, frozen
from parzen._engine.simd import LANES, load, powers, repeat, store, total
from parzen._utils.threads import map_spans
from parzen._utils.typedefs import FloatArray, IntArray

_BATCH = 256
_FAR = 1.6e308  # Beyond every kernel, yet at a finite distance from every value.
_STEPS = np.repeat([0.0, 1.0, 0.0], LANES)  # Loads from here switch lanes on and off.


class Runs(NamedTuple):
    """A run is consecutive blocks that span at most h. Its anchor is its first value."""

    block_size: int
    firsts: IntArray  # For each block, the first block of its run.
    moments: FloatArray  # For each block, Σ w·((x − anchor)/h)ᵏ from the run's start through it.


def build_runs(values: FloatArray, weights: FloatArray | None, h: float, degree: int) -> Runs:
    """Prepare for polynomials up to `degree`, which is under 16."""
    # Short blocks answer sooner; long ones keep the moments to a quarter of the input's size.
    size = LANES if values.size < 1 << 19 else 8 * LANES
    count = values.size // size
    runs = Runs(size, np.empty(count, np.int64), np.empty((count, (degree // LANES + 1) * LANES)))
    map_spans(
        lambda span: _accumulate(values, weights, h, span.start, span.stop, *runs),
        count,
        least=(1 << 18) // size,
    )
    return runs


def side_sums(
    points: FloatArray,
    values: FloatArray,
    weights: FloatArray | None,
    h: float,
    runs: Runs,
    polynomial: FloatArray,
    factors: tuple[float, float],
) -> tuple[FloatArray, IntArray]:
    """Σ w·P(1 − |x − y|/h) over y − h < x ≤ y and over y < x < y + h, times their `factors`.

    Also the count of x ≤ y.
    """
    points, sums, counts = frozen(points), np.empty(points.size), np.empty(points.size, np.int64)
    size = values.size
    if size < LANES:  # One load must fit.
        values = frozen(np.pad(values, (0, LANES - size), "edge"))
        weights = None if weights is None else frozen(np.pad(weights, (0, LANES - size)))
    shared = values, weights, size, h, *runs, polynomial, factors
    map_spans(
        lambda span: _side_sums(points[span], *shared, sums[span], counts[span]),
        points.size,
        least=1 << 13,
    )
    return sums, counts


@compiled
def _accumulate(
    values: FloatArray,
    weights: FloatArray | None,
    h: float,
    start: int,
    stop: int,
    size: int,
    firsts: IntArray,
    moments: FloatArray,
) -> None:
    first, low, high, inverse, columns = start, repeat(0.0), repeat(0.0), 1 / h, moments.shape[1]
    for block in range(start, stop):
        if values[block * size + size - 1] - values[first * size] > h:
            first, low, high = block, repeat(0.0), repeat(0.0)
        anchor = values[first * size]
        for i in range(np.uint64(block * size), np.uint64(block * size + size)):
            t = min((values[i] - anchor) * inverse, 1.0)  # A block wider than h is never read.
            terms = powers(t) * (1.0 if weights is None else weights[i])
            low, high = low + terms, high + terms * ((t * t) * (t * t)) ** 2
        firsts[block] = first
        store(moments, (block + 1) * columns - LANES, high)
        store(moments, block * columns, low)  # Over `high`, where the degree has no use for it.


@compiled
def _search(values: FloatArray, size: int, points: FloatArray, gap: float, found: IntArray) -> None:
    """Count the values that exceed each point by `gap` or less.

    The search takes one level at a time for all points, so that no read waits for another.
    """
    for i in range(points.size):
        found[i] = 0
    while size:
        half = max(size >> 1, 1)
        for i in range(points.size):
            found[i] += half * (values[np.uint64(found[i] + half - 1)] - points[i] <= gap)
        size -= half


@compiled
def _side_sums(
    points: FloatArray,
    values: FloatArray,
    weights: FloatArray | None,
    count: int,
    h: float,
    size: int,
    firsts: IntArray,
    moments: FloatArray,
    polynomial: FloatArray,
    factors: tuple[float, float],
    sums: FloatArray,
    counts: IntArray,
) -> None:
    degree, inverse, columns, u = polynomial.size - 1, 1 / h, moments.shape[1], np.uint64
    # Entry [side, j, k] is the factor of vʲ·tᵏ in P(v ± t).
    shifts = np.empty((2, degree + 1, columns))
    for j in range(degree + 1):
        binomial = 1.0
        for k in range(columns):
            term = binomial * polynomial[j + k] if j + k <= degree else 0.0
            shifts[0, j, k], shifts[1, j, k] = term, -term if k & 1 else term
            binomial *= (j + k + 1) / (k + 1)

    ends, shift = np.empty((3, _BATCH), np.int64), math.frexp(size)[1] - 1
    for begin in range(0, points.size, _BATCH):
        batch = points[begin : begin + _BATCH]
        for which, gap in enumerate((-h, 0.0, np.nextafter(h, 0.0))):
            _search(values, count, batch, gap, ends[which])
        for index in range(batch.size):
            point = -_FAR if batch[index] < -_FAR else _FAR if batch[index] > _FAR else batch[index]
            both = repeat(0.0)
            for side in range(2):
                start, stop = ends[side, index], ends[side + 1, index]
                head, tail = (start + size - 1) >> shift, stop >> shift
                slope, lanes, block = -inverse if side else inverse, repeat(0.0), tail
                while block > head:
                    first = firsts[u(block - 1)]
                    v = 1 + (values[u(first * size)] - point) * slope
                    for half in range(0, columns, LANES):
                        terms = repeat(0.0)
                        for j in range(degree - half, -1, -1):
                            at = (side * (degree + 1) + j) * columns + half
                            terms = terms * v + load(shifts, at)
                        held = load(moments, (block - 1) * columns + half)
                        if first < head:
                            held = held + load(moments, (head - 1) * columns + half) * -1.0
                        lanes = lanes + terms * held
                    block = first

                for end in range(2):
                    split = min(head * size, stop)
                    low, high = (max(tail * size, split), stop) if end else (start, split)
                    for i in range(low, max(high, low + 1), LANES):
                        at = min(i, values.size - LANES)
                        on = load(_STEPS, LANES - (i - at))
                        on = on * load(_STEPS, 2 * LANES - min(high - at, LANES))
                        vs, terms = (load(values, at) + -point) * on * slope + 1.0, repeat(0.0)
                        for k in range(degree, -1, -1):
                            terms = terms * vs + polynomial[u(k)]
                        lanes = lanes + terms * (on if weights is None else on * load(weights, at))
                both = both + lanes * factors[side]
            sums[u(begin + index)], counts[u(begin + index)] = total(both), ends[1, index]
