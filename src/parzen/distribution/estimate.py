"""A smooth estimate as users hold it: the public face of a `Smoother`."""

from typing import Any

import numpy as np

from parzen._engine.panels import even_points
from parzen._utils import checks
from parzen._utils.errors import InputError
from parzen._utils.frames import as_frame
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.distribution import shape
from parzen.distribution.contract import Distribution
from parzen.distribution.pictures import EstimatePictures
from parzen.distribution.quantiles import Inverse
from parzen.distribution.smoother import Smoother, within
from parzen.distribution.tabulated import resolved

MAX_GRID_POINTS = 100_000_000


class Estimate(EstimatePictures, Distribution):
    """A density that was estimated with no family assumed."""

    _smoother: Smoother
    _library: str | None = None  # Whose series the data came in.
    period: float | None = None
    """The length of the circle that the values lie on, or None on a line."""

    def __init__(self, smoother: Smoother, **attributes: object) -> None:
        vars(self).update(attributes, _smoother=smoother)

    def grid(
        self, n: int = 512, *, range: tuple[float, float] | None = None, cut: float = 3
    ) -> tuple[FloatArray, FloatArray]:
        """The density at `n` even points, as `(points, values)`.

        The values are exact, but an even grid can step over a peak when there are outliers.
        `curve` cannot.

        Parameters
        ----------
        n : int
            The number of points.
        range : (float, float), optional
            The first and the last point.
        cut : float
            Without `range`, the points run this many bandwidths past the data, as in R.
        """
        n = checks.whole(n, "n", 2, MAX_GRID_POINTS)
        if range is not None:
            low, high = checks.interval(range, "range")
        else:
            low, high = self._smoother.extent(checks.cut(cut))
        points = even_points(low, high, n)
        return points, self._pdf(points)

    def curve(self) -> tuple[FloatArray, FloatArray]:
        """`(points, values)` placed so that straight lines between them show the true shape.

        The area under the lines is 1 ± 0.001 whatever the outliers, less any bump so far from
        zero that float64 cannot resolve it.
        """
        return shape.outline(self._pdf, self._resolved_knots)

    def to_frame(self, n: int = 512, *, range: tuple[float, float] | None = None) -> Any:
        """The density as a table, for Altair, Plotly and the like.

        Its columns are the values' own name (or "value") and "density".

        Parameters
        ----------
        n : int
            The most rows.
        range : (float, float), optional
            The ends of an even grid. By default the points are those of `grid`, except that they
            crowd together where even points would step over a peak.

        Returns
        -------
        data frame
            Of the library that the data came from; or else of pandas, Polars or Arrow, whichever
            is installed first in that order.

        Examples
        --------
        >>> import parzen as pz
        >>> pz.density([1, 2, 4]).to_frame().shape
        (512, 2)
        """
        points, values = self.grid(n, range=range)
        if range is None:
            points, (values,) = resolved(points, values[None], [self])
        return as_frame([(self.name or "value", points), ("density", values)], self._library)

    def modes(self, prominence: float = 0.0) -> FloatArray:
        """The positions of the peaks, highest first.

        Parameters
        ----------
        prominence : float
            Keep only peaks that stand this far above the valley that parts them from a higher
            one, as a share of the highest peak: 0.05, say. With 0, a lone outlier makes a peak.
        """
        if not 0 <= (prominence := checks.number(prominence, "prominence")) <= 1:
            rule = f"is a share of the highest peak, from 0 to 1, not {prominence:g}."
            raise InputError.about("prominence", rule)
        return self._modes(prominence)

    def hdr(self, mass: float) -> FloatArray:
        """The highest-density region: the shortest set of intervals that holds `mass`.

        Parameters
        ----------
        mass : float
            A probability, such as 0.9.

        Returns
        -------
        ndarray
            One row `(low, high)` for each interval, from left to right.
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

    def _tail_mean(self, p: float, upper: bool) -> float:
        return self._inverse.tail_mean(p, upper)

    def _modes(self, prominence: float) -> FloatArray:
        return shape.modes(self._pdf, self._resolved_knots, prominence)

    def _curve(self, low: float, high: float) -> tuple[FloatArray, FloatArray]:
        # Closer than `curve` needs, because a log axis magnifies the faint parts.
        knots = self._resolved_knots[within(self._resolved_knots, low, high)]
        knots = shape.subdivide(knots, 4) if knots.size < 2000 else knots
        return shape.outline(self._pdf, np.union1d(knots, np.linspace(low, high, 400)))

    @cached_property
    def _inverse(self) -> Inverse:
        return Inverse(self._smoother)

    @cached_property
    def _resolved_knots(self) -> FloatArray:
        return self._smoother.knots
