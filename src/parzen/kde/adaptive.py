"""Abramson's square-root law: each value's bandwidth is bw·√(g / pilot density at the value).

The pilot is the fixed estimate, and g is its geometric mean over the sample. A kernel's growth is
capped, as Abramson proposed.

Abramson, I. S. (1982). On bandwidth variation in kernel estimates: a square root law.
Ann. Statist. 10(4), 1217–1223. Silverman (1986), Density Estimation, section 5.3.
"""

import math

import numpy as np

from parzen._engine import gauss, mixture, panels
from parzen._engine.cells import width_at_most
from parzen._engine.summary import Summary
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, limited
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import clip_to_unit, knots_near, shares_below_and_above, within
from parzen.kde.gaussian import GaussianSum
from parzen.kde.influence import Influence, KernelSmoother, Points, points_of
from parzen.kde.kernels import GAUSSIAN, Kernel
from parzen.kde.sums import GAUSSIAN_END, GAUSSIAN_REACH, ExactSum, scaled
from parzen.sample import Rows

_MOST_GROWTH = 30.0  # It is reached where the pilot is about a thousandth of its usual height.


def local_bandwidths(
    pilot: KernelSmoother, bw: float, widest: float, x: FloatArray, shares: FloatArray
) -> FloatArray:
    """Kernels grow no wider than `widest`, or than `bw` if that is more."""
    logs, most = pilot.logpdf(x), min(max(widest / bw, 1), _MOST_GROWTH)
    return bw * np.exp(np.minimum((shares @ logs - logs) / 2, math.log(most)))


class AdaptiveSum(KernelSmoother):
    """What follows from the Gaussians' positions and widths, however they are summed."""

    kernel: Kernel = GAUSSIAN
    points: Points
    sds: FloatArray
    summary: Summary
    h: float

    @property
    def bw(self) -> float:
        return self.h

    @property
    def reach(self) -> float:
        return GAUSSIAN_REACH * float(self.sds.max())

    def extent(self, cut: float) -> tuple[float, float]:
        return self.summary.low - cut * self.sds[0], self.summary.high + cut * self.sds[-1]

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @cached_property
    def moments(self) -> tuple[float, float]:
        widest = self.sds.max()
        added = widest * math.sqrt(self.points.shares @ (self.sds / widest) ** 2)
        return self.summary.mean, math.hypot(self.summary.spread, added)

    @cached_property
    def knots(self) -> FloatArray:
        octaves = np.ldexp(1.0, np.frexp(self.sds)[1])  # The next power of two above each sd.
        return np.unique(
            np.concatenate(
                [
                    knots_near(
                        self.points.positions[octaves == top],
                        top / 2,
                        GAUSSIAN_REACH * top,
                        GAUSSIAN_END * top,
                    )
                    for top in np.unique(octaves)
                ]
            )
        )

    def influence(self, at: FloatArray) -> Influence:
        def of(part: slice) -> tuple[slice, FloatArray]:
            means, sds = self.points.positions[part, None], self.sds[part, None]
            reach = GAUSSIAN_REACH * sds
            near = within(at, (means - reach).min(), (means + reach).max())
            return near, GAUSSIAN.pdf(scaled(means, at[near], sds)) / sds

        return Influence(
            self.points, of, gauss.PEAK / np.interp(at, self.points.positions, self.sds)
        )


class ExactAdaptive(AdaptiveSum, ExactSum):
    """The definition: one Gaussian for each row. It costs n² + n × points."""

    def __init__(self, rows: Rows, bw: float, widest: float) -> None:
        super().__init__(rows, GAUSSIAN, bw)
        weights = np.ones(self.values.size) if self.weights is None else self.weights
        shares = weights / self.summary.weight
        squares = shares / self.summary.weight if self.counted else shares * shares
        self.points = Points(self.values, shares, squares)
        self.sds = local_bandwidths(ExactSum(rows, GAUSSIAN, bw), bw, widest, self.values, shares)

    @property
    def scales(self) -> FloatArray:
        return self.sds


class Adaptive(AdaptiveSum):
    """Two Gaussians for each cell, in cells that are narrow beside the narrowest of them."""

    def __init__(self, rows: Rows, bw: float, widest: float) -> None:
        self.summary, self.h, self.workers = rows.summary, bw, current_limit()
        pilot = GaussianSum(rows, bw)
        binned = pilot.fine_cells()
        self.points = points_of(binned, self.summary.weight, rows.counted)
        self.sds = local_bandwidths(pilot, bw, widest, *self.points[:2])
        if binned.width > self.sds.min() / 3:
            binned = rows.cells(width_at_most(self.sds.min() / 3))
            self.points = points_of(binned, self.summary.weight, rows.counted)
            self.sds = local_bandwidths(pilot, bw, widest, *self.points[:2])
        self.width = width_at_most(self.sds.min())
        # Every Gaussian that reaches a point lies between the two places where these pass it.
        means, reach = self.points.positions, gauss.REACH * self.sds
        self.tops = np.maximum.accumulate(means + reach)
        self.bottoms = np.minimum.accumulate((means - reach)[::-1])[::-1].copy()

    def pdf(self, y: FloatArray) -> FloatArray:
        heights = self._sum(y, 0)
        if (faint := (heights < gauss.FAINT).nonzero()[0]).size:
            heights[faint] = np.exp(self._log_tails(y[faint], gauss.UNDERFLOW))
        return heights / self.width

    def logpdf(self, y: FloatArray) -> FloatArray:
        heights = self._sum(y, 0)
        logs, faint = np.log(heights.clip(gauss.FAINT)), heights < gauss.FAINT
        logs[faint] = self._log_tails(y[faint], -math.inf)
        return np.asarray(logs - math.log(self.width))

    def cdf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._sum(y, -1, passed=self._shares[0]))

    def sf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._sum(y, -1, -1.0, self._shares[1]))

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        return shares_below_and_above(self.points.shares)

    def _sum(
        self, y: FloatArray, order: int, sign: float = 1.0, passed: FloatArray | None = None
    ) -> FloatArray:
        means, shares, width = self.points.positions, sign * self.points.shares, self.width

        def expand(edges: FloatArray) -> FloatArray:
            starts = self.tops.searchsorted(edges)
            stops = self.bottoms.searchsorted(edges + width, side="right")
            rows, below = np.empty((edges.size, panels.ROW)), np.empty(edges.size, np.int64)
            mixture.expand(edges, width, starts, stops, means, self.sds, shares, order, rows, below)
            rows[:, panels.TERMS] = 0 if passed is None else passed[below]
            return rows

        low = math.nextafter(self.bottoms[0] - 2 * width, -math.inf)
        high = math.nextafter(self.tops[-1] + 2 * width, math.inf)
        with limited(self.workers):
            return panels.evaluate(y, expand, width, low, high)

    def _log_tails(self, y: FloatArray, floor: float) -> FloatArray:
        """log(width·pdf), precise however small, down to `floor`."""
        means, shares, _ = self.points
        log_peaks = np.log(shares) + np.log(gauss.PEAK * self.width / self.sds)
        out = np.empty(y.size)
        mixture.log_sum(y, means.searchsorted(y), means, self.sds, log_peaks, floor, out)
        return out
