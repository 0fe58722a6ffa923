"""The Gaussian sum in any dimension, term by term, skipping rows too far away to show in it.

A k-d tree in units of the bandwidth. Each node measures from one of its own rows, so distances
stay precise wherever that row lies, even at 1e300.

Gray, A. G. and Moore, A. W. (2003). Nonparametric density estimation: toward computational
tractability. SIAM International Conference on Data Mining, 203–211.
"""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine.gauss import decay
from parzen._engine.jit import compiled, compiled_sum
from parzen._utils.threads import map_spans
from parzen._utils.typedefs import FloatArray, IntArray

_FAR = 1e152  # In bandwidths. Distances stop here, so that their squares are finite.
_WIDEST_LEAF = 1e4
_LARGEST_LEAF = 512
_NEGLIGIBLE = 36.0  # A term whose logarithm is this far below the largest is lost in rounding.


class Tree(NamedTuple):
    whiten: FloatArray  # Lower triangular: from a difference of rows to bandwidths.
    offsets: FloatArray  # Each row from its leaf's anchor, a coordinate at a time.
    costs: FloatArray  # −log(share) of each row.
    links: IntArray  # Each node's start, stop, first child (0 in a leaf) and axis of the split.
    boxes: FloatArray  # Each node's anchor, and from there its lowest and highest offsets.
    log_shares: FloatArray  # Of each node.


def grow(columns: FloatArray, shares: FloatArray, whiten: FloatArray) -> Tree:
    """Index the rows, whose `shares` are positive and add up to 1 at most."""
    offsets, shares = np.empty(columns.shape), shares.copy()
    leaf = min(16 * len(columns) ** 2, _LARGEST_LEAF)
    links = np.empty((2 * shares.size, 4), np.int64)
    boxes, totals = np.empty((len(links), 3, len(columns))), np.empty(len(links))
    count = _grow(columns.T.copy(), shares, whiten, leaf, offsets, links, boxes, totals)
    nodes = links[:count].copy(), boxes[:count].copy(), np.log(totals[:count])
    return Tree(whiten, offsets, np.abs(np.log(shares)), *nodes)


def log_sum(tree: Tree, points: FloatArray, reach: float = math.inf) -> FloatArray:
    """log Σ shareᵢ·exp(−|whiten·(point − rowᵢ)|²/2), over at least the rows within `reach`."""
    out = np.empty(len(points))
    least = min(max(2**20 // tree.costs.size, 16), 4096)
    map_spans(lambda span: _walk(points[span], *tree, reach, out[span]), out.size, least)
    return out


@compiled
def _offset(
    rows: FloatArray, i: int, boxes: FloatArray, node: int, whiten: FloatArray, axis: int
) -> float:
    total = 0.0
    for k in range(axis + 1):
        total += whiten[axis, k] * (rows[i, k] - boxes[node, 0, k])
    return total if abs(total) < _FAR else _FAR


@compiled
def _grow(
    rows: FloatArray,
    shares: FloatArray,
    whiten: FloatArray,
    leaf: int,
    offsets: FloatArray,
    links: IntArray,
    boxes: FloatArray,
    totals: FloatArray,
) -> int:
    links[0, 0], links[0, 1], node, count, d = 0, shares.size, 0, 1, len(whiten)
    while node < count:
        start, stop, axis, widest, middle, total = links[node, 0], links[node, 1], 0, 0.0, 0.0, 0.0
        for k in range(d):
            boxes[node, 0, k], low, high = rows[start, k], 0.0, 0.0
            for i in range(start, stop):
                offsets[k, i] = offset = _offset(rows, i, boxes, node, whiten, k)
                low, high = min(low, offset), max(high, offset)
            boxes[node, 1, k], boxes[node, 2, k] = low, high
            if high - low > widest:
                axis, widest, middle = k, high - low, (low + high) / 2
        slack = 1e-9 * widest if widest < _FAR else 2 * _FAR  # For the rounding of the offsets.
        for k in range(d):
            boxes[node, 1, k] -= slack
            boxes[node, 2, k] += slack
        for i in range(start, stop):
            total += shares[i]
        totals[node], links[node, 2], links[node, 3] = total, 0, axis
        if widest < 1e-100:  # Tied rows count as one.
            shares[start], links[node, 1] = total, start + 1
        elif stop - start > leaf or widest > _WIDEST_LEAF:
            split = start
            for i in range(start, stop):
                for k in range(d):
                    rows[i, k], rows[split, k] = rows[split, k], rows[i, k]
                shares[i], shares[split] = shares[split], shares[i]
                split += offsets[axis, i] < middle
            links[count, 0], links[count, 1], links[node, 2] = start, split, count
            links[count + 1, 0], links[count + 1, 1] = split, stop
            count += 2
        node += 1
    return count


@compiled_sum
def _walk(
    points: FloatArray,
    whiten: FloatArray,
    offsets: FloatArray,
    costs: FloatArray,
    links: IntArray,
    boxes: FloatArray,
    log_shares: FloatArray,
    reach: float,
    out: FloatArray,
) -> None:
    stack, here = np.empty(len(links) + 1, np.int64), np.empty(len(whiten))
    terms, d, u = np.empty(_LARGEST_LEAF), len(whiten), np.uint64
    bits = terms.view(np.int64)  # They order like positive floats, and their minimum vectorises.
    for i in range(out.size):
        stack[0], depth, least, total = 0, 1, math.inf, 0.0  # The sum is total·exp(−least).
        while depth:
            depth -= 1
            node, gap = stack[depth], 0.0
            for k in range(d):
                here[k] = _offset(points, i, boxes, node, whiten, k)
                gap += max(boxes[node, 1, k] - here[k], here[k] - boxes[node, 2, k], 0.0) ** 2
            if gap > reach * reach or gap / 2 - log_shares[node] >= least + _NEGLIGIBLE:
                continue
            child, axis = links[node, 2], links[node, 3]
            if child:
                upper = 2 * here[axis] > boxes[node, 1, axis] + boxes[node, 2, axis]
                stack[depth], stack[depth + 1] = child + 1 - upper, child + upper
                depth += 2
                continue
            start, size = links[node, 0], links[node, 1] - links[node, 0]
            for j in range(size):
                terms[j] = costs[u(start + j)]
            for k in range(d):
                at = here[k]
                for j in range(size):
                    terms[j] += 0.5 * (offsets[k, u(start + j)] - at) ** 2
            lowest = bits[0]
            for j in range(size):
                lowest = min(lowest, bits[j])
            cost = np.int64(lowest).view(np.float64)
            if cost < least:
                least, total = cost, total * math.exp(cost - least)
            for j in range(size):
                excess = terms[j] - least
                total += decay(excess if excess < 48.0 else 48.0, 10)
        out[i] = math.log(total) - least if total else -math.inf
