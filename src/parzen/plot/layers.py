"""What can be drawn. Each layer overlays what is already there."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.plot.canvas import COLORS, INK, axes, finish, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.lines import Line2D
    from matplotlib.patches import StepPatch
    from matplotlib.typing import ColorType
    from numpy.typing import ArrayLike, NDArray

    from parzen._utils.typedefs import FloatArray

_COLUMNS = 4096  # More than a screen or a page has dots across.
_MOST_BARS = 200_000  # Beyond this, neighbours are drawn as one.
_MOST_DIVIDED_BARS = 150
_FIRST_BARS = "#7A8896"


def _style(given: dict[str, Any], kind: Any, label: str | None, **defaults: Any) -> dict[str, Any]:
    """Lay the caller's style over the defaults, whichever alias it uses (lw, linewidth)."""
    from matplotlib.cbook import normalize_kwargs

    chosen = {key: value for key, value in given.items() if value is not None}
    return defaults | normalize_kwargs(chosen, kind) | {"label": literal(label or "")}


def line(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    label: str | None = None,
    xlabel: str | None = None,
    **style: Any,
) -> Line2D:
    """Draw a density curve, on an axis that starts at zero."""
    from matplotlib.lines import Line2D

    (curve,) = ax.plot(x, y, **_style(style, Line2D, label, linewidth=1.8))
    curve.sticky_edges.y.append(0)
    ax.update_datalim([(1, 0)], updatex=False)
    finish(ax, xlabel or "Value", "Density")
    return curve


def series(
    ax: Axes | None,
    dates: NDArray[Any] | None,
    values: FloatArray,
    name: str | None = None,
    **style: Any,
) -> Axes:
    """Draw values against their dates, or else their positions from 1, and return the Axes."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
    from matplotlib.lines import Line2D

    ax = axes(ax)
    kept = _extremes(values)
    x = kept + 1 if dates is None else dates[kept]
    label = style.pop("label", None) or name
    ax.plot(x, values[kept], **_style(style, Line2D, label, linewidth=0.7))
    if isinstance(ax.xaxis.get_major_locator(), AutoDateLocator):
        locator = AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    return finish(ax, "Observation" if dates is None else "Date", name or "Value")


def _extremes(values: FloatArray) -> NDArray[np.intp]:
    """The positions that keep a long line's look: the lowest and highest of each short run."""
    if (run := values.size // _COLUMNS) < 8:
        return np.arange(values.size)
    kept = [0, values.size - 1]
    for start in range(0, values.size, run):
        part = values[start : start + run]
        lowest, highest = part.argmin(), part.argmax()
        if np.isnan(part[lowest]) and not np.isnan(part).all():
            lowest, highest = np.nanargmin(part), np.nanargmax(part)
        kept += [start + int(lowest), start + int(highest)]
    return np.unique(kept)


def bars(
    ax: Axes,
    edges: FloatArray,
    heights: ArrayLike,
    label: str | None = None,
    xlabel: str | None = None,
    ylabel: str = "Density",
    **style: Any,
) -> StepPatch:
    """Draw a histogram as one shape, light enough for curves to show over it."""
    from matplotlib.colors import to_rgba
    from matplotlib.patches import StepPatch

    tops = np.asarray(heights, dtype=np.float64)
    if tops.size > _MOST_BARS:
        starts = np.arange(0, tops.size, tops.size // (8 * _COLUMNS))
        tops, edges = np.maximum.reduceat(tops, starts), np.append(edges[starts], edges[-1])
    earlier = sum(isinstance(patch, StepPatch) for patch in ax.patches)
    color = style.pop("color", None) or (_FIRST_BARS, *COLORS[1:])[earlier % len(COLORS)]
    looks = {"facecolor": to_rgba(color, 0.3), "edgecolor": color, "linewidth": 0.7}
    if tops.size > _COLUMNS:
        looks["antialiased"] = False  # Or bars thinner than a dot fade away.
    shape = StepPatch(tops, edges, **_style(style, StepPatch, label, **looks))
    # Axes.stairs would find the limits by a Python loop over every corner.
    ax.add_artist(shape)
    shape.sticky_edges.y.append(0)
    lowest = tops.min(where=tops > 0, initial=tops.max())
    ax.update_datalim([(edges[0], 0), (edges[0], lowest), (edges[-1], tops.max())])
    if 1 < tops.size <= _MOST_DIVIDED_BARS:
        walls = np.minimum(tops[:-1], tops[1:])
        ax.vlines(edges[1:-1], 0, walls, colors=shape.get_edgecolor(), linewidth=0.4, zorder=1)
    ax.autoscale_view()
    finish(ax, xlabel or "Value", ylabel)
    return shape


def band(
    ax: Axes,
    x: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    label: str | None = None,
    color: ColorType | None = None,
) -> PolyCollection:
    """Fill the space between two curves."""
    area = ax.fill_between(
        x, lower, upper, color=color or COLORS[0], alpha=0.22, lw=0, label=literal(label or "")
    )
    finish(ax)
    return area


def shade(
    ax: Axes, x: ArrayLike, y: ArrayLike, label: str | None = None, color: ColorType | None = None
) -> PolyCollection:
    """Fill the area under a curve. NaN in `y` leaves a gap."""
    return band(ax, x, 0, y, label, color)


def marks(
    ax: Axes, x: ArrayLike, y: ArrayLike, label: str | None = None, color: ColorType | None = None
) -> Line2D:
    """Draw a dot at each point."""
    (dots,) = ax.plot(
        x, y, "o", color=color or INK, ms=5, mec="white", mew=0.6, label=literal(label or "")
    )
    finish(ax)
    return dots


def rug(ax: Axes, x: ArrayLike, label: str | None = None, color: ColorType | None = None) -> Line2D:
    """Draw a tick for each value along the foot of the Axes."""
    values = np.asarray(x, dtype=np.float64)
    (ticks,) = ax.plot(
        values,
        np.zeros(values.size),
        linestyle="none",
        marker=2,  # An upward tick.
        markersize=8,
        color=color or INK,
        alpha=0.6,
        transform=ax.get_xaxis_transform(),
        label=literal(label or ""),
    )
    finish(ax)
    return ticks
