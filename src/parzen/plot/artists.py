"""Each kind of mark as Matplotlib artists."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch
from matplotlib.transforms import blended_transform_factory as blend

from parzen.plot import chart
from parzen.plot.chart import COLORS, COLUMNS, GREY

_MOST_BARS = 200_000  # Beyond this, neighbours are drawn as one.
_MOST_DIVIDED_BARS = 150
_MARGINS = (0, 1.01, 1, 0.11), (1.01, 0, 0.11, 1)  # They fit the space around a default Axes.
_OF_PATCHES, _OF_LINES = ("edgecolor", "facecolor", "hatch"), ("marker", "markersize")
_CONTOURS = "parzen-contours"


def literal(text: str) -> str:
    """Escape `text` so that Matplotlib shows it as written."""
    # Legends skip a label that starts with an underscore, so a zero-width space goes first.
    return "\u200b" * text.startswith("_") + text.replace("$", r"\$")


def as_numbers(ax: Axes, x: Any) -> Any:
    """Places along the x axis, with dates in Matplotlib's units."""
    return ax.xaxis.convert_units(x)  # type: ignore[no-untyped-call]


def add(ax: Axes, mark: chart.Mark, color: Any) -> Any:
    """Draw `mark`, in `color` unless it has its own. Returns the colour, which None leaves open."""
    style = {"color": color, **mark.style, "label": literal(mark.label)}
    match mark:
        case chart.Line():
            return _plot(ax, mark.x, mark.y, style, linewidth=1.8)
        case chart.Points():
            dots = {"marker": "o", "markersize": 5, "markeredgecolor": "white"}
            return _plot(ax, mark.x, mark.y, style, linestyle="", markeredgewidth=0.6, **dots)
        case chart.Rug():
            ticks = {"marker": 2, "markersize": 8, "transform": ax.get_xaxis_transform()}
            return _plot(ax, mark.x, np.zeros(mark.x.size), style, linestyle="", alpha=0.6, **ticks)
        case chart.Stems():
            color = _plot(ax, mark.x, mark.y, style, linestyle="", marker="o", markersize=5)
            ax.vlines(mark.x, mark.base, mark.y, colors=color, linewidth=2)
            return color
        case chart.Bars():
            return _bars(ax, mark, style)
        case chart.Contours():
            return _contours(ax, mark, style)
        case chart.Area():
            paint = style.pop("color") or COLORS[0]
            looks = {"alpha": 0.22, "linewidth": 0, "facecolor": paint, "edgecolor": paint, **style}
            ax.fill_between(mark.x, mark.base, mark.y, **looks)
        case chart.Rule():
            looks = {"linewidth": 0.7, "zorder": 1, **style, "color": mark.style.get("color", GREY)}
            ax.axhline(mark.y or 0, **looks) if mark.x is None else ax.axvline(mark.x, **looks)
        case chart.Tiles():
            _tiles(ax, mark)
        case chart.Margin():
            _margin(ax, mark, style["color"])
    return color


def _plot(ax: Axes, x: Any, y: Any, style: dict[str, Any], **defaults: Any) -> Any:
    given = {k: value for k, value in style.items() if value is not None and k not in _OF_PATCHES}
    return ax.plot(x, y, **defaults | normalize_kwargs(given, Line2D))[0].get_color()


def _bars(ax: Axes, bars: chart.Bars, style: dict[str, Any]) -> Any:
    """Draw one shape, light enough for curves to show over it."""
    edges, tops = as_numbers(ax, bars.x), np.asarray(bars.y, dtype=np.float64)
    if tops.size > _MOST_BARS:
        starts = np.arange(0, tops.size, tops.size // (8 * COLUMNS))
        tops, edges = np.maximum.reduceat(tops, starts), np.append(edges[starts], edges[-1])
    earlier = sum(isinstance(patch, StepPatch) for patch in ax.patches)
    color = style.pop("color") or (GREY, *COLORS[1:])[earlier % len(COLORS)]
    looks: dict[str, Any] = {"facecolor": to_rgba(color, 0.3), "edgecolor": color, "linewidth": 0.7}
    if tops.size > COLUMNS:
        looks["antialiased"] = False  # Or bars thinner than a dot fade away.
    given = {key: value for key, value in style.items() if key not in _OF_LINES}
    shape = StepPatch(tops, edges, **looks | normalize_kwargs(given, StepPatch))
    # Axes.stairs would find the limits by a Python loop over every corner.
    ax.add_artist(shape)
    lowest = tops.min(where=tops > 0, initial=tops.max())
    ax.update_datalim([(edges[0], lowest), (edges[-1], tops.max())])
    if bars.divided and 1 < tops.size <= _MOST_DIVIDED_BARS:
        walls = np.minimum(tops[:-1], tops[1:])
        ax.vlines(edges[1:-1], 0, walls, colors=shape.get_edgecolor(), linewidth=0.4, zorder=1)
    return color


def _contours(ax: Axes, mark: chart.Contours, style: dict[str, Any]) -> Any:
    earlier = sum(drawn.get_gid() == _CONTOURS for drawn in ax.collections)
    color, label = style.pop("color") or COLORS[earlier % len(COLORS)], style.pop("label")
    pen = {"linewidth": style.pop("linewidth", 1.2), "linestyle": style.pop("linestyle", "-")}
    looks = {"colors": [color], **{f"{key}s": [value] for key, value in pen.items()}, **style}
    surface = mark.mesh[..., 0], mark.mesh[..., 1], mark.values
    held = ax.viewLim.frozen()
    sets = [ax.contour(*surface, mark.levels, **looks)]
    sets[0].set_gid(_CONTOURS)
    if mark.fill:
        shades = [to_rgba(color, alpha) for alpha in np.linspace(0.1, 0.45, mark.levels.size)]
        sets.append(ax.contourf(*surface, [*mark.levels, np.inf], colors=shades))
    # Matplotlib would widen the view to the whole mesh, whose corners may be far from any contour.
    for drawn in sets:
        drawn.sticky_edges.x.clear()
        drawn.sticky_edges.y.clear()
    ax.viewLim.set(held)
    return _plot(ax, [], [], {"color": color, "label": label, **pen})


def _tiles(ax: Axes, tiles: chart.Tiles) -> None:
    looks: dict[str, Any] = {"norm": "log" if tiles.log and tiles.values.any() else None}
    values = np.ma.masked_equal(tiles.values.T, 0)
    drawn = ax.pcolormesh(tiles.x, tiles.y, values, **{**looks, "rasterized": True, **tiles.style})
    if tiles.colorbar:
        ax.figure.colorbar(drawn, ax=ax, label="Density")


def _margin(ax: Axes, mark: chart.Margin, color: Any) -> None:
    axis, name = mark.axis, f"parzen-margin-{mark.axis}"
    side: Any = next((child for child in ax.child_axes if child.get_gid() == name), None)
    if side is None:
        side = ax.inset_axes(_MARGINS[axis], gid=name)
        side.set_axis_off()
    # Drawn in the main Axes' own units along it, so that the two stay aligned when it zooms.
    order = 1 - 2 * axis
    looks = {"color": color, "transform": blend(*(ax.transData, side.transData)[::order])}
    outline = np.r_[mark.at[0], mark.at, mark.at[-1]], np.r_[0, mark.heights, 0]
    side.fill(*outline[::order], alpha=0.2, lw=0, **looks)
    side.plot(*(mark.at, mark.heights)[::order], lw=1.2, **looks)
    top = 1.05 * max(line.get_data()[1 - axis].max() for line in side.lines)
    (side.set_xlim if axis else side.set_ylim)(0, top or 1)
