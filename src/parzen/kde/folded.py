"""A kernel sum on the whole line, folded into an interval: at mirrors, or round a circle."""

import math
from collections.abc import Callable

import numpy as np

from parzen._engine import folds
from parzen._engine.folds import NO_WARP, Warp
from parzen._engine.gauss import FAINT
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import blocks
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.distribution.smoother import clip_to_unit
from parzen.kde.adaptive import AdaptiveSum
from parzen.kde.influence import Influence, KernelSmoother
from parzen.kde.sums import KernelSum

Plain = KernelSum | AdaptiveSum
Images = tuple[FloatArray, IntArray, FloatArray]  # As `folds.images` lists them.

_MOST_IMAGES = 1 << 21  # At once, which bounds the memory that a long query takes.


class Folded(KernelSmoother):
    """The density at a point is the plain one, added up over the point's images."""

    mirrored: bool
    warps: tuple[Warp, Warp] = NO_WARP, NO_WARP

    def __init__(self, plain: Plain, low: float, high: float) -> None:
        self.plain, self.low, self.high = plain, low, high
        self.bw, self.reach = plain.bw, plain.reach

    def pdf(self, y: FloatArray) -> FloatArray:
        return self._over_images(self._heights, y, self.reach)

    def logpdf(self, y: FloatArray) -> FloatArray:
        # Far from the data, the first image on either side may be the nearest to it.
        return self._over_images(self._log_heights, y, self.reach + (self.high - self.low))

    def cdf(self, y: FloatArray) -> FloatArray:
        below = self._over_images(self._below, y, self.reach)
        below -= self._ends[0]
        return np.where(y <= self.low, 0.0, np.where(y >= self.high, 1.0, clip_to_unit(below)))

    def sf(self, y: FloatArray) -> FloatArray:
        above = self._over_images(self._above, y, self.reach)
        above -= self._ends[1]
        return np.where(y <= self.low, 1.0, np.where(y >= self.high, 0.0, clip_to_unit(above)))

    def folded(self, terms: Callable[[FloatArray], FloatArray], y: FloatArray) -> FloatArray:
        """Fold parts of the plain density, which `terms` gives with a row for each place."""
        places, owners, factors = self._images(y, self.reach)
        parts = terms(places) * np.abs(factors)[:, None]
        np.add.at(parts, owners[y.size :], parts[y.size :].copy())
        return parts[: y.size]

    def observed(self) -> tuple[FloatArray, FloatArray]:
        return self.plain.observed()

    def influence(self, at: FloatArray) -> Influence:
        from scipy import sparse

        places, owners, factors = self._linearised(at)
        places, rows = np.unique(places, return_inverse=True)
        gather = sparse.csr_array((factors, (rows, owners)), shape=(places.size, at.size))
        plain = self.plain.influence(places)

        def of(part: slice) -> tuple[slice, FloatArray]:
            reached, heights = plain.of(part)
            block = gather[reached]
            near = slice(block.indices.min(initial=at.size), block.indices.max(initial=-1) + 1)
            return near, np.asarray(heights @ block[:, near])

        places, owners, factors = self._images(at, self.reach)
        peaks = plain.largest[rows[: places.size]]
        # A Gaussian of the kernel's height is close enough to its shape, for these few images.
        falloff = np.exp(-math.pi * ((places - places[owners]) * peaks) ** 2)
        largest = np.bincount(owners, np.abs(factors) * peaks * falloff, at.size)
        return Influence(plain.points, of, largest.astype(np.float64))

    def _linearised(self, at: FloatArray) -> Images:
        """How the density at each point answers to the plain one: its images come first."""
        places, owners, factors = self._images(at, self.reach)
        return places, owners, np.abs(factors)

    @cached_property
    def _folded_knots(self) -> FloatArray:
        """Where the plain knots land, before any warp, and the ends that they pass."""
        knots, low, high = self.plain.knots, self.low, self.high
        found = [knots.clip(low, high)]
        beyond = knots[(knots < low) | (knots > high)]
        beyond = beyond[(low - beyond <= self.reach * 1.01) & (beyond - high <= self.reach * 1.01)]
        while beyond.size:
            end, other = np.where(beyond < low, [[low], [high]], [[high], [low]])
            beyond = end - (beyond - end) if self.mirrored else other + (beyond - end)
            inside = (low <= beyond) & (beyond <= high)
            found.append(beyond[inside])
            beyond = beyond[~inside]
        return np.unique(np.concatenate(found))

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """What `_below` counts at the lower end and `_above` at the upper, where 0 is right."""
        low, high = (self._images(np.array([end]), self.reach) for end in (self.low, self.high))
        return self._below(1, *low).item(), self._above(1, *high).item()

    def _copies(self, reach: float) -> int:
        """The most places that one point has."""
        return 3 + 2 * int(1.001 * reach / (self.high - self.low) if reach < math.inf else 1)

    def _images(
        self, y: FloatArray, reach: float, warps: tuple[Warp, Warp] | None = None
    ) -> Images:
        shape = self.low, self.high, warps or self.warps, self.mirrored
        return folds.images(frozen(y), *shape, reach, self._copies(reach))

    def _over_images(
        self,
        total: Callable[[int, FloatArray, IntArray, FloatArray], FloatArray],
        y: FloatArray,
        reach: float,
    ) -> FloatArray:
        if y.size <= (most := _MOST_IMAGES // self._copies(reach) + 1):
            return total(y.size, *self._images(y, reach))
        parts = blocks(slice(0, y.size), most)
        return np.concatenate([self._over_images(total, y[part], reach) for part in parts])

    def _heights(self, n: int, z: FloatArray, owners: IntArray, factors: FloatArray) -> FloatArray:
        heights, out = self.plain.rough_pdf(z), np.empty(n)
        if folds.add_up(heights, owners, factors, out) * self.bw < FAINT:
            faint = (heights[:n] * self.bw < FAINT)[owners]
            heights[faint] = self.plain.pdf(z[faint])
            folds.add_up(heights, owners, factors, out)
        return out

    def _log_heights(
        self, n: int, z: FloatArray, owners: IntArray, factors: FloatArray
    ) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = self.plain.logpdf(z) + np.log(np.abs(factors))
            np.logaddexp.at(logs, owners[n:], logs[n:].copy())
        return logs[:n]

    def _below(self, n: int, z: FloatArray, owners: IntArray, factors: FloatArray) -> FloatArray:
        return self.plain.cdf(z[:n]) + self._spilled(n, z[n:], owners[n:], factors[n:])

    def _above(self, n: int, z: FloatArray, owners: IntArray, factors: FloatArray) -> FloatArray:
        return self.plain.sf(z[:n]) - self._spilled(n, z[n:], owners[n:], factors[n:])

    def _spilled(self, n: int, z: FloatArray, owners: IntArray, factors: FloatArray) -> FloatArray:
        """What the images add to the cdf, less a constant: the small mass beyond each."""
        masses, left = np.empty(z.size), z <= self.low
        masses[left], masses[~left] = self.plain.cdf(z[left]), -self.plain.sf(z[~left])
        return np.bincount(owners, masses * np.sign(factors), n).astype(np.float64, copy=False)


class Wrapped(Folded):
    """The sum on a circle, cut at 0."""

    mirrored = False

    def extent(self, cut: float) -> tuple[float, float]:
        return self.support

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    @cached_property
    def knots(self) -> FloatArray:
        return np.union1d(self._folded_knots, self.support)
