"""Climb the skewed t's likelihood by Newton's method, within the bounds of its parameters."""

import math
from dataclasses import dataclass

import numpy as np

from parzen._engine.likelihood import Point, Surface, surface
from parzen._utils.typedefs import FloatArray
from parzen.models.bells import MOST_GAMMA

LEAST_ETA = 1e-6  # A fit that ends at a million degrees of freedom has normal tails.
MOST_SKEW = math.log(MOST_GAMMA)
_COLLAPSE = 1e-10  # A scale this far below the data's spread is on its way to zero.


@dataclass(frozen=True)
class Likelihood:
    """The skewed t's likelihood on some rows, whose rough centre and spread are known."""

    values: FloatArray
    weights: FloatArray | None
    origin: float
    spread: float

    def maximise(self, at: Point, skewed: bool) -> tuple[Point, float]:
        """Climb by damped Newton steps; return the top and its mean log-likelihood."""
        here = surface(self.values, self.weights, self.origin, at)
        for _ in range(1000):
            step = _newton_step(here, at, skewed)
            gain = float(here.gradient @ step)
            length = _longest_length(step, at)
            if gain < 1e-10:  # The step squares the error, so its end needs no checking.
                return _moved(at, step * length), here.value + gain * length / 2
            while True:
                trial = _moved(at, step * length)
                there = surface(self.values, self.weights, self.origin, trial)
                if there.value >= here.value + 0.01 * gain * length - 1e-13:
                    break
                if (length := length / 3) < 1e-12:
                    return at, here.value
            at, here = trial, there
            if at.log_scale < math.log(self.spread) + math.log(_COLLAPSE):
                raise ValueError(self._collapse(at))
        raise ValueError(
            "The t likelihood did not settle on a maximum. If the values span many orders of "
            "magnitude, fit their logarithms."
        )

    def _collapse(self, at: Point) -> str:
        distances = abs(self.values - self.origin - at.shift)
        nearest = distances.argmin()
        tied = distances <= distances[nearest] + _COLLAPSE * self.spread
        share = np.average(tied, weights=self.weights)
        cause = "tie at" if tied.sum() > 1 or self.weights is not None else "is the one value"
        return (
            f"The t likelihood has no maximum: its scale collapses, as {100 * share:.3g} % of the "
            f"sample {cause} {self.values[nearest]:g}. Leave out tied values (such as zero "
            'returns on days without trading), use more data, or fit "normal".'
        )


def _newton_step(here: Surface, at: Point, skewed: bool) -> FloatArray:
    """Newton's step, turned uphill where the surface is not concave, and kept off the bounds."""
    free = np.array([1.0, 1.0, 1.0, skewed])
    while True:
        # A parameter is held by giving it a unit of zero.
        units = free / np.sqrt(abs(here.hessian.diagonal()) + 1e-12)
        curvatures, directions = np.linalg.eigh(here.hessian * units * units[:, None])
        slopes = (here.gradient * units) @ directions
        step: FloatArray = directions @ (slopes / np.maximum(abs(curvatures), 1e-9)) * units
        if at.eta == LEAST_ETA and step[2] < 0:
            free[2] = 0
        elif abs(at.log_gamma) == MOST_SKEW and step[3] * at.log_gamma > 0:
            free[3] = 0
        else:
            return step


def _longest_length(step: FloatArray, at: Point) -> float:
    """The share of `step` that stays within the bounds, and where its quadratic can be trusted."""
    rooms = (
        2 * math.cosh(at.log_gamma),
        2.0,
        0.3 + at.eta if step[2] > 0 else at.eta - LEAST_ETA,
        min(1.0, MOST_SKEW - math.copysign(1, step[3]) * at.log_gamma),
    )
    moves = abs(step).tolist()
    return min((r / move for r, move in zip(rooms, moves, strict=True) if move > r), default=1.0)


def _moved(at: Point, step: FloatArray) -> Point:
    """The end of a step, placed exactly on a bound that it reaches up to rounding."""
    shift, log_scale, eta, log_gamma = step.tolist()
    eta, log_gamma = at.eta + eta, at.log_gamma + log_gamma
    return Point(
        at.shift + shift * math.exp(at.log_scale),
        at.log_scale + log_scale,
        eta if eta > LEAST_ETA + 1e-9 else LEAST_ETA,
        log_gamma if abs(log_gamma) < MOST_SKEW - 1e-9 else math.copysign(MOST_SKEW, log_gamma),
    )
