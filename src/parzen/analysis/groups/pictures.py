"""How groups show themselves."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen.data.split import title
from parzen.plot import views
from parzen.plot.chart import INK, Area, Axis, Chart, Line, Mark, Shape, Span, Style, palette
from parzen.plot.pictured import Pictured
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.analysis.groups.result import Groups
    from parzen.distribution.pictures import Band

MAX_DRAWN = 200
_TALLEST = 1.8  # In rows: enough overlap to show the shapes, too little to hide them.


class GroupOptions(Style, total=False):
    """What each group's own `plot` takes."""

    band: Band
    hdr: float | None
    modes: bool
    counts: bool


class GroupPictures(Pictured):
    def plot(
        self,
        ax: Axes | None = None,
        *,
        ridgeline: bool = False,
        share: bool = False,
        xlim: Span | None = None,
        log: bool = False,
        **options: Unpack[GroupOptions],
    ) -> Axes:
        """Draw every group's density.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        ridgeline : bool
            Give each group a row of its own, on one vertical scale. The default is to overlay.
        share : bool
            Make each area the group's share of the total. The default is 1 for each.
        xlim : (float, float), optional
            The range to show. The default holds the central 98 % of every group, or more.
        log : bool
            Put overlaid densities on a log scale.
        **options
            What each group's `plot` takes, such as `band` and `linestyle`.

        Returns
        -------
        Axes
        """
        return self._plot(ax, ridgeline=ridgeline, share=share, xlim=xlim, log=log, **options)

    def _chart(
        self,
        window: Window = BLANK,
        *,
        ridgeline: bool = False,
        share: bool = False,
        xlim: Span | None = None,
        log: bool = False,
        **options: Any,
    ) -> Chart:
        groups = cast("Groups", self)
        checks.whole(len(groups), "The number of groups to draw", 1, MAX_DRAWN)
        if ridgeline and (extra := [*options, *["log"] * log]):
            raise InputError(Option(extra[0]), " cannot be drawn with ", Option("ridgeline", True))
        needed = views.union(each._view() if log else each._centre() for each in groups.values())
        x = window.axis(_shared_name({each.name for each in groups.values()}), needed, xlim)
        rows = []
        for (label, each), color in zip(groups.items(), palette(len(groups)), strict=True):
            marks = each._marks(x, title(label), **{"color": color} | options)
            rows.append([_lifted(mark, groups.shares[label] if share else 1) for mark in marks])
        if ridgeline:
            return _ridgeline([row[0] for row in rows], x)
        heights = next(iter(groups.values()))._heights(**options) + " × share of the total" * share
        y = Axis(heights, log=log, from_zero=True)
        return Chart([mark for row in rows for mark in row], x, y, "The density of each group")


def _lifted(mark: Any, scale: float, row: float = 0) -> Any:
    if not isinstance(mark, Shape):
        return mark
    return replace(mark, y=row + scale * mark.y, base=row + scale * mark.base)


def _ridgeline(curves: list[Shape], x: Axis) -> Chart:
    """A row for each curve, from the top down, on one vertical scale."""
    scale = _TALLEST / (max(curve.y.max() for curve in curves) or 1)
    marks: list[Mark] = []
    names = {}
    for row, curve in zip(range(len(curves))[::-1], curves, strict=True):
        y, depth = row + scale * curve.y, 2 - row / len(curves)  # Lower rows stand in front.
        marks.append(Area(curve.x, y, row, style={**curve.style, "alpha": 0.55, "zorder": depth}))
        marks.append(Line(curve.x, y, style={"color": INK, "linewidth": 0.8, "zorder": depth}))
        names[float(row)] = curve.label
    size = 8, min(max(4.5, 0.4 * len(curves)), 14)
    return Chart(marks, x, Axis(rows=names), "The density of each group", size)


def _shared_name(names: set[str | None]) -> str:
    if len(names) == 1:
        return names.pop() or "Value"
    for ending in ("log return", "simple return"):
        if all(name and name.endswith(ending) for name in names):
            return ending.capitalize()
    return "Value"
