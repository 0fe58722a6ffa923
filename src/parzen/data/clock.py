"""Timestamps and durations as plain numbers, and back."""

from __future__ import annotations

import datetime as dt
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from parzen._utils.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from parzen._utils.typedefs import FloatArray

_UNITS: dict[Any, str] = {
    "D": "days",
    "h": "hours",
    "m": "minutes",
    "s": "seconds",
    "ms": "milliseconds",
    "us": "microseconds",
    "ns": "nanoseconds",
}
_EXAMPLES = {
    "M": 'a timestamp, such as "2024-01-31"',
    "m": 'a duration, such as np.timedelta64(5, "m") or on the command line 5min',
}
_SECOND, _A_MONDAY = np.timedelta64(1, "s"), np.datetime64("1970-01-05")
_LEAST_SPAN = 20  # In units, so that a histogram's round numbers are round times.
_TIMES = dt.date, dt.time, dt.timedelta, np.datetime64, np.timedelta64


def holds_times(x: Any) -> bool:
    """Whether `x` is a column of timestamps or durations, judged without reading all of it."""
    dtype = getattr(x, "dtype", None)
    if (kind := getattr(dtype, "kind", None)) not in (None, "O"):
        return kind in "Mm"
    if kind or isinstance(x, list | tuple):
        in_memory = not hasattr(x, "to_delayed") and getattr(x, "ndim", 1) == 1
        return in_memory and isinstance(first_present(x), _TIMES)
    # Polars has a dtype with no kind, and Arrow has a type.
    return str(dtype or getattr(x, "type", "")).lower().startswith(("date", "time", "duration"))


def first_present(items: Any) -> Any:
    """The first item that is not missing, or None."""
    return next((item for item in items if not _missing(item)), None)


def _missing(item: object) -> bool:
    nan = isinstance(item, float) and np.isnan(item)
    return nan or item is None or type(item).__name__ in ("NAType", "NaTType")


def as_times(x: Any, local: bool = False) -> tuple[NDArray[Any], dt.tzinfo | None]:
    """A column as datetime64 or timedelta64, and its zone. Times of day count from midnight.

    Timestamps with a zone come in UTC, or else as the `local` clocks showed them.
    """
    listed = isinstance(x, list | tuple) or (isinstance(x, np.ndarray) and x.dtype.kind == "O")
    if isinstance(first := first_present(x) if listed else x, np.ndarray | np.generic):
        kind = f"{first.dtype.kind}8" if listed else None
        times: Any = np.ma.asarray(x, kind)
        return np.where(np.ma.getmaskarray(times), np.array("NaT", times.dtype), times.data), None

    import pyarrow as pa
    import pyarrow.compute as pc

    whole = hasattr(x, "__arrow_c_stream__")
    column = pa.chunked_array(x) if whole else pa.array(x, from_pandas=True)
    if pa.types.is_time(column.type):
        column = column.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    zone = pa.scalar(0, column.type).as_py().tzinfo if getattr(column.type, "tz", None) else None
    column = pc.local_timestamp(column) if zone and local else column
    return column.to_numpy(zero_copy_only=False), zone


