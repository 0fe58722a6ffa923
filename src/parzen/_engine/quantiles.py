"""Exact quantiles without sorting: bracket each by a small subsample, keep what lies between.

Floyd, R. W. and Rivest, R. L. (1975). Expected time bounds for selection. Comm. ACM 18, 165–172.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled, frozen, inlined
from parzen._engine.simd import (
    LANES,
    append_between,
    load,
    load_or_nan,
    repeat,
    store,
    total,
    where_less,
)
from parzen._engine.sorting import sort
from parzen._engine.summary import scan
from parzen._utils.typedefs import FloatArray, IntArray

_FEW = 32  # So few values are ranked by comparing every pair.
_MOST_RANKED = 192
_PIECE = 1 << 14  # A piece stays in the processor's cache from one loop to the next.
_GOLDEN = (math.sqrt(5) - 1) / 2


class Survey(NamedTuple):
    """What some rows hold. All but the summaries have an item for each pair of cuts."""

    summaries: FloatArray  # A row for each piece of them, with the fields of a `Summary`.
    above: FloatArray  # The weight from the lower cut on.
    inside: FloatArray  # The weight from cut to cut.
    kept: list[FloatArray]  # A row of the values there, unless the cuts are equal; one of weights.


def subsample(size: int, count: int) -> IntArray:
    """One position in each of `count` equal stretches of `size` rows, never at a fixed period."""
    steps = np.arange(float(count))
    jitter = steps * steps * _GOLDEN
    return ((steps + (jitter - np.floor(jitter))) * (size * (1 - 1e-15) / count)).astype(np.int64)


def window(p: float, weight: float, n: float) -> tuple[float, float]:
    """The stretch of cumulative weight whose mean value is the quantile at `p`.

    With equal weights this is R's type 7. With others, `n` is the effective sample size
    (Akinshin 2023, Weighted quantile estimators, arXiv:2304.07265).
    """
    start = (n - 1) * p * (weight / n)
    return start, start + weight / n


def mean_between(values: FloatArray, weights: FloatArray | None, start: float, end: float) -> float:
    """Average sorted values over a window of their cumulative weight."""
    if weights is None:
        first = int(start)
        low, high = values.item(first), values.item(min(first + 1, values.size - 1))
        return low + (start - first) * (high - low)
    tops = np.cumsum(weights)
    first, last = np.searchsorted(tops[:-1], [start, end], side="right")
    steps = np.diff(values[first : last + 1])
    return float(values[first] + steps @ ((end - tops[first:last]) / (end - start)))


def cuts(pilot: FloatArray, weights: FloatArray | None, p: float) -> tuple[float, float]:
    """Two values between which the quantile very likely lies, from a sorted random subsample."""
    n = pilot.size if weights is None else weights.sum() ** 2 / (weights @ weights)
    margin = 4 * math.sqrt(p * (1 - p) / n) + 4 / n
    if weights is None:
        first, last = int((p - margin) * n), int((p + margin) * n)
    else:
        first, last = np.cumsum(weights / weights.sum()).searchsorted([p - margin, p + margin])
    low = pilot.item(first) if first > 0 else -math.inf
    return low, pilot.item(last) if last < pilot.size else math.inf


def survey(values: FloatArray, weights: FloatArray | None, ends: FloatArray) -> Iterator[Survey]:
    """Summarise values, and bracket them by each row of `ends`, in one read of memory."""
    room = np.empty((len(ends), 1 + (weights is not None), values.size // 16 + 2 * _PIECE))
    while values.size:  # Again only if ties fill the room.
        summaries, weighed = np.empty((-(-values.size // _PIECE), 7)), np.zeros((3, len(ends)))
        pieces = _survey(values, weights, ends, summaries, weighed, room)
        kept = [rows[:, : int(count)].copy() for rows, count in zip(room, weighed[2], strict=True)]
        yield Survey(summaries[:pieces], weighed[0], weighed[1], kept)
        rest = slice(pieces * _PIECE, None)
        values, weights = values[rest], None if weights is None else weights[rest]


def mean_within(
    parts: Sequence[Survey], ends: FloatArray, which: int, weight: float, start: float, end: float
) -> float | None:
    """Finish a quantile from every block's bracket; None if its window is not inside them."""
    low, high = ends[which].tolist()
    below = weight - sum(part.above.item(which) for part in parts) if low > -math.inf else 0.0
    start, end = start - below, end - below
    if start < 0 or (end > sum(part.inside.item(which) for part in parts) and high < math.inf):
        return None
    if low == high:
        return float(low)
    values, *weights = np.concatenate([part.kept[which] for part in parts], axis=1)
    return (
        mean_between(*sort(values, *weights), start, end)
        if weights
        else select(frozen(values), start)
    )


