"""Tell what each column holds, and choose the ones to read."""

# ruff: noqa: SIM905 - lists of words read best as text

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from parzen._utils.lazy import cached_property
from parzen.reading import dates, numbers, spelling

DATE_WORDS = frozenset(
    "date dates datetime time timestamp ts dt day week month year quarter period epoch unix index "
    "datum zeit fecha data dato jour yyyymm yyyymmdd".split()
)
_TIME_WORDS = frozenset("time zeit uhrzeit hora heure ora tijd".split())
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
_ASK = "Choose one with column= (--column), by its name or position."


@lru_cache(maxsize=4096)
def cell_kind(text: str) -> str:
    """Class a stripped cell as a "number", "date", "time", "empty" or "text"."""
    if numbers.marks(text):
        return "number"
    if numbers.is_missing(text):
        return "empty"
    if not re.search(r"\d", text):
        return "text"
    return "time" if spelling.TIME.fullmatch(text) else "date" if spelling.is_date(text) else "text"


def words(name: str) -> list[str]:
    """Split "GSPC.AdjClose" into gspc, adj and close."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def counts_rows(cells: Sequence[str]) -> bool:
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return steps in ({1}, {-1}) and (len(cells) > 4 or cells[0] in "01")


def _falls(cells: list[str]) -> bool:
    keys = [(len(cell), cell) for cell in cells]
    return keys == sorted(keys, reverse=True) and keys[0] != keys[-1]


@dataclass(frozen=True, eq=False)
class Column:
    """A column's place, its name in each header row, and its first cells."""

    index: int
    names: tuple[str, ...]
    sample: list[str]

    @property
    def name(self) -> str:
        return " ".join(self.names) or f"Column {self.index + 1}"

    @cached_property
    def words(self) -> list[str]:
        return words(" ".join(self.names))

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.sample if cell_kind(cell) != "empty"]

    @cached_property
    def kind(self) -> str:
        """The commonest kind of cell. Bad cells must not make a column pass for text."""
        kinds = Counter(map(cell_kind, self.filled))
        return max(kinds, key=lambda k: kinds[k] / (2.5 if k == "text" else 1), default="empty")

    def holds_dates(self, leads: bool) -> bool:
        """`leads` says that no numbers come before it and some come after."""
        if self.kind == "text":  # Dates in a spelling unknown here must not be passed over.
            named = not {"date", "datetime", "timestamp"}.isdisjoint(self.words)
            sign = r"\d" if named else r"\d.*\D(19|20)\d\d\b|^(19|20)\d\d\D"
            dated = not (DATE_WORDS - {"index"}).isdisjoint(self.words)
            return dated and all(re.search(sign, cell) for cell in self.filled)
        if self.kind == "time":  # Nor must times without a date, if they run backwards.
            return "time" in self.words and _falls(self.filled)
        if self.kind != "number":
            return self.kind == "date"
        sample = [cell for cell in self.filled if cell_kind(cell) == "number"]
        named = not (DATE_WORDS - {"index", "data"}).isdisjoint(self.words)
        if not sample or not (named or leads or not self.names):
            return False
        counted = dates.counted_in(sample)
        if counted == "digits":
            if len(sample[0]) == 4:
                return self.words in (["year"], ["date"], ["jahr"])
            return named or (len(sample[0]) > 6 if self.names or not leads else True)
        if counted == "excel":
            return not {"date", "datetime", "datum", "fecha"}.isdisjoint(self.words)
        if not counted:  # If these are dates that run backwards, the user must hear of it.
            return self.words in (["date"], ["timestamp"]) and _falls(sample)
        if named:  # But not "day volume".
            return self.words[-1] in DATE_WORDS | {"s", "ms", "us", "ns", "utc"}
        return leads and not self.names and dates.in_order(sample)

    def numbers_rows(self, leads: bool) -> bool:
        """Tell the row numbers that pandas and R write before the data."""
        name = " ".join(self.words)
        if name in ("unnamed 0", "index level 0"):
            return True
        unnamed = bool(_COUNTER_NAME.fullmatch(name)) or self.names == ("X",)
        return leads and unnamed and counts_rows(self.sample)


