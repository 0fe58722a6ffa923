"""Plain kernel sums: what they share, and the definition that the fast ones must match."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from parzen._engine import cells
from parzen._engine.cells import Cells
from parzen._engine.sorting import sort
from parzen._utils.lazy import cached_property
from parzen._utils.threads import blocks
from parzen._utils.typedefs import Block, FloatArray
from parzen.distribution.smoother import knots_near, within
from parzen.kde.influence import Influence, KernelSmoother, Points, points_of
from parzen.kde.kernels import GAUSSIAN, Kernel
from parzen.sample import Rows, Sample

GAUSSIAN_REACH = 8.0  # In bandwidths. The mass beyond is under 1e-15.
GAUSSIAN_END = 40.0  # Here the kernel underflows to zero.
MAX_KEPT_ROWS = 200  # So few rows can each have their kernel drawn.
_MAX_RUG_ROWS = 2000  # So few are kept, to mark each one in a picture.
_MAX_KINKS = 4000


class KernelSum(KernelSmoother):
    """f(y) = Σ wᵢ K((xᵢ − y)/h) / h, with weights that sum to 1."""

    _rows: Block | None = None

    def __init__(self, sample: Sample, kernel: Kernel, h: float) -> None:
        self.kernel, self.h = kernel, h
        self.summary, self.counted = sample.summary, sample.counted
        if self.summary.rows <= _MAX_RUG_ROWS and isinstance(sample, Rows):
            weights = None if sample.weights is None else sample.weights.copy()
            self._rows = sample.values.copy(), weights

    @property
    @abstractmethod
    def anchors(self) -> FloatArray:
        """The values in order, to within a fraction of a bandwidth if the kernel is Gaussian."""

    @abstractmethod
    def fine_cells(self) -> Cells:
        """Cells that are narrow beside the kernel."""

    @property
    def few_rows(self) -> Block | None:
        """The values in order, with their weights, if there are few enough to draw."""
        return sort(*self._rows) if self._rows and self._rows[0].size <= MAX_KEPT_ROWS else None

    def observed(self) -> tuple[FloatArray, FloatArray]:
        if self._rows is None:
            return super().observed()
        values, weights = sort(*self._rows)
        return values, (np.ones(values.size) if weights is None else weights) / self.summary.weight

    @property
    def bw(self) -> float:
        return self.h * math.sqrt(self.kernel.variance)

    @property
    def reach(self) -> float:
        return self.h * min(self.kernel.radius, GAUSSIAN_REACH)

    def extent(self, cut: float) -> tuple[float, float]:
        margin = cut * self.bw
        return self.summary.low - margin, self.summary.high + margin

    @property
    def support(self) -> tuple[float, float]:
        radius = self.kernel.radius * self.h
        return self.summary.low - radius, self.summary.high + radius

    @cached_property
    def moments(self) -> tuple[float, float]:
        return self.summary.mean, math.hypot(self.summary.spread, self.bw)

    @cached_property
    def knots(self) -> FloatArray:
        if self.kernel is GAUSSIAN:
            return knots_near(self.anchors, self.h, self.reach, (GAUSSIAN_END + 1) * self.h)
        even = knots_near(self.anchors, self.h / 8, self.h, self.h)
        return np.union1d(even, self.kinks(-math.inf, math.inf))

    def kinks(self, low: float, high: float) -> FloatArray:
        """Where a compact kernel's sum bends or jumps; for dense values, only the largest ties."""
        near = self.anchors[within(self.anchors, low - self.h, high + self.h)]
        firsts = np.flatnonzero(np.diff(near, prepend=-math.inf, append=math.inf))
        if firsts.size > _MAX_KINKS:
            firsts = firsts[:-1][np.diff(firsts) > near.size / _MAX_KINKS]
        # A knot on each side of a jump, so that no piece holds more than a sliver of it.
        edges = np.array([1.0] if self.kernel.contact else [1 - 1e-10, 1 + 1e-10])
        kinks = near[firsts[firsts < near.size], None] + self.h * np.r_[-edges, 0, edges]
        return np.extract((low < kinks) & (kinks < high), kinks)

    @cached_property
    def points(self) -> Points:
        return points_of(self.fine_cells(), self.summary.weight, self.counted)

    def influence(self, at: FloatArray) -> Influence:
        def of(part: slice) -> tuple[slice, FloatArray]:
            positions = self.points.positions[part]
            near = within(at, positions[0] - self.reach, positions[-1] + self.reach)
            return near, self.kernel.pdf(scaled(positions[:, None], at[near], self.h)) / self.h

        return Influence(self.points, of, self.kernel.pdf(np.zeros(at.size)) / self.h)


class RowSum(KernelSum):
    """A sum that keeps a sorted copy of its rows."""

    def __init__(self, rows: Rows, kernel: Kernel, h: float) -> None:
        self.values, self.weights = rows.ordered
        super().__init__(rows, kernel, h)

    @property
    def anchors(self) -> FloatArray:
        return self.values

    def fine_cells(self) -> Cells:
        return cells.from_sorted(self.values, self.weights, cells.width_at_most(self.bw / 16))


class ExactSum(RowSum):
    """The defining sum, term by term. It costs n × points."""

    @property
    def scales(self) -> float | FloatArray:
        return self.h

    def pdf(self, y: FloatArray) -> FloatArray:
        return self._mean(lambda u: self.kernel.pdf(u) / self.scales, y)

    def cdf(self, y: FloatArray) -> FloatArray:
        return self._mean(lambda u: self.kernel.cdf(-u), y)

    def sf(self, y: FloatArray) -> FloatArray:
        return self._mean(self.kernel.cdf, y)

    def logpdf(self, y: FloatArray) -> FloatArray:
        with np.errstate(invalid="ignore"):
            return self._each(lambda u: np.logaddexp.reduce(self._log_terms(u), axis=1), y)

    def _log_terms(self, u: FloatArray) -> FloatArray:
        log_shares = np.log(1.0 if self.weights is None else self.weights) - np.log(
            self.summary.weight
        )
        return self.kernel.logpdf(u) + (log_shares - np.log(self.scales))  # type: ignore[no-any-return]

    def _mean(self, term: Callable[[FloatArray], FloatArray], y: FloatArray) -> FloatArray:
        return self._each(lambda u: np.average(term(u), axis=1, weights=self.weights), y)

    def _each(self, reduce: Callable[[FloatArray], FloatArray], y: FloatArray) -> FloatArray:
        """Reduce u = (x − y)/h to one number for each y, a few y at a time to bound memory."""
        if not y.size:
            return np.empty(0)
        parts = blocks(slice(0, y.size), 1 + 65_536 // self.values.size)
        return np.concatenate([reduce(scaled(self.values, y[p, None], self.scales)) for p in parts])


def scaled(x: FloatArray, y: FloatArray, h: float | FloatArray) -> FloatArray:
    with np.errstate(over="ignore"):
        return (x - y) / h
