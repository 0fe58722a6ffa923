"""A Dask array or series as a `Sample`. Each pass is one tree of tasks, and no row leaves it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from dask.delayed import delayed

from parzen._engine import budget
from parzen._engine.bins import Bins, Tally
from parzen._engine.cells import Cells, width_at_most
from parzen._engine.quantiles import subsample
from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Part, parts
from parzen._utils.lazy import cached_property
from parzen._utils.threads import limited
from parzen.sample.base import Sample
from parzen.sample.intake import as_part, is_dask, not_both, nothing_left
from parzen.sample.rows import Rows
from parzen.sample.sketch.saved import Contents
from parzen.sample.sketch.sketch import Sketch, contents_of
from parzen.sample.sketch.snapshot import Snapshot, TooCoarseError
from parzen.sample.sketch.state import State
from parzen.sample.sketch.store import FEW_CELLS, MOST_CELLS, find_ties

if TYPE_CHECKING:
    from parzen._engine.summary import Summary
    from parzen._utils.typedefs import FloatArray

Result = TypeVar("Result")

_BRANCHES = 8
_CELLS_PER_IQR = 1024  # Fine enough that most rules need no second pass.
_MOST_CELLS = 8 * MOST_CELLS


class Partitions(Sample):
    def __init__(self, x: Any, weights: Any, counts: Any, nan_policy: str) -> None:
        if x.ndim > 2 or (x.ndim == 2 and x.shape[1] != 1) or not x.ndim:
            raise InputError(DATA, " is a Dask table or scalar, but must be one column of values.")
        if weights is not None and counts is not None:
            raise not_both()
        self._nan_policy = checks.choice(nan_policy, "nan_policy", ("raise", "omit"))
        self.weighted, self.counted = weights is not None or counts is not None, counts is not None
        self._parts = _parts_to_pair(x) if self.weighted else list(np.ravel(x.to_delayed()))
        self._weights, self._counts = (self._beside(x, given) for given in (weights, counts))
        if isinstance(dtype := getattr(x, "dtype", None), np.dtype) and dtype.kind in "fiub":
            self.dtype = dtype
        # An array's name is only its key in the graph.
        name = None if hasattr(x, "chunks") else getattr(x, "name", None)
        self.name = name if isinstance(name, str) and name else None

    def _beside(self, x: Any, column: Any) -> list[Any]:
        """The parts of another column that go with those of `x`."""
        if column is None:
            return [None] * len(self._parts)
        if hasattr(x, "chunks") and np.shape(column) == x.shape and np.isfinite(x.size):
            from dask.array.core import asarray

            column = asarray(column).rechunk(x.chunks)  # type: ignore[no-untyped-call]
        if not is_dask(column) or len(pieces := _parts_to_pair(column)) != len(self._parts):
            raise ValueError(
                "With Dask, weights or counts must have one value for each of x's, "
                "in the same partitions."
            )
        return pieces

    def _reduce(self, task: Callable[[Rows], Result], add: Callable[..., Result]) -> Result:
        pieces = zip(self._parts, self._weights, self._counts, strict=True)
        leaf, branch = delayed(partial(_on_rows, task, self._nan_policy)), delayed(add)
        level = [leaf(index, *part) for index, part in enumerate(pieces)]
        while len(level) > 1:
            level = [branch(*level[i : i + _BRANCHES]) for i in range(0, len(level), _BRANCHES)]
        return level[0].compute()  # type: ignore[no-any-return]

    def _sketch(self, task: Callable[[Rows], Contents]) -> Snapshot:
        contents = self._reduce(task, _add_contents)
        if contents.summary is None:
            raise nothing_left(contents.dropped, self.weighted)
        return Snapshot(contents)

    @cached_property
    def _survey(self) -> Snapshot:
        survey = self._sketch(partial(_contents, None))
        self.dropped = survey.dropped
        return survey

    @property
    def summary(self) -> Summary:
        return self._survey.summary

    def _iqr(self) -> float:
        try:
            return self._survey.iqr
        except TooCoarseError:
            return super()._iqr()

    def quantiles(self, *probabilities: float) -> list[float]:
        return self._survey.sharpened(
            probabilities, lambda ends: self._sketch(partial(_near, ends))
        )

    def mad(self) -> float:
        return self._survey.mad()

    def cells(self, width: float, widest: float = 0.0) -> Cells:
        try:
            return self._survey.cells(width, widest)
        except TooCoarseError:
            self._survey = self._sketch(partial(_contents, width))
            return self._survey.cells(width, widest)

    def tally(self, bins: Bins) -> Tally:
        slots, rows, self.dropped = self._reduce(partial(_count, bins), _add_counts)
        if not rows:
            raise nothing_left(self.dropped, self.weighted)
        return Tally(slots, rows)

    def rows(self, *purpose: Part) -> Rows:
        raise InputError(
            *purpose,
            " needs all the values in memory, and parzen never gathers Dask input. "
            "Choose another option, or pass x.compute().",
        )


def _parts_to_pair(column: Any) -> list[Any]:
    """A column's partitions as declared. Dask's optimiser would fuse each column's differently."""
    if hasattr(column, "chunks"):
        return list(np.ravel(column.to_delayed()))
    return list(column.simplify().to_delayed(optimize_graph=False))


def _on_rows(
    task: Callable[[Rows], Result], nan_policy: str, index: int, x: Any, weights: Any, counts: Any
) -> Result:
    try:
        with limited(1):  # Dask runs the tasks side by side already.
            return task(as_part(x, weights, counts, nan_policy))
    except ValueError as error:
        raise InputError(f"In partition {index}: ", *parts(error)) from None


def _contents(width: float | None, rows: Rows) -> Contents:
    """A partition in cells of `width`, or else in cells to suit it. Sums keep the widest."""
    facts = width, None, rows.dropped, rows.weighting
    if not rows.size:
        return Contents(*facts)
    summary, ties = rows.summary, find_ties(*rows.read(slice(None)))
    return Contents(*facts, summary, rows.cells(width or _suitable_width(rows)), ties)


def _suitable_width(rows: Rows) -> float:
    pilot = np.unique(rows.read(subsample(rows.size, 256))[0])
    spread = pilot.item(3 * pilot.size // 4) - pilot.item(pilot.size // 4)
    if rows.size <= FEW_CELLS or not spread:
        return budget.FINEST
    return width_at_most(max(spread / _CELLS_PER_IQR, budget.FINEST))


def _near(ends: FloatArray, rows: Rows) -> Contents:
    """A sketch of the values in some intervals."""
    values, weights = rows.read(slice(None))
    kept = np.any([(left <= values) & (values < right) for left, right in ends], axis=0)
    mass = None if weights is None else weights[kept]
    return contents_of(Sketch().update(values[kept], mass))


def _add_contents(*sources: Contents) -> Contents:
    total = State.of(*sources).contents()
    if total.cells and total.cells.lefts.size > _MOST_CELLS:
        raise ValueError(
            f"So small a bandwidth needs over {_MOST_CELLS:,} cells, the limit for Dask input. "
            "Use a larger one."
        )
    return total


def _count(bins: Bins, rows: Rows) -> tuple[FloatArray, int, int]:
    return rows.tally(bins).slots, rows.size, rows.dropped


def _add_counts(*counts: tuple[FloatArray, int, int]) -> Any:
    return tuple(map(sum, zip(*counts, strict=True)))
