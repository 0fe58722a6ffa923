"""What an estimate must supply. Quantiles, curves, modes and regions follow from it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache

import numpy as np

from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray

MAX_BUMPS = 500_000  # Five times what 1e9 Cauchy values make at the default bandwidth.


class Smoother(ABC):
    """A density on flat float64 arrays, which may hold NaN and infinities."""

    @abstractmethod
    def pdf(self, y: FloatArray) -> FloatArray: ...

    @abstractmethod
    def cdf(self, y: FloatArray) -> FloatArray: ...

    @abstractmethod
    def sf(self, y: FloatArray) -> FloatArray: ...

    def logpdf(self, y: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            return np.log(self.pdf(y))

    def draw(self, count: int, rng: np.random.Generator) -> FloatArray | None:
        """Random values, if there is a quicker way than inverting the cdf."""
        return None

    @abstractmethod
    def extent(self, cut: float) -> tuple[float, float]:
        """The data's range and `cut` bandwidths more on each side, as far as there is room."""

    @property
    @abstractmethod
    def support(self) -> tuple[float, float]: ...

    @cached_property
    @abstractmethod
    def knots(self) -> FloatArray:
        """Points, in order, that span all the mass, with no feature hidden between two."""

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation."""
        return self.moments_of(lambda y: y)

    def moments_of(self, function: Callable[[FloatArray], FloatArray]) -> tuple[float, float]:
        """The mean and the standard deviation of a smooth function of the variable."""
        # A function that grows fast, such as exp, draws on the far end of the upper tail.
        knots = np.union1d(self.knots, np.linspace(self.knots[-2], self.knots[-1], 64))
        nodes, weights = quadrature(knots)
        shares = weights * self.pdf(nodes.ravel()).reshape(nodes.shape)
        # The cdf knows each piece's mass even where floats are too sparse to integrate it.
        sparse = np.diff(knots) < 1e6 * np.spacing(np.abs(knots[1:]))
        shares[sparse] = np.diff(self.cdf(knots))[sparse, None] / nodes.shape[1]
        values, shares = function(nodes[shares > 0]), shares[shares > 0] / shares.sum()
        mean = values[0] + shares @ (values - values[0])
        distances = np.sqrt(shares) * np.abs(values - mean)
        unit = distances.max() or 1.0
        return float(mean), float(unit * np.linalg.norm(distances / unit))


def quadrature(knots: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Gauss–Legendre nodes and weights, a row for each interval between the knots."""
    (nodes, weights), widths = _legendre(), np.diff(knots)[:, None]
    return knots[:-1, None] + widths * nodes, widths * weights


@cache
def _legendre() -> tuple[FloatArray, FloatArray]:
    nodes, weights = np.polynomial.legendre.leggauss(6)
    return (nodes + 1) / 2, weights / 2


def knots_near(anchors: FloatArray, step: float, reach: float, end: float) -> FloatArray:
    """Points at most `step` apart within `reach` of sorted anchors, and none in the gaps.

    A last point at the distance `end`, where the kernel is exactly zero, closes each stretch.
    """
    gaps = np.flatnonzero(np.diff(anchors) > 2 * reach)
    firsts, lasts = anchors[np.r_[0, gaps + 1]], anchors[np.r_[gaps, -1]]
    lengths = lasts - firsts + 2 * reach
    steps = np.ceil(lengths / step).astype(np.intp)
    if (span := steps.sum() * step / (2 * reach)) > MAX_BUMPS:
        raise ValueError(
            f"The bandwidth is so small that the estimate falls apart into about {span:,.0f} "
            f"bumps, above the limit of {MAX_BUMPS:,} for curves and quantiles. Use a larger one."
        )
    stretch = np.repeat(np.arange(steps.size), steps + 1)
    place = np.arange(stretch.size) - (np.cumsum(steps + 1) - steps - 1)[stretch]
    points = firsts[stretch] + (place * (lengths / steps)[stretch] - reach)
    ends = np.nextafter(firsts - end, -math.inf), np.nextafter(lasts + end, math.inf)
    return np.unique(np.concatenate([points, *ends]))


def shares_below_and_above(weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The share of the weight before each index, and from it on; each precise where small."""
    below, above = np.zeros(weights.size + 1), np.zeros(weights.size + 1)
    np.cumsum(weights, out=below[1:])
    np.cumsum(weights[::-1], out=above[-2::-1])
    return below / below[-1], above / above[0]


def clip_to_unit(probabilities: FloatArray) -> FloatArray:
    return probabilities.clip(0, 1, out=probabilities)


def within(points: FloatArray, low: float, high: float) -> slice:
    """The stretch of sorted points from `low` to `high`."""
    return slice(points.searchsorted(low), points.searchsorted(high, side="right"))
