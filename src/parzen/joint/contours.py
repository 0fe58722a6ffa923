"""Where an estimate's contours lie, whatever the outliers and however thin the cloud."""

from collections.abc import Sequence

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.joint.sums import JointSum

_DRAWS = 1 << 18
_MESH = 400


def even_draws(total: JointSum) -> FloatArray:
    """The same draws every time, to which each row gives its fair share.

    Quantiles of the density at them are the levels that enclose given probabilities: Hyndman
    (1996), Computing and graphing highest density regions, Amer. Statist. 50(2), 120–126.
    """
    rng = np.random.default_rng(0)
    places = (np.arange(_DRAWS) + rng.random(_DRAWS)) / _DRAWS
    rows = total.table.columns.T[np.searchsorted(np.cumsum(total.table.shares)[:-1], places)]
    return np.asarray(rows + rng.standard_normal(rows.shape) @ total.factor.T)


def mesh(
    total: JointSum, inside: FloatArray, limits: Sequence[tuple[float, float] | None]
) -> tuple[FloatArray, FloatArray]:
    """Points that cover the draws `inside` the outer contour, and the corners of a view of them.

    The mesh is sheared like the kernel, so it resolves a thin diagonal cloud.
    """
    reach = np.hypot.reduce(total.factor, axis=1)
    lower, upper = np.quantile(inside[::16], [0.25, 0.75], axis=0)
    fences = np.array([lower - 15 * (upper - lower), upper + 15 * (upper - lower)])
    for axis, span in enumerate(limits):
        if span is not None:
            fences[:, axis] = span[0] - reach[axis], span[1] + reach[axis]
    shown = inside[((inside >= fences[0]) & (inside <= fences[1])).all(1)]
    shown = shown if len(shown) else inside[:1]
    whitened = total.whiten @ (shown - shown[0]).T
    sides = np.linspace(whitened.min(1) - 1, whitened.max(1) + 1, _MESH).T
    points = shown[0] + np.stack(np.meshgrid(*sides), axis=-1) @ total.factor.T
    return points, np.array([shown.min(0) - reach, shown.max(0) + reach])
