"""How groups show themselves: overlaid, in rows, or in panels."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, cast

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import TextTable, figure, percent
from parzen.data.labels import title
from parzen.distribution.pictures import SharedOptions, TimedPictures
from parzen.plot import hidden, times, views
from parzen.plot.chart import (
    INK,
    Area,
    Axis,
    Bars,
    Beyond,
    Chart,
    Line,
    Mark,
    Points,
    Rug,
    Span,
    palette,
)
from parzen.plot.pictured import Pictured, card
from parzen.plot.plottable import Plottable, overlaid, shared_axis
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType, LineStyleType
    from numpy.typing import ArrayLike

    from parzen.analysis.groups.result import Groups

Kind = Literal["overlay", "ridgeline", "violin", "facets"]
KINDS = "overlay", "ridgeline", "violin", "facets"
MAX_DRAWN = 200
MAX_PANELS = 48
_RIDGE, _VIOLIN = 1.8, 0.46  # The greatest heights, in rows. Ridges overlap, and violins do not.
_ABOUT = "The distribution of each group"


class GroupOptions(SharedOptions, total=False):
    """What is passed on to each group's own `plot`."""

    xlim: Span | None
    ylim: Span | None
    rug: bool
    levels: ArrayLike
    marginals: bool


class _Member(NamedTuple):
    label: str
    estimate: Any
    share: float
    style: dict[str, Any]


class GroupPictures(Pictured):
    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Kind | None = None,
        ridgeline: bool = False,
        share: bool = False,
        color: ColorType | list[ColorType] | Mapping[Any, ColorType] | None = None,
        linestyle: LineStyleType | list[LineStyleType] | Mapping[Any, LineStyleType] | None = None,
        **options: Unpack[GroupOptions],
    ) -> Axes:
        """Draw every group.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes. Facets divide up its place.
        kind : {"overlay", "ridgeline", "violin", "facets"}, optional
            On one pair of axes; a row for each, on one vertical scale; the same mirrored, with
            the quartiles and the median; or a panel for each. The default is to overlay, but
            different columns get facets, unless they are returns or you give `xlim` or `share`.
        ridgeline : bool
            Short for `kind="ridgeline"`.
        share : bool
            Make each area the group's share of the total. The default is 1 for each.
        color, linestyle : optional
            One for all the groups, a list with one for each, or a dict by label.
        **options
            What each group's `plot` takes, such as `xlim`, `log_x`, `fill` and `band`. The
            default view holds the central 98 % of every group or more, and marks the rest.

        Returns
        -------
        Axes
            With facets, the first panel. Its `figure.axes` has them all.
        """
        if kind is None and not ridgeline and getattr(ax, "has_data", bool)():
            kind = "overlay"
        looks = {"color": color, "linestyle": linestyle}
        return self._plot(ax, kind=kind, ridgeline=ridgeline, share=share, **looks, **options)

    def _chart(
        self,
        window: Window = BLANK,
        *,
        kind: str | None = None,
        ridgeline: bool = False,
        share: bool = False,
        color: Any = None,
        linestyle: Any = None,
        **options: Any,
    ) -> Chart:
        groups = cast("Groups[Any]", self)
        checks.whole(len(groups), "The number of groups to draw", 1, MAX_DRAWN)
        if ridgeline and kind not in (None, "ridgeline"):
            raise InputError(
                "Give ", Option("kind"), " or ", Option("ridgeline", True), ", not both."
            )
        kind = "ridgeline" if ridgeline else kind and checks.choice(kind, "kind", KINDS)
        split = groups._columns == "both"
        apart = bool(groups._columns) and len(groups) > 1 and not _like_returns(groups)
        if kind is None:
            kind = "facets" if apart and not (share or options.get("xlim")) else "overlay"
        # Keys that are (column, label) make a panel for each column, and a colour for each label.
        by_column = split and (kind == "facets" or (apart and kind != "overlay"))
        labels = [cast("tuple[Any, Any]", key)[1] if by_column else key for key in groups]
        styles = _styles(list(dict.fromkeys(labels)), kind, groups._columns, color, linestyle)
        members = [
            _Member(title(label), groups[key], groups.shares[key], styles[label])
            for key, label in zip(groups, labels, strict=True)
        ]
        options["share"] = share
        name, by = groups.name or "Value", ", ".join(groups._by[1:] if by_column else groups._by)
        by = "" if groups._columns and not by_column else by
        blank = Window(log=window.log, coarse=window.coarse)
        if by_column:
            columns: dict[str, list[_Member]] = {}
            for key, member in zip(groups, members, strict=True):
                columns.setdefault(title(cast("tuple[Any, Any]", key)[0]), []).append(member)
            charts = [_together(m, name, blank, kind, **options) for name, m in columns.items()]
            return _panels([chart._replace(about="") for chart in charts])._replace(key=by)
        if kind == "facets":
            return _facets(members, name, by, bool(groups._columns), blank, **options)
        chart = _together(members, name, window, kind, **options)
        if chart.y.ticks:
            return chart._replace(y=chart.y._replace(title=by))
        return chart._replace(key=by)

    def _repr_html_(self) -> str:
        groups = cast("Groups[Any]", self)
        rows = [(title(k), figure(v.n), percent(groups.shares[k], 3)) for k, v in groups.items()]
        table = TextTable(groups.name or "Groups", ("", "n", "share"), rows)
        if len(groups) > MAX_PANELS or getattr(next(iter(groups.values())), "d", 2) > 2:
            return table._repr_html_()
        many = len(groups) > 8 and not groups._columns and _on_a_line(groups)
        return card(self._chart(ridgeline=many), table, 0.75)


