"""How a histogram shows itself."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from parzen._utils.text import figure
from parzen.plot import views
from parzen.plot.chart import Axis, Bars, Mark, Span
from parzen.plot.hidden import Past, Spell, spike
from parzen.plot.pictured import show
from parzen.plot.plottable import PlotOptions, Plottable
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.histograms.result import Histogram

_ALWAYS_SHOWN = 50  # Of more bins, the default view may leave out a long, thin tail.
_TOO_LOW = 0.002  # As a share of the y axis: under a pixel.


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
        return show(self._chart, ax, counts=counts, **options)

    @property
    def _bins(self) -> Histogram:
        return cast("Histogram", self)

    def _layers(
        self, axis: Axis, label: str, cumulative: bool, *, counts: bool = False, **style: Any
    ) -> list[Mark]:
        bins = self._on(axis.log)
        heights = bins.counts if counts else bins.density
        if cumulative:
            total = 1 if counts else bins.counts.sum() + bins.below + bins.above
            heights = (bins.below + bins.counts.cumsum()) / total
        elif axis.per_decade and not counts:
            heights = heights * np.diff(bins.edges) / np.diff(np.log10(bins.edges))
        label = bins.label if label == self._bins.label else label
        return [Bars(bins.edges, heights, label=label, style=style)]

    def _heights(self, axis: Axis, cumulative: bool = False, **others: Any) -> str:
        if not others.get("counts"):
            return super()._heights(axis, cumulative)
        title = "count" if self._bins.counts.dtype.kind == "i" else "weight"
        return ("cumulative " * cumulative + title).capitalize()

    def _needed(self, window: Window = BLANK) -> Span:
        bins = self._on(window.log)
        edges, held = bins.edges, np.flatnonzero(bins.counts)
        if window.log or bins.counts.size <= _ALWAYS_SHOWN or not held.size:
            return edges.item(0), edges.item(-1)
        middles, width = edges[held] / 2 + edges[held + 1] / 2, np.diff(edges).min()
        low, high = views.bulk(middles, bins.counts[held], bins.n, width, window.coarse, 0.5)
        first = edges.searchsorted(low) - 1 if low > middles[0] else 0
        return edges.item(first), edges.item(edges.searchsorted(high) if high < middles[-1] else -1)

    def _unshown(self, axis: Axis, upper: bool) -> Past | None:
        bins, (low, high) = self._on(axis.log), axis.span
        edges = np.r_[-np.inf, bins.edges, np.inf]
        slots = np.r_[bins.below, bins.counts, bins.above]
        seen = np.flatnonzero((edges[:-1] >= low) & (edges[1:] <= high))
        if not seen.size:
            return None
        held, stop = np.flatnonzero(slots), seen[-upper]
        if held[-1] <= stop if upper else held[0] >= stop:
            # A long stretch of bars that are too low to see is as good as left out.
            top = spike(self, Bars(bins.edges, bins.counts))[0]
            last = seen[slots[seen] >= _TOO_LOW * min(top, slots[seen].max())][-upper]
            stop = last if abs(last - stop) > seen.size / 4 else stop
        if not (out := held[held > stop] if upper else held[held < stop]).size:
            return None
        share, ends = slots[out].sum() / slots.sum(), (edges[out[0]], edges[out[-1] + 1])
        # Where the values themselves were kept, they say more than the edges do.
        if (kept := self._observed()) and (past := Past.of(*kept, edges[stop + upper], upper)):
            ends = past[1:3] if math.isclose(past.share, share, rel_tol=1e-6) else ends
        return Past(share, *ends, bins.counts.dtype.kind != "i")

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
