"""Draw a chart with Matplotlib, whose global settings are left alone.

Importing this module loads Matplotlib, which is slow: do so only to draw.
"""

import io
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

from parzen.plot import artists, placing
from parzen.plot.artists import literal
from parzen.plot.chart import COLORS, LOG_DEPTH, Axis, Chart
from parzen.plot.views import BLANK, Window

_MOST_ROW_NAMES = 40


def current(ax: Axes | None) -> Axes | None:
    """`ax`, or else pyplot's current Axes if a figure is open."""
    if ax is None:
        import matplotlib.pyplot as plt

        return plt.gca() if plt.get_fignums() else None
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {ax!r:.60}.")
    return ax


def window(ax: Axes | None) -> Window:
    """What `ax` shows already."""
    if ax is None:
        return BLANK
    fixed, log = not ax.get_autoscalex_on(), ax.get_xscale() == "log"
    if not (fixed or np.isfinite(ax.dataLim.intervalx).all()):
        return Window(log=log)
    low, high = sorted(map(float, ax.get_xlim()))
    return Window((low, high), fixed, log)


def draw(chart: Chart, ax: Axes | None = None) -> Axes:
    """Draw over whatever `ax` shows, or else the current Axes, and return that Axes."""
    given, ax = ax is not None, current(ax)
    if ax is None or (chart.panels and not given and ax.has_data()):
        import matplotlib.pyplot as plt

        own_size = chart.panels or chart.size[1] > 7
        ax = plt.figure(figsize=chart.size if own_size else None, layout="constrained").gca()
    if chart.panels:
        _draw_panels(chart, ax)
    else:
        _draw_marks(chart, ax)
        placing.words(ax, chart.marks)
        placing.legend(ax, chart.key)
    return ax


def _draw_marks(chart: Chart, ax: Axes) -> None:
    _apply_theme(ax)
    held, color = ax.dataLim.frozen(), None
    for mark in chart.marks:
        if np.asarray(x := getattr(mark, "x", None)).dtype.kind == "M":
            ax.xaxis.update_units(x)  # type: ignore[no-untyped-call]
        if chart.y.ticks and mark.label in chart.y.ticks.values():
            mark = replace(mark, label="")  # Its row has that name already.
        used = artists.add(ax, mark, color)
        color = color if "color" in mark.style else used
    _set_axis(ax, "x", chart.x, held.intervalx)
    _set_axis(ax, "y", chart.y, held.intervaly)
    ax.autoscale_view()
    sharing = [other.dataLim for other in ax.get_shared_y_axes().get_siblings(ax)]
    peak, least = max(box.y1 for box in sharing), min(box.minposy for box in sharing)
    if chart.y.from_zero and ax.get_yscale() == "log" and ax.get_autoscaley_on() and peak > 0:
        ax.set_ylim(max(least / 2, peak * LOG_DEPTH), 2 * peak, auto=True)


def _draw_panels(chart: Chart, first: Axes) -> None:
    """Divide the place of `first` among the panels. It becomes the first of them."""
    figure, shape = first.figure, (len(chart.panels), len(chart.panels[0]))
    gaps: Any = {} if figure.figure.get_layout_engine() else {"wspace": 0.35, "hspace": 0.55}
    left, bottom, right, top = first.get_position().extents
    place = first.get_subplotspec() or GridSpec(1, 1, figure.figure, left, bottom, right, top)[0]
    grid, drawn = place.subgridspec(*shape, **gaps), []
    first.set_subplotspec(grid[0])
    shared = {"sharex": first, "sharey": first} if chart.linked else {}
    for i, panel in enumerate(panels := [panel for row in chart.panels for panel in row]):
        ax = figure.add_subplot(grid[i], **shared) if i else first
        if chart.linked and i + shape[1] < len(panels):
            panel = panel._replace(x=panel.x._replace(title=""))
        _draw_marks(panel._replace(y=panel.y._replace(title="")) if i % shape[1] else panel, ax)
        ax.tick_params(labelleft=not (chart.linked and i % shape[1]))
        ax.set_title(literal(panel.about), fontsize="medium")
        drawn.append((ax, panel.marks))
    for ax, marks in drawn:
        placing.words(ax, marks)
    placing.legend(drawn[shape[1] - 1][0], chart.key)  # At the top right, it can stand outside.


def picture(describe: Callable[[Window], Chart], kind: str) -> bytes:
    """The contents of a "png", "svg" or "pdf" file. pyplot never sees the figure."""
    chart = describe(BLANK)
    figure, file = Figure(figsize=chart.size, layout="constrained"), io.BytesIO()
    draw(chart, figure.subplots())
    figure.savefig(file, format=kind, dpi=150)
    return file.getvalue()


def _apply_theme(ax: Axes) -> None:
    """Give an empty Axes parzen's look, unless the user has chosen a theme."""
    cycle: Any = "axes.prop_cycle"
    if not ax.has_data() and mpl.rcParams[cycle] == mpl.rcParamsDefault.get(cycle):
        ax.set_prop_cycle(color=COLORS)
        for side in {"top", "right"} & set(ax.spines):
            ax.spines[side].set_visible(False)


def _set_axis(ax: Axes, name: str, axis: Axis, held: Any) -> None:
    """Apply `axis` to the x or y axis, whose data spanned `held` before the new marks."""
    drawn = getattr(ax, f"{name}axis")
    # Autoscaling adds no margin beyond an artist's sticky edges.
    sticky = getattr([*ax.patches, *ax.collections, *ax.lines][-1].sticky_edges, name)
    if axis.title and drawn.get_label_text() in ("", "Value"):
        drawn.set_label_text(literal(axis.title))
    if axis.log and drawn.get_scale() != "log":
        ax.set(**{f"{name}scale": "log"})
    if axis.limits:
        low, high = axis.limits
        setattr(ax.dataLim, f"interval{name}", (min(low, held[0]), max(high, held[1])))
        sticky += axis.limits
        if axis.fixed:
            ax.set(**{f"{name}lim": (high, low) if drawn.get_inverted() else (low, high)})
    if axis.from_zero:
        ax.update_datalim([(0, 0)], updatex=name == "x", updatey=name == "y")
        sticky.append(0)
    if axis.ticks:
        places = list(axis.ticks)[:: math.ceil(len(axis.ticks) / _MOST_ROW_NAMES)]
        drawn.set_ticks(places, [literal(axis.ticks[at]) for at in places])
        if name == "y":
            drawn.set_tick_params(length=0)
            ax.spines["left"].set_visible(False)
        else:
            drawn.set_minor_formatter(ticker.NullFormatter())
    elif isinstance(drawn.get_major_locator(), dates.AutoDateLocator):
        locator = dates.AutoDateLocator(axis.zone, minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        drawn.set_major_locator(locator)
        drawn.set_major_formatter(dates.ConciseDateFormatter(locator, axis.zone))  # type: ignore[no-untyped-call]
    elif axis.log and name == "x":
        _plain_log_ticks(ax)


def _plain_log_ticks(ax: Axes) -> None:
    """Plain numbers at 1, 2 and 5 or at 1 and 3, on an x axis that spans few powers of ten."""
    if 0 < ax.dataLim.x1 < 500 * ax.dataLim.x0:
        roomy = 3 * math.log10(ax.dataLim.x1 / ax.dataLim.x0) < ax.xaxis.get_tick_space() - 1
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if roomy else (1, 3)))
        ax.xaxis.set_major_formatter("{x:,g}")
        ax.xaxis.set_minor_formatter(ticker.NullFormatter())
