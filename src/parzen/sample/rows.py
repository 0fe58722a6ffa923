"""A sample in memory. A large one is read block by block, so that no pass copies it whole."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from parzen._engine import cells, quantiles
from parzen._engine.bins import Bins, Tally, count_rows
from parzen._engine.cells import TABLE_CELLS, Cells
from parzen._engine.jit import frozen
from parzen._engine.quantiles import subsample
from parzen._engine.sorting import sort
from parzen._engine.summary import Summary, combine, summarize
from parzen._utils.errors import DATA, InputError, Option, Part
from parzen._utils.lazy import cached_property
from parzen._utils.threads import BLOCK, THREADED, blocks, map_spans
from parzen._utils.typedefs import Block, FloatArray
from parzen.sample.base import Sample

Result = TypeVar("Result")

MAX_MAGNITUDE = 1e307  # So that the distance between any two values is finite.
_FEW = 12_000  # So few rows cost less to sort or to bin again than to work around.


class Rows(Sample):
    """A view of the caller's array. Estimates must copy what they keep of it."""

    _finest: Cells | None = None
    _rising = False  # Whether the values are known to be in order.

    def __init__(
        self,
        source: NDArray[Any],
        weights: FloatArray | None = None,
        transform: Callable[[FloatArray], FloatArray] | None = None,
    ) -> None:
        self._source, self._transform = source, transform
        self.weights = None if weights is None else frozen(weights)
        self.size = source.size
        self.weighted = weights is not None
        if transform is None:
            self.dtype = source.dtype

    def rows(self, *purpose: Part) -> "Rows":
        return self

    def mapped(self, transform: Callable[[FloatArray], FloatArray]) -> "Rows":
        """The same rows, seen through an elementwise function."""
        source = self._source if self._transform is None else self.values
        return self._passed_on(Rows(source, self.weights, transform))

    def sorted(self) -> "Rows":
        """A copy of the rows in order, whose quantiles cost nothing."""
        self.check()  # While an error can still name a position in the caller's array.
        rows = self._passed_on(Rows(*self.ordered))
        rows.summary, rows.ordered, rows._rising = self.summary, self.ordered, True
        return rows

    def within(self, low: float, high: float) -> "Rows | None":
        values = self._source if self._transform is None else self.values
        with np.errstate(over="ignore"):
            kept = (values >= low) & (values <= high)
        weights = None if self.weights is None else self.weights[kept]
        return self._passed_on(Rows(values[kept], weights)) if kept.any() else None

    def _passed_on(self, rows: "Rows") -> "Rows":
        rows.name, rows.library, rows.dropped = self.name, self.library, self.dropped
        rows.counted, rows.weight_unit = self.counted, self.weight_unit
        return rows

    def read(self, where: slice | NDArray[np.intp]) -> Block:
        """Some rows as read-only float64, not yet known to be finite."""
        values = frozen(self._source[where])
        if self._transform is not None:
            values = frozen(self._transform(values))
        return values, None if self.weights is None else frozen(self.weights[where])

    def map_spans(
        self, task: Callable[[Iterator[Block]], Result], whole: bool = False
    ) -> list[Result]:
        """Run `task` on the blocks of each span, on threads.

        Threads lose time whenever they meet in Python. So with `whole`, a span that needs no copy
        is one block.
        """
        source = self._source
        direct = source.dtype == np.float64 and source.flags.c_contiguous and not self._transform
        length = self.size if whole and direct else BLOCK
        return map_spans(lambda span: task(map(self.read, blocks(span, length))), self.size)

    def map_blocks(
        self, task: Callable[[FloatArray, FloatArray | None], Result], whole: bool = False
    ) -> list[Result]:
        """Run `task` on each block's values and weights, on threads."""
        spans = self.map_spans(lambda span: [task(*block) for block in span], whole)
        return [result for span in spans for result in span]

    @cached_property
    def _whole(self) -> Block:
        if self._transform is None:
            return frozen(self._source), self.weights
        return self.read(slice(None))

    @property
    def values(self) -> FloatArray:
        """All the values, checked."""
        self.check()
        return self._whole[0]

    @cached_property
    def ordered(self) -> Block:
        """A sorted copy of the values, with their weights."""
        return sort(*self.read(slice(None)))

    @cached_property
    def summary(self) -> Summary:
        if self.size < THREADED:
            return self._checked(summarize(*self._whole))
        return self._checked(combine(self.map_blocks(summarize, whole=True)))

    def _checked(self, summary: Summary) -> Summary:
        if not (summary.low >= -MAX_MAGNITUDE and summary.high <= MAX_MAGNITUDE):
            raise _unusable(self._whole[0])
        return summary

    def tally(self, bins: Bins) -> Tally:
        tally = count_rows(self.read, self.size, bins, MAX_MAGNITUDE)
        if tally is None:
            raise _unusable(self._whole[0])
        return tally

    def quantiles(self, *probabilities: float) -> list[float]:
        if len(probabilities) == 2 and probabilities[0] <= probabilities[1]:
            return self._quantile_pair(*probabilities)
        rising = sorted(probabilities)
        pairs = zip(rising[::2], rising[1::2] + rising[-1:], strict=False)
        found = [value for pair in pairs for value in self._quantile_pair(*pair)]
        return [found[rising.index(p)] for p in probabilities]

    def _quantile_pair(self, p: float, q: float) -> list[float]:
        many = not self._rising and self.size >= (THREADED if self.weights is None else _FEW)
        if many and (pair := self._bracketed(p, q)):
            return list(pair)
        if self._rising or self.weights is not None:
            return quantiles.means_between(*self.ordered, self._window(p), self._window(q))
        last = self.size - 1.0
        fields, lower, upper = quantiles.select(self._whole[0], last * p, last * q)
        if not many:
            self.summary = self._checked(Summary._make(fields))  # The same, and it saves a pass.
        return [lower, upper]

    def _window(self, p: float) -> tuple[float, float]:
        n = self.size if self.weights is None else self.effective_n
        return quantiles.window(p, self.summary.weight, n)

    def _bracketed(self, p: float, q: float) -> tuple[float, float] | None:
        """Two quantiles from one pass, or None if a bracket misses."""
        pilot = sort(*self.read(subsample(self.size, 1 << self.size.bit_length() * 2 // 3 - 1)))
        cuts = quantiles.cuts(*pilot, p) + quantiles.cuts(*pilot, q)
        survey = partial(quantiles.survey, ends=cuts)
        parts = (
            [survey(*self._whole)] if self.size < THREADED else self.map_blocks(survey, whole=True)
        )
        self.summary = self._checked(combine([part.summary for part in parts]))
        (first, end), (second, _) = self._window(p), self._window(q)
        return quantiles.finish(parts, cuts, (first, second), end - first)

    def mad(self) -> float:
        (median,) = self.quantiles(0.5)
        return self.mapped(lambda values: np.abs(values - median)).quantiles(0.5)[0]

    def cells(self, width: float, widest: float = 0.0) -> Cells:
        if self.size <= _FEW:
            return self._bin(width)
        if self._finest is None or width < self._finest.width:
            self._finest = self._bin(width)
        return cells.coarsen(self._finest, width)

    def _bin(self, width: float) -> Cells:
        low, high = self.summary.low, self.summary.high
        if self.size < THREADED and not self._rising:
            lefts, moments = cells.bin_compact(*self._whole, width, low, high)
            if lefts.size:
                return Cells(width, lefts, moments)
        if self.size <= _FEW or self._rising:
            return cells.from_sorted(*self.ordered, width)
        longest = width * min(2048 + self.size // 32, TABLE_CELLS)
        if high - low > longest:  # The table goes over the middle, if that holds enough.
            some = np.sort(self.read(subsample(self.size, 256))[0])
            longest = min(longest, 8 * (some.item(-2) - some.item(1)) + 64 * width)
            low = max(low, min(some.item(some.size // 2) - longest / 2, high - longest))
            high = low + longest
            if some.searchsorted(high) - some.searchsorted(low) < 0.3 * some.size:
                return cells.from_sorted(*self.ordered, width)
        size, weighted = int((high - low) / width) + 2, self.weights is not None
        first = float(math.floor(min(max(low / width, -(2.0**52)), 2.0**52 - size)))
        covers = first * width <= self.summary.low and self.summary.high < (first + size) * width
        tables = self.map_spans(
            lambda span: cells.fill_table(span, width, first, size, weighted, covers), whole=covers
        )
        return cells.from_tables(tables, width, first, size)


def _unusable(values: FloatArray) -> InputError:
    """The error that names the values which cannot be used."""
    advice: list[Part]
    if (bad := np.isinf(values)).any():
        kind, advice = "infinite", ["Remove them; a price of 0 gives an infinite log return."]
    elif (bad := np.isnan(values)).any():
        kind, advice = (
            "missing (NaN)",
            ["Pass ", Option("nan_policy", "omit"), " to leave them out."],
        )
    else:
        bad = np.abs(values) > MAX_MAGNITUDE
        kind, advice = f"beyond ±{MAX_MAGNITUDE:g}", ["Remove them, or rescale the data."]
    return InputError(
        DATA,
        f" has {np.count_nonzero(bad):,} of {values.size:,} values that are {kind}, "
        f"the first at position {np.argmax(bad)}. ",
        *advice,
    )
