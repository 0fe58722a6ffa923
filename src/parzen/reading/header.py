"""Find the table in a text's first rows: its header, its columns, and where its data starts."""

# ruff: noqa: SIM905 - lists of words read best as text

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from parzen.data.cells.columns import (
    DATE_WORDS,
    Column,
    cell_kind,
    counts_rows,
    date_columns,
    names_dates,
    words,
)
from parzen.data.cells.numbers import marks
from parzen.reading.choice import fold
from parzen.reading.grid import Row
from parzen.reading.layout import (
    Layout,
    cell_at,
    has_value,
    holds_number,
    is_comment,
    is_remark,
    text_of,
)

_VALUE_NAMES = frozenset("close price last value values return returns x".split())
_UNIT = re.compile(r"[\[(]\D.*[\])]|[$£€¥%]|°\w|(?!inf|nan|n/?a)[a-zµ/]{1,3}|[A-Z]{3}")
_WHOLE = re.compile(r"[-+]?\d+")


def find_layout(numbered: list[tuple[int, Row]], separator: str, asked: Collection[str]) -> Layout:
    """Work out the layout. `asked` has the names of the columns that the user wants."""
    rows = [row for _, row in numbered]
    if not (body := [row for row in rows if has_value(row)]):
        cells = [(line, row) for line, row in numbered if any(row)]
        second = f" Line {cells[1][0]} reads {' '.join(cells[1][1])!r:.60}." if cells[1:] else ""
        raise ValueError("The file holds no numbers." + second if cells else "The file is empty.")
    body = [row for row in body if not is_comment(row)] or body
    fields = Counter(map(len, body[::-1])).most_common(1)[0][0]
    draft = _draft(separator, [row for row in body if len(row) == fields], fields)
    layout = _completed(draft, numbered, asked)
    if draft.date is None:
        return layout
    named = names_dates(layout.columns[draft.date].name)
    if date_columns(layout.columns) and (named or _mostly_dated(draft, rows)):
        return layout
    # With its name and all its cells, what seemed to be the column of dates is none.
    numeric = [column.index for column in draft.columns if column.kind == "number"]
    return _completed(replace(draft, date=None, values=numeric), numbered, asked)


def _mostly_dated(draft: Layout, rows: list[Row]) -> bool:
    dated = [draft.has_date(row) for row in rows if draft.fits(row) and draft.has_number(row)]
    return all(dated) or sum(dated) >= max(len(dated) / 2, 2)


def _completed(draft: Layout, numbered: list[tuple[int, Row]], asked: Collection[str]) -> Layout:
    rows = [row for _, row in numbered]
    draft, named = _narrowed(draft, rows, asked)
    anchor = _first_data(draft, rows, named)
    header = _header_rows(draft, rows, anchor, named)
    if header and _names_index(rows[header[-1] + 1]):
        header.append(header[-1] + 1)
    start = below = header[-1] + 1 if header else 0
    while start < anchor and _precedes_data(draft, rows[start], bool(header)):
        start += 1
    names = [rows[at] for at in header] or _commented_header(draft, rows[:start])
    data = rows[start : start + draft.footer(rows[start:])]
    data = [row for row in data if any(row) and (draft.is_data(row) or not draft.is_filler(row))]
    return replace(
        draft,
        columns=_columns(draft, names, data or rows[anchor : anchor + 1]),
        header=tuple(names),
        start=numbered[start][0],
        passed_over=tuple(n for n, row in numbered[below:start] if header and holds_number(row)),
    )


