"""The Gaussian sum in two dimensions, on a lattice of half a bandwidth.

B-splines spread each row over the nodes near it, the nodes are filtered, and a spline reads them
back. The filter is the Gaussian with the splines divided out, so the three steps together are the
Gaussian, to 5e-5 of its peak. Most of the time goes in storing to the nodes, so a row is spread
over only 4 × 4 of them, by a cubic spline on half cells. The one that reads is of degree 7.

The lattice exists only in tiles that hold rows, and rows too scattered to be worth a tile are
summed one by one. The filtered tiles lie half a tile off the others, so a tile feeds four of them.

Essmann, U. et al. (1995). A smooth particle mesh Ewald method. J. Chem. Phys. 103, 8577–8593.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from parzen._engine import tree
from parzen._engine.gauss import count_below
from parzen._engine.jit import compiled, frozen, helper, inlined
from parzen._engine.simd import (
    LANES,
    add_four,
    aligned,
    aligned_zeros,
    columns,
    highest,
    load,
    maximum,
    prefetch,
    read_only,
    repeat,
    store,
)
from parzen._engine.spline import WEIGHTS, read
from parzen._utils.threads import BLOCK, map_spans
from parzen._utils.typedefs import FloatArray, IntArray

Frame = tuple[float, float, float, float, float]  # An origin, and a triangular map to cells.

FAINT = 1e-7  # A smaller sum may lack a visible part, from rows beyond the reach.
REACH = 6.5  # In bandwidths.
_PER_BANDWIDTH = 2
_TILE = 32  # Cells along a side.
_SIDE = _TILE + LANES  # Nodes along a side: a tile holds all that its cells touch.
_FINE = 2 * _TILE + LANES  # The same for half cells; and the nodes of two filtered tiles.
_TAPS = 13  # The filter's reach, in cells.
_LEAD = _TILE // 2  # By so many cells, the filtered tiles start earlier.
_EDGE = 2.0**26  # In cells. Further from the origin, rounding would move a row.
_OFF = -1  # The key of everywhere beyond the edge.
_SLOTS = 1024  # Of the cache of recent tiles.
_BATCH = 256
_CROWDED = 256  # So many rows always get a tile.
_FED = np.array([0, 1, 1 << 32, (1 << 32) + 1])  # From a tile's key to those that it feeds.


def _filter() -> FloatArray:
    """Along one axis, the matrix from a tile's nodes to those of two filtered tiles.

    It is the inverse Fourier transform of Gaussian / splines, which is 1e-10 at the last frequency.
    """
    step, sd = 0.1, _PER_BANDWIDTH
    omega = step * np.arange(-44, 45)
    cycles = omega / (2 * np.pi)
    splines = np.sinc(cycles) ** LANES * np.sinc(cycles / 2) ** 4
    spectrum = np.exp(-0.5 * (sd * omega) ** 2) / splines * step * sd / math.sqrt(2 * math.pi)
    nodes = (np.arange(_FINE) - 1) / 2  # In cells from the tile's start.
    filtered = np.arange(_FINE) - 3 - _LEAD
    gaps, places = np.unique(np.abs(filtered[:, None] - nodes), return_inverse=True)
    taps = np.maximum(np.cos(np.outer(gaps, omega)) @ spectrum, 0) * (gaps <= _TAPS)
    return np.reshape(taps[places], (_FINE, _FINE))


_FILTER = _filter()
_ROWS = np.arange(_FINE) * _FINE
# Row k has the factors of sᵏ in the cubic spline's four weights, at s from a half cell's edge.
_CUBIC = np.tile(np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6, 2)


class Lattice(NamedTuple):
    frame: Frame
    keys: IntArray  # Of the filtered tiles, in order.
    nodes: FloatArray
    scattered: tree.Tree | None  # The rows that have no tile.


def middle(columns: FloatArray) -> FloatArray:
    """A point among the bulk of the rows."""
    some = columns[:, :: columns.shape[1] // 256 + 1]
    return np.sort(some)[:, some.shape[1] // 2]


def build(columns: FloatArray, weights: FloatArray | None, whiten: FloatArray) -> Lattice:
    """Prepare the sum."""
    (a, _), (b, c) = (_PER_BANDWIDTH * whiten).tolist()
    (x, y), frame = columns, (*middle(columns).tolist(), a, b, c)
    weight = float(x.size if weights is None else weights.sum())

    def spread(rows: slice | IntArray, most: int) -> tuple[IntArray, FloatArray, IntArray]:
        part = None if weights is None else frozen(weights[rows])
        return _spread(frozen(x[rows]), frozen(y[rows]), part, frame, most)

    def spread_span(span: slice) -> tuple[IntArray, FloatArray, IntArray]:
        keys, tiles, left = spread(span, 64 + (span.stop - span.start) // 2048)
        left[:, 0] += span.start
        return keys, tiles, left

    # Tiles go to the first comers and then to crowds, so that memory follows the number of rows.
    parts = map_spans(
        spread_span, x.size, max(BLOCK // 4, x.size // (2 if x.size < 16 * BLOCK else 8))
    )
    left, wanted = np.concatenate([part[2] for part in parts]).T
    if left.size >= _CROWDED:
        keys, places, counts = np.unique(wanted, return_inverse=True, return_counts=True)
        crowds = (counts >= _CROWDED) & (keys != _OFF)
        parts.append(spread(left[crowds[places]], int(crowds.sum())))
        left = left[~crowds[places]]

    fed = np.unique(np.concatenate([part[0] for part in parts])[:, None] + _FED)
    nodes = aligned_zeros(fed.size * _SIDE, _SIDE)
    none = parts[0][0][:0], *parts[0][1:]
    for (keys, tiles, _), (later_keys, later, _) in itertools.pairwise([*parts, none]):
        _smooth(keys, tiles, later_keys, later, 1 / weight, fed, nodes)
    if not left.size:
        return Lattice(frame, fed, nodes, None)
    shares = (np.ones(left.size) if weights is None else weights[left]) / weight
    return Lattice(frame, fed, nodes, tree.grow(columns[:, left], shares, whiten))


def evaluate(
    lattice: Lattice, x: FloatArray, y: FloatArray, scale: float = 1.0, crossed: bool = False
) -> FloatArray:
    """scale·Σ shareᵢ·exp(−|whiten·(point − rowᵢ)|²/2) at (x[i], y[i]), or crossed (x[i], y[j])."""
    frame, keys, nodes, scattered = lattice
    x, y, each = frozen(x), frozen(y), y.size if crossed else 1
    out = np.empty((x.size, each) if crossed else x.size)

    def fill(span: slice) -> None:
        along = y if crossed else y[span]
        _read(x[span], along, crossed, frame, keys, nodes, scale, out[span].ravel())

    map_spans(fill, x.size, BLOCK // (each + 4) + 1)  # Each x costs about four points.
    if scattered is not None:
        points = frozen(np.stack(np.broadcast_arrays(x[:, None] if crossed else x, y), -1))
        out += scale * np.exp(tree.log_sum(scattered, points.reshape(-1, 2), REACH)).reshape(
            out.shape
        )
    return out


# Without fused operations, a point's place is the same on a grid or alone.
@register_jitable(fastmath=False)
def _locate(
    x: float, y: float, frame: Frame, parts: int, shift: int
) -> tuple[Any, Any, Any, float, float]:
    """A point's tile, its cell there, and its place in that.

    Cells are cut into `parts` each way, and tiles start `shift` cells early.
    """
    u = parts * frame[2] * (x - frame[0])
    v = parts * frame[3] * (x - frame[0]) + parts * frame[4] * (y - frame[1])
    # Adding 2⁵² puts a whole number into the float's last bits.
    start, side = 2.0**52 + parts * (2 * _EDGE + shift), parts * _TILE
    i = np.float64(np.floor(u) + start).view(np.int64) & 0xFFFF_FFFF
    j = np.float64(np.floor(v) + start).view(np.int64) & 0xFFFF_FFFF
    key = i // side << 32 | j // side if abs(u) + abs(v) < parts * _EDGE else _OFF
    return key, i & side - 1, j & side - 1, u - np.floor(u), v - np.floor(v)


@helper
def _slot(key: int) -> np.uint64:
    return np.uint64((key >> 27) + key & _SLOTS - 1)


@helper
def _position(keys: IntArray, key: int) -> int:
    """Where `key` is among unsorted `keys`, or else their number."""
    k = 0
    while k < keys.size and keys[k] != key:
        k += 1
    return k


@inlined
def _stencil(table: FloatArray, degree: int, place: float) -> Any:
    """The weights of a spline's nodes, from a row of factors for each power of the place."""
    weights = load(table, degree * LANES)
    for power in range(degree - 1, -1, -1):
        weights = weights * place + load(table, power * LANES)
    return weights


