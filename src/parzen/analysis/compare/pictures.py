"""A comparison's charts. Each model has the same colour and dashes in all of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from parzen._utils import checks
from parzen._utils.text import as_html
from parzen.plot.chart import COLORS, GREY, INK, Axis, Chart, Line, Mark, Points, Rule, Span
from parzen.plot.pictured import Pictured, show
from parzen.plot.plottable import shared_axis
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.typedefs import Tail
    from parzen.analysis.compare.result import Comparison

_STYLES: dict[str, dict[str, Any]] = {
    "kde": {"color": INK, "linewidth": 1.3, "zorder": 2.5},
    "normal": {"color": COLORS[1], "linestyle": (0, (5, 2))},
    "robust-normal": {"color": COLORS[2], "linestyle": (0, (5, 1.5, 1, 1.5))},
    "t": {"color": COLORS[0]},
    "skew-t": {"color": COLORS[3], "linestyle": (0, (1.5, 1.5))},
}
_DOTS = {"markersize": 4, "markeredgewidth": 0}


class ComparisonPictures(Pictured):
    def plot(self, ax: Axes | None = None, xlim: Span | None = None, log: bool = False) -> Axes:
        """Draw the estimates and each model's density.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        xlim : (float, float), optional
            The range to show. The default is the centre, where the curves differ most.
        log : bool
            Put the densities on a log scale, and show the tails too.

        Returns
        -------
        Axes
        """
        return self._plot(ax, xlim=xlim, log=log)

    def plot_qq(self, ax: Axes | None = None) -> Axes:
        """Draw the sample's quantiles against each model's. A good model follows the diagonal.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.

        Returns
        -------
        Axes
        """
        return show(lambda window: self._qq_chart(), ax)

    def plot_tail(self, ax: Axes | None = None, side: Tail | None = None) -> Axes:
        """Draw the probability of a more extreme value, on a log scale.

        A model whose line falls below the sample's dots makes extremes too rare.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        side : {"lower", "upper"}, optional
            The default is the tail that was compared.

        Returns
        -------
        Axes
        """
        return show(lambda window: self._tail_chart(window, side=side), ax)

    def _chart(
        self, window: Window = BLANK, *, xlim: Span | None = None, log: bool = False
    ) -> Chart:
        result = cast("Comparison", self)
        window = window._replace(coarse=not log)
        x = shared_axis([result.kde], result.name or "Value", window, xlim, None)
        marks = [
            Line(*entry.distribution._curve(*x.span), label=entry.title, style=_STYLES[entry.name])
            for entry in result.entries
            if entry.distribution
        ]
        about = "The KDE and each model" + " on a log scale" * log
        return Chart(marks, x, Axis("Density", log=log, from_zero=True), about)

    def _qq_chart(self) -> Chart:
        result = cast("Comparison", self)
        values, positions = result._outline
        marks: list[Mark] = []
        for name, model in result.models.items():
            style = _DOTS | {"color": _STYLES[name]["color"]}
            style |= {"markersize": 2.5} if name == "skew-t" else {}
            marks.append(Points(model.ppf(positions), values, label=name, style=style))
        ends, guide = values[[0, -1]], {"color": INK, "linewidth": 0.8, "zorder": 1}
        marks.append(Line(ends, ends, label="perfect fit", style=guide))
        y = Axis("Sample quantile" + (f" of {result.name}" if result.name else ""))
        about = "The sample's quantiles against each model's"
        return Chart(marks, Axis("Model quantile"), y, about, (7, 6))

    def _tail_chart(self, window: Window = BLANK, *, side: Tail | None = None) -> Chart:
        result = cast("Comparison", self)
        lower = checks.choice(side or "lower", "side", ("lower", "upper")) == "lower"
        values, positions = result._outline
        shares = positions if lower else 1 - positions
        middle, (low, high) = result.kde.ppf(0.5), result.kde._needed()
        # However heavy the tail, the view reaches every tabulated level.
        low = min([low, *(-risk.value_at_risk for risk in result.historical)])
        x = window.axis(result.name or "Value", (low, middle) if lower else (middle, high))
        shown, at = shares <= max(0.5, shares.min()), np.linspace(*x.span, 500)
        style = _DOTS | {"color": GREY}
        marks: list[Mark] = [Points(values[shown], shares[shown], label="sample", style=style)]
        for entry in result.entries:
            if model := entry.distribution:
                chances = model.cdf(at) if lower else model.sf(at)
                marks.append(Line(at, chances, label=entry.title, style=_STYLES[entry.name]))
        marks += [Rule(y=1 - risk.level) for risk in result.historical if lower]
        floor = shares.min(where=(values >= at[0]) & (values <= at[-1]), initial=1) / 30
        title = f"Probability of a {'lower' if lower else 'higher'} value"
        y = Axis(title, (floor, 1), fixed=True, log=True)
        return Chart(marks, x, y, "The tail of the sample and of each model")

    def _repr_html_(self) -> str:
        result = cast("Comparison", self)
        return as_html(result.tables(), result.notes())


def densities(result: Any, ax: Axes | None, xlim: Span | None, log: bool) -> Axes:
    return show(lambda w: ComparisonPictures._chart(result, w, xlim=xlim, log=log), ax)


def quantiles(result: Any, ax: Axes | None) -> Axes:
    return show(lambda w: ComparisonPictures._qq_chart(result), ax)


def tail(result: Any, ax: Axes | None, side: Any) -> Axes:
    return show(lambda w: ComparisonPictures._tail_chart(result, w, side=side), ax)
