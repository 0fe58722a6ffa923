"""`bins=`: the edges that `numpy.histogram` chooses, as of NumPy 2.3.

A rule gives a width, and the count is the range over it, rounded up. That quotient is often a
whole number but for rounding, so the order of the operations below decides the count.
"""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from parzen._engine.cells import two_points, width_at_most
from parzen._utils import checks
from parzen._utils.typedefs import FloatArray
from parzen.histograms.edges import (
    MAX_BINS,
    Span,
    bins_to_cover,
    data_span,
    even_edges,
    given_edges,
    rising,
)
from parzen.sample import Sample


def choose_edges(sample: Sample, bins: object, span: Span | None) -> FloatArray:
    if isinstance(bins, str):
        count = _count_by_rule(sample, checks.choice(bins, "rule for bins", RULES), span)
    elif isinstance(bins, int | numbers.Number):
        count = checks.whole(bins, "bins", 1, MAX_BINS)
    else:
        return given_edges(bins, "bins", span)
    return _equal_bins(sample, count, span)


def _equal_bins(sample: Sample, count: int, span: Span | None) -> FloatArray:
    ends = span or data_span(sample)
    if _is_short_float(sample):
        # Edges in the data's own precision, so that float32(0.7) lies on the edge at 0.7.
        with np.errstate(all="ignore"):
            low, high = span or map(sample.dtype.type, ends)
            edges = np.linspace(low, high, count + 1, dtype=sample.dtype).astype(np.float64)
            if rising(edges):
                return edges
    return even_edges(*ends, count)


def _is_short_float(sample: Sample) -> bool:
    return sample.dtype.kind == "f" and sample.dtype.itemsize < 8


def _count_by_rule(sample: Sample, rule: str, span: Span | None) -> int:
    low, high = data_span(sample) if span is None else sample.extremes
    if span is not None and (low < span[0] or high > span[1]):
        if (inside := sample.within(*span)) is None:
            return 1
        sample = inside
        low, high = sample.extremes
    if low == high:
        return 1
    extent: Any = high - low
    if _is_short_float(sample) and extent < np.finfo(sample.dtype).max.item():
        extent = sample.dtype.type(extent)
    width = RULES[rule](sample, extent, span)
    if sample.dtype.kind != "f" and 0 < width < 1:
        width = 1.0  # Or some bins could hold no whole number.
    count = bins_to_cover(span or (low, high), float(width), rule)
    if width and type(extent) is not float:  # The quotient too is in the data's own precision.
        with np.errstate(over="ignore"):
            quotient = (np.float64(span[1] - span[0]) if span else extent) / width
        return math.ceil(quotient) if 0 < quotient < math.inf else count
    return count


def _sqrt(sample: Sample, extent: float, _: Span | None) -> float:
    return np.float64(extent) / math.sqrt(sample.effective_n)


def _sturges(sample: Sample, extent: float, _: Span | None) -> float:
    """Sturges (1926), The choice of a class interval."""
    return np.float64(extent) / float(np.log2(sample.effective_n) + 1)


def _rice(sample: Sample, extent: float, _: Span | None) -> float:
    return extent / (2 * math.pow(sample.effective_n, 1 / 3))


def _scott(sample: Sample, extent: float, _: Span | None) -> float:
    """Scott (1979), On optimal and data-based histograms."""
    return math.pow(24 * math.sqrt(math.pi) / sample.effective_n, 1 / 3) * sample.summary.spread


def _freedman_diaconis(sample: Sample, extent: float, span: Span | None) -> float:
    """Freedman and Diaconis (1981), On the histogram as a density estimator."""
    lower, upper = sample.quantiles(0.25, 0.75)
    if not sample.iqr and lower < upper:  # From this noise, NumPy would ask for petabytes of bins.
        return _scott(sample, extent, span)
    return 2 * (upper - lower) * math.pow(sample.effective_n, -1 / 3)


def _auto(sample: Sample, extent: float, span: Span | None) -> float:
    robust = _freedman_diaconis(sample, extent, span) if sample.iqr else 0.0
    return min(max(robust, _sqrt(sample, extent, span) / 2), _sturges(sample, extent, span))


def _doane(sample: Sample, extent: float, _: Span | None) -> float:
    """Doane (1976), Aesthetic frequency classifications: Sturges, with more bins for skew."""
    if (n := sample.effective_n) <= 2:
        return 0.0
    total = sample.summary
    points, weights = two_points(sample.cells(width_at_most(total.spread)))
    scores = (points - total.mean) / total.spread
    skewness = abs(float(np.sum(weights / total.weight * scores * scores * scores)))
    standard_error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return float(extent) / (1 + math.log2(n) + math.log2(1 + skewness / standard_error))


def _stone(sample: Sample, extent: float, span: Span | None) -> float:
    """Stone (1984), An asymptotically optimal histogram selection rule: cross-validation."""
    values, weights = sample.rows("The rule 'stone'").ordered
    totals = np.arange(values.size + 1) if weights is None else np.r_[0, weights.cumsum()]
    n = sample.effective_n

    def risk(count: int) -> float:
        inner = np.searchsorted(values, _equal_bins(sample, count, span)[1:-1])
        shares = np.diff(totals[np.r_[0, inner, values.size]]) / totals[-1]
        return float((2 - (n + 1) * (shares @ shares)) * count)

    most = max(100, math.isqrt(min(int(n), values.size)))
    return extent / min(range(1, most + 1), key=risk)


RULES: dict[str, Callable[[Sample, float, Span | None], float]] = {
    "auto": _auto,
    "doane": _doane,
    "fd": _freedman_diaconis,
    "rice": _rice,
    "scott": _scott,
    "sqrt": _sqrt,
    "stone": _stone,
    "sturges": _sturges,
}
