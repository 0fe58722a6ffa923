"""The automatic estimate that users hold."""

from statistics import NormalDist
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.errors import InputError
from parzen._utils.typedefs import FloatArray, Seed
from parzen.distribution import shape
from parzen.distribution.circle import OnCircle
from parzen.distribution.contract import elementwise
from parzen.distribution.estimate import Estimate
from parzen.plot.chart import Axis
from parzen.plot.hidden import Past
from parzen.spline.groups import Binned
from parzen.spline.mixture import Mixture
from parzen.spline.pieces import Pieces


class SplineDensity(Estimate):
    """The automatic estimate of a density. `parzen.fit` makes one when no family is named.

    Attributes
    ----------
    n : int
        The number of observations used.
    step : float or None
        The step to which the values are rounded. Each stands for an interval of that width.
    atoms : dict
        Each value that holds a point mass, and its probability. `cdf`, `ppf`, `sample`, `hdr` and
        the moments include them, and `pdf` is the rest.
    bounds : (float or None, float or None) or None
        As given, or else the natural ones that the estimate keeps to.
    period : float or None
        The length of the circle that the values lie on.
    dropped : int
        The number of missing values left out.
    """

    _smoother: Pieces
    _mixture: Mixture
    _data: Binned
    _weighted: bool
    n: int
    step: float | None
    bounds: tuple[float | None, float | None] | None
    dropped: int

    @property
    def atoms(self) -> dict[float, float]:
        return dict(self._smoother.atoms)

    @overload
    def standard_error(self, at: float) -> float: ...
    @overload
    def standard_error(self, at: ArrayLike) -> FloatArray: ...
    def standard_error(self, at: ArrayLike) -> float | FloatArray:
        """The typical distance between the estimate and the true density.

        Parameters
        ----------
        at : array_like
            Finite points.
        """
        return elementwise(lambda x: self._relative_error(x) * self._pdf(x), at, "at")

    def band(
        self,
        at: ArrayLike,
        level: float = 0.95,
        *,
        simultaneous: bool = False,
        resamples: int = 1000,
        rng: Seed = None,
    ) -> tuple[FloatArray, FloatArray]:
        """A band for the true density, as `(lower, upper)` in the shape of `at`.

        It allows for the smoothing as well as the noise, and assumes independent rows. It holds
        its level on average over the points: less at a sharp peak, and more where all is smooth.

        Parameters
        ----------
        at : array_like
            Finite points.
        level : float
            The share of points to cover.
        simultaneous : bool
            Cover all the points together with probability `level`, not each by itself.
        resamples : int
        rng : int or Generator, optional
            Without effect, as nothing is resampled. They let one call serve a `Density` too.
        """
        level, array = checks.share(level, "level"), checks.real_array(at, "at")
        x = array.astype(np.float64).ravel()
        errors, chances = self._relative_error(x), 1.0
        if simultaneous and x.size > 1:
            # The worst point is where detail was smoothed away, which no spline's variance shows.
            # The allowance for it was set by simulation.
            size = sum(group.size for group in self._data.groups)
            errors = np.hypot(1.5 * errors, 0.55 / size**0.25)
            chances = min(x.size, max(6 * self._mixture.freedom, 1))
        half = -NormalDist().inv_cdf((1 - level) / 2 / chances) * errors / 2
        # As in the score interval of a Poisson count, which stays sensible where data is sparse.
        factor, estimate = (half + np.hypot(1, half)) ** 2, self._pdf(x)
        lower, upper = estimate / factor, estimate * factor
        return lower.reshape(array.shape)[()], upper.reshape(array.shape)[()]

    def hdr(self, mass: float) -> FloatArray:
        if not self.atoms:
            return super().hdr(mass)
        left, rows = checks.share(mass, "mass"), np.empty((0, 2))
        taken: list[float] = []  # An atom takes no room, so the shortest region starts with them.
        for value, share in sorted(self.atoms.items(), key=lambda atom: -atom[1]):
            if left > 0:
                taken, left = [*taken, value], left - share
        if left > 0:
            rest = self._smoother.without_atoms()
            rows = shape.highest_density(rest, rest.knots, left / (1 - sum(self.atoms.values())))
        apart = [[at, at] for at in taken if not ((rows[:, 0] <= at) & (at <= rows[:, 1])).any()]
        return np.array(sorted(rows.tolist() + apart))

    @property
    def label(self) -> str:
        return "Spline fit"

    def __repr__(self) -> str:
        extras = {key: getattr(self, key) for key in ("step", "bounds", "period")}
        text = "".join(f", {key}={value!r}" for key, value in extras.items() if value)
        atoms = ", ".join(f"{value:g}: {share:.3g}" for value, share in self.atoms.items())
        return f"SplineDensity(n={self.n}{text}{atoms and f', atoms={{{atoms}}}'})"

    def _ppf(self, p: FloatArray) -> FloatArray:
        return self._smoother.ppf(p)

    def _tail_mean(self, p: float, upper: bool) -> float:
        return self._smoother.tail_mean(p, upper)

    def _observed(self) -> tuple[FloatArray, FloatArray]:
        places, shares = self._data.points()
        places = np.append(places % self.period if self.period else places, list(self.atoms))
        order = places.argsort()
        shares = np.append(shares, list(self.atoms.values()))[order]
        return places[order], shares if self._weighted else shares * self.n

    def _unshown(self, axis: Axis, upper: bool) -> Past | None:
        past, (edges, shares, pilot, _) = super()._unshown(axis, upper), self._data
        edge = axis.span[upper]
        j = edges[1:-1].searchsorted(edge)
        is_whole = pilot.rows.sum() > 0.5 * shares.sum() * self.n
        if not past or is_whole or self.period or not shares[j]:
            return past
        # Each bin's count is exact. The curve says how the edge divides the one that it lies in.
        below = self._smoother.without_atoms().cdf(np.array([edges[j], edge, edges[j + 1]]))
        parts = np.diff(below) + 1e-300
        share = (shares[j + 1 :] if upper else shares[:j]).sum()
        share += shares[j] * parts[int(upper)] / parts.sum()
        share += sum(mass for at, mass in self.atoms.items() if (at > edge) == upper)
        return past._replace(share=share, rough=True)

    def _relative_error(self, x: FloatArray) -> FloatArray:
        if not np.isfinite(x).all():
            raise InputError.about("at", "must hold finite points.")
        nodes, errors = self._mixture.nodes, np.sqrt(self._mixture.variances)
        j = nodes[1:-1].searchsorted(x, "right")
        along = (x.clip(nodes[0], nodes[-1]) - nodes[j]) / (nodes[j + 1] - nodes[j])
        return np.asarray(errors[j] ** (1 - along) * errors[j + 1] ** along)


class CircularSplineDensity(OnCircle, SplineDensity):
    """The automatic estimate on a circle."""

    _cut: float  # Where the circle was opened for the fit.

    def _relative_error(self, x: FloatArray) -> FloatArray:
        return super()._relative_error(self._cut + self._wrapped(x - self._cut))
