"""Turn a file's cells into numbers, dates and labels, holding back what is still ambiguous."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from parzen._utils.errors import InputError, InputWarning, Option, Part
from parzen._utils.typedefs import FloatArray
from parzen.data.cells.arrow import Array, BadCell
from parzen.data.cells.columns import Column, date_columns, is_incidental
from parzen.data.cells.dates import DateReader, same_order
from parzen.data.cells.durations import DurationReader
from parzen.data.cells.numbers import NumberReader, evidence
from parzen.data.labels import Labels
from parzen.data.table import Table, concatenate, has_missing
from parzen.reading import choice
from parzen.reading.grid import UNCALCULATED, Cells, Grid, Wanted
from parzen.reading.options import Options, markers_of

_Reader: TypeAlias = NumberReader | DateReader | DurationReader

_MOST_HELD_ROWS = 5_000_000


class Converter:
    """Chooses the columns of a grid, and converts their cells."""

    def __init__(
        self,
        grid: Grid,
        wanted: Sequence[str | int | None],
        by: Sequence[str | int],
        options: Options,
    ) -> None:
        self._grid, columns = grid, grid.columns
        own_year = any(choice.fold(column.name) == "year" for column in columns)
        # None stands for the year of the dates.
        self._by = [None if n == "year" and not own_year else choice.find(columns, n) for n in by]
        named = [None if name is None else choice.find(columns, name) for name in wanted]
        self._dates_named = (date := options.get("date_column")) is not None
        if date is None:
            found = date_columns(columns)
            self._dated = [] if any(column in found for column in named) else found
        elif str(date).lower() == "none":
            self._dated = []
        else:
            self._dated = date_columns(columns, choice.find(columns, date))
        free = [c for c in columns if c not in (*self._dated, *named, *self._by)]
        self._values = [column or choice.default(free) for column in named]
        samples = [column.sample for column in self._dated]
        self._dates = DateReader(samples, options.get("dayfirst")) if samples else None
        self._readers = [self._reader(column, options) for column in self._values]
        self._ambiguities: dict[Any, tuple[Part, ...]] = {}  # Each reader's, as a message.

    def _reader(self, column: Column, options: Options) -> _Reader:
        if column.kind == "date":
            return DateReader([column.sample], options.get("dayfirst"))
        if column.kind == "time":
            return DurationReader()
        marks, cells = evidence(column.sample), "".join(column.sample)
        mark, nearby = options.get("decimal") or max(marks, key=marks.count, default=None), None
        if not mark:
            others = (c for c in self._grid.columns if c.kind == "number" and c not in self._dated)
            found = {each for other in others for each in evidence(other.sample)}
            nearby = found.pop() if len(found) == 1 else None
            if self._grid.separator == "," and "." in cells and "," not in cells and nearby != ",":
                mark = "."
        # Semicolons and 25.09.2008 come from places where 1.234 may be a thousand.
        usual = self._grid.separator != ";" and not (self._dates and self._dates.dotted)
        return NumberReader(mark, nearby, usual, markers_of(options))

    def _types(self) -> tuple[dict[int, Array], str | None]:
        """What a parser may convert each column to, and the decimal mark if it is known by now."""
        pairs = zip(self._values, self._readers, strict=True)
        types = {column.index: reader.type for column, reader in pairs}
        if self._dates:
            types |= {column.index: self._dates.type for column in self._dated}
        types |= {column.index: pa.string() for column in self._by if column}
        marks = {r.mark for r in self._readers if isinstance(r, NumberReader)} or {"."}
        return types, marks.pop() if len(marks) == 1 else None

    def tables(self) -> Iterator[Table]:
        """Yield the rows in the file's order, each once its meaning is certain."""
        sums, counts = np.zeros((2, len(self._values)))
        for cells, table in self._certain():
            if cells.summary:
                expected = sums if cells.summary == "sum" else sums / np.maximum(counts, 1)
                table = self._unless_total(table, cells, np.where(counts > 1, expected, np.nan))
            for at, column in enumerate(table.columns):
                present = column[~np.isnan(column)] if has_missing(column) else column
                counts[at] += present.size
                if not self._dates and column.dtype.kind == "f":
                    with np.errstate(over="ignore", invalid="ignore"):
                        sums[at] += present.sum()
            if len(table) or table.passed_over:
                yield self._with_years(table) if None in self._by else table
        if not counts.all():
            raise ValueError(f"The column {self._values[counts.argmin()].name!r} holds no numbers.")

    def _with_years(self, table: Table) -> Table:
        years, own = Labels.of_years(table.dates_for(Option("by", "year"))), iter(table.keys)
        return replace(table, keys=tuple(next(own) if column else years for column in self._by))

    def _unless_total(self, table: Table, cells: Cells, expected: FloatArray) -> Table:
        """Pass over rows that claim to be a total only if they are, allowing for rounding."""
        claimed = [column[0] if column.dtype.kind == "f" else np.nan for column in table.columns]
        if np.isclose(claimed, expected, rtol=0.01, atol=0).any():
            lines = table.passed_over + tuple(map(cells.line, range(len(table))))
            return replace(table[:0], passed_over=lines)
        why = f"though labelled so, it is not the {cells.summary} of the rows above"
        return replace(
            table, notes=(f"{self._grid.place} {cells.line(0)} was read as data: {why}.",)
        )

    def _certain(self) -> Iterator[tuple[Cells, Table]]:
        """Convert each chunk. Ambiguous ones wait, and are converted again when it ends."""
        date = self._dated[0].index if self._dated else None
        held: list[Cells] = []
        rows = released = 0
        for chunk in self._grid.chunks(Wanted([c.index for c in self._values], date, self._types)):
            cells, table = self._convert_leniently(chunk)
            rows += len(table)
            if held or self._ambiguity():
                held.append(cells)
                if rows - released > _MOST_HELD_ROWS and (ambiguity := self._settle()):
                    raise InputError(*ambiguity)
                if self._ambiguity():
                    continue
                yield from ((each, self._convert(each)) for each in held)
            else:
                yield cells, table
            held, released = [], rows
        if not (ambiguity := self._settle()):
            yield from ((each, self._convert(each)) for each in held)
        elif released or any(reader.ambiguity for reader in self._readers):
            raise InputError(*ambiguity)
        else:
            yield held[0], self._in_either_order(held, ambiguity)

    def _convert_leniently(self, cells: Cells) -> tuple[Cells, Table]:
        """Convert the rows as they come; else those that are data; else without stray dates."""
        try:
            return cells, self._convert(cells)
        except ValueError:
            if cells.sifted:
                return self._convert_leniently(cells.sifted())
            if self._dates_named or not (self._dates and is_incidental(self._dated[0])):
                raise
        self._ambiguities.pop(self._dates, None)
        name, self._dates = self._dated[0].name, None
        note = InputWarning(f"Not every row has a date in {name!r}, so all keep the file's order.")
        return cells, replace(self._convert(cells), notes=(note,))

    def _ambiguity(self) -> tuple[Part, ...] | None:
        return next((why for reader, why in self._ambiguities.items() if reader.ambiguity), None)

    def _settle(self) -> tuple[Part, ...] | None:
        """End the ambiguities that custom can, and give any other."""
        for reader in self._ambiguities:
            reader.settle()
        return self._ambiguity()

    def _in_either_order(self, held: list[Cells], ambiguity: tuple[Part, ...]) -> Table:
        """Keep the order of dates that stay ambiguous, if both readings agree, and guess none."""
        assert self._dates
        table = concatenate(map(self._convert, held))
        self._dates = self._dates.month_first()
        other = concatenate(map(self._convert, held))
        if not same_order(table.instants, other.instants):
            raise InputError(*ambiguity)
        note = InputWarning(
            "The rows' order is certain, but their dates were left out. ", *ambiguity
        )
        return replace(table, dates=None, notes=(note,))

    def _convert(self, cells: Cells) -> Table:
        pairs = zip(self._readers, self._values, strict=True)
        table = Table(
            tuple(column.name for column in self._values),
            tuple(self._read(reader, [column], cells) for reader, column in pairs),
            keys=tuple(self._labels(column, cells) for column in self._by if column),
            progress=cells.progress,
            passed_over=cells.passed_over,
        )
        if not self._dates:
            return table
        dates, instants = self._read(self._dates, self._dated, cells)
        table = replace(table, dates=dates, instants=instants)
        if not (undated := np.isnat(dates)).any():
            return table
        if (lost := undated & ~np.all([np.isnan(c) for c in table.columns], axis=0)).any():
            problem = "is no date, yet the row has a value. Add its date."
            error = BadCell(cells.arrays[self._dated[0].index], lost, problem)
            raise InputError(*self._located(error, self._dated[0], cells))
        return table[~undated]

    def _labels(self, column: Column, cells: Cells) -> Labels:
        labels = Labels.of_arrow(cells.arrays[column.index], as_text=True)
        return replace(labels, periods=bool(self._dates) and choice.fold(column.name) == "year")

    def _read(self, reader: _Reader, columns: list[Column], cells: Cells) -> Any:
        try:
            result = reader(*(cells.arrays[column.index] for column in columns))
        except BadCell as error:
            raise InputError(*self._located(error, columns[0], cells)) from None
        except pa.ArrowException as error:
            raise ValueError(f"The column {columns[0].name!r} cannot be read: {error}") from None
        if reader.ambiguity and reader not in self._ambiguities:
            self._ambiguities[reader] = self._located(reader.ambiguity, columns[0], cells)
        return result[0] if isinstance(reader, DateReader) and reader is not self._dates else result

    def _located(self, error: BadCell, column: Column, cells: Cells) -> tuple[Part, ...]:
        place = f"{self._grid.place} {cells.line(error.row)}, column {column.name!r}: "
        if error.text == UNCALCULATED:
            advice = "Open the workbook in a spreadsheet program, recalculate it and save it."
            return place, "its formula was never calculated. ", advice
        return place, str(error), *error.advice
