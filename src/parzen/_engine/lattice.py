"""The Gaussian sum in two dimensions, on a lattice of half a bandwidth.

B-splines spread each row over the nodes near it, the nodes are filtered, and a spline reads them
back. The filter is the Gaussian with the splines divided out, so the three steps together are the
Gaussian, to 3e-5 of its peak. Most of the time goes in storing to the nodes, so a row is spread
over only 4 × 8 of them: a cubic spline on half cells down, and one of degree 7 across.

The lattice exists only in tiles that hold rows, and rows too scattered to be worth a tile are
summed one by one. The filtered tiles lie half a tile off the others, so a tile feeds four of them.

Essmann, U. et al. (1995). A smooth particle mesh Ewald method. J. Chem. Phys. 103, 8577–8593.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from parzen._engine import tree
from parzen._engine.gauss import count_below
from parzen._engine.jit import compiled, frozen, helper
from parzen._engine.simd import LANES, aligned, aligned_zeros, load, repeat, store, total
from parzen._engine.spline import WEIGHTS
from parzen._utils.threads import BLOCK, map_spans
from parzen._utils.typedefs import FloatArray, IntArray

Frame = tuple[float, float, float, float, float]  # An origin, and a triangular map to cells.

FAINT = 1e-7  # A smaller sum may lack a visible part, from rows beyond the reach.
REACH = 6.5  # In bandwidths.
_PER_BANDWIDTH = 2
_TILE = 32  # Cells along a side.
_SIDE = _TILE + LANES  # Nodes along a side: a tile holds all that its cells touch.
_DEPTH = 2 * _TILE + 3  # The same for half cells and the cubic spline.
_TAPS = 13  # The filter's reach, in cells.
_LEAD = _TILE // 2  # By so many cells, the filtered tiles start earlier.
_EDGE = 2.0**26  # In cells. Further from the origin, rounding would move a row.
_OFF = -1  # The key of everywhere beyond the edge.
_SLOTS = 1024  # Of the cache of recent tiles.
_BATCH = 256
_CROWDED = 256  # So many rows always get a tile.
_FED = np.array([0, 1, 1 << 32, (1 << 32) + 1])  # From a tile's key to those that it feeds.


def _filter(count: int, spacing: float, order: int) -> FloatArray:
    """Along one axis, the matrix from a tile's `count` nodes to those of two filtered tiles.

    It is the inverse Fourier transform of Gaussian / splines, which is 1e-10 at the last frequency.
    """
    step, sd = 0.1, _PER_BANDWIDTH
    omega = step * np.arange(-44, 45)
    cycles = omega / (2 * np.pi)
    splines = np.sinc(cycles) ** LANES * np.sinc(spacing * cycles) ** order
    spectrum = np.exp(-0.5 * (sd * omega) ** 2) / splines * step * sd / math.sqrt(2 * math.pi)
    nodes = spacing * (np.arange(count) - (order // 2 - 1))  # In cells from the tile's start.
    filtered = np.arange(_TILE + _SIDE) - 3 - _LEAD
    gaps, places = np.unique(np.abs(filtered[:, None] - nodes), return_inverse=True)
    taps = np.maximum(np.cos(np.outer(gaps, omega)) @ spectrum, 0) * (gaps <= _TAPS)
    return np.reshape(taps[places], (filtered.size, count))


_DOWN = _filter(_DEPTH, 0.5, 4)
_BOTH = _filter(_SIDE, 1.0, LANES).T
_ACROSS = np.array([_BOTH[:, :_SIDE], _BOTH[:, _TILE:]])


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
    parts = map_spans(spread_span, x.size, max(2 * BLOCK, x.size // 8))
    left, wanted = np.concatenate([part[2] for part in parts]).T
    if left.size >= _CROWDED:
        keys, places, counts = np.unique(wanted, return_inverse=True, return_counts=True)
        crowds = (counts >= _CROWDED) & (keys != _OFF)
        parts.append(spread(left[crowds[places]], int(crowds.sum())))
        left = left[~crowds[places]]

    fed = np.unique(np.concatenate([part[0] for part in parts])[:, None] + _FED)
    nodes = aligned_zeros(fed.size * _SIDE, _SIDE)
    for keys, tiles, _ in parts:
        _smooth(keys, tiles, 1 / weight, fed, nodes)
    if not left.size:
        return Lattice(frame, fed, nodes, None)
    shares = (np.ones(left.size) if weights is None else weights[left]) / weight
    return Lattice(frame, fed, nodes, tree.grow(columns[:, left], shares, whiten))


def evaluate(lattice: Lattice, x: FloatArray, y: FloatArray) -> FloatArray:
    """Σ shareᵢ·exp(−|whiten·(point − rowᵢ)|²/2) at (x[i], y[i, j]), or at (x[i], y[0, j])."""
    frame, keys, nodes, scattered = lattice
    x, y, out = frozen(x), frozen(y), np.empty((x.size, y.shape[1]))

    def read(span: slice) -> None:
        _read(x[span], y[span] if len(y) > 1 else y, frame, keys, nodes, out[span])

    map_spans(read, x.size, BLOCK // (y.shape[1] + 4) + 1)  # Each x costs about four points.
    if scattered is not None:
        points = frozen(np.stack(np.broadcast_arrays(x[:, None], y), -1).reshape(-1, 2))
        out += np.exp(tree.log_sum(scattered, points, REACH)).reshape(out.shape)
    return out


# Without fused operations, a point's place is the same on a grid or alone.
@register_jitable(fastmath=False)
def _locate(x: float, y: float, frame: Frame, shift: int) -> tuple[Any, Any, Any, float, float]:
    """A point's tile, its cell there, and its place in that. Tiles start `shift` cells early."""
    u = frame[2] * (x - frame[0])
    v = frame[3] * (x - frame[0]) + frame[4] * (y - frame[1])
    inside = abs(u) + abs(v) < _EDGE
    u, v = u if inside else 0.0, v if inside else 0.0
    start, side = 2 * _EDGE + shift, np.uint64(_TILE)
    i, j = np.uint64(np.floor(u) + start), np.uint64(np.floor(v) + start)
    key = np.int64(i // side << np.uint64(32) | j // side) if inside else _OFF
    return key, np.int64(i % side), np.int64(j % side), u - np.floor(u), v - np.floor(v)


@helper
def _slot(key: int) -> np.uint64:
    return np.uint64((key >> 32) * 37 + key & _SLOTS - 1)


@helper
def _stencil(place: float) -> Any:
    """The weights of eight nodes, at a place from the cell's centre."""
    weights = load(WEIGHTS, 7 * LANES)
    for power in range(6, -1, -1):
        weights = weights * place + load(WEIGHTS, power * LANES)
    return weights


@compiled
def _spread(
    x: FloatArray, y: FloatArray, weights: FloatArray | None, frame: Frame, most: int
) -> tuple[IntArray, FloatArray, IntArray]:
    """Up to `most` tiles with their keys, and the position and key of each row left without one."""
    keys, tiles, count = np.empty(most, np.int64), np.empty((most + 1, _DEPTH, _SIDE)), 0
    tiles[0] = 0.0  # Rows without a tile are added here, which spares a branch.
    recent, starts, u = np.zeros(_SLOTS, np.int64), np.zeros(_SLOTS, np.int64), np.uint64
    left, missed = np.empty((_BATCH, 2), np.int64), 0
    wanted, slots = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.uint64)
    nodes, halves, places = np.empty(_BATCH, np.int64), aligned(_BATCH), aligned(_BATCH)
    down = aligned(4 * _BATCH).reshape(4, _BATCH)
    for first in range(0, x.size, _BATCH):
        size = min(_BATCH, x.size - first)
        if missed + size > len(left):
            left = np.concatenate((left, left))
        for i in range(size):
            key, row, column, s, t = _locate(x[u(first + i)], y[u(first + i)], frame, 0)
            wanted[i], slots[i] = key, _slot(key)
            nodes[i] = (2 * row + (s >= 0.5)) * _SIDE + column
            halves[i], places[i] = 2 * s - np.floor(2 * s), t - 0.5
        for i in range(size):  # The cubic spline's four weights.
            sixth, s = (1.0 if weights is None else weights[u(first + i)]) / 6, halves[i]
            r = 1 - s
            down[0, i], down[1, i] = sixth * r**3, sixth * (4 - 3 * s * s * (1 + r))
            down[3, i], down[2, i] = sixth * s**3, sixth * (4 - 3 * r * r * (1 + s))
        for i in range(size):
            key, slot = wanted[i], slots[i]
            if recent[slot] != key:
                k = 0
                while k < count and keys[k] != key:
                    k += 1
                if k == count and count < most and key != _OFF:
                    keys[count], tiles[count + 1], count = key, 0.0, count + 1
                recent[slot], starts[slot] = key, (k + 1) * _DEPTH * _SIDE if k < count else 0
            start = starts[slot]
            nodes[i] += start
            if not start:
                left[missed, 0], left[missed, 1], missed = first + i, key, missed + 1
        for i in range(size):
            across, at = _stencil(places[i]), nodes[i]
            for k in range(4):
                store(tiles, at + k * _SIDE, load(tiles, at + k * _SIDE) + across * down[k, i])
    return keys[:count], tiles[1 : count + 1], left[:missed]


