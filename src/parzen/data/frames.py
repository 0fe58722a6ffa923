"""From a data frame, a mapping, an array or a single series to tables, and back."""

import datetime
import numbers
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.errors import Option
from parzen._utils.frames import library_of
from parzen._utils.lazy import cached_property
from parzen._utils.threads import SMALL_BLOCK, blocks
from parzen.data.clock import as_times, first_present
from parzen.data.dates import Dates, every_date, read_dates
from parzen.data.labels import Labels
from parzen.data.series import Series
from parzen.data.table import Table

# How the types of NumPy, pandas, Polars and Arrow begin.
_KINDS = {
    "number": r"(sparse\[)?(float|double|halffloat|u?int\d|decimal)",
    "date": "date|timestamp|period",
    "duration": "timedelta|duration",
    "flag": "bool",
    "object": "object|none",
}
_DATE_NAMES = "date", "datetime", "timestamp"


class Frame:
    """Named columns, whichever library holds them.

    Attributes
    ----------
    library : "pandas", "polars", "pyarrow" or None
        Whose frame or series this is.
    block : data frame, ndarray or None
        The data, if it is of a kind whose columns can be copied at once.
    """

    def __init__(self, data: Any) -> None:
        data = data.compute() if hasattr(type(data), "__dask_graph__") else data
        is_frame = hasattr(type(data), "collect_schema") or hasattr(type(data), "columns")
        if is_frame and not hasattr(data, "iloc"):
            import narwhals as nw

            frame = nw.from_native(data)
            data = (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_native()
        self.data, self.block, self.library = data, None, library_of(data)
        self._columns: Any = data  # Gives the column for each of `_keys`.
        if hasattr(data, "column_names"):
            self._keys = data.column_names
        elif is_frame:
            self.block, self._keys = data, data.columns
            self.library = "pandas" if hasattr(data, "iloc") else self.library
        elif isinstance(data, np.ndarray) and data.ndim == 2:
            self.block = checks.real_array(data)
            self._columns, self._keys = self.block.T, range(data.shape[1])
        elif isinstance(data, Mapping):
            self._keys = data
        else:
            self._columns = self._keys = {getattr(data, "name", None) or None: data}
        self.names: list[Hashable] = (
            self._keys.tolist() if hasattr(self._keys, "tolist") else list(self._keys)
        )
        if len(set(self.names)) < len(self.names):
            raise ValueError("Two columns have the same name. Rename one.")

    def __getitem__(self, name: Hashable) -> Any:
        if name in self._keys:
            return self._columns[name]
        if name is not None and name in getattr(getattr(self.data, "index", None), "names", ()):
            return self.data.index.get_level_values(name)
        known = ", ".join(map(repr, self.names))
        raise ValueError(f"There is no column {name!r}. The columns are: {known:.1000}.")

    def given(self, value: Any) -> Any:
        """The column that `value` names, or else `value` itself."""
        return self[value] if isinstance(value, str | int) else value

    @cached_property
    def kinds(self) -> dict[Hashable, str]:
        """Whether each column holds a "number", "date", "duration", "flag" or "text"."""
        if self.block is None:
            return {name: _kind(self[name]) for name in self.names}
        types = list(self.block.dtypes) if self.library else []
        if all(_kind_of_type(each) == "number" for each in set(types)):
            return dict.fromkeys(self.names, "number")
        kinds = zip(self.names, map(_kind_of_type, types), strict=True)
        return {name: _kind(self[name]) if kind == "object" else kind for name, kind in kinds}

    def numeric(self, besides: Collection[Hashable]) -> list[Hashable]:
        """The names of the columns that hold numbers."""
        free = [name for name in self.names if name not in besides]
        if not free:
            raise ValueError("There is no column of values to use.")
        kinds = self.kinds
        return [name for name in free if kinds[name] == "number"] or free

    def zone(self, names: Sequence[Hashable]) -> datetime.tzinfo | None:
        """The first column's time zone, if all are timestamps that have one."""
        columns = map(self.__getitem__, names)
        zones = (as_times(each)[1] if _kind(each) == "date" else None for each in columns)
        first = next(zones)
        return first if first and all(zones) else None

    def labels(self, by: Any, dates: Dates) -> Labels:
        """The column that `by` names or is. Without a column of that name, "year" is the dates'."""
        if not (isinstance(by, str) and by == "year"):
            return Labels.of(self.given(by))
        if by in self.names:
            return replace(Labels.of(self[by]), periods=dates.instants is not None)
        return Labels.of_years(Table((), (), *dates).dates_for(Option("by", by)))

    def dates(self, besides: Collection[Hashable] = ()) -> tuple[list[Hashable], Dates]:
        """The names of the columns that date the rows, and the dates: from them, or the index."""
        free = [name for name in self.names if name not in besides]
        named = [name for name in free if str(name).lower() in _DATE_NAMES]
        found = named or [name for name in free if self.kinds[name] == "date"]
        if not named and any(_kind(level) == "date" for level in _index_levels(self.data)):
            return [], own_dates(self.data)
        if len(found) > 1:
            raise ValueError(f"Several columns hold dates: {found}. Keep only one.")
        if not (found and self.kinds[found[0]] == "date"):
            found = _spelt_dates({n: self[n] for n in free if self._may_be_dates(n)}) or found
        if not found:
            return [], own_dates(self.data)
        dates = every_date(*(self[name] for name in found))
        if str(found[0]).lower() == "year" and len(found) < 3 and dates.clock is not None:
            steps = np.diff(dates.clock.view(np.int64))
            if steps.size and steps.min() == 0:  # The years of daily rows, say: in order already.
                return found, Dates()
        return found, dates

    def _may_be_dates(self, name: Hashable) -> bool:
        if not isinstance(name, str) or len(self.names) == 1:
            return False
        from parzen.data.cells.columns import names_dates

        return self.kinds[name] == "text" or names_dates(name)

    def tables(
        self,
        names: Sequence[Hashable],
        dates: Dates | None = None,
        by: Sequence[Any] = (),
        weights: Any = None,
        utc: bool = False,
    ) -> list[Table]:
        """One table; or for a mapping, whose columns may differ in length and dates, one each.

        With `dates` None, none are wanted. Timestamps among the values are local, unless `utc`.
        """
        mass = None if weights is None else checks.float_vector(self.given(weights), "weights")
        tables = []
        apart = isinstance(self.data, Mapping)
        for some in [[name] for name in names] if apart else [names]:
            first = self[some[0]] if self.block is None else None
            when = own_dates(first) if apart and dates and dates.instants is None else dates
            keys = tuple(self.labels(each, when or Dates()) for each in by)
            titles = tuple([None if name is None else str(name) for name in some])
            kind = first.kind if isinstance(first, Series) else None
            table = Table(titles, self._values(some, utc), *(when or Dates()), keys, mass, kind)
            for key in keys:
                _check_length(table, key.codes, "labels")
            _check_length(table, table.instants, "dates")
            _check_length(table, mass, "weights")
            tables.append(table)
        return tables

    def _values(self, names: Sequence[Hashable], utc: bool) -> Any:
        """The columns as float64; for many, as the rows of one array."""
        if self.block is not None and names[1:] and {*map(self.kinds.get, names)} == {"number"}:
            block = self.block
            if names != self.names:
                block = block[:, names] if self.library is None else block[list(names)]
            block = block if self.library is None else block.to_numpy()
            if block.dtype.kind in "fiub":
                return _transposed(block)
        return tuple(_column(self[name], name, utc) for name in names)

    def like(self, rows: NDArray[np.intp], kept: list[Hashable], new: dict[Hashable, Any]) -> Any:
        """A frame of this kind: some rows of the index and `kept` columns, and `new` columns."""
        if self.library is None:
            return np.column_stack(list(new.values()))
        if self.library == "pandas":
            import pandas as pd  # type: ignore[import-untyped, unused-ignore]

            columns = {name: self[name].array.take(rows) for name in kept} | new
            frame = pd.DataFrame(columns, self.data.index.take(rows))
            return frame.rename_axis(columns=self.data.columns.names)
        import narwhals as nw

        old = nw.from_native(self.data, eager_only=True)
        fresh = nw.from_dict({str(k): v for k, v in new.items()}, backend=old.implementation)
        if kept:
            fresh = nw.concat([old.select(*map(str, kept))[rows], fresh], how="horizontal")
        return fresh.with_columns(nw.col(*map(str, new)).fill_nan(None)).to_native()


def as_series(x: Any) -> Series:
    """One column of any library as a `Series`, oldest first. Missing values stay."""
    frame = Frame(x)
    dated, dates = frame.dates()
    if len(names := frame.numeric(dated)) > 1:
        raise ValueError(f"There are several columns of numbers: {names!r:.200}. Give one.")
    series = frame.tables(names, dates)[0].oldest_first().series(keep_missing=True)
    name = series.name if isinstance(names[0], str) else None
    return Series(series.values, series.dates, name, getattr(x, "dropped", 0), series.kind)


def side_by_side(tables: list[Table]) -> Table:
    """Join the tables of a mapping: on the dates that all share, or else row by row."""
    instants = [table.instants for table in tables if table.instants is not None]
    if any(each is not tables[0].instants for each in instants) or 0 < len(instants) < len(tables):
        if len(instants) < len(tables) or any(np.unique(i).size < i.size for i in instants):
            raise ValueError("To join the columns, each needs dates, and no date more than once.")
        shared = reduce(np.intersect1d, instants)
        rows = (np.intersect1d(each, shared, return_indices=True)[1] for each in instants)
        tables = [table[some] for table, some in zip(tables, rows, strict=True)]
    if len({len(table) for table in tables}) > 1:
        raise ValueError("The columns differ in length. Give one value of each for every row.")
    names = tuple(name for table in tables for name in table.names)
    return replace(tables[0], names=names, columns=[c for table in tables for c in table.columns])


def own_dates(column: Any) -> Dates:
    """The dates of a `Series`, or those in a pandas index."""
    if isinstance(column, Series):
        return Dates(column.dates, column.dates)
    levels = _index_levels(column)
    if typed := [level for level in levels if _kind(level) == "date"]:
        return every_date(typed[0])
    if spans := [level for level in levels if _kind(level) == "duration"]:
        return Dates(None, every_date(np.datetime64(0, "s") + np.asarray(spans[0])).instants)
    named = {level.name or at: level for at, level in enumerate(levels)}
    found = _spelt_dates(named)
    return every_date(*(named[name] for name in found)) if found else Dates()


def _check_length(table: Table, other: NDArray[Any] | None, what: str) -> None:
    if other is not None and other.shape != (len(table),):
        sizes = f"{len(table):,} values but {other.size:,} {what}"
        raise ValueError(f"There are {sizes}. Give one for each.")


def _index_levels(data: Any) -> list[Any]:
    index: Any = getattr(data, "index", None)
    if not hasattr(index, "nlevels") or (hasattr(index, "step") and not index.name):  # Row numbers.
        return []
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _spelt_dates(columns: Mapping[Any, Any]) -> list[Hashable]:
    """The names of the columns of text or numbers that would be the dates in a file."""
    if not columns:
        return []
    from parzen.data.cells import arrow
    from parzen.data.cells.columns import Column, date_columns

    heads = [Column(len(columns), ("value",), ["0.5"])]  # A lone column of numbers is no date.
    for at, (name, column) in enumerate(columns.items()):
        cells = arrow.head(arrow.from_column(getattr(column, "iloc", column)[: arrow.HEAD_ROWS]))
        heads.insert(at, Column(at, (name,) if isinstance(name, str) else (), cells))
    return [list(columns)[column.index] for column in date_columns(heads)]


def _transposed(block: NDArray[Any]) -> NDArray[np.float64]:
    """A few rows at a time, which stay in the processor's cache from one column to the next."""
    if block.flags.f_contiguous:
        return np.ascontiguousarray(block.T, np.float64)
    columns = np.empty(block.shape[::-1])
    for rows in blocks(slice(0, len(block)), max(SMALL_BLOCK // len(columns), 256)):
        columns[:, rows] = block[rows].T
    return columns


def _column(column: Any, name: Hashable, utc: bool) -> NDArray[Any]:
    kind = _kind(column)
    column = column.values if isinstance(column, Series) else column
    if kind == "date":
        dates = read_dates(column)
        if (times := dates.instants if utc else dates.clock) is not None:
            return times
    if kind == "duration":
        spans = np.asarray(column)
        return spans if spans.dtype.kind == "m" else spans.astype("m8[us]")
    return checks.float_vector(column, "x" if name is None else f"The column {name!r}")


def _kind(column: Any) -> str:
    column = column.values if isinstance(column, Series) else column
    kind = _kind_of_type(getattr(column, "dtype", getattr(column, "type", None)))
    if kind != "object" or not isinstance(column, Collection):
        return kind
    first = first_present(column)
    if isinstance(first, datetime.date | np.datetime64) or hasattr(first, "to_timestamp"):
        return "date"
    if isinstance(first, datetime.timedelta | np.timedelta64):
        return "duration"
    if isinstance(first, bool | np.bool_):
        return "flag"
    return "number" if isinstance(first, numbers.Number | None) else "text"


@lru_cache(maxsize=64, typed=True)
def _kind_of_type(dtype: Any) -> str:
    name = str(dtype).lower()
    return next((kind for kind, pattern in _KINDS.items() if re.match(pattern, name)), "text")
