"""Where values fall along a chart's axis, and its ticks."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.data.dates import spell_date
from parzen.plot.chart import LOG_DEPTH, Axis
from parzen.plot.views import extra_digits
from parzen.report.numerals import number, short, with_signs

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from parzen._utils.typedefs import FloatArray

    DateArray = NDArray[np.datetime64]

_DATE_STEPS = {
    "s": (1, 5, 15, 30),
    "m": (1, 5, 15, 30),
    "h": (1, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 500, 2000),
}


@dataclass(frozen=True)
class Scale:
    """A range, its title, and its ticks' texts by value."""

    title: str
    low: float
    high: float
    labels: dict[float, str]
    log: bool = False

    def share(self, values: ArrayLike) -> FloatArray:
        """How far along the axis each value lies, from 0 to 1 within the range."""
        x, low, high = np.asarray(values), self.low, self.high
        x = seconds(x) if x.dtype.kind == "M" else x
        if self.log:
            x, low, high = np.log(np.maximum(x, 1e-308)), math.log(low), math.log(high)
        with np.errstate(over="ignore"):
            return np.clip((x - low) / (high - low), -20, 20)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each tick's position in percent, and its text."""
        return [(round(100 * float(self.share(at)), 2), text) for at, text in self.labels.items()]

    def spell(self, values: NDArray[Any]) -> list[str]:
        """Each value as text."""
        if values.dtype.kind == "M":
            return [spell_date(date) for date in values]
        digits = 4 + extra_digits((self.low, self.high))
        return with_signs(" ".join(number(value, digits) for value in values.tolist())).split()


def scale_of(axis: Axis, drawn: list[NDArray[Any]]) -> Scale:
    """The scale for `axis`, along which the marks have these values."""
    values = np.concatenate(drawn)
    if values.dtype.kind == "M":
        return calendar(np.sort(values))
    if axis.limits:
        return (logarithmic if axis.log else linear)(axis.title, *axis.limits)
    low, high = np.nanmin(values), np.nanmax(values)
    if axis.log:
        return logarithmic(axis.title, (high or 1) * LOG_DEPTH, 2 * high or 1)
    if axis.from_zero:
        return linear(axis.title, 0, 1.05 * high or 1)
    return linear(axis.title, low, high, 0.04)


def linear(title: str, low: float, high: float, margin: float = 0) -> Scale:
    room = margin * (high - low) if high > low else abs(low) / 10 or 1
    low, high = low - room, high + room
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(k * power for k in (1, 2, 5, 10, 20) if (high - low) / (k * power) < 7)
    ticks = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Scale(title, low, high, _labels(ticks))


def logarithmic(title: str, low: float, high: float) -> Scale:
    powers = range(math.floor(math.log10(high)), math.floor(math.log10(low)) - 1, -1)
    steps = (1, 2, 5) if high / 200 < low else (1,)
    ticks = sorted(k * 10.0**power for power in powers[:: 1 + len(powers) // 9] for k in steps)
    return Scale(title, low, high, _labels([at for at in ticks if low <= at <= high]), log=True)


def calendar(dates: DateArray) -> Scale:
    """An axis in `seconds`, with ticks on round dates or times."""
    first, last = dates[0], dates[-1]
    for unit, steps in _DATE_STEPS.items():
        start, end = (int(date.astype(f"M8[{unit}]").astype(np.int64)) for date in (first, last))
        if step := next((step for step in steps if end - start <= 5 * step), None):
            break
    step, origin = step or 2000, 1970 if unit == "Y" else 0
    ticks = np.arange(start - (start + origin) % step, end + 1, step).astype(f"M8[{unit}]")
    low, high = seconds(dates[[0, -1]])
    labels = {}
    for at, tick in zip(seconds(ticks), ticks, strict=True):
        day, _, time = str(tick.astype("M8[m]") if unit == "h" else tick).partition("T")
        labels[at] = time or (day[5:] if unit == "D" else day)
    title = "Date" if unit in "YM" else f"From {first.astype('M8[D]')}"
    return Scale(title, low, high, {at: text for at, text in labels.items() if at >= low})


def seconds(dates: DateArray) -> FloatArray:
    exact = dates.astype("M8[D]") if np.datetime_data(dates.dtype)[0] in "YM" else dates
    return np.asarray((exact - np.datetime64("1970-01-01")) / np.timedelta64(1, "s"))


def _labels(ticks: list[float]) -> dict[float, str]:
    """Either all the labels of an axis are written out, or none is."""
    if all(map(short, ticks)):
        return {at: number(at, 14) for at in ticks}
    return {at: re.sub(r"\.?0*e", "e", f"{at:.13e}") if at else "0" for at in ticks}
