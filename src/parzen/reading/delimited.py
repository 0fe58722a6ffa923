"""Cut blocks of text into the cells of the wanted columns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, pairwise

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
from parzen.reading.layout import Block, cell_at, find_tables, holds_number
from parzen.reading.options import Settings, ask, choose
from parzen.reading.separators import find_separator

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
        settings: Settings,
        asked: Collection[str],
        progress: Callable[[], float | None],
        place: str = "Line",
    ) -> None:
        pieces, line, self._missing = iter(pieces), 1, settings.missing
        text, separator = _opening(pieces), settings.separator
        if hint := re.match(rb'(?i)("?)sep=([\t -~])\1[,;]*[ \t]*(\r\n?|\n)', text):
            separator, text, line = separator or hint[2].decode(), text[hint.end() :], 2
        head_by = cache(partial(records.head, text, first=line))
        self.separator = separator or find_separator(text, head_by, settings.decimal)
        head = head_by(self.separator)
        if settings.table is not None:
            text, line = _one_table(b"".join([text, *pieces]), self.separator, line, settings.table)
            head = records.head(text, self.separator, line)
        head = [(number, self._marked(row)) for number, row in head]
        _refuse_second_table(head, at_top=True)
        self._layout = find_layout(head, self.separator, asked)
        self.columns, self.place, self._progress = self._layout.columns, place, progress
        self._pieces = chain([text[_offset(text, self._layout.start - line) :]], pieces)
        self._note: tuple[int, Row] | None = None  # The first row that should be the footer's.

    def _marked(self, row: Row) -> Row:
        return ["NA" if cell in self._missing else cell for cell in row] if self._missing else row

    def chunks(self, wanted: Wanted) -> Iterator[Cells]:
        self._layout = replace(self._layout, values=wanted.values, date=wanted.date)
        line, indices = self._layout.start, list(wanted.types()[0])
        if self._layout.passed_over:
            empty = dict.fromkeys(indices, arrow.from_texts([]))
            yield Cells(empty, int, None, self._layout.passed_over)
        jobs = ((*block, *wanted.types()) for block in self._blocks())
        for (block, last, done, *_), (arrays, count) in in_threads(self._split, jobs):
            sifted = partial(self._sifted, block, line, indices, done, last)
            if arrays is None or self._note:
                yield from sifted()
            else:
                rows = len(arrays[indices[0]])
                place = line.__add__ if rows == count else partial(self._line, block, line)
                yield Cells(arrays, place, done, sifted=lambda again=sifted: again()[0])  # type: ignore[misc]
            line += count

    def _blocks(self) -> Iterator[tuple[bytes, bool, float | None]]:
        """Yield whole rows, whether they are the last few and may hold a footer, and progress."""
        blocks = source.whole_rows(self._pieces, lambda text: records.row_end(text, self.separator))
        block, done = next(blocks, b""), self._progress()
        for following in blocks:
            if len(following) < source.BLOCK_BYTES // 8:  # It may be no more than half a footer.
                following = block + following
            else:
                yield block, False, done
            block, done = following, self._progress()
        end = len(block)
        for _ in range(_TAIL_LINES):
            end = max(block.rfind(b"\n", 0, end), 0)
        end = records.row_end(block, self.separator, end)
        tail = [row for _, row in records.head(block[end:], self.separator)]
        layout = self._layout
        plain = all(layout.is_data(row) or layout.has_date(row) for row in tail)
        if plain and not layout.summary(tail)[1]:
            yield block, False, done
        else:
            yield from [(block[:end], False, done)] * bool(end) + [(block[end:], True, done)]

    def _split(
        self, block: bytes, last: bool, _: object, types: dict[int, Array], mark: str | None
    ) -> tuple[dict[int, Array] | None, int]:
        """Split a block with Arrow, if it can; and count its lines."""
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        quoted, fields = b'"' in block, self._layout.fields
        if last or self.separator == records.GAPS:
            return None, count
        if quoted and self.separator.encode() + b' "' in block:  # Arrow would keep such quotes.
            return None, count
        spare = dict.fromkeys(range(len(self.columns), fields), pa.null())
        typed = mark != self.separator and (mark or b"." not in block)
        for attempt in [types] * bool(typed) + [dict.fromkeys(types, pa.string())]:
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

    def _sifted(
        self, block: bytes, first: int, indices: list[int], progress: float | None, last: bool
    ) -> list[Cells]:
        """The rows that are data, or are meant to be; and apart, any that claim to sum them up."""
        layout, numbered = self._layout, records.records(block, self.separator, first)
        marked = [self._marked(row) for _, row in numbered]
        footer = layout.footer(marked) if last else len(marked)
        sound = [at < footer and layout.is_data(row) for at, row in enumerate(marked)]
        if any(any(row) and not data for row, data in zip(marked, sound, strict=True)):
            header = [(0, row) for row in layout.header]
            _refuse_second_table(header + numbered, at_top=False)
        lines, rows, passed_over = [], [], []
        for at, ((line, row), cells) in enumerate(zip(numbered, marked, strict=True)):
            if not sound[at] and (at >= footer or self._passes_over(line, cells)):
                passed_over += [line] * (holds_number(row) and row not in layout.header)
                continue
            if self._note:
                raise InputError(
                    f"{self.place} {self._note[0]} is no row of data, yet more follow: "
                    f"{' '.join(filter(None, self._note[1]))!r:.80}. Correct or remove it; or if "
                    "another table starts there, put a blank line above it and choose one with ",
                    Option("table"),
                    ".",
                )
            if not sound[at]:
                self._check_width(line, row)
            lines.append(line)
            rows.append(row)

        def cells_of(part: slice, **more: object) -> Cells:
            arrays = {i: arrow.from_texts([cell_at(row, i) for row in rows[part]]) for i in indices}
            return Cells(arrays, lines[part].__getitem__, progress, **more)  # type: ignore[arg-type]

        start, claim = layout.summary(rows) if last else (len(rows), None)
        data = cells_of(slice(start), passed_over=tuple(passed_over))
        return [data, cells_of(slice(start, None), summary=claim)] if claim else [data]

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
        # Without separators to hold their places, missing cells shift the others.
        shifted = layout.spaced or (len(row) == 1 and not layout.has_date(row))
        if any(row) and (
            not layout.fits(row) if len(row) > width else len(row) < width and shifted
        ):
            raise ValueError(
                f"{self.place} {line} has {len(row)} cell{'s' * (len(row) > 1)}, but the table has "
                f"{width}: {self.separator.join(row)!r:.80}. Correct or remove it."
                + " Numbers with commas need quotes."
                * (self.separator == "," and len(row) > width)
            )


def _opening(pieces: Iterator[bytes]) -> bytes:
    """Enough of the text to find its layout, however long its lines."""
    text = next(pieces, b"")
    while len(text) < 2 * source.LONGEST_LINE and not re.match(rb"(?:[^\r\n]*+[\r\n]){300}", text):
        if (piece := next(pieces, None)) is None:
            break
        text = text + piece
    return text


def _refuse_second_table(numbered: list[tuple[int, Row]], at_top: bool) -> None:
    tables = find_tables(numbered)
    if at_top and len(tables) == 2 and tables[0].minor and not tables[1].minor:
        return
    if tables[1:]:
        raise ask(f"Line {tables[1].line} starts another table, {tables[1].name!r:.60}.", "table")


def _one_table(text: bytes, separator: str, first: int, wanted: str | int) -> tuple[bytes, int]:
    """The text of one table, and the number of its first line."""
    tables = find_tables(records.records(text, separator, first)) or [Block(first, "", False)]
    at = choose([table.name for table in tables], wanted, "table")
    starts = [first, *(table.line for table in tables[1:])]
    spans = pairwise([*(_offset(text, line - first) for line in starts[at : at + 2]), len(text)])
    return text[slice(*next(spans))], starts[at]


def _offset(text: bytes, lines: int) -> int:
    return max((end.end() for end in islice(re.finditer(rb"\r\n?|\n", text), lines)), default=0)
