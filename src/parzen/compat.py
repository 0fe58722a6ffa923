"""SciPy's `gaussian_kde` on parzen's engine: change the import, and nothing else."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from parzen._utils.typedefs import FloatArray
from parzen.joint.delegated import gaussian_logpdf, worthwhile

__all__ = ["gaussian_kde"]


class gaussian_kde(stats.gaussian_kde):
    """`scipy.stats.gaussian_kde`, with faster `evaluate`, `pdf`, `logpdf` and `integrate_kde`.

    Up to 2e7 values × points, results equal SciPy's to rounding. Beyond that they are within 1e-6
    of the peak in one dimension, and 1e-4 in more. All else is inherited from SciPy.

    Parameters
    ----------
    dataset : array_like of shape (n,) or (d, n)
        Columns are observations, unlike everywhere else in parzen.
    bw_method : "scott", "silverman", float or callable, optional
        The `factor` by which the kernel is narrower than the data; or a function of this object
        that returns it.
    weights : array_like of shape (n,), optional
        Relative weights.

    Examples
    --------
    >>> gaussian_kde([0.0, 1.0, 3.0])([1.0]).round(4)
    array([0.2149])
    """

    cho_cov: FloatArray

    def evaluate(self, points: ArrayLike) -> FloatArray:  # type: ignore[override]
        """The density at the columns of `points`, of shape (d, m), or at one point."""
        logs = self._fast_logpdf(points, self.cho_cov)
        return super().evaluate(points) if logs is None else np.exp(logs)  # type: ignore[arg-type]

    __call__ = evaluate  # type: ignore[assignment]

    def logpdf(self, x: ArrayLike) -> FloatArray:  # type: ignore[override]
        """The logarithm of the density at the columns of `x`, finite however far from the data."""
        logs = self._fast_logpdf(x, self.cho_cov)
        return super().logpdf(x) if logs is None else logs  # type: ignore[arg-type]

    def integrate_kde(self, other: stats.gaussian_kde) -> Any:
        """The integral of the product of this estimate and the `other`."""
        if other.d == self.d:
            factor = np.linalg.cholesky(np.asarray(self.covariance + other.covariance, np.float64))
            if (logs := self._fast_logpdf(other.dataset, factor)) is not None:
                return np.exp(logs) @ other.weights
        return super().integrate_kde(other)  # type: ignore[arg-type]

    def resample(self, size: int | None = None, seed: Any = None) -> Any:
        """Draw `size` columns, by default `neff` of them. A `seed` gives SciPy's draws."""
        # The sum behind `neff` can fall a shade short of a whole number.
        return super().resample(int(self.neff * (1 + 1e-9)) if size is None else size, seed)

    def marginal(self, dimensions: Any) -> gaussian_kde:
        """The estimate of some `dimensions`, with the same factor."""
        part = super().marginal(dimensions)
        return gaussian_kde(part.dataset, part.factor, part.weights)

    def __getstate__(self) -> dict[str, Any]:
        # SciPy keeps a number or a function as a lambda, which pickle refuses.
        return vars(self) | {"covariance_factor": partial(float, self.factor)}

    def _fast_logpdf(self, at: ArrayLike, factor: FloatArray) -> FloatArray | None:
        """None leaves the job to SciPy: it is small, in extended precision, or in error."""
        points = np.atleast_2d(at)
        if not (points.ndim == 2 and len(points) == self.d and self.factor > 0):
            return None
        if not worthwhile(self.n, points.shape[1], self.d):
            return None
        if np.result_type(points, self.covariance) != np.float64 or not np.isfinite(points).all():
            return None
        return gaussian_logpdf(self.dataset.T, self.weights, factor, points.T)
