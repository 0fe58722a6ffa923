"""A covariance is held as its lower triangular (Cholesky) factor, whose square could overflow.

The rules call these several times a round on tiny matrices, so they go straight to LAPACK.
"""

import numpy as np
from scipy.linalg import lapack

from parzen._utils.typedefs import FloatArray


def deviations(factor: FloatArray) -> FloatArray:
    """The standard deviation along each column."""
    return np.asarray(np.hypot.reduce(np.abs(factor), axis=1))


def whitener(factor: FloatArray) -> FloatArray:
    """The inverse of a factor, whose rows may be in very different units."""
    sds = deviations(factor)
    return np.ascontiguousarray(lapack.dtrtri(factor / sds[:, None], lower=1)[0] / sds)


def triangular(root: FloatArray) -> FloatArray:
    """The factor of the covariance `root @ root.T`."""
    lower = np.tril(lapack.dgeqrf(root.T)[0][: len(root)].T)
    return np.ascontiguousarray(lower * np.sign(lower.diagonal()))
