"""What `Density.plot` can add to its curve."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._utils import checks
from parzen.kde.sums import MAX_KEPT_ROWS, KernelSum, scaled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

    from parzen._utils.typedefs import FloatArray
    from parzen.kde.density import Density
    from parzen.kde.influence import KernelSmoother

    Layer = Callable[[Axes, FloatArray, Any], None]  # Given the curve's x and its colour.


def chosen(
    kde: Density,
    smoother: KernelSmoother,
    band: object,
    hdr: float | None,
    modes: bool,
    kernels: bool,
) -> list[Layer]:
    """Check the options before anything is drawn."""
    layers: list[Layer] = []
    if kernels:
        if not isinstance(smoother, KernelSum) or smoother.few_rows is None or kde.adaptive:
            raise ValueError(
                f"kernels=True draws each of up to {MAX_KEPT_ROWS} values, and needs an estimate "
                "without bounds, transform or adaptive."
            )
        layers.append(partial(_kernels, smoother))
    if band is not False and band is not None:
        named = isinstance(band, str)
        kind = checks.choice(band if named else "pointwise", "band", ("pointwise", "simultaneous"))
        level = 0.95 if named or band is True else checks.share(band, "band")
        layers.append(partial(_band, kde, kind, level))
    if hdr is not None:
        layers.append(partial(_region, kde, checks.share(hdr, "hdr")))
    if modes:
        layers.append(partial(_modes, kde))
    return layers


def draw_within_view(ax: Axes, curve: Line2D, layer: Layer) -> None:
    x = np.asarray(curve.get_xdata())
    held = ax.dataLim.intervalx.copy()
    layer(ax, x, curve.get_color())
    ax.dataLim.intervalx = held
    plot.finish(ax)


def _kernels(smoother: KernelSum, ax: Axes, x: FloatArray, color: Any) -> None:
    assert smoother.few_rows is not None
    values, weights = smoother.few_rows
    shares = (1 if weights is None else weights) / smoother.summary.weight
    bumps = shares * smoother.kernel.pdf(scaled(values, x[:, None], smoother.h)) / smoother.h
    first, *_ = ax.plot(x, bumps, color=color, linewidth=0.9, linestyle="--", alpha=0.7)
    first.set_label("Each value's scaled kernel")
    plot.rug(ax, values, "Values")


def _band(kde: Density, kind: str, level: float, ax: Axes, x: FloatArray, color: Any) -> None:
    low, high = kde.support() if kde.bounds else (x[0], x[-1])
    x = np.union1d(x[:: 1 + x.size // 1000], np.clip([low, high], x[0], x[-1]))
    lower, upper = kde.band(x, level, simultaneous=kind == "simultaneous", rng=0)
    plot.band(ax, x, lower, upper, f"{100 * level:g} % {kind} band", color)


def _region(kde: Density, mass: float, ax: Axes, x: FloatArray, color: Any) -> None:
    ends = kde.hdr(mass).ravel()
    x = np.union1d(x, ends.clip(x[0], x[-1]))
    inside = (ends.searchsorted(x) % 2 == 1) | np.isin(x, ends)
    label = f"{100 * mass:g} % highest-density region"
    plot.shade(ax, x, np.where(inside, kde.pdf(x), np.nan), label, color)


def _modes(kde: Density, ax: Axes, x: FloatArray, color: Any) -> None:
    peaks = kde.modes()
    peaks = peaks[(x[0] <= peaks) & (peaks <= x[-1])]
    plot.marks(ax, peaks, kde.pdf(peaks), "Modes", color)
