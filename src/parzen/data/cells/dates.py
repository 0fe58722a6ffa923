"""Read a column of dates, and learn whether the day or the month comes first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parzen._utils.errors import Option
from parzen.data.cells import arrow, spelling
from parzen.data.cells.arrow import NAT, Array, BadCell, compute
from parzen.data.cells.numbers import NumberReader, is_missing, marks

_Dates: TypeAlias = NDArray[np.datetime64]

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d{1,6}(?P<ns>\d{1,3})?)?)?)?")
_SHORT = re.compile(r"\d\d([-/.]\d\d){2}\b")
_ADVICE = "pass ", Option("dayfirst", True), " or ", Option("dayfirst", False), "."
# Counts from 1970 in each unit cover 1973 to 2100 in ranges that do not overlap.
_EPOCH_UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EXCEL_1970 = 25569


def unit_of(sample: Sequence[str]) -> str | None:
    """Tell how numbers could be dates: as "digits", "excel" days, or a unit counted from 1970."""
    some = sample[:: len(sample) // 10 + 1]
    if sum(bool(marks(text)) and spelling.is_date(text) for text in some) > 0.6 * len(some):
        return "digits"
    if not all(map(re.compile(r"-?\d+([.,]\d+)?(e\+?\d+)?").fullmatch, sample)):
        return None
    top = max(abs(float(text.replace(",", "."))) for text in sample)
    for unit, per_second in _EPOCH_UNITS.items():
        if 1e8 <= top / per_second <= 4.2e9:
            return unit
    return "excel" if 15_000 < top < 80_000 else None


def in_order(values: Sequence[Any]) -> bool:
    return list(values) in (sorted(values), sorted(values, reverse=True))


class DateReader:
    """Converts one column, chunk by chunk, to clock readings and instants in UTC.

    While `ambiguity` is set, results are provisional: every date so far fits both orders.
    """

    def __init__(self, samples: list[list[str]], dayfirst: bool | None) -> None:
        """`samples` has the first cells of a date; a date and a time; or a year, month and day."""
        sample = [text for text in samples[0] if not is_missing(text)]
        self.order = None if dayfirst is None else "dmy" if dayfirst else "mdy"
        self.ambiguity: BadCell | None = None
        self.dotted = any(map(re.compile(r"\d\d?\. ?\d\d?\.").match, sample))
        self._unit = unit_of(sample) if sample and len(samples) == 1 else None
        self._glue = "-" if all(len(text) == 4 for text in sample) else " "
        if self._unit == "digits" and max(map(len, sample)) == 4:
            self._unit = "years"
        self._time_digits = 6 if max(map(len, samples[-1]), default=0) > 4 else 4
        short = list(filter(_SHORT.match, sample))
        if short and not self.order and ordered_by(short) == ["ymd"]:  # As in 08/09/30, 08/10/01.
            self.order = "ymd"
        iso = list(filter(None, map(_ISO.fullmatch, sample)))
        self.type = pa.string()  # What Arrow's CSV parser may convert the column to.
        if iso and len(iso) == len(sample) and len(samples) == 1:
            unit = "ns" if any(match["ns"] for match in iso) else "us"
            self.type = pa.timestamp(unit) if any(match["time"] for match in iso) else pa.date32()
        elif self._unit in (*_EPOCH_UNITS, "years") and all(map(str.isdecimal, sample)):
            self.type = pa.int64()

    def settle(self) -> None:
        """End the ambiguity, if custom can: nobody writes the month first with dots."""
        if self.ambiguity and self.dotted:
            self.order, self.ambiguity = "dmy", None

    def month_first(self) -> Self:
        """The other reading of dates that are ambiguous."""
        other = copy(self)
        other.order, other.ambiguity = "mdy", None
        return other

    def __call__(self, *parts: Array) -> tuple[_Dates, _Dates]:
        if not len(parts[0]):
            return (none := np.empty(0, "M8[Y]" if self._unit == "years" else "M8[D]")), none
        cells = parts[0] if len(parts) == 1 else self._join(parts)
        if cells.type != self.type and pa.types.is_temporal(self.type) and _is_text(cells):
            with suppress(pa.ArrowInvalid):
                cells = cells.cast(self.type)
        if pa.types.is_timestamp(cells.type):
            instants = _ticks(cells)
            clock = _ticks(compute("local_timestamp", cells)) if cells.type.tz else instants
            return clock, instants
        if cells.type == pa.date32():
            days = arrow.to_numpy(cells, np.int32, np.int64(NAT)).astype(np.int64).view("M8[D]")
            return days, days
        if self._unit and self._unit != "digits":
            dates = self._count(cells, self._unit)
            return dates, dates
        return self._parse(compute("utf8_trim_whitespace", arrow.as_text(cells)))

    def _join(self, parts: Sequence[Array]) -> Array:
        texts = [compute("utf8_trim_whitespace", arrow.as_text(part)) for part in parts]
        if self._glue == " ":  # A date may carry a midnight of its own; 930 is 09:30.
            texts[0] = _replace(texts[0], r"[ T]00:00(:00(\.0+)?)?$", "")
            time = _replace(texts[1], r"^(\d+)$", r"00000\1")
            pairs = self._time_digits // 2
            pattern, spelt = r"^0+" + r"(\d\d)" * pairs + "$", r"\1:\2:\3"[: 3 * pairs - 1]
            texts[1] = _replace(time, pattern, spelt)
        return compute("binary_join_element_wise", *texts, arrow.from_texts([self._glue])[0])

    def _count(self, cells: Array, unit: str) -> _Dates:
        """Read years, Excel's day numbers or Unix times."""
        if _is_text(cells):
            try:
                cells = cells.cast(pa.int64())
            except pa.ArrowInvalid:
                cells = _replace(arrow.as_text(cells), ",", ".")
        counts = NumberReader(".")(cells)
        if unit == "years":
            _refuse(cells, (np.abs(counts) > 1e6) | (counts % 1 > 0))
            return (counts - 1970).astype("M8[Y]")
        if unit == "excel":
            _refuse(cells, np.abs(counts - _EXCEL_1970) > 1e5)
            return np.round((counts - _EXCEL_1970) * 86400e3).astype("M8[ms]").astype("M8[us]")
        scale = _per_second(counts, _EPOCH_UNITS[unit])
        _refuse(cells, np.abs(counts) > 9e9 * scale)
        if not pa.types.is_integer(cells.type):
            return np.asarray(np.round(counts / scale * 1e6), "M8[us]")
        finest = np.max(scale)  # In whole numbers, as float64 would round nanoseconds.
        unit = next(name for name, ticks in _EPOCH_UNITS.items() if ticks == finest)
        whole = arrow.to_numpy(cells.cast(pa.int64()), np.int64) * (finest // scale)
        return np.where(np.isnan(counts), NAT, whole).view(f"M8[{unit}]")

    def _parse(self, cells: Array) -> tuple[_Dates, _Dates]:
        spelt = cells
        for pattern, replacement in spelling.REWRITES:
            spelt = _replace(spelt, pattern, replacement)
        fields = compute("extract_regex", spelt, spelling.CLOCK)
        day, *clock, rest = map(arrow.as_text, fields.flatten())
        rests, rest_codes = arrow.distinct(rest)
        extras = [spelling.read_rest(text) for text in rests]
        bad = np.array([extra is None for extra in extras])[rest_codes]
        bad |= arrow.to_numpy(fields.is_null().cast(pa.int8()), np.bool_)
        halves, ahead, years = zip(*(extra or ("", 0, "") for extra in extras), strict=True)
        if any(years):
            year = arrow.from_texts(years).take(rest.dictionary_encode().indices)
            day = compute("binary_join_element_wise", day, year, arrow.from_texts([""])[0])
        days = self._days(cells, day, bad)
        if not arrow.to_bytes(clock[0])[0].size:
            return days, days
        fine = np.diff(arrow.to_bytes(clock[3])[1]).max() > 6
        clock[3] = compute("utf8_rpad", clock[3], 9 if fine else 6, "0")
        hour, minute, second, fraction = (
            arrow.to_numpy(compute("utf8_lpad", part, 1, "0").cast(pa.int64()), np.int64)
            for part in clock
        )
        half = np.array(halves)[rest_codes]
        _refuse(cells, (hour > np.where(half == "", 24, 12)) | (minute > 59) | (second > 60))
        hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
        time = (3600 * hour + 60 * minute + second) * 10 ** (9 if fine else 6) + fraction
        dates = days + time.view("m8[ns]" if fine else "m8[us]")
        return dates, dates - np.array(ahead, "m8[m]")[rest_codes] if any(ahead) else dates

    def _days(self, cells: Array, day: Array, bad: Array) -> _Dates:
        texts, codes = arrow.distinct(day)
        days = _read_days(texts, self.order or "dmy")
        if self.order is None:
            other = _read_days(texts, "mdy")
            if (telling := (days == NAT) != (other == NAT)).any():
                self.order = "mdy" if days[telling.argmax()] == NAT else "dmy"
                days, self.ambiguity = other if self.order == "mdy" else days, None
            elif (unclear := days != other).any() and not self.ambiguity:
                problem = "may have the day or the month first, like every date."
                self.ambiguity = BadCell(
                    cells, unclear[codes], problem, " To say which, ", *_ADVICE
                )
        unread = [d == NAT and not is_missing(t) for d, t in zip(days, texts, strict=True)]
        bad = bad | np.array(unread)[codes]
        if unread[at := codes[bad.argmax()]] and spelling.is_date(texts[at]):
            first = {"d": "day", "m": "month", "y": "year"}[(self.order or "d")[0]]
            problem = f"is not a date with the {first} first."
            raise BadCell(cells, bad, problem, " Correct it, or ", *_ADVICE)
        _refuse(cells, bad)
        dates: _Dates = days[codes].view("M8[D]")
        return dates


def _refuse(cells: Array, bad: NDArray[np.bool_]) -> None:
    if bad.any():
        advice = " Write it as in 2008-10-24, or name another column with ", Option("date_column")
        raise BadCell(cells, bad, "is not a date.", *advice, ".")


def same_order(one: Any, other: Any) -> bool:
    """Tell whether two readings of the same dates put the rows in the same order."""
    first, second = (np.unique(each, return_inverse=True)[1] for each in (one, other))
    return np.array_equal(first, second)


def _per_second(counts: NDArray[np.float64], usual: int) -> Any:
    """Each count's own unit, for files that change it midway.

    Only a column that reaches back before 1973 has small counts of its usual unit.
    """
    low, high = np.fmin.reduce(counts), np.fmax.reduce(counts)
    if not (low < 1e8 * usual or high > 4.2e9 * usual):
        return usual
    fits = [(counts >= 1e8 * ticks) & (counts <= 4.2e9 * ticks) for ticks in _EPOCH_UNITS.values()]
    if not np.any([*fits, np.isnan(counts)], axis=0).all():
        return usual
    return np.select(fits, list(_EPOCH_UNITS.values()), usual)


def _is_text(cells: Array) -> bool:
    return cells.type in (pa.string(), pa.large_string(), pa.string_view())


def _read_days(texts: list[str], order: str) -> Array:
    days = (spelling.read_day(text, order) for text in texts)
    return np.array([NAT if day is None else day for day in days], np.int64)


def ordered_by(texts: list[str]) -> list[str]:
    """List the orders of day, month and year under which the dates all rise, or all fall."""
    days = list(map(spelling.without_time, texts))
    readings = {order: _read_days(days, order).tolist() for order in spelling.ORDERS}
    return [order for order, counts in readings.items() if NAT not in counts and in_order(counts)]


def _ticks(cells: Array) -> _Dates:
    return arrow.to_numpy(cells, np.int64, NAT).view(f"M8[{cells.type.unit}]")


def _replace(cells: Array, pattern: str, replacement: str) -> Array:
    return compute("replace_substring_regex", cells, pattern, replacement)
