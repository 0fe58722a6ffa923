"""A sample in memory, read block by block so that no pass copies it whole."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from parzen._engine import cells, quantiles
from parzen._engine.bins import Bins, Tally, count_rows
from parzen._engine.cells import Cells
from parzen._engine.jit import frozen
from parzen._engine.quantiles import Bracket
from parzen._engine.sorting import sort
from parzen._engine.summary import Summary, combine, summarize
from parzen._utils.lazy import cached_property
from parzen._utils.threads import blocks, map_spans
from parzen._utils.typedefs import Block, FloatArray
from parzen.sample.base import Sample

Result = TypeVar("Result")

MAX_MAGNITUDE = 1e307  # So that the distance between any two values is finite.
_SORT_UP_TO = 12_000  # NumPy's vectorised sort beats the passes that avoid it.
_SELECT_UP_TO = 80_000  # And its vectorised partition beats bracketing.
_TABLE_CELLS = 1 << 14  # One megabyte: a table that stays in the processor's cache.
_GOLDEN = (math.sqrt(5) - 1) / 2


def _strewn(count: int) -> FloatArray:
    """One place in each of `count` equal stretches of [0, 1), never at a fixed period."""
    steps = np.arange(float(count))
    jitter = steps * steps * _GOLDEN
    return np.asarray((steps + (jitter - np.floor(jitter))) / count)


_GLIMPSE = _strewn(256)


def glimpse(size: int) -> NDArray[np.intp]:
    """A few positions, in order, from all over `size` rows."""
    return (_GLIMPSE * size).astype(np.intp)


class Rows(Sample):
    """A view of the caller's array. Estimates must copy what they keep of it."""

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
        self._finest: Cells | None = None
        self._quantiles: dict[tuple[float, ...], list[float]] = {}

    def rows(self, purpose: str) -> "Rows":
        return self

    def mapped(self, transform: Callable[[FloatArray], FloatArray]) -> "Rows":
        """The same rows, seen through an elementwise function."""
        source = self._source if self._transform is None else self.values
        rows = Rows(source, self.weights, transform)
        rows.name, rows.dropped, rows.counted = self.name, self.dropped, self.counted
        return rows

    def read(self, where: slice | NDArray[np.intp]) -> Block:
        """Some rows as read-only float64, not yet known to be finite."""
        values = frozen(self._source[where])
        if self._transform is not None:
            values = frozen(self._transform(values))
        return values, None if self.weights is None else frozen(self.weights[where])

    def map_spans(self, task: Callable[[Iterator[Block]], Result]) -> list[Result]:
        """Run `task` on the blocks of each span, on threads."""
        return map_spans(lambda span: task(map(self.read, blocks(span))), self.size)

    def map_blocks(self, task: Callable[[FloatArray, FloatArray | None], Result]) -> list[Result]:
        """Run `task` on each block's values and weights, on threads."""
        spans = self.map_spans(lambda span: [task(*block) for block in span])
        return [result for span in spans for result in span]

    @cached_property
    def values(self) -> FloatArray:
        """All the values, checked."""
        self.summary  # noqa: B018
        return self.read(slice(None))[0]

    @cached_property
    def ordered(self) -> Block:
        """A sorted copy of the values, with their weights."""
        return sort(*self.read(slice(None)))

    @cached_property
    def summary(self) -> Summary:
        if self.size <= _SORT_UP_TO:
            return self._checked(summarize(*self.ordered))
        return self._checked(combine(self.map_blocks(summarize)))

    def _checked(self, summary: Summary) -> Summary:
        if not (summary.low >= -MAX_MAGNITUDE and summary.high <= MAX_MAGNITUDE):
            raise ValueError(_fault(self.read(slice(None))[0]))
        return summary

    @property
    def extremes(self) -> tuple[float, float]:
        if self.size <= _SORT_UP_TO and "summary" not in vars(self):
            unsorted = summarize(*self.read(slice(None)))
            if unsorted.low >= -MAX_MAGNITUDE and unsorted.high <= MAX_MAGNITUDE:
                self.summary = unsorted
        return self.summary.low, self.summary.high

    def tally(self, bins: Bins) -> Tally:
        tally = count_rows(self.read, self.size, bins, MAX_MAGNITUDE)
        if tally is None:
            raise ValueError(_fault(self.read(slice(None))[0]))
        return tally

    def within(self, low: float, high: float) -> "Rows | None":
        values = self._source if self._transform is None else self.values
        with np.errstate(over="ignore"):
            kept = (values >= low) & (values <= high)
        if not kept.any():
            return None
        rows = Rows(values[kept], self.weights[kept] if self.weights is not None else None)
        rows.counted = self.counted
        return rows

    def quantiles(self, *probabilities: float) -> list[float]:
        if probabilities not in self._quantiles:
            self._quantiles[probabilities] = self._select(probabilities)
        return self._quantiles[probabilities]

    def _select(self, probabilities: tuple[float, ...]) -> list[float]:
        if self.size > _SORT_UP_TO and "ordered" not in vars(self):
            if self.weights is None and (self._in_order or self.size <= _SELECT_UP_TO):
                places = [self._window(p)[0] for p in probabilities]
                if self._in_order:
                    pairs = [(self.read(slice(int(at), int(at) + 2))[0], at % 1) for at in places]
                    return [quantiles.mean_between(pair, None, at, at + 1) for pair, at in pairs]
                return quantiles.select(self.values.copy(), places)
            cuts = [quantiles.cuts(*self._pilot, p) for p in probabilities]
            found = [
                quantiles.mean_within(parts, *cut, *self._window(p))
                for parts, cut, p in zip(self._brackets(cuts), cuts, probabilities, strict=True)
            ]
            if None not in found:
                return found  # type: ignore[return-value]
        return [quantiles.mean_between(*self.ordered, *self._window(p)) for p in probabilities]

    def _window(self, p: float) -> tuple[float, float]:
        n = self.size if self.weights is None else self.effective_n
        return quantiles.window(p, self.summary.weight, n)

    def _brackets(self, cuts: list[tuple[float, float]]) -> list[tuple[Bracket, ...]]:
        """Each cut's brackets. A summary that is still to be made shares their read of memory."""
        tasks: list[Any] = [partial(quantiles.bracket, low=low, high=high) for low, high in cuts]
        if unchecked := "summary" not in vars(self):
            tasks.insert(0, summarize)
        parts = list(zip(*self.map_blocks(lambda *b: [task(*b) for task in tasks]), strict=True))
        if unchecked:
            self.summary = self._checked(combine(parts.pop(0)))
        return parts

    def mad(self) -> float:
        (median,) = self.quantiles(0.5)
        return self.mapped(lambda values: np.abs(values - median)).quantiles(0.5)[0]

    def cells(self, width: float, widest: float = 0.0) -> Cells:
        if self._finest is None or width < self._finest.width:
            self._finest = self._bin(width)
        return cells.coarsen(self._finest, width)

    def _bin(self, width: float) -> Cells:
        low, high = self.summary.low, self.summary.high
        if "ordered" in vars(self):
            return cells.from_sorted(*self.ordered, width)
        if self._in_order:
            return cells.merge(self.map_blocks(partial(cells.from_sorted, width=width)), width)
        longest = width * min(2048 + self.size // 32, _TABLE_CELLS)
        if high - low > longest:  # The table goes over the middle, if that holds enough.
            some = np.sort(self._glimpse)
            longest = min(longest, 8 * (some.item(-2) - some.item(1)) + 64 * width)
            low = max(low, min(some.item(some.size // 2) - longest / 2, high - longest))
            high = low + longest
            if some.searchsorted(high) - some.searchsorted(low) < 0.3 * some.size:
                return cells.from_sorted(*self.ordered, width)
        size, weighted = int((high - low) / width) + 2, self.weights is not None
        first = float(math.floor(min(max(low / width, -(2.0**52)), 2.0**52 - size)))
        tables = self.map_spans(lambda span: cells.fill_table(span, width, first, size, weighted))
        return cells.from_tables(tables, width, first)

    @cached_property
    def _glimpse(self) -> FloatArray:
        return self.read(glimpse(self.size))[0]

    @cached_property
    def _in_order(self) -> bool:
        def rising(values: FloatArray) -> bool:
            return not np.count_nonzero(values[1:] < values[:-1])

        def check(span: slice) -> bool:
            return all(rising(self.read(slice(b.start, b.stop + 1))[0]) for b in blocks(span))

        return rising(self._glimpse) and all(map_spans(check, self.size))

    @cached_property
    def _pilot(self) -> Block:
        """A sorted subsample."""
        places = _strewn(int(self.size ** (2 / 3))) * (self.size - 1)
        return sort(*self.read(places.astype(np.intp)))


def _fault(values: FloatArray) -> str:
    """Name the values that cannot be used."""
    if (bad := np.isinf(values)).any():
        kind, advice = "infinite", "Remove them; a price of 0 gives an infinite log return."
    elif (bad := np.isnan(values)).any():
        kind, advice = "missing (NaN)", 'Pass nan_policy="omit" to leave them out.'
    else:
        bad = np.abs(values) > MAX_MAGNITUDE
        kind, advice = f"beyond ±{MAX_MAGNITUDE:g}", "Remove them, or rescale the data."
    return (
        f"x has {np.count_nonzero(bad):,} of {values.size:,} values that are {kind}, "
        f"the first at position {np.argmax(bad)}. {advice}"
    )
