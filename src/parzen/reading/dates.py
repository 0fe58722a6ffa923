"""Read a column of dates, and learn whether the day or the month comes first."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from parzen.data.series import DateArray
from parzen.reading import arrow, spelling
from parzen.reading.arrow import Array, BadCell, compute
from parzen.reading.numbers import NumberReader, is_missing, marks

_NAT = np.iinfo(np.int64).min
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d{1,6}(?P<ns>\d{1,3})?)?)?)?")
_OPTION = "dayfirst=True or dayfirst=False (--dayfirst or --no-dayfirst)"
_NOT_A_DATE = (
    'is not a date. Correct it, or pass date_column="none" (--date-column none) '
    "to take the rows in the file's order."
)
# Counts from 1970 in each unit cover 1973 to 2100 in ranges that do not overlap.
_EPOCH_UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EXCEL_1970 = 25569


def counted_in(sample: Sequence[str]) -> str | None:
    """Tell how numbers could be dates: as "digits", "excel" days, or a unit counted from 1970."""
    if sum(bool(marks(text)) and spelling.is_date(text) for text in sample) > 0.6 * len(sample):
        return "digits"
    if not all(re.fullmatch(r"-?\d+([.,]\d+)?(e\+?\d+)?", text) for text in sample):
        return None
    top = max(abs(float(text.replace(",", "."))) for text in sample)
    for unit, per_second in _EPOCH_UNITS.items():
        if 1e8 <= top / per_second <= 4.2e9:
            return unit
    return "excel" if 15_000 < top < 80_000 else None


def in_order(values: Sequence[Any]) -> bool:
    return list(values) in (sorted(values), sorted(values, reverse=True))


class DateReader:
    """Converts one column, chunk by chunk, to clock readings and instants (see `date_order`).

    While `doubt` is set, results are provisional: every date so far fits both orders.
    """

    def __init__(self, samples: list[list[str]], dayfirst: bool | None) -> None:
        """`samples` has the first cells of a date; a date and a time; or a year, month and day."""
        sample = [text for text in samples[0] if not is_missing(text)]
        self.order = None if dayfirst is None else "dmy" if dayfirst else "mdy"
        self.doubt: BadCell | None = None
        self.dotted = any(re.match(r"\d\d?\. ?\d\d?\.", text) for text in sample)
        self._counted = counted_in(sample) if sample and len(samples) == 1 else None
        self._joint = "-" if all(len(text) == 4 for text in sample) else " "
        self._time_digits = 6 if max(map(len, samples[-1]), default=0) > 4 else 4
        if self.order is None and _year_is_first(sample):
            self.order = "ymd"
        iso = [match for text in sample if (match := _ISO.fullmatch(text))]
        self.type = pa.string()  # What Arrow's CSV parser may convert the column to.
        if iso and len(iso) == len(sample) and len(samples) == 1:
            unit = "ns" if any(match["ns"] for match in iso) else "us"
            self.type = pa.timestamp(unit) if any(match["time"] for match in iso) else pa.date32()
        elif self._counted in _EPOCH_UNITS and all(map(str.isdecimal, sample)):
            self.type = pa.int64()

    def settle(self) -> None:
        """End the doubt, if custom can: nobody writes the month first with dots."""
        if self.doubt and self.dotted:
            self.order, self.doubt = "dmy", None

    def __call__(self, parts: list[Array]) -> tuple[DateArray, DateArray]:
        cells = parts[0] if len(parts) == 1 else self._join(parts)
        if pa.types.is_timestamp(cells.type):
            instants = _ticks(cells)
            return _ticks(
                compute("local_timestamp", cells)
            ) if cells.type.tz else instants, instants
        if cells.type == pa.date32():
            days = arrow.to_numpy(cells, np.int32, np.int64(_NAT)).astype(np.int64).view("M8[D]")
            return days, days
        if self._counted not in (None, "digits"):
            dates = self._count(cells)
            return dates, dates
        return self._parse(compute("utf8_trim_whitespace", arrow.as_text(cells)))

    def _join(self, parts: list[Array]) -> Array:
        texts = [compute("utf8_trim_whitespace", arrow.as_text(part)) for part in parts]
        if self._joint == " ":  # A date may carry a midnight of its own; 930 is 09:30.
            texts[0] = _replace(texts[0], r"[ T]00:00(:00(\.0+)?)?$", "")
            time = _replace(texts[1], r"^(\d+)$", r"00000\1")
            pairs = self._time_digits // 2
            pattern, spelt = r"^0+" + r"(\d\d)" * pairs + "$", r"\1:\2:\3"[: 3 * pairs - 1]
            texts[1] = _replace(time, pattern, spelt)
        return compute("binary_join_element_wise", *texts, arrow.from_texts([self._joint])[0])

    def _count(self, cells: Array) -> DateArray:
        unit = self._counted or ""
        if pa.types.is_string(cells.type):
            whole = unit != "excel" and compute("all", compute("ascii_is_decimal", cells)).as_py()
            fits = whole and compute("max", compute("binary_length", cells)).as_py() <= 19
            cells = cells.cast(pa.uint64()) if fits else _replace(cells, ",", ".")
        counts = NumberReader(".", None, True)(cells)
        excel = unit == "excel"
        seconds = (counts - _EXCEL_1970) * 86400 if excel else counts / _EPOCH_UNITS[unit]
        if (far := np.abs(seconds) > 9e9).any():
            raise BadCell(cells, far, _NOT_A_DATE)
        if pa.types.is_integer(cells.type) and not excel:  # Float64 would round nanoseconds.
            whole = cells if cells.type == pa.int64() else cells.cast(pa.int64())
            return arrow.to_numpy(whole, np.int64, _NAT).view(f"M8[{unit}]")
        micros = np.round(seconds * 1e3) * 1e3 if excel else np.round(seconds * 1e6)
        return np.where(np.isnan(micros), _NAT, micros).astype(np.int64).view("M8[us]")

    def _parse(self, cells: Array) -> tuple[DateArray, DateArray]:
        fields = compute("extract_regex", _replace(cells, *spelling.COMPACT), spelling.CLOCK)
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
        bad = (hour > np.where(half == "", 24, 12)) | (minute > 59) | (second > 60)
        if bad.any():
            raise BadCell(cells, bad, _NOT_A_DATE)
        hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
        time = (3600 * hour + 60 * minute + second) * 10 ** (9 if fine else 6) + fraction
        dates = days + time.view("m8[ns]" if fine else "m8[us]")
        return dates, dates - np.array(ahead, "m8[m]")[rest_codes] if any(ahead) else dates

    def _days(self, cells: Array, day: Array, bad: Array) -> DateArray:
        texts, codes = arrow.distinct(day)
        days = _read_days(texts, self.order or "dmy")
        if self.order is None:
            other = _read_days(texts, "mdy")
            if (telling := (days == _NAT) != (other == _NAT)).any():
                self.order = "mdy" if days[telling.argmax()] == _NAT else "dmy"
                days, self.doubt = other if self.order == "mdy" else days, None
            elif (unclear := days != other).any() and not self.doubt:
                problem = f"may have the day or the month first, like every date. Pass {_OPTION}."
                self.doubt = BadCell(cells, unclear[codes], problem)
        unread = [d == _NAT and not is_missing(t) for d, t in zip(days, texts, strict=True)]
        if (bad := bad | np.array(unread)[codes]).any():
            problem = _NOT_A_DATE
            if spelling.is_date(texts[codes[bad.argmax()]]) and unread[codes[bad.argmax()]]:
                first = {"d": "day", "m": "month", "y": "year"}[(self.order or "d")[0]]
                problem = f"is not a date with the {first} first. Correct it, or pass {_OPTION}."
            raise BadCell(cells, bad, problem)
        dates: DateArray = days[codes].view("M8[D]")
        return dates


def _read_days(texts: list[str], order: str) -> Array:
    days = (spelling.read_day(text, order) for text in texts)
    return np.array([_NAT if day is None else day for day in days], np.int64)


def _year_is_first(sample: list[str]) -> bool:
    """Tell 08/09/30, 08/10/01 by this: only with the year first do they run in order."""
    texts = [match[0] for text in sample if (match := re.match(r"\d\d([-/.]\d\d){2}\b", text))]
    readings = (_read_days(texts, order).tolist() for order in ("ymd", "dmy", "mdy"))
    return [_NAT not in days and in_order(days) for days in readings] == [True, False, False]


def _ticks(cells: Array) -> DateArray:
    return arrow.to_numpy(cells, np.int64, _NAT).view(f"M8[{cells.type.unit}]")


def _replace(cells: Array, pattern: str, replacement: str) -> Array:
    return compute("replace_substring_regex", cells, pattern, replacement)