@compiled
def _smooth(keys: IntArray, tiles: FloatArray, scale: float, fed: Any, nodes: FloatArray) -> None:
    """Filter each tile down and then across, and add it to the four that it feeds."""
    line = aligned(_SIDE)
    for tile in range(keys.size):
        top, bottom, left, right = _used(tiles[tile])
        for i in range(_TILE + _SIDE):
            # The filter is a band, so only the nodes within its reach of this line matter.
            centre = 2 * (i - 3 - _LEAD) + 1
            low, high = max(top, centre - 2 * _TAPS), min(bottom, centre + 2 * _TAPS + 1)
            if low >= high:
                continue
            line[:] = 0.0
            _add_rows(_DOWN[i], tiles[tile], low, high, line, 0)
            for j in range(_SIDE):
                line[j] *= scale
            for k in range(4):
                row = i - k // 2 * _TILE
                if 0 <= row < _SIDE:
                    to = (count_below(fed, keys[tile] + _FED[k], 0) * _SIDE + row) * _SIDE
                    _add_rows(line, _ACROSS[k % 2], left, right, nodes, to)


@helper
def _used(tile: FloatArray) -> tuple[int, int, int, int]:
    """The first and past the last row of a tile that holds anything, and likewise column."""
    top, bottom, left, right = _DEPTH, 0, _SIDE, 0
    for i in range(_DEPTH):
        for j in range(0, _SIDE, LANES):
            if total(load(tile, i * _SIDE + j)):
                top, bottom, left, right = min(top, i), i + 1, min(left, j), max(right, j + LANES)
    return top, bottom, left, right


