"""scikit-learn's `KernelDensity` on parzen's engine. Needs the extra `sklearn`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from parzen._utils import checks
from parzen.estimate.density import density
from parzen.joint.bandwidth import rule_of_thumb

try:
    from sklearn.base import BaseEstimator, DensityMixin
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("parzen.sklearn needs scikit-learn, which is the extra `sklearn`.") from error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray

__all__ = ["KernelDensity"]

_KERNELS = {
    "gaussian": "gaussian",
    "tophat": "rectangular",
    "epanechnikov": "epanechnikov",
    "linear": "triangular",
    "cosine": "optcosine",
}


class KernelDensity(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A stand-in for `sklearn.neighbors.KernelDensity`, with its conventions.

    Parameters
    ----------
    bandwidth : float or {"scott", "silverman"}
        The Gaussian's standard deviation, or another kernel's half-width: parzen's `h`. As in
        scikit-learn, the two rules ignore the data's spread, so standardise first.
    kernel : {"gaussian", "tophat", "epanechnikov", "linear", "cosine"}
        Only the Gaussian takes more than one feature.
    metric : {"euclidean"}
    algorithm, atol, rtol, breadth_first, leaf_size, metric_params
        Accepted and not used: they tune scikit-learn's trees.

    Attributes
    ----------
    bandwidth_ : float
    density_ : Density or JointDensity
        The estimate itself, with `plot` and the rest.
    """

    def __init__(
        self,
        *,
        bandwidth: float | str = 1.0,
        algorithm: str = "auto",
        kernel: str = "gaussian",
        metric: str = "euclidean",
        atol: float = 0,
        rtol: float = 0,
        breadth_first: bool = True,
        leaf_size: int = 40,
        metric_params: Any = None,
    ) -> None:
        self.bandwidth, self.algorithm, self.kernel = bandwidth, algorithm, kernel
        self.metric, self.metric_params, self.atol, self.rtol = metric, metric_params, atol, rtol
        self.breadth_first, self.leaf_size = breadth_first, leaf_size

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Estimate the density of the rows of `X`. `y` is not used."""
        kernel = _KERNELS[checks.choice(self.kernel, "kernel", _KERNELS)]
        checks.choice(self.metric, "metric", ("euclidean", "l2"))
        rows = validate_data(self, X, dtype=np.float64)
        if isinstance(self.bandwidth, str):
            rule = checks.choice(self.bandwidth, "bandwidth", ("scott", "silverman"))
            size = rule_of_thumb(rule, *rows.shape)
        else:
            size = checks.positive(self.bandwidth, "bandwidth")
        if rows.shape[1] == 1:
            self.density_ = density(rows, h=size, kernel=kernel, weights=sample_weight)
        elif kernel == "gaussian":
            self.density_ = density(rows, size, weights=sample_weight)
        else:
            raise ValueError(f'kernel={self.kernel!r} takes one feature. Use "gaussian" for more.')
        self.bandwidth_ = size
        return self

    def score_samples(self, X: ArrayLike) -> FloatArray:
        """The logarithm of the density at each row."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return np.ravel(self.density_.logpdf(rows))

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The total log-likelihood of the rows."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> FloatArray:
        """Draw `n_samples` rows."""
        check_is_fitted(self)
        seed = check_random_state(random_state).randint(2**31, size=4)
        return np.reshape(self.density_.sample(n_samples, seed), (n_samples, self.n_features_in_))
