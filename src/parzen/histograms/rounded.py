"""Bins for whole or rounded values: each covers as many of the possible values as the next."""

import math
from collections.abc import Sequence

import numpy as np

from parzen._engine.summary import Summary
from parzen._utils.typedefs import FloatArray
from parzen.histograms.edges import Span, even_edges
from parzen.histograms.like_r import round_width
from parzen.sample import Sample
from parzen.sample.rounding import Rounding, rounding

MOST_STEPS = 100_000  # To a bin. A finer rounding cannot show in the bars.
_MOST_BINS = 128  # That even bars are worth.


def common_rounding(samples: Sequence[Sample]) -> Rounding | None:
    """The rounding that the largest few samples share."""
    varied = [sample for sample in samples if sample.extremes[0] < sample.extremes[1]]
    found = [*map(rounding, sorted(varied, key=lambda sample: -sample.n)[:8])]
    if not found or found[0] is None:
        return None
    finest = min(filter(None, found))
    offsets = [(each.origin - finest.origin) / finest.step for each in filter(None, found)]
    return finest if all(abs(math.remainder(k, 1)) < 0.01 for k in offsets) else None


def choose_edges(found: Rounding, summary: Summary, span: Span, hint: int) -> FloatArray:
    """About `hint` bins over the span, or one for each value if there are few."""
    step, origin = found
    # An end that lies halfway between two values is an edge already.
    first = math.floor((span[0] - origin) / step + 0.5 + 1e-9)
    last = max(math.ceil((span[1] - origin) / step - 0.5 - 1e-9), first)
    count, n = last - first + 1, summary.weight**2 / summary.squares
    n = max(n, summary.weight) if summary.weight.is_integer() else n
    most = max(2 * hint, min(n / 5, _MOST_BINS))  # So that chance seldom leaves a bin empty.
    size = max(round(round_width((span[1] - span[0]) / hint) / step), 1)
    if count <= min(most, max(1.5 * hint, 32)):
        size = 1
    # Bins start at round values, as in 0–9 or 1–10. But where the data stops sharply, a bin that
    # reached past the end would show a fall that is not there.
    sharp_low, sharp_high = (abs(end - summary.mean) < 2 * summary.spread for end in span)
    if sharp_low and sharp_high:
        sizes = range(math.ceil(count / most), 2 * size + 1) or [size]
        size = _evenest(count, size, sizes)
    starts = [first - (first - shift) % size for shift in (0, 1)]
    start = min(starts, key=lambda start: -((start - last - 1) // size))
    if sharp_low:
        start = first if first - start > size // 50 else start
    elif sharp_high:
        start = first - -count % size
    bins = -((start - last - 1) // size)
    low, high = origin + (start - 0.5) * step, origin + (start + bins * size - 0.5) * step
    return even_edges(min(low, span[0]), max(high, span[1]), bins)


def _evenest(count: int, ideal: int, sizes: Sequence[int]) -> int:
    """The number of values to a bin that leaves the last bin fullest, and is near the ideal."""
    options = np.array(sizes)
    return int(options[np.argmin(-count % options / options + abs(np.log(options / ideal)) / 50)])


def log_edges(found: Rounding, edges: FloatArray) -> FloatArray:
    """Move positive edges to halfway between the possible values, merging bins that hold none."""
    step, origin = found
    steps = (edges - origin) / step
    steps = np.r_[np.rint(steps[0]), np.ceil(steps[1:-1]), np.rint(steps[-1]) + 1]
    moved = origin + (np.unique(steps) - 0.5) * step
    return np.asarray(np.maximum(moved, edges[0] / 2))
