"""Cells: the moments of a sample on a lattice, which is all that a smooth kernel can see of it.

Widths are powers of two and the lattice starts at zero, so a value's cell and its place in it
are exact in float64, and any two sets of cells can be added.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from parzen._engine.jit import compiled, compiled_sum, helper, inlined
from parzen._engine.simd import (
    LANES,
    aligned,
    append,
    floor,
    load,
    load_or,
    powers,
    prefetch,
    repeat,
    scratch,
    store,
    where,
)
from parzen._engine.sorting import join, sort
from parzen._utils.threads import blocks
from parzen._utils.typedefs import Block, FloatArray

MOMENTS = LANES
TABLE_CELLS = 1 << 14  # One megabyte: a table that stays in the processor's cache.
_STREAMS, _BATCH = 8, 32


class Cells(NamedTuple):
    """The occupied cells, in order.

    `moments[j, k]` is Σ w·tᵏ over the values in cell j, for k from 0 to 7, where t is a value's
    distance from the cell's centre, in widths. Weighted cells have a ninth column, Σ w².
    """

    width: float
    lefts: FloatArray
    moments: FloatArray


@helper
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


def fill_table(
    rows: Iterable[Block], width: float, first: float, size: int, weighted: bool, covers: bool
) -> tuple[FloatArray, Cells | None]:
    """Bin values in any order, into a table of the `size` cells from number `first` on.

    Unless it `covers` them all, values beyond the table are sorted instead, so a far outlier costs
    no more than a near one.
    """
    table, far = aligned((size + 1) * (MOMENTS + weighted)), []
    table.fill(0)
    for values, weights in rows:
        missed = None if covers else np.empty((1 + weighted, values.size + LANES))
        count = _add_to_table(values, weights, 1 / width, first, size, table, missed)
        if missed is not None and count:
            far.append((missed[0, :count].copy(), missed[1, :count].copy() if weighted else None))
    return table, from_sorted(*sort(*join(far)), width) if far else None


def from_tables(
    parts: Sequence[tuple[FloatArray, Cells | None]], width: float, first: float, size: int
) -> Cells:
    """Add up what `fill_table` gave for each part of a sample."""
    table = parts[0][0]
    for more, _ in parts[1:]:
        table += more
    within = Cells(width, *occupied_rows(table, table.size // (size + 1), width, first, size))
    return merge([within, *(far for _, far in parts if far)], width)


def merge(parts: Sequence[Cells], width: float, loose: Sequence[Block] = ()) -> Cells:
    """Add sets of cells, and `loose` sorted values, on a lattice at least as wide as theirs.

    The result is what binning all the values there would give. All are weighted, or none is.
    """
    if not parts:
        return merge([from_sorted(*block, width) for block in loose], width)
    if len(parts) == 1 and parts[0].width == width and not loose:
        return parts[0]
    lefts = np.concatenate([part.lefts for part in parts] + [values for values, _ in loose])
    lefts.sort(kind="stable")  # Which merges the sorted runs.
    lefts = lefts[: count_cells(lefts, width, lefts)].copy()
    moments = np.zeros((lefts.size, parts[0].moments.shape[1]))
    binned = (  # A block at a time, for a lone value's cell is nine times its size.
        from_sorted(values[block], None if weights is None else weights[block], width)
        for values, weights in loose
        for block in blocks(slice(0, values.size))
    )
    for part in itertools.chain(parts, binned):
        _add_cells(part.lefts, part.moments, part.width, lefts, moments, width)
    return Cells(width, lefts, moments)


def coarsen(cells: Cells, width: float) -> Cells:
    return merge([cells], width)


def two_points(cells: Cells) -> tuple[FloatArray, FloatArray]:
    """Positions and weights, a row for each cell, that keep its moments up to the third.

    This is Gauss's two-point rule, and it recovers a cell of one or two values.
    """
    mass, first, second, third = cells.moments.T[:4]
    middle, half_gap, tilt = gauss_pair(first / mass, second / mass, third / mass)
    offsets = np.stack([middle - half_gap, middle + half_gap], axis=1).clip(-0.5, 0.5)
    shares = np.stack([1 + tilt, 1 - tilt], axis=1) / 2
    return cells.lefts[:, None] + (offsets + 0.5) * cells.width, shares * mass[:, None]


@helper
def gauss_pair(mean: Any, second: Any, third: Any) -> tuple[Any, Any, Any]:
    """Two points with these moments, as `(middle, half_gap, tilt)`, for one cell or for arrays.

    The lower point has (1 + tilt) / 2 of the weight.
    """
    variance = second - mean * mean
    resolved = 1.0 * (variance > 1e-11)  # Below this, rounding decides the skewness.
    variance, skew = variance * resolved, third - mean * (3 * second - 2 * mean * mean)
    lean = skew * resolved / (2 * variance + (1 - resolved))
    half_gap = np.sqrt(variance + lean * lean)
    return mean + lean, half_gap, lean / (half_gap + (1 - resolved))


@compiled
def bin_compact(
    values: FloatArray, weights: FloatArray | None, width: float, low: float, high: float
) -> tuple[FloatArray, FloatArray]:
    """The cells' lefts and moments, from one table that spans the values' range, `low` to `high`.

    There are no cells if that table would be too long to pay.
    """
    inverse, columns = 1 / width, MOMENTS if weights is None else MOMENTS + 1
    first, last = np.floor(low * inverse), np.floor(high * inverse)
    short = last - first < 4096 + 2 * values.size and last - first < TABLE_CELLS
    size = int(last - first) + 1 if short and first > -(2.0**52) and last < 2.0**52 else 0
    table = scratch((size + 2) * columns, np.float64)
    if size:
        for i in range(0, (size + 1) * columns, LANES):
            store(table, i, repeat(0.0))
        _add_to_table(values, weights, inverse, first, size, table, None)
    return occupied_rows(table, columns, width, first, size)


@inlined
def occupied_rows(
    table: FloatArray, columns: int, width: float, first: float, size: int
) -> tuple[FloatArray, FloatArray]:
    """The lefts and moments in a flat table of the `size` cells from number `first` on."""
    rows, count = scratch(size, np.int64), 0
    for row in range(size):
        rows[np.uint64(count)] = row
        count += table[np.uint64(row * columns)] > 0
    lefts, moments = np.empty(count), np.empty((count, columns))
    for cell in range(count):
        lefts[cell], at = (first + rows[cell]) * width, rows[cell] * columns
        store(moments, cell * columns, load(table, at))
        if columns > MOMENTS:
            moments[cell, MOMENTS] = table[at + MOMENTS]
    return lefts, moments


@compiled_sum
def _add_runs(
    values: FloatArray,
    weights: FloatArray | None,
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
) -> int:
    """Count the occupied cells, and fill as many as there is room for."""
    cell, start, inverse, u = 0, 0, 1 / width, np.uint64
    while start < values.size:
        left = left_edge(values[u(start)], width, inverse)
        right, stop, stride = left + width, start + 1, 1
        while stride:  # Gallop to the cell's end.
            ahead = values[u(min(stop + stride, values.size) - 1)]
            if stop + stride <= values.size and (ahead < right or ahead == left):
                stop, stride = stop + stride, 2 * stride
            else:
                stride >>= 2 if stride > 2 else 1
        if cell < lefts.size:
            m0 = m1 = m2 = m3 = m4 = m5 = m6 = m7 = squares = 0.0
            for i in range(u(start), u(stop)):
                w, t = (
                    1.0 if weights is None else weights[i],
                    _scaled(values[i], left, inverse) - 0.5,
                )
                w1, w2, w3, t4 = w * t, w * t * t, w * t * t * t, (t * t) * (t * t)
                m0, m1, m2, m3, squares = m0 + w, m1 + w1, m2 + w2, m3 + w3, squares + w * w
                m4, m5, m6, m7 = m4 + w * t4, m5 + w1 * t4, m6 + w2 * t4, m7 + w3 * t4
            lefts[cell], row = left, moments[cell]
            row[0], row[1], row[2], row[3] = m0, m1, m2, m3
            row[4], row[5], row[6], row[7] = m4, m5, m6, m7
            if weights is not None:
                row[MOMENTS] = squares
        cell, start = cell + 1, stop
    return cell


@helper
def _scaled(value: float, origin: float, scale: float) -> float:
    """A function of its own, so that a sum which calls it cannot reorder these two steps."""
    return (value - origin) * scale


@helper
def left_edge(value: float, width: float, inverse: float) -> float:
    """The left edge of a value's cell. From 2⁵² widths on, every float is such an edge."""
    place = value * inverse
    return np.floor(place) * width if abs(place) < 2.0**52 else value


