"""How a distribution shows itself: `plot`, and its picture in a notebook."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._utils import checks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.typedefs import FloatArray

# Tail shares that may end the default view, outermost first.
_VIEW_TAILS = np.array([1e-6, 1e-4, 1e-3, 0.005, 0.02, 0.05, 0.1, 0.25])


class Plottable(ABC):
    name: str | None = None

    @abstractmethod
    def _pdf(self, x: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _ppf(self, p: FloatArray) -> FloatArray: ...

    @abstractmethod
    def mean(self) -> float: ...

    @abstractmethod
    def var(self) -> float: ...

    @abstractmethod
    def support(self) -> tuple[float, float]: ...

    @property
    @abstractmethod
    def label(self) -> str: ...

    def plot(
        self,
        ax: Axes | None = None,
        *,
        xlim: tuple[float, float] | None = None,
        log: bool = False,
        label: str | None = None,
        **style: Any,
    ) -> Axes:
        """Draw the density, over whatever the Axes already shows.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        xlim : (float, float), optional
            The range to show. The default leaves out only very distant tails and outliers,
            and keeps limits that you have set.
        log : bool
            Put the density on a log scale, which shows the tails.
        label : str, optional
            The legend's text, in place of `self.label`. An empty one leaves the entry out.
        **style
            Line properties for Matplotlib, such as `color` and `linestyle`.

        Returns
        -------
        Axes
        """
        xlim = None if xlim is None else checks.interval(xlim, "xlim")
        ax = plot.axes(ax)
        needed = xlim or (self._overlay_view() if ax.has_data() else self._view())
        with plot.view(ax, needed, xlim) as (low, high):
            x, y = self._curve(low, high)
            plot.line(ax, x, y, self.label if label is None else label, self.name, **style)
        return plot.finish(ax, log=log)

    def _view(self) -> tuple[float, float]:
        """The default x range: everything, unless that would squeeze the bulk into a spike."""
        lows, highs = np.split(self._ppf(np.concatenate([_VIEW_TAILS, 1 - _VIEW_TAILS])), 2)
        iqr = highs[-1] - lows[-1]

        def end(bound: float, quantiles: FloatArray) -> float:
            """The upper end, given the support's and the quantiles from the outside in."""
            for extreme in (bound, quantiles[0]):
                if extreme - quantiles[-1] <= 30 * iqr:
                    return float(extreme)
            return float(quantiles[quantiles - quantiles[-1] <= 10 * iqr][0] + iqr)

        low, high = self.support()
        return -end(-low, -lows), end(high, highs)

    def _overlay_view(self) -> tuple[float, float]:
        """The x range that an existing plot is widened to hold."""
        return self._view()

    def _curve(self, low: float, high: float) -> tuple[FloatArray, FloatArray]:
        """Points from `low` to `high` whose straight joins show the density's true shape."""
        # Even steps cover the tails, quantiles a narrow peak, and close pairs a jump at a bound.
        peak = self._ppf(np.linspace(0.002, 0.998, 251))
        ends = [end for end in self.support() if math.isfinite(end)]
        jumps = [np.nextafter(ends, -math.inf), np.nextafter(ends, math.inf)]
        x = np.unique(np.concatenate([np.linspace(low, high, 601), peak, *jumps]))
        x = x[(x >= low) & (x <= high)]
        return x, self._pdf(x)

    def _facts(self) -> dict[str, str]:
        """What a notebook lists beside the picture."""
        lower, median, upper = self._ppf(np.array([0.05, 0.5, 0.95]))
        return {
            "mean": f"{self.mean():.4g}",
            "sd": f"{math.sqrt(self.var()):.4g}",
            "median": f"{median:.4g}",
            "central 90 %": f"{lower:.4g} to {upper:.4g}",
        }

    def _repr_html_(self) -> str:
        picture = plot.thumbnail(self.plot, self.label)
        table = plot.html_table(self.label, (), self._facts().items())
        layout = "display:flex;flex-wrap:wrap;align-items:center;gap:1em"
        return f'<div style="{layout}">{picture}{table}</div>'
