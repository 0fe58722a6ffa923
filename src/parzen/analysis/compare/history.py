"""The sample as a distribution of its own: historical risk, and how far a model lies from it."""

import math
from collections.abc import Callable

import numpy as np

from parzen._engine import budget
from parzen._engine.cells import two_points
from parzen._engine.condense import condense
from parzen._engine.jit import frozen
from parzen._utils.typedefs import FloatArray, Tail
from parzen.distribution.contract import Distribution
from parzen.sample import Rows, Sample

# 1 − 0.95 is a shade over 0.05 in float64, which must not draw one more value into the tail.
_ROUNDING = 1 - 1e-11


class History:
    """Sorted values, whose weights add up to the effective number of observations.

    A sketch gives two points for each cell. They are its values, if the cell has at most two.
    """

    def __init__(self, sample: Sample) -> None:
        self.given, self.sample, self.total = sample, sample, sample.effective_n
        if isinstance(sample, Rows):
            self.sample = ordered = sample.sorted()
            self.values, weights = ordered.ordered
        else:
            values, masses = two_points(sample.cells(budget.FINEST, math.inf))
            self.values = frozen(values[masses > 0].clip(*sample.extremes))
            weights = masses[masses > 0]
        size = self.values.size
        # below[i] is the weight before row i.
        if weights is None:
            self.weights, self.below = np.broadcast_to(1.0, size), np.arange(size + 1.0)
        else:
            weights = self.weights = frozen(weights * (self.total / weights.sum()))
            self.below = np.concatenate([[0], weights.cumsum()])
        self._points = condense(self.values, weights, 4000)

    def worst(self, share: float, tail: Tail) -> tuple[FloatArray, FloatArray]:
        """The losses that make up the worst `share`, largest first, and their shares of it.

        The last is the VaR, and counts only in part (Acerbi and Tasche 2002).
        """
        wanted, top = share * self.total, self.below[-1]
        if tail == "lower":
            count = self.below.searchsorted(wanted * _ROUNDING)
            losses, weights = 0 - self.values[:count], self.weights[:count]
        else:
            first = self.below.searchsorted(top - wanted * _ROUNDING + 1e-15 * top, "right") - 1
            first = min(max(first, 0), self.values.size - 1)
            losses, weights = self.values[first:][::-1], self.weights[first:][::-1]
        shares = weights / wanted
        shares[-1] = 1 - shares[:-1].sum()
        return losses, shares

    def risk(self, level: float, tail: Tail) -> tuple[float, float]:
        """The VaR and the ES."""
        losses, shares = self.worst(1 - level, tail)
        var, sample = float(losses[-1]), self.sample
        es = var + float((losses - var) @ shares)
        if not isinstance(sample, Rows) and sample.weighting != "weights":
            # The same observation, by its rank: Dask then looks it up, where a cell only bounds it.
            rank = (math.ceil((1 - level) * self.total * _ROUNDING) - 1) / max(self.total - 1, 1)
            var = -sample.quantiles(rank)[0] if tail == "lower" else sample.quantiles(1 - rank)[0]
        return var, max(es, var)

    def beyond(self, loss: float, tail: Tail) -> float:
        """The number of observations that lost more than `loss`."""
        if tail == "lower":
            return float(self.below[self.values.searchsorted(-loss)])
        return float(self.below[-1] - self.below[self.values.searchsorted(loss, "right")])

    def mean_of(self, function: Callable[[FloatArray], FloatArray]) -> float:
        """The mean of a smooth function of the values."""
        values, weights = self._points
        with np.errstate(over="ignore"):
            return float(np.average(function(values), weights=weights))

    def distance(self, model: Distribution) -> float:
        """The Kolmogorov–Smirnov distance, exactly, from the cdf at a small share of the rows."""
        last, total = self.values.size - 1, self.below[-1]
        # Each line of `rows` cuts up one stretch of the sorted values.
        rows = np.linspace(0, last, min(last + 1, 1024)).round().astype(np.intp)[None]
        largest = 0.0
        while rows.size:
            cdf = model.cdf(self.values[rows])
            # Just below a point mass, the cdf is lower by that mass.
            left = model.cdf(np.nextafter(self.values[rows], -math.inf)) if model.atoms else cdf
            before, after = self.below[rows] / total, self.below[rows + 1] / total
            largest = max(largest, (left - before).max(), (after - cdf).max())
            # Both cdfs rise, which bounds the distance between two cuts. Look where it may win.
            bound = np.maximum(left[:, 1:] - after[:, :-1], before[:, 1:] - cdf[:, :-1])
            hopeful = (bound > largest) & (np.diff(rows) > 1)
            low, high = rows[:, :-1][hopeful, None], rows[:, 1:][hopeful, None]
            rows = low + (high - low) * np.arange(5) // 4
        return float(largest)

    def outline(self) -> tuple[FloatArray, FloatArray]:
        """Values and their plotting positions; of a large sample, enough to look like all."""
        size = self.values.size
        rows = np.arange(min(size, 3000))
        if size > rows.size:
            tail = np.geomspace(1, size / 2, 700).astype(np.intp) - 1
            rows = np.unique(np.concatenate([tail, size - 1 - tail, rows[::6] * size // 3000]))
        middles = (self.below[rows] + self.weights[rows] / 2) / self.below[-1]
        return self.values[rows], middles.clip(1e-16, 1 - 1e-16)