def date_columns(columns: list[Column], wanted: str | int | None) -> list[Column]:
    """Find a date; a date and a time; a year, month and perhaps day; or nothing."""
    numeric = [column.index for column in columns if column.kind == "number"]
    if wanted is None:
        leading = numeric[0] if len(numeric) > 1 else None
        found = [c for c in columns if c.holds_dates(c.index == leading)]
        found = [c for c in found if [c.index] != numeric or "date" in c.words]
    else:
        found = [] if str(wanted).lower() == "none" else [find(columns, wanted)]
    if not found:
        return []
    date = min(
        found, key=lambda c: (c.kind in ("text", "time"), c.words != ["date"], c.words == ["year"])
    )
    by_name = {" ".join(column.words): column for column in columns}
    if date.words == ["year"] and "month" in by_name:
        return [date, *(by_name[name] for name in ("month", "day") if name in by_name)]
    if not any(re.search(r":(?!00)|[1-9]\d?:|^\d{9}", cell) for cell in date.filled):
        for column in columns:
            named = bool(column.words) and _TIME_WORDS.issuperset(column.words)
            digits = (
                column.index == date.index + 1
                and column.filled
                and all(
                    re.fullmatch(r"([01]?\d|2[0-3])?[0-5]\d([0-5]\d)?|0", cell)
                    for cell in column.filled
                )
                and any(len(cell) > 2 for cell in column.filled)
            )
            if column.kind == "time" and (named or abs(column.index - date.index) == 1):
                return [date, column]
            if named and digits:
                return [date, column]
    return [date]


def find(columns: list[Column], wanted: str | int) -> Column:
    """Find a column by name in any letter case, by ticker, or by position from 1."""
    if isinstance(wanted, bool) or not (isinstance(wanted, str) or hasattr(wanted, "__index__")):
        raise TypeError(f"A column is given by its name or position, not by {wanted!r:.60}.")
    if isinstance(wanted, str):
        for fold in (str, _fold):
            found = [
                column
                for column in columns
                if fold(wanted)
                in map(fold, (*column.names, column.name, " ".join(column.names[::-1])))
            ]
            if len(found) > 1 and len(found := _prices(found) or found) > 1:
                raise ValueError(f"{wanted!r} fits several columns: {listing(found)}. {_ASK}")
            if found:
                return found[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    raise ValueError(f"There is no column {wanted!r}. The columns are: {listing(columns)}.")


def default(columns: list[Column]) -> Column:
    """Choose the only numeric column, else the adjusted close, close, last or price."""
    numeric = [column for column in columns if column.kind == "number"]
    if any(column.filled for column in columns if column not in numeric[:1]):
        rest = [c for c in numeric if not c.numbers_rows(c is numeric[0])]
        numeric = rest if rest or numeric[:1] == columns[:1] else numeric
    # A price column full of bad cells is an error, and no reason to take the volume.
    damaged = [c for c in columns if c.kind == "text" and re.search(r"\d", "".join(c.sample))]
    empty = [column for column in columns if column.kind == "empty" and column.names]
    found = _prices(numeric + damaged) or _prices(empty) or numeric or damaged or empty
    if len(found) == 1:
        return found[0]
    if not numeric:
        raise ValueError(
            f"No column holds numbers. The columns are: {listing(columns) or 'dates'}."
        )
    raise ValueError(f"Several columns hold numbers: {listing(numeric)}. {_ASK}")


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


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().strip("<> ").split())


def listing(columns: list[Column]) -> str:
    shown = [f"{c.index + 1} {c.name!r:.40}" for c in columns if c.names or c.filled]
    return ", ".join(shown[:50]) + (f" and {len(shown) - 50:,} more" if len(shown) > 50 else "")
