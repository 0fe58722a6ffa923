"""Groups set apart from one another: in rows, or in panels."""

import math
from collections.abc import Sequence

import numpy as np

from parzen.plot.chart import INK, Area, Axis, Bars, Chart, Line, Mark, Points, Rug, Shape
from parzen.plot.plottable import Plottable
from parzen.plot.views import Window, sample_quantiles

_RIDGE, _VIOLIN = 1.8, 0.46  # The greatest heights, in rows. Ridges overlap, and violins do not.


def in_rows(
    estimates: Sequence[Plottable], layers: list[list[Mark]], x: Axis, violins: bool, fill: bool
) -> Chart:
    """A row for each estimate's `_marks`, from the top down, on one vertical scale."""
    curves = [m.outline() if isinstance(m, Bars) else m for m, *_ in layers if isinstance(m, Shape)]
    peak, count = max(np.nanmax(curve.y) for curve in curves), len(curves)
    scale = (_VIOLIN if violins else _RIDGE) / (peak or 1)
    marks: list[Mark] = []
    for i, (estimate, curve) in enumerate(zip(estimates, curves, strict=True)):
        row, depth = count - 1 - i, 2 + i / count  # Lower rows stand in front.
        pen = {"linewidth": 1.1, **curve.style, "zorder": depth}
        at, rise = curve.x, scale * curve.y
        if violins and not x.fixed:  # A violin ends where its own data does.
            low, high = estimate._needed(Window(log=x.log))
            inside = (at >= low) & (at <= high)
            at, rise = at[inside], rise[inside]
        marks.append(Line(at, row + rise, row, label=curve.label, style=pen))
        if violins:
            marks += [Line(at, row - rise, style=pen), *_quartiles(estimate, row)]
        if fill:
            paint = {"color": pen["color"], "alpha": pen.get("alpha", 0.5), "zorder": depth}
            marks.append(Area(at, row + rise, row - violins * rise, style=paint))
        for mark in layers[i][1:]:
            marks.append(_ticks(mark, row) if isinstance(mark, Rug) else mark.scaled(scale, row))
    names = {float(row): curve.label for row, curve in enumerate(curves[::-1])}
    return Chart(marks, x, Axis(ticks=names), size=(8, min(max(4.5, 0.4 * count), 14)))


def _ticks(rug: Rug, row: int) -> Points:
    style = {**rug.style, "marker": "|", "markeredgecolor": rug.style["color"]}
    return Points(rug.x, np.full(rug.x.size, row), style=style)


def _quartiles(estimate: Plottable, row: int) -> list[Mark]:
    if getattr(estimate, "period", None) or not (observed := estimate._observed()):
        return []
    at, level = sample_quantiles(*observed, [0.25, 0.5, 0.75]), np.full(3, row)
    bar = {"color": INK, "linewidth": 4, "zorder": 3, "solid_capstyle": "butt"}
    dot = {"color": "white", "markeredgecolor": INK, "zorder": 3}
    return [Line(at, level, style=bar), Points(at[1:2], level[:1], style=dot)]


def in_panels(charts: Sequence[Chart], linked: bool = False) -> Chart:
    """The charts in a grid that is about square."""
    across = len(charts) if len(charts) < 4 else math.ceil(math.sqrt(len(charts)))
    rows = [charts[start : start + across] for start in range(0, len(charts), across)]
    return Chart([], size=(max(3.2 * across, 8), 1 + 2.3 * len(rows)), panels=rows, linked=linked)
