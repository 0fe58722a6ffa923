"""A covariance is held as its lower triangular (Cholesky) factor, whose square could overflow.

The rules call these several times a round on tiny matrices, so they go straight to LAPACK.
"""

from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from parzen._utils.typedefs import FloatArray


def cholesky(covariance: FloatArray) -> FloatArray:
    """The factor of a positive definite matrix, of which only the lower triangle is read."""
    return np.ascontiguousarray(lapack.dpotrf(covariance, lower=1)[0])


def axes_of(symmetric: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The eigenvalues in rising order and their vectors, from the lower triangle."""
    values, vectors, _ = lapack.dsyev(symmetric, lower=1)
    return values, vectors


def stretching(matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The axes and the falling lengths of the ellipsoid that `matrix` makes of a unit ball."""
    axes, lengths, _, _ = lapack.dgesvd(matrix)
    return axes, lengths


def deviations(factor: FloatArray) -> FloatArray:
    """The standard deviation along each column."""
    return np.asarray(np.hypot.reduce(np.abs(factor), axis=1))


def whitener(factor: FloatArray) -> FloatArray:
    """The inverse of a factor, whose rows may be in very different units."""
    sds = deviations(factor)
    return np.ascontiguousarray(lapack.dtrtri(factor / sds[:, None], lower=1)[0] / sds)


def triangular(root: FloatArray) -> FloatArray:
    """The factor of the covariance `root @ root.T`."""
    lower = lapack.dgeqrf(root.T)[0][: len(root)].T * _lower_ones(len(root))
    return np.ascontiguousarray(lower * np.sign(lower.diagonal()))


_lower_ones = lru_cache(8)(np.tri)
