"""The kernel density estimate that users hold."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray, IntArray, Seed
from parzen.distribution.circle import OnCircle
from parzen.distribution.contract import elementwise
from parzen.distribution.estimate import Estimate
from parzen.kde import bands
from parzen.kde.influence import Influence, KernelSmoother
from parzen.kde.pictures import DensityPictures

MAX_BAND_VALUES = 50_000_000  # Resamples × points, for a simultaneous band.


class Density(DensityPictures, Estimate):
    """A kernel density estimate. `parzen.density` makes one.

    Attributes
    ----------
    bw : float
        The kernel's standard deviation, after `adjust`, on the scale of the smoothing.
    h : float
        The textbook's scale: a compact kernel's half-width, or `bw` for the Gaussian.
    n : int
        The number of observations used.
    kernel : str
    rule : str or None
        The rule that chose the bandwidth, if one did.
    dropped : int
        The number of missing values left out.
    bounds : (float or None, float or None) or None
        The bounds in force, whether given or natural.
    period, transform, adaptive
        As given to `parzen.density`.
    """

    _smoother: KernelSmoother
    bw: float
    h: float
    n: int
    kernel: str
    rule: str | None = None
    adjust: float = 1.0
    bounds: tuple[float | None, float | None] | None = None
    transform: str | None = None
    adaptive: bool = False
    dropped: int = 0
    _weighted: bool = False
    _given_as_h: bool = False

    def standard_error(self, at: ArrayLike) -> Any:
        """The standard deviation of the estimate at each point, over samples like this one."""

        def errors(points: FloatArray) -> FloatArray:
            influence, _, places = self._influence(points)
            return bands.standard_error(influence)[places]

        return elementwise(errors, at, "at")

    def band(
        self,
        at: ArrayLike,
        level: float = 0.95,
        *,
        simultaneous: bool = False,
        resamples: int = 1000,
        rng: Seed = None,
    ) -> tuple[Any, Any]:
        """A confidence band, as `(lower, upper)` in the shape of `at`.

        It covers the smoothed density, which is what this estimate would be with endless data at
        the same bandwidth, and it assumes independent rows. Far from the data it runs from 0 to
        the density that a few unseen observations there would give.

        Parameters
        ----------
        at : array_like
        level : float
        simultaneous : bool
            Cover all the points together with probability `level`, not each by itself.
        resamples : int
        rng : int or Generator, optional
            A simultaneous band's width comes from resampling; a pointwise one needs none.
        """
        level, array = checks.share(level, "level"), checks.real_array(at, "at")
        resamples = checks.whole(resamples, "resamples", 1)
        influence, points, places = self._influence(array.astype(np.float64).ravel())
        tail = (1 - level) / 2
        if simultaneous:
            checks.whole(resamples * points.size, "resamples × points", 0, MAX_BAND_VALUES)
            tail = bands.simultaneous_tail(influence, level, resamples, np.random.default_rng(rng))
        lower, upper = bands.limits(influence, self._smoother.pdf(points), tail)
        return lower[places].reshape(array.shape)[()], upper[places].reshape(array.shape)[()]

    @property
    def label(self) -> str:
        kinds = [
            self.adaptive and "adaptive",
            self.bounds and _bounds_in_words(*self.bounds),
            self.period and f"period {self.period:g}",
            self.transform and f"{self.transform} scale",
        ]
        size = f"h = {self.h:.3g}" if self._given_as_h else f"bw = {self.bw:.3g}"
        if self.rule:
            size += f" ({self.rule}{'' if self.adjust == 1 else f' × {self.adjust:.3g}'})"
        return ", ".join([f"{self.kernel.capitalize()} KDE", *filter(None, kinds), size])  # type: ignore[list-item]

    def __repr__(self) -> str:
        keys = "rule", "bounds", "period", "transform", "adaptive"
        extras = {key: getattr(self, key) for key in keys}
        rest = "".join(f", {key}={value!r}" for key, value in extras.items() if value)
        return f"Density(n={self.n}, kernel={self.kernel!r}, bw={self.bw:.6g}{rest})"

    @cached_property
    def _resolved_knots(self) -> FloatArray:
        knots = self._smoother.knots
        if self.transform is None:
            knots = knots[np.spacing(np.abs(knots)) <= self.bw]
        if knots.size < 2:
            raise ValueError(
                f"The bandwidth {self.bw:g} is finer than float64 can resolve at these values. "
                "Subtract a typical value from the data, or use a larger bandwidth."
            )
        return knots

    def _influence(self, at: FloatArray) -> tuple[Influence, FloatArray, IntArray]:
        """The influence at the distinct points in order; those points; each one's place there."""
        if not np.isfinite(at).all():
            raise ValueError("at must hold finite points, but has NaN or infinity.")
        points, places = np.unique(at, return_inverse=True)
        return self._smoother.influence(points), points, places


class CircularDensity(OnCircle, Density):
    """A kernel density estimate on a circle."""

    def _influence(self, at: FloatArray) -> tuple[Influence, FloatArray, IntArray]:
        return super()._influence(self._wrapped(at))


def _bounds_in_words(low: float | None, high: float | None) -> str:
    return "bounded at " + " and ".join(f"{end:.4g}" for end in (low, high) if end is not None)
