"""Find the top of a function that is cheapest to evaluate at many points at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy import optimize

from parzen._utils.typedefs import FloatArray

Heights = Callable[[FloatArray], FloatArray]

_STEP = 3e-4  # Of the finite differences, in units over which the function falls by about 1/2.
_LENGTHS = np.array([8, 3, 1.6, 1, 0.5, 0.2, 0.05, 0.01, 1e-3])[:, None]


@dataclass(frozen=True, order=True)
class Peak:
    """Where a climb ended. The higher peak is the greater."""

    height: float
    gain: float  # Over the start.
    smooth: bool  # False at a kink, at an edge, or on a ridge that rises for ever.
    at: FloatArray = field(compare=False)
    basis: FloatArray = field(compare=False)  # Columns along which the curvature is about −1.


def climb(heights: Heights, at: FloatArray, basis: FloatArray | None = None) -> Peak:
    """Newton's method by finite differences, and then Nelder–Mead if it meets a kink or an edge.

    The differences are taken along the last Hessian's axes, which keeps them precise on a ridge.
    """
    basis = np.eye(at.size) if basis is None else basis
    offsets, solver = _stencil(at.size)
    around = heights(at + offsets @ basis.T)
    first = height = around[0]
    smooth = True
    for _ in range(40):
        if not np.isfinite(around).all():
            break
        derivatives = solver @ (around - height)
        curvatures, axes = np.linalg.eigh(derivatives[at.size :].reshape(at.size, -1))
        axes, slopes = basis @ axes, derivatives[: at.size] @ axes
        # Along a flat axis, neither the differences nor the step may reach too far.
        lengths, bends = np.sqrt((axes * axes).sum(axis=0)), abs(curvatures) + 1e-12
        basis = axes * np.minimum(bends**-0.5, 30 / lengths)
        moves = slopes / np.maximum(bends, abs(slopes) * lengths / 3)
        step, promise = axes @ moves, slopes @ moves / 2
        if promise < 1e-8 and step @ step < 1e-4:  # So short a step needs no checking.
            return Peak(height + promise, height + promise - first, smooth, at + step, basis)
        if promise < 1e-12:  # A plateau.
            return Peak(height, height - first, smooth, at, basis)
        around = heights(at + step + offsets @ basis.T)
        if not 0.8 < (around[0] - height) / promise < 1.2:
            along = heights(at + _LENGTHS * step)
            if along.max() <= height + 1e-13:
                if promise < 1e-10:  # Only rounding stands in the way.
                    return Peak(height, height - first, smooth, at, basis)
                break
            length = _LENGTHS.item(along.argmax())
            step = length * step
            smooth &= length >= 1 or not 1e-9 < promise < 1e-4  # So short a step overshoots a kink.
            around = heights(at + step + offsets @ basis.T)
        at, height = at + step, around[0]
    else:
        return Peak(height, height - first, False, at, basis)
    if not math.isfinite(height):
        return Peak(height, 0.0, False, at, basis)
    simplex = at + 0.05 * np.eye(at.size + 1, at.size, -1)
    options = {"initial_simplex": simplex, "xatol": math.inf, "fatol": 1e-11, "maxfev": 400}
    found = optimize.minimize(  # type: ignore[call-overload]
        lambda point: -heights(point[None]).item(), at, method="Nelder-Mead", options=options
    )
    return Peak(-float(found.fun), -float(found.fun) - first, False, found.x, basis)


@cache
def _stencil(size: int) -> tuple[FloatArray, FloatArray]:
    """Offsets, zero first, and the matrix from the rises there to the gradient and the Hessian."""
    axes = np.eye(size)
    forward = np.array([*axes, *(axes[i] + axes[j] for i in range(size) for j in range(i))])
    offsets = np.vstack([np.zeros(size), forward, -forward])
    squares = (offsets[:, :, None] * offsets[:, None]).reshape(len(offsets), -1) / 2
    slopes = np.linalg.pinv(offsets * (abs(offsets).sum(axis=1, keepdims=True) == 1))
    return offsets * _STEP, np.vstack([slopes / _STEP, np.linalg.pinv(squares) / _STEP**2])
