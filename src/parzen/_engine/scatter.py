"""Passes over rows of several columns: their covariance, and their counts in a grid of bins."""

import numpy as np

from parzen._engine.jit import compiled, compiled_sum
from parzen._utils.typedefs import FloatArray

_BATCH = 512


@compiled_sum
def products(
    columns: FloatArray,
    weights: FloatArray | None,
    start: int,
    stop: int,
    centre: FloatArray,
    scale: FloatArray,
    whiten: FloatArray,
    radius: float,
) -> FloatArray:
    """Σ w·zzᵀ in its lower triangle, for z = ((row − centre)·scale, 1, w).

    Rows count only if the triangular `whiten` puts them within `radius` of the centre.
    """
    d, u = len(columns), np.uint64
    sums, z = np.zeros((d + 2, d + 2)), np.empty((d + 2, _BATCH))
    kept, along = np.empty(_BATCH), np.empty(_BATCH)
    for first in range(start, stop, _BATCH):
        size = min(_BATCH, stop - first)
        kept[:] = 0.0
        for k in range(d):
            middle, factor = centre[k], scale[k]
            for i in range(size):
                z[k, i], along[i] = (columns[k, u(first + i)] - middle) * factor, 0.0
            for j in range(k + 1):
                factor = whiten[k, j]
                for i in range(size):
                    along[i] += factor * z[j, i]
            for i in range(size):
                kept[i] += along[i] * along[i]
        for i in range(size):
            weight = 1.0 if weights is None else weights[u(first + i)]
            kept[i] = weight if kept[i] <= radius * radius else 0.0
        for i in range(size):
            z[d, i], z[d + 1, i] = 1.0, kept[i]
        for k in range(d + 2):
            for i in range(size):
                z[k, i] = z[k, i] if kept[i] else 0.0
            for j in range(min(k, d) + 1):
                total = 0.0
                for i in range(size):
                    total += kept[i] * z[k, i] * z[j, i]
                sums[k, j] += total
    return sums


@compiled
def count_pairs(
    x: FloatArray, y: FloatArray, weights: FloatArray | None, across: FloatArray, up: FloatArray
) -> FloatArray:
    """The weight in each bin between the edges, row by row, and last the weight outside."""
    nx, ny = across.size - 1, up.size - 1
    slots, found = np.zeros(nx * ny + 1), np.empty((2, _BATCH), np.int64)
    for first in range(0, x.size, _BATCH):
        _bins(x[first : first + _BATCH], across, found[0])
        _bins(y[first : first + _BATCH], up, found[1])
        for i in range(min(_BATCH, x.size - first)):
            slot = found[0, i] * ny + found[1, i] if found[0, i] | found[1, i] >= 0 else nx * ny
            slots[slot] += 1.0 if weights is None else weights[first + i]
    return slots


@compiled
def _bins(values: FloatArray, edges: FloatArray, found: np.ndarray) -> None:
    """Each value's bin, or −1. Arithmetic only guesses; the edges themselves decide."""
    count, u = edges.size - 1, np.uint64
    low, high, wrong = edges[0], edges[count], 0
    scale = count / (high - low)
    for i in range(values.size):
        value = values[i]
        guess = int(min(max((value - low) * scale, 0.0), count - 1.0))
        above, below = value >= edges[u(guess + 1)], value < edges[u(guess)]
        wrong += (above & (value < high)) | (below & (value >= low))
        found[i] = guess
    if wrong:  # A binary search, a level at a time for the whole batch.
        found[:] = 0
        while count > 1:
            half = count // 2
            for i in range(values.size):
                found[i] += half * (values[i] >= edges[u(found[i] + half)])
            count -= half
    for i in range(values.size):
        found[i] = found[i] if (values[i] >= low) & (values[i] <= high) else -1
