"""Find the table in a text: where its header and data start, and what is only a note."""

# ruff: noqa: SIM905 - lists of words read best as text

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from parzen.reading import columns as choose
from parzen.reading.columns import DATE_WORDS, Column, cell_kind, counts_rows, words
from parzen.reading.numbers import marks
from parzen.reading.separators import COMMENT, GAPS, has_value, records
from parzen.reading.spelling import is_date

_TOTALS = r"(grand |sub)?totals?|sum|summe|gesamt|average|mean"
_SUMMARIES = re.compile(
    rf"(?i)\W*({_TOTALS}|avg|median|min(imum)?|max(imum)?|count|rows|records|st\w*\.? ?dev|"
    r"highest|lowest|difference|change|mittelwert)\b"
)
_REMARK = re.compile(
    r"(?i)[^\W\d][^:]*: |\W*(source|notes?|copyright|generated|exported|downloaded|end of)\b"
    r"|©|\(c\)|\W*\d+ (rows|records)|[^\W\d]\S*(\s+\S+){4}"
)
_VALUE_NAMES = frozenset("close price last value values return returns x".split())


@dataclass(frozen=True)
class Layout:
    """The shape of a table of text."""

    separator: str
    columns: list[Column]
    fields: int  # How many a row of data usually has, counting empty ones at its end.
    date: int | None
    start: int = 1  # The first line of data.
    header: tuple[list[str], ...] = ()

    @property
    def numeric(self) -> list[int]:
        return [c.index for c in self.columns if c.kind == "number" and c.index != self.date]

    def is_filler(self, row: list[str]) -> bool:
        """Tell the rows that may stand anywhere: blanks, rules, comments, the header again."""
        if not row or row in self.header:
            return True
        if row[0].startswith(("#", "//")) and re.match(COMMENT, row[0]):
            return self.columns[0].kind != "text" or not self.has_number(row)
        return re.fullmatch(r"[-=_*+:| ]{4,}|\x1a|```\w*", "".join(row)) is not None

    def has_date(self, row: list[str]) -> bool:
        if self.date is None:
            return False
        cell, usual = _cell(row, self.date), self.columns[self.date].kind
        if usual == "text":  # A spelling unknown here, which will be refused.
            return bool(re.search(r"\d", cell)) and self.has_number(row)
        return cell_kind(cell) in ("date", usual)

    def has_number(self, row: list[str]) -> bool:
        return any(cell_kind(_cell(row, index)) == "number" for index in self.numeric)

    def is_note(self, row: list[str]) -> bool:
        """Tell a title or footer from a row of data, even from one with a bad cell."""
        filled = [cell for cell in row if cell]
        if not filled or self.is_filler(row):
            return True
        label = self.columns[min(row.index(filled[0]), len(self.columns) - 1)]
        total = (
            bool(re.fullmatch(rf"(?i)({_TOTALS}):?", filled[0]))
            and label.sample.count(filled[0]) <= 1
        )
        if self.has_date(row):  # A total may add up even dates such as 20080925.
            return total and not is_date(_cell(row, self.date or 0))
        if label.kind == "text" and label.index != self.date and self.has_number(row):
            return total
        if _SUMMARIES.match(filled[0]):
            return True
        remark = bool(_REMARK.match(" ".join(filled)))
        if self.separator in (" ", GAPS) and cell_kind(filled[0]) == "text":
            if label.kind != "text" and (remark or len(row) != self.fields):
                return True
            if remark and len(row) != self.fields:
                return True
        if self.has_number(row):
            misplaced = label.kind != "text" and cell_kind(filled[0]) == "text"
            misplaced &= label.index not in self.numeric
            return (remark and misplaced) or filled[0].endswith(":")
        if self.date is not None:
            return _has_word(filled)
        if len(filled) == 1 and label.index not in self.numeric:
            return remark or len(row) < self.fields
        return remark and (len(filled) == 1 or len(row) != self.fields or ":" in filled[0])

    def footer(self, rows: list[list[str]]) -> int:
        """Count the last rows that are no data. Below a gap, any few words are a note."""
        count = 0
        for back, row in enumerate(reversed(rows), 1):
            if self.is_note(row):
                count = back if count == back - 1 or not any(row) else count
            elif has_value(row) or not _has_word(row) or " " not in " ".join(filter(None, row)):
                break
        return count

    def is_header(self, row: list[str]) -> bool:
        cells = [_cell(row, index) for index in self.numeric]
        if self.has_date(row) or self.is_filler(row) or sum(map(bool, row)) < len(cells) / 2:
            return False
        if self.date is not None and _is_date_name(_cell(row, self.date)):
            return any(cells) or not cells
        if [cell for cell in row if cell] == [str(i) for i in range(len(row) - (not row[0]))]:
            return len(row) > 1 and (not row[0] or "." in "".join(self.columns[0].sample))
        if len(row) == self.fields - 1 and counts_rows(self.columns[0].sample):
            cells = row  # R writes no name above its row numbers.
        names = [cell for cell in cells if cell_kind(cell) == "text" and not _is_damaged(cell)]
        if not cells:
            return len(row) >= self.fields
        if self.date is None and len(names) > len(cells) / 2 and len(cells) > 2:
            return True
        return bool(names) and not any(cell_kind(cell) == "number" for cell in cells)


