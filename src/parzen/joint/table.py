"""Checked rows of several columns."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._engine.jit import frozen
from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen._utils.threads import blocks, map_spans
from parzen.sample import Sample, as_sample
from parzen.sample.intake import is_dask, row_weights

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from parzen._utils.typedefs import FloatArray

    Names = tuple[str | None, ...]

MAX_COLUMNS = 1000
TRANSPOSE = "Rows are observations: if yours are the columns, pass x.T."


@dataclass(frozen=True, eq=False)
class Table:
    """A private copy of finite rows with positive weights, stored a column at a time."""

    columns: FloatArray
    weights: FloatArray | None
    counted: bool
    names: Names

    def __post_init__(self) -> None:
        weights = None if self.weights is None else frozen(self.weights)
        vars(self).update(columns=frozen(self.columns), weights=weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.columns, self.weights, self.counted, self.names)

    @cached_property
    def samples(self) -> list[Sample]:
        """Each column by itself."""
        weights, counts = (None, self.weights) if self.counted else (self.weights, None)
        return [as_sample(column, weights, counts) for column in self.columns]

    @cached_property
    def shares(self) -> FloatArray:
        weights = np.ones(self.columns.shape[1]) if self.weights is None else self.weights
        return np.asarray(weights / weights.sum())

    @cached_property
    def centre(self) -> FloatArray:
        """A point among the bulk of the rows."""
        some = self.columns[:, :: self.columns.shape[1] // 256 + 1]
        return np.sort(some)[:, some.shape[1] // 2]

    def position(self, column: object) -> int:
        """Find a column by its position or its name."""
        d = len(self.names)
        if isinstance(column, numbers.Integral) and -d <= int(column) < d:
            return int(column) % d
        if isinstance(column, str) and column in self.names:
            return self.names.index(column)
        named = f", or a name: {listed(self.names, range(d))}" if any(self.names) else ""
        raise ValueError(f"There is no column {column!r:.60}. Give 0 to {d - 1}{named}.")


def listed(names: Names, positions: Any) -> str:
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
    return array.T, (None,) * array.shape[1]  # type: ignore[return-value]


def usable_rows(
    columns: Sequence[NDArray[Any]], weights: object, counts: object, nan_policy: str
) -> tuple[Sequence[NDArray[Any]], FloatArray | None, int]:
    """The columns and weights of the rows that count, and the number left out as missing."""
    if not columns[0].size:
        raise ValueError("x is empty. A density needs at least one row.")
    mass, dropped = row_weights(weights, counts, columns[0].size), 0
    if mass is not None and mass.min() == 0:
        columns, mass = [column[mass > 0] for column in columns], mass[mass > 0]
    if checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit":
        gaps = np.any([np.isnan(column) for column in columns], axis=0)
        if (dropped := int(np.count_nonzero(gaps))) == gaps.size:
            raise ValueError(f"All {dropped:,} rows of x have a missing value (NaN).")
        if dropped:
            columns = [column[~gaps] for column in columns]
            mass = None if mass is None else mass[~gaps]
    return columns, mass, dropped


def check_finite(samples: Sequence[Sample], names: Names) -> None:
    for i, sample in enumerate(samples):
        try:
            sample.extremes  # noqa: B018
        except ValueError as error:
            fault = str(error).removeprefix("x ")
            raise ValueError(f"Column {listed(names, [i])} {fault}") from None


def as_table(x: object, weights: object, counts: object, nan_policy: str) -> tuple[Table, int]:
    """Check and copy the input. Also returns the number of rows left out as missing."""
    columns, names = read_columns(x)
    if len(names) > MAX_COLUMNS:
        raise ValueError(f"x has {len(names):,} columns, above {MAX_COLUMNS:,}. {TRANSPOSE}")
    columns, mass, dropped = usable_rows(columns, weights, counts, nan_policy)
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
    table = Table(copy, mass, counts is not None, names)
    check_finite(table.samples, names)
    return table, dropped


def pair(value: Any, name: str) -> tuple[Any, Any]:
    """An option for each of two columns, given once for both or as a pair."""
    if isinstance(value, str) or not np.iterable(value):
        return value, value
    if len(both := tuple(value)) != 2:
        raise ValueError(f"{name} must have two parts, one for each column, not {len(both)}.")
    return both[0], both[1]


def spans(ranges: object) -> list[tuple[float, float] | None]:
    """Check `range`: a pair (low, high) or None for each of two columns."""
    name = "Each column's range"
    return [None if span is None else checks.interval(span, name) for span in pair(ranges, "range")]
