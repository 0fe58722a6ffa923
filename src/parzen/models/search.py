"""Find the top of a function that is cheapest to evaluate at many points at once."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy import optimize

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray

    Heights = Callable[[FloatArray], FloatArray]

_STEP = 3e-4  # Of the finite differences, in units over which the function falls by about 1/2.
_LENGTHS = np.array([8, 3, 1.6, 1, 0.5, 0.2, 0.05, 0.01, 1e-3])[:, None]


@dataclass(frozen=True, order=True)
class Peak:
    """Where a climb ended. The higher peak is the greater."""

    height: float
    gain: float  # Over the start.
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
    for _ in range(100):
        if not np.isfinite(around).all():
            break
        derivatives = solver @ (around - height)
        curvatures, axes = np.linalg.eigh(derivatives[at.size :].reshape(at.size, -1))
        axes, slopes = basis @ axes, derivatives[: at.size] @ axes
        units = np.minimum(abs(curvatures) ** -0.5, 30 / np.sqrt((axes * axes).sum(axis=0)))
        basis, slopes = axes * units, slopes * units
        step, promise = basis @ slopes, slopes @ slopes / 2
        if promise < 1e-13:
            return Peak(height, height - first, at + step, basis)
        around = heights(at + step + offsets @ basis.T)
        if not 0.8 < (around[0] - height) / promise < 1.2:
            line = at + _LENGTHS * step / max(1, abs(step).max() / 3)
            if (along := heights(line)).max() <= height + 1e-13:
                break
            step = line[along.argmax()] - at
            around = heights(at + step + offsets @ basis.T)
        elif promise < 1e-9:
            return Peak(around[0], around[0] - first, at + step, basis)
        at, height = at + step, around[0]
    if not math.isfinite(height):
        return Peak(height, 0.0, at, basis)
    simplex = at + 0.05 * np.eye(at.size + 1, at.size, -1)
    found = optimize.minimize(
        lambda point: -heights(point[None])[0],
        at,
        method="Nelder-Mead",
        options={"initial_simplex": simplex, "xatol": math.inf, "fatol": 1e-11},
    )
    return Peak(-found.fun, -found.fun - first, found.x, basis)


@cache
def _stencil(size: int) -> tuple[FloatArray, FloatArray]:
    """Offsets, zero first, and the matrix from the rises there to the gradient and the Hessian."""
    axes = np.eye(size)
    forward = np.array([*axes, *(axes[i] + axes[j] for i in range(size) for j in range(i))])
    offsets = np.vstack([np.zeros(size), forward, -forward])
    squares = (offsets[:, :, None] * offsets[:, None]).reshape(len(offsets), -1) / 2
    slopes = np.linalg.pinv(offsets * (abs(offsets).sum(axis=1, keepdims=True) == 1))
    return offsets * _STEP, np.vstack([slopes / _STEP, np.linalg.pinv(squares) / _STEP**2])
