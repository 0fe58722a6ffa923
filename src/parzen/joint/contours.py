"""Where an estimate's contours lie, whatever the outliers and however thin the cloud."""

from collections.abc import Sequence

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.histograms.edges import Span
from parzen.joint.factors import deviations
from parzen.joint.sums import JointSum

_MESH = 400


def left_out(total: JointSum) -> tuple[FloatArray, FloatArray]:
    """Equally likely rows, and the density that the other observations give at each.

    That is distributed like the density at a new observation, so its quantiles are the levels
    that hold given shares: Hyndman (1996), Computing and graphing highest density regions,
    Amer. Statist. 50(2), 120–126.
    """
    picks = total.rows.picks(1 << 18)
    return total.rows.columns.T[picks], total.left_out(picks) * np.exp(total.log_peak)


def mesh(
    total: JointSum, inside: FloatArray, level: float, limits: Sequence[Span | None]
) -> tuple[FloatArray, FloatArray]:
    """Points that cover the contour at `level` around the rows `inside`, and a view's corners.

    The mesh is sheared like the kernel, so it resolves a thin diagonal cloud.
    """
    widths = deviations(total.factor)
    lower, upper = np.quantile(inside, [0.25, 0.75], axis=0)
    slack = 15 * (upper - lower + 2 * widths)
    fences = np.array([lower - slack, upper + slack])
    for axis, span in enumerate(limits):
        if span is not None:
            fences[:, axis] = span[0] - 4 * widths[axis], span[1] + 4 * widths[axis]
    shown = inside[((inside >= fences[0]) & (inside <= fences[1])).all(1)]
    shown = shown if len(shown) else inside[:1]
    whitened = total.whiten @ (shown - shown[0]).T
    sides = np.linspace(whitened.min(1) - 5, whitened.max(1) + 5, _MESH).T
    points = shown[0] + np.stack(np.meshgrid(*sides), axis=-1) @ total.factor.T
    some = points[::4, ::4].reshape(-1, 2)
    ends = np.array([shown.min(0), shown.max(0)])
    near = ((some > ends[0] - 5 * widths) & (some < ends[1] + 5 * widths)).all(1)
    held = np.r_[ends, some[near & (total.pdf(some) >= level)]]
    return points, np.array([held.min(0) - widths, held.max(0) + widths])
