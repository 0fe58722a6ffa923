"""What a histogram keeps of its sample, for a rug and for counting again on a log axis.

It is never the caller's array, which may change and may be huge: a small sample is copied, and of
a large one it is a subsample and the counts in narrow cells of about equal ratios.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from parzen._engine.bins import add_by_bits
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import Block, FloatArray
from parzen.histograms import rounded
from parzen.histograms.edges import Span
from parzen.sample import Rows, Sample
from parzen.sample.repeats import repeats

_COPIED = 1 << 16
_CELL_BITS = 14  # There are up to two to this power of cells.


@dataclass
class LogBins:
    """Bins of equal ratios that some samples share."""

    samples: list[Sample]
    subsamples: list[Sample]
    span: Span | None
    count: int
    shift: int  # Cells are floats that agree but for this many low bits. No edge may split one.

    @cached_property
    def edges(self) -> FloatArray:
        low, high = self.span or (
            min(map(_least_positive, self.samples)),
            max(sample.extremes[1] for sample in self.samples),
        )
        edges = (
            np.geomspace(low, high, self.count + 1) if low < high else np.array([low / 2, 2 * low])
        )
        found = rounded.common_rounding(self.subsamples)
        if found and low < rounded.MOST_STEPS * found.step:
            edges = rounded.log_edges(found, edges)
        cells = edges.view(np.int64) >> self.shift
        cells[-1] += self.shift > 0
        return (np.unique(cells) << self.shift).view(np.float64)


@dataclass
class Kept:
    sample: Sample  # For counting.
    subsample: Sample
    log_bins: LogBins | None

    def positions(self) -> tuple[FloatArray, FloatArray]:
        """The subsample's values in order, and their weights."""
        if not isinstance(self.subsample, Rows):
            return repeats(self.subsample, _COPIED)[:2]
        values, weights = self.subsample.ordered
        return values, np.ones(values.size) if weights is None else weights


def keep(samples: Sequence[Sample], span: Span | None, count: int, recount: bool) -> list[Kept]:
    """Keep what each sample needs, and with `recount`, what `count` log bins over `span` need."""
    subsamples = [*map(_copy, samples)]
    if recount and span is None:
        lows, highs = zip(*(sample.extremes for sample in samples), strict=True)
        recount, reach = min(lows) >= 0 < max(highs), (min(lows) or max(highs) / 2**40, max(highs))
    elif span is not None:
        recount, reach = span[0] > 0, span
    if not recount:
        return [Kept(some, some, None) for some in subsamples]
    wholes, shift = subsamples.copy(), 0
    for i, sample in enumerate(samples):
        if isinstance(sample, Rows) and sample.size > _COPIED:
            wholes[i], shift = _in_cells(sample, reach)
    log_bins = LogBins(wholes, subsamples, span, count, shift)
    return [Kept(*each, log_bins) for each in zip(wholes, subsamples, strict=True)]


def _copy(sample: Sample) -> Sample:
    if not isinstance(sample, Rows):  # A sketch's snapshot and a Dask graph never change.
        return sample
    # The stride is odd, as periods in the rows seldom are.
    values, weights = sample.read(
        slice(None, None, 1 if sample.size <= _COPIED else sample.size >> 11 | 1)
    )
    copy = Rows(values.copy(), None if weights is None else weights.copy())
    copy.counted, copy.dtype = sample.counted, sample.dtype
    return copy


def _in_cells(rows: Rows, reach: Span) -> tuple[Rows, int]:
    """Each cell's lower end with its weight, and the number of bits that a cell ignores."""
    low, high = np.array(reach).view(np.int64).tolist()
    shift = max((high - low).bit_length() - _CELL_BITS, 11)
    cells = np.arange((low >> shift) - 1, (high >> shift) + 2)

    def count(blocks: Iterator[Block]) -> FloatArray:
        slots = np.zeros(cells.size)
        for block in blocks:
            add_by_bits(*block, shift, cells.item(0), slots)
        return slots

    weights, ends = np.sum(rows.map_spans(count), axis=0), (cells << shift).view(np.float64)
    ends[0] = 0
    return Rows(ends[weights > 0], weights[weights > 0]), shift


def _least_positive(sample: Sample) -> float:
    if (low := sample.extremes[0]) > 0:
        return low
    values = sample.values if isinstance(sample, Rows) else repeats(sample, _COPIED).values
    return float(values.min(where=values > 1e-12 * values.max(), initial=math.inf))