@compiled
def _survey(
    values: FloatArray,
    weights: FloatArray | None,
    ends: FloatArray,
    summaries: FloatArray,
    weighed: FloatArray,
    room: FloatArray,
) -> int:
    """Returns how many pieces it had room for."""
    for piece in range(len(summaries)):
        for j in range(len(ends)):
            if weighed[2, j] + _PIECE + LANES > room.shape[2]:
                return piece
        rows = slice(piece * _PIECE, (piece + 1) * _PIECE)
        x, w = values[rows], weights if weights is None else weights[rows]
        summaries[piece, 0] = x.size
        for field, fact in enumerate(scan(x, w)[1:]):
            summaries[piece, field + 1] = fact
        for j in range(len(ends)):
            low, high, at = ends[j, 0], ends[j, 1], int(weighed[2, j])
            kept, kept_weights = room[j, 0, at:], room[j, -1, at:]
            outer = np.nextafter(low, -math.inf), np.nextafter(high, math.inf)
            above, count = _collect(x, w, outer[0], outer[1], kept, kept_weights)
            weighed[0, j] += above
            weighed[1, j] += count if weights is None else kept_weights[:count].sum()
            weighed[2, j] += count if low < high else 0
    return len(summaries)


@compiled
def select(values: FloatArray, place: float) -> float:
    """What sorting finite `values` would put at `place`, with a line between neighbours."""
    size, rank = values.size, int(place)
    part, subset = place - rank, np.empty(3 * _MOST_RANKED + 2 * (size + LANES))
    kept, spare = subset[3 * _MOST_RANKED :], subset[3 * _MOST_RANKED + size + LANES :]
    while True:
        count, first, last = size, rank, rank + 1 if rank + 1 < size else rank
        if size > _FEW:
            root = int(math.sqrt(size)) // LANES * LANES
            count = 16 if root < 16 else _MOST_RANKED if root > _MOST_RANKED else root
            middle, margin = rank / size * count, 0.75 * math.sqrt(count) + count / 48
            first, last = int(middle - margin), int(middle + margin)
            first, last = first if first > 0 else 0, last if last < count else count - 1
        step = size // count
        for i in range(count):  # One from each stretch, at a place that has no period.
            subset[i] = values[np.uint64(i * step + ((i * i * 40503 & 0xFFFF) * step >> 16))]
        low, high = _ranked(subset, count, first, last)
        if size <= _FEW:
            return low + part * (high - low)

        # Keep what lies strictly between the cuts or, if the pair of ranks does not, beyond one.
        for retry in range(2):
            above, count = _collect(values[:size], None, low, high, kept, kept)
            under = size - int(above)
            if retry or (under - 1 <= rank < under + count and low < high):
                break
            low, high = (-math.inf, low) if rank + 1 < under else (high, math.inf)
        rank -= under
        if rank < -1 or rank >= count:  # Both are tied with a cut.
            return low if rank < 0 else high
        if rank == count - 1 and high < math.inf:
            kept[count], count = high, count + 1
        if rank == -1:
            kept[count], count, rank = low, count + 1, 0
        values, size, kept, spare = kept, count, spare, kept


@inlined
def _ranked(subset: FloatArray, count: int, first: int, last: int) -> tuple[float, float]:
    """Two order statistics of `subset[:count]`. The rest of the array is room to work in."""
    for i in range(0, count, LANES):
        store(subset, _MOST_RANKED + i, repeat(math.inf))
    for i in range(0, count, LANES):
        lanes, tally = load(subset, i), repeat(0.0)
        for j in range(count):
            tally = tally + where_less(repeat(subset[j]), lanes, repeat(1.0))
        store(subset, 2 * _MOST_RANKED + i, tally)
    for i in range(count):
        smaller = int(subset[2 * _MOST_RANKED + i])
        subset[np.uint64(_MOST_RANKED + smaller)] = subset[i]
    while subset[_MOST_RANKED + first] == math.inf:  # Tied values all went to their first place.
        first -= 1
    while subset[_MOST_RANKED + last] == math.inf:
        last -= 1
    return subset[_MOST_RANKED + first], subset[_MOST_RANKED + last]


@compiled
def _collect(
    values: FloatArray,
    weights: FloatArray | None,
    low: float,
    high: float,
    kept: FloatArray,
    kept_weights: FloatArray,
) -> tuple[float, int]:
    """Keep the rows with low < x < high. Return the weight above `low`, and the count kept."""
    lows, highs, aboves, count = repeat(low), repeat(high), repeat(0.0), 0
    x = second = third = fourth = lows
    # Loads run ahead. The processor may hold one back until it knows where the last store goes.
    for ahead in range(0, values.size + 3 * LANES, LANES):
        x, second, third, fourth = second, third, fourth, load_or_nan(values, ahead)
        w = repeat(1.0)
        if weights is not None:
            w = load_or_nan(weights, max(ahead - 3 * LANES, 0))
            append_between(kept_weights, count, w, lows, x, highs)
        aboves = aboves + where_less(lows, x, w)
        count = append_between(kept, count, x, lows, x, highs)
    return total(aboves), count