@compiled
def _spread(
    x: FloatArray, y: FloatArray, weights: FloatArray | None, frame: Frame, most: int
) -> tuple[IntArray, FloatArray, IntArray]:
    """Up to `most` tiles with their keys, and the position and key of each row left without one.

    A tile has a row for each y.
    """
    keys, count, u = np.empty(most, np.int64), 0, np.uint64
    tiles = aligned((most + 1) * _FINE * _FINE).reshape(most + 1, _FINE * _FINE)
    tiles[0] = 0.0  # Rows without a tile are added here.
    recent, starts = np.zeros(_SLOTS, np.int64), np.zeros(_SLOTS, np.int64)
    left, missed = np.empty((_BATCH, 2), np.int64), 0
    wanted, nodes, places = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64), aligned(_BATCH)
    down = aligned(4 * _BATCH)
    for first in range(0, x.size, _BATCH):
        size = min(_BATCH, x.size - first)
        if missed + size > len(left):
            left = np.concatenate((left, left))
        for i in range(size):
            wanted[i], column, row, places[i], s = _locate(
                x[u(first + i)], y[u(first + i)], frame, 2, 0
            )
            nodes[i], down[i] = row * _FINE + column, s
        for i in range(size):
            w, s = 1.0 if weights is None else weights[u(first + i)], down[i]
            for k in range(4):
                terms = (_CUBIC[3, k] * s + _CUBIC[2, k]) * s + _CUBIC[1, k]
                down[u(k * _BATCH + i)] = w * (terms * s + _CUBIC[0, k])
        for i in range(size):
            key, slot = wanted[i], _slot(wanted[i])
            prefetch(x, first + _BATCH + i)
            prefetch(y, first + _BATCH + i)
            if recent[slot] != key:
                k = _position(keys[:count], key)
                if k == count and count < most and key != _OFF:
                    keys[count], tiles[count + 1], count = key, 0.0, count + 1
                recent[slot], starts[slot] = key, (k + 1) * _FINE * _FINE if k < count else 0
            if not starts[slot]:
                left[missed, 0], left[missed, 1], missed = first + i, key, missed + 1
            across, at = _stencil(_CUBIC, 3, places[i]), starts[slot] + nodes[i]
            for k in range(4):
                add_four(tiles, at + k * _FINE, across * down[u(k * _BATCH + i)])
    return keys[:count], tiles[1 : count + 1], left[:missed]


