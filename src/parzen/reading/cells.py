"""Turn a file's cells into numbers, dates and labels, holding back what is still ambiguous."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

import numpy as np
import pyarrow as pa

from parzen.reading import arrow
from parzen.reading import columns as choose
from parzen.reading.arrow import Array, BadCell
from parzen.reading.columns import Column
from parzen.reading.dates import DateReader
from parzen.reading.numbers import NumberReader, evidence
from parzen.reading.table import Table, concatenate

# Gives the type to try for each wanted column, and the decimal mark if it is known by now.
Types: TypeAlias = Callable[[], tuple[dict[int, Array], str | None]]

_MOST_HELD_ROWS = 5_000_000


@dataclass(frozen=True)
class Cells:
    """Some rows of the wanted columns, as text or already converted, with their line numbers."""

    arrays: dict[int, Array]
    lines: Sequence[int]
    progress: float | None


class Grid(Protocol):
    """A file's rows and columns, in any format."""

    place: str
    separator: str
    columns: list[Column]

    def chunks(self, types: Types) -> Iterator[Cells]: ...


class Converter:
    """Chooses the columns of a grid, and converts their cells."""

    def __init__(
        self,
        grid: Grid,
        wanted: Sequence[str | int | None],
        by: str | int | None,
        date_column: str | int | None,
        decimal: str | None,
        dayfirst: bool | None,
    ) -> None:
        self._grid = grid
        self._label = None if by is None else choose.find(grid.columns, by)
        named = [None if name is None else choose.find(grid.columns, name) for name in wanted]
        self._dated = choose.date_columns(grid.columns, date_column)
        if date_column is None and any(column in self._dated for column in named):
            self._dated = []
        free = [c for c in grid.columns if c not in (*self._dated, *named, self._label)]
        self._values = [column or choose.default(free) for column in named]
        samples = [column.sample for column in self._dated]
        self._dates = DateReader(samples, dayfirst) if samples else None

        numeric = [c for c in grid.columns if c.kind == "number" and c not in self._dated]
        marks = {mark for column in numeric for mark in evidence(column.sample)}
        nearby = marks.pop() if len(marks) == 1 else None
        # Semicolons and 25.09.2008 come from places where 1.234 may be a thousand.
        point_is_usual = grid.separator != ";" and not (self._dates and self._dates.dotted)
        self._numbers = [
            NumberReader(decimal or self._mark(column, nearby), nearby, point_is_usual)
            for column in self._values
        ]
        self._doubts: dict[NumberReader | DateReader, str] = {}

    def _mark(self, column: Column, nearby: str | None) -> str | None:
        marks = evidence(column.sample)
        cells = "".join(column.sample)
        if not marks and self._grid.separator == "," and "." in cells and "," not in cells:
            return None if nearby == "," else "."
        return max(marks, key=marks.count, default=None)

    def _types(self) -> tuple[dict[int, Array], str | None]:
        marks = {reader.mark for reader in self._numbers}
        types = {column.index: pa.float64() for column in self._values}
        if self._dates:
            types |= {column.index: self._dates.type for column in self._dated}
        if self._label:
            types[self._label.index] = pa.string()
        return types, marks.pop() if len(marks) == 1 else None

    def tables(self) -> Iterator[Table]:
        """Yield the rows in the file's order, each once its meaning is certain."""
        found = np.zeros(len(self._values), dtype=bool)
        for table in self._certain():
            found |= [f or not np.isnan(c).all() for f, c in zip(found, table.columns, strict=True)]
            if len(table):
                yield table
        if not found.all():
            raise ValueError(f"The column {self._values[found.argmin()].name!r} holds no numbers.")

    def _certain(self) -> Iterator[Table]:
        held: list[Cells] = []
        started = False
        for cells in self._grid.chunks(self._types):
            if not cells.lines:
                continue
            table = self._convert(cells)
            if held or self._doubt():
                held.append(cells)
                if sum(len(part.lines) for part in held) > _MOST_HELD_ROWS:
                    self._settle()
                    if doubt := self._doubt():
                        raise ValueError(doubt)
            if not self._doubt():
                yield from map(self._convert, held) if held else [table]
                held, started = [], True
        self._settle()
        if not (doubt := self._doubt()):
            yield from map(self._convert, held)
        elif started or any(reader.doubt for reader in self._numbers):
            raise ValueError(doubt)
        else:
            yield self._in_either_order(held, doubt)

    def _settle(self) -> None:
        for reader in self._doubts:
            reader.settle()

    def _doubt(self) -> str | None:
        return next((message for reader, message in self._doubts.items() if reader.doubt), None)

    def _in_either_order(self, held: list[Cells], doubt: str) -> Table:
        """Order rows whose dates stay ambiguous, if both readings agree, and guess no dates."""
        assert self._dates
        orders = []
        for self._dates.order in ("dmy", "mdy"):
            table = concatenate(map(self._convert, held))
            assert table.instants is not None
            orders.append(np.unique(table.instants, return_index=True)[1])
        if orders[0].size < len(table) or not np.array_equal(orders[0], orders[1]):
            raise ValueError(doubt)
        note = f"The rows are in date order, but their dates were left out. {doubt}"
        return replace(table[orders[0]], dates=None, instants=None, notes=(note,))

    def _convert(self, cells: Cells) -> Table:
        columns = tuple(
            self._read(reader, cells.arrays[column.index], column, cells)
            for reader, column in zip(self._numbers, self._values, strict=True)
        )
        table = Table(tuple(c.name for c in self._values), columns, progress=cells.progress)
        if self._label:
            texts, codes = arrow.distinct(arrow.as_text(cells.arrays[self._label.index]))
            table = replace(table, labels=np.array([t.strip() for t in texts], object)[codes])
        if not self._dates:
            return table
        parts = [cells.arrays[column.index] for column in self._dated]
        dates, instants = self._read(self._dates, parts, self._dated[0], cells)
        table = replace(table, dates=dates, instants=instants)
        if not (undated := np.isnat(dates)).any():
            return table
        if (lost := undated & ~np.isnan(columns).all(axis=0)).any():
            error = BadCell(parts[0], lost, "is no date, yet the row has a value. Add its date.")
            raise ValueError(self._locate(error, self._dated[0], cells))
        return table[~undated]

    def _read(
        self, reader: NumberReader | DateReader, array: Array, column: Column, cells: Cells
    ) -> Any:
        try:
            result = reader(array)
        except BadCell as error:
            raise ValueError(self._locate(error, column, cells)) from None
        except pa.ArrowException as error:
            raise ValueError(f"The column {column.name!r} cannot be read: {error}") from None
        if reader.doubt and reader not in self._doubts:
            self._doubts[reader] = self._locate(reader.doubt, column, cells)
        return result

    def _locate(self, error: BadCell, column: Column, cells: Cells) -> str:
        return f"{self._grid.place} {cells.lines[error.row]}, column {column.name!r}: {error}"
