"""The kernel density estimate that users hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen.distribution.contract import elementwise
from parzen.distribution.estimate import Estimate
from parzen.kde import bands, overlays

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray, IntArray, Seed
    from parzen.kde.influence import Influence, KernelSmoother

MAX_BAND_VALUES = 50_000_000  # Resamples × points, for a simultaneous band.


class Density(Estimate):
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
    bounds, transform, adaptive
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

    def plot(
        self,
        ax: Axes | None = None,
        *,
        band: bool | float | Literal["pointwise", "simultaneous"] = False,
        hdr: float | None = None,
        modes: bool = False,
        kernels: bool = False,
        **options: Any,
    ) -> Axes:
        """Draw the density, over whatever the Axes already shows, and return the Axes.

        Parameters
        ----------
        ax : Axes, optional
        band : bool, float, "pointwise" or "simultaneous"
            Add a 95 % confidence band, or a pointwise one at the level given.
        hdr : float, optional
            Shade the highest-density region that holds this mass.
        modes : bool
            Mark the peaks.
        kernels : bool
            Draw each value's scaled kernel under their sum, for up to 200 values.
        **options
            `xlim`, `log`, `label` and line properties, as for `Distribution.plot`.
        """
        layers = overlays.chosen(self, self._smoother, band, hdr, modes, kernels)
        ax = super().plot(ax, **options)
        curve = ax.lines[-1]
        for draw in layers:
            overlays.draw_within_view(ax, curve, draw)
        return ax

    @property
    def label(self) -> str:
        kinds = [
            self.adaptive and "adaptive",
            self.bounds and "bounded",
            self.transform and f"{self.transform} scale",
        ]
        size = f"h = {self.h:.3g}" if self._given_as_h else f"bw = {self.bw:.3g}"
        if self.rule:
            size += f" ({self.rule}{'' if self.adjust == 1 else f' × {self.adjust:.3g}'})"
        return ", ".join([f"{self.kernel.capitalize()} KDE", *filter(None, kinds), size])  # type: ignore[list-item]

    def __repr__(self) -> str:
        extras = {key: getattr(self, key) for key in ("rule", "bounds", "transform", "adaptive")}
        rest = "".join(f", {key}={value!r}" for key, value in extras.items() if value)
        return f"Density(n={self.n}, kernel={self.kernel!r}, bw={self.bw:.6g}{rest})"

    def _facts(self) -> dict[str, str]:
        return {"n": f"{self.n:,}", "bw": f"{self.bw:.4g}"} | super()._facts()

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
