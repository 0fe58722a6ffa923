"""What a sketch holds, arranged so that a chunk costs time in proportion to its own size."""

import numpy as np

from parzen._engine import budget
from parzen._engine.cells import MOMENTS, Cells, from_sorted, merge, width_at_most
from parzen._engine.sorting import join, sort
from parzen._engine.table import Table
from parzen._utils.typedefs import Block, FloatArray
from parzen.sample.rows import glimpse

MOST_CELLS = 1 << 20  # Enough for 1e9 Cauchy values at their default bandwidth.
FEW_CELLS = 1 << 14  # The budget where `resolution` already says what is fine enough.
MOST_STRAYS = 1 << 20
_MOST_TIES = 16


class Store:
    """Cells in three stages: a table over the bulk, values that missed it, and finished parts."""

    def __init__(self, resolution: float | None) -> None:
        self.budget = MOST_CELLS if resolution is None else FEW_CELLS
        self.widest = min(width_at_most(resolution or budget.WIDEST), budget.WIDEST)
        self.width = min(budget.FINEST, self.widest)
        self._parts: list[Cells] = []
        self._table: Table | None = None
        self._strays: list[Block] = []
        self._stray_rows = self._rows = self._settled_rows = 0
        self._needs_table = False

    def include(self, cells: Cells, rows: int) -> None:
        """Take in the cells of another sketch, which are never changed."""
        self._parts.append(cells)
        self.width = max(self.width, cells.width)
        self._rows += rows
        self.settle()

    def add(self, values: FloatArray, weights: FloatArray | None) -> None:
        """Take in finite values. Once some have had weights, all must."""
        if self._needs_table:
            self._table, self._needs_table = Table.over(self._parts[0], MOST_CELLS // 2), False
        self._rows += values.size
        if self._table is None:
            strays = values.copy(), None if weights is None else weights.copy()
        else:
            strays = self._table.add(values, weights)
        if strays[0].size:
            self._strays.append(strays)
            self._stray_rows += strays[0].size
        # As the sample grows its cells widen, and a table of wider cells is quicker to fill.
        if self._rows >= max(8 * self._settled_rows, MOST_STRAYS):
            self.settle()
        elif self._stray_rows >= MOST_STRAYS:
            self._bin_strays()

    def start_weights(self) -> None:
        """Prepare for weights, giving 1 to each value so far."""
        if self._rows and (cells := self.settle()).moments.shape[1] == MOMENTS:
            self._parts = [budget.with_squares(cells)]

    def settle(self) -> Cells:
        """Merge everything, within the budget. There must be at least one value."""
        if self._table is not None:
            self._parts.append(self._table.close())
            self._table = None
        parts = self._parts = [part for part in self._parts if part.lefts.size]
        strays = self._sorted_strays()
        places = [part.lefts for part in parts] + [values for values, _ in strays]
        self.width = budget.fitting_width(places, self.width, self.budget, self.widest)
        self._parts = [merge(budget.alike(parts), self.width, strays)]
        self._strays, self._stray_rows = [], 0
        self._settled_rows, self._needs_table = self._rows, True
        return self._parts[0]

    def _bin_strays(self) -> None:
        """Sorted or drifting data misses the table, but fills few new cells. Merge those later."""
        (strays,) = self._sorted_strays()
        sizes = [part.lefts.size for part in self._parts]
        if budget.occupied(strays[0], self.width) + sum(sizes[1:]) > max(self.budget, *sizes) / 4:
            self.settle()
        else:
            self._parts.append(from_sorted(*strays, self.width))
            self._strays, self._stray_rows = [], 0

    def _sorted_strays(self) -> list[Block]:
        if self._strays:
            self._strays = [sort(*join(self._strays))]
        return self._strays


def find_ties(
    values: FloatArray, weights: FloatArray | None, known: dict[float, float]
) -> dict[float, float]:
    """The weight of the block's commonest value, and that of the commonest one so far.

    Moments cannot tell a tie from a narrow peak, yet an IQR of exactly 0 changes the bandwidth.
    """
    candidates = {max(known, key=known.__getitem__)} if known else set()
    pilot, repeats = np.unique(values[glimpse(values.size)], return_counts=True)
    if repeats.max() > 3:
        candidates.add(pilot.item(repeats.argmax()))
    if weights is None:
        return {value: float(np.count_nonzero(values == value)) for value in candidates}
    if (heaviest := weights.max()) > weights.sum() / 64:
        candidates.add(values.item((weights == heaviest).argmax()))
    return {value: float(weights[values == value].sum()) for value in candidates}


def add_ties(first: dict[float, float], second: dict[float, float]) -> dict[float, float]:
    """Each total is a lower bound on that value's weight, since some blocks went uncounted."""
    totals = {value: first.get(value, 0) + second.get(value, 0) for value in first | second}
    return dict(sorted(totals.items(), key=lambda tie: -tie[1])[:_MOST_TIES])
