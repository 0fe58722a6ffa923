"""scikit-learn's `KernelDensity` on parzen's engine. Needs the extra `sklearn`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils.typedefs import FloatArray
from parzen.estimate.density import density
from parzen.joint.delegated import gaussian_logpdf, worthwhile
from parzen.joint.density import JointDensity
from parzen.kde.density import Density

try:
    from sklearn import neighbors
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("parzen.sklearn needs scikit-learn, which is the extra `sklearn`.") from error


__all__ = ["KernelDensity"]

_KERNELS = {
    "gaussian": "gaussian",
    "tophat": "rectangular",
    "epanechnikov": "epanechnikov",
    "linear": "triangular",
    "cosine": "optcosine",
}


class KernelDensity(neighbors.KernelDensity):  # type: ignore[misc]
    """`sklearn.neighbors.KernelDensity`, with faster `score_samples` and `score`.

    parzen's engine takes the Euclidean metric with the Gaussian kernel, and with one feature every
    kernel but the exponential. All else is inherited from scikit-learn.

    Parameters
    ----------
    bandwidth : float or {"scott", "silverman"}
        The Gaussian's standard deviation, or another kernel's half-width: parzen's `h`. The two
        rules ignore the data's spread, so standardise first.
    kernel : {"gaussian", "tophat", "epanechnikov", "exponential", "linear", "cosine"}
        As in scikit-learn.
    metric, metric_params, algorithm, atol, rtol, breadth_first, leaf_size : optional
        As in scikit-learn. The last five matter only where its trees do the work.

    Attributes
    ----------
    density_ : Density or JointDensity
        The same estimate as parzen's own, with `plot` and the rest, if its engine takes it.

    Examples
    --------
    >>> KernelDensity().fit([[0.0], [1.0]]).score_samples([[0.5]]).round(4)
    array([-1.0439])
    """

    @property
    def density_(self) -> Density | JointDensity:
        check_is_fitted(self)
        if not self._on_engine():
            raise AttributeError("density_ needs a kernel and a metric that parzen's engine takes.")
        rows, weights = self._fitted()
        if self.kernel == "gaussian":
            return density(rows, self.bandwidth_, weights=weights)
        return density(rows, h=self.bandwidth_, kernel=_KERNELS[self.kernel], weights=weights)

    def score_samples(self, X: ArrayLike) -> FloatArray:
        """The logarithm of the density at each row of `X`."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        rows, weights = self._fitted()
        if not (self._on_engine() and worthwhile(len(rows), *points.shape)):
            return np.asarray(super().score_samples(X))
        if self.kernel == "gaussian":
            return gaussian_logpdf(rows, weights, self.bandwidth_ * np.eye(rows.shape[1]), points)
        return np.ravel(self.density_.logpdf(points))

    def sample(self, n_samples: int = 1, random_state: Any = None) -> FloatArray:
        """Draw `n_samples` rows from `random_state`, as scikit-learn does where it can."""
        check_is_fitted(self)
        if self.kernel in ("gaussian", "tophat") or not self._on_engine():
            return np.asarray(super().sample(n_samples, random_state))
        seed = check_random_state(random_state).randint(2**31)
        return np.reshape(self.density_.sample(n_samples, seed), (n_samples, 1))

    def _fitted(self) -> tuple[FloatArray, FloatArray | None]:
        weights = self.tree_.sample_weight
        return np.asarray(self.tree_.data), None if weights is None else np.asarray(weights)

    def _on_engine(self) -> bool:
        kernels = _KERNELS if self.n_features_in_ == 1 else ["gaussian"]
        return self.metric in ("euclidean", "l2") and self.kernel in kernels
