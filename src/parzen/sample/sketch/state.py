"""All that a sketch holds, as one value. A sketch changes by replacing it, and so atomically."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from parzen._engine.sorting import join
from parzen._engine.summary import Summary, combine
from parzen._utils.errors import InputError, Option
from parzen._utils.threads import BLOCK, blocks
from parzen._utils.typedefs import Block
from parzen.sample.rows import Rows
from parzen.sample.sketch import store
from parzen.sample.sketch.saved import Contents
from parzen.sample.sketch.store import Store

_LEAST_BATCH = 2 * BLOCK  # Smaller chunks wait until they add up to this,
_MOST_WAITING = 1024  # or until there are this many.


class State(NamedTuple):
    """Each value is in one place: a small chunk that waits, a batch that is due, or the store."""

    resolution: float | None
    name: str | None
    dropped: int
    weighting: str | None
    summaries: tuple[Summary, ...]
    store: Store
    due: tuple[tuple[Rows, slice], ...] = ()
    waiting: tuple[Block, ...] = ()
    waiting_rows: int = 0

    @classmethod
    def of(cls, *sources: Contents) -> State:
        """The sum of the sources."""
        resolution = min((each.resolution for each in sources if each.resolution), default=None)
        weighting = _common(*(source.weighting for source in sources))
        total, summaries = Store.empty(resolution, weighting is not None), []
        for source in sources:
            if source.cells and source.summary:
                summaries.append(source.summary)
                total = total.with_cells(source.cells, source.ties, source.summary.rows)
        name = next((source.name for source in sources if source.name), None)
        dropped = sum(source.dropped for source in sources)
        return cls(resolution, name, dropped, weighting, tuple(summaries), total)

    def with_chunk(self, rows: Rows) -> State:
        """Take in rows. Large chunks are not copied, so batches that are due must follow soon."""
        state = self._replace(name=self.name or rows.name, dropped=self.dropped + rows.dropped)
        if not rows.size:
            return state
        weighting = _common(self.weighting, rows.weighting)
        if weighting != self.weighting:
            state = state.flushed()._replace(weighting=weighting)
        summaries = (*state.summaries, rows.summary)
        if rows.size >= _LEAST_BATCH:
            spans = blocks(slice(0, rows.size), store.MOST_LOOSE)
            due = (*state.due, *((rows, span) for span in spans))
            state = state._replace(summaries=summaries, due=due)
        else:
            values, weights = rows.read(slice(None))
            copy = join(
                [(values, np.ones(rows.size) if weighting and weights is None else weights)]
            )
            waiting, count = (*state.waiting, copy), state.waiting_rows + rows.size
            state = state._replace(summaries=summaries, waiting=waiting, waiting_rows=count)
        full = state.waiting_rows >= _LEAST_BATCH or len(summaries) > _MOST_WAITING
        return state.flushed() if full else state

    def flushed(self) -> State:
        """The small chunks, as a batch that is due."""
        batch = [(Rows(*join(self.waiting)), slice(None))] if self.waiting else []
        summaries = (combine(self.summaries),) if self.summaries else ()
        return self._replace(
            summaries=summaries, due=(*self.due, *batch), waiting=(), waiting_rows=0
        )

    def stepped(self) -> State:
        """One step of the work that is due."""
        if self.store.settling:
            return self._replace(store=self.store.stepped())
        rows, span = self.due[0]
        return self._replace(store=self.store.with_values(*rows.read(span)), due=self.due[1:])

    def contents(self) -> Contents:
        """What is saved. Every value must be in the store, and the store settled."""
        facts = self.resolution, self.name, self.dropped, self.weighting
        if not self.summaries:
            return Contents(*facts)
        return Contents(*facts, combine(self.summaries), self.store.parts[0], self.store.ties)


def _common(*weightings: str | None) -> str | None:
    """How values of all these kinds are weighted together. One with no weight counts once."""
    if len(kinds := set(filter(None, weightings))) > 1:
        weights, counts = Option("weights", bare=True), Option("counts", bare=True)
        raise InputError("A sketch takes ", weights, " or ", counts, ", not both.")
    return next(iter(kinds), None)