def _draft(separator: str, rows: list[Row], fields: int) -> Layout:
    """A layout without names, from the later rows, which are the least likely to be titles."""
    rows = rows[-max(len(rows) // 2, 2) :]
    columns = [Column(index, (), [row[index] for row in rows]) for index in range(fields)]
    date = next((column.index for column in date_columns(columns)), None)
    numeric = [c.index for c in columns if c.kind == "number" and c.index != date]
    times = [c.index for c in columns if c.kind in ("date", "time")]
    return Layout(separator, columns, fields, date if numeric else None, numeric or times)


def _narrowed(draft: Layout, rows: list[Row], asked: Collection[str]) -> tuple[Layout, int | None]:
    """Find the row that has a name which was asked for, and then look at its column alone."""
    names = set(map(fold, asked)) - set(map(str, range(draft.fields + 1)))  # But no positions.
    if draft.date is not None and fold(cell_at(rows[0], draft.date)) in names:
        draft = replace(draft, date=None, values=[draft.date, *draft.values])
    for at, row in enumerate(rows if names and draft.date is None else ()):
        found = [index for index, cell in enumerate(row) if fold(cell) in names]
        if len(row) == draft.fields and found:
            narrow = replace(draft, values=found)
            if any(map(narrow.is_data, rows[at + 1 :])):
                return narrow, at
    return draft, None


def _first_data(draft: Layout, rows: list[Row], named: int | None) -> int:
    found = (
        at
        for at, row in enumerate(rows)
        if (named is None or at > named)
        and (draft.has_number(row) or not draft.values)
        and (draft.has_date(row) if draft.date is not None else not _is_header(draft, rows, at))
        and (draft.fits(row) or not (draft.is_filler(row) or draft.is_note(row)))
    )
    # A comment that fits the table is data only if no other row near the top is.
    sound = list(islice(found, 30 if draft.fields > 1 and named is None else 1))
    sound = [at for at in sound if not is_comment(rows[at])] or sound
    return sound[0] if sound else next(at for at, row in enumerate(rows) if has_value(row))


def _is_header(draft: Layout, rows: list[Row], at: int) -> bool:
    row = rows[at]
    cells = [cell_at(row, index) for index in draft.values]
    if draft.has_date(row) or sum(map(bool, row)) < len(cells) / 2 or draft.is_filler(row):
        return False
    if draft.date is not None and _is_date_name(cell_at(row, draft.date)):
        return any(cells) or not cells
    if not any(map(has_value, rows[:at])) and _is_numbered(draft, row, rows[at + 1 :]):
        return True
    if len(row) == draft.fields - 1 and counts_rows(draft.columns[0].sample):
        cells = row  # R writes no name above its row numbers.
    names = [cell for cell in cells if cell_kind(cell) == "text" and not _is_damaged(cell)]
    if not cells:
        return len(row) >= draft.fields
    if draft.date is None and len(names) > len(cells) / 2 and len(cells) > 2:
        return True
    return bool(names) and not any(cell_kind(cell) == "number" for cell in cells)


def _is_numbered(draft: Layout, row: Row, below: list[Row]) -> bool:
    """Tell a header of numbers: pandas' 0, 1, 2, or years, above cells that have decimals."""
    places = [index for index, cell in enumerate(row) if cell_kind(cell) == "number"]
    if not places or len(row) != draft.fields or not all(row[i].isdecimal() for i in places):
        return False
    names = [int(row[index]) for index in places]
    counting = names == list(range(len(names)))
    if counting and not row[0] and len(names) == len(row) - 1:
        return True
    columns = [[cell for other in below if marks(cell := cell_at(other, i))] for i in places]
    decimals = [bool(cells) and not any(map(_WHOLE.fullmatch, cells)) for cells in columns]
    if counting:
        return any(decimals)
    years = all(a < b for a, b in pairwise([1899, *names, 2100]))
    # One number alone may be a price, if those below it are as large.
    apart = len(names) > 1 or not any(re.match(r"\d{3}", cell) for cell in columns[0])
    return years and apart and all(decimals)


def _header_rows(draft: Layout, rows: list[Row], anchor: int, named: int | None) -> list[int]:
    """Find the last run of rows, above the data, that could name the columns."""
    found = [at for at in range(anchor) if at == named or _is_header(draft, rows, at)]
    if draft.spaced:  # Then any line of prose has a word above each column.
        found = [at for at in found if 0 <= draft.fields - len(rows[at]) <= 1] or found
    if not found:
        return []
    run = list(takewhile(found.__contains__, range(found[-1], -1, -1)))[::-1]
    filled = {at: sum(map(bool, rows[at])) for at in run}
    # A title starts at the left, whereas names over groups of columns leave that corner empty.
    least = max(filled.values()) / 2
    run = [at for at in run if filled[at] > least or at in (run[-1], named) or not rows[at][0]]
    if draft.date is not None:
        dated = [at for at in run if _is_date_name(cell_at(rows[at], draft.date) or "?")]
        # Above "Date,Close" stand details such as "Symbol,SPX", unless they fill a wider row.
        return run[run.index(dated[0]) :] if dated and draft.fields == 2 else run[-3:]
    if sum(column.kind == "number" for column in draft.columns) > 1:
        return [at for at in run if named is None or at <= named or not has_value(rows[at])]
    fullest = max(run, key=filled.__getitem__)
    if named is not None or filled[fullest] > max(filled[run[0]], 1):
        return [at for at in run if at <= (fullest if named is None else named)]
    # With one column of numbers, the lower of two names may be a bad first cell.
    for at in run[:-1]:
        text = text_of(rows[at])
        long = len(text.split()) > (4 if _VALUE_NAMES.intersection(words(text)) else 2)
        title = filled[at] == 1 and (long or is_remark(rows[at]) or draft.fields > 1)
        if not title and _VALUE_NAMES.isdisjoint(words(" ".join(rows[run[-1]]))):
            return [at]
    return run[-1:]


def _precedes_data(draft: Layout, row: Row, below_header: bool) -> bool:
    """Below a header, only units and the like are passed over; a bad first row is not."""
    if draft.is_data(row):
        return not below_header and row[0].startswith("# ") and draft.columns[0].kind != "text"
    if not any(row):
        return not (below_header and draft.fits(row))
    if draft.is_filler(row):
        return True
    if below_header:
        filled = [index for index, cell in enumerate(row) if cell]
        units = len(row) > 1 and all(i in draft.values and _UNIT.fullmatch(row[i]) for i in filled)
        return units or (draft.is_note(row) and (draft.date is not None or not draft.fits(row)))
    return draft.is_note(row) or (sum(map(bool, row)) == 1 and len(row) < draft.fields)


def _commented_header(draft: Layout, above: list[Row]) -> list[Row]:
    """Take the names from a last comment such as NumPy's "# x y"."""
    if not above or not above[-1] or not above[-1][0].startswith("#"):
        return []
    row = [above[-1][0].lstrip("# "), *above[-1][1:]]
    row = row[1:] if len(row) > draft.fields and not row[0] else row
    return [row] if len(row) == draft.fields and _is_header(draft, [row], 0) else []


def _columns(draft: Layout, header: list[Row], data: list[Row]) -> list[Column]:
    used = max((c.index + 1 for c in draft.columns if any(c.sample)), default=1)
    header = [_aligned(draft, row, used) for row in header]
    width = max(map(len, header), default=draft.fields if draft.spaced else max(map(len, data)))
    if width < used and not any(_may_be_split(row, draft.separator) for row in data):
        width = used  # Otherwise such rows are refused.
    if draft.date is not None and draft.date >= width:
        raise ValueError("The rows have more cells than the header has names. Add the others.")
    columns = []
    for index in range(width):
        names = dict.fromkeys(" ".join(cell_at(row, index).split()) for row in header)
        sample = [cell_at(row, index) for row in data]
        columns.append(Column(index, tuple(filter(None, names)), sample))
    return columns


def _may_be_split(row: Row, separator: str) -> bool:
    """Tell whether more cells than names may come of a separator within a number."""
    fitting = "." if any("." in cell and marks(cell) for cell in row) else ".,"
    pairs = (marks(separator.join(pair)) for pair in pairwise(row) if all(pair))
    return separator == " " or any(mark in fitting for pair in pairs for mark in pair)


def _aligned(draft: Layout, names: Row, used: int) -> Row:
    """Place a header that has no name for the rows' labels, as R writes it, or for the time."""
    first = draft.columns[0]
    if len(names) >= used:
        if draft.separator == " " and len(names) > used:
            raise ValueError(
                f"The header {' '.join(names)!r:.60} has more words than there are columns. "
                "Put names with spaces in quotes."
            )
        return names
    dated = draft.date is not None and _is_date_name(cell_at(names, draft.date))
    after = (draft.date or 0) + 1
    if dated and draft.separator == " " and draft.columns[min(after, used - 1)].kind == "time":
        return [*names[:after], "", *names[after:]]
    labelled = (draft.date == 0 and not dated) or (first.kind == "text" and draft.separator != ",")
    if len(names) == used - 1 and (labelled or counts_rows(first.sample)):
        return ["", *names]
    return names


def _names_index(row: Row) -> bool:
    """Tell the "Date,,," that pandas writes below two header rows."""
    return bool(row) and row[0].lower() in ("date", "datetime") and not any(row[1:])


def _is_date_name(cell: str) -> bool:
    return not DATE_WORDS.isdisjoint(words(cell)) and len(words(cell)) < 4


def _is_damaged(cell: str) -> bool:
    """Tell a mistyped number, such as 12o9.18, from a name, such as SP500 or 10Y."""
    digits, letters = sum(map(str.isdigit, cell)), sum(map(str.isalpha, cell))
    if re.fullmatch(r"(?i)[-+]?inf(inity)?|#[A-Z/0]+[!?]|[^\w$£€¥%]+", cell):
        return True
    return digits > 2 * letters or (digits >= letters and bool(re.search(r"\d[.,]\d", cell)))
