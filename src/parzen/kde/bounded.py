"""A density that stays within bounds, with no bias where the true one is flat or sloping.

Near a bound the kernel is cut off. With aₖ the moments of what is left of it, dividing the plain
sum by a₀ gives f̄, which is right for a flat density. The linear boundary kernel gives f̂, which is
right for a sloping one but can be negative. The estimate is f̄·exp(f̂/f̄ − 1), scaled to mass 1.

Jones, M. C. and Foster, P. J. (1996). A simple nonnegative boundary correction method for kernel
density estimation. Statistica Sinica 6, 1005–1013.
"""

import math

import numpy as np
from numpy.typing import NDArray

from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.distribution.smoother import integrals
from parzen.kde.influence import Influence, KernelSmoother
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import KernelSum, scaled

# The estimate stops changing once the kernel is this many times as wide as the interval, and a
# wider one would lose the slope to rounding.
MAX_WIDTHS = 1e4
_GAUSSIAN_MARGIN = 7  # In bandwidths. Further from a bound, the correction is under 1e-10.


class Bounded(KernelSmoother):
    def __init__(self, plain: KernelSum, low: float, high: float) -> None:
        self.plain, self.low, self.high = plain, low, high
        # From `start` to `end` the plain sum needs no correction.
        margin = plain.h * min(plain.kernel.radius, _GAUSSIAN_MARGIN)
        self.start = min(low + margin, high)
        self.end = max(high - margin, self.start)
        self.middle_offset, middle_top = plain.cdf(np.array([self.start, self.end])).tolist()

        lower, upper = self._pieces(low, self.start), self._pieces(self.end, high)
        self.edges, self.middle = np.concatenate([lower, upper]), lower.size - 1
        starts, stops = (
            np.concatenate([lower[:-1], upper[:-1]]),
            np.concatenate([lower[1:], upper[1:]]),
        )
        masses = integrals(self._unscaled, starts, stops)
        parts = (
            [0.0],
            masses[: self.middle],
            [middle_top - self.middle_offset],
            masses[self.middle :],
        )
        self.below = np.concatenate(parts).cumsum()  # The unscaled mass below each edge.

    def pdf(self, y: FloatArray) -> FloatArray:
        return self._unscaled(y) / float(self.below[-1])

    def logpdf(self, y: FloatArray) -> FloatArray:
        logs, (near, outside) = self.plain.logpdf(y), self._zones(y)
        if near.size:
            logs[near] += self._log_factor(y[near], np.exp(logs[near]))
        logs[outside] = -math.inf
        logs -= math.log(self.below[-1])
        return logs

    def cdf(self, y: FloatArray) -> FloatArray:
        y = y.clip(self.low, self.high)
        piece = (self.edges.searchsorted(y, side="right") - 1).clip(max=self.edges.size - 2)
        within = self.plain.cdf(y) - self.middle_offset
        near = piece != self.middle
        within[near] = integrals(self._unscaled, self.edges[piece[near]], y[near])
        below = np.minimum(self.below[piece] + np.maximum(within, 0), self.below[piece + 1])
        return np.where(y == self.high, 1.0, below / self.below[-1])

    def sf(self, y: FloatArray) -> FloatArray:
        return 1 - self.cdf(y)

    def extent(self, cut: float) -> tuple[float, float]:
        return self._clip(*self.plain.extent(cut))

    @property
    def support(self) -> tuple[float, float]:
        return self._clip(*self.plain.support)

    @cached_property
    def knots(self) -> FloatArray:
        knots = self.plain.knots
        return np.unique(np.r_[knots, self.edges].clip(*self._clip(knots[0], knots[-1])))

    def influence(self, at: FloatArray) -> Influence:
        plain, inside = self.plain.influence(at), (self.low <= at) & (at <= self.high)
        _, level, lean = inside * np.array(self._linear_kernel(at.clip(self.low, self.high)))

        def of(part: slice) -> tuple[slice, FloatArray]:
            near, heights = plain.of(part)
            u = scaled(plain.atoms.positions[part, None], at[near], self.plain.h)
            return near, heights * (level[near] - lean[near] * np.where(heights > 0, u, 0))

        return Influence(plain.atoms, of, plain.largest * level)

    def _clip(self, low: float, high: float) -> tuple[float, float]:
        return max(low, self.low), min(high, self.high)

    def _pieces(self, low: float, high: float) -> FloatArray:
        """Cut a margin into pieces on which the estimate is smooth."""
        if low == high:
            return np.array([low])
        count = 2 * _GAUSSIAN_MARGIN if self.plain.kernel is GAUSSIAN else 128
        edges = low + (high - low) / count * np.arange(count + 1)
        edges[-1] = high
        return (
            edges
            if self.plain.kernel is GAUSSIAN
            else np.union1d(edges, self.plain.kinks(low, high))
        )

    def _zones(self, y: FloatArray) -> tuple[IntArray, NDArray[np.bool_]]:
        """Which points lie in a margin, and which beyond the bounds."""
        outside = (y < self.low) | (y > self.high)
        near = ((y <= self.start) | (y >= self.end)) & ~outside & np.isfinite(y)
        return near.nonzero()[0], outside

    def _linear_kernel(self, y: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """a₀, and the two numbers that make the boundary kernel (level − lean·u)·K(u)."""
        room = np.abs(scaled(np.array([[self.low], [self.high]]), y, self.plain.h))
        (left0, right0), (left1, right1), (left2, right2) = self.plain.kernel.central_moments(room)
        a0, a1, a2 = right0 + left0, right1 - left1, right2 + left2
        determinant = a0 * a2 - a1 * a1
        return a0, a2 / determinant, a1 / determinant

    def _log_factor(self, y: FloatArray, heights: FloatArray) -> FloatArray:
        """The logarithm of the unscaled estimate over the plain sum, whose `heights` are given."""
        a0, level, lean = self._linear_kernel(y)
        return a0 * (level - lean * self.plain.pull(y, heights)) - 1 - np.log(a0)

    def _unscaled(self, y: FloatArray) -> FloatArray:
        heights, (near, outside) = self.plain.pdf(y), self._zones(y)
        if near.size:
            heights[near] *= np.exp(self._log_factor(y[near], heights[near]))
        heights[outside] = 0
        return heights
