"""Checked rows of several columns."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._engine.jit import frozen
from parzen._engine.lattice import middle
from parzen._engine.quantiles import subsample, subsample_shares
from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, parts
from parzen._utils.lazy import cached_property
from parzen._utils.threads import blocks, map_spans
from parzen._utils.typedefs import FloatArray
from parzen.histograms.edges import Span
from parzen.sample import Sample, as_sample
from parzen.sample.intake import is_dask, nothing_left, usable_rows

Names = tuple[str | None, ...]

MAX_COLUMNS = 1000
TRANSPOSE = "Rows are observations: if yours are the columns, transpose them."


class JointRows:
    """Finite rows with positive weights, stored a column at a time in an array of their own."""

    def __init__(
        self, columns: FloatArray, weights: FloatArray | None, counted: bool, names: Names
    ) -> None:
        self.columns, self.counted, self.names = frozen(columns), counted, names
        self.weights = None if weights is None else frozen(weights)
        self.d, self.size = len(columns), len(columns.T)
        given = (None, self.weights) if counted else (self.weights, None)
        self.samples = [as_sample(column, *given) for column in self.columns]
        self.extremes = checked_extremes(self.samples, names)
        self.n, self.effective_n = self.samples[0].n, self.samples[0].effective_n

    def __reduce__(self) -> tuple[Any, ...]:
        return JointRows, (self.columns, self.weights, self.counted, self.names)

    @cached_property
    def shares(self) -> FloatArray:
        weights = np.ones(self.size) if self.weights is None else self.weights
        return np.asarray(weights / weights.sum())

    @cached_property
    def centre(self) -> FloatArray:
        """A point among the bulk of the rows."""
        return middle(self.columns)

    def picks(self, most: int) -> NDArray[np.intp]:
        """The positions of up to `most` equally likely rows. One of much weight comes often."""
        if self.weights is None:
            return subsample(self.size, most) if self.size > most else np.arange(self.size)
        if self.counted and self.n <= most:
            return np.arange(self.size).repeat(self.weights.astype(np.intp))
        return self.shares.cumsum()[:-1].searchsorted(subsample_shares(most))

    def where(self, kept: NDArray[Any]) -> JointRows:
        """Some of the rows, by position or by a mask."""
        weights = None if self.weights is None else self.weights[kept]
        return JointRows(self.columns[:, kept], weights, self.counted, self.names)

    def thinned(self, most: int) -> JointRows:
        """Up to `most` rows that stand for them all."""
        if self.size <= most:
            return self
        kept, times = np.unique(self.picks(most), return_counts=True)
        if self.weights is None:
            return self.where(kept)
        return JointRows(self.columns[:, kept], times.astype(float), False, self.names)

    def positions(self, columns: object) -> list[int]:
        """Find one column or several, each by its position or its name."""
        several = columns if np.iterable(columns) and not isinstance(columns, str) else [columns]
        found = [*map(self._position, several)]
        if not 0 < len(found) == len(set(found)):
            raise ValueError(f"Name at least one column, and each only once, not {columns!r:.60}.")
        return found

    def _position(self, column: object) -> int:
        d = self.d
        if isinstance(column, numbers.Integral) and -d <= int(column) < d:
            return int(column) % d
        if isinstance(column, str) and column in self.names:
            return self.names.index(column)
        named = f", or a name: {listed(self.names, range(d))}" if any(self.names) else ""
        raise ValueError(f"There is no column {column!r:.60}. Give 0 to {d - 1}{named}.")


def listed(names: Names, positions: Iterable[int]) -> str:
    """Columns as a message names them: 0, 'a' and 'b'."""
    *others, last = (repr(names[i] or int(i)) for i in positions)
    return f"{', '.join(others)} and {last}" if others else last


def read_columns(x: Any, name: str = "x") -> tuple[Sequence[NDArray[Any]], Names]:
    """View an array, a list of rows or a data frame as columns, with their names."""
    if is_dask(x):
        raise ValueError(
            f"{name} is a Dask table, but several columns must be in memory. "
            f"Pass one column, or {name}.compute()."
        )
    if hasattr(x, "columns"):
        import narwhals as nw

        frame = nw.from_native(x, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame):
            labels: list[Any] = frame.columns  # pandas allows any label, and numbers by default.
            columns = [
                checks.real_vector(frame.get_column(label).to_numpy(), f"Column {label!r}")
                for label in labels
            ]
            return columns, tuple(None if k == i else str(k) for i, k in enumerate(labels))
    array = checks.real_array(x, name)
    if array.ndim != 2:
        raise ValueError(f"{name} has shape {array.shape}, but must have rows and columns.")
    return list(array.T), (None,) * array.shape[1]


def checked_extremes(samples: Sequence[Sample], names: Names) -> list[Span]:
    """Each column's smallest and largest value, or an error that names one which is not finite."""
    found: list[Span] = []
    try:
        for sample in samples:
            found.append(sample.extremes)
    except ValueError as error:
        column = f"Column {listed(names, [len(found)])}"
        first, *rest = parts(error)
        raise InputError(column, str(first).removeprefix(str(DATA)), *rest) from None
    return found


def as_rows(x: object, weights: object, counts: object, nan_policy: str) -> tuple[JointRows, int]:
    """Check and copy the input. Also returns the number of rows left out as missing."""
    columns, names = read_columns(x)
    if len(names) > MAX_COLUMNS:
        raise InputError(DATA, f" has {len(names):,} columns, above {MAX_COLUMNS:,}. {TRANSPOSE}")
    columns, mass, dropped = usable_rows(columns, weights, counts, nan_policy)
    if not columns[0].size:
        raise nothing_left(dropped, mass is not None)
    if mass is not None and counts is not None:
        mass = mass.copy()
    elif mass is not None:  # The floor keeps each share of the total above zero.
        mass = None if mass.min() == mass.max() else np.maximum(mass / mass.max(), 1e-300)
    copy = np.empty((len(names), columns[0].size))

    def fill(span: slice) -> None:
        for block in blocks(span, 1 << 15):
            for target, column in zip(copy, columns, strict=True):
                target[block] = column[block]

    map_spans(fill, columns[0].size)
    return JointRows(copy, mass, counts is not None, names), dropped


def pair(value: Any, name: str) -> tuple[Any, Any]:
    """An option for each of two columns, given once for both or as a pair."""
    if isinstance(value, str) or not np.iterable(value):
        return value, value
    if len(both := tuple(value)) != 2:
        raise InputError.about(name, f"must have two parts, one for each column, not {len(both)}.")
    return both[0], both[1]


def mesh_columns(names: Names, x: FloatArray, y: FloatArray) -> list[tuple[str, FloatArray]]:
    """Each pair (x[i], y[j]), row by row, as two named columns of a frame."""
    return [(names[0] or "x", x.repeat(y.size)), (names[1] or "y", np.tile(y, x.size))]


def spans(ranges: object) -> list[Span | None]:
    """Check `range`: a pair (low, high) or None for each of two columns."""
    return [
        None if span is None else checks.interval(span, "range") for span in pair(ranges, "range")
    ]
