"""How a histogram shows itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from parzen._utils.text import figure
from parzen.plot.chart import Axis, Bars, Mark, Span
from parzen.plot.plottable import PlotOptions, Plottable
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.histograms.result import Histogram
    from parzen.plot.hidden import Spell


class HistogramPictures(Plottable):
    def plot(
        self, ax: Axes | None = None, *, counts: bool = False, **options: Unpack[PlotOptions]
    ) -> Axes:
        """Draw the bars, over whatever the Axes already shows.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        counts : bool
            Draw the counts. The default is the density, which curves can be laid over.
        **options
            As for `Distribution.plot`, with patch properties such as `hatch`.

        Returns
        -------
        Axes
        """
        return self._plot(ax, counts=counts, **options)

    @property
    def _bins(self) -> Histogram:
        return cast("Histogram", self)

    def _layers(
        self,
        axis: Axis,
        label: str,
        log_x: bool,
        cumulative: bool,
        counts: bool = False,
        **style: Any,
    ) -> list[Mark]:
        bins = self._on(axis.log)
        heights = bins.counts if counts else bins.density
        if cumulative:
            total = 1 if counts else bins.counts.sum() + bins.below + bins.above
            heights = (bins.below + bins.counts.cumsum()) / total
        elif log_x and not counts:
            heights = heights * np.diff(bins.edges) / np.diff(np.log10(bins.edges))
        label = bins.label if label == self._bins.label else label
        return [Bars(bins.edges, heights, label=label, style=style)]

    def _heights(self, log_x: bool = False, cumulative: bool = False, **others: Any) -> str:
        if not others.get("counts"):
            return super()._heights(log_x, cumulative)
        title = "count" if self._bins.counts.dtype.kind == "i" else "weight"
        return ("cumulative " * cumulative + title).capitalize()

    def _needed(self, window: Window = BLANK) -> Span:
        edges = self._on(window.log).edges
        return edges.item(0), edges.item(-1)

    def _drawn(self, axis: Axis) -> Span:
        return self._needed(Window(log=axis.log))

    def _on(self, log: bool) -> Histogram:
        return self._bins._log_binned() if log else self._bins

    def _facts(self, spell: Spell = figure) -> dict[str, str]:
        bins = self._bins
        facts = {"edges": f"{spell(bins.edges[0])} to {spell(bins.edges[-1])}"}
        if bins.error:
            facts["error of a count"] = f"at most {figure(bins.error, 10)}"
        if bins.below or bins.above:
            return facts | {side: figure(getattr(bins, side), 10) for side in ("below", "above")}
        return facts | super()._facts(spell)
