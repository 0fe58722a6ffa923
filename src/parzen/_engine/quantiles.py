"""Exact quantiles without sorting: bracket each by a small subsample, keep what lies between.

Floyd, R. W. and Rivest, R. L. (1975). Expected time bounds for selection. Comm. ACM 18, 165–172.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled, frozen, helper
from parzen._engine.simd import (
    LANES,
    SHORT_LANES,
    count_less,
    highest,
    load_or,
    lowest,
    maximum,
    minimum,
    read_only,
    repeat,
    scratch,
    where,
)
from parzen._engine.sorting import sort
from parzen._engine.summary import NO_CUTS, Cuts, Fields, Summary, scan
from parzen._utils.typedefs import FloatArray, IntArray

Pair = tuple[float, float]

_FEW = 2048  # So few values are not worth bracketing.
_KEYS = 1 << 15
_GOLDEN = (math.sqrt(5) - 1) / 2


class Survey(NamedTuple):
    """What `scan` finds in some rows."""

    summary: Summary
    below: Cuts
    kept: FloatArray  # A row of values, and one of weights if there are any.


def subsample(size: int, count: int) -> IntArray:
    """One position in each of `count` equal stretches of `size` rows, never at a fixed period."""
    return (subsample_shares(count) * size).astype(np.int64)


@lru_cache(32)
def subsample_shares(count: int) -> FloatArray:
    """The same, as shares of the way through."""
    steps = np.arange(float(count))
    jitter = steps * steps * _GOLDEN
    return frozen((steps + (jitter - np.floor(jitter))) * ((1 - 1e-15) / count))


def window(p: float, weight: float, n: float) -> tuple[float, float]:
    """The stretch of cumulative weight whose mean value is the quantile at `p`.

    With equal weights this is R's type 7. With others, `n` is the effective sample size
    (Akinshin 2023, Weighted quantile estimators, arXiv:2304.07265).
    """
    start = (n - 1) * p * (weight / n)
    return start, start + weight / n


def means_between(values: FloatArray, weights: FloatArray | None, *windows: Pair) -> list[float]:
    """Average sorted values over each window of their cumulative weight."""
    tops, means = None if weights is None else np.cumsum(weights), []
    for start, end in windows:
        if tops is None:
            low, high = values.item(int(start)), values.item(min(int(start) + 1, values.size - 1))
            means.append(low + start % 1 * (high - low))
        else:
            first, last = np.searchsorted(tops[:-1], [start, end], side="right")
            steps = np.diff(values[first : last + 1])
            means.append(float(values[first] + steps @ ((end - tops[first:last]) / (end - start))))
    return means


def cuts(pilot: FloatArray, weights: FloatArray | None, p: float) -> tuple[float, float]:
    """Two values between which the quantile very likely lies, from a sorted random subsample."""
    n = pilot.size if weights is None else weights.sum() ** 2 / (weights @ weights)
    margin = (3.2 if weights is None else 4) * math.sqrt(p * (1 - p) / n) + 4 / n
    if weights is None:
        first, last = int((p - margin) * n), int((p + margin) * n)
    else:
        first, last = np.cumsum(weights / weights.sum()).searchsorted([p - margin, p + margin])
    low = pilot.item(first) if first > 0 else -math.inf
    return low, pilot.item(last) if last < pilot.size else math.inf


def survey(values: FloatArray, weights: FloatArray | None, ends: Cuts) -> Survey:
    """Summarise values, and keep those in two brackets, in one read of memory."""
    count = values.size // 3 + _FEW
    while True:  # Again only if ties fill the room.
        room = np.empty((1 + (weights is not None), count + 2 * LANES))
        fields, below, count = scan(values, weights, ends, room.ravel())
        if count + 2 * LANES <= room.shape[1]:
            return Survey(Summary._make(fields), below, room[:, :count].copy())


def finish(parts: Sequence[Survey], ends: Cuts, starts: Pair, length: float) -> Pair | None:
    """The means over two windows, from every block's survey; None if a bracket missed its own."""
    a, b, c, d = map(sum, zip(*(part.below for part in parts), strict=True))
    first, second = _among_kept(ends, (a, b, c, d), *starts, length)
    if math.isnan(first):
        return None
    values, *weights = np.concatenate([part.kept for part in parts], axis=1)
    if not values.size:
        return ends[0], ends[2]
    if weights:
        windows = (first, first + length), (second, second + length)
        lower, upper = means_between(*sort(values, *weights), *windows)
    else:
        _, lower, upper = select(frozen(values), first, second)
    return lower if ends[0] < ends[1] else ends[0], upper if ends[2] < ends[3] else ends[2]


