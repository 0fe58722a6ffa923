"""The Gaussian sum in three dimensions, as a stack of sums in two.

Along the first axis the Gaussian is the convolution of two narrower ones, and the trapezoidal
rule gives that integral to 1e-5. So one of them shares each row among evenly spaced planes, each
plane is smoothed on a lattice, and the other gathers the planes at each point.
"""

import math

import numpy as np

from parzen._engine import lattice, tree
from parzen._engine.jit import frozen
from parzen._utils.threads import limited, map_threads
from parzen._utils.typedefs import FloatArray
from parzen.joint.rows import JointRows

# In bandwidths:
_SPACING = 0.62
_REACH = 4.4  # Of a plane.
_EDGE = 1e7  # Further from the centre, rounding would move a row.

_CROWDED = 2_000_000  # Rows × points near a plane, from which its lattice saves time.


def heights(
    rows: JointRows, whiten: FloatArray, index: tree.Tree, points: FloatArray
) -> FloatArray:
    """Σ shareᵢ·exp(−|whiten·(point − rowᵢ)|²/2) at each point."""
    sources, order = _sorted(rows.columns.T, rows.centre, whiten, 2 * _EDGE)
    targets, places = _sorted(points, rows.centre, whiten, _EDGE)
    shares, along = rows.shares[order], targets[0]
    near = [np.subtract(*_within(side[0], along)[::-1]) for side in (sources, targets)]
    crowded = near[0] * near[1] > _CROWDED
    targets, places = targets[:, crowded], places[crowded]

    def smooth(plane: float) -> tuple[slice, FloatArray]:
        given, asked = (slice(*_within(side[0], plane)) for side in (sources, targets))
        weights = shares[given] * np.exp(-((sources[0, given] - plane) ** 2))
        gather = np.exp(-((targets[0, asked] - plane) ** 2)) * weights.sum()
        if weights.size and gather.size:
            with limited(1):
                grid = lattice.build(frozen(sources[1:, given]), frozen(weights), np.eye(2))
                gather *= lattice.evaluate(grid, targets[1, asked], targets[2, asked])
        return asked, gather * (_SPACING * math.sqrt(2 / math.pi))

    sides = np.arange(-(steps := math.ceil(_REACH / _SPACING)), steps + 1)
    planes = np.unique(np.unique(np.rint(targets[0] / _SPACING))[:, None] + sides) * _SPACING
    total = np.zeros(places.size)
    for asked, part in map_threads(smooth, planes.tolist()):
        total[asked] += part
    result, sparse = np.empty(len(points)), np.ones(len(points), bool)
    result[places], sparse[places] = total, False
    result[sparse] = np.exp(tree.log_sum(index, frozen(points[sparse]), lattice.REACH))
    return result


def _sorted(
    points: FloatArray, centre: FloatArray, whiten: FloatArray, edge: float
) -> tuple[FloatArray, np.ndarray]:
    """The columns of the points within the edge, whitened and in order; and their positions."""
    with np.errstate(over="ignore", invalid="ignore"):
        columns = whiten @ (points - centre).T
    order = np.flatnonzero((np.abs(columns) < edge).all(0))
    order = order[columns[0, order].argsort()]
    return columns[:, order], order


def _within(ordered: FloatArray, at: FloatArray | float) -> tuple[np.ndarray, ...]:
    return tuple(ordered.searchsorted(np.add.outer([-_REACH, _REACH], at)))
