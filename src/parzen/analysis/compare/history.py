"""The sample as a distribution of its own: historical risk, and how far a model lies from it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.distribution.contract import Distribution
    from parzen.sample import Rows

# 1 − 0.95 is a shade over 0.05 in float64, which must not draw one more value into the tail.
ROUNDING = 1 - 1e-11


class History:
    """Sorted values, whose weights add up to the effective number of observations."""

    def __init__(self, rows: Rows) -> None:
        self.values, weights = rows.ordered
        self.total = rows.effective_n
        size = self.values.size
        self.weights = (
            np.broadcast_to(1.0, size)
            if weights is None
            else weights * (self.total / rows.summary.weight)
        )
        # below[i] is the weight before row i.
        self.below = np.zeros(size + 1)
        np.cumsum(self.weights, out=self.below[1:])

    def boundary(self, share: float) -> int:
        """The row at which the lowest `share` of the weight is complete."""
        return int(self.below.searchsorted(share * self.below[-1] * ROUNDING)) - 1

    def risk(self, level: float) -> tuple[float, float]:
        """VaR, and ES with the boundary value counted in part (Acerbi and Tasche 2002)."""
        last = self.boundary(1 - level)
        quantile = self.values[last]
        shares = self.weights[:last] / ((1 - level) * self.total)
        excess = ((quantile - self.values[:last]) * shares).sum()
        return float(0 - quantile), float(excess - quantile)

    def beyond(self, loss: float) -> float:
        """The number of observations that lost more than `loss`."""
        return float(self.below[self.values.searchsorted(-loss)])

    def log_likelihood(self, model: Distribution) -> float:
        with np.errstate(over="ignore"):
            return float((model.logpdf(self.values) * self.weights).sum())

    def distance(self, model: Distribution) -> float:
        """The Kolmogorov–Smirnov distance, exactly, from the cdf at a small share of the rows."""
        last, total = self.values.size - 1, self.below[-1]
        # Each line of `rows` cuts up one stretch of the sorted values.
        rows = np.linspace(0, last, min(last + 1, 1024)).round().astype(np.intp)[None]
        largest = 0.0
        while rows.size:
            cdf = model.cdf(self.values[rows])
            before, after = self.below[rows] / total, self.below[rows + 1] / total
            largest = max(largest, (cdf - before).max(), (after - cdf).max())
            # Both cdfs rise, which bounds the distance between two cuts. Look where it may win.
            bound = np.maximum(cdf[:, 1:] - after[:, :-1], before[:, 1:] - cdf[:, :-1])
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
