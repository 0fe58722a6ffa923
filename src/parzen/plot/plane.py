"""Pictures of two columns: contours with their margins, and coloured bins."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.plot.canvas import COLORS, finish, literal

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes

    from parzen._utils.typedefs import FloatArray

_MARGINS = (0, 1.01, 1, 0.11), (1.01, 0, 0.11, 1)  # They fit the space around a default Axes.
_CONTOURS = "parzen-contours"


def contours(
    ax: Axes,
    mesh: FloatArray,
    values: FloatArray,
    levels: FloatArray,
    masses: FloatArray,
    fill: bool,
    label: str | None,
    color: Any,
    **style: Any,
) -> Any:
    """Draw rising `levels`, each marked with the mass it encloses. Returns the colour used."""
    from matplotlib.colors import to_rgba

    if color is None:
        color = COLORS[sum(drawn.get_gid() == _CONTOURS for drawn in ax.collections) % len(COLORS)]
    levels, firsts = np.unique(levels, return_index=True)
    held, limits = ax.dataLim.frozen(), ax.viewLim.frozen()
    surface = mesh[..., 0], mesh[..., 1], values
    style = {"colors": [color], "linewidths": 1.2, **style}
    sets = [ax.contour(*surface, levels, **style)]
    sets[0].set_gid(_CONTOURS)
    if fill:
        shades = [to_rgba(color, alpha) for alpha in np.linspace(0.1, 0.45, levels.size)]
        sets.append(ax.contourf(*surface, [*levels, np.inf], colors=shades))
    # Matplotlib would widen the view to the whole mesh, whose corners may be far from any contour.
    for drawn in sets:
        drawn.sticky_edges.x.clear()
        drawn.sticky_edges.y.clear()
    ax.dataLim.set(held)
    ax.viewLim.set(limits)
    listed = ", ".join(f"{100 * mass:g}" for mass in masses[firsts][::-1]) + " %"
    if label != "":
        ax.plot(
            [], [], color=color, lw=1.2, label=literal(f"{label}: {listed}" if label else listed)
        )
    return color


def frame(
    ax: Axes,
    corners: FloatArray,
    limits: Sequence[tuple[float, float] | None],
    names: Sequence[str | None],
) -> Axes:
    """Widen the view to hold `corners`, unless `limits` fix it, and label the axes."""
    ax.update_datalim(corners)
    ax.autoscale_view()
    ax.set(**{name: span for name, span in zip(("xlim", "ylim"), limits, strict=True) if span})
    return finish(ax, names[0] or "Column 0", names[1] or "Column 1")


def margin(ax: Axes, axis: int, points: FloatArray, heights: FloatArray, color: Any) -> None:
    """Draw a column's own density along the top (axis 0) or the right (axis 1)."""
    name = f"parzen-margin-{axis}"
    side: Any = next((child for child in ax.child_axes if child.get_gid() == name), None)
    if side is None:
        side = ax.inset_axes(_MARGINS[axis], gid=name)
        side.set_axis_off()
    # Drawn in the main Axes' own units along it, so that the two stay aligned when it zooms.
    from matplotlib.transforms import blended_transform_factory as blend

    spot = blend(ax.transData, side.transData) if axis == 0 else blend(side.transData, ax.transData)
    outline = np.r_[points[0], points, points[-1]], np.r_[0, heights, 0]
    side.fill(*outline[:: 1 - 2 * axis], color=color, alpha=0.2, lw=0, transform=spot)
    side.plot(*(points, heights)[:: 1 - 2 * axis], color=color, lw=1.2, transform=spot)
    top = 1.05 * max(line.get_data()[1 - axis].max() for line in side.lines)
    (side.set_xlim if axis else side.set_ylim)(0, top or 1)


def tiles(
    ax: Axes,
    edges: Sequence[FloatArray],
    density: FloatArray,
    names: Sequence[str | None],
    log: bool,
    colorbar: bool = True,
    **style: Any,
) -> Axes:
    """Colour each bin that holds something."""
    style = {"norm": "log" if log and density.any() else None, "rasterized": True} | style
    drawn = ax.pcolormesh(*edges, np.ma.masked_equal(density.T, 0), **style)
    if colorbar:
        ax.figure.colorbar(drawn, ax=ax, label="Density")
    return finish(ax, names[0] or "Column 0", names[1] or "Column 1")
