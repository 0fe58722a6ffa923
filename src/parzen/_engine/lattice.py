"""The Gaussian sum in two dimensions, on a lattice of half a bandwidth.

Each row is spread over 8 × 8 nodes by a B-spline, the nodes are filtered, and the same spline
reads them back. The filter is the Gaussian with both splines divided out, so the three steps
together are the Gaussian, to 1e-5 of its peak. The lattice exists only in tiles that hold
rows, and rows too scattered to be worth a tile are summed one by one.

Essmann, U. et al. (1995). A smooth particle mesh Ewald method. J. Chem. Phys. 103, 8577–8593.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen._engine import tree
from parzen._engine.jit import compiled
from parzen._engine.simd import LANES, load, repeat, store
from parzen._engine.spline import WEIGHTS
from parzen._utils.threads import map_spans
from parzen._utils.typedefs import FloatArray, IntArray

Frame = tuple[float, float, float, float, float]  # An origin, and a triangular map to cells.

FAINT = 1e-7  # A smaller sum may lack a visible part, from rows beyond the reach.
REACH = 6.5  # In bandwidths.
_PER_BANDWIDTH = 2
_TILE = 32  # Cells along a side.
_SIDE = _TILE + LANES  # Nodes along a side: a tile holds all that its cells touch.
_TAPS = 12  # On each side of the filter's centre.
_PATCH = _SIDE + 2 * _TAPS
_EDGE = 2.0**26  # In cells. Further from the origin, rounding would move a row.
_OFF = -1  # The key of everywhere beyond the edge.
_SLOTS = 1024  # Of the cache of recent tiles.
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
    strays: tree.Tree | None


def middle(columns: FloatArray) -> FloatArray:
    """A point among the bulk of the rows."""
    some = columns[:, :: columns.shape[1] // 256 + 1]
    return np.sort(some)[:, some.shape[1] // 2]


def build(columns: FloatArray, weights: FloatArray | None, whiten: FloatArray) -> Lattice:
    """Prepare the sum."""
    (x, y), origin = columns, middle(columns)
    (a, _), (b, c) = (_PER_BANDWIDTH * whiten).tolist()
    frame = float(origin[0]), float(origin[1]), a, b, c
    census = map_spans(lambda span: _census(x[span], y[span], frame), x.size, 1 << 16)
    seen, runs = np.concatenate(census).T
    keys, places = np.unique(seen[seen != _OFF], return_inverse=True)
    rows = np.bincount(places, runs[seen != _OFF])
    # The fullest few, and any that are crowded, so that memory follows the number of rows.
    chosen = rows >= 256
    chosen[np.argsort(-rows, kind="stable")[: 64 + x.size // 2048]] = True
    keys = keys[chosen]

    def spread(span: slice) -> tuple[FloatArray, IntArray]:
        tiles, part = (
            np.zeros((keys.size, _SIDE, _SIDE)),
            None if weights is None else weights[span],
        )
        return tiles, span.start + _spread(x[span], y[span], part, frame, keys, tiles)

    parts = map_spans(spread, x.size, max(1 << 15, 512 * keys.size))
    tiles, total = parts[0][0], float(x.size if weights is None else weights.sum())
    for more, _ in parts[1:]:
        tiles += more
    reached = np.unique(keys[:, None] + _NEIGHBOURS)
    nodes = np.empty((reached.size, _SIDE, _SIDE))
    map_spans(
        lambda span: _smooth(keys, tiles, 1 / total, reached[span], nodes[span]),
        reached.size,
        128,
    )
    if not (left := np.concatenate([strays for _, strays in parts])).size:
        return Lattice(frame, reached, nodes, None)
    shares = (np.ones(left.size) if weights is None else weights[left]) / total
    return Lattice(frame, reached, nodes, tree.grow(columns[:, left], shares, whiten))


def evaluate(lattice: Lattice, points: FloatArray) -> FloatArray:
    """Σ shareᵢ·exp(−|whiten·(point − rowᵢ)|²/2) at each point."""
    frame, keys, nodes, strays = lattice
    out = np.empty(len(points))
    map_spans(lambda span: _read(points[span], frame, keys, nodes, out[span]), out.size, 1 << 15)
    if strays is not None:
        out += np.exp(tree.log_sum(strays, points, REACH))
    return out


@compiled
def _locate(x: float, y: float, frame: Frame) -> tuple[int, int, float, float]:
    """A point's tile, its first node there, and its place within its cell."""
    u = frame[2] * (x - frame[0])
    v = frame[3] * (x - frame[0]) + frame[4] * (y - frame[1])
    if not abs(u) + abs(v) < _EDGE:
        return _OFF, 0, 0.0, 0.0
    i, j = int(np.floor(u) + 2 * _EDGE), int(np.floor(v) + 2 * _EDGE)
    key = (i // _TILE << 32) + j // _TILE
    return key, i % _TILE * _SIDE + j % _TILE, u - np.floor(u) - 0.5, v - np.floor(v) - 0.5


@compiled
def _slot(key: int) -> np.uint64:
    return np.uint64((key >> 32) * 37 + key & _SLOTS - 1)


@compiled
def _search(keys: IntArray, key: int) -> int:
    """The position of `key`, or −1."""
    low, high = 0, keys.size
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < keys.size and keys[low] == key else -1


@compiled
def _stencil(t: float) -> Any:
    weights = load(WEIGHTS, 7 * LANES)
    for power in range(6, -1, -1):
        weights = weights * t + load(WEIGHTS, power * LANES)
    return weights


@compiled
def _census(x: FloatArray, y: FloatArray, frame: Frame) -> IntArray:
    """Rows of a tile's key and a count. A key may come more than once."""
    found, size = np.empty((x.size + _SLOTS, 2), np.int64), _SLOTS
    for slot in range(_SLOTS):
        found[slot, 0], found[slot, 1] = _OFF, 0
    for i in range(x.size):
        key = _locate(x[i], y[i], frame)[0]
        at = _slot(key)
        if found[at, 0] != key:
            found[size, 0], found[size, 1] = found[at, 0], found[at, 1]
            found[at, 0], found[at, 1], size = key, 0, size + 1
        found[at, 1] += 1
    return found[:size]


@compiled
def _spread(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray | None,
    frame: Frame,
    keys: IntArray,
    tiles: FloatArray,
) -> IntArray:
    """Add the rows to their tiles, and return the positions of those that have none."""
    recent, down = np.zeros((_SLOTS, 2), np.int64), np.empty(LANES)
    strays, count = np.empty(x.size, np.int64), 0
    for i in range(x.size):
        key, node, s, t = _locate(x[i], y[i], frame)
        slot = _slot(key)
        if recent[slot, 0] != key:
            recent[slot, 0], recent[slot, 1] = key, _search(keys, key)
        tile = recent[slot, 1]
        if tile < 0:
            strays[count], count = i, count + 1
            continue
        weight = 1.0 if weights is None else weights[i]
        across = _stencil(t) * weight
        store(down, 0, _stencil(s))
        for k in range(LANES):
            at = (tile * _SIDE + k) * _SIDE + node
            store(tiles, at, load(tiles, at) + across * down[k])
    return strays[:count]


@compiled
def _smooth(
    keys: IntArray, tiles: FloatArray, scale: float, reached: IntArray, nodes: FloatArray
) -> None:
    patch, half = np.empty(_PATCH * _PATCH), np.empty(_PATCH)
    for target in range(reached.size):
        patch[:] = 0.0
        for k in range(9):
            tile = _search(keys, reached[target] + _NEIGHBOURS[k])
            if tile < 0:
                continue
            top, left = (k // 3 - 1) * _TILE + _TAPS, (k % 3 - 1) * _TILE + _TAPS
            for i in range(max(top, 0), min(top + _SIDE, _PATCH)):
                for j in range(max(left, 0), min(left + _SIDE, _PATCH)):
                    patch[np.uint64(i * _PATCH + j)] += tiles[tile, i - top, np.uint64(j - left)]
        for i in range(_SIDE):
            for j in range(0, _PATCH, LANES):
                total = repeat(0.0)
                for k in range(2 * _TAPS + 1):
                    total = total + load(patch, (i + k) * _PATCH + j) * _FILTER[k]
                store(half, j, total)
            for j in range(0, _SIDE, LANES):
                total = repeat(0.0)
                for k in range(2 * _TAPS + 1):
                    total = total + load(half, j + k) * _FILTER[k]
                store(nodes, (target * _SIDE + i) * _SIDE + j, total * scale)


@compiled
def _read(
    points: FloatArray, frame: Frame, keys: IntArray, nodes: FloatArray, out: FloatArray
) -> None:
    recent, lanes = np.zeros((_SLOTS, 2), np.int64), np.empty(LANES)
    for i in range(out.size):
        key, node, s, t = _locate(points[i, 0], points[i, 1], frame)
        slot = _slot(key)
        if recent[slot, 0] != key:
            recent[slot, 0], recent[slot, 1] = key, _search(keys, key)
        height, tile = 0.0, recent[slot, 1]
        if tile >= 0:
            store(lanes, 0, _stencil(s))
            total = repeat(0.0)
            for k in range(LANES):
                total = total + load(nodes, (tile * _SIDE + k) * _SIDE + node) * lanes[k]
            store(lanes, 0, total * _stencil(t))
            for k in range(LANES // 2):
                height += lanes[k] + lanes[k + LANES // 2]
        out[i] = max(height, 0.0)
