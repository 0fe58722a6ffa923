"""Cells: the moments of a sample on a lattice, which is all that a smooth kernel can see of it.

Widths are powers of two and the lattice starts at zero, so a value's cell and its place in it
are exact in float64, and any two sets of cells can be added.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from parzen.engine.jit import compiled, frozen
from parzen.engine.quantiles import sort
from parzen.engine.simd import LANES, aligned_zeros, load, powers, prefetch, repeat, store
from parzen.typedefs import FloatArray, IntArray

MOMENTS = LANES
_STREAMS, _BATCH = 4, 128


class Cells(NamedTuple):
    """The occupied cells, in order.

    `moments[j, k]` is Σ w·tᵏ over the values in cell j, for k from 0 to 7, where t is a value's
    distance from the cell's centre, in widths. Weighted cells have a ninth column, Σ w².
    """

    width: float
    lefts: FloatArray
    moments: FloatArray


def width_at_most(limit: float) -> float:
    """The widest allowed cell within `limit`."""
    return math.ldexp(0.5, math.frexp(limit)[1])


def from_sorted(values: FloatArray, weights: FloatArray | None, width: float) -> Cells:
    """Bin values that are in order."""
    # Where the range allows many cells, a first pass with no room only counts them.
    room = int(min(values.size, (values.item(-1) - values.item(0)) / width + 3))
    columns = MOMENTS + (weights is not None)
    if room > 1 << 14:
        room = _add_runs(values, weights, width, np.empty(0), np.empty((0, columns)))
    lefts, moments = np.empty(room), np.empty((room, columns))
    count = _add_runs(values, weights, width, lefts, moments)
    return Cells(width, lefts[:count], moments[:count])


def from_blocks(
    blocks: Iterable[tuple[FloatArray, FloatArray | None]],
    width: float,
    low: float,
    size: int,
    weighted: bool,
) -> list[Cells]:
    """Bin values in any order, into parts for `merge`.

    The `size` cells from `low` on are a plain table. Values beyond them are sorted instead,
    so a far outlier costs no more than a near one.
    """
    table = aligned_zeros(size + 1, MOMENTS + weighted)
    first = float(np.floor(min(max(low / width, -(2.0**52)), 2.0**52 - size)))
    far = []
    for values, weights in blocks:
        missed = np.empty(values.size, np.int64)
        missed = missed[: _add_to_table(values, weights, 1 / width, first, table, missed)]
        if missed.size:
            far.append((values[missed], None if weights is None else weights[missed]))
    occupied = (table[:-1, 0] > 0).nonzero()[0]
    near = Cells(width, (first + occupied) * width, table.take(occupied, axis=0))
    if not far:
        return [near]
    far_values = np.concatenate([values for values, _ in far])
    far_weights = np.concatenate([w for _, w in far if w is not None]) if weighted else None
    far_values, far_weights = sort(far_values, far_weights)
    far_weights = None if far_weights is None else frozen(far_weights)
    return [near, from_sorted(frozen(far_values), far_weights, width)]


def merge(parts: Sequence[Cells]) -> Cells:
    """Add sets of cells that have one width, and are all weighted or all not."""
    if len(parts) == 1:
        return parts[0]
    lefts = np.sort(np.concatenate([part.lefts for part in parts]))
    lefts = lefts[np.diff(lefts, prepend=-math.inf) > 0]
    return _gather(parts, parts[0].width, lefts)


def coarsen(cells: Cells, width: float) -> Cells:
    """Move to a wider lattice. The result is what binning the values there would give."""
    if width == cells.width:
        return cells
    return _gather([cells], width, from_sorted(frozen(cells.lefts), None, width).lefts)


def _gather(parts: Sequence[Cells], width: float, lefts: FloatArray) -> Cells:
    moments = np.zeros((lefts.size, parts[0].moments.shape[1]))
    for part in parts:
        _add_cells(part.lefts, part.moments, part.width, lefts, moments, width)
    return Cells(width, lefts, moments)


def two_points(cells: Cells) -> tuple[FloatArray, FloatArray]:
    """Positions and weights, a row for each cell, that keep its moments up to the third.

    This is Gauss's two-point rule, and it recovers a cell of one or two values.
    """
    mass = cells.moments[:, 0]
    mean, second, third = (cells.moments[:, k] / mass for k in (1, 2, 3))
    variance = second - mean * mean
    resolved = variance > 1e-11  # Below this, rounding decides the skewness.
    variance = variance * resolved
    lean = (third - mean * (3 * second - 2 * mean * mean)) / np.where(
        resolved, 2 * variance, np.inf
    )
    half_gap = np.sqrt(variance + lean * lean)
    tilt = lean / np.where(resolved, half_gap, 1.0)
    offsets = np.stack([mean + lean - half_gap, mean + lean + half_gap], axis=1).clip(-0.5, 0.5)
    shares = np.stack([1 + tilt, 1 - tilt], axis=1) / 2
    return cells.lefts[:, None] + (offsets + 0.5) * cells.width, shares * mass[:, None]


@compiled
def _add_runs(
    values: FloatArray,
    weights: FloatArray | None,
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
) -> int:
    """Count the occupied cells, and fill as many as there is room for."""
    cell, i, inverse, one = 0, np.uint64(0), 1 / width, np.uint64(1)
    while i < np.uint64(values.size):
        # From 2⁵² widths on, every float is a multiple of the width.
        place = values[i] * inverse
        left = np.floor(place) * width if abs(place) < 2.0**52 else values[i]
        total, squares = repeat(0.0), 0.0
        while True:
            w = 1.0 if weights is None else weights[i]
            total, squares = total + powers((values[i] - left) * inverse - 0.5) * w, squares + w * w
            i += one
            if i == np.uint64(values.size) or (values[i] >= left + width and values[i] > left):
                break
        if cell < lefts.size:
            lefts[cell] = left
            store(moments, cell * moments.shape[1], total)
            if weights is not None:
                moments[cell, MOMENTS] = squares
        cell += 1
    return cell


@compiled
def _add_to_table(
    values: FloatArray,
    weights: FloatArray | None,
    inverse: float,
    first: float,
    table: FloatArray,
    missed: IntArray,
) -> int:
    """Add values to the table, whose last row takes those beyond it; list and count those."""
    # Distant stretches take turns. Neighbours in sorted data share a cell, and each would have
    # to wait for the one before.
    stretch, spare, count = -(-values.size // _STREAMS), len(table) - 1, 0
    cells = np.empty((_STREAMS, _BATCH), np.uint32)
    offsets, shares = np.empty((_STREAMS, _BATCH)), np.empty((_STREAMS, _BATCH))
    for start in range(0, stretch, _BATCH):
        for stream in range(_STREAMS):
            begin = stream * stretch + start
            length = max(min(_BATCH, stretch - start, values.size - begin), 0)
            beyond = False
            for i in range(length):
                place = values[np.uint64(begin + i)] * inverse
                cell = np.floor(place) - first
                inside = (cell >= 0) & (cell < spare)
                beyond |= not inside
                cells[stream, i] = np.int32(cell if inside else spare)
                offsets[stream, i] = place - np.floor(place) - 0.5
                if weights is not None:
                    shares[stream, i] = weights[np.uint64(begin + i)]
            for i in range(length if beyond else 0):
                missed[np.uint64(count)] = begin + i
                count += cells[stream, i] == spare
            for i in range(length, _BATCH):
                cells[stream, i], offsets[stream, i], shares[stream, i] = spare, 0.0, 0.0
        for i in range(_BATCH):
            prefetch(values, i % _STREAMS * stretch + start + _BATCH + i)
            for stream in range(_STREAMS):
                row, terms = cells[stream, i], powers(offsets[stream, i])
                if weights is None:
                    store(table, row * MOMENTS, load(table, row * MOMENTS) + terms)
                else:
                    at, w = row * (MOMENTS + 1), shares[stream, i]
                    store(table, at, load(table, at) + terms * w)
                    table[row, MOMENTS] += w * w
    return count


@compiled
def _add_cells(
    lefts: FloatArray,
    moments: FloatArray,
    width: float,
    wide_lefts: FloatArray,
    wide_moments: FloatArray,
    wide: float,
) -> None:
    row, ratio, target = np.empty(moments.shape[1]), width / wide, 0
    for cell in range(lefts.size):
        while target + 1 < wide_lefts.size and wide_lefts[target + 1] <= lefts[cell]:
            target += 1
        for k in range(row.size):
            row[k] = moments[cell, k]
        if ratio < 1:  # The moments of ratio·t + shift, by Pascal's triangle.
            shift = (lefts[cell] - wide_lefts[target]) / wide + (ratio - 1) / 2
            for done in range(MOMENTS - 1):
                for k in range(MOMENTS - 1, done, -1):
                    row[k] = ratio * row[k] + shift * row[k - 1]
        for k in range(row.size):
            wide_moments[target, k] += row[k]
