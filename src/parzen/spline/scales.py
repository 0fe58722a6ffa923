"""The scales on which a log density is smoothed.

Each gives a value's place on it, the log of its slope there, and a `bend`: the curvature, but for
a factor, of the log density of the family that a very stiff spline on that scale becomes.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from parzen._utils.typedefs import FloatArray


class Plain(NamedTuple):
    """The values as they are. Its family is the normal."""

    centre: float

    def place(self, x: FloatArray) -> FloatArray:
        return x - self.centre

    def log_slope(self, x: FloatArray) -> FloatArray:
        return np.zeros(x.size)

    def bend(self, x: FloatArray) -> FloatArray:
        return np.ones(x.size)


class Asinh(NamedTuple):
    """Plain near the centre and logarithmic far from it. Its family is like Student's t."""

    centre: float
    unit: float

    def place(self, x: FloatArray) -> FloatArray:
        return np.arcsinh((x - self.centre) / self.unit)

    def log_slope(self, x: FloatArray) -> FloatArray:
        return -np.log(np.hypot(self.unit, x - self.centre))

    def bend(self, x: FloatArray) -> FloatArray:
        return 1 / (1 + ((x - self.centre) / self.unit) ** 2)


class Log(NamedTuple):
    """The log of the distance from one end, or the logit between two: the gamma, or the beta."""

    ends: list[tuple[int, float, float]]  # The way in (±1), the end, and what keeps its log finite.

    def place(self, x: FloatArray) -> FloatArray:
        return reduce(np.add, [way * np.log(way * (x - end) + gap) for way, end, gap in self.ends])

    def log_slope(self, x: FloatArray) -> FloatArray:
        return -np.log(self.bend(x))

    def bend(self, x: FloatArray) -> FloatArray:
        return 1 / reduce(np.add, [1 / (way * (x - end) + gap) for way, end, gap in self.ends])


Scale = Plain | Asinh | Log
