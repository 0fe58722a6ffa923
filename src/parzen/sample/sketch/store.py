"""A sketch's cells, arranged so that a chunk costs time in proportion to its own size."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from parzen._engine import budget
from parzen._engine.cells import Cells, count_cells, from_sorted, merge, width_at_most
from parzen._engine.jit import frozen
from parzen._engine.quantiles import subsample
from parzen._engine.sorting import join, sort
from parzen._engine.table import CellTable
from parzen._utils.typedefs import Block, FloatArray

Ties = tuple[tuple[float, float], ...]  # Common values, and the least that each weighs.

MOST_CELLS = 1 << 20  # Enough for 1e9 Cauchy values at their default bandwidth.
FEW_CELLS = 1 << 14  # The budget where `resolution` already says what is fine enough.
MOST_LOOSE = 1 << 20
_MOST_TIES = 16


class Store(NamedTuple):
    """Cells in three stages: a table over the bulk, loose values that missed it, finished parts.

    A method returns a new store and leaves this one valid, so that it can be interrupted. Only
    the table changes in place, and it takes the same batch only once.
    """

    budget: int
    widest: float
    width: float
    weighted: bool = False
    table: CellTable | None = None
    loose: tuple[Block, ...] = ()
    ordered: tuple[Block, ...] = ()  # The loose values, sorted on the way to settling.
    parts: tuple[Cells, ...] = ()
    ties: Ties = ()
    rows: int = 0
    settled_rows: int = 0
    settling: bool = False  # Steps towards one part are due.

    @classmethod
    def empty(cls, resolution: float | None, weighted: bool) -> Store:
        widest = min(width_at_most(resolution or budget.WIDEST), budget.WIDEST)
        most = MOST_CELLS if resolution is None else FEW_CELLS
        return cls(most, widest, min(budget.FINEST, widest), weighted)

    def with_cells(self, cells: Cells, ties: Ties, rows: int) -> Store:
        """Add another sketch's."""
        return self._replace(
            parts=(*self.parts, cells),
            width=max(self.width, cells.width),
            ties=_add_ties(self.ties, ties),
            rows=self.rows + rows,
        ).settled()

    def with_values(self, values: FloatArray, weights: FloatArray | None) -> Store:
        """Add finite values. Where only some have weights, the others weigh 1."""
        if weights is not None and not self.weighted:
            store = self.settled()
            parts = tuple(map(budget.with_squares, store.parts))
            return store._replace(parts=parts, weighted=True).with_values(values, weights)
        if weights is None and self.weighted:
            weights = frozen(np.ones(values.size))
        table = self.table
        if self.parts and self.rows == self.settled_rows:
            table = CellTable.over(self.parts[0], MOST_CELLS // 2)
        missed = table.add(values, weights, self.rows) if table else join([(values, weights)])
        store = self._replace(
            table=table,
            loose=(*self.loose, missed) if missed[0].size else self.loose,
            ties=_add_ties(self.ties, find_ties(values, weights, self.ties)),
            rows=self.rows + values.size,
        )
        # As the sample grows its cells widen, and a table of wider cells is quicker to fill.
        if store.rows >= max(8 * store.settled_rows, MOST_LOOSE):
            return store.set_to_settle()
        if sum(values.size for values, _ in store.loose) >= MOST_LOOSE:
            return store._with_loose_binned()
        return store

    def set_to_settle(self) -> Store:
        return self._replace(settling=self.rows > self.settled_rows)

    def stepped(self) -> Store:
        """One step in settling. The caller can free what each replaces before the next begins."""
        if self.table:
            return self._replace(table=None, parts=(*self.parts, self.table.cells()))
        if self.loose:
            return self._replace(loose=(), ordered=(sort(*join(self.loose)),))
        parts = [part for part in self.parts if part.lefts.size]
        places = [part.lefts for part in parts] + [values for values, _ in self.ordered]
        width = budget.fitting_width(places, self.width, self.budget, self.widest)
        cells = merge(budget.alike(parts), width, self.ordered)
        return self._replace(
            width=width, ordered=(), parts=(cells,), settled_rows=self.rows, settling=False
        )

    def settled(self) -> Store:
        """The same values as one part, within the budget."""
        store = self.set_to_settle()
        while store.settling:
            store = store.stepped()
        return store

    def _with_loose_binned(self) -> Store:
        """Sorted or drifting data misses the table, but fills few new cells. Merge those later."""
        loose, sizes = sort(*join(self.loose)), [part.lefts.size for part in self.parts]
        if count_cells(loose[0], self.width, None) + sum(sizes[1:]) > max(self.budget, *sizes) / 4:
            return self._replace(loose=(), ordered=(loose,), settling=True)
        return self._replace(loose=(), parts=(*self.parts, from_sorted(*loose, self.width)))


def find_ties(values: FloatArray, weights: FloatArray | None, known: Ties = ()) -> Ties:
    """The weight of the block's commonest value, and that of the commonest one so far.

    Moments cannot tell a tie from a narrow peak, yet an IQR of exactly 0 changes the bandwidth.
    """
    candidates = {max(known, key=lambda tie: tie[1])[0]} if known else set()
    pilot, repeats = np.unique(values[subsample(values.size, 256)], return_counts=True)
    if repeats.max() > 3:
        candidates.add(pilot.item(repeats.argmax()))
    if weights is None:
        return tuple((value, float(np.count_nonzero(values == value))) for value in candidates)
    if (heaviest := weights.max()) > weights.sum() / 64:
        candidates.add(values.item((weights == heaviest).argmax()))
    return tuple((value, float(weights[values == value].sum())) for value in candidates)


def _add_ties(first: Ties, second: Ties) -> Ties:
    """Each total is a lower bound on that value's weight, since some blocks went uncounted."""
    totals = dict(first)
    for value, weight in second:
        totals[value] = totals.get(value, 0) + weight
    return tuple(sorted(totals.items(), key=lambda tie: -tie[1])[:_MOST_TIES])
