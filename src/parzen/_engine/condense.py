"""A few points that stand for many, in any sum of a smooth function."""

import numpy as np

from parzen._engine.cells import Cells, two_points
from parzen._engine.jit import compiled_sum, frozen
from parzen._utils.typedefs import Block, FloatArray, IntArray

UNWEIGHTED = frozen(np.empty(0))


def condense(values: FloatArray, weights: FloatArray | None, runs: int) -> Block:
    """Sorted, weighted points on which a smooth function has nearly its sum over sorted values.

    Each of about `runs` runs of values becomes two points with the same first three moments.
    The runs shorten towards both ends, where log densities bend most, so the extremes are kept.
    """
    size = values.size
    if size <= 3 * runs:
        return values, weights
    # Ranks grow as a fourth power near an end, and evenly in the middle.
    counts = np.arange(runs // 2 + 1)
    steps = counts / counts[-1]
    edges = np.maximum((2 * size * steps**4 / (1 + 3 * steps**3)).astype(np.int64), counts)
    edges = np.concatenate([edges[:-1], size - edges[::-1]])
    moments = _moments(values, UNWEIGHTED if weights is None else weights, edges)
    points, masses = two_points(Cells(1.0, np.zeros(len(moments)), moments))
    lows, highs = values[edges[:-1], None], values[edges[1:] - 1, None]
    return frozen((lows + points * (highs - lows)).ravel()), frozen(masses.ravel())


@compiled_sum
def _moments(values: FloatArray, weights: FloatArray, edges: IntArray) -> FloatArray:
    """Σ w·tᵏ for k from 0 to 3 in each run, where t goes from −1/2 to 1/2 across the run."""
    moments = np.empty((edges.size - 1, 4))
    for run in range(edges.size - 1):
        x = values[edges[run] : edges[run + 1]]
        ws = weights[edges[run] : edges[run + 1]]
        low, unit = x[0], 1 / max(x[x.size - 1] - x[0], 1e-307)
        mass = first = second = third = 0.0
        for i in range(x.size):
            w, t = ws[i] if weights.size else 1.0, (x[i] - low) * unit - 0.5
            mass += w
            first += w * t
            second += w * t * t
            third += w * t * t * t
        moments[run, 0], moments[run, 1] = mass, first
        moments[run, 2], moments[run, 3] = second, third
    return moments
