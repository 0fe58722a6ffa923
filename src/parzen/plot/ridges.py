"""Many curves at once: their colours, their legend, and the ridgeline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from parzen.plot.canvas import COLORS, INK, finish, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

    from parzen._utils.typedefs import FloatArray

_TALLEST = 1.8  # In rows: enough overlap to show the shapes, too little to hide them.
_MOST_TICKS = 40


def palette(count: int) -> list[ColorType]:
    """Distinct colours for a few curves, and an ordered scale for more."""
    if count <= len(COLORS):
        return list(COLORS[:count])
    from matplotlib import colormaps

    return [colormaps["viridis"](share) for share in np.linspace(0, 0.9, count)]


def short_legend(ax: Axes, most: int = 24) -> None:
    """List each label once, and of more than `most` an even selection."""
    handles, labels = ax.get_legend_handles_labels()
    entries = list(dict(zip(labels, handles, strict=True)).items())
    labels, handles = map(list, zip(*entries[:: -(-len(entries) // most)], strict=True))
    ax.legend(handles, labels, ncols=1 + (len(labels) > 12), edgecolor="none", fontsize="small")


def ridgeline(ax: Axes, curves: Sequence[tuple[str, FloatArray, FloatArray]], xlabel: str) -> Axes:
    """Draw each `(label, x, y)` in a row of its own, from the top down, on one vertical scale."""
    from matplotlib.colors import to_rgb

    scale = _TALLEST / (max(y.max() for _, _, y in curves) or 1)
    rows = np.arange(len(curves))[::-1]
    for row, (_, x, y), color in zip(rows, curves, palette(len(curves)), strict=True):
        tint = tuple(0.45 + 0.55 * np.array(to_rgb(color)))
        depth = 2 - row / len(curves)  # Lower rows stand in front.
        ax.fill_between(x, row, row + scale * y, color=tint, alpha=0.9, lw=0, zorder=depth)
        ax.plot(x, row + scale * y, color=INK, linewidth=0.8, zorder=depth)
    step = -(-len(curves) // _MOST_TICKS)
    ax.set_yticks(rows[::step], [literal(label) for label, _, _ in curves[::step]])
    ax.set_ylim(-0.15, ax.dataLim.y1 + 0.1)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return finish(ax, xlabel)
