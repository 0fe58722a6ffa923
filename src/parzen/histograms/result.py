"""A histogram as a distribution: each bin's share is spread evenly over it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen.distribution.contract import Distribution

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from parzen._engine.bins import Tally
    from parzen._utils.typedefs import FloatArray
    from parzen.sample import Sample


class Histogram(Distribution):
    """Counts in bins, and the distribution that they describe. `histogram` makes one.

    Values beyond the outer edges count in `n`, but their places are not kept. A method that
    would need them, such as `mean` or a quantile among them, raises `ValueError`.

    Attributes
    ----------
    edges : ndarray
        One more than there are bins.
    counts : ndarray
        The number of values in each bin; with `weights`, the sum of theirs.
    below, above : int or float
        The same, for the values beyond the first and the last edge.
    closed : "left" or "right"
        Which of its edges a bin includes.
    n : int
        The number of observations, within the bins or not.
    dropped : int
        The number of missing values that were left out.
    error : float
        The most by which any count, `below` or `above` may be off. It is 0 unless the data came
        from a `Sketch`.
    """

    edges: FloatArray
    counts: NDArray[Any]
    below: float
    above: float
    closed: str
    n: int
    dropped: int
    error: float
    _slots: FloatArray

    def __init__(self, edges: FloatArray, closed: str, tally: Tally, sample: Sample) -> None:
        slots, unit = tally.slots, sample.weight_unit
        n = round(slots.sum()) if sample.counted else tally.rows
        if unit == 1 and (sample.counted or not sample.weighted) and n < 2**63:
            counts: NDArray[Any] = slots.astype(np.int64)
        else:
            with np.errstate(over="ignore"):
                counts = slots * unit
        edges.setflags(write=False)
        counts.setflags(write=False)
        vars(self).update(
            edges=edges,
            counts=counts[1:-1],
            below=counts.item(0),
            above=counts.item(-1),
            closed=closed,
            n=n,
            dropped=sample.dropped,
            error=tally.error * unit,
            name=sample.name,
            _slots=slots,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    @cached_property
    def density(self) -> FloatArray:
        """Each bin's share of the whole sample, over its width."""
        heights = self._shares / np.diff(self.edges)
        heights.setflags(write=False)
        return heights

    @cached_property
    def _shares(self) -> FloatArray:
        return self._slots[1:-1] / self._slots.sum()  # type: ignore[no-any-return]

    @cached_property
    def _cdf_at_edges(self) -> FloatArray:
        running = self._slots.cumsum()
        return running[:-1] / running[-1]  # type: ignore[no-any-return]

    @cached_property
    def _sf_at_edges(self) -> FloatArray:
        running = self._slots[::-1].cumsum()
        return running[-2::-1] / running[-1]  # type: ignore[no-any-return]

    def _require(self, purpose: str, below: object = True, above: object = True) -> None:
        """Refuse if `purpose` needs the values on a side that has some."""
        sides = [("below", below, 0), ("above", above, -1)]
        for side, needed, end in sides:
            if needed and (weight := self._slots[end]):
                raise ValueError(
                    f"{purpose} needs the values {side} {self.edges[end]:g} "
                    f"({100 * weight / self._slots.sum():.3g} % of the sample), which lie outside "
                    "this histogram's range. Make one that covers them: leave out range=, or "
                    "widen the edges."
                )

    def _require_points(self, x: FloatArray) -> None:
        if self._slots[0] or self._slots[-1]:
            x = x[np.isfinite(x)]
            below, above = (x < self.edges[0]).any(), (x > self.edges[-1]).any()
            self._require("A point beyond the edges", below, above)

    def _pdf(self, x: FloatArray) -> FloatArray:
        self._require_points(x)
        inner = self.edges[1:-1]
        heights = self.density[inner.searchsorted(x, "right" if self.closed == "left" else "left")]
        heights[(x < self.edges[0]) | (x > self.edges[-1])] = 0
        heights[np.isnan(x)] = math.nan
        return heights

    def _cdf(self, x: FloatArray) -> FloatArray:
        self._require_points(x)
        return np.interp(x, self.edges, self._cdf_at_edges, 0, 1).clip(0, 1)

    def _sf(self, x: FloatArray) -> FloatArray:
        self._require_points(x)
        return np.interp(x, self.edges, self._sf_at_edges, 1, 0).clip(0, 1)

    def _ppf(self, p: FloatArray) -> FloatArray:
        cdf = self._cdf_at_edges
        empty = cdf[0] == cdf[-1]
        self._require("This quantile", empty or p.min() < cdf[0], empty or p.max() > cdf[-1])
        upper = np.maximum(cdf.searchsorted(p), cdf.searchsorted(cdf[0], "right"))
        low, high = self.edges[upper - 1], self.edges[upper]
        part = (p - cdf[upper - 1]) / (cdf[upper] - cdf[upper - 1])
        return np.minimum(low + part * (high - low), high)  # type: ignore[no-any-return]

    def _tail_mean(self, p: float) -> float:
        self._require("The expected shortfall", above=False)
        shares = np.diff(np.minimum(self._cdf_at_edges, p)) / p
        edges = np.minimum(self.edges, self.ppf(p))
        return float(shares @ (edges[:-1] + edges[1:])) / 2

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        self._require("Sampling")
        return super()._draw(count, rng)

    def mean(self) -> float:
        self._require("The mean")
        return float(self._shares @ (self.edges[:-1] + self.edges[1:])) / 2

    def var(self) -> float:
        self._require("The variance")
        held = np.flatnonzero(self._shares)
        low, high = self.edges[held], self.edges[held + 1]
        with np.errstate(over="ignore"):
            squares = ((low + high) / 2 - self.mean()) ** 2 + (high - low) ** 2 / 12
            return float(self._shares[held] @ squares)

    def support(self) -> tuple[float, float]:
        self._require("The support")
        held = np.flatnonzero(self._shares)
        return self.edges.item(held[0]), self.edges.item(held[-1] + 1)

    @property
    def label(self) -> str:
        return f"Histogram ({self.counts.size:,} bin{'s' * (self.counts.size > 1)})"

    def __repr__(self) -> str:
        extras = {"below": self.below, "above": self.above, "error": self.error}
        return (
            f"Histogram(n={self.n}, bins={self.counts.size}, "
            f"range=({self.edges[0]:g}, {self.edges[-1]:g}), closed={self.closed!r}"
            + "".join(f", {name}={value:.10g}" for name, value in extras.items() if value)
            + ")"
        )

    def plot(
        self,
        ax: Axes | None = None,
        *,
        counts: bool = False,
        xlim: tuple[float, float] | None = None,
        log: bool = False,
        label: str | None = None,
        **style: Any,
    ) -> Axes:
        """Draw the bars, over whatever the Axes already shows.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        counts : bool
            Draw the counts. The default is the density, which curves can be laid over.
        xlim : (float, float), optional
            The range to show. The default holds every bin, and keeps limits that you have set.
        log : bool
            Put the heights on a log scale, which shows the tails.
        label : str, optional
            The legend's text, in place of `self.label`. An empty one leaves the entry out.
        **style
            Patch properties for Matplotlib, such as `color` and `hatch`.

        Returns
        -------
        Axes
        """
        xlim = None if xlim is None else checks.interval(xlim, "xlim")
        ax = plot.axes(ax)
        label = self.label if label is None else label
        heights, what = self.density, "Density"
        if counts:
            heights, what = self.counts, "Count" if self.counts.dtype.kind == "i" else "Weight"
        with plot.view(ax, xlim or self._view(), xlim):
            plot.bars(ax, self.edges, heights, label, self.name, what, **style)
        return plot.finish(ax, log=log)

    def _view(self) -> tuple[float, float]:
        return self.edges.item(0), self.edges.item(-1)

    def _facts(self) -> dict[str, str]:
        facts = {"n": f"{self.n:,}", "edges": f"{self.edges[0]:.4g} to {self.edges[-1]:.4g}"}
        if self.error:
            facts["error of a count"] = f"at most {self.error:,.10g}"
        if self._slots[0] or self._slots[-1]:
            return facts | {"below": f"{self.below:,.10g}", "above": f"{self.above:,.10g}"}
        return facts | super()._facts()
