"""A comparison's plots. Each model has the same colour and dashes in all of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._utils import checks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.analysis.compare.result import Comparison

_STYLES: dict[str, dict[str, Any]] = {
    "kde": {"color": plot.INK, "linewidth": 1.3, "zorder": 2.5},
    "normal": {"color": plot.COLORS[1], "linestyle": (0, (5, 2))},
    "robust-normal": {"color": plot.COLORS[2], "linestyle": (0, (5, 1.5, 1, 1.5))},
    "t": {"color": plot.COLORS[0]},
    "skew-t": {"color": plot.COLORS[3], "linestyle": (0, (1.5, 1.5))},
}


def densities(
    comparison: Comparison, ax: Axes | None, xlim: tuple[float, float] | None, log: bool
) -> Axes:
    kde = comparison.kde
    xlim = None if xlim is None else checks.interval(xlim, "xlim")
    ax = plot.axes(ax)
    low, high = kde._view()
    if not log:  # On a linear scale the tails are flat, and the models differ in the centre.
        inner, outer = kde.ppf([0.01, 0.99])
        low, high = max(low, inner - (outer - inner) / 4), min(high, outer + (outer - inner) / 4)
    with plot.view(ax, xlim or (low, high), xlim) as (low, high):
        for entry in comparison.entries:
            if entry.distribution:
                x, y = entry.distribution._curve(low, high)
                plot.line(ax, x, y, entry.title, comparison.name, **_STYLES[entry.name])
    return plot.finish(ax, log=log)


def quantiles(comparison: Comparison, ax: Axes | None) -> Axes:
    ax = plot.axes(ax)
    values, positions = comparison._outline
    for name, model in comparison.models.items():
        color, size = _STYLES[name]["color"], 2.5 if name == "skew-t" else 4
        ax.plot(model.ppf(positions), values, "o", color=color, ms=size, mew=0, label=name)
    middle, upper = comparison.kde.ppf([0.5, 0.75])
    ax.update_datalim([(middle, middle), (upper, upper)])
    ax.axline((middle, middle), slope=1, color=plot.INK, lw=0.8, zorder=1, label="perfect fit")
    subject = f" of {comparison.name}" if comparison.name else ""
    return plot.finish(ax, "Model quantile", f"Sample quantile{subject}")


def tail(comparison: Comparison, ax: Axes | None, side: str) -> Axes:
    lower = checks.choice(side, "side", ("lower", "upper")) == "lower"
    ax = plot.axes(ax)
    values, positions = comparison._outline
    shares = positions if lower else 1 - positions
    shown = shares <= max(0.5, shares.min())
    middle, (low, high) = comparison.kde.ppf(0.5), comparison.kde._view()
    # However heavy the tail, the view reaches every tabulated level.
    low = min([low, *(-risk.value_at_risk for risk in comparison.historical)])
    with plot.view(ax, (low, middle) if lower else (middle, high)) as (low, high):
        ax.plot(values[shown], shares[shown], "o", color="#8A8A8A", ms=4, mew=0, label="sample")
        x = np.linspace(low, high, 500)
        for entry in comparison.entries:
            if model := entry.distribution:
                y = model.cdf(x) if lower else model.sf(x)
                ax.plot(x, y, label=entry.title, **_STYLES[entry.name])
    ax.set_yscale("log")
    ax.set_ylim(shares.min(where=(values >= low) & (values <= high), initial=1) / 30, 1)
    for risk in comparison.historical if lower else ():
        ax.axhline(1 - risk.level, color="#BBBBBB", linewidth=0.6, zorder=0)
    word = "lower" if lower else "higher"
    return plot.finish(ax, comparison.name or "Value", f"Probability of a {word} value")
