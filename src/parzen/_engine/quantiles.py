"""Exact quantiles without sorting the sample: bracket each from a pilot, then collect it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled_sum
from parzen._engine.simd import lowest_bit
from parzen._engine.sorting import sort
from parzen._utils.typedefs import FloatArray


class Bracket(NamedTuple):
    """What one block holds below, at and between two cuts. Ties at a cut are only counted."""

    below: float
    at_low: float
    at_high: float
    values: FloatArray
    weights: FloatArray


def select(values: FloatArray, places: Sequence[float]) -> list[float]:
    """Interpolate the sorted values at a few places, shuffling `values` as little as that takes."""
    found, done = {}, 0
    for place in sorted(places):
        values[done:].partition(int(place) - done)
        low = values.item(done := int(place))
        high = values[done + 1 :].min().item() if done < place < values.size - 1 else low
        found[place] = low + (place - done) * (high - low)
    return [found[place] for place in places]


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


def bracket(values: FloatArray, weights: FloatArray | None, low: float, high: float) -> Bracket:
    kept = np.empty((2, values.size))
    below, at_low, at_high, count = _collect(values, weights, low, high, kept)
    kept_weights = kept[1, : 0 if weights is None else count].copy()
    return Bracket(below, at_low, at_high, kept[0, :count].copy(), kept_weights)


def mean_within(
    parts: Sequence[Bracket], low: float, high: float, start: float, end: float
) -> float | None:
    """Finish a quantile from every block's bracket; None if its window is not inside them."""
    belows, at_lows, at_highs, found, found_weights = zip(*parts, strict=True)
    below, at_low, at_high, values = sum(belows), sum(at_lows), sum(at_highs), np.concatenate(found)
    weights = np.concatenate(found_weights)
    start, end = start - below, end - below
    if not weights.size and at_low <= start < at_low + values.size - 1:
        return select(values, [start - at_low])[0]
    values, ordered = sort(values, weights if weights.size else None)
    inner = values.size if ordered is None else ordered.sum()
    if start < 0 or end > at_low + inner + at_high:
        return None
    masses = np.r_[at_low, np.ones(values.size) if ordered is None else ordered, at_high]
    return mean_between(np.r_[low, values, high][masses > 0], masses[masses > 0], start, end)


@compiled_sum
def _collect(
    values: FloatArray, weights: FloatArray | None, low: float, high: float, kept: FloatArray
) -> tuple[float, float, float, int]:
    below, at_low, at_high, count, one = 0.0, 0.0, 0.0, 0, np.uint64(1)
    for start in range(0, values.size, 64):
        # A bit for each value in the bracket: this loop vectorises, and the next is short.
        hits = np.uint64(0)
        for j in range(min(64, values.size - start)):
            i = np.uint64(start + j)
            below += (1.0 if weights is None else weights[i]) if values[i] < low else 0.0
            hits |= np.uint64((low <= values[i]) & (values[i] <= high)) << np.uint64(j)
        while hits:
            i = np.uint64(start) + lowest_bit(hits)
            hits &= hits - one
            w = 1.0 if weights is None else weights[i]
            if values[i] == low:
                at_low += w
            elif values[i] == high:
                at_high += w
            else:
                kept[0, np.uint64(count)] = values[i]
                if weights is not None:
                    kept[1, np.uint64(count)] = w
                count += 1
    return below, at_low, at_high, count
