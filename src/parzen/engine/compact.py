"""Exact sums of a polynomial kernel over sorted values.

Each block of values keeps running moments about a nearby anchor. The blocks that lie wholly on
one side of a point, within the kernel's reach, are then summed at once, and only the values at
the ends of that stretch one by one.
"""

from typing import NamedTuple

import numpy as np

from parzen.engine.jit import compiled, frozen
from parzen.engine.simd import LANES, powers, repeat, store
from parzen.engine.threads import blocks, map_spans
from parzen.typedefs import FloatArray, IntArray

_POWERS = 2 * LANES


class Runs(NamedTuple):
    """A run is consecutive blocks that span at most h. Its anchor is its first value."""

    block_size: int
    firsts: IntArray  # For each block, the first block of its run.
    moments: FloatArray  # For each block, Σ w·((x − anchor)/h)ᵏ from the run's start through it.


def build_runs(
    values: FloatArray, weights: FloatArray | None, h: float, workers: int | None
) -> Runs:
    # Short blocks answer sooner; long ones keep the moments to a quarter of the input's size.
    size = 16 if values.size < 1 << 20 else 64
    count = values.size // size
    runs = Runs(size, np.empty(count, np.int64), np.empty((count, _POWERS)))
    map_spans(
        lambda span: _accumulate(values, weights, h, span.start, span.stop, *runs),
        count,
        workers,
        least=1 << 12,
    )
    return runs


def side_sums(
    points: FloatArray,
    values: FloatArray,
    weights: FloatArray | None,
    h: float,
    runs: Runs,
    polynomial: FloatArray,
    workers: int | None,
) -> tuple[FloatArray, FloatArray, IntArray]:
    """Σ w·P(1 − |x − y|/h) over y − h < x ≤ y, and over y < x < y + h; and the count of x ≤ y."""
    points, sums, counts = frozen(points), np.empty((points.size, 2)), np.empty(points.size, int)

    def fill(span: slice) -> None:
        for part in blocks(span):
            _side_sums(
                points[part], values, weights, h, *runs, polynomial, sums[part], counts[part]
            )

    map_spans(fill, points.size, workers, least=1 << 13)
    return sums[:, 0], sums[:, 1], counts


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
    first, low, high, inverse = start, repeat(0.0), repeat(0.0), 1 / h
    for block in range(start, stop):
        if values[block * size + size - 1] - values[first * size] > h:
            first, low, high = block, repeat(0.0), repeat(0.0)
        anchor = values[first * size]
        for i in range(np.uint64(block * size), np.uint64(block * size + size)):
            t = min((values[i] - anchor) * inverse, 1.0)  # A block wider than h is never read.
            terms = powers(t) * (1.0 if weights is None else weights[i])
            low, high = low + terms, high + terms * ((t * t) * (t * t)) ** 2
        firsts[block] = first
        store(moments, block * _POWERS, low)
        store(moments, block * _POWERS + LANES, high)


@compiled
def _first_beyond(values: FloatArray, low: int, high: int, point: float, gap: float) -> int:
    """The first index whose value exceeds the point by more than `gap`."""
    length = high - low
    while length > 1:  # The comparison picks a number, not a branch.
        half = length >> 1
        low += half * (values[np.uint64(low + half - 1)] - point <= gap)
        length -= half
    return low + (length == 1 and values[low] - point <= gap)


@compiled
def _side_sums(
    points: FloatArray,
    values: FloatArray,
    weights: FloatArray | None,
    h: float,
    size: int,
    firsts: IntArray,
    moments: FloatArray,
    polynomial: FloatArray,
    sums: FloatArray,
    counts: IntArray,
) -> None:
    shifted, degree, inverse = np.empty(polynomial.size), polynomial.size - 1, 1 / h
    for index in range(points.size):
        point = points[index]
        start = _first_beyond(values, 0, values.size, point, -h)
        for side in range(2):
            gap = np.nextafter(h, 0.0) if side else 0.0
            stop = _first_beyond(values, start, values.size, point, gap)
            sign, total = 1.0 - 2 * side, 0.0 if point == point else np.nan

            head, tail = (start + size - 1) // size, stop // size
            block = tail
            while block > head:
                first = firsts[block - 1]
                for k in range(degree + 1):  # P(v + sign·t) in powers of t, by Horner's scheme.
                    shifted[k] = polynomial[k]
                v, flip = 1 + sign * (values[first * size] - point) * inverse, 1.0
                for done in range(degree + 1):
                    for k in range(degree - 1, done - 1, -1):
                        shifted[k] += v * shifted[k + 1]
                    before = moments[head - 1, done] if first < head else 0.0
                    total += flip * shifted[done] * (moments[block - 1, done] - before)
                    flip *= sign
                block = first

            i = start
            while i < stop:
                if i == head * size and tail > head:
                    i = tail * size
                    continue
                v, term = 1 - abs(values[np.uint64(i)] - point) * inverse, polynomial[degree]
                for k in range(degree):
                    term = term * v + polynomial[np.uint64(degree - 1 - k)]
                total += term if weights is None else term * weights[i]
                i += 1
            sums[index, side] = total
            if not side:
                counts[index] = start = stop
