"""Cut blocks of text into the cells of the wanted columns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from parzen._utils.errors import InputError, Option
from parzen.data.cells import arrow
from parzen.data.cells.arrow import Array
from parzen.data.cells.numbers import MISSING
from parzen.reading import records, source
from parzen.reading.grid import Cells, Row, Wanted, in_threads
from parzen.reading.header import find_layout
from parzen.reading.layout import cell_at, holds_number
from parzen.reading.options import Options, ask, choose, markers_of, separator_of
from parzen.reading.separators import find_separator
from parzen.reading.tables import Start, find_tables

_TAIL_LINES = 20  # How far up a footer may reach, unless its lines are plainly notes.
_NULLS = [spelt for text in MISSING for spelt in {text, text.upper()}] + ["NaN", "NaT", "None"]


class Delimited:
    """A table of text.

    Arrow splits each block on trust that all its rows are data. If it cannot, or a cell turns out
    to be no number or date, the block is sifted row by row.
    """

    def __init__(
        self,
        pieces: Iterable[bytes],
        options: Options,
        asked: Collection[str],
        progress: Callable[[], float | None],
        place: str = "Line",
    ) -> None:
        pieces, line, self._missing = iter(pieces), 1, markers_of(options)
        text, separator = _opening(pieces), separator_of(options)
        if hint := re.match(rb'(?i)("?)sep=([\t -~])\1[,;]*[ \t]*(\r\n?|\n)', text):
            separator, text, line = separator or hint[2].decode(), text[hint.end() :], 2
        head_by = cache(partial(records.head, text, first=line))
        self.separator = separator or find_separator(text, head_by, options.get("decimal"), asked)
        head = head_by(self.separator)
        if (table := options.get("table")) is not None:
            text, line = _one_table(b"".join([text, *pieces]), self.separator, line, table)
            head = records.head(text, self.separator, line)
        head = [(number, self._marked(row)) for number, row in head]
        tables = find_tables(head)
        if len(tables) == 2 and tables[0].unheaded:  # Those are details about the real table.
            head = [(number, row) for number, row in head if number >= tables[1].line]
        else:
            _refuse_second(tables)
        self._layout = find_layout(head, self.separator, asked)
        self.columns, self.place, self._progress = self._layout.columns, place, progress
        self._pieces = chain([text[_offset(text, self._layout.start - line) :]], pieces)
        self._note: tuple[int, Row] | None = None  # The first row that should be the footer's.
        self._footer = b""

    def _marked(self, row: Row) -> Row:
        return ["NA" if cell in self._missing else cell for cell in row] if self._missing else row

    def chunks(self, wanted: Wanted) -> Iterator[Cells]:
        self._layout = replace(self._layout, values=wanted.values, date=wanted.date)
        line, indices = self._layout.start, list(wanted.types()[0])
        jobs = ((*block, *wanted.types()) for block in self._blocks())
        for (block, progress, *_), (arrays, count) in in_threads(self._split, jobs):
            sifted = partial(self._sifted, block, line, indices, progress)
            if arrays is None or self._note:
                yield sifted()
            else:
                yield Cells(arrays, partial(self._line, block, line), progress, sifted=sifted)
            line += count
        if self._footer or self._layout.passed_over:
            yield self._leftovers(records.records(self._footer, self.separator, line), indices)

    def _blocks(self) -> Iterator[tuple[bytes, float | None]]:
        """Yield whole rows, with the progress at their end, and set the footer aside."""
        blocks = source.whole_rows(self._pieces, lambda text: records.row_end(text, self.separator))
        block, progress = next(blocks, b""), self._progress()
        for following in blocks:
            if len(following) < source.BLOCK_BYTES // 8:  # It may be no more than half a footer.
                following = block + following
            else:
                yield block, progress
            block, progress = following, self._progress()
        end = len(block)
        for _ in range(_TAIL_LINES):
            end = max(block.rfind(b"\n", 0, end), 0)
        end = records.row_end(block, self.separator, end)
        tail = records.head(block[end:], self.separator, first=0)
        layout, rows = self._layout, [self._marked(row) for _, row in tail]
        start = layout.footer(rows)
        total, claim = layout.summary(rows[:start])
        if (start := layout.footer(rows[:total]) if claim else start) < len(rows):
            end += _offset(block[end:], tail[start][0])
            block, self._footer = block[:end], block[end:]
        yield block, progress

    def _split(
        self, block: bytes, _: object, types: dict[int, Array], mark: str | None
    ) -> tuple[dict[int, Array] | None, int]:
        """Split a block with Arrow, if it can; and count its lines."""
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        quoted, fields = b'"' in block, self._layout.fields
        padded = quoted and self.separator.encode() + b' "' in block  # Arrow keeps such quotes.
        if padded or self.separator == records.GAPS:
            return None, count
        spare = dict.fromkeys(range(len(self.columns), fields), pa.null())  # They must be empty.
        as_text = dict.fromkeys(types, pa.string())
        typed = mark != self.separator and (mark or b"." not in block)
        for attempt in (types, as_text) if typed else (as_text,):
            try:
                table = self._arrow(block, attempt | spare, mark or ".", quoted)
            except (pa.ArrowInvalid, pa.ArrowKeyError):
                continue
            stray = table.num_rows < count and not records.quotes_pair_up(block, self.separator)
            if stray or not table.num_rows:
                break
            return {index: table[str(index)].chunk(0) for index in types}, count
        return None, count

    def _arrow(self, block: bytes, types: dict[int, Array], mark: str, quoted: bool) -> Array:
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=[str(index) for index in range(self._layout.fields)],
                use_threads=False,
                block_size=len(block) + 1,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if quoted else False,
                ignore_empty_lines=self._layout.fields > 1,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types={str(index): kind for index, kind in types.items()},
                include_columns=[str(index) for index in types],
                null_values=[*_NULLS, *self._missing],
                decimal_point=mark,
            ),
        )

    def _line(self, block: bytes, first: int, row: int) -> int:
        numbered = records.records(block, self.separator, first)
        return [line for line, cells in numbered if cells or self._layout.fields == 1][row]

    def _sifted(self, block: bytes, first: int, indices: list[int], done: float | None) -> Cells:
        """The rows that are data, or are meant to be."""
        layout, numbered = self._layout, records.records(block, self.separator, first)
        sound = [layout.is_data(self._marked(row)) for _, row in numbered]
        if any(any(row) and not data for (_, row), data in zip(numbered, sound, strict=True)):
            _refuse_second(find_tables([(0, row) for row in layout.header] + numbered))
        kept, others = [], []
        for (line, row), data in zip(numbered, sound, strict=True):
            if not data and self._passes_over(line, self._marked(row)):
                others.append((line, row))
                continue
            if self._note:
                raise InputError(
                    f"{self.place} {self._note[0]} is no row of data, yet more follow: "
                    f"{' '.join(filter(None, self._note[1]))!r:.80}. Correct or remove it; or if "
                    "another table starts there, put a blank line above it and choose one with ",
                    Option("table"),
                    ".",
                )
            if not data:
                self._check_width(line, row)
            kept.append((line, row))
        return Cells(*_by_column(kept, indices), done, self._with_numbers(others))

    def _leftovers(self, footer: list[tuple[int, Row]], indices: list[int]) -> Cells:
        """What was passed over above and below the data, and any rows that claim to sum it up."""
        layout = self._layout
        totals = [(line, row) for line, row in footer if layout.is_data(self._marked(row))]
        lines = layout.passed_over + self._with_numbers(r for r in footer if r not in totals)
        claim = layout.summary([row for _, row in totals])[1]
        return Cells(*_by_column(totals, indices), self._progress(), lines, summary=claim)

    def _with_numbers(self, numbered: Iterable[tuple[int, Row]]) -> tuple[int, ...]:
        return tuple(
            n for n, row in numbered if holds_number(row) and row not in self._layout.header
        )

    def _passes_over(self, line: int, row: Row) -> bool:
        if not any(row):  # In a single column, a blank line is a missing value.
            return bool(self._note) or len(row) <= 1 < self._layout.fields
        if self._layout.is_filler(row):
            return True
        if note := self._layout.is_note(row):
            self._note = self._note or (line, row)
        return note

    def _check_width(self, line: int, row: Row) -> None:
        layout, width = self._layout, len(self.columns)
        too_long = len(row) > width and not layout.fits(row)
        # Without separators to hold their places, missing cells shift the others.
        too_short = len(row) < width and (layout.spaced or not (row[1:] or layout.has_date(row)))
        if any(row) and (too_long or too_short):
            hint = " Numbers with commas need quotes." if too_long and self.separator == "," else ""
            raise ValueError(
                f"{self.place} {line} has {len(row)} cell{'s' * (len(row) > 1)}, but the table has "
                f"{width}: {self.separator.join(row)!r:.80}. Correct or remove it.{hint}"
            )


def _opening(pieces: Iterator[bytes]) -> bytes:
    """Enough of the text to find its layout, however long its lines."""
    text = next(pieces, b"")
    while len(text) < 2 * source.LONGEST_LINE and not re.match(rb"(?:[^\r\n]*+[\r\n]){300}", text):
        if (piece := next(pieces, None)) is None:
            break
        text = text + piece
    return text


def _by_column(
    numbered: list[tuple[int, Row]], indices: list[int]
) -> tuple[dict[int, Array], Callable[[int], int]]:
    arrays = {i: arrow.from_texts([cell_at(row, i) for _, row in numbered]) for i in indices}
    return arrays, [line for line, _ in numbered].__getitem__


def _refuse_second(tables: list[Start]) -> None:
    if tables[1:]:
        raise ask(f"Line {tables[1].line} starts another table, {tables[1].name!r:.60}.", "table")


def _one_table(text: bytes, separator: str, first: int, wanted: str | int) -> tuple[bytes, int]:
    """The text of one table, and the number of its first line."""
    tables = find_tables(records.records(text, separator, first)) or [Start(first, "", False)]
    at = choose([table.name for table in tables], wanted, "table")
    line = tables[at].line if at else first
    end = _offset(text, tables[at + 1].line - first) if tables[at + 1 :] else len(text)
    return text[_offset(text, line - first) : end], line


def _offset(text: bytes, lines: int) -> int:
    return max((end.end() for end in islice(re.finditer(rb"\r\n?|\n", text), lines)), default=0)
