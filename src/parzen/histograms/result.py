"""A histogram as a distribution: each bin's share is spread evenly over it."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen._engine.bins import Tally, lay_out
from parzen._utils.errors import InputError
from parzen._utils.frames import as_frame
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.distribution.contract import Distribution
from parzen.histograms.edges import RANGE
from parzen.histograms.kept import Kept
from parzen.histograms.pictures import HistogramPictures


class Source(NamedTuple):
    """The attributes of a `Sample` that say what its counts mean."""

    name: str | None
    library: str | None
    dropped: int
    weighting: str | None
    weight_unit: float


class Histogram(HistogramPictures, Distribution):
    """Counts in bins, and the distribution that they describe. `histogram` makes one.

    Values beyond the outer edges count in `n`, but are no part of the distribution. A method that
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
    _slots: NDArray[Any]
    _source: Source
    _kept: Kept | None

    def __init__(
        self, edges: FloatArray, closed: str, tally: Tally, source: Source, kept: Kept | None
    ) -> None:
        slots, unit = tally.slots, source.weight_unit
        n = round(slots.sum()) if source.weighting == "counts" else tally.rows
        if unit == 1 and source.weighting != "weights" and n < 2**63:
            counts: NDArray[Any] = slots.astype(np.int64, copy=False)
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
            dropped=source.dropped,
            error=tally.error * unit,
            name=source.name,
            _slots=slots,
            _source=source,
            _kept=kept,
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None}  # A pickle holds the counts, never the values.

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

    def to_frame(self) -> Any:
        """A row for each bin: its centre, "left", "right", "count" and "density".

        The centres have the values' own name, or else "value". The frame is of the library that
        the data came from; or else of pandas, Polars or Arrow, whichever is installed first.
        """
        left, right = self.edges[:-1].copy(), self.edges[1:].copy()
        places = (self.name or "value", (left + right) / 2), ("left", left), ("right", right)
        heights = ("count", self.counts.copy()), ("density", self.density.copy())
        return as_frame([*places, *heights], self._source.library)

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
                raise InputError(
                    f"{purpose} needs the values {side} {self.edges[end]:g} "
                    f"({100 * weight / self._slots.sum():.3g} % of the sample), which lie outside "
                    "this histogram's range. Make one that covers them: leave out ",
                    RANGE,
                    ", or widen the edges.",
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

    def _tail_mean(self, p: float, upper: bool) -> float:
        self._require("The expected shortfall", below=not upper, above=upper)
        levels = np.minimum(self._sf_at_edges if upper else self._cdf_at_edges, p)
        edges = self.edges.clip(min=self.ppf(1 - p)) if upper else self.edges.clip(max=self.ppf(p))
        return float(abs(np.diff(levels)) / p @ (edges[:-1] + edges[1:])) / 2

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

    def _observed(self) -> tuple[FloatArray, FloatArray] | None:
        """The data's positions in order, and the observations, or share of weight, at each."""
        if self._kept is None:
            return None
        positions, weights = self._kept.positions()
        total = 1 if self._source.weighting == "weights" else self.n
        return positions, weights * (total / weights.sum())

    def _log_binned(self) -> Histogram:
        """The counts for a log axis: in bins of equal ratios, unless the caller gave the edges.

        Every edge is positive, and values below the first are counted in `below`.
        """
        kept = self._kept
        if kept is not None and kept.log_bins is not None:
            edges = kept.log_bins.edges
            tally = kept.sample.tally(lay_out(edges, False, 0.0))
            return Histogram(edges, "left", tally._replace(rows=self.n), self._source, kept)
        first = int(self.edges.searchsorted(0, "right"))
        if first >= self.counts.size or self._slots[1:-1][self.edges[1:] < 0].any():
            raise ValueError("A log axis needs positive values, and these bins hold others.")
        slots = np.r_[self._slots[: first + 1].sum(), self._slots[first + 1 :]]
        tally = Tally(slots, self.n, self.error / self._source.weight_unit)
        return Histogram(self.edges[first:], self.closed, tally, self._source, kept)
