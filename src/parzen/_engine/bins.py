"""Count values into bins of any widths, comparing each value with the edges themselves.

Arithmetic on a value only says where the search starts, so rounding never moves it to another bin.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen._engine.jit import compiled, helper
from parzen._utils.threads import BLOCK, blocks, map_spans
from parzen._utils.typedefs import Block, FloatArray

_BATCH = 512


class Bins(NamedTuple):
    """A value's slot is the number of `cuts` at or below it. The last cut is infinite.

    So the first slot lies below the bins and the last above. A value's place is a whole number
    that never falls as the value rises. Even bins are 2 ** `shift` places wide, and no cut is
    more than `slack` places from where it should be. For others `shift` is 0, `starts` has the
    first slot of each place, and a search whose first step is `slack` finds the right one.
    """

    cuts: FloatArray
    starts: NDArray[np.uint32]
    origin: float
    scale: float
    shift: int
    slack: int


class Tally(NamedTuple):
    slots: NDArray[Any]  # The count or weight below the bins, in each of them, and above.
    rows: int
    error: float = 0.0  # The most by which any slot may be off.


def lay_out(edges: FloatArray, right: bool, fuzz: float) -> Bins:
    """Prepare bins that are closed on the right or else the left, and at both outer edges.

    A value that misses a closed edge by no more than `fuzz` counts as lying on it.
    """
    return Bins(*_lay_out(edges, right, fuzz))


def count_rows(
    read: Callable[[slice], Block],
    size: int,
    bins: Bins,
    limit: float,
    second: tuple[Callable[[slice], Block], Bins] | None = None,
) -> Tally | None:
    """Tally `size` rows on threads. None means that a value is NaN or beyond ±`limit`.

    With a `second` column, each slot of the first is divided into that column's slots.
    """
    across = None if second is None else tuple(second[1])
    length = bins.cuts.size * (1 if second is None else second[1].cuts.size)

    def count(span: slice) -> NDArray[Any] | None:
        slots = None
        for block in blocks(span):
            (values, weights), others = read(block), None if second is None else second[0](block)[0]
            if slots is None:
                slots = np.zeros(length, np.int64 if weights is None else np.float64)
            if not _count(values, weights, tuple(bins), others, across, limit, slots):
                return None
        return slots

    # Each span has slots of its own, which must stay small beside its values.
    total, *others = map_spans(count, size, max(BLOCK if second else 2 * BLOCK, 6 * length))
    for slots in others:
        total = None if total is None or slots is None else np.add(total, slots, out=total)
    return None if total is None else Tally(total, size)


@compiled
def add_by_bits(
    values: FloatArray, weights: FloatArray | None, shift: int, first: int, slots: FloatArray
) -> None:
    """Tally floats by their bits but the last `shift`, from `first`. The end slots take the rest.

    A positive float's bits, read as a whole number, rise about as its logarithm does.
    """
    bits, last = values.view(np.int64), slots.size - 1
    for i in range(bits.size):
        slot = min(max((bits[i] >> shift) - first, 0), last)
        slots[np.uint64(slot)] += 1.0 if weights is None else weights[i]


@compiled
def rising_edges(edges: FloatArray, gap: float, limit: float) -> bool:
    """Whether the edges lie within ±`limit`, each at least `gap` above the last."""
    faults = 0
    for i in range(edges.size - 1):
        faults += not edges[i + 1] - edges[i] >= gap
    return not faults and -limit <= edges[0] and edges[-1] <= limit


@helper
def _place(value: float, origin: float, scale: float, least: float, most: float) -> np.int32:
    place = (value - origin) * scale
    place = place if place > least else least
    return np.int32(place if place < most else most)


@compiled
def _lay_out(
    edges: FloatArray, right: bool, fuzz: float
) -> tuple[FloatArray, NDArray[np.uint32], float, float, int, int]:
    last = edges.size - 1
    cuts = np.empty(last + 2)
    for i in range(last + 1):
        closes_lower_bin = i == last or (right and i > 0)
        cuts[i] = np.nextafter(edges[i] + fuzz, math.inf) if closes_lower_bin else edges[i] - fuzz
    cuts[last + 1] = math.inf

    width, shift, slack = (cuts[last] - cuts[0]) / last, 30 - math.frexp(last + 2.0)[1], 0
    origin, scale = cuts[0] - width, (1 << shift) / width
    for i in range(last + 1):
        place = int(_place(cuts[i], origin, scale, 0.0, 2.0**30))
        slack = max(slack, abs(place - ((i + 1) << shift)))
    if slack < (1 << shift) // 4:
        return cuts, np.empty(0, np.uint32), origin, scale, shift, slack

    starts = np.empty(max(last, min(8 * last, 1 << 16)), np.uint32)
    origin, scale, cut, step = cuts[0], starts.size / (cuts[last] - cuts[0]), 0, 1
    for place in range(starts.size):
        starts[place] = first = cut
        while cut <= last and _place(cuts[cut], origin, scale, 0.0, starts.size - 1.0) == place:
            cut += 1
        while cut - first >= 2 * step:
            step *= 2
    return cuts, starts, origin, scale, 0, step


@helper
def _find(batch: FloatArray, bins: Any, limit: float, found: NDArray[np.uint32]) -> bool:
    """Put each value's slot in `found`, unless one is NaN or beyond ±`limit`."""
    cuts, starts, origin, scale, shift, slack = bins
    # The casts to 32 bits let twice as many values share a vector instruction.
    u32, half, last_cut = np.uint32, (1 << shift) >> 1, np.uint32(cuts.size - 1)
    least, most = float(half), ((cuts.size << shift) - half if shift else starts.size) - 1.0
    faults, nearest = 0, u32(2**31)
    for i in range(batch.size):
        faults += not abs(batch[i]) <= limit
        found[i] = _place(batch[i], origin, scale, least, most)
    for i in range(batch.size):
        nearest = min(nearest, u32(u32(found[i] + slack) & u32(2 * half - 1)))
    if shift:
        step = int(nearest <= 2 * slack)  # If no value is near an edge, places settle it.
        for i in range(batch.size):
            found[i] = u32(found[i] - step * half) >> u32(shift & 31)
    else:
        step = slack
        for i in range(batch.size):
            found[i] = starts[found[i]]
    while step:  # A binary search, a level at a time for the whole batch.
        for i in range(batch.size):
            found[i] += step * (batch[i] >= cuts[min(u32(found[i] + step - 1), last_cut)])
        step >>= 1
    return not faults


@compiled
def _count(
    values: FloatArray,
    weights: FloatArray | None,
    bins: Any,
    others: FloatArray | None,
    across: Any,
    limit: float,
    slots: NDArray[Any],
) -> bool:
    # Neighbours add to different copies of a slot, so that none waits for the one before.
    lanes = 8 if slots.size < min(values.size // 32, 1000) else 1
    copies = np.zeros(slots.size * lanes, slots.dtype) if lanes > 1 else slots
    found, more = np.empty(_BATCH, np.uint32), np.empty(_BATCH, np.uint32)
    for begin in range(0, values.size, _BATCH):
        batch = values[begin : begin + _BATCH]
        if not _find(batch, bins, limit, found):
            return False
        if others is not None:
            if not _find(others[begin : begin + _BATCH], across, limit, more):
                return False
            for i in range(batch.size):
                found[i] = found[i] * across[0].size + more[i]
        for i in range(batch.size):
            found[i] = found[i] * lanes + (i & (lanes - 1))
        for i in range(batch.size):
            copies[found[i]] += 1 if weights is None else weights[np.uint64(begin + i)]
    if lanes > 1:
        for i in range(copies.size):
            slots[i >> 3] += copies[i]
    return True
