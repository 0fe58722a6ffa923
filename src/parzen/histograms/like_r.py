"""`breaks=`: the edges that R's `hist` chooses, for which a number of bins is only a hint."""

import math
import numbers

import numpy as np

from parzen._engine.thumb import NOISE
from parzen._utils import checks
from parzen._utils.typedefs import FloatArray
from parzen.histograms.edges import (
    MAX_BINS,
    NARROWEST,
    Span,
    bins_to_cover,
    data_span,
    even_edges,
    given_edges,
    too_fine,
)
from parzen.sample import Sample

RULES = ("sturges", "scott", "fd", "freedman-diaconis")
_LARGEST_HINT = 1_000_000


def choose_edges(sample: Sample, breaks: object, span: Span | None) -> FloatArray:
    if isinstance(breaks, str):
        rule = checks.choice(breaks, "rule for breaks", RULES)
        span = span or data_span(sample)
        hint = _hint(sample, rule, span)
    elif isinstance(breaks, int | numbers.Number):
        hint = checks.whole(breaks, "breaks", 1, MAX_BINS)
    else:
        return given_edges(breaks, "breaks", span, sort=True)
    return round_edges(*(span or data_span(sample)), min(hint, _LARGEST_HINT))


def fuzz(sample: Sample, edges: FloatArray) -> float:
    """How far rounding may have carried a value past the edge that it was meant to lie on."""
    if edges.size <= 3:
        low, high = sample.extremes
        return 1e-7 * min(high - low, edges.item(-1) - edges.item(0))
    widths = edges[1:] - edges[:-1]
    widths.sort()
    if edges.size <= 5:
        return 1e-7 * widths.item(0)
    return 0.5e-7 * (widths.item(widths.size // 2) + widths.item((widths.size - 1) // 2))


def round_edges(low: float, high: float, hint: int) -> FloatArray:
    """About `hint` bins from `low` to `high`, with round edges."""
    ideal = (high - low) / hint
    if ideal < max(math.ulp(max(-low, high)), 10 * NARROWEST):
        raise too_fine((low, high), hint)
    unit = round_width(ideal)
    first, last = math.floor(low / unit + 1e-7), math.ceil(high / unit - 1e-7)
    while first * unit > low + 1e-10 * unit:
        first -= 1
    while last * unit < high - 1e-10 * unit:
        last += 1
    edges = even_edges(first * unit, last * unit, last - first)
    if first < 0 < last and abs(edges.item(-first)) < 1e-14 * unit:
        edges[-first] = 0
    return edges


def round_width(ideal: float) -> float:
    """1, 2 or 5 times a power of ten, near `ideal`."""
    unit = decade = 10.0 ** math.floor(math.log10(ideal))
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if multiple * decade - ideal < bias * (ideal - unit):
            unit = multiple * decade
    return unit


def sturges(n: float) -> int:
    return math.ceil(math.log2(n) + 1)


def _hint(sample: Sample, rule: str, span: Span) -> int:
    """Sturges (1926), Scott (1979), or Freedman and Diaconis (1981)."""
    n = sample.effective_n
    if rule == "sturges":
        return sturges(n)
    spread = 3.5 * sample.sd if rule == "scott" else _robust_spread(sample)
    return bins_to_cover(span, spread * n ** (-1 / 3), rule)


def _robust_spread(sample: Sample) -> float:
    """Twice the IQR; where ties make that 0, the narrowest wider range that they do not fill."""
    lower, upper, low, high = _rounded_quantiles(sample, [0.25, 0.75, 0.05, 0.95])
    noise = NOISE * (high - low)
    if upper - lower > noise:
        return 2 * (upper - lower)
    for tail in (2.0**-k for k in range(3, 10)):
        lower, upper = _rounded_quantiles(sample, [tail, 1 - tail])
        if upper - lower > noise:
            return (upper - lower) / (1 - 2 * tail)
    return 3.5 * sample.sd


def _rounded_quantiles(sample: Sample, probabilities: list[float]) -> list[float]:
    """Quantiles of the values rounded to five digits. Only each one's two neighbours matter."""
    steps = max(sample.effective_n - 1, 1)
    shares, ranks = np.modf(steps * np.array(probabilities))
    neighbours = sample.quantiles(*(np.minimum(np.r_[ranks, ranks + 1] / steps, 1).tolist()))
    lower, upper = np.reshape([float(f"{value:.4e}") for value in neighbours], (2, -1))
    return (lower + shares * (upper - lower)).tolist()  # type: ignore[no-any-return]
