"""A mergeable summary of data that does not fit in memory."""

from __future__ import annotations

import io
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._engine.budget import FINEST
from parzen._engine.jit import frozen
from parzen._engine.sorting import join
from parzen._engine.summary import Summary, combine
from parzen._utils import checks
from parzen._utils.files import atomic_write
from parzen._utils.threads import BLOCK, blocks, takes_workers, uninterrupted
from parzen.sample.intake import as_part
from parzen.sample.sketch import saved
from parzen.sample.sketch.saved import Contents
from parzen.sample.sketch.snapshot import Snapshot
from parzen.sample.sketch.store import MOST_STRAYS, Store, add_ties, find_ties

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import Block, NanPolicy
    from parzen.sample import Rows, Sample


_LEAST_BATCH = 2 * BLOCK  # Smaller chunks wait until they add up to this.


class Sketch:
    """A summary of any amount of data, from which `density` and `histogram` can work.

    It needs no range and no bandwidth in advance, and the order and grouping of the values do not
    matter. Up to about a million distinct values it is exact. Beyond that it keeps the moments of
    at most that many cells (under 100 MB), which it widens as it must.

    Parameters
    ----------
    resolution : float, optional
        The widest that cells may become, in the data's units. Every bandwidth from 2.5 times
        this on will work. The sketch then takes as much or as little memory as such cells need.

    Examples
    --------
    >>> monday, tuesday = Sketch().update([0.1, 0.4]), Sketch().update([0.2])
    >>> (monday + tuesday).n
    3
    """

    def __init__(self, resolution: float | None = None) -> None:
        if resolution is not None and checks.positive(resolution, "resolution") < 1e-300:
            raise ValueError("resolution must be at least 1e-300. Rescale the data.")
        self._start(Contents(None if resolution is None else float(resolution)))

    def _start(self, *sources: Contents) -> Sketch:
        """Become the sum of the sources."""
        resolutions = [source.resolution for source in sources if source.resolution]
        self._resolution = min(resolutions, default=None)
        self._name = next((source.name for source in sources if source.name), None)
        self._dropped = sum(source.dropped for source in sources)
        self._weighting = _common(*(source.weighting for source in sources))
        self._summaries: list[Summary] = []
        self._store, self._ties = Store(self._resolution), dict[float, float]()
        self._waiting: list[Block] = []
        self._waiting_rows, self._lock = 0, threading.RLock()
        for source in sources:
            if source.cells and source.summary:
                self._summaries.append(source.summary)
                self._store.include(source.cells, source.summary.rows)
                self._ties = add_ties(self._ties, dict(source.ties))
        return self

    @takes_workers
    def update(
        self,
        chunk: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> Sketch:
        """Add values. If they are refused, the sketch stays as it was.

        Parameters
        ----------
        chunk : array_like
            Any number of values, none included.
        weights : array_like, optional
            One for each value, on the same scale in every chunk. The default is 1.
        counts : array_like, optional
            How many times each value occurred. A sketch takes weights or counts, not both.
        nan_policy : {"raise", "omit"}
            Whether missing values are an error, or are left out and counted in `dropped`.
        workers : int, optional
            Pass 1 to use no threads.

        Returns
        -------
        Sketch
            This one.
        """
        rows = as_part(chunk, weights, counts, nan_policy)
        if rows.size:
            rows.extremes  # noqa: B018 (This checks the values.)
        with self._lock, uninterrupted():
            self._take(rows)
        return self

    def _take(self, rows: Rows) -> None:
        if rows.size and rows.weighting:
            weighting = _common(self._weighting, rows.weighting)
            if not self._weighting:
                self._drain()
                self._store.start_weights()
            self._weighting = weighting
        if rows.size >= _LEAST_BATCH:
            spans = blocks(slice(0, rows.size), MOST_STRAYS)
            self._absorb(self._read(rows, span) for span in spans)
        elif rows.size:
            self._waiting.append(join([self._read(rows, slice(None))]))  # Which copies.
            self._waiting_rows += rows.size
        if rows.size:
            self._summaries.append(rows.summary)
        self._name, self._dropped = self._name or rows.name, self._dropped + rows.dropped
        if self._waiting_rows >= _LEAST_BATCH or len(self._summaries) > 4096:
            self._drain()

    def _read(self, rows: Rows, span: slice) -> Block:
        values, weights = rows.read(span)
        needs_ones = self._weighting and weights is None
        return values, frozen(np.ones(values.size)) if needs_ones else weights

    def _absorb(self, batches: Iterable[Block]) -> None:
        for values, weights in batches:
            self._ties = add_ties(self._ties, find_ties(values, weights, self._ties))
            self._store.add(values, weights)

    def _drain(self) -> None:
        if self._waiting:
            self._absorb([join(self._waiting)])
            self._waiting, self._waiting_rows = [], 0
        if self._summaries:
            self._summaries = [combine(self._summaries)]

    def _contents(self) -> Contents:
        with self._lock, uninterrupted():
            self._drain()
            facts = self._resolution, self._name, self._dropped, self._weighting
            if not self._summaries:
                return Contents(*facts)
            ties = tuple(self._ties.items())
            return Contents(*facts, self._summaries[0], self._store.settle(), ties)

    def _snapshot(self) -> Sample:
        return Snapshot(self._contents())

    @property
    def n(self) -> int:
        """The number of observations so far."""
        counted = self._weighting == "counts"
        return round(sum(part.weight if counted else part.rows for part in self._summaries))

    @property
    def dropped(self) -> int:
        """The number of missing values that were left out."""
        return self._dropped

    @property
    def resolution(self) -> float | None:
        """The limit on the cells' width, if one was given."""
        return self._resolution

    @property
    def width(self) -> float:
        """The cells' present width, or 0 while the sketch is exact."""
        cells = self._contents().cells
        return cells.width if cells and cells.width > FINEST else 0.0

    def __add__(self, other: Sketch) -> Sketch:
        """A new sketch of both sets of values, with the wider cells of the two."""
        if not isinstance(other, Sketch):
            return NotImplemented
        return Sketch()._start(self._contents(), other._contents())

    def __radd__(self, other: int) -> Sketch:
        """Let `sum` start from 0."""
        return self + Sketch() if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        given = f", resolution={self._resolution:g}" if self._resolution else ""
        return f"Sketch(n={self.n}{given})"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the sketch to a file, whole or not at all. Every later release can load it."""
        with atomic_write(path) as file:
            saved.write(self._contents(), file)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Sketch:
        """Read a file that `save` wrote. It holds data only: loading runs no code from it."""
        with Path(path).open("rb") as file:
            return cls()._start(saved.read(file, path))

    def __getstate__(self) -> bytes:
        saved.write(self._contents(), file := io.BytesIO())
        return file.getvalue()

    def __setstate__(self, state: Any) -> None:
        self._start(saved.read(io.BytesIO(state), "The pickle"))


def _common(*weightings: str | None) -> str | None:
    """How values of all these kinds are weighted together. One with no weight counts once."""
    if len(kinds := set(filter(None, weightings))) > 1:
        raise ValueError("A sketch takes weights or counts, not both.")
    return next(iter(kinds), None)
