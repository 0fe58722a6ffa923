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
from parzen.engine.simd import LANES, load, powers, repeat, store
from parzen.typedefs import FloatArray, IntArray

MOMENTS = LANES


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
    count = _count_cells(values, width)
    lefts, moments = np.empty(count), np.empty((count, MOMENTS + (weights is not None)))
    _add_runs(values, weights, width, lefts, moments)
    return Cells(width, lefts, moments)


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
    table = _aligned_zeros(size, MOMENTS + weighted)
    first = float(np.floor(min(max(low / width, -(2.0**52)), 2.0**52 - size)))
    far = []
    for values, weights in blocks:
        missed = np.empty(values.size, np.int64)
        missed = missed[: _add_to_table(values, weights, 1 / width, first, table, missed)]
        far.append((values[missed], None if weights is None else weights[missed]))
    occupied = np.flatnonzero(table[:, 0])
    near = Cells(width, (first + occupied) * width, table.take(occupied, axis=0))
    far_values = np.concatenate([values for values, _ in far])
    if not far_values.size:
        return [near]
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


def _aligned_zeros(rows: int, columns: int) -> FloatArray:
    """A table that starts on a cache line, so that no unweighted row straddles two."""
    spare = np.zeros(rows * columns + LANES)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + rows * columns].reshape(rows, columns)


@compiled
def _left_edge(value: float, width: float, inverse: float) -> float:
    # From 2⁵² widths on, every float is a multiple of the width.
    place = value * inverse
    return np.floor(place) * width if abs(place) < 2.0**52 else value  # type: ignore[no-any-return]


@compiled
def _count_cells(values: FloatArray, width: float) -> int:
    count, inverse = 1, 1 / width
    for i in range(values.size - 1):
        count += _left_edge(values[i], width, inverse) != _left_edge(values[i + 1], width, inverse)
    return count


@compiled
def _add_runs(
    values: FloatArray,
    weights: FloatArray | None,
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
) -> None:
    cell, current, inverse = -1, math.inf, 1 / width
    total, squares = repeat(0.0), 0.0
    for i in range(values.size):
        left = _left_edge(values[i], width, inverse)
        if left != current:
            cell, current, total, squares = cell + 1, left, repeat(0.0), 0.0
            lefts[cell] = left
        w = 1.0 if weights is None else weights[i]
        total = total + powers((values[i] - left) * inverse - 0.5) * w
        store(moments, cell * moments.shape[1], total)
        if weights is not None:
            squares += w * w
            moments[cell, MOMENTS] = squares


@compiled
def _add_to_table(
    values: FloatArray,
    weights: FloatArray | None,
    inverse: float,
    first: float,
    table: FloatArray,
    missed: IntArray,
) -> int:
    count, size = 0, float(table.shape[0])
    for i in range(values.size):
        place = values[i] * inverse
        floor = np.floor(place)
        if not 0 <= floor - first < size:
            missed[count] = i
            count += 1
            continue
        cell, terms = int(floor - first), powers(place - floor - 0.5)
        if weights is None:
            store(table, cell * MOMENTS, load(table, cell * MOMENTS) + terms)
        else:
            start = cell * (MOMENTS + 1)
            store(table, start, load(table, start) + terms * weights[i])
            table[cell, MOMENTS] += weights[i] * weights[i]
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
