"""Passes over rows of several columns: their covariance, and what bandwidth rules need."""

import math

import numpy as np

from parzen._engine.jit import compiled, compiled_sum
from parzen._engine.simd import aligned
from parzen._utils.typedefs import FloatArray

TORUS = 128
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
) -> tuple[FloatArray, float]:
    """Σ w·zzᵀ in its lower triangle, for z = ((row − centre)·scale, 1); and below that, Σ w².

    Rows count only if the triangular `whiten` puts them within `radius` of the centre. The second
    result is the greatest such distance of any row.
    """
    d, u = len(columns), np.uint64
    sums, z = np.zeros((d + 2, d + 2)), aligned(d * _BATCH).reshape(d, _BATCH)
    squares, along, kept, furthest = aligned(_BATCH), aligned(_BATCH), aligned(_BATCH), 0
    bits = squares.view(np.int64)  # They order like positive floats, and their maximum vectorises.
    for first in range(start, stop, _BATCH):
        size = min(_BATCH, stop - first)
        for k in range(d):
            middle, factor, own = centre[k], scale[k], whiten[k, k]
            for i in range(size):
                value = (columns[k, u(first + i)] - middle) * factor
                z[k, i], along[i] = value, own * value
            for j in range(k):
                tilt = whiten[k, j]
                for i in range(size if tilt else 0):
                    along[i] += tilt * z[j, i]
            for i in range(size):
                squares[i] = along[i] * along[i] + (squares[i] if k else 0.0)
        weight, twice, dropped = 0.0, 0.0, 0
        for i in range(size):
            furthest = max(furthest, bits[i] & 0x7FFF_FFFF_FFFF_FFFF)
        for i in range(size):
            given = 1.0 if weights is None else weights[u(first + i)]
            w = given if squares[i] <= radius * radius else 0.0
            kept[i], weight, twice, dropped = w, weight + w, twice + w * w, dropped + (w == 0)
        sums[d, d] += weight
        sums[d + 1, d] += twice
        for k in range(d):
            for i in range(size if dropped else 0):
                z[k, i] = z[k, i] if kept[i] else 0.0
            for j in range(k + 1):
                linear, product = 0.0, 0.0
                for i in range(size):
                    linear += kept[i] * z[k, i]
                    product += kept[i] * z[k, i] * z[j, i]
                sums[k, j] += product
                sums[d, k] += linear if j == k else 0.0
    return sums, math.sqrt(np.int64(furthest).view(np.float64))


@compiled
def wrapped_counts(
    columns: FloatArray, weights: FloatArray | None, origin: FloatArray, to_cells: FloatArray
) -> FloatArray:
    """The weight of two columns in square cells, on a torus of `TORUS` cells each way."""
    counts, found, u = np.zeros(TORUS * TORUS), np.empty(_BATCH, np.int64), np.uint64
    x0, y0, a, b, c = origin[0], origin[1], to_cells[0, 0], to_cells[1, 0], to_cells[1, 1]
    for first in range(0, columns.shape[1], _BATCH):
        size = min(_BATCH, columns.shape[1] - first)
        for i in range(size):
            x, y = columns[0, u(first + i)] - x0, columns[1, u(first + i)] - y0
            # Adding 1.5·2⁵² leaves the nearest whole number in the lowest bits.
            row = np.float64(a * x + 1.5 * 2.0**52).view(np.int64)
            column = np.float64(b * x + c * y + 1.5 * 2.0**52).view(np.int64)
            found[i] = (row & TORUS - 1) * TORUS + (column & TORUS - 1)
        for i in range(size):
            counts[u(found[i])] += 1.0 if weights is None else weights[u(first + i)]
    return counts.reshape(TORUS, TORUS)


@compiled
def pair_curvature(columns: FloatArray, shares: FloatArray, whiten: FloatArray) -> FloatArray:
    """The lower triangle of Σ shareᵢ·shareⱼ·∇∇ᵀΔφ(whiten·(rowᵢ − rowⱼ)), φ the standard normal."""
    d, size = columns.shape
    total, gaps, squares = np.zeros((d, d)), np.empty((d, size)), np.empty(size)
    for i in range(size):
        squares[:] = 0.0
        for a in range(d):
            gaps[a] = 0.0
            for b in range(a + 1):
                factor, at = whiten[a, b], columns[b, i]
                for j in range(i + 1):
                    gaps[a, j] += factor * (columns[b, j] - at)
            for j in range(i + 1):
                squares[j] += gaps[a, j] ** 2
        for j in range(i + 1):
            if squares[j] < 30 + d:
                height = (1 + (j < i)) * shares[i] * shares[j] * math.exp(-squares[j] / 2)
                for a in range(d):
                    total[a, a] -= height * (squares[j] - d - 2)
                    for b in range(a + 1):
                        total[a, b] += height * (squares[j] - d - 4) * gaps[a, j] * gaps[b, j]
    return total
