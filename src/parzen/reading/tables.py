"""Find where each of several tables in one text starts."""

from itertools import dropwhile, groupby, pairwise
from typing import NamedTuple

from parzen.data.cells.columns import cell_kind
from parzen.data.cells.spelling import is_date
from parzen.reading.grid import Row
from parzen.reading.layout import cell_at, has_value, is_comment, is_remark, is_summary, text_of


class Start(NamedTuple):
    line: int
    name: str
    unheaded: bool  # A few labelled values without a header, such as "Rows,22".


def find_tables(numbered: list[tuple[int, Row]]) -> list[Start]:
    """Find each run of values that starts the text, or has a header below a gap or a title."""
    rows = [(line, row) for line, row in numbered if not is_comment(row)]
    runs = [list(run) for _, run in groupby(rows, lambda item: has_value(item[1]))]
    found: list[Start] = []
    last_shape, last_run = None, list[tuple[int, Row]]()  # Of the table found last.
    for above, run in pairwise([[], *runs]):
        first, words = run[0][1], [(line, row) for line, row in above if any(row)]
        if not _numeric(first) or (found and is_summary(first)):
            continue
        header = words[-1][1] if words else []
        shape = header, len(first[0]) * is_date(first[0])  # Months and years differ in length.
        labelled = sum(map(bool, first)) == 2 and cell_kind(first[0]) == "text"
        unheaded = labelled and len(run) < 15 and sum(map(bool, header)) < 2
        if found:
            words = _heading(above)
            if not (words and _names(header, first)) or (shape == last_shape and len(words) == 1):
                continue
            if _lacks_value(header, [row for _, row in last_run]):
                continue
        elif not unheaded and (len(run) < 2 or len(run[1][1]) != len(first) or is_remark(first)):
            continue
        last_shape, last_run, (line, top) = shape, run, (words or run)[0]
        found.append(Start(line, text_of(top), unheaded))
    return found


def _numeric(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if cell_kind(cell) == "number"]


def _names(header: Row, row: Row) -> bool:
    """Tell whether `header` has a word above each number of `row`. A row number needs none."""
    numbered = row[0].isdecimal() and not cell_at(header, 0)
    places = [at for at in _numeric(row) if at or not numbered]
    return {cell_kind(cell_at(header, at)) for at in places} == {"text"}


def _lacks_value(row: Row, table: list[Row]) -> bool:
    """Tell a row of `table` that only looks like a header, because its value is missing."""
    places = _numeric(table[0])[::-1]
    fullest = max(places, key=lambda at: sum(has_value(other[at : at + 1]) for other in table))
    return len(row) == len(table[0]) and cell_kind(row[fullest]) == "empty"


def _heading(between: list[tuple[int, Row]]) -> list[tuple[int, Row]]:
    """Among the lines between two runs of values, those below a gap; else a title and a header."""
    below_gap = dropwhile(lambda item: any(item[1]), between)
    if words := [item for item in below_gap if any(item[1])]:
        return words
    filled = [sum(map(bool, row)) for _, row in between[-2:]]
    return between[-2:] if filled[1:] and filled[0] == 1 < filled[1] else []
