"""The Axes that plots share: its look, its limits, its labels and its legend."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay distinct under colour blindness, then two of Paul Tol's.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
INK = "#222222"

# A log axis ends this far below the peak, or a normal's tail would take it down to 1e-300.
_LOG_DEPTH = 1e-5


def axes(ax: Axes | None = None) -> Axes:
    """Return `ax`, or else the current Axes, in parzen's style if it is still empty."""
    import matplotlib as mpl
    from matplotlib.axes import Axes

    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca() if plt.get_fignums() else plt.figure(layout="constrained").gca()
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {ax!r:.60}.")
    # A user who has chosen a theme keeps it.
    if not ax.has_data() and mpl.rcParams["axes.prop_cycle"] == mpl.rcParamsDefault.get(
        "axes.prop_cycle"
    ):
        ax.set_prop_cycle(color=COLORS)
        for side in {"top", "right"} & set(ax.spines):
            ax.spines[side].set_visible(False)
    return ax


def literal(text: object) -> str:
    """Escape `text` so that Matplotlib shows it as written."""
    escaped = str(text).replace("$", r"\$")
    # Legends skip a label that starts with an underscore, so a zero-width space goes first.
    return "\u200b" + escaped if escaped.startswith("_") else escaped


@contextmanager
def view(
    ax: Axes, needed: tuple[float, float], xlim: tuple[float, float] | None = None
) -> Iterator[tuple[float, float]]:
    """Settle the x limits, and yield them for drawing that must not widen them again.

    `xlim` wins, then limits that the user has set; otherwise the view grows to hold `needed`.
    """
    if xlim is not None:
        ax.set_xlim(xlim)
    ax.update_datalim([(needed[0], 0), (needed[1], 0)], updatey=False)
    ax.autoscale_view(scaley=False)
    held = tuple(ax.dataLim.intervalx)
    low, high = sorted(ax.get_xlim())
    yield float(low), float(high)
    ax.dataLim.intervalx = held
    ax.autoscale_view(scaley=False)


def finish(
    ax: Axes, xlabel: str | None = None, ylabel: str | None = None, *, log: bool = False
) -> Axes:
    """Label the axes that have no label yet, renew the legend, and give a log axis its floor."""
    if xlabel and ax.get_xlabel() in ("", "Value"):
        ax.set_xlabel(literal(xlabel))
    if ylabel and not ax.get_ylabel():
        ax.set_ylabel(literal(ylabel))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="best", edgecolor="none", framealpha=0.85, fontsize="small")
    if log and ax.get_yscale() != "log":
        ax.set_yscale("log")
    peak = ax.dataLim.y1
    if ax.get_yscale() == "log" and ax.get_autoscaley_on() and 0 < peak < math.inf:
        ax.set_ylim(max(ax.dataLim.minposy / 2, peak * _LOG_DEPTH), 2 * peak, auto=True)
    return ax
