"""A density that stays within bounds, with no bias where the true one is flat or sloping.

Mirroring the kernels at a bound (Schuster 1985) keeps each value's mass by that value, but
flattens a slope there. So the axis is warped near the bound, by just enough to restore the slope:
with R the mirrored estimate and g the warp, the cdf is R's at g(y), and the density R(g(y))·g′(y).
A warp cannot add or lose mass, and this one moves none by as much as a bandwidth.

Schuster, E. F. (1985). Incorporating support constraints into nonparametric estimators of
densities. Commun. Statist. Theory Methods 14(5), 1123–1136.
"""

import math
from functools import cache

import numpy as np

from parzen._engine.folds import NO_WARP, Warp
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.kde.folded import Folded, Images, Plain
from parzen.kde.kernels import Kernel

# In bandwidths. A mirror's bias at a distance d from it is close to (1 − d/_FADING)⁴ of its own.
_FADING = 3.15
_MARGIN = 12.0  # In bandwidths. From here on the estimate is the plain sum.
_PILE = 0.5  # The fall that the Gaussian kernel makes by itself, from values right at the bound.
_EMPTY = -1.2  # The log slope of the warp where the density rises from zero at the bound.


class Bounded(Folded):
    mirrored = True

    def __init__(self, plain: Plain, low: float, high: float) -> None:
        super().__init__(plain, low, high)
        inward = min(self.bw, (high - low) / 2)
        # An infinite end needs no probes, and is given those of the other.
        lower, upper = [low, low + inward], [high, high - inward]
        self.probes = np.array(
            (lower if low > -math.inf else upper) + (upper if high < math.inf else lower)
        )
        self.levels: list[float] = self.pdf(self.probes).tolist()  # Mirrored, and not yet warped.
        self.warps = (
            self._warp(*self.levels[:2]) if low > -math.inf else NO_WARP,
            self._warp(*self.levels[2:]) if high < math.inf else NO_WARP,
        )

    def _warp(self, at_bound: float, inside: float) -> Warp:
        """The warp at one end, from the mirrored estimate there and a bandwidth further in."""
        if not at_bound > 0:
            return NO_WARP
        fall = -math.log(max(inside / at_bound, math.exp(-_PILE)))
        # The cube leaves a gentle slope alone, and follows a pole or a zero more closely.
        log_slope = min(_bias_per_fall(self.plain.kernel) * fall + 3 * fall**3, 1.5)
        if log_slope < _EMPTY:  # The data keeps away from this bound, and there is less to mend.
            log_slope = _EMPTY * math.exp(-((log_slope - _EMPTY) ** 2) / 8)
        slope, length = math.exp(log_slope), self.high - self.low
        # The steeper the warp, the shorter, so that a pile at the bound moves nothing far from it.
        fading = min(_FADING * self.bw / max(slope, 1), 1.2 * length)
        return slope - 1, fading, min(_MARGIN * self.bw * min(slope, 1 / slope), length)

    def extent(self, cut: float) -> tuple[float, float]:
        low, high = self.plain.extent(cut)
        return max(low, self.low), min(high, self.high)

    @cached_property
    def support(self) -> tuple[float, float]:
        low, high = self._unwarped(np.clip(self.plain.support, self.low, self.high)).tolist()
        return low, high

    @cached_property
    def knots(self) -> FloatArray:
        knots = self._unwarped(self._folded_knots)
        bends = [
            end + inward * np.append(np.linspace(0, min(fading, margin), 7), margin)
            for end, inward, (_, fading, margin) in zip(
                (self.low, self.high), (1, -1), self.warps, strict=True
            )
        ]
        return np.union1d(knots, np.clip(bends, knots[0], knots[-1]))

    def _unwarped(self, targets: FloatArray) -> FloatArray:
        """The points that the warp takes to `targets`."""
        (_, _, lower), (_, _, upper) = self.warps
        points = targets.copy()
        near = (self.low < targets) & (targets < self.high)
        near &= (targets < self.low + lower) | (targets > self.high - upper)
        wanted = y = targets[near]
        for _ in range(12):  # Newton's method.
            places, _, slopes = self._images(y, 0.0)
            y = (y - (places - wanted) / slopes).clip(self.low, self.high)
        points[near] = y
        return points

    def _linearised(self, at: FloatArray) -> Images:
        """The warps vary with the sample too, through the probes."""
        terms, heights, step = [super()._linearised(at)], self.pdf(at), 1e-4
        for side in (0, 1):
            if self.warps[side] == NO_WARP:
                continue
            ends = slice(2 * side, 2 * side + 2)
            at_bound, inside = self.levels[ends]
            nudged = self._warp(at_bound * (1 + step), inside)
            warps = (self.warps[0], nudged) if side else (nudged, self.warps[1])
            change = (self._heights(at.size, *self._images(at, self.reach, warps)) - heights) / step
            moved = change.nonzero()[0]
            places, probe, _ = self._images(self.probes[ends], self.reach, (NO_WARP, NO_WARP))
            factors = np.outer(np.array([1 / at_bound, -1 / (inside or 1)])[probe], change[moved])
            terms.append((places.repeat(moved.size), np.tile(moved, places.size), factors.ravel()))
        places, owners, factors = map(np.concatenate, zip(*terms, strict=True))
        return places, owners, factors


@cache
def _bias_per_fall(kernel: Kernel) -> float:
    """On a slope, the mirrored estimate's bias at the bound over its fall in one bandwidth.

    With U drawn from the kernel and s its standard deviation, that is E|U| / (E|U + s| − E|U|).
    """
    u = np.linspace(-1, 1, 2001) * min(kernel.radius, 8)
    centred, shifted = (np.abs(u + s) @ kernel.pdf(u) for s in (0, math.sqrt(kernel.variance)))
    return float(centred / (shifted - centred))
