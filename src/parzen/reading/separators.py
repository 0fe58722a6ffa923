"""Split lines into cells, and find the separator that does it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from parzen.reading import numbers, spelling
from parzen.reading.columns import cell_kind, counts_rows

NONE = "\x1f"  # Splits no text: for files of one column.
GAPS = "  "  # Runs of two or more spaces, between cells that may hold single ones.
COMMENT = r"[ \t]*(?:#(?![A-Z/0]+[!?]|[Nn]/?[AaVv]\b|#+\s*$|[,;\t])|//)"


def records(
    lines: Sequence[str], separator: str, first: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number and stripped cells. A comment is one cell."""
    source: Iterable[str] = (
        line.replace('"', "") if '"' in line and re.match(COMMENT, line) else line for line in lines
    )
    if separator in (" ", GAPS):
        gap = re.compile(r'("[^"]*")|[ \t]{2,}|\t' + "| " * (separator == " "))
        source = (gap.sub(lambda m: m[1] or NONE, line.strip(" \t\r\n")) for line in source)
        separator = NONE
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for row in reader:
            if reader.line_num > done + 1:  # A stray quote would swallow the rows below it.
                spanned = lines[done : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            yield first + done, [cell.strip() for cell in row]
            done = reader.line_num
    except csv.Error:
        raise ValueError(
            f"Line {first + done} has a quote that is never closed, or an overlong cell: "
            f"{lines[done].strip()!r:.60}."
        ) from None


def has_value(row: list[str]) -> bool:
    return any(cell_kind(cell) in ("number", "date") for cell in row)


def find_separator(lines: list[str], decimal: str | None) -> str:
    """Choose the separator under which the lines hold numbers and dates."""
    lines = [line.strip("\r\n") for line in lines if line.strip() and not re.match(COMMENT, line)]
    split = {
        separator: [next(records([line[:100_000]], separator), (0, []))[1] for line in lines]
        for separator in ("\t", ";", "|", ",", NONE, GAPS, " ")
    }

    def score(separator: str) -> int:
        return sum(
            (len(row) > 1 or separator == NONE)
            and not _holds_cells(row[0], separator)
            and has_value(row)
            for row in split[separator]
            if row
        )

    hard = {separator: score(separator) for separator in "\t;|,"}
    plenty = max(*hard.values(), score(NONE), 1) / 2
    for separator in "\t;|":
        if hard[separator] >= plenty:
            return separator
    if hard[","] >= plenty and _commas_separate(split[","], split[" "], decimal):
        return ","
    if score(" ") < plenty or (
        score(NONE) >= plenty and not _spaces_separate(split[NONE], split[" "])
    ):
        return NONE
    header, body = _header_and_body(split[GAPS])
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


def _header_and_body(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Roughly: the rows of the commonest width that hold values, and the row above them."""
    valued = [row for row in rows if has_value(row)]
    if not valued:
        return [], []
    width = Counter(map(len, valued)).most_common(1)[0][0]
    body = [row for row in valued if len(row) == width]
    start = rows.index(body[0])
    return rows[start - 1] if start and not has_value(rows[start - 1]) else [], body


def _commas_separate(
    by_comma: list[list[str]], by_space: list[list[str]], decimal: str | None
) -> bool:
    """Tell two columns from 1209,18 and 1,209.18."""
    header, body = _header_and_body(by_comma)
    tokens = [
        token
        for row in by_space
        for before, token in pairwise(["", *row])
        if re.search(r"[\d,],|,\d", token)
        and not (before.isalpha() and re.fullmatch(r"\d\d?,", token))  # Sep 25, 2008
    ]
    marks = [numbers.marks(token) * (token[-1] != ",") for token in tokens]
    if not tokens or sum((decimal or "") in mark and mark != "" for mark in marks) < 0.8 * len(
        tokens
    ):
        return True
    if decimal == "," or len(body[0]) == 1:
        return False
    first = [row[0] for row in body]
    even = len(body) >= sum(map(has_value, by_comma)) - 1
    if len(header) == len(body[0]):
        phrase = by_space[by_comma.index(header)]  # Such as "Price, EUR".
        if not any(word.endswith(",") for word in phrase[:-1]):
            return True
    elif not (even and len(first) > 4 and counts_rows(first)):
        return even and all(len(cell) >= 8 and spelling.is_date(cell) for cell in first)
    raise ValueError(
        f"{','.join(body[0])!r:.40} may be one number or two columns. Pass "
        'separator="," or separator="none" (--separator , or --separator none).'
    )


def _spaces_separate(unsplit: list[list[str]], by_space: list[list[str]]) -> bool:
    """Tell two columns from 1 209.18."""
    header, body = _header_and_body(by_space)
    if not all(cell_kind(cell) == "number" for row in body for cell in row) or len(body[0]) == 1:
        return False
    if sum(map(has_value, unsplit)) < len(body) or counts_rows([row[0] for row in body]):
        return True
    if len(header) == len(body[0]) and len(body) == sum(map(has_value, by_space)):
        raise ValueError(
            f"{' '.join(body[0])!r:.40} may be one number or several columns. Pass "
            'separator="space" or separator="none" (--separator space or --separator none).'
        )
    return False
