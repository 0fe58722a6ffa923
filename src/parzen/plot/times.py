"""A chart of numbers that stand for timestamps or durations, put on an axis of time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils.errors import InputError, Option
from parzen._utils.text import figure
from parzen.plot.chart import Axis, Beyond, Chart, Mark, Rug, Shape, Span
from parzen.plot.views import Window

if TYPE_CHECKING:
    from parzen.data.clock import Clock

_DAY = 86_400
_UNITS = {"d": _DAY, "h": 3600, "min": 60, "s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
_MULTIPLES = {"h": (1, 2, 3, 6, 12), "min": (1, 2, 5, 10, 15, 30), "s": (1, 2, 5, 10, 15, 30)}
_ROUND = sorted(
    size * k
    for unit, size in _UNITS.items()
    for k in _MULTIPLES.get(unit, (1, 2, 5, 10, 20, 50, 100, 200, 500))
)


def on_clock(
    clock: Clock, describe: Callable[..., Chart], window: Window, xlim: Any = None, **options: Any
) -> Chart:
    """The chart of an estimate of `clock`'s numbers, with times in their place.

    Whatever the clock, timestamps are measured in days since 1970, as in Matplotlib, and durations
    in seconds. So any two such charts can be overlaid.
    """
    if clock.origin is None:
        start, size, unit = 0.0, clock.seconds, "second"
    elif options.get("log_x") or window.log:
        raise InputError("Timestamps have no log scale. Leave out ", Option("log_x"), ".")
    else:
        start = float((clock.origin - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))
        size, unit = clock.seconds / _DAY, "day"
    if window.shown:
        window = window._replace(shown=_moved(window.shown, -start / size, 1 / size))
    xlim = None if xlim is None else clock.numbers(list(xlim), "xlim").tolist()
    chart = describe(window._replace(spell=partial(spell, clock)), xlim=xlim, **options)
    x, y, height = chart.x, chart.y, 1.0
    if y.title.startswith("Density") and "log" not in y.title:
        y, height = y._replace(title=y.title.replace("Density", f"Density per {unit}")), 1 / size
    y = y._replace(limits=y.limits and _moved(y.limits, 0, height))
    x = x._replace(limits=_moved(x.span, start, size), zone=clock.zone)
    if clock.origin is None:
        x = x._replace(ticks=_duration_ticks(x))
    name = {"Value": "Time" if unit == "day" else "Duration"}.get(x.title, x.title)
    x = x._replace(title=f"{name} ({clock.zone})" if clock.zone else name)

    def placed(mark: Mark) -> Mark:
        if isinstance(mark, Shape | Rug):
            return replace(mark, x=size * mark.x if clock.origin is None else clock.times(mark.x))
        assert isinstance(mark, Beyond)
        return replace(mark, furthest=start + size * mark.furthest)

    return chart._replace(marks=[placed(mark.scaled(height)) for mark in chart.marks], x=x, y=y)


def _moved(span: Span, start: float, size: float) -> Span:
    return start + size * span[0], start + size * span[1]


def spell(clock: Clock, number: float) -> str:
    """One of the clock's numbers as a date, a time or a duration."""
    if clock.origin is None:
        return _duration(number * clock.seconds)
    length = {"days": 10, "hours": 16, "minutes": 19}.get(clock.units, 26)
    return str(clock.times(number))[:length].replace("T", " ")


def _duration(seconds: float, step: float | None = None) -> str:
    """In the largest unit that fits into `step`, or else into the duration itself."""
    unit = next((u for u, size in _UNITS.items() if size <= (step or abs(seconds))), "s")
    return f"{figure(seconds / _UNITS[unit], 10 if step else 3)} {unit}"


def _duration_ticks(axis: Axis) -> dict[float, str]:
    low, high = axis.span
    if axis.span == (0, _DAY) and axis.fixed:
        return {3600.0 * hour: f"{hour:02}:00" for hour in range(0, 25, 4)}
    if axis.log and len(inside := [at for at in _ROUND if low <= at <= high]) > 2:
        return {at: _duration(at) for at in inside[:: 1 + len(inside) // 7]}
    days = _DAY * 10.0 ** np.floor(np.log10((high - low) / _DAY))
    step = next((step for step in _ROUND if high - low <= 7 * step), days)
    places = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return {at: _duration(at, step) for at in places.tolist()}