def _on_a_line(groups: Groups[Any]) -> bool:
    return isinstance(next(iter(groups.values())), Plottable)


def _like_returns(groups: Groups[Any]) -> bool:
    """Whether the columns were made from prices, or all hold small changes around zero."""
    spans = (each._needed(Window(coarse=True)) for each in groups.values())
    return groups._returns or (_on_a_line(groups) and all(-1 < a < 0 < b < 1 for a, b in spans))


def _styles(
    labels: list[Hashable], kind: str, columns: object, color: Any, linestyle: Any
) -> dict[Hashable, dict[str, Any]]:
    """Each label's colour and line style."""
    plain = kind == "facets" and columns != "both"  # A panel's title tells its group.
    colors = palette(1) * len(labels) if plain else palette(len(labels))
    styles = {label: {"color": each} for label, each in zip(labels, colors, strict=True)}
    for name, given in {"color": color, "linestyle": linestyle}.items():
        if isinstance(given, list) and not all(isinstance(part, int | float) for part in given):
            if len(given) < len(labels):
                raise InputError(Option(name), f" lists {len(given)} for {len(labels)} groups.")
            given = dict(zip(labels, given, strict=False))
        for label, style in styles.items():
            if (own := given.get(label) if isinstance(given, Mapping) else given) is not None:
                style[name] = own
    return styles


def _together(
    members: Sequence[_Member], name: str, window: Window, kind: str, share: bool, **options: Any
) -> Chart:
    """The members on one pair of axes."""
    if isinstance(first := members[0].estimate, TimedPictures):
        numbers = [member._replace(estimate=member.estimate._numbers) for member in members]
        describe = partial(_along_one_axis, numbers, name, kind=kind, share=share)
        return times.on_clock(first._clock, describe, window, **options)
    if isinstance(first, Plottable):
        return _along_one_axis(members, name, window, kind, share, **options)
    if kind not in ("overlay", "facets") or share:
        refused = Option("share", True) if share else Option("kind", kind)
        raise InputError(refused, " is for groups of one column, not of two.")
    charts = [m.estimate._chart(window, label=m.label, **m.style | options) for m in members]
    x, y = (_widest([getattr(chart, name) for chart in charts]) for name in "xy")
    marks = [mark for chart in charts for mark in chart.marks if not isinstance(mark, Beyond)]
    for i, axis in enumerate((x, y)):
        marks += hidden.left_out([m.estimate.marginal(i) for m in members], axis, hidden.SIDES[i])
    return Chart(marks, x, y, _ABOUT, charts[0].size)


def _widest(axes: Sequence[Axis]) -> Axis:
    return axes[0]._replace(limits=views.union(axis.span for axis in axes))


