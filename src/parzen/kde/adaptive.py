"""Abramson's square-root law: each value's bandwidth is bw·√(g / pilot density at the value).

The pilot is the fixed estimate, and g is its geometric mean over the sample.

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
from parzen.distribution.smoother import clip_to_unit, islands, shares_below_and_above, within
from parzen.kde.gaussian import GaussianSum, with_tails
from parzen.kde.influence import Atoms, Influence, KernelSmoother
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import GAUSSIAN_END, GAUSSIAN_REACH, ExactSum, atoms_of, scaled
from parzen.sample import Rows

# A value of next to no weight, far from the rest, would otherwise get an infinite kernel.
_MAX_LOG_FACTOR = 20.0


def local_bandwidths(
    pilot: KernelSmoother, bw: float, x: FloatArray, shares: FloatArray
) -> FloatArray:
    logs = pilot.logpdf(x)
    return bw * np.exp(np.minimum((shares @ logs - logs) / 2, _MAX_LOG_FACTOR))


class _Adaptive(KernelSmoother):
    """What follows from the Gaussians' positions and widths, however they are summed."""

    atoms: Atoms
    sds: FloatArray
    summary: Summary

    def extent(self, cut: float) -> tuple[float, float]:
        return self.summary.low - cut * self.sds[0], self.summary.high + cut * self.sds[-1]

    @property
    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @cached_property
    def moments(self) -> tuple[float, float]:
        widest = self.sds.max()
        added = widest * math.sqrt(self.atoms.shares @ (self.sds / widest) ** 2)
        return self.summary.mean, math.hypot(self.summary.spread, added)

    @cached_property
    def knots(self) -> FloatArray:
        octaves = np.ldexp(1.0, np.frexp(self.sds)[1])  # The next power of two above each sd.
        return np.unique(
            np.concatenate(
                [
                    islands(
                        self.atoms.positions[octaves == top],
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
            means, sds = self.atoms.positions[part, None], self.sds[part, None]
            reach = GAUSSIAN_REACH * sds
            near = within(at, (means - reach).min(), (means + reach).max())
            return near, GAUSSIAN.pdf(scaled(means, at[near], sds)) / sds

        return Influence(self.atoms, of, gauss.PEAK / np.interp(at, self.atoms.positions, self.sds))


class ExactAdaptive(_Adaptive, ExactSum):
    """The definition: one Gaussian for each row. It costs n² + n × points."""

    def __init__(self, rows: Rows, bw: float) -> None:
        super().__init__(rows, GAUSSIAN, bw)
        weights = np.ones(self.values.size) if self.weights is None else self.weights
        shares = weights / self.summary.weight
        squares = shares / self.summary.weight if self.counted else shares * shares
        self.atoms = Atoms(self.values, shares, squares)
        self.sds = local_bandwidths(ExactSum(rows, GAUSSIAN, bw), bw, self.values, shares)

    @property
    def scales(self) -> FloatArray:
        return self.sds


class Adaptive(_Adaptive):
    """Two Gaussians for each cell, in cells that are narrow beside the narrowest of them."""

    def __init__(self, rows: Rows, bw: float) -> None:
        self.summary, self.workers = rows.summary, current_limit()
        pilot = GaussianSum(rows, bw)
        binned, self.atoms = pilot.cells, pilot.atoms
        self.sds = local_bandwidths(pilot, bw, *self.atoms[:2])
        if binned.width > self.sds.min() / 3:
            binned = rows.cells(width_at_most(self.sds.min() / 3))
            self.atoms = atoms_of(binned, self.summary.weight, rows.counted)
            self.sds = local_bandwidths(pilot, bw, *self.atoms[:2])
        self.width = width_at_most(self.sds.min())
        # Every Gaussian that reaches a point lies between the two places where these pass it.
        means, reach = self.atoms.positions, gauss.REACH * self.sds
        self.tops = np.maximum.accumulate(means + reach)
        self.bottoms = np.minimum.accumulate((means - reach)[::-1])[::-1].copy()

    def pdf(self, y: FloatArray) -> FloatArray:
        return with_tails(y, self._sum(y, 0), self._log_tails, self.width, log=False)

    def logpdf(self, y: FloatArray) -> FloatArray:
        return with_tails(y, self._sum(y, 0), self._log_tails, self.width, log=True)

    def cdf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._sum(y, -1, passed=self._shares[0]))

    def sf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._sum(y, -1, -1.0, self._shares[1]))

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        return shares_below_and_above(self.atoms.shares)

    def _sum(
        self, y: FloatArray, order: int, sign: float = 1.0, passed: FloatArray | None = None
    ) -> FloatArray:
        means, shares, width = self.atoms.positions, sign * self.atoms.shares, self.width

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
            return panels.evaluate(y, expand, width, width, width, low, high)

    def _log_tails(self, y: FloatArray, floor: float) -> FloatArray:
        means, shares, _ = self.atoms
        log_peaks = np.log(shares) + np.log(gauss.PEAK * self.width / self.sds)
        out = np.empty(y.size)
        mixture.log_sum(y, means.searchsorted(y), means, self.sds, log_peaks, floor, out)
        return out
