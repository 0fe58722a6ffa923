"""How a distribution shows itself: `plot`, and its picture in a notebook."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from parzen._utils.text import TextTable, figure
from parzen.plot import views
from parzen.plot.chart import Axis, Chart, Line, Mark, Span, Style
from parzen.plot.pictured import Pictured, card
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.typedefs import FloatArray


class PlotOptions(Style, total=False):
    """The keywords that every distribution's `plot` takes."""

    xlim: Span | None
    log: bool
    label: str | None


class Plottable(Pictured, ABC):
    """The pictures of a `Distribution`, and what they ask of it."""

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
    def support(self) -> Span: ...

    @property
    @abstractmethod
    def label(self) -> str: ...

    def _observed(self) -> tuple[FloatArray, FloatArray] | None:
        """The data's positions in order, and the observations at each. A formula has none."""
        return None

    def _curve(self, low: float, high: float) -> tuple[FloatArray, FloatArray]:
        """Points from `low` to `high` whose straight joins show the density's true shape."""
        # Even steps cover the tails, quantiles a narrow peak, and close pairs a jump at a bound.
        peak = self._ppf(np.linspace(0.002, 0.998, 251))
        ends = [end for end in self.support() if math.isfinite(end)]
        jumps = [np.nextafter(ends, -math.inf), np.nextafter(ends, math.inf)]
        x = np.unique(np.concatenate([np.linspace(low, high, 601), peak, *jumps]))
        x = x[(x >= low) & (x <= high)]
        return x, self._pdf(x)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        xlim: Span | None = None,
        log: bool = False,
        label: str | None = None,
        **style: Unpack[Style],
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
        return self._plot(ax, xlim=xlim, log=log, label=label, **style)

    def _chart(
        self,
        window: Window = BLANK,
        *,
        xlim: Span | None = None,
        log: bool = False,
        label: str | None = None,
        **options: Any,
    ) -> Chart:
        needed = self._overlay_view() if window.shown else self._view()
        needed = self._centre() if window.coarse and not log else needed
        x = window.axis(self.name or "Value", needed, xlim)
        marks = self._marks(x, self.label if label is None else label, **options)
        return Chart(marks, x, Axis(self._heights(**options), log=log, from_zero=True), self.label)

    def _marks(self, axis: Axis, label: str, **style: Any) -> list[Mark]:
        """What is drawn along `axis`, with the curve first."""
        return [Line(*self._curve(*axis.span), label=label, style=style)]

    def _heights(self, **options: Any) -> str:
        """The title of the y axis."""
        return "Density"

    def _view(self) -> Span:
        return views.whole(self)

    def _centre(self) -> Span:
        return views.centre(self)

    def _overlay_view(self) -> Span:
        return self._view()

    def _facts(self) -> dict[str, str]:
        """What a notebook lists beside the picture."""
        lower, median, upper = self._ppf(np.array([0.05, 0.5, 0.95]))
        return {
            "mean": figure(self.mean()),
            "sd": figure(math.sqrt(self.var())),
            "median": figure(median),
            "central 90 %": f"{figure(lower)} to {figure(upper)}",
        }

    def _repr_html_(self) -> str:
        sizes = {key: getattr(self, key, None) for key in ("n", "bw", "step")}
        given = sizes | getattr(self, "params", {})
        facts = {key: figure(value) for key, value in given.items() if value is not None}
        return card(self._chart(), TextTable(self.label, (), [*(facts | self._facts()).items()]))