def _along_one_axis(
    members: Sequence[_Member],
    name: str,
    window: Window,
    kind: str,
    share: bool,
    xlim: Span | None = None,
    log: bool = False,
    log_x: bool | None = None,
    **options: Any,
) -> Chart:
    in_rows, estimates = kind in ("ridgeline", "violin"), [m.estimate for m in members]
    if in_rows and (log or options.get("band")):
        refused = Option("log" if log else "band")
        raise InputError(refused, f" cannot be drawn with {kind} rows. Leave out either.")
    window = window._replace(coarse=not log and (len(members) > 1 or window.coarse))
    x = shared_axis(estimates, name, window, xlim, log_x)
    filled = in_rows and options.pop("fill", None) is not False
    share = share and not options.get("counts")  # Counts are in proportion already.
    layers = [
        [mark.scaled(area if share else 1) for mark in dist._marks(x, label, **style | options)]
        for label, dist, area, style in members
    ]
    if in_rows:
        chart = _rows(layers, estimates, x, kind == "violin", filled)
        edges = hidden.left_out(estimates, x, spell=window.spell)
        return chart._replace(marks=[*chart.marks, *edges])
    if len(members) > 1:  # The walls of several histograms would make a maze.
        layers = [
            [replace(m, divided=False) if type(m) is Bars else m for m in ms] for ms in layers
        ]
    heights = estimates[0]._heights(x, **options) + " × share of the total" * share
    y = Axis(heights, log=log, from_zero=True)
    return overlaid(estimates, layers, x, y, window)._replace(about=_ABOUT)


def _rows(
    layers: list[list[Any]], estimates: list[Any], x: Axis, mirrored: bool, filled: bool
) -> Chart:
    """A row for each group's marks, from the top down, on one vertical scale."""
    peak = max(np.nanmax(marks[0].y) for marks in layers)
    scale, count = (_VIOLIN if mirrored else _RIDGE) / (peak or 1), len(layers)
    drawn: list[Mark] = []
    for row, (curve, *others), estimate in zip(range(count)[::-1], layers, estimates, strict=True):
        curve = curve.outline() if isinstance(curve, Bars) else curve
        depth = 2.9 - row / count  # Lower rows stand in front.
        style = {"linewidth": 1.1, **curve.style, "zorder": depth}
        at, rise = curve.x, scale * curve.y
        if mirrored and not x.fixed:  # A violin ends where its own data does.
            low, high = estimate._needed(Window(log=x.log))
            at, rise = at[inside := (at >= low) & (at <= high)], rise[inside]
        drawn.append(Line(at, row + rise, row, label=curve.label, style=style))
        drawn += [Line(at, row - rise, style=style)] if mirrored else []
        if filled:
            paint = {"color": style["color"], "alpha": style.get("alpha", 0.5), "zorder": depth}
            drawn.append(Area(at, row + rise, row - mirrored * rise, style=paint))
        drawn += _quartiles(estimate, row) if mirrored else []
        for mark in others:
            if isinstance(mark, Rug):
                ticks = {**mark.style, "marker": "|", "markeredgecolor": style["color"]}
                drawn.append(Points(mark.x, np.full(mark.x.size, row), style=ticks))
            else:
                drawn.append(mark.scaled(scale, row))
    names = {float(row): marks[0].label for row, marks in enumerate(layers[::-1])}
    return Chart(drawn, x, Axis(ticks=names), _ABOUT, (8, min(max(4.5, 0.4 * count), 14)))


def _quartiles(estimate: Any, row: int) -> list[Mark]:
    if getattr(estimate, "period", None) or not (observed := estimate._observed()):
        return []
    at, level = views.sample_quantiles(observed[0], observed[1], [0.25, 0.5, 0.75]), np.full(3, row)
    bar = {"color": INK, "linewidth": 4, "zorder": 3, "solid_capstyle": "butt"}
    dot = {"color": "white", "markeredgecolor": INK, "zorder": 3}
    return [Line(at, level, style=bar), Points(at[1:2], level[:1], style=dot)]


def _facets(
    members: Sequence[_Member], name: str, by: str, columns: bool, window: Window, **options: Any
) -> Chart:
    """A panel for each member. Groups of one column share their scales, and columns do not."""
    checks.whole(len(members), "The number of facets", 1, MAX_PANELS)
    if not columns:
        whole = _together(members, name, window, "facets", **options)
        window = window._replace(shown=whole.x.limits, coarse=True)
    charts = []
    for member in members:
        alone = [member._replace(label="")]
        chart = _together(alone, member.label if columns else name, window, "facets", **options)
        heading = f"{by} = {member.label}" if by and member.label[:1].isdigit() else member.label
        charts.append(chart._replace(about="" if columns else heading))
    return _panels(charts)._replace(linked=not columns)


def _panels(charts: Sequence[Chart]) -> Chart:
    across = len(charts) if len(charts) < 4 else math.ceil(math.sqrt(len(charts)))
    rows = [charts[start : start + across] for start in range(0, len(charts), across)]
    return Chart([], about=_ABOUT, size=(max(3.2 * across, 8), 1 + 2.3 * len(rows)), panels=rows)