@compiled
def _smooth(
    keys: IntArray,
    tiles: FloatArray,
    later_keys: IntArray,
    later: FloatArray,
    scale: float,
    fed: Any,
    nodes: FloatArray,
) -> None:
    """Filter each tile along y and then along x, and add it to the four that it feeds.

    One that comes again among the `later` tiles is only added to that.
    """
    spare = aligned(_FINE * _FINE)
    for tile in range(keys.size):
        own, again = tiles[tile], _position(later_keys, keys[tile])
        if again < later_keys.size:
            for i in range(own.size):
                later[again, i] += own[i]
            continue
        _filter_rows(own, spare, scale)
        for i in range(0, _FINE, LANES):
            for j in range(0, _FINE, LANES):
                for k, column in enumerate(columns(spare, _ROWS, i, j)):
                    store(own, (j + k) * _FINE + i, column)
        _filter_rows(own, spare, 1.0)
        for k in range(4):
            to = count_below(fed, keys[tile] + _FED[k], 0) * _SIDE * _SIDE
            for i in range(_SIDE):
                for j in range(0, _SIDE, LANES):
                    part = load(spare, (k // 2 * _TILE + i) * _FINE + k % 2 * _TILE + j)
                    store(nodes, to + i * _SIDE + j, load(nodes, to + i * _SIDE + j) + part)


@helper
def _filter_rows(tile: FloatArray, out: FloatArray, scale: float) -> None:
    """Each of the tile's rows that holds anything is added to those within the filter's reach."""
    used, count = np.empty(_FINE + 1, np.int64), 0
    for i in range(_FINE):
        most = repeat(0.0)
        for j in range(0, _FINE, LANES):
            most = maximum(most, load(tile, i * _FINE + j))
        used[np.uint64(count)] = i
        count += highest(most) > 0
    low = high = 0
    used[count] = 1 << 30
    for i in range(_FINE):
        centre = 2 * (i - 3 - _LEAD) + 1
        while used[np.uint64(low)] < centre - 2 * _TAPS:
            low += 1
        while used[np.uint64(high)] <= centre + 2 * _TAPS:
            high += 1
        a = b = c = d = e = f = g = h = z = repeat(0.0)  # Nine sums do not wait for each other.
        for k in range(low, high):
            tap, at = _FILTER[i, np.uint64(used[np.uint64(k)])], used[np.uint64(k)] * _FINE
            a, b, c = (
                a + load(tile, at) * tap,
                b + load(tile, at + 8) * tap,
                c + load(tile, at + 16) * tap,
            )
            d, e, f = (
                d + load(tile, at + 24) * tap,
                e + load(tile, at + 32) * tap,
                f + load(tile, at + 40) * tap,
            )
            g, h, z = (
                g + load(tile, at + 48) * tap,
                h + load(tile, at + 56) * tap,
                z + load(tile, at + 64) * tap,
            )
        for k, sums in enumerate((a, b, c, d, e, f, g, h, z)):
            store(out, i * _FINE + k * LANES, sums * scale)


@compiled
def _read(
    x: FloatArray,
    y: FloatArray,
    crossed: bool,
    frame: Frame,
    keys: IntArray,
    nodes: FloatArray,
    scale: float,
    out: FloatArray,
) -> None:
    """Blend a tile's rows into a line at each x, which all the points with that x then read."""
    recent, wanted, u = np.zeros((_SLOTS, 2), np.int64), np.empty(_BATCH, np.int64), np.uint64
    starts, rows = np.zeros(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    downs, places, weights = aligned(_BATCH), aligned(_BATCH), aligned(LANES)
    lines, same = aligned((_BATCH + 1) * _SIDE), aligned(_BATCH)
    lines[:_SIDE] = 0.0  # For points that have no tile.
    for i in range(x.size if crossed else 1):
        same[: y.size] = x[i] if crossed else 0.0
        for first in range(0, y.size, _BATCH):
            xs, ys = read_only(same) if crossed else x[first:], y[first:]
            size, used, last, line = min(_BATCH, y.size - first), _SIDE, 0, 0
            for j in range(size):
                wanted[j], rows[j], starts[j], s, t = _locate(xs[j], ys[j], frame, 1, _LEAD)
                downs[j], places[j] = s - 0.5, t - 0.5
            for j in range(size):
                key = wanted[j]
                if key != last:
                    last, slot, line = key if crossed else 0, _slot(key), 0
                    if recent[slot, 0] != key:
                        k = count_below(keys, key, 0)
                        recent[slot, 0] = key
                        recent[slot, 1] = k if k < keys.size and keys[k] == key else -1
                    if recent[slot, 1] >= 0:
                        store(weights, 0, _stencil(WEIGHTS, 7, downs[j]))
                        low, high = (0, _SIDE) if crossed else (starts[j], starts[j] + 1)
                        corner, line = (recent[slot, 1] * _SIDE + rows[j]) * _SIDE, used - low
                        for column in range(low, high, LANES):
                            sums = repeat(0.0)
                            for k in range(LANES):
                                sums = sums + load(nodes, corner + k * _SIDE + column) * weights[k]
                            store(lines, used, sums)
                            used += LANES
                starts[j] += line
            for j in range(size, size + -size % LANES):
                starts[j] = 0
            for j in range(0, size, LANES):
                heights = read(columns(lines, starts, j, 0), load(places, j))
                store(places, j, maximum(repeat(0.0), heights) * scale)
            for j in range(size):
                out[u(i * y.size + first + j)] = places[j]
