"""Put blocks of values and weights together, and in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._engine.jit import compiled, frozen
from parzen._engine.simd import LANES, prefetch
from parzen._utils.threads import BLOCK, allowed, map_threads
from parzen._utils.typedefs import Block, FloatArray, IntArray


def join(blocks: Sequence[Block]) -> Block:
    """One new block out of several that all have weights, or all have none."""
    values = frozen(np.concatenate([values for values, _ in blocks]))
    weights = [weights for _, weights in blocks if weights is not None]
    return values, frozen(np.concatenate(weights)) if weights else None


def sort(values: FloatArray, weights: FloatArray | None) -> Block:
    """Copy values into order, with their weights. The copies are read-only."""
    if weights is None:
        _sort_in_place(values := values.copy())
        return frozen(values), None
    order = values.argsort() if values.size < 4096 else _order(values)
    if values.size < BLOCK:
        return frozen(values[order]), frozen(weights[order])
    values, weights = map_threads(lambda array: array.take(order), [values, weights])
    return frozen(values), frozen(weights)


def by_code(array: NDArray[Any], codes: NDArray[Any], offsets: IntArray) -> NDArray[Any]:
    """A copy whose rows with code k fill `offsets[k] : offsets[k + 1]`, in their given order."""
    if array.itemsize != 8:
        return array[by_code(np.arange(array.size), codes, offsets)]  # type: ignore[no-any-return]
    moved = np.empty(array.size, array.dtype)
    bits = frozen(np.ascontiguousarray(array).view(np.float64))
    _move(bits, np.ascontiguousarray(codes, np.int64), offsets.copy(), moved.view(np.float64))
    return moved


@compiled
def _move(values: FloatArray, codes: IntArray, places: IntArray, moved: FloatArray) -> None:
    for i in range(values.size):
        code = np.uint64(codes[i])
        moved[np.uint64(places[code])] = values[i]
        prefetch(moved, places[code] + LANES)  # The processor cannot follow thousands of streams.
        places[code] += 1


def _sort_in_place(array: NDArray[Any], threads: int = 0) -> None:
    """On so many `threads`, or else on all that are allowed."""
    if array.size < 2 * BLOCK or (threads := threads or allowed()) == 1:
        array.sort()
        return
    array.partition(middle := array.size // 2)
    map_threads(lambda half: _sort_in_place(half, threads // 2), np.split(array, [middle]))


def _order(values: FloatArray) -> IntArray:
    """`argsort`, by the much quicker `sort` of keys whose last bits hold each value's position."""
    bits, digits = values.view(np.int64), values.size.bit_length()
    keys = bits >> 63
    keys &= np.iinfo(np.int64).max
    keys ^= bits  # These order like the floats.
    keys &= -1 << digits
    keys |= np.arange(values.size)
    _sort_in_place(keys)
    order = keys & ((1 << digits) - 1)
    keys >>= digits
    same = np.r_[False, keys[1:] == keys[:-1], False]
    unsettled = np.flatnonzero(same[1:] | same[:-1])  # Neighbours that only the last bits part.
    order[unsettled] = order[unsettled][values[order[unsettled]].argsort(kind="stable")]
    return order
