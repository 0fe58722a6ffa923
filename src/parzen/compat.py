"""SciPy's `gaussian_kde` on parzen's engine: change the import, and nothing else."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils import checks
from parzen._utils.threads import blocks
from parzen.joint.bandwidth import rule_of_thumb
from parzen.joint.density import joint_density
from parzen.sample.intake import row_weights

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray, Seed

    Method = str | float | Callable[["gaussian_kde"], float] | None

__all__ = ["gaussian_kde"]

_EXACT_TERMS = 20_000_000  # Rows × points that take a few hundredths of a second.
_BOX_POINTS = 1 << 19


class gaussian_kde:
    """A stand-in for `scipy.stats.gaussian_kde`, with its conventions.

    Up to 2e7 values × points, results equal SciPy's to rounding. Beyond that, one and two
    dimensions take parzen's fast path, within 1e-6 and 1e-4 of the peak.

    Parameters
    ----------
    dataset : array_like of shape (n,) or (d, n)
        Columns are observations, unlike everywhere else in parzen.
    bw_method : "scott", "silverman", float or callable, optional
        The `factor` by which the kernel is narrower than the data; or a function of this object
        that returns it.
    weights : array_like, optional

    Attributes
    ----------
    dataset : ndarray of shape (d, n)
    d, n : int
    weights : ndarray
        They add up to 1.
    neff : float
        Kish's effective sample size.
    factor : float
    covariance, inv_cov, cho_cov : ndarray
        The kernel's covariance, its inverse and its Cholesky factor.
    log_det : float
        Of 2π times the covariance.
    """

    def __init__(
        self, dataset: ArrayLike, bw_method: Method = None, weights: ArrayLike | None = None
    ) -> None:
        self.dataset = np.array(checks.real_array(dataset, "dataset"), ndmin=2)
        if self.dataset.ndim != 2 or self.dataset.shape[1] < max(len(self.dataset), 2):
            raise ValueError(
                f"dataset has shape {self.dataset.shape}, but needs one row for each dimension "
                "and more observations than dimensions. If rows are observations, pass dataset.T."
            )
        if not np.isfinite(self.dataset).all():
            raise ValueError("dataset holds NaN or infinity. Remove those observations.")
        self.d, self.n = self.dataset.shape
        self._given = row_weights(weights, None, self.n)
        self.weights = np.ones(self.n) if self._given is None else self._given / self._given.max()
        self.weights /= self.weights.sum()
        self.neff = 1 / np.sum(self.weights**2)
        self.set_bandwidth(bw_method)

    def scotts_factor(self) -> float:
        """neff^(−1/(d + 4))."""
        return rule_of_thumb("scott", self.neff, self.d)

    def silverman_factor(self) -> float:
        """(neff·(d + 2)/4)^(−1/(d + 4))."""
        return rule_of_thumb("silverman", self.neff, self.d)

    def covariance_factor(self) -> float:
        """The factor that `bw_method` chooses. A subclass may override it."""
        return self.scotts_factor()

    def set_bandwidth(self, bw_method: Method = None) -> None:
        """Choose the factor anew. None keeps the present method."""
        rule: Callable[[], float] | None = None
        if isinstance(bw_method, str):
            scott = checks.choice(bw_method, "bw_method", ("scott", "silverman")) == "scott"
            rule = self.scotts_factor if scott else self.silverman_factor
        elif callable(bw_method) or isinstance(bw_method, numbers.Real):
            self._bw_method, rule = bw_method, self._chosen_factor
        elif bw_method is not None:
            raise ValueError('bw_method must be "scott", "silverman", a number or a function.')
        if rule is not None:
            vars(self)["covariance_factor"] = rule
        self._compute_covariance()

    def _chosen_factor(self) -> float:
        return self._bw_method(self) if callable(self._bw_method) else float(self._bw_method)

    def _compute_covariance(self) -> None:
        # Private in SciPy too, but widely called after assigning to `covariance_factor`.
        self.factor = checks.positive(self.covariance_factor(), "The bandwidth factor")
        weights = None if self._given is None else self.weights
        self.covariance = np.atleast_2d(np.cov(self.dataset, aweights=weights)) * self.factor**2
        try:
            self._estimates = {False: self._widened(0.0, exact=False)}
        except ValueError:
            raise np.linalg.LinAlgError(
                "The dataset's covariance matrix is singular or not finite: a dimension is "
                "constant, or follows from the others. Leave it out."
            ) from None
        self.cho_cov = np.linalg.cholesky(self.covariance)
        self.log_det = 2 * np.log(self.cho_cov.diagonal() * math.sqrt(2 * math.pi)).sum()

    @property
    def inv_cov(self) -> FloatArray:
        return np.asarray(np.linalg.inv(self.covariance), np.float64)

    def evaluate(self, points: ArrayLike) -> FloatArray:
        """The density at the columns of `points`, of shape (d, m), or at one point."""
        return np.exp(self.logpdf(points))

    __call__ = evaluate

    def pdf(self, x: ArrayLike) -> FloatArray:
        """The same as `evaluate`."""
        return self.evaluate(x)

    def logpdf(self, x: ArrayLike) -> FloatArray:
        """The logarithm of `evaluate`, finite however far from the data."""
        points = np.atleast_2d(checks.real_array(x, "points"))
        if points.shape == (1, self.d):
            points = points.T
        if points.ndim != 2 or len(points) != self.d:
            raise ValueError(f"points has shape {points.shape}, but must have {self.d} rows.")
        if (exact := self._affordable(points.shape[1])) not in self._estimates:
            self._estimates[exact] = self._widened(0.0, exact)
        return np.ravel(self._estimates[exact].logpdf(points.T))

    def integrate_gaussian(self, mean: ArrayLike, cov: ArrayLike) -> float:
        """The integral of the estimate times a normal density."""
        centre, spread = np.atleast_1d(np.squeeze(mean)), np.atleast_2d(cov)
        if centre.shape != (self.d,) or spread.shape != (self.d, self.d):
            raise ValueError(f"mean must have {self.d} values, and cov be {self.d} × {self.d}.")
        return float(self._widened(spread, exact=True).pdf(centre))

    def integrate_kde(self, other: gaussian_kde) -> float:
        """The integral of the product of two estimates."""
        if other.d != self.d:
            raise ValueError(f"The estimates have {self.d} and {other.d} dimensions.")
        both = self._widened(other.covariance, self._affordable(other.n))
        return float(np.exp(both.logpdf(other.dataset.T)).ravel() @ other.weights)

    def integrate_box_1d(self, low: float, high: float) -> float:
        """The probability from `low` to `high`, in one dimension."""
        from scipy.special import ndtr

        if self.d != 1:
            raise ValueError("integrate_box_1d is for one dimension. Use integrate_box.")
        a, b = ((end - self.dataset[0]) / self.cho_cov[0, 0] for end in (low, high))
        side = np.where(a > 0, -1, 1)  # The nearer tail keeps small probabilities precise.
        return float(side * (ndtr(side * b) - ndtr(side * a)) @ self.weights)

    def integrate_box(
        self,
        low_bounds: ArrayLike,
        high_bounds: ArrayLike,
        maxpts: int | None = None,
        *,
        rng: Seed = None,
    ) -> float:
        """The probability of a box, from about `maxpts` quasi-random points; by default to 1e-5.

        Genz (1992), Numerical computation of multivariate normal probabilities, J. Comput.
        Graph. Statist. 1(2): each coordinate in turn is drawn within its bounds, given the rest.
        """
        from scipy.special import ndtr, ndtri

        box = np.array([np.broadcast_to(ends, self.d) for ends in (low_bounds, high_bounds)], float)
        if self.d == 1:
            return self.integrate_box_1d(*box[:, 0])
        each = max(checks.whole(maxpts or _BOX_POINTS, "maxpts", 1, 1e8) // self.n, 16)
        generator, total = np.random.default_rng(rng), 0.0
        strides = np.r_[1 / each, 2 ** (np.arange(1, self.d) / self.d)]
        for rows in blocks(slice(0, self.n), max(_BOX_POINTS // each // self.d, 1)):
            mass, draws = self.weights[rows, None] / each, []  # type: ignore[var-annotated]
            for k, row in enumerate(self.cho_cov):
                centre = self.dataset[k, rows, None] + sum(map(np.multiply, row, draws))
                below, above = (ndtr((end - centre) / row[k]) for end in box[:, k])
                mass = mass * (above - below)
                if k < self.d - 1:
                    turns = generator.random((len(mass), 1)) + strides[k] * np.arange(each)
                    draws.append(ndtri(below + abs(2 * (turns % 1) - 1) * (above - below)))
                    draws[k].clip(-40, 40, out=draws[k])
            total += mass.sum()
        return total

    def resample(self, size: int | None = None, seed: Any = None) -> FloatArray:
        """Draw an array of shape (d, `size`), by default `neff`. A seed gives SciPy's draws."""
        size = int(self.neff) if size is None else size
        source: Any = np.random if seed is None else seed
        if not hasattr(source, "choice"):
            source = np.random.RandomState(seed)
        noise = source.multivariate_normal(np.zeros(self.d), self.covariance, size)
        return np.asarray(self.dataset[:, source.choice(self.n, size, p=self.weights)] + noise.T)

    def marginal(self, dimensions: ArrayLike) -> gaussian_kde:
        """The estimate of some of the dimensions, with the same factor."""
        kept = np.atleast_1d(dimensions)
        valid = kept.dtype.kind in "iu" and ((kept >= -self.d) & (kept < self.d)).all()
        if not valid or np.unique(kept % self.d).size < kept.size:
            raise ValueError(f"dimensions must be distinct integers from 0 to {self.d - 1}.")
        return gaussian_kde(self.dataset[kept], self.covariance_factor(), self.weights)

    def _affordable(self, points: int) -> bool:
        return bool(self.d <= 2 and self.n * points <= _EXACT_TERMS)  # Beyond two, all is exact.

    def _widened(self, extra: Any, exact: bool) -> Any:
        weights = None if self._given is None else self.weights
        both = joint_density(self.dataset.T, self.covariance + extra, weights=weights, exact=exact)
        return both.marginal(0) if self.d == 1 and not exact else both