class Clock(NamedTuple):
    """The number 0 stands for `origin`, which durations lack, and 1 for a `unit` more."""

    origin: np.datetime64 | None  # In UTC, if there is a zone.
    unit: np.timedelta64
    zone: dt.tzinfo | None

    @classmethod
    def of(cls, times: NDArray[Any], zone: dt.tzinfo | None = None) -> Clock:
        """A clock for these times. It counts from a round time among them."""
        low, high = (end.reduce(times, axis=None, initial="NaT") for end in (np.fmin, np.fmax))
        zero = np.zeros((), times.dtype)
        if times.dtype.kind == "m":
            return cls(None, _unit(max(high - zero, zero - low) / _SECOND), None)
        if np.isnat(low):
            return cls(_A_MONDAY, _SECOND, zone)
        low, high = (end.astype(np.promote_types(end.dtype, "M8[ms]")) for end in (low, high))
        middle = (low.view(np.int64) // 2 + high.view(np.int64) // 2).view(low.dtype)
        # With values on both sides of it, the origin cannot be taken for a natural bound.
        ahead = np.timedelta64(zone.utcoffset(middle.astype("M8[s]").item()) if zone else 0, "m")
        rounded = ((middle + ahead).astype(f"M8[{code}]") - ahead for code in _UNITS)
        origin = next((time for time in rounded if time > low), low)
        return cls(origin, _unit(2 * ((high - middle) / _SECOND)), zone)

    @property
    def seconds(self) -> float:
        """The length of the unit."""
        return float(self.unit / _SECOND)

    @property
    def units(self) -> str:
        """The unit's name, such as "days"."""
        return _UNITS[np.datetime_data(self.unit.dtype)[0]]

    def numbers(self, times: Any, name: str = "x") -> FloatArray:
        """Times as numbers, in the same shape. A missing one is NaN."""
        if self.origin is None:
            return self.lengths(times, name)
        return np.asarray((self.checked(times, name, "M") - self.origin) / self.unit)

    def lengths(self, durations: Any, name: str) -> FloatArray:
        """Durations in units."""
        return np.asarray(self.checked(durations, name, "m") / self.unit)

    def times(self, numbers: Any) -> Any:
        """Numbers as times, of which an infinite one is NaT. A single one keeps its zone."""
        if self.origin is None:
            return self.durations(numbers)
        times = self.origin + self.durations(numbers)
        single = times.astype("M8[us]").item() if self.zone and not times.ndim else None
        if isinstance(single, dt.datetime):
            return single.replace(tzinfo=dt.UTC).astimezone(self.zone)
        return times

    def durations(self, numbers: Any) -> Any:
        """Numbers of units as durations."""
        # Nanoseconds reach only 292 years, which the tails of an estimate in days may pass.
        tick = np.timedelta64(1, "ns" if self.unit < _SECOND else "us")
        ticks = np.rint(np.multiply(numbers, self.unit / tick))
        return np.where(np.abs(ticks) < 2.0**62, ticks, np.nan).astype(tick.dtype)[()]

    def checked(self, given: Any, name: str, kind: str) -> NDArray[Any]:
        """Check that the option `name` holds timestamps (kind "M") or durations ("m")."""
        single = isinstance(given, (str, int, *_TIMES))
        items = [given] if single else given
        if isinstance(items, list | tuple):
            items = [self._understood(item) for item in items]
        times = as_times(items)[0] if holds_times(items) else None
        if times is None or times.dtype.kind != kind:
            raise InputError.about(name, f"must be {_EXAMPLES[kind]}, not {given!r:.60}.")
        return times.reshape(()) if single else times

    def _understood(self, item: Any) -> Any:
        """Text or a year as a timestamp; and one with no zone, but NumPy's, in the data's zone."""
        if isinstance(item, str) or (type(item) is int and 1000 <= item <= 9999):
            text = str(item)
            with suppress(ValueError):  # A year or a month stands for its first day.
                item = dt.datetime.fromisoformat(text + "-01-01"[max(len(text) - 4, 0) :])
        elif type(item) is dt.date:
            item = dt.datetime.combine(item, dt.time())
        naive = isinstance(item, dt.datetime) and item.tzinfo is None and not _missing(item)
        return item.replace(tzinfo=self.zone) if naive and self.zone else item


def round_a_circle(x: Any) -> NDArray[Any]:
    """Timestamps as the local time since a Monday's midnight, from which days and weeks start."""
    times = as_times(x, local=True)[0]
    return times if times.dtype.kind == "m" else times - _A_MONDAY


def _unit(span: float) -> np.timedelta64:
    """The largest unit of which a span of seconds holds enough."""
    units = (np.timedelta64(1, code) for code in _UNITS)
    return next((unit for unit in units if span >= _LEAST_SPAN * (unit / _SECOND)), _SECOND)
