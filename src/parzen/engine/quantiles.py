"""Exact quantiles without sorting the sample: bracket each from a pilot, then collect it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parzen.engine.jit import compiled_sum
from parzen.typedefs import FloatArray


class Bracket(NamedTuple):
    """What one block holds below, at and between two cuts. Ties at a cut are only counted."""

    below: float
    at_low: float
    at_high: float
    values: FloatArray
    weights: FloatArray


def sort(values: FloatArray, weights: FloatArray | None) -> tuple[FloatArray, FloatArray | None]:
    """Copy values into order, with their weights."""
    if weights is None:
        return np.sort(values), None
    order = np.argsort(values)
    return values[order], weights[order]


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
    tops = np.arange(1.0, pilot.size + 1) if weights is None else np.cumsum(weights)
    n = pilot.size if weights is None else tops[-1] ** 2 / (weights @ weights)
    margin = 4.5 * math.sqrt(p * (1 - p) / n) + 4 / n
    first, last = np.searchsorted(tops, [(p - margin) * tops[-1], (p + margin) * tops[-1]])
    return pilot[first] if first else -math.inf, pilot[last] if last < pilot.size else math.inf


def bracket(values: FloatArray, weights: FloatArray | None, low: float, high: float) -> Bracket:
    kept = np.empty((2, values.size))
    below, at_low, at_high, count = _collect(values, weights, low, high, kept)
    kept_weights = kept[1, : 0 if weights is None else count].copy()
    return Bracket(below, at_low, at_high * (low < high), kept[0, :count].copy(), kept_weights)


def mean_within(
    parts: Sequence[Bracket], low: float, high: float, start: float, end: float
) -> float | None:
    """Finish a quantile from every block's bracket; None if its window is not inside them."""
    below, at_low, at_high = (sum(part[i] for part in parts) for i in range(3))  # type: ignore[misc]
    weights = np.concatenate([part.weights for part in parts])
    values, ordered = sort(
        np.concatenate([part.values for part in parts]), weights if weights.size else None
    )
    start, end = start - below, end - below
    inner = values.size if ordered is None else ordered.sum()
    if ordered is None and at_low <= start and end <= at_low + inner and end - start == 1:
        return mean_between(values, None, start - at_low, end - at_low)
    if start < 0 or end > at_low + inner + at_high:
        return None
    masses = np.r_[at_low, np.ones(values.size) if ordered is None else ordered, at_high]
    return mean_between(np.r_[low, values, high][masses > 0], masses[masses > 0], start, end)


@compiled_sum
def _collect(
    values: FloatArray, weights: FloatArray | None, low: float, high: float, kept: FloatArray
) -> tuple[float, float, float, int]:
    below, at_low, at_high = 0.0, 0.0, 0.0
    for i in range(values.size):
        w = 1.0 if weights is None else weights[i]
        below += w if values[i] < low else 0.0
        at_low += w if values[i] == low else 0.0
        at_high += w if values[i] == high else 0.0
    count = np.uint64(0)
    for i in range(values.size):
        # Always write, and advance only on a hit: a branch here would be mispredicted.
        value = values[i]
        kept[0, count] = value
        if weights is not None:
            kept[1, count] = weights[i]
        count += np.uint64((low < value) & (value < high))
    return below, at_low, at_high, int(count)
