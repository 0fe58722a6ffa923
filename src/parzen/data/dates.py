"""Dates from a column of any library, their order, and spans of them."""

import datetime
import re
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from parzen._utils.errors import InputError

DateArray: TypeAlias = NDArray[np.datetime64]
DateLike: TypeAlias = str | int | datetime.date | np.datetime64


class Dates(NamedTuple):
    """When each row was observed."""

    clock: DateArray | None = None  # As written. None if only the rows' order is certain.
    instants: DateArray | None = None  # In UTC. Without time zones, the very same array.


def read_dates(*columns: Any) -> Dates:
    """Read a date; a date and a time; or a year, month and day, as they are read in a file."""
    first = np.asarray(columns[0]) if isinstance(columns[0], list | tuple) else columns[0]
    dtype = getattr(first, "dtype", None)
    if isinstance(dtype, np.dtype) and (dtype.kind == "M" or not len(first)) and not columns[1:]:
        clock = np.asarray(first, None if dtype.kind == "M" else "M8[D]")
        return Dates(clock, clock)

    from parzen.data.cells import arrow, dates

    parts = [arrow.plain(arrow.from_column(column)) for column in columns]
    reader = dates.DateReader(list(map(arrow.head, parts)), None)
    try:
        found = Dates(*reader(*parts))
        reader.settle()
        if not reader.ambiguity:
            return found
        if dates.same_order(found.instants, reader.month_first()(*parts)[1]):
            return Dates(None, found.instants)
        raise reader.ambiguity
    except arrow.BadCell as error:
        advice = "Convert them to dates, or write them as in 2008-10-24."
        raise ValueError(f"Among the dates, at position {error.row}: {error} {advice}") from None


def every_date(*columns: Any) -> Dates:
    """Like `read_dates`, where each row must have one."""
    dates = read_dates(*columns)
    assert dates.instants is not None
    if dates.instants.size and dates.instants.view(np.int64).min() == np.iinfo(np.int64).min:
        at = np.isnat(dates.instants).argmax()
        raise ValueError(f"The date at position {at} is missing. Drop that row.")
    return dates


def date_order(instants: DateArray) -> slice | NDArray[np.intp]:
    """The index that puts rows oldest first."""
    ticks = instants.view(np.int64)
    if (ticks[1:] >= ticks[:-1]).all():
        return slice(None)
    if (ticks[1:] <= ticks[:-1]).all():
        return slice(None, None, -1)
    return np.argsort(ticks, kind="stable")


def within(dates: DateArray, start: DateLike | None, end: DateLike | None) -> NDArray[np.bool_]:
    """Flag the dates from `start` to `end`. A year, month or day as `end` includes all of it."""
    keep = np.ones(dates.size, dtype=bool)
    if start is not None:
        keep &= dates >= as_date(start, "start")
    if end is not None:
        last = as_date(end, "end")
        if start is not None and as_date(start, "start").astype(last.dtype) > last:
            raise ValueError(f"The start, {start}, lies after the end, {end}. Swap them.")
        unit: Any = np.datetime_data(last.dtype)[0]
        keep &= dates < last + np.timedelta64(1, unit) if unit in "YMD" else dates <= last
    return keep


def as_date(date: DateLike, name: str) -> np.datetime64:
    """Read the option `name` as its clock shows it, whatever the time zone."""
    pattern = r"(\d{4}(?:-\d\d){0,2}(?:[ T][\d:.]+)?)(?:Z|[+-]\d\d:?\d\d)?"
    if match := re.fullmatch(pattern, str(date)):
        with suppress(ValueError):
            return np.datetime64(match[1])
    raise InputError.about(name, f"is {date!r:.40}, not a date such as 2008-10-24.")


def spell_date(date: np.datetime64, among: DateArray | None = None) -> str:
    """The date, with its time unless that is midnight.

    If all the dates `among` which it stands start a year or a month, it is that year or month.
    """
    for unit in ("M8[Y]", "M8[M]"):
        if date.dtype == unit or (among is not None and (among.astype(unit) == among).all()):
            return str(date.astype(unit))
    return str(np.datetime_as_string(date, unit="auto")).replace("T", " ")
