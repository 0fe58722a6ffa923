"""Tell from its name and first cells what a column holds, and which columns are the dates."""

# ruff: noqa: SIM905 - lists of words read best as text

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from parzen._utils.lazy import cached_property
from parzen.data.cells import dates, numbers, spelling

DATE_WORDS = frozenset(
    "date dates datetime time timestamp ts dt day week month year quarter period epoch unix index "
    "datum zeit fecha data dato jour yyyy yyyymm yyyymmdd".split()
)
_TIME_WORDS = frozenset("time zeit uhrzeit hora heure ora tijd".split())
_CALENDAR = ("year", "yyyy", "jahr"), ("month", "mm", "mo", "monat"), ("day", "dd", "tag")
_NAMES_OF_DATES = DATE_WORDS.union(_TIME_WORDS, *_CALENDAR)
_PLAIN = re.compile(
    r"-?[0-9]{1,99}(\.[0-9]{1,99})?"
    r"|(19|20)[0-9]{2}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])([ T][0-9]{2}(:[0-9]{2}){1,2})?"
)
# Enough, under any name, to refuse a column whose spelling of dates is unknown here.
_LIKE_A_DATE = (
    r"^((19|20)\d\d[-_/. ]\d\d?[-_/. ]\d\d?"
    r"|\d\d?\w{0,2}[-_/. ]+(\d\d?|(of |de )?[^\W\d]{3,12}( de)?)[-_/., ]+(19|20)\d\d)($|[ T]\d\d?:)"
)


@lru_cache(maxsize=4096)
def cell_kind(text: str) -> str:
    """Class a stripped cell as a "number", "date", "time", "empty" or "text"."""
    if _PLAIN.fullmatch(text):  # The commonest cells need none of the grammars.
        return "date" if text[4:5] == "-" else "number"
    if numbers.marks(text):
        return "number"
    if numbers.is_missing(text):
        return "empty"
    if not re.search(r"\d", text):
        return "text"
    if spelling.TIME.fullmatch(text) or re.match(spelling.DURATION, text):
        return "time"
    return "date" if spelling.is_date(text) else "text"


