"""A table of cells that lasts between chunks, and is too large for the processor's cache.

Each thread owns a stretch of the cells and picks its values out of the whole chunk. So there is
one table however many threads there are, and every cell adds its values in their given order.
"""

import itertools
import math
from threading import Lock

import numpy as np

from parzen._engine.cells import MOMENTS, Cells, occupied_rows
from parzen._engine.jit import compiled
from parzen._engine.simd import aligned_zeros, load, powers, prefetch, store
from parzen._utils.threads import BLOCK, allowed, limited, map_threads
from parzen._utils.typedefs import Block, FloatArray, IntArray

_MOST_THREADS = 4  # Each one reads the whole chunk.
_TAIL = 0.002  # The share of the weight that may fall beyond either end.
_BATCH = 2048
_AHEAD = 48  # A cell is fetched from memory this many values before its turn.


class CellTable:
    """The `size` cells from number `first` on. Threads meet at the `borders`."""

    def __init__(self, width: float, first: int, size: int, columns: int, borders: FloatArray):
        self.width, self._first = width, float(first)
        self._moments = aligned_zeros(size, columns)
        self._stretches = list(itertools.pairwise([-math.inf, *borders.tolist(), math.inf]))
        self._latest = np.full((len(self._stretches), 1), -1)  # The last batch in each stretch.
        self._locks = [Lock() for _ in self._stretches]  # A thread may outlive an interruption.

    @classmethod
    def over(cls, seen: Cells, most: int) -> "CellTable | None":
        """At most `most` cells where `seen` has its weight; None if that is spread too thin."""
        tops = seen.moments[:, 0].cumsum()
        tops /= tops[-1]
        low, middle, high = seen.lefts[tops.searchsorted([_TAIL, 0.5, 1 - _TAIL])].tolist()
        longest = min(most, 8 * seen.lefts.size) * seen.width
        low = max(low, min(middle - longest / 2, high - longest))
        high = min(high, low + longest)
        start, stop = seen.lefts.searchsorted([low, high])
        if tops[stop - 1] - tops[start] < 0.3 or max(-low, high) > 2.0**52 * seen.width:
            return None
        threads = min(allowed(), _MOST_THREADS)
        borders = seen.lefts[tops.searchsorted(np.arange(1, threads) / threads)]
        first, size = math.floor(low / seen.width), int((high - low) / seen.width) + 1
        return cls(seen.width, first, size, seen.moments.shape[1], borders)

    def add(self, values: FloatArray, weights: FloatArray | None, batch: int) -> Block:
        """Add the rows that have a cell here, and return the others.

        Batches have rising numbers. One that is given again, after an interruption, goes only to
        the stretches that lack it.
        """

        def add_to(stretch: int) -> FloatArray:
            missed = np.empty((1 if weights is None else 2, values.size))
            cells = *self._stretches[stretch], 1 / self.width, self._first, self._moments
            with self._locks[stretch]:
                count = _add(values, weights, *cells, batch, self._latest[stretch], missed)
            return missed[:, :count].copy()

        with limited(1 if values.size < 2 * BLOCK else None):
            missed = np.concatenate(map_threads(add_to, range(len(self._stretches))), axis=1)
        if weights is None:
            return missed[0], None
        order = missed[0].argsort(kind="stable")  # Ties keep one order for any number of threads.
        return missed[0, order], missed[1, order]

    def cells(self) -> Cells:
        """A copy of the occupied cells."""
        (size, columns), flat = self._moments.shape, self._moments.ravel()
        return Cells(self.width, *occupied_rows(flat, columns, self.width, self._first, size))


@compiled
def _add(
    values: FloatArray,
    weights: FloatArray | None,
    low: float,
    high: float,
    inverse: float,
    first: float,
    table: FloatArray,
    number: int,
    latest: IntArray,
    missed: FloatArray,
) -> int:
    # Python handles a signal only between calls, so the number and the sums change together.
    is_new, latest[0] = number > latest[0], number
    own, own_weights, offsets = np.empty(_BATCH), np.empty(_BATCH), np.empty(_BATCH)
    starts = np.zeros(_BATCH + _AHEAD, np.int64)
    count, size, columns = 0, table.shape[0], table.shape[1]
    for begin in range(0, values.size, _BATCH):
        batch, picked = values[begin : begin + _BATCH], np.uint64(0)
        for i in range(batch.size):
            own[picked] = value = batch[i]
            if weights is not None:
                own_weights[picked] = weights[begin + i]
            picked += np.uint64((low <= value) & (value < high))
        for i in range(np.int64(picked)):
            floor = np.floor(own[i] * inverse)
            cell = floor - first
            starts[i] = np.int32(cell if (cell >= 0) & (cell < size) else size) * columns
            offsets[i] = own[i] * inverse - floor - 0.5
        for i in range(np.int64(picked)):
            start, coming = starts[i], starts[np.uint64(i + _AHEAD)]
            prefetch(table, coming)
            if start == size * columns:
                missed[0, count] = own[i]
                if weights is not None:
                    missed[1, count] = own_weights[i]
                count += 1
            elif not is_new:
                continue
            elif weights is None:
                store(table, start, load(table, start) + powers(offsets[i]))
            else:
                prefetch(table, coming + MOMENTS)
                store(table, start, load(table, start) + powers(offsets[i]) * own_weights[i])
                table.flat[start + MOMENTS] += own_weights[i] * own_weights[i]
    return count