@helper
def _add_rows(
    factors: FloatArray, matrix: FloatArray, low: int, high: int, out: FloatArray, to: int
) -> None:
    """Add rows of five vectors, each times its factor. The five sums do not wait for each other."""
    a = b = c = d = e = repeat(0.0)
    for k in range(low, high):
        factor, i = factors[np.uint64(k)], k * _SIDE
        a, b = a + load(matrix, i) * factor, b + load(matrix, i + LANES) * factor
        c, d = c + load(matrix, i + 2 * LANES) * factor, d + load(matrix, i + 3 * LANES) * factor
        e = e + load(matrix, i + 4 * LANES) * factor
    for k, sums in enumerate((a, b, c, d, e)):
        store(out, to + k * LANES, load(out, to + k * LANES) + sums)


@compiled
def _read(
    x: FloatArray, y: FloatArray, frame: Frame, keys: Any, nodes: FloatArray, out: FloatArray
) -> None:
    """Points with one x lie across the same rows of a tile, so those are blended only once."""
    size, u = y.shape[1], np.uint64
    recent, down, line = np.zeros((_SLOTS, 2), np.int64), aligned(LANES), aligned(_SIDE)
    wanted, columns, places = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
    for i in range(x.size):
        along, at, stop = min(i, len(y) - 1), x[i], 0
        for j in range(size):
            wanted[j], _row, columns[j], _s, t = _locate(at, y[along, j], frame, _LEAD)
            places[j] = t - 0.5
        while stop < size:  # A run of points in one tile at a time.
            start, key, slot = stop, wanted[u(stop)], _slot(wanted[u(stop)])
            while stop < size and wanted[u(stop)] == key:
                stop += 1
            if recent[slot, 0] != key:
                k = count_below(keys, key, 0)
                recent[slot, 0] = key
                recent[slot, 1] = k if k < keys.size and keys[k] == key else -1
            if recent[slot, 1] < 0:
                for j in range(start, stop):
                    out[i, u(j)] = 0.0
                continue
            row, column, place = _locate(at, y[along, u(start)], frame, _LEAD)[1:4]
            store(down, 0, _stencil(place - 0.5))
            low, high = (column, column + 1) if size == 1 else (0, _SIDE)
            for first in range(low, high, LANES):
                corner, sums = (recent[slot, 1] * _SIDE + row) * _SIDE + first, repeat(0.0)
                for k in range(LANES):
                    sums = sums + load(nodes, corner + k * _SIDE) * down[k]
                store(line, first, sums)
            for j in range(start, stop):
                height = total(load(line, columns[u(j)]) * _stencil(places[u(j)]))
                out[i, u(j)] = max(height, 0.0)