@compiled
def count_cells(places: FloatArray, width: float, lefts: FloatArray | None) -> int:
    """How many cells sorted `places` fall in. Their edges go to `lefts`, which may be `places`."""
    count, last, inverse = 0, math.nan, 1 / width
    for place in places:
        left = left_edge(place, width, inverse)
        if lefts is not None:
            lefts[np.uint64(count)] = left
        count, last = count + (left != last), left
    return count


@compiled
def _add_to_table(
    values: FloatArray,
    weights: FloatArray | None,
    inverse: float,
    first: float,
    size: int,
    table: FloatArray,
    missed: FloatArray | None,
) -> int:
    """Add values to a flat table of `size` cells, and those beyond it to one more.

    `missed` gets a row of those values, and one of their weights.
    Returns their number.
    """
    # Distant stretches take turns. Neighbours in nearly sorted data share a cell, and each would
    # have to wait for the one before.
    stretch, count, u = -(-values.size // (_STREAMS * LANES)) * LANES, 0, np.uint64
    columns, batch = MOMENTS if weights is None else MOMENTS + 1, _STREAMS * _BATCH
    past = (first + size) / inverse
    work = scratch(3 * batch, np.float64)  # Each value's cell; its offset there; its weight.
    for start in range(0, stretch, _BATCH):
        turns = stretch - start if stretch - start < _BATCH else _BATCH
        for stream in range(_STREAMS):
            for i in range(0, turns, LANES):
                row, item = stream * stretch + start + i, stream * _BATCH + i
                x = load_or(values, row, past if missed is None else np.nan)
                place = x * inverse
                cell = floor(place) - first
                if missed is not None:
                    cell = where((cell >= 0.0) & (cell < float(size)), cell, repeat(float(size)))
                # Adding 2⁵² puts a whole number into the float's last bits.
                store(work, item, cell * float(columns) + 2.0**52)
                store(work, batch + item, place - floor(place) - 0.5)
                if weights is not None:
                    store(work, 2 * batch + item, load_or(weights, row, 0.0))
                if missed is not None:
                    beyond = (cell >= float(size)) & (x <= x)
                    if weights is not None:
                        append(
                            missed, missed.shape[1] + count, load(work, 2 * batch + item), beyond
                        )
                    count += append(missed, count, x, beyond)
        for i in range(turns):
            prefetch(values, (i & _STREAMS - 1) * stretch + start + 3 * _BATCH + (i & -_STREAMS))
            for stream in range(_STREAMS):
                at = int(np.float64(work[u(stream * _BATCH + i)]).view(np.int64)) & 0xFFFF_FFFF
                terms = powers(work[u(batch + stream * _BATCH + i)])
                if weights is not None:
                    weight = work[u(2 * batch + stream * _BATCH + i)]
                    terms = terms * weight
                    table[u(at + MOMENTS)] += weight * weight
                store(table, at, load(table, at) + terms)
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
    row, ratio, target, columns = np.empty(MOMENTS), width / wide, 0, moments.shape[1]
    for cell in range(lefts.size):
        while target + 1 < wide_lefts.size and wide_lefts[target + 1] <= lefts[cell]:
            target += 1
        store(row, 0, load(moments, cell * columns))
        if ratio < 1:  # The moments of ratio·t + shift, by Pascal's triangle.
            shift = (lefts[cell] - wide_lefts[target]) / wide + (ratio - 1) / 2
            for done in range(MOMENTS - 1):
                for k in range(MOMENTS - 1, done, -1):
                    row[k] = ratio * row[k] + shift * row[k - 1]
        store(wide_moments, target * columns, load(wide_moments, target * columns) + load(row, 0))
        if columns > MOMENTS:
            wide_moments[target, MOMENTS] += moments[cell, MOMENTS]