def words(name: str) -> list[str]:
    """Split "GSPC.AdjClose" into gspc, adj and close."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def names_dates(name: str) -> bool:
    """Tell whether a column of this name could be a date, or a part of one."""
    return not _NAMES_OF_DATES.isdisjoint(words(name))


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
    auxiliary: bool = False  # Such as a folder's name: never the default column of values.

    @property
    def name(self) -> str:
        return " ".join(self.names) or f"Column {self.index + 1}"

    @property
    def aliases(self) -> tuple[str, ...]:
        """What it may be called: "Close", "AAPL", "Close AAPL" or "AAPL Close"."""
        return *self.names, self.name, " ".join(self.names[::-1])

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

    def named(self, *some: str) -> bool:
        return not set(self.words).isdisjoint(some)


def is_incidental(column: Column) -> bool:
    """Tell dates such as birthdays: not first, not plainly named, and in no order.

    They date the rows only if every row has one.
    """
    if column.kind != "date" or column.index == 0 or " ".join(column.words) in DATE_WORDS:
        return False
    found = [cell for cell in column.filled if cell_kind(cell) == "date"]
    # Of dates in no order, a third of the triples are in order; of one ticker after another, most.
    triples = [bool(dates.ordered_by(found[at : at + 3])) for at in range(len(found) - 2)]
    return sum(triples) < len(triples) / 2


def _holds_dates(column: Column, leads: bool) -> bool:
    """`leads` says that no numbers come before the column and some come after."""
    cells = column.filled
    match column.kind:
        case "date":
            found = sum(cell_kind(cell) == "date" for cell in cells)
            if found == len(column.sample) or " ".join(column.words) in DATE_WORDS:
                return True
            least = max(len(column.sample) / 2, 2 if column.index == 0 else 3)
            return found >= least and not is_incidental(column)
        case "text":  # Dates in a spelling unknown here must not be passed over.
            sign = _LIKE_A_DATE
            if column.named("date", "datetime", "timestamp"):
                sign = r"\d"
            elif column.named(*DATE_WORDS - {"index"}) or (
                not column.names and cells == column.sample
            ):
                sign = r"\d.*\D(19|20)\d\d\b|^(19|20)\d\d\D"
            return all(re.search(sign, cell) for cell in cells)
        case "time":  # Nor must times without a date, if they run backwards.
            unnamed = not column.names and all(map(spelling.TIME.fullmatch, column.sample))
            return (column.named("time") or unnamed) and _falls(cells)
    return column.kind == "number" and _counts_time(column, leads)


def _counts_time(column: Column, leads: bool) -> bool:
    """Tell numbers that are dates: 20081024, years, Excel's days or Unix times."""
    named = column.named(*DATE_WORDS - {"index", "data"})
    first_unnamed = leads and not column.names
    hinted = column.names == ("t",) or column.words[-1:] == ["at"]  # As in "created_at".
    if column.names and not (named or leads or hinted):
        return False
    cells = [cell for cell in column.filled if cell_kind(cell) == "number"]
    match dates.unit_of(cells):
        case "digits" if len(cells[0]) == 4:
            # Unnamed years must be few, or they could be the row numbers of a long table.
            years = 1 < len(set(cells)) == len(cells) < 100 and all(
                "1900" <= c < "2100" for c in cells
            )
            plain = " ".join(column.words) in ("date", *_CALENDAR[0])
            return plain or (first_unnamed and years and dates.in_order(cells))
        case "digits":
            return named or first_unnamed or len(cells[0]) > 6
        case "excel":
            return column.named("date", "datetime", "datum", "fecha")
        case None:  # If these are dates that run backwards, the user must hear of it.
            return column.words in (["date"], ["timestamp"]) and _falls(cells)
    if named:  # But not "day volume".
        return column.words[-1] in DATE_WORDS | {"s", "ms", "us", "ns", "utc"}
    return (first_unnamed or hinted) and dates.in_order(cells)


def date_columns(columns: list[Column], date: Column | None = None) -> list[Column]:
    """Find a date; a date and a time; a year, month and perhaps day; or nothing."""
    numeric = [column.index for column in columns if column.kind == "number"]
    leading = numeric[0] if len(numeric) > 1 else None
    # The only column of numbers holds the values, unless its name says otherwise.
    others = [c for c in columns if [c.index] != numeric or "date" in c.words]
    found = [date] if date else [c for c in others if _holds_dates(c, c.index == leading)]
    if not found:
        return []
    years = [c for c in found if c.name.lower() in _CALENDAR[0]]
    date = min(found, key=lambda c: (c.kind in ("text", "time"), c.words != ["date"], c in years))
    if date in years:
        named = {" ".join(column.words): column for column in columns}
        month, day = ([named[n] for n in names if n in named][:1] for names in _CALENDAR[1:])
        return [date, *month, *day] if month else [date]
    if any(re.search(r":(?!00)|[1-9]\d?:|^\d{9}", cell) for cell in date.filled):
        return [date]  # It has times of its own.
    return [date, *[column for column in columns if _is_time_of(column, date)][:1]]


def _is_time_of(column: Column, date: Column) -> bool:
    named = bool(column.words) and _TIME_WORDS.issuperset(column.words)
    if column.kind == "time":
        clock = all(map(spelling.TIME.fullmatch, column.filled[:5]))  # And no duration in days.
        return clock and (named or abs(column.index - date.index) == 1)
    digits = re.compile(r"([01]?\d|2[0-3])?[0-5]\d([0-5]\d)?|0").fullmatch  # 930 is 09:30.
    follows = named and column.index == date.index + 1
    return follows and all(map(digits, column.filled)) and any(len(c) > 2 for c in column.filled)
