"""How single observations add to a kernel estimate, from which its bands follow."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parzen._engine.cells import MOMENTS, Cells, two_points
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import Smoother


class Points(NamedTuple):
    """A few points, in order, that stand for the sample wherever a kernel looks at it."""

    positions: FloatArray
    shares: FloatArray  # Of the total weight.
    squares: FloatArray  # The sum of the squared shares of the observations behind each.


def points_of(cells: Cells, weight: float, counted: bool) -> Points:
    """Two points for each cell. `weight` is the sample's total."""
    positions, masses = two_points(cells)
    shares = masses / weight
    if counted or cells.moments.shape[1] == MOMENTS:
        squares = shares / weight
    else:
        squares = shares * (cells.moments[:, MOMENTS] / cells.moments[:, 0] / weight)[:, None]
    kept = shares > 0
    return Points(positions[kept], shares[kept], squares[kept])


class Influence(NamedTuple):
    points: Points
    # For a stretch of `points`: the places it reaches, and the density there if one had it all.
    of: Callable[[slice], tuple[slice, FloatArray]]
    largest: FloatArray  # What an observation right at each place would add.


class KernelSmoother(Smoother):
    @abstractmethod
    def influence(self, at: FloatArray) -> Influence:
        """How single observations add to the density at finite places, given in order."""

    def rough_pdf(self, y: FloatArray) -> FloatArray:
        """`pdf`, without the care that keeps values under 1e-8 of a kernel's peak precise."""
        return self.pdf(y)

    def observed(self) -> tuple[FloatArray, FloatArray]:
        """Positions that stand for the data, in order, and the share of it at each."""
        positions, shares, _ = self.influence(np.empty(0)).points
        positions = positions.clip(*(extremes := self.extent(0)))
        positions[[0, -1]] = extremes
        return positions, shares