def find_layout(lines: list[str], separator: str) -> Layout:
    """Work out the layout from a file's first lines."""
    numbered = list(records(lines, separator))
    rows = [row for _, row in numbered]
    body = [row for row in rows if has_value(row) and not re.match(COMMENT, row[0])]
    body = body or [row for row in rows if has_value(row)]
    if not body:
        cells = [(line, row) for line, row in numbered if any(row)]
        below = (
            f" Line {cells[1][0]} reads {lines[cells[1][0] - 1].strip()!r:.60}."
            if cells[1:]
            else ""
        )
        raise ValueError("The file holds no numbers." + below if cells else "The file is empty.")
    fields = Counter(map(len, body[::-1])).most_common(1)[0][0]
    usual = [row for row in body if len(row) == fields]
    draft = _draft(separator, usual[len(usual) // 2 :], fields)
    anchor = _first_sound_row(draft, rows)
    header = _header_rows(draft, rows[:anchor])
    if header and _names_index(rows[header[-1] + 1]):
        header.append(header[-1] + 1)
    start = header[-1] + 1 if header else 0
    # Below a header, only units and the like are passed over; a bad first row is not.
    while start < anchor and _precedes_data(draft, rows[start], bool(header)):
        start += 1
    names = [rows[at] for at in header] or _commented_header(draft, rows[:start])
    data = [row for row in rows[start:] if not draft.is_filler(row)]
    data = data[: len(data) - draft.footer(data)] or rows[anchor : anchor + 1]
    columns = _columns(draft, names, [row for row in data if any(row)])
    return replace(draft, columns=columns, start=numbered[start][0], header=tuple(names))


def _draft(separator: str, rows: list[list[str]], fields: int) -> Layout:
    columns = [Column(index, (), [row[index] for row in rows]) for index in range(fields)]
    dates = choose.date_columns(columns, None)
    return Layout(separator, columns, fields, dates[0].index if dates else None)


def _first_sound_row(draft: Layout, rows: list[list[str]]) -> int:
    sound = [
        at
        for at, row in enumerate(rows)
        if not draft.is_filler(row)
        and (draft.has_number(row) or not draft.numeric)
        and (draft.has_date(row) if draft.date is not None else not draft.is_header(row))
        and (draft.date is not None or not draft.is_note(row))
    ]
    if draft.date is None and draft.fields > 1 and sound:
        # Details such as "Rows,22" have no header of their own, and a gap below them.
        headed = any(draft.is_header(row) for row in rows[: sound[0]])
        for at in range(sound[0] + 1, 0 if headed else sound[len(sound) // 2]):
            details = all(cell_kind(rows[i][0]) == "text" for i in sound if i < at)
            if details and not any(rows[at - 1]) and draft.is_header(rows[at]):
                return next(i for i in sound if i > at)
    return sound[0] if sound else next(at for at, row in enumerate(rows) if has_value(row))


def _header_rows(draft: Layout, above: list[list[str]]) -> list[int]:
    """Find the last run of rows that could name the columns."""
    found = [at for at, row in enumerate(above) if draft.is_header(row)]
    if not found:
        return []
    run = list(takewhile(found.__contains__, range(found[-1], -1, -1)))[::-1]
    filled = {at: sum(map(bool, above[at])) for at in run}
    run = [at for at in run if filled[at] > max(filled.values()) / 2 or at == run[-1]]
    if draft.date is not None:
        named = [at for at in run if _is_date_name(_cell(above[at], draft.date) or "?")]
        # Above "Date,Close" stand details such as "Symbol,SPX", unless they fill a wider row.
        return run[run.index(named[0]) :] if named and draft.fields == 2 else run[-3:]
    if len(draft.numeric) > 1:
        return run
    # With one column of numbers, the lower of two names may be a bad first cell.
    for at in run[:-1]:
        text = " ".join(filter(None, above[at]))
        long = len(text.split()) > (4 if _VALUE_NAMES.intersection(words(text)) else 2)
        title = filled[at] == 1 and (long or _REMARK.match(text) or draft.fields > 1)
        if not title and _VALUE_NAMES.isdisjoint(words(" ".join(above[run[-1]]))):
            return [at]
    return run[-1:]


def _precedes_data(draft: Layout, row: list[str], below_header: bool) -> bool:
    filled = [cell for cell in row if cell]
    if not below_header and len(filled) == 1 and len(row) < draft.fields:
        return True
    return draft.is_note(row) and not (
        below_header and draft.date is None and filled and not draft.is_filler(row)
    )


def _commented_header(draft: Layout, above: list[list[str]]) -> list[list[str]]:
    """Take the names from a last comment such as NumPy's "# x y"."""
    if not above or not above[-1] or not above[-1][0].startswith("#"):
        return []
    row = [above[-1][0].lstrip("# "), *above[-1][1:]]
    row = row[1:] if len(row) > draft.fields and not row[0] else row
    return [row] if len(row) == draft.fields and draft.is_header(row) else []


def _columns(draft: Layout, header: list[list[str]], data: list[list[str]]) -> list[Column]:
    used = max((c.index + 1 for c in draft.columns if any(c.sample)), default=1)
    header = [_aligned(draft, row, used) for row in header]
    width = max(map(len, header), default=max(map(len, data)))
    if width < used and not any(_may_be_split(row, draft.separator) for row in data):
        width = used  # Otherwise such rows are refused.
    if draft.date is not None and draft.date >= width:
        raise ValueError("The rows have more cells than the header has names. Add the others.")
    return [
        Column(
            index,
            tuple(" ".join(name.split()) for row in header if (name := _cell(row, index))),
            [_cell(row, index) for row in data],
        )
        for index in range(width)
    ]


def _may_be_split(row: list[str], separator: str) -> bool:
    """Tell whether more cells than names may come of a separator within a number."""
    fitting = "." if any("." in cell and marks(cell) for cell in row) else ".,"
    pairs = (marks(separator.join(pair)) for pair in pairwise(row) if all(pair))
    return separator == " " or any(mark in fitting for pair in pairs for mark in pair)


def _aligned(draft: Layout, names: list[str], used: int) -> list[str]:
    """Place a header that has no name for the rows' labels, as R writes it, or for the time."""
    first = draft.columns[0]
    if len(names) >= used:
        if draft.separator == " " and len(names) > used:
            raise ValueError(
                f"The header {' '.join(names)!r:.60} has more words than there are columns. "
                "Put names with spaces in quotes."
            )
        return names
    dated = draft.date is not None and _is_date_name(_cell(names, draft.date))
    after = (draft.date or 0) + 1
    if dated and draft.separator == " " and draft.columns[min(after, used - 1)].kind == "time":
        return [*names[:after], "", *names[after:]]
    labelled = (draft.date == 0 and not dated) or (first.kind == "text" and draft.separator != ",")
    if len(names) == used - 1 and (labelled or counts_rows(first.sample)):
        return ["", *names]
    return names


def _cell(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _names_index(row: list[str]) -> bool:
    """Tell the "Date,,," that pandas writes below two header rows."""
    return bool(row) and row[0].lower() in ("date", "datetime") and not any(row[1:])


def _has_word(row: list[str]) -> bool:
    return re.search(r"[^\W\d]{2}", " ".join(row)) is not None


def _is_date_name(cell: str) -> bool:
    return not DATE_WORDS.isdisjoint(words(cell)) and len(words(cell)) < 4


def _is_damaged(cell: str) -> bool:
    """Tell a mistyped number, such as 12o9.18, from a name, such as SP500 or 10Y."""
    digits, letters = sum(map(str.isdigit, cell)), sum(map(str.isalpha, cell))
    if re.fullmatch(r"(?i)[-+]?inf(inity)?|#[A-Z/0]+[!?]|\W+", cell):
        return True
    return digits > 2 * letters or (digits >= letters and bool(re.search(r"\d[.,]\d", cell)))
