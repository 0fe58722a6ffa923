"""What an estimator may ask of a sample."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._engine.thumb import NOISE
from parzen._utils.errors import Option, Part
from parzen._utils.lazy import cached_property

if TYPE_CHECKING:
    from parzen._engine.bins import Bins, Tally
    from parzen._engine.cells import Cells
    from parzen._engine.summary import Summary
    from parzen.sample.rows import Rows

# A Gaussian keeps its promise down to a bandwidth of this many cells.
LEAST_WIDTHS = 2.5


class Sample(ABC):
    """Finite values with positive weights: in memory, in a sketch or on a cluster."""

    name: str | None = None  # For axis labels.
    library: str | None = None  # Whose series the values came in: "pandas", say.
    dropped: int = 0  # Missing values that were left out.
    dtype: np.dtype[Any] = np.dtype(np.float64)  # Of the caller's values.
    weighted: bool = False  # The rows carry weights or counts.
    counted: bool = False  # The weights are repeat counts.
    weight_unit: float = 1.0  # What a weight of 1 here stands for in the caller's weights.

    @property
    @abstractmethod
    def summary(self) -> Summary:
        """Extremes, moments and weight totals. Raises if a value is not finite."""

    @abstractmethod
    def quantiles(self, *probabilities: float) -> list[float]:
        """R's type 7 quantiles, extended to weights."""

    @abstractmethod
    def mad(self) -> float:
        """The median distance from the median, unscaled."""

    @abstractmethod
    def cells(self, width: float, widest: float = 0.0) -> Cells:
        """The values' moments in cells of `width`, a power of two.

        A sketch that has no such cells may give wider ones, up to `widest`.
        """

    @abstractmethod
    def tally(self, bins: Bins) -> Tally:
        """The weight below, in and above a histogram's bins."""

    def within(self, low: float, high: float) -> Sample | None:
        """The values from `low` to `high`, if there are any."""
        return self.rows("A rule for bins within ", Option("range")).within(low, high)

    def check(self) -> Summary:
        """Raise now if a value is not finite, and not at the first use of the values."""
        return self.summary

    @property
    def extremes(self) -> tuple[float, float]:
        """The smallest and the largest value."""
        return self.summary.low, self.summary.high

    @abstractmethod
    def rows(self, *purpose: Part) -> Rows:
        """The values themselves, or an error which says that `purpose` needs them."""

    @property
    def weighting(self) -> str | None:
        """Which option the rows came with, if either."""
        return "counts" if self.counted else "weights" if self.weighted else None

    @property
    def n(self) -> int:
        """The number of observations."""
        return round(self.summary.weight) if self.counted else self.summary.rows

    @property
    def effective_n(self) -> float:
        """Kish's effective sample size, which is `n` unless relative weights differ."""
        total = self.summary
        return total.weight if self.counted else total.weight / (total.squares / total.weight)

    @cached_property
    def sd(self) -> float:
        """The standard deviation, over `effective_n` − 1."""
        n = self.effective_n
        return self.summary.spread * math.sqrt(n / (n - 1)) if n > 1 else 0.0

    @cached_property
    def iqr(self) -> float:
        """The interquartile range, or 0 where it is rounding noise."""
        return self._iqr()

    def _iqr(self) -> float:
        lower, upper = self.quantiles(0.25, 0.75)
        span = self.summary.high - self.summary.low
        if 0 < upper - lower < NOISE * span:
            low, high = self.quantiles(0.05, 0.95)
            if upper - lower < NOISE * (high - low):
                return 0.0
        return upper - lower
