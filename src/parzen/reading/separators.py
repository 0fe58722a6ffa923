"""Find the separator under which a text's rows hold numbers and dates."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from itertools import pairwise

from parzen._utils.errors import InputError, Option
from parzen.data.cells import numbers, spelling
from parzen.data.cells.columns import cell_kind, counts_rows
from parzen.reading.grid import Row
from parzen.reading.layout import has_value, is_comment
from parzen.reading.options import NONE
from parzen.reading.records import GAPS


def find_separator(
    text: bytes,
    head: Callable[[str], list[tuple[int, Row]]],
    decimal: str | None,
    asked: Collection[str],
) -> str:
    """Choose the separator. `head` splits the first rows of `text` by any that is tried."""

    @cache
    def split(separator: str) -> list[Row]:
        rows = [row for _, row in head(separator) if row]
        width = next((len(row) for row in rows if not is_comment(row)), 0)
        return [row for row in rows if not is_comment(row) or len(row) == width > 1] or rows

    @cache
    def score(separator: str) -> int:
        return sum(
            (len(row) > 1 or separator == NONE)
            and has_value(row)
            and not _holds_cells(row[0], separator)
            for row in split(separator)
        )

    def commas_separate() -> bool:
        return _commas_separate(split(","), lambda: split(" "), decimal)

    start = text[: 1 << 17]
    signs = [sign for sign in "\t;|," if sign.encode() in start]
    for sign in signs:  # What programs write: a header, and rows that all have its width.
        rows = [row for _, row in head(sign) if row]
        if len(set(map(len, rows))) == 1 < len(rows[0]) and any(map(has_value, rows)):
            if any(name in rows[0] and not has_value([name]) for name in asked):
                return sign
            if not has_value(rows[0][:2]) and (sign != "," or commas_separate()):
                return sign
    if not signs and b" " not in start:
        return NONE
    plenty = max(*map(score, signs), score(NONE), 1) / 2
    for sign in signs:
        if score(sign) >= plenty and (sign != "," or commas_separate()):
            return sign
    if score(" ") < plenty:
        return NONE
    if score(NONE) >= plenty and not _spaces_separate(split(NONE), split(" ")):
        return NONE
    header, body = _header_and_body(split(GAPS))
    whole_cells = all(
        cell_kind(cell) != "text" or not has_value(cell.split()[-1:])
        for row in body
        for cell in row
    )
    fits = bool(body) and len(body[0]) > 1 and len(header) in (0, len(body[0]), len(body[0]) - 1)
    return GAPS if fits and whole_cells else " "


def _holds_cells(cell: str, separator: str) -> bool:
    """Tell a first cell that is really a row of CSV, cut at some sign in a later cell."""
    if separator not in "\t;|" or cell_kind(cell) != "text":
        return cell.endswith((",", ";"))
    parts = re.split("[,;]", cell)
    return len(parts) > 1 and (not parts[-1] or has_value(parts[:-1]))


def _header_and_body(rows: list[Row]) -> tuple[Row, list[Row]]:
    """Roughly: the rows of the commonest width that hold values, and the row above them."""
    valued = [row for row in rows if has_value(row)]
    if not valued:
        return [], []
    width = Counter(map(len, valued)).most_common(1)[0][0]
    body = [row for row in valued if len(row) == width]
    start = rows.index(body[0])
    return rows[start - 1] if start and not has_value(rows[start - 1]) else [], body


def _commas_separate(
    by_comma: list[Row], spaced: Callable[[], list[Row]], decimal: str | None
) -> bool:
    """Tell two columns from the numbers 1209,18 and 1,209.18."""
    header, body = _header_and_body(by_comma)
    if not body:
        return True
    if len(header) == len(body[0]) > 1 and decimal != ",":
        words = (cell for cell in body[0] if " " not in cell)
        if "date" in map(cell_kind, body[0]) or "text" in map(cell_kind, words):
            return True
    by_space = spaced()
    tokens = [
        token
        for row in by_space
        for before, token in pairwise(["", *row])
        if re.search(r"[\d,],|,\d", token)
        and not (before.isalpha() and re.fullmatch(r"\d\d?,", token))  # Sep 25, 2008
    ]
    marks = [mark for token in tokens if token[-1] != "," and (mark := numbers.marks(token))]
    if not tokens or sum((decimal or "") in mark for mark in marks) < 0.8 * len(tokens):
        return True
    if decimal == "," or len(body[0]) == 1:
        return False
    first = [row[0] for row in body]
    even = len(body) >= sum(map(has_value, by_comma)) - 1
    if len(header) == len(body[0]):
        # Unless the header is one phrase, such as "Price, EUR".
        phrases = (row for row in by_space if not has_value(row))
        if not any(word.endswith(",") for row in phrases for word in row[:-1]):
            return True
    elif not (even and len(first) > 4 and counts_rows(first)):
        return even and all(len(cell) >= 8 and spelling.is_date(cell) for cell in first)
    raise _ambiguous(",".join(body[0]), ",")


def _spaces_separate(unsplit: list[Row], by_space: list[Row]) -> bool:
    """Tell two columns from the one number 1 209.18, whose thousands a space sets off."""
    header, body = _header_and_body(by_space)
    if not all(cell_kind(cell) == "number" for row in body for cell in row) or len(body[0]) == 1:
        return False
    if sum(map(has_value, unsplit)) < len(body) or counts_rows([row[0] for row in body]):
        return True
    if len(header) == len(body[0]) and len(body) == sum(map(has_value, by_space)):
        raise _ambiguous(" ".join(body[0]), "space")
    return False


def _ambiguous(text: str, separator: str) -> InputError:
    advice = Option("separator", separator), " or ", Option("separator", "none"), "."
    return InputError(f"{text!r:.40} may be one number or several columns. Pass ", *advice)
