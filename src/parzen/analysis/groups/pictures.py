"""How groups show themselves: overlaid, in rows, or in panels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import TextTable, figure, percent
from parzen.data.labels import title
from parzen.distribution.pictures import SharedOptions, TimedPictures
from parzen.plot import hidden, times, views
from parzen.plot.chart import Axis, Bars, Beyond, Chart, Span, palette
from parzen.plot.layouts import in_panels, in_rows
from parzen.plot.pictured import card
from parzen.plot.plottable import Plottable, overlaid, shared_axis
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen.analysis.groups.result import Groups

Kind = Literal["overlay", "ridgeline", "violin", "facets"]
MAX_DRAWN = 200
MAX_PANELS = 48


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
    area: float
    style: dict[str, Any]


def chart_of(
    groups: Groups[Any],
    window: Window = BLANK,
    *,
    kind: str | None = None,
    ridgeline: bool = False,
    share: bool = False,
    color: Any = None,
    linestyle: Any = None,
    **options: Any,
) -> Chart:
    checks.whole(len(groups), "The number of groups to draw", 1, MAX_DRAWN)
    if ridgeline and kind not in (None, "ridgeline"):
        raise InputError("Give ", Option("kind"), " or ", Option("ridgeline", True), ", not both.")
    kind = "ridgeline" if ridgeline else kind and checks.choice(kind, "kind", get_args(Kind))
    apart = groups._columns and len(groups) > 1 and not _like_returns(groups)
    if not kind:
        crowded = len(groups) > MAX_PANELS and not groups._paired
        kind = "facets" if apart and not (share or options.get("xlim") or crowded) else "overlay"
    # Keys that are (column, label) make a panel for each column, and a colour for each label.
    paired = groups._paired and (kind == "facets" or (apart and kind != "overlay"))
    keys: list[Any] = list(groups)
    labels = [key[1] for key in keys] if paired else keys
    styles = _styles(list(dict.fromkeys(labels)), kind == "facets" and not paired, color, linestyle)
    members = [
        _Member(title(label), groups[key], groups.shares[key] if share else 1, styles[label])
        for key, label in zip(keys, labels, strict=True)
    ]
    name, options["share"] = groups.name or "Value", share
    by = ", ".join(groups._by) if paired or not groups._columns else ""
    blank = Window(log=window.log, coarse=window.coarse)
    if paired:
        columns = defaultdict(list)
        for key, member in zip(keys, members, strict=True):
            columns[title(key[0])].append(member)
        chart = in_panels([_together(m, n, blank, kind, **options) for n, m in columns.items()])
    elif kind == "facets":
        chart = _facets(members, name, by, groups._columns, blank, **options)
    else:
        chart = _together(members, name, window, kind, **options)
    chart = chart._replace(about="The distribution of each group")
    # Rows are named along the y axis, and anything else in the legend.
    return chart._replace(y=chart.y._replace(title=by)) if chart.y.ticks else chart._replace(key=by)


def card_of(groups: Groups[Any]) -> str:
    """What a notebook shows: a table, with a picture if there is room for one."""
    rows = [
        (title(label), figure(sample.n), percent(groups.shares[label], 3))
        for label, sample in groups._samples.items()
    ]
    table = TextTable(groups.name or "Groups", ("", "n", "share"), rows)
    if len(groups) > MAX_PANELS or (groups._joint and groups._first.d > 2):
        return table._repr_html_()
    many = len(groups) > 8 and not (groups._columns or groups._joint)
    return card(chart_of(groups, ridgeline=many), table, 0.75)


def _like_returns(groups: Groups[Any]) -> bool:
    """Whether the columns were made from prices, or all hold small changes around zero."""
    spans = (each._needed(Window(coarse=True)) for each in groups.values())
    return groups._returns or (not groups._clock and all(-1 < a < 0 < b < 1 for a, b in spans))


def _styles(
    labels: list[Hashable], titled: bool, color: Any, linestyle: Any
) -> dict[Hashable, dict[str, Any]]:
    """Each label's colour and line style. Groups that are `titled` need no colour of their own."""
    colors = palette(1) * len(labels) if titled else palette(len(labels))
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
    marks = [mark for chart in charts for mark in chart.marks if not isinstance(mark, Beyond)]
    x = charts[0].x._replace(limits=views.union(chart.x.span for chart in charts))
    y = charts[0].y._replace(limits=views.union(chart.y.span for chart in charts))
    for i, axis in enumerate((x, y)):
        marks += hidden.left_out([m.estimate.marginal(i) for m in members], axis, hidden.SIDES[i])
    return Chart(marks, x, y, size=charts[0].size)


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
    rows, estimates = kind in ("ridgeline", "violin"), [m.estimate for m in members]
    if rows and (log or options.get("band")):
        refused = Option("log" if log else "band")
        raise InputError(refused, f" cannot be drawn with {kind} rows. Leave out either.")
    window = window._replace(coarse=not log and (len(members) > 1 or window.coarse))
    x = shared_axis(estimates, name, window, xlim, log_x)
    filled = rows and options.pop("fill", None) is not False
    share = share and not options.get("counts")  # Counts are in proportion already.
    layers = [
        [mark.scaled(area if share else 1) for mark in dist._marks(x, label, **style | options)]
        for label, dist, area, style in members
    ]
    if rows:
        chart = in_rows(estimates, layers, x, kind == "violin", filled)
        edges = hidden.left_out(estimates, x, spell=window.spell)
        return chart._replace(marks=[*chart.marks, *edges])
    if len(members) > 1:  # The walls of several histograms would make a maze.
        layers = [
            [replace(m, divided=False) if type(m) is Bars else m for m in ms] for ms in layers
        ]
    heights = estimates[0]._heights(x, **options) + " × share of the total" * share
    y = Axis(heights, log=log, from_zero=True)
    return overlaid(estimates, layers, x, y, window)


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
    return in_panels(charts, linked=not columns)
