"""Choose the columns to read."""

# ruff: noqa: SIM905 - lists of words read best as text

import re
import unicodedata

from parzen.data.cells.columns import Column, counts_rows, words
from parzen.reading.options import ask

_COUNTER_NAME = re.compile(r"|index|idx|id|no|nr|row|rownames|obs")
_NOT_PRICES = frozenset(
    "prev previous prior time date change chg return returns pct volume vol size qty quantity "
    "open opening high low factor name".split()
)
# In order of preference.
_PRICE_NAMES = (
    r".*\b(adj|adjusted) ?(close|closing|price|last)\b.*|.*\b(close adj|adjusted|closeadj)",
    "close",
    r".*\b(close|closing)\b.*",
    "last",
    r".*\blast\b.*",
    "price",
    r".*\bprices?\b.*",
)


def find(columns: list[Column], wanted: str | int) -> Column:
    """Find a column by name in any letter case, by ticker, or by position from 1."""
    if isinstance(wanted, bool) or not (isinstance(wanted, str) or hasattr(wanted, "__index__")):
        raise TypeError(f"A column is given by its name or position, not by {wanted!r:.60}.")
    for spell in (str, fold) if isinstance(wanted, str) else ():
        found = [column for column in columns if spell(str(wanted)) in map(spell, column.aliases)]
        found = _prices(found) or found  # Of a ticker's columns, its close.
        if len(found) > 1:
            raise ask(f"{wanted!r} fits several columns: {_listing(found)}.", "column")
        if found:
            return found[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    raise ValueError(f"There is no column {wanted!r}. The columns are: {_listing(columns)}.")


def default(columns: list[Column]) -> Column:
    """Choose the only numeric column, else the adjusted close, close, last or price."""
    columns = [column for column in columns if not column.auxiliary]
    numeric = [column for column in columns if column.kind == "number"]
    if any(column.filled for column in columns if column not in numeric[:1]):
        rest = [c for c in numeric if not _numbers_rows(c, c is numeric[0])]
        numeric = rest if rest or numeric[:1] == columns[:1] else numeric
    # A price column full of bad cells is an error, and no reason to take the volume.
    damaged = [c for c in columns if c.kind == "text" and re.search(r"\d", "".join(c.sample))]
    empty = [column for column in columns if column.kind == "empty" and column.names]
    found = _prices(numeric + damaged) or _prices(empty) or numeric or damaged or empty
    if len(found) == 1:
        return found[0]
    if not numeric:
        raise ValueError(
            f"No column holds numbers. The columns are: {_listing(columns) or 'dates'}."
        )
    raise ask(f"Several columns hold numbers: {_listing(numeric)}.", "column")


def names_prices(name: str) -> bool:
    """Tell a name such as "Close", "Last" or "Price"."""
    return bool(_prices([Column(0, (name,), [])]))


def _prices(columns: list[Column]) -> list[Column]:
    names = [
        (column, " ".join(words(name)))
        for column in columns
        for name in column.names
        if _NOT_PRICES.isdisjoint(words(name)) and "%" not in name
    ]
    for pattern in _PRICE_NAMES:
        if found := {c.index: c for c, name in names if re.fullmatch(pattern, name)}:
            return list(found.values())
    return []


def fold(name: str) -> str:
    """What is left of a name without its letter case and decoration."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().strip("<># ").split())


def _listing(columns: list[Column]) -> str:
    shown = [f"{c.index + 1} {c.name!r:.40}" for c in columns if c.names or c.filled]
    return ", ".join(shown[:50]) + (f" and {len(shown) - 50:,} more" if len(shown) > 50 else "")


def _numbers_rows(column: Column, leads: bool) -> bool:
    """Tell the row numbers that pandas and R write before the data."""
    name = " ".join(column.words)
    if name in ("unnamed 0", "index level 0"):
        return True
    unnamed = bool(_COUNTER_NAME.fullmatch(name)) or column.names == ("X",)
    return leads and unnamed and counts_rows(column.sample)
