"""A mergeable summary of data that does not fit in memory."""

from __future__ import annotations

import io
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from parzen._engine.budget import FINEST
from parzen._utils import checks
from parzen._utils.errors import InputError
from parzen._utils.files import atomic_write
from parzen._utils.threads import takes_workers
from parzen.sample.intake import as_part
from parzen.sample.sketch import saved
from parzen.sample.sketch.saved import Contents
from parzen.sample.sketch.state import State

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import NanPolicy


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
            raise InputError.about("resolution", "must be at least 1e-300. Rescale the data.")
        self._start(Contents(None if resolution is None else float(resolution)))

    def _start(self, *sources: Contents) -> Sketch:
        """Become the sum of the sources."""
        self._state, self._lock = State.of(*sources), threading.Lock()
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
        """Add values: all of them, or none if they are refused or the call is interrupted early.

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
            The most threads to use. The default is one for each core.

        Returns
        -------
        Sketch
            This one.
        """
        rows = as_part(chunk, weights, counts, nan_policy)
        with self._lock:
            try:
                self._state = self._state.with_chunk(rows)  # From here on, the chunk counts.
                self._catch_up()
            finally:  # After Ctrl-C, finish before the caller can change its array.
                self._catch_up()
        return self

    def _catch_up(self) -> None:
        while self._state.due or self._state.store.settling:
            self._state = self._state.stepped()

    @property
    def n(self) -> int:
        """The number of observations so far."""
        state = self._state
        counted = state.weighting == "counts"
        return round(sum(part.weight if counted else part.rows for part in state.summaries))

    @property
    def dropped(self) -> int:
        """The number of missing values that were left out."""
        return self._state.dropped

    @property
    def resolution(self) -> float | None:
        """The limit on the cells' width, if one was given."""
        return self._state.resolution

    @property
    def width(self) -> float:
        """The cells' present width, or 0 while the sketch is exact."""
        cells = contents_of(self).cells
        return cells.width if cells and cells.width > FINEST else 0.0

    def __add__(self, other: Sketch) -> Sketch:
        """A new sketch of both sets of values, with the wider cells of the two."""
        if not isinstance(other, Sketch):
            return NotImplemented
        return Sketch()._start(contents_of(self), contents_of(other))

    def __radd__(self, other: int) -> Sketch:
        """Let `sum` start from 0."""
        return self + Sketch() if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        given = f", resolution={self.resolution:g}" if self.resolution else ""
        return f"Sketch(n={self.n}{given})"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the sketch to a file, whole or not at all. Every later release can load it.

        Parameters
        ----------
        path : str or path
            A file that exists is replaced.
        """
        with atomic_write(path) as file:
            saved.write(contents_of(self), file)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Sketch:
        """Read a file that `save` wrote. It holds data only: loading runs no code from it.

        Parameters
        ----------
        path : str or path
            The file, from this release or an earlier one.
        """
        with Path(path).open("rb") as file:
            return cls()._start(saved.read(file, path))

    def __getstate__(self) -> bytes:
        saved.write(contents_of(self), file := io.BytesIO())
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self._start(saved.read(io.BytesIO(state), "The pickle"))


def contents_of(sketch: Sketch) -> Contents:
    """All that the sketch knows at this moment."""
    with sketch._lock:
        sketch._state = sketch._state.flushed()
        sketch._catch_up()
        sketch._state = sketch._state._replace(store=sketch._state.store.set_to_settle())
        sketch._catch_up()
        return sketch._state.contents()
