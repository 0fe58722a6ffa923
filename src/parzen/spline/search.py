"""Find the interval that each of many values lies in, however uneven the intervals are."""

import numpy as np
from numpy.typing import NDArray

from parzen._engine.jit import compiled, helper
from parzen._utils.typedefs import FloatArray

Indices = NDArray[np.uint32]

_MOST_CELLS = 1 << 14


class Finder:
    """A binary search that starts from a guide: even cells from `low` to `high`, where most lie.

    The first and the last interval between the `cuts` take all values beyond them.
    """

    def __init__(self, cuts: FloatArray, low: float, high: float) -> None:
        cells = min(8 * cuts.size, _MOST_CELLS)
        self._layout = cuts, low, cells / max(high - low, 1e-300)
        self._starts = _guide(*self._layout, cells)

    def find(self, y: FloatArray) -> Indices:
        return _find(y, *self._layout, self._starts)

    def totals(self, y: FloatArray, weights: FloatArray | None) -> FloatArray:
        """The weight of the values in each interval."""
        return _totals(self.find(y), weights, self._layout[0].size - 1)


@helper
def _cell(y: float, origin: float, scale: float, cells: int) -> np.uint32:
    place = (y - origin) * scale
    return np.uint32(np.int32(min(place, cells - 1.0) if place > 0 else 0.0))


@compiled
def _guide(cuts: FloatArray, origin: float, scale: float, cells: int) -> Indices:
    """For even cells over the bulk, the first piece that a point in each may lie in."""
    starts, j = np.empty(cells + 1, np.uint32), 0
    for cell in range(cells + 1):
        while j < cuts.size - 2 and _cell(cuts[j + 1], origin, scale, cells) < cell:
            j += 1
        starts[cell] = j
    return starts


@compiled
def _find(y: FloatArray, cuts: FloatArray, origin: float, scale: float, starts: Indices) -> Indices:
    pieces, one = np.empty(y.size, np.uint32), np.uint32(1)
    for i in range(y.size):
        pieces[i] = _cell(y[i], origin, scale, starts.size - 1)
    for i in range(y.size):
        low, high = starts[pieces[i]], starts[pieces[i] + one]
        while high > low + one:  # Rarely, as most cells hold at most one cut.
            middle = np.uint32((low + high) >> one)
            low, high = (middle, high) if y[i] >= cuts[middle] else (low, np.uint32(middle - one))
        pieces[i] = high if y[i] >= cuts[high] else low
    return pieces


@compiled
def _totals(places: Indices, weights: FloatArray | None, size: int) -> FloatArray:
    totals = np.zeros(size)
    for i in range(places.size):
        totals[places[i]] += 1.0 if weights is None else weights[i]
    return totals
