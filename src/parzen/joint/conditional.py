"""A joint estimate sliced where some of its columns have given values."""

import math

import numpy as np

from parzen._utils.errors import InputError, Option
from parzen._utils.typedefs import FloatArray
from parzen.joint.factors import triangular, whitener
from parzen.joint.rows import JointRows, listed
from parzen.joint.sums import JointSum

_FEWEST = 10  # Effective rows.
_FURTHEST = 4  # In bandwidths from the nearest row, for one given column.


def conditioned(
    total: JointSum, fixed: list[int], values: FloatArray
) -> tuple[JointRows, FloatArray, int]:
    """The slice's weighted rows, its kernel's factor, and the effective number of its rows."""
    rows, k = total.rows, len(fixed)
    if not (free := [i for i in range(rows.d) if i not in fixed]):
        raise ValueError("given holds every column. Leave one free to have a density.")
    if values.size != k or not np.isfinite(values).all():
        raise ValueError(f"value must hold one finite number for each of the {k} given.")
    factor = triangular(total.factor[fixed + free])
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = whitener(factor[:k, :k]) @ (values[:, None] - rows.columns[fixed])
        squares = np.fmin((gaps * gaps).sum(0), math.inf)
    if squares.min() > _FURTHEST**2 + 2 * (k - 1):
        raise _too_few(rows, fixed, values, 0)
    logs = np.log(rows.shares) - squares / 2
    near = logs - logs.max() > -690
    weights = np.exp(logs[near] - logs.max())
    repeats = rows.weights[near] if rows.counted and rows.weights is not None else 1
    if (n := round(weights.sum() ** 2 / np.sum(weights**2 / repeats))) < _FEWEST:  # Kish's.
        raise _too_few(rows, fixed, values, n)
    # Each row's kernel, sliced there, is a Gaussian whose mean has moved along the tilt.
    means = rows.columns[free][:, near] + factor[k:, :k] @ gaps[:, near]
    return JointRows(means, weights, False, tuple(rows.names[i] for i in free)), factor[k:, k:], n


def _too_few(rows: JointRows, fixed: list[int], values: FloatArray, n: int) -> InputError:
    tail, ends = min(_FEWEST / rows.effective_n, 0.25), []
    for i in fixed:
        (low, high), (lower, upper) = rows.extremes[i], rows.samples[i].quantiles(tail, 1 - tail)
        ends.append(
            f"The data in column {listed(rows.names, [i])} ends at {low:.4g} and {high:.4g}, "
            f"and thins out beyond {lower:.4g} and {upper:.4g}."
        )
    near = f"Only about {n} row{'s lie' if n > 1 else ' lies'}" if n else "No row lies"
    return InputError(
        f"{near} near {', '.join(f'{value:g}' for value in values)}: too few for a conditional "
        f"density, which needs {_FEWEST}. {' '.join(ends)} Choose a value with more data near it, "
        "or widen the kernel with ",
        Option("adjust"),
        ".",
    )
