"""Block-bootstrap intervals for the historical VaR and ES.

Large losses come in runs, so whole blocks of neighbouring rows are resampled (Carlstein 1986).
A resample is then only a count for each block, and only the rows in the tail need looking at.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from parzen.analysis.compare.history import ROUNDING, History

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray, IntArray
    from parzen.sample import Rows

CONFIDENCE = 0.95
RESAMPLES = 1000
# With fewer values expected in the tail, the whole sample misses it over 5 % of the time.
FEWEST_IN_TAIL = 3
_MOST_BLOCKS = 500

Interval = tuple[float, float]


class Bootstrap:
    """Resamples of the rows, shared by every level."""

    def __init__(self, rows: Rows, history: History, rng: np.random.Generator) -> None:
        self._history, self._rows = history, rows
        values, size = rows.values, rows.size
        # A frequency table, or a sorted column, says nothing about time.
        self.blocked = not rows.counted and not any(
            np.array_equal(values[::step], history.values) for step in (1, -1)
        )
        if self.blocked:
            # Volatility lingers for months, so blocks are longer than the usual n^(1/3).
            count = min(round(size**0.5), _MOST_BLOCKS)
            self._starts = np.arange(count) * size // count
            picks = rng.integers(count, size=(RESAMPLES, count))
            picks += count * np.arange(RESAMPLES)[:, None]
            draws = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
            self._counts = draws.astype(np.float64)
            weights = np.broadcast_to(1.0, size) if rows.weights is None else rows.weights
            self._weights, masses = weights, np.add.reduceat(weights, self._starts)
        else:
            # Draw single observations, counted in groups of nearly equal rank.
            ranks = np.geomspace(1, size + 1, _MOST_BLOCKS, endpoint=False)
            self._starts = np.unique(ranks.astype(np.int64)) - 1
            self._weights = history.weights
            masses = np.add.reduceat(history.weights, self._starts)
            units = masses if rows.counted else np.diff(self._starts, append=size)
            draws = rng.multinomial(int(min(units.sum(), 2**62)), units / units.sum(), RESAMPLES)
            self._counts = draws / units
        self._totals = self._counts @ masses

    @property
    def block_length(self) -> int:
        return round(self._rows.size / self._starts.size) if self.blocked else 1

    def intervals(self, level: float) -> tuple[Interval, Interval] | tuple[None, None]:
        """Percentile intervals for the VaR and the ES, if the tail holds enough values."""
        if (1 - level) * self._history.total < FEWEST_IN_TAIL * ROUNDING:
            return None, None
        tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
        var, es = np.quantile(self.risks(level), tails, axis=1, method="inverted_cdf").T.tolist()
        return (var[0], var[1]), (es[0], es[1])

    def risks(self, level: float) -> tuple[FloatArray, FloatArray]:
        """Each resample's VaR and ES."""
        wanted = (1 - level) * self._totals
        depth = self._history.boundary(1 - level) + 1
        while True:  # Go deep enough for the resample that drew the fewest losses.
            depth = min(depth * 3 // 2 + 30, self._rows.size)
            values, weights, blocks = self._lowest(depth)
            reached = self._counts @ np.bincount(blocks, weights, self._starts.size)
            if depth == self._rows.size or (reached >= wanted).all():
                return _tail_risks(values, weights, blocks, self._counts, wanted)

    def _lowest(self, depth: int) -> tuple[FloatArray, FloatArray, IntArray]:
        """At least `depth` of the lowest values in order, with their weights and blocks."""
        values, places = self._history.values, np.arange(depth)
        if self.blocked:
            values = self._rows.values
            places = np.flatnonzero(values <= self._history.values[depth - 1])
            places = places[values[places].argsort()]
        return values[places], self._weights[places], self._starts.searchsorted(places, "right") - 1


def _tail_risks(
    values: FloatArray,
    weights: FloatArray,
    blocks: IntArray,
    counts: FloatArray,
    wanted: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """VaR and ES of the lowest weight `wanted[r]`, with row i drawn `counts[r, blocks[i]]` times.

    Sums over runs of sorted rows find the run that holds each boundary; only it is read by row.
    """
    length = int(values.size**0.5) + 1
    runs, width = -(-values.size // length), counts.shape[1]
    cells = blocks * runs + np.arange(values.size) // length
    unit = weights.sum()  # Sums of shares cannot overflow.
    weights, wanted = weights / unit, wanted[:, None] / unit

    def by_run(terms: FloatArray) -> FloatArray:
        return counts @ np.bincount(cells, terms, width * runs).reshape(width, runs)

    masses = by_run(weights)
    whole = masses.cumsum(axis=1) < wanted * ROUNDING
    missing = wanted - (masses * whole).sum(axis=1, keepdims=True)
    rows = whole.sum(axis=1, keepdims=True) * length + np.arange(length)
    rows = rows.clip(max=values.size - 1)
    drawn = np.take_along_axis(counts, blocks[rows], axis=1) * weights[rows]
    filled = drawn.cumsum(axis=1)
    last = (filled[:, :-1] < missing - wanted * (1 - ROUNDING)).sum(axis=1, keepdims=True)
    taken = np.diff(np.minimum(filled, missing), axis=1, prepend=0)
    sums = (by_run(weights * values) * whole).sum(axis=1) + (taken * values[rows]).sum(axis=1)
    quantiles = values[np.take_along_axis(rows, last, axis=1)[:, 0]]
    return 0 - quantiles, 0 - sums / wanted[:, 0]
