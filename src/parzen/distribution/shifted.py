"""A distribution moved along the line and stretched."""

import math
from collections.abc import Mapping

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.distribution.contract import Distribution


class Shifted(Distribution):
    """The distribution of `loc + scale * X`, where X follows `standard` and `scale` is positive."""

    standard: Distribution
    loc: float
    scale: float

    def __init__(self, standard: Distribution, loc: float, scale: float, **more: object) -> None:
        vars(self).update({"name": standard.name} | more, standard=standard, loc=loc, scale=scale)

    def mean(self) -> float:
        return self.loc + self.scale * self.standard.mean()

    def var(self) -> float:
        return self.scale * self.standard.var() * self.scale

    def support(self) -> tuple[float, float]:
        low, high = self.standard.support()
        return self.loc + self.scale * low, self.loc + self.scale * high

    @property
    def atoms(self) -> Mapping[float, float]:
        return {self.loc + self.scale * at: mass for at, mass in self.standard.atoms.items()}

    @property
    def label(self) -> str:
        return self.standard.label

    def _observed(self) -> tuple[FloatArray, FloatArray] | None:
        seen = self.standard._observed()
        return None if seen is None else (self.loc + self.scale * seen[0], seen[1])

    def _standardised(self, x: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            z = (x - self.loc) / self.scale
        for at in self.standard.atoms:  # Rounding must not carry a point across its own mass.
            z[x == self.loc + self.scale * at] = at
        return z

    def _pdf(self, x: FloatArray) -> FloatArray:
        return self.standard._pdf(self._standardised(x)) / self.scale

    def _logpdf(self, x: FloatArray) -> FloatArray:
        return self.standard._logpdf(self._standardised(x)) - math.log(self.scale)

    def _cdf(self, x: FloatArray) -> FloatArray:
        return self.standard._cdf(self._standardised(x))

    def _sf(self, x: FloatArray) -> FloatArray:
        return self.standard._sf(self._standardised(x))

    def _ppf(self, p: FloatArray) -> FloatArray:
        return self.loc + self.scale * self.standard._ppf(p)

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        return self.loc + self.scale * self.standard._draw(count, rng)

    def _tail_mean(self, p: float, upper: bool) -> float:
        return self.loc + self.scale * self.standard._tail_mean(p, upper)
