"""A smooth estimate as users hold it: the public face of a `Smoother`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen.distribution import shape
from parzen.distribution.contract import Distribution
from parzen.distribution.quantiles import Inverse
from parzen.distribution.smoother import Smoother, within

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray

MAX_GRID_POINTS = 100_000_000


class Estimate(Distribution):
    """A density that was estimated with no family assumed."""

    _smoother: Smoother

    def __init__(self, smoother: Smoother, **attributes: object) -> None:
        vars(self).update(attributes, _smoother=smoother)

    def grid(
        self, n: int = 512, *, range: tuple[float, float] | None = None, cut: float = 3
    ) -> tuple[FloatArray, FloatArray]:
        """The density at `n` even points, as `(points, values)`.

        As in R, the points run from `cut` bandwidths below the data to as far above, unless
        `range` gives the ends. The values are exact, but an even grid can step over a peak
        when there are outliers. `curve` cannot.
        """
        n = checks.whole(n, "n", 2, MAX_GRID_POINTS)
        if range is not None:
            low, high = checks.interval(range, "range")
        else:
            low, high = self._smoother.extent(checks.cut(cut))
        points = np.arange(n, dtype=np.float64)
        points *= (high - low) / (n - 1)
        points += low
        points[-1] = high
        return points, self._smoother.pdf(points)

    def curve(self) -> tuple[FloatArray, FloatArray]:
        """`(points, values)` placed so that straight lines between them show the true shape.

        The area under the lines is 1 ± 0.001 whatever the outliers, less any bump so far from
        zero that float64 cannot resolve it.
        """
        return shape.outline(self._smoother, self._resolved_knots)

    def modes(self) -> FloatArray:
        """The positions of all the peaks, highest first. A lone outlier makes a low one."""
        return shape.modes(self._smoother, self._resolved_knots)

    def hdr(self, mass: float) -> FloatArray:
        """The highest-density region: the shortest set of intervals that holds `mass`.

        Returns one row `(low, high)` for each interval, from left to right.
        """
        mass = checks.share(mass, "mass")
        return shape.highest_density(self._smoother, self._resolved_knots, mass)

    def mean(self) -> float:
        return self._smoother.moments[0]

    def var(self) -> float:
        return self._smoother.moments[1] * self._smoother.moments[1]

    def support(self) -> tuple[float, float]:
        return self._smoother.support

    def _pdf(self, x: FloatArray) -> FloatArray:
        return self._smoother.pdf(x)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        return self._smoother.logpdf(x)

    def _cdf(self, x: FloatArray) -> FloatArray:
        return self._smoother.cdf(x)

    def _sf(self, x: FloatArray) -> FloatArray:
        return self._smoother.sf(x)

    def _ppf(self, p: FloatArray) -> FloatArray:
        return self._inverse(p)

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        draws = self._smoother.draw(count, rng)
        return super()._draw(count, rng) if draws is None else draws

    def _tail_mean(self, p: float) -> float:
        return self._inverse.tail_mean(p)

    def _curve(self, low: float, high: float) -> tuple[FloatArray, FloatArray]:
        # Closer than `curve` needs, because a log axis magnifies the faint parts.
        knots = self._resolved_knots[within(self._resolved_knots, low, high)]
        knots = shape.subdivide(knots, 4) if knots.size < 2000 else knots
        return shape.outline(self._smoother, np.union1d(knots, np.linspace(low, high, 400)))

    @cached_property
    def _inverse(self) -> Inverse:
        return Inverse(self._smoother)

    @cached_property
    def _resolved_knots(self) -> FloatArray:
        return self._smoother.knots
