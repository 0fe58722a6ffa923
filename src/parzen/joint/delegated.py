"""What the stand-ins for SciPy's and scikit-learn's estimators ask of the engine."""

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.joint.density import JointDensity
from parzen.joint.rows import MAX_COLUMNS, as_rows
from parzen.joint.sums import EXACT_TERMS, JointSum


def worthwhile(rows: int, points: int, d: int) -> bool:
    """Whether the job is large enough to repay an index of the rows."""
    return points >= 16 and rows * points > 20_000 and d <= MAX_COLUMNS


def gaussian_logpdf(
    rows: FloatArray, weights: FloatArray | None, factor: FloatArray, points: FloatArray
) -> FloatArray:
    """The log density for a kernel with this Cholesky factor: exact, if that is quick."""
    exact = len(rows) * len(points) <= EXACT_TERMS
    own = as_rows(rows, weights, None, "raise")[0]
    kde = JointDensity(JointSum(own, np.ascontiguousarray(factor), exact), own.n)
    return np.ravel((kde.marginal(0) if own.d == 1 and not exact else kde).logpdf(points))
