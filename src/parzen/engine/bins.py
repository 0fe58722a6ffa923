"""Count values into bins of any widths, comparing each value with the edges themselves.

Arithmetic on a value only says where the search starts, so rounding never moves it to another bin.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.engine.jit import compiled
from parzen.engine.threads import BLOCK, blocks, map_spans
from parzen.typedefs import FloatArray

_BATCH = 512


class Bins(NamedTuple):
    """A value's slot is the number of `cuts` at or below it. The last cut is infinite.

    So the first slot lies below the bins and the last above. Even buckets span the cuts:
    `starts` has each bucket's first slot, and a search that begins with `step` covers any bucket.
    """

    cuts: FloatArray
    starts: NDArray[np.uint32]
    scale: float
    step: int


class Tally(NamedTuple):
    slots: FloatArray  # The weight below the bins, in each of them, and above.
    rows: int
    error: float = 0.0  # The most by which any slot may be off.


def lay_out(edges: FloatArray, right: bool, fuzz: float) -> Bins:
    """Prepare bins that are closed on the right or else the left, and at both outer edges.

    A value that misses a closed edge by no more than `fuzz` counts as lying on it.
    """
    return Bins(*_lay_out(edges, right, fuzz))


def count_rows(
    read: Callable[[slice], tuple[FloatArray, FloatArray | None]],
    size: int,
    bins: Bins,
    limit: float,
    workers: int | None,
) -> Tally | None:
    """Tally `size` rows on threads. None means that a value is NaN or beyond ±`limit`."""

    def count(span: slice) -> FloatArray | None:
        slots = np.zeros(bins.cuts.size)
        for block in blocks(span):
            if not _count(*read(block), *bins, limit, slots):
                return None
        return slots

    # Each span has slots of its own, which must stay small beside its values.
    total, *others = map_spans(count, size, workers, max(2 * BLOCK, 8 * bins.cuts.size))
    for slots in others:
        total = None if total is None or slots is None else total + slots
    return None if total is None else Tally(total, size)


@compiled
def _bucket(value: float, origin: float, scale: float, last: float) -> np.int32:
    place = (value - origin) * scale
    place = place if place > 0 else 0.0
    return np.int32(place if place < last else last)


@compiled
def _lay_out(
    edges: FloatArray, right: bool, fuzz: float
) -> tuple[FloatArray, NDArray[np.uint32], float, int]:
    last = edges.size - 1
    cuts = np.empty(last + 2)
    for i in range(last + 1):
        closes_lower_bin = i == last or (right and i > 0)
        cuts[i] = np.nextafter(edges[i] + fuzz, math.inf) if closes_lower_bin else edges[i] - fuzz
    cuts[last + 1] = math.inf

    starts = np.empty(max(2 * last, min(16 * last, 4096)), np.uint32)
    scale, cut, step = starts.size / (cuts[last] - cuts[0]), 0, 1
    for bucket in range(starts.size):
        starts[bucket] = first = cut
        while cut <= last and _bucket(cuts[cut], cuts[0], scale, starts.size - 1.0) == bucket:
            cut += 1
        while cut - first >= 2 * step:
            step *= 2
    return cuts, starts, scale, step


@compiled
def _count(
    values: FloatArray,
    weights: FloatArray | None,
    cuts: FloatArray,
    starts: NDArray[np.uint32],
    scale: float,
    first_step: int,
    limit: float,
    slots: FloatArray,
) -> bool:
    # Neighbours add to different copies of a slot, so that none waits for the one before.
    spread = np.uint64(3 if 32 * cuts.size < values.size else 0)
    copies = np.zeros(cuts.size << 3) if spread else slots
    lanes = np.uint64(7 if spread else 0)
    found = np.empty(_BATCH, np.uint32)
    origin, last_bucket, last_cut = cuts[0], starts.size - 1.0, np.uint32(cuts.size - 1)
    for begin in range(0, values.size, _BATCH):
        batch, faults = values[begin : begin + _BATCH], 0
        for i in range(batch.size):
            faults += not abs(batch[i]) <= limit
            found[i] = _bucket(batch[i], origin, scale, last_bucket)
        if faults:
            return False
        for i in range(batch.size):
            found[i] = starts[found[i]]
        step = first_step
        while step:  # A binary search, a level at a time for the whole batch.
            for i in range(batch.size):
                cut = cuts[min(np.uint32(found[i] + step - 1), last_cut)]
                found[i] += step * (batch[i] >= cut)
            step >>= 1
        for i in range(batch.size):
            place = (np.uint64(found[i]) << spread) + (np.uint64(i) & lanes)
            copies[place] += 1.0 if weights is None else weights[np.uint64(begin + i)]
    if spread:
        for i in range(copies.size):
            slots[i >> 3] += copies[i]
    return True
