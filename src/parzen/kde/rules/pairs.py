"""What every data-driven rule asks of a sample: Gaussian sums over its pairs of values."""

import math
import sys

import numpy as np

from parzen._engine import pairs
from parzen._engine.cells import Cells, width_at_most
from parzen._utils.errors import InputError, Option
from parzen.sample import Sample
from parzen.sample.domain import LEAK

ROUGHNESS = 1 / (2 * math.sqrt(math.pi))  # ∫φ².
_ROWS_PER_CELL = 100


class NoSolutionError(InputError):
    """A rule has no optimum for this sample."""


class Pairs:
    """Pair sums at any bandwidth, which is always given as a multiple of `unit`.

    `expected` is the least bandwidth that the rule is likely to try. The sample is binned for it
    at once, and again only if the rule goes lower. It counts as no less than `step`, which is in
    the data's units.
    """

    cells: Cells  # The finest so far.
    least: float  # The least bandwidth that they resolve.

    def __init__(self, sample: Sample, unit: float, expected: float, step: float = 0.0) -> None:
        if unit < sys.float_info.min:
            raise ValueError("Most values differ by less than float64 can divide by. Rescale them.")
        self.sample, self.unit, self.n = sample, unit, sample.effective_n
        self.weight = sample.summary.weight
        self.refusal: ValueError | None = None  # A sketch's, of finer cells.
        self._bin(max(expected, step / unit))
        self._distances = pairs.Distances(self.cells, self.weight)

    def ladder(
        self, order: int, h: float, factor: float = 1.0, count: int = 1
    ) -> list[list[float]]:
        """The means of φ⁽ʳ⁾((xᵢ − xⱼ)/h) over all i and j: a list for each even r up to `order`.

        Each has `count` rungs, for bandwidths that rise from `h` by `factor`. The cells must
        resolve `h`, though at half of `least` the error is still only 0.1 % of what noise adds.
        """
        return self._distances.sums(order, h * self.unit, factor, count)

    def sums(self, order: int, h: float) -> tuple[float, float]:
        """Those means at one bandwidth, for r = `order` and `order` + 2."""
        if not self.resolves(h):
            raise self.refusal or ValueError
        *_, (lower,), (higher,) = self.ladder(order + 2, h)
        return lower, higher

    def passes(self, end: float, h: float) -> bool:
        """Whether the plain estimate leaks past `end`, which is beyond all the values."""
        total, sd = self.sample.summary, h * self.unit
        near = max(total.low - end, end - total.high) <= 5 * sd
        return near and pairs.passes(*self.cells, end, sd, LEAK * self.weight)

    def roughness(self, derivative: int, h: float) -> float:
        """Estimate the integral of the density's squared `derivative`, with pilot bandwidth `h`."""
        return abs(self.sums(2 * derivative, h)[0]) / h ** (2 * derivative + 1)

    def detail(self, h: float) -> float:
        """The sample's power at wavelengths near 3h: the mean of φ⁗ over its pairs.

        Sampling noise gives φ⁗(0)/n at every h, and a value that a share p of the sample holds adds
        p²·φ⁗(0). The rest is the density's shape, which fades as h shrinks.
        """
        return self.sums(4, h)[0]

    def only_ties_below(self, h: float) -> bool:
        """Whether values that differ at all are too far apart to matter at `h` and below."""
        _, lefts, moments = self.cells
        if np.count_nonzero(lefts[1:] - lefts[:-1] < 2 * h * self.unit):
            return False
        mean, square = moments[:, 1:3].T / moments[:, 0]
        return bool((square - mean * mean).max() < 1e-14 + 1e-16 * self.sample.summary.rows)

    def resolves(self, h: float) -> bool:
        """Whether the sample has cells fine enough for `h`. Only a sketch may not."""
        if h < self.least and not self.refusal:
            # Where a pass over the rows is the larger cost, look further ahead.
            many = self.sample.summary.rows > _ROWS_PER_CELL * self.cells.lefts.size
            self._bin(h / 2 if many else h)
            self._distances.refine(self.cells)
        return h >= self.least

    def no_solution(self, rule: str, reason: str) -> ValueError:
        """The error to raise when a search has found nothing."""
        message = f"The {rule} rule has no solution for this sample: {reason}. Use "
        return self.refusal or NoSolutionError(message, Option("bw", "auto"), " instead.")

    def _bin(self, h: float) -> None:
        width = width_at_most(h * self.unit / pairs.LEAST_WIDTHS)
        try:
            self.cells = self.sample.cells(width, widest=2 * width)  # Still good to within 0.1 %.
        except ValueError as refusal:
            self.refusal, self.cells = refusal, self.sample.cells(width, widest=math.inf)
            width = self.cells.width / 2
        self.least = pairs.LEAST_WIDTHS * width / self.unit
