"""A chart as SVG paths and tick positions, which the page lays out at any width.

The paths stretch with the page while the labels stay HTML text, so a phone can read them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from parzen._utils.typedefs import FloatArray
    from parzen.data.series import DateArray

SIZE = 4000  # The side of the square that the paths are drawn in.
_DATE_STEPS = {
    "s": (1, 5, 15, 30),
    "m": (1, 5, 15, 30),
    "h": (1, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 500, 2000),
}


@dataclass(frozen=True)
class Axis:
    """A range, its title, and its ticks' texts by value."""

    title: str
    low: float
    high: float
    labels: dict[float, str]
    log: bool = False

    def share(self, values: ArrayLike) -> FloatArray:
        """How far along the axis each value lies, from 0 to 1 within the range."""
        x, low, high = np.asarray(values, dtype=np.float64), self.low, self.high
        if self.log:
            x, low, high = np.log(np.maximum(x, 1e-308)), math.log(low), math.log(high)
        with np.errstate(over="ignore"):
            return np.clip((x - low) / (high - low), -20, 20)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each tick's position in percent, and its text."""
        return [(round(100 * float(self.share(at)), 2), text) for at, text in self.labels.items()]


def linear(title: str, low: float, high: float, margin: float = 0) -> Axis:
    room = margin * (high - low) if high > low else abs(low) / 10 or 1
    low, high = low - room, high + room
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(k * power for k in (1, 2, 5, 10, 20) if (high - low) / (k * power) < 7)
    ticks = (k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1))
    return Axis(title, low, high, {at: _text(at) for at in ticks})


def logarithmic(title: str, low: float, high: float) -> Axis:
    powers = range(math.floor(math.log10(high)), math.ceil(math.log10(low)) - 1, -1)
    ticks = (10.0**power for power in powers[:: 1 + len(powers) // 8])
    return Axis(title, low, high, {at: _text(at) for at in ticks}, log=True)


def calendar(dates: DateArray) -> Axis:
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
    return Axis(title, low, high, {at: text for at, text in labels.items() if at >= low})


def seconds(dates: DateArray) -> FloatArray:
    exact = dates.astype("M8[D]") if np.datetime_data(dates.dtype)[0] in "YM" else dates
    return np.asarray((exact - np.datetime64("1970-01-01")) / np.timedelta64(1, "s"))


def _text(value: float) -> str:
    return f"{value:.13g}".replace("e+", "e").replace("e-0", "e-").replace("-", "−")


class Layer(NamedTuple):
    kind: str  # line, dots or bars.
    style: str  # A class in the style sheet.
    label: str
    path: str


@dataclass
class Chart:
    """Two axes, and what is drawn between them."""

    description: str
    x: Axis
    y: Axis
    layers: list[Layer] = field(default_factory=list)

    def heights(self, y: ArrayLike) -> NDArray[Any]:
        return np.rint(SIZE * (1 - self.y.share(y))).astype(int)

    def places(self, x: ArrayLike) -> NDArray[Any]:
        return np.rint(SIZE * self.x.share(x)).astype(int)

    def line(self, x: ArrayLike, y: ArrayLike, style: str, label: str = "") -> None:
        self.layers.append(Layer("line", style, label, "M" + " ".join(self._points(x, y))))

    def dots(self, x: ArrayLike, y: ArrayLike, style: str, label: str = "") -> None:
        path = "".join(f"M{point}h.1" for point in dict.fromkeys(self._points(x, y)))
        self.layers.append(Layer("dots", style, label, path))

    def bars(self, edges: FloatArray, heights: FloatArray, label: str) -> None:
        sides, tops = self.places(edges), self.heights(heights)
        bars = zip(sides, tops, sides[1:], strict=False)
        path = "".join(f"M{left},{SIZE}V{top}H{right}V{SIZE}" for left, top, right in bars)
        self.layers.append(Layer("bars", "sample", label, path))

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        pairs = zip(self.places(x).tolist(), self.heights(y).tolist(), strict=True)
        return [f"{across},{down}" for across, down in pairs]
