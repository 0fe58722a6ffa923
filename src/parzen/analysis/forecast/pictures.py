"""A backtest's charts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from parzen._utils.text import percent
from parzen.plot.chart import COLORS, GREY, INK, Area, Axis, Bars, Chart, Line, Points, Rule
from parzen.plot.timeline import extremes
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from parzen.analysis.forecast.backtest import Backtest

_BINS = 20


def returns_chart(result: Backtest, window: Window = BLANK, *, level: float | None = None) -> Chart:
    level = result.levels[-1] if level is None else level
    returns, limits = result.returns, -result._figures(level)[0]
    beyond = np.flatnonzero(returns.values < limits)
    x = np.arange(len(returns)) + result.window + 1 if returns.dates is None else returns.dates
    y, limits = result._profits(returns.values), result._profits(limits)
    name = (returns.name or "Return") if result.value is None else "Profit"
    risk, some, others = f"{percent(level)} VaR", extremes(x, y), extremes(x, limits)
    count = f"{beyond.size:,} beyond it ({(1 - level) * y.size:,.1f} expected)"
    marks = [
        Line(x[some], y[some], label=name, style={"color": GREY, "linewidth": 0.5}),
        Line(x[others], limits[others], label=risk, style={"color": COLORS[0], "linewidth": 1}),
        Points(x[beyond], y[beyond], label=count, style={"color": COLORS[1], "markersize": 4}),
    ]
    across = Axis("Observation" if returns.dates is None else "Date")
    return Chart(marks, across, Axis(name), f"{name} over time, and the {risk}, with {count}")


def cdf_chart(result: Backtest, window: Window = BLANK) -> Chart:
    values = result.cdf_values
    heights, edges = np.histogram(values.values, _BINS, (0, 1), density=True)
    chance, ends = 1.96 * math.sqrt((_BINS - 1) / len(values)), np.array([0.0, 1.0])
    marks = [
        Bars(edges, heights, label="Share of days, as a density", style={"color": COLORS[0]}),
        Area(
            ends,
            np.full(2, 1 + chance),
            max(1 - chance, 0),
            label="Where 95 % of bars should end",
            style={"color": INK},
        ),
        Rule(y=1, style={"color": INK}),
    ]
    top = 1.3 * max(heights.max(), 1 + chance)  # Leaves room for the legend.
    about = "Histogram of each day's forecast cdf at its return, which should be flat"
    return Chart(marks, Axis(values.name or "", (0, 1)), Axis("Density", (0, top)), about)
