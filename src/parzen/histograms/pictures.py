"""How a histogram shows itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack, cast

from parzen._utils.text import figure
from parzen.plot.chart import Axis, Bars, Mark, Span
from parzen.plot.plottable import PlotOptions, Plottable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.histograms.result import Histogram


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

    def _marks(self, axis: Axis, label: str, counts: bool = False, **style: Any) -> list[Mark]:
        bins = self._bins
        return [Bars(bins.edges, bins.counts if counts else bins.density, label=label, style=style)]

    def _heights(self, counts: bool = False, **options: Any) -> str:
        if counts:
            return "Count" if self._bins.counts.dtype.kind == "i" else "Weight"
        return super()._heights(**options)

    def _view(self) -> Span:
        return self._bins.edges.item(0), self._bins.edges.item(-1)

    _centre = _view

    def _facts(self) -> dict[str, str]:
        bins = self._bins
        facts = {"edges": f"{figure(bins.edges[0])} to {figure(bins.edges[-1])}"}
        if bins.error:
            facts["error of a count"] = f"at most {figure(bins.error, 10)}"
        if bins.below or bins.above:
            return facts | {side: figure(getattr(bins, side), 10) for side in ("below", "above")}
        return facts | super()._facts()
