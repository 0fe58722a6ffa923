"""What each row of a table of text is: data, the header, a filler or a note.

A row with the table's width and a number in a chosen column is data, whatever its other cells
hold; in a dated table it needs its date too. Only the other rows are ever judged by their words.
"""

import re
from dataclasses import dataclass

from parzen.data.cells.columns import Column, cell_kind
from parzen.data.cells.dates import unit_of
from parzen.data.cells.spelling import is_date
from parzen.reading.grid import Row
from parzen.reading.records import GAPS

_VALUES = frozenset({"number", "date", "time"})
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|[Nn]/?[AaVv]\b|#+$)|//")  # But not #REF! or #N/A.
_TOTAL = re.compile(
    r"(?i)(?:(?P<sum>(grand |sub)?totals?|sum|summe|gesamt)|(?P<mean>average|mean)):?"
)
_SUMMARY = re.compile(
    r"(?i)\W*((grand |sub)?totals?|sum|summe|gesamt|average|mean|avg|median|min(imum)?|max(imum)?|"
    r"count|rows|records|st\w*\.? ?dev|highest|lowest|difference|change|mittelwert)\b"
)
_CREDIT = re.compile(
    r"(?i)\W*(source|notes?|copyright|generated|exported|downloaded|end of)\b|©|\(c\)"
    r"|\W*\d+ (rows|records)"
)
_SENTENCE = re.compile(r"[^\W\d][^:]*:( |$)|[^\W\d]\S*(\s+\S+){4}")


def has_value(row: Row) -> bool:
    return not _VALUES.isdisjoint(map(cell_kind, row))


def holds_number(row: Row) -> bool:
    """Tell whether passing over this row would lose something: "Total,5", or "Total: 5"."""
    words = re.split(r"\b(?:19|20)\d\d\s|[\s#:;,=()]", text_of(row))  # Not "© 2008 Acme".
    return "number" in map(cell_kind, row + words)


def is_comment(row: Row) -> bool:
    return bool(row and _COMMENT.match(row[0]))


def is_summary(row: Row) -> bool:
    """Tell a row that starts with a word such as "Total" or "Source"."""
    return bool(_SUMMARY.match(_label(row)) or _CREDIT.match(_label(row)))


def is_remark(row: Row) -> bool:
    text = text_of(row)
    return bool(_CREDIT.match(text) or _SENTENCE.match(text))


def cell_at(row: Row, index: int) -> str:
    return row[index] if index < len(row) else ""


def text_of(row: Row) -> str:
    return " ".join(filter(None, row))


def _label(row: Row) -> str:
    return next(filter(None, row), "")


@dataclass(frozen=True)
class Layout:
    """The shape of a table of text."""

    separator: str
    columns: list[Column]
    fields: int  # How many a row of data usually has, counting empty ones at its end.
    date: int | None
    values: list[int]  # The chosen columns; before they are chosen, all that hold numbers.
    header: tuple[Row, ...] = ()
    start: int = 1  # The first line of data.
    passed_over: tuple[int, ...] = ()  # The lines between the two that hold a number.

    @property
    def spaced(self) -> bool:
        return self.separator in (" ", GAPS)

    def fits(self, row: Row) -> bool:
        """Tell whether the row has the table's width, but for empty cells or a trailing word."""
        width = len(self.columns)
        if len(row) <= width:
            return len(row) in (width, self.fields)
        # Between spaces, a label of two words would shift the cells after it.
        words = self.spaced and all(column.kind != "text" for column in self.columns)
        return not (has_value(row[width:]) if words else any(row[width:]))

    def has_number(self, row: Row) -> bool:
        """Tell whether a chosen cell holds a number, or a time if its column does."""
        for index in self.values:
            kind = cell_kind(cell_at(row, index))
            if kind == "number" or (kind in ("date", "time") and kind == self.columns[index].kind):
                return True
        return False

    def has_date(self, row: Row) -> bool:
        if self.date is None:
            return False
        cell, usual = cell_at(row, self.date), self.columns[self.date]
        if usual.kind == "text":  # A spelling unknown here, which will be refused.
            return bool(re.search(r"\d", cell)) and self.has_number(row)
        if usual.kind == "number" and _TOTAL.fullmatch(_label(row)):  # It may add up 20080925.
            return is_date(cell) or unit_of(usual.filled) != "digits"
        return cell_kind(cell) in ("date", usual.kind)

    def is_data(self, row: Row) -> bool:
        return self.fits(row) and self.has_number(row) and (self.date is None or self.has_date(row))

    def lacks_value(self, row: Row) -> bool:
        """Tell a row of an undated table that would be data, were its values not missing."""
        empty = all(cell_kind(cell_at(row, index)) == "empty" for index in self.values)
        return empty and self.date is None and bool(row) and self.fits(row)

    def is_filler(self, row: Row) -> bool:
        """Among rows that are no data, tell those that may stand anywhere.

        They are blank lines, rules, comments, the header again, and subtotals without a date.
        """
        if not row or row in self.header:
            return True
        if self.date is not None and _TOTAL.fullmatch(_label(row)):
            return not self.has_date(row)
        rule = re.fullmatch(r"[-=_*+:| ]{4,}|\x1a|```\w*", "".join(row))
        return bool(rule or is_comment(row)) and not self.lacks_value(row)

    def is_note(self, row: Row) -> bool:
        """Among the others, tell a title or footer from a row with a bad or missing cell."""
        if not (label := _label(row)) or self.has_date(row) or self.lacks_value(row):
            return False
        column = self.columns[min(row.index(label), len(self.columns) - 1)]
        in_place = column.kind == "text" and column.index not in self.values
        if self.date is None and self.fits(row) and in_place:
            return False
        if _SUMMARY.match(label) or (is_remark(row) and not (in_place and self.has_number(row))):
            return True
        if has_value(row):
            return self.spaced and cell_kind(label) == "text" and not (in_place or self.fits(row))
        has_word = re.search(r"[^\W\d]{2}", text_of(row)) is not None and cell_kind(label) == "text"
        return has_word and (self.date is not None or not self.fits(row))

    def footer(self, rows: list[Row]) -> int:
        """Find where the last rows that are no data start. Below a gap, a few words are enough."""
        start = len(rows)
        for at, row in reversed(list(enumerate(rows))):
            if self.is_data(row) or self.has_date(row):
                break
            if not any(row) and row != [""]:  # pandas writes "" for a lone missing cell.
                start = at
            elif self.is_filler(row) or self.is_note(row) or _CREDIT.match(text_of(row)):
                start = at if start == at + 1 else start
            elif not _is_phrase(row):
                break
        # One last row of the table's width is more likely a missing value than a footer.
        return start + (start == len(rows) - 1 and self.lacks_value(rows[-1]))

    def summary(self, rows: list[Row]) -> tuple[int, str | None]:
        """Find the last rows of data, if they claim to be the "sum" or "mean" of the others."""
        found: tuple[int, str | None] = len(rows), None
        for at, row in reversed(list(enumerate(rows))):
            label = next((cell for cell in row if cell_kind(cell) == "text"), "")
            if self.date is not None or not _SUMMARY.match(label):
                break
            usual = self.columns[min(row.index(label), len(self.columns) - 1)].sample
            if (match := _TOTAL.fullmatch(label)) and usual.count(label) < 2 and self.is_data(row):
                found = at, "sum" if match["sum"] else "mean"
        return found


def _is_phrase(row: Row) -> bool:
    return " " in _label(row) and _label(row) == text_of(row) and not has_value(row)