@helper
def _among_kept(ends: Cuts, below: Cuts, first: float, second: float, length: float) -> Pair:
    """Where two windows start among the kept rows, or NaN if either leaves its bracket.

    A bracket with equal ends keeps nothing and is its own answer, so it gets the other's start.
    """
    (a, b, c, d), (under, upto, under2, upto2) = ends, below
    if first < under or (first + length > upto and b < math.inf):
        return math.nan, math.nan
    if second < under2 or (second + length > upto2 and d < math.inf):
        return math.nan, math.nan
    first, second = first - under, second - under2
    if a < b:
        second += (upto if upto < under2 else under2) - under
    return first if a < b else second, second if c < d else first


@compiled
def select(values: FloatArray, first: float, second: float) -> tuple[Fields, float, float]:
    """A summary, and what sorting would put at two rising places, with a line between neighbours.

    Those mean nothing unless the summary's extremes are finite. Brackets narrow the values down
    until they are few, or stop shrinking.
    """
    lower = upper = math.nan
    whole = (0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    while True:
        size, ends = values.size, NO_CUTS
        room = np.empty(size + 2 * LANES) if size > _FEW else scratch(0, np.float64)
        if size > _FEW:
            count = int(4 * math.sqrt(size))
            step = size // count
            for i in range(count):  # One from each stretch, at a place that has no period.
                room[i] = values[np.uint64(i * step + ((i * i * 40503 & 0xFFFF) * step >> 16))]
            pilot, margin = read_only(room[:count]), 1.25 * math.sqrt(count)
            low, high = scan(pilot, None, ends, room[:0])[0][3:5]
            left, right = first / size * count, second / size * count
            a, b = _ranked(pilot, low, high, np.floor(left - margin), np.floor(left + margin))
            c, d = _ranked(pilot, low, high, np.floor(right - margin), np.floor(right + margin))
            ends = a, b, c, d
        fields, below, count = scan(values, None, ends, room)
        whole = whole if whole[0] else fields
        places = _among_kept(ends, below, first, second, 1.0)
        if not (size > _FEW and places[0] >= 0 and count < 0.7 * size):
            a, c = _ranked(values, fields[3], fields[4], first, second)
            return whole, a if math.isnan(lower) else lower, c if math.isnan(upper) else upper
        # A bracket with equal ends has found its value.
        lower = ends[0] if ends[0] == ends[1] and math.isnan(lower) else lower
        upper = ends[2] if ends[2] == ends[3] and math.isnan(upper) else upper
        if not count:
            return whole, lower, upper
        values, (first, second) = read_only(room[:count]), places


@helper
def _ranked(values: FloatArray, low: float, high: float, first: float, second: float) -> Pair:
    """What `select` finds among values from `low` to `high`; infinite for a place beyond them.

    Short whole numbers stand for the values, in order, since a processor compares 32 at once.
    Bisection finds the key that holds a rank. If that holds several values, they get new keys.
    """
    size, earlier, found, keyed = values.size, 0.0, 0.0, (math.nan, math.nan)
    keys = scratch(size + SHORT_LANES, np.int16)
    for i in range(SHORT_LANES):
        keys[np.uint64(size + i)] = _KEYS - 1
    for place in (first, second):
        rank, least, most, following, upto = int(place), low, high, high, size
        while least < most and high - low < math.inf and 0 <= place < size:
            # In two steps, as the reciprocal of a tiny range overflows.
            start, root = least, 1 / math.sqrt(most - least)
            scale, key, span, under, upto = (_KEYS - 4) * root, 0, _KEYS, 0, size
            for i in range(size if keyed != (least, most) else 0):
                z = (values[i] - start) * root * scale
                keys[i] = np.int32(-1.0 if z < 0 else z if z < _KEYS - 2 else _KEYS - 2.0)
            keyed = least, most
            while span > 1 and upto - under > 1:
                span, count = span >> 1, 0
                for i in range(0, size, SHORT_LANES):
                    count += count_less(keys, i, key + span)
                passed = count <= rank  # Used as a factor, since a branch would be a coin toss.
                key, under = key + passed * span, under + passed * (count - under)
                upto = count + passed * (upto - count)
            lows, highs, nexts = repeat(high), repeat(low), repeat(high)
            for i in range(0, size, LANES):
                x = load_or(values, i, np.nan)
                z = (x - start) * root * scale
                beyond = z >= float(key + span)
                lows = minimum(lows, where(z >= float(key), x, repeat(high)))
                highs = maximum(highs, where(beyond, repeat(low), x))
                nexts = minimum(nexts, where(beyond, x, repeat(high)))
            least, most, following = lowest(lows), highest(highs), lowest(nexts)
        inside = least + (place - rank) * (following - least) * (rank + 1 >= upto)
        earlier, found = found, -math.inf if place < 0 else inside if place < size else math.inf
    return earlier, found
