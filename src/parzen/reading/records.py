"""Split text into rows of cells. Nothing else here knows about quotes."""

import csv
import io
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice

import numpy as np

from parzen.data.cells.arrow import HEAD_ROWS
from parzen.reading.grid import Row
from parzen.reading.options import NONE

GAPS = "  "  # Runs of two or more spaces, between cells that may hold single ones.
_DIGIT = re.compile(r"\d")
_QUOTE = ord('"')
_LIMIT_LOCK = threading.Lock()


def records(text: bytes, separator: str, first: int = 1) -> list[tuple[int, Row]]:
    """Each row's line number and stripped cells."""
    with _long_cells():
        return list(_records(text, separator, first))


def head(text: bytes, separator: str, first: int = 1) -> list[tuple[int, Row]]:
    """The first records, until enough of them have digits or one cannot be split."""
    found, rows = [], 0
    with _long_cells(), suppress(ValueError):
        for line, row in islice(_records(text, separator, first), 20_000):
            found.append((line, row))
            if _DIGIT.search("".join(row)) and not row[0].startswith("# "):
                rows += 1 + min(len(row) // 200, 5)  # Of very wide rows, fewer are enough.
            if rows >= HEAD_ROWS:
                break
    return found


def _records(text: bytes, separator: str, first: int) -> Iterator[tuple[int, Row]]:
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace", newline="")
    if separator in (" ", GAPS):
        gap = re.compile(r'("[^"]*")|[ \t]{2,}|\t' + "| " * (separator == " "))
        lines = (gap.sub(lambda m: m[1] or NONE, line.strip(" \t\r\n")) for line in lines)
        separator = NONE
    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    spanned: list[str] = []  # The lines of the row in hand.
    again: deque[str] = deque()  # Those that a comment's quote took for its own.

    def remembered() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            spanned.append(line)
            yield line

    rows = split(remembered())
    while (row := next(rows, None)) is not None:
        try:
            if len(spanned) > 1:  # A stray quote would swallow the rows below it.
                list(split(spanned, strict=True))
        except csv.Error:
            if not spanned[0].startswith("#"):
                problem = f"has a quote that is never closed: {spanned[0].strip()!r:.60}"
                raise ValueError(f"Line {first} {problem}.") from None
            again.extendleft(spanned[:0:-1])
            del spanned[1:]
            row, rows = spanned, split(remembered())
        yield first, list(map(str.strip, row))
        first += len(spanned)
        spanned.clear()


@contextmanager
def _long_cells() -> Iterator[None]:
    """Lift the `csv` module's limit on a cell, which the whole process shares, for a while."""
    with _LIMIT_LOCK:
        usual = csv.field_size_limit(2**31 - 1)
        try:
            yield
        finally:
            csv.field_size_limit(usual)


def row_end(text: bytes, separator: str, before: int | None = None) -> int:
    """Find the last line end, up to `before`, that is not within a quoted cell."""
    while True:
        end = text.rfind(b"\n", 0, before) + 1
        if (before := _open_quote(text, end, separator)) is None:
            return end


def _open_quote(text: bytes, end: int, separator: str) -> int | None:
    """Find the quote of a cell that is still open at `end`.

    An even run of quotes changes nothing. An odd run where a cell may start either opens or
    closes one, and after any other odd run none is open: so there is no need to look further back.
    """
    turns = []
    while (last := text.rfind(b'"', 0, end)) >= 0:
        end = last
        while end and text[end - 1] == _QUOTE:
            end -= 1
        if (last - end) % 2 == 0:
            before = text[max(end - 80, 0) : end]
            before = before if separator[0] == " " else before.rstrip(b" ")
            if before and before[-1] not in b"\r\n" + separator.encode():
                break
            turns.append(end)
    return turns[0] if len(turns) % 2 else None


def quotes_pair_up(text: bytes, separator: str) -> bool:
    """Tell whether every second quote ends a cell or is doubled, as CSV writers make sure."""
    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    following = data.take(quotes[1::2] + 1, mode="clip")
    return quotes.size % 2 == 0 and bool(np.isin(following, [*b'"\r\n', ord(separator)]).all())
