"""The Gaussian sum in two dimensions, on a lattice of half a bandwidth.

Each row is spread over 8 × 8 nodes by a B-spline, the nodes are filtered, and the same spline
reads them back. The filter is the Gaussian with both splines divided out, so the three steps
together are the Gaussian, to 1e-5 of its peak. The lattice exists only in tiles that hold
rows, and rows too scattered to be worth a tile are summed one by one.

Essmann, U. et al. (1995). A smooth particle mesh Ewald method. J. Chem. Phys. 103, 8577–8593.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from parzen._engine import tree
from parzen._engine.gauss import count_below
from parzen._engine.jit import compiled, frozen, helper
from parzen._engine.simd import LANES, aligned, load, repeat, store, total
from parzen._engine.spline import WEIGHTS
from parzen._utils.threads import map_spans
from parzen._utils.typedefs import FloatArray, IntArray

Frame = tuple[float, float, float, float, float]  # An origin, and a triangular map to cells.

FAINT = 1e-7  # A smaller sum may lack a visible part, from rows beyond the reach.
REACH = 6.5  # In bandwidths.
_PER_BANDWIDTH = 2
_TILE = 32  # Cells along a side.
_SIDE = _TILE + LANES  # Nodes along a side: a tile holds all that its cells touch.
_TAPS = 10  # On each side of the filter's centre.
_PATCH = 64  # Holds a tile and the taps on both sides, in whole vectors.
_EDGE = 2.0**26  # In cells. Further from the origin, rounding would move a row.
_OFF = -1  # The key of everywhere beyond the edge.
_SLOTS = 1024  # Of the cache of recent tiles.
_BATCH = 512
_CROWDED = 256  # So many rows always get a tile.
_STARTS = _TILE * np.arange(-1, 2)
_NEIGHBOURS = np.array([(i << 32) + j for i in (-1, 0, 1) for j in (-1, 0, 1)])


def _filter() -> FloatArray:
    """The inverse Fourier transform of Gaussian / spline², which is 1e-10 at the last frequency."""
    step, sd = 0.1, _PER_BANDWIDTH
    omega = step * np.arange(-44, 45)
    spectrum = np.exp(-0.5 * (sd * omega) ** 2) / np.sinc(omega / (2 * np.pi)) ** 16
    waves = np.cos(np.outer(np.arange(-_TAPS, _TAPS + 1), omega))
    return np.asarray(np.maximum((waves * spectrum).sum(1), 0) * step * sd / math.sqrt(2 * math.pi))


_FILTER = _filter()


class Lattice(NamedTuple):
    frame: Frame
    keys: IntArray  # Of the tiles, in order.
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

    def spread(rows: Any, most: int) -> tuple[IntArray, FloatArray, IntArray]:
        part = None if weights is None else frozen(weights[rows])
        return _spread(frozen(x[rows]), frozen(y[rows]), part, frame, most)

    def spread_span(span: slice) -> tuple[IntArray, FloatArray, IntArray]:
        keys, tiles, left = spread(span, 64 + (span.stop - span.start) // 2048)
        return keys, tiles, left + np.array([span.start, 0])

    # Tiles go to the first comers and then to crowds, so that memory follows the number of rows.
    parts = map_spans(spread_span, x.size, max(1 << 15, x.size // 8))
    left, wanted = np.concatenate([part[2] for part in parts]).T
    if left.size >= _CROWDED:
        keys, places, counts = np.unique(wanted, return_inverse=True, return_counts=True)
        crowds = (counts >= _CROWDED) & (keys != _OFF)
        parts.append(spread(left[crowds[places]], int(crowds.sum())))
        left = left[~crowds[places]]
    keys, tiles = np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])
    weight, order = float(x.size if weights is None else weights.sum()), keys.argsort(kind="stable")
    used = _used(tiles)
    # Along each axis, whether the filter carries anything to the tile before, the same, and after.
    gets = (used[..., :1] - _TAPS < _STARTS + _SIDE) & (used[..., 1:] + _TAPS > _STARTS)
    gets = (gets[:, 0, :, None] & gets[:, 1, None]).reshape(-1, 9)
    reached = np.unique((keys[:, None] + _NEIGHBOURS)[gets])
    nodes = np.empty((reached.size, _SIDE, _SIDE))

    def smooth(span: slice) -> None:
        _smooth(keys[order], order, tiles, used, 1 / weight, reached[span], nodes[span])

    map_spans(smooth, reached.size, max(24, reached.size // 2))
    if not left.size:
        return Lattice(frame, reached, nodes, None)
    shares = (np.ones(left.size) if weights is None else weights[left]) / weight
    return Lattice(frame, reached, nodes, tree.grow(columns[:, left], shares, whiten))


def evaluate(lattice: Lattice, x: FloatArray, y: FloatArray) -> FloatArray:
    """Σ shareᵢ·exp(−|whiten·(point − rowᵢ)|²/2) at (x[i], y[i, j]), or at (x[i], y[0, j])."""
    frame, keys, nodes, scattered = lattice
    x, y, out = frozen(x), frozen(y), np.empty((x.size, y.shape[1]))

    def read(span: slice) -> None:
        _read(x[span], y[span] if len(y) > 1 else y, frame, keys, nodes, out[span])

    map_spans(read, x.size, max((1 << 15) // y.shape[1], 1))
    if scattered is not None:
        points = frozen(np.stack(np.broadcast_arrays(x[:, None], y), -1).reshape(-1, 2))
        out += np.exp(tree.log_sum(scattered, points, REACH)).reshape(out.shape)
    return out


@register_jitable(
    fastmath=False
)  # Unfused, so that a point's place is the same on a grid or alone.
def _locate(x: float, y: float, frame: Frame) -> tuple[int, int, float, float]:
    """A point's tile, its first node there, and its place within its cell."""
    u = frame[2] * (x - frame[0])
    v = frame[3] * (x - frame[0]) + frame[4] * (y - frame[1])
    inside = abs(u) + abs(v) < _EDGE
    u, v = u if inside else 0.0, v if inside else 0.0
    i, j = np.uint64(np.floor(u) + 2 * _EDGE), np.uint64(np.floor(v) + 2 * _EDGE)
    side = np.uint64(_TILE)
    key = np.int64(i // side << np.uint64(32) | j // side) if inside else _OFF
    node = np.int64(i % side) * _SIDE + np.int64(j % side)
    return key, node, u - np.floor(u) - 0.5, v - np.floor(v) - 0.5  # type: ignore[return-value]


@helper
def _slot(key: int) -> np.uint64:
    return np.uint64((key >> 32) * 37 + key & _SLOTS - 1)


@helper
def _stencil(t: float) -> Any:
    weights = load(WEIGHTS, 7 * LANES)
    for power in range(6, -1, -1):
        weights = weights * t + load(WEIGHTS, power * LANES)
    return weights


@compiled
def _spread(
    x: FloatArray, y: FloatArray, weights: FloatArray | None, frame: Frame, most: int
) -> tuple[IntArray, FloatArray, IntArray]:
    """Up to `most` tiles with their keys, and the position and key of each row left without one."""
    keys, tiles, count = np.empty(most, np.int64), np.empty((most + 1, _SIDE, _SIDE)), 0
    tiles[most] = 0.0  # Rows without a tile are added here, which spares a branch.
    recent, down, u = np.zeros((_SLOTS, 2), np.int64), aligned(LANES), np.uint64
    left, missed = np.empty((_BATCH, 2), np.int64), 0
    found, places = np.empty((2, _BATCH), np.int64), np.empty((2, _BATCH))
    for first in range(0, x.size, _BATCH):
        size = min(_BATCH, x.size - first)
        if missed + size > len(left):
            left = np.concatenate((left, left))
        for i in range(size):
            located = _locate(x[u(first + i)], y[u(first + i)], frame)
            found[0, i], found[1, i], places[0, i], places[1, i] = located
        for i in range(size):
            key, slot = found[0, i], _slot(found[0, i])
            if recent[slot, 0] != key:
                k = 0
                while k < count and keys[k] != key:
                    k += 1
                if k == count and count < most and key != _OFF:
                    keys[count], tiles[count], count = key, 0.0, count + 1
                recent[slot, 0], recent[slot, 1] = key, k if k < count else most
            found[1, i] += recent[slot, 1] * _SIDE * _SIDE
            if recent[slot, 1] == most:
                left[missed, 0], left[missed, 1], missed = first + i, key, missed + 1
        for i in range(size):
            weight = 1.0 if weights is None else weights[u(first + i)]
            across, at = _stencil(places[1, i]) * weight, found[1, i]
            store(down, 0, _stencil(places[0, i]))
            for k in range(LANES):
                store(tiles, at + k * _SIDE, load(tiles, at + k * _SIDE) + across * down[k])
    return keys[:count], tiles[:count], left[:missed]


@compiled
def _used(tiles: FloatArray) -> IntArray:
    """The first and past the last row of each tile that holds anything, and likewise column."""
    used, sums = np.empty((len(tiles), 2, 2), np.int64), np.empty((2, _SIDE))
    for tile in range(len(tiles)):
        sums[:] = 0.0
        for i in range(_SIDE):
            row = repeat(0.0)
            for j in range(0, _SIDE, LANES):
                some = load(tiles, (tile * _SIDE + i) * _SIDE + j)
                store(sums, _SIDE + j, load(sums, _SIDE + j) + some)
                row = row + some
            sums[0, i] = total(row)
        for axis in range(2):
            low, high = _SIDE, 0
            for i in range(_SIDE):
                if sums[axis, i]:
                    low, high = min(low, i), i + 1
            used[tile, axis, 0], used[tile, axis, 1] = low, high
    return used


@compiled
def _smooth(
    keys: Any,
    order: IntArray,
    tiles: FloatArray,
    used: IntArray,
    scale: float,
    reached: IntArray,
    nodes: FloatArray,
) -> None:
    """Filter into the tiles `reached`. The sorted `keys`, which may repeat, are of tiles[order]."""
    patch, half, u = aligned(_PATCH * _PATCH), aligned(_PATCH * _SIDE), np.uint64
    patch[:] = 0.0
    for target in range(reached.size):
        first, last = _PATCH, 0  # The rows of the patch that hold anything.
        for k in range(9):
            key = reached[target] + _NEIGHBOURS[k]
            top, left = (k // 3 - 1) * _TILE + _TAPS, (k % 3 - 1) * _TILE + _TAPS
            for at in range(count_below(keys, key, 0), count_below(keys, key + 1, 0)):
                tile = order[at]
                low, high = max(left + used[tile, 1, 0], 0), min(left + used[tile, 1, 1], _PATCH)
                for i in range(max(top + used[tile, 0, 0], 0), min(top + used[tile, 0, 1], _PATCH)):
                    for j in range(low, high):
                        patch[u(i * _PATCH + j)] += tiles[u(tile), u(i - top), u(j - left)]
                    if low < high:
                        first, last = min(first, i), max(last, i + 1)
        for i in range(first, last):
            _filter_row(patch, i * _PATCH, 1, 0, 2 * _TAPS + 1, half, i * _SIDE, scale)
            for j in range(0, _PATCH, LANES):
                store(patch, i * _PATCH + j, repeat(0.0))
        for i in range(_SIDE):
            low, high = max(first - i, 0), min(last - i, 2 * _TAPS + 1)
            _filter_row(half, i * _SIDE, _SIDE, low, high, nodes, (target * _SIDE + i) * _SIDE, 1.0)


@helper
def _filter_row(
    source: FloatArray, at: int, step: int, low: int, high: int, out: Any, to: int, scale: float
) -> None:
    """Apply some of the taps for a tile's row, whose five vectors do not wait for each other."""
    a = b = c = d = e = repeat(0.0)
    for k in range(low, high):
        tap, i = _FILTER[np.uint64(k)], at + k * step
        a, b = a + load(source, i) * tap, b + load(source, i + LANES) * tap
        c, d = c + load(source, i + 2 * LANES) * tap, d + load(source, i + 3 * LANES) * tap
        e = e + load(source, i + 4 * LANES) * tap
    for k, sums in enumerate((a, b, c, d, e)):
        store(out, to + k * LANES, sums * scale)


@compiled
def _read(
    x: FloatArray, y: FloatArray, frame: Frame, keys: Any, nodes: FloatArray, out: FloatArray
) -> None:
    """Points with one x lie across the same rows of a tile, so those are blended only once."""
    recent, down, line = np.zeros((_SLOTS, 2), np.int64), aligned(LANES), aligned(_SIDE)
    found, places = np.empty((2, y.shape[1]), np.int64), np.empty((2, y.shape[1]))
    for i in range(x.size):
        along, blended, tile = min(i, len(y) - 1), 0, -1
        for j in range(y.shape[1]):
            found[0, j], found[1, j], places[0, j], places[1, j] = _locate(x[i], y[along, j], frame)
        for j in range(y.shape[1]):
            key, node = found[0, j], np.uint64(found[1, j])
            column = np.int64(node % np.uint64(_SIDE))
            if key != blended:
                blended, slot = key, _slot(key)
                if recent[slot, 0] != key:
                    at = count_below(keys, key, 0)
                    recent[slot, 0] = key
                    recent[slot, 1] = at if at < keys.size and keys[at] == key else -1
                tile, row = recent[slot, 1], np.int64(node) - column
                start, stop = (column, column + 1) if y.shape[1] == 1 else (0, _SIDE)
                store(down, 0, _stencil(places[0, j]))
                for first in range(start, stop if tile >= 0 else 0, LANES):
                    sums = repeat(0.0)
                    for k in range(LANES):
                        sums = (
                            sums + load(nodes, (tile * _SIDE + k) * _SIDE + row + first) * down[k]
                        )
                    store(line, first, sums)
            height = total(load(line, column) * _stencil(places[1, j])) if tile >= 0 else 0.0
            out[i, j] = max(height, 0.0)
