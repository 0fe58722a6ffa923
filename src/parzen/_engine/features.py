"""How much of a sample's curvature is due to jumps, kinks and piles at known places."""

import math
from functools import cache

import numpy as np

from parzen._engine.cells import MOMENTS, Cells, left_edge
from parzen._engine.gauss import PEAK
from parzen._engine.jit import compiled, helper
from parzen._engine.simd import LANES, load, repeat, store, total
from parzen._utils.typedefs import FloatArray, IntArray

_REACH = 7.5  # In standard deviations.

# Entry [side, j, k] is what a cell's moment j adds to moment k of one twice as wide.
_HALVING = np.array(
    [
        [
            [math.comb(k, j) * 0.5**j * shift ** max(k - j, 0) for k in range(MOMENTS)]
            for j in range(MOMENTS)
        ]
        for shift in (-0.25, 0.25)
    ]
)


def explained_power(
    cells: Cells, weight: float, edges: list[float], piles: list[float], sd: float, count: int
) -> list[list[float]]:
    """How much of the mean of φ⁗ over pairs of values is due to features of the density.

    That mean is a squared norm of the sample, so this is least squares. An edge has a jump, a kink
    and a pole, which is taken for a pile. The columns are what the piles and jumps explain, what
    the kinks add to that, and what the poles add. There is a row for each of `count` standard
    deviations, which rise from `sd` by √2.
    """
    width, lefts, moments = cells
    places, features = np.array(edges + piles), _features(len(edges), len(piles))
    powers = np.zeros((count, 3))
    _project(width, lefts.copy(), moments[:, :MOMENTS].copy(), weight, places, features, sd, powers)
    return powers.tolist()


@cache
def _features(edges: int, piles: int) -> IntArray:
    """Rows of a place, how often a pile is integrated to give the feature, and a column."""
    rows = [(edges + pile, 0, 0) for pile in range(piles)]
    kinds = enumerate([1, 2, 0])
    return np.array(rows + [(at, kind, column) for column, kind in kinds for at in range(edges)])


@compiled
def _project(
    width: float,
    lefts: FloatArray,
    moments: FloatArray,
    weight: float,
    places: FloatArray,
    features: IntArray,
    sd: float,
    powers: FloatArray,
) -> None:
    """Piles at a and b, integrated p and q times, have the product (−1)^q φ⁽⁴⁻ᵖ⁻ᑫ⁾((a − b)/sd).

    The cells are overwritten.
    """
    size, count, spots = lefts.size, features.shape[0], places.size
    # The inner products among the features, and in a last column those with the sample.
    gram, found = np.empty((count, count + 1)), np.empty((spots, 3))
    bell, series, between = np.empty(12), np.empty(LANES), np.empty(spots * spots * 12)
    for row in range(powers.shape[0]):
        while sd >= 6 * width:
            size, width = _halve(width, lefts, moments, size), 2 * width
        series[0], inverse = 1 / weight, 1 / sd
        for k in range(1, LANES):  # Taylor's, about a cell's centre.
            series[k] = series[k - 1] * -width * inverse / k
        for a in range(spots):
            for b in range(spots):
                _derivatives((places[a] - places[b]) * inverse, between, (a * spots + b) * 12)
            pile = jump = kink = repeat(0.0)
            for cell in range(size):
                u = (places[a] - lefts[cell] - width / 2) * inverse
                if abs(u) < _REACH:
                    _derivatives(u, bell, 0)
                    terms = load(moments, cell * MOMENTS) * load(series, 0)
                    pile, jump = pile + terms * load(bell, 4), jump + terms * load(bell, 3)
                    kink = kink + terms * load(bell, 2)
            found[a, 0], found[a, 1], found[a, 2] = total(pile), total(jump), total(kink)
        for i in range(count):
            a, p = features[i, 0], features[i, 1]
            gram[i, count] = found[a, p]
            for j in range(i, count):
                b, q = features[j, 0], features[j, 1]
                gram[i, j] = between[(a * spots + b) * 12 + 4 - p - q] * (1 - 2 * (q & 1))
        for i in range(count):  # Gaussian elimination.
            if gram[i, i] > 1e-7:
                powers[row, features[i, 2]] += gram[i, count] * gram[i, count] / gram[i, i]
                for j in range(i + 1, count):
                    multiple = gram[i, j] / gram[i, i]
                    for k in range(j, count + 1):
                        gram[j, k] -= multiple * gram[i, k]
        sd *= math.sqrt(2)


@helper
def _halve(width: float, lefts: FloatArray, moments: FloatArray, size: int) -> int:
    """Overwrite the first `size` cells with those twice as wide, and count these."""
    last, inverse, sums = -1, 0.5 / width, repeat(0.0)
    for cell in range(size):
        left = left_edge(lefts[cell], 2 * width, inverse)
        at, share = (left != lefts[cell]) * MOMENTS * MOMENTS, repeat(0.0)
        for j in range(MOMENTS):
            share = share + load(_HALVING, at + j * MOMENTS) * moments[cell, j]
        joins = last >= 0 and left == lefts[last]
        last, sums = last + (not joins), share + sums * (1.0 * joins)
        lefts[last] = left
        store(moments, last * MOMENTS, sums)
    return last + 1


@helper
def _derivatives(u: float, out: FloatArray, start: int) -> None:
    """Write φ and its first eleven derivatives at `u`, from `start` on."""
    u = u if abs(u) < 40 else 40.0  # Where all are zero.
    previous, current = 0.0, PEAK * math.exp(-0.5 * u * u)
    for k in range(12):
        out[start + k] = current
        previous, current = current, -k * previous - u * current
