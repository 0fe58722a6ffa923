"""Smooth on another scale, and answer on the original one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.kde.influence import Influence, KernelSmoother


@dataclass(frozen=True)
class Transform:
    """An increasing map from an open interval onto the real line."""

    name: str
    domain: tuple[float, float]
    forward: Callable[[FloatArray], FloatArray]
    inverse: Callable[[FloatArray], FloatArray]
    stretch: Callable[[FloatArray], FloatArray]  # 1 / the slope of `forward`, at original values.

    def __call__(self, y: FloatArray) -> FloatArray:
        """Map values forward: NaN outside the domain, and infinite at its ends."""
        with np.errstate(all="ignore"):
            return self.forward(y)

    def interval(self, low: float, high: float) -> tuple[float, float]:
        """The image of an interval's part within the domain."""
        low, high = self(np.clip([low, high], *self.domain)).tolist()
        return low, high

    def undo(self, z: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return self.inverse(z)


def _logit(y: FloatArray) -> FloatArray:
    odds = 1 - y
    np.log(np.divide(y, odds, out=odds), out=odds)
    return odds


def _logistic(z: FloatArray) -> FloatArray:
    return np.asarray(1 / (1 + np.exp(-z)))


def _logit_stretch(y: FloatArray) -> FloatArray:
    return y * (1 - y)


TRANSFORMS = {
    "log": Transform("log", (0.0, math.inf), np.log, np.exp, np.positive),
    "logit": Transform("logit", (0.0, 1.0), _logit, _logistic, _logit_stretch),
}


class Transformed(KernelSmoother):
    def __init__(self, inner: KernelSmoother, transform: Transform) -> None:
        self.inner, self.transform = inner, transform

    def pdf(self, y: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return self.inner.pdf(self._forward(y)) / self._stretch(y)

    def logpdf(self, y: FloatArray) -> FloatArray:
        return self.inner.logpdf(self._forward(y)) - np.log(self._stretch(y))

    def cdf(self, y: FloatArray) -> FloatArray:
        return self.inner.cdf(self._forward(y))

    def sf(self, y: FloatArray) -> FloatArray:
        return self.inner.sf(self._forward(y))

    def extent(self, cut: float) -> tuple[float, float]:
        return self._back(self.inner.extent(cut))

    @property
    def support(self) -> tuple[float, float]:
        return self._back(self.inner.support)

    @cached_property
    def knots(self) -> FloatArray:
        return np.unique(self.transform.undo(self.inner.knots).clip(max=np.finfo(float).max))

    @cached_property
    def moments(self) -> tuple[float, float]:
        return self.inner.moments_of(self.transform.undo)

    def influence(self, at: FloatArray) -> Influence:
        inner, stretch = self.inner.influence(self._forward(at)), self._stretch(at)
        inside = (self.transform.domain[0] < at) & (at < self.transform.domain[1])

        def of(part: slice) -> tuple[slice, FloatArray]:
            near, heights = inner.of(part)
            return near, heights / stretch[near]

        return Influence(inner.atoms, of, inside * inner.largest / stretch)

    def _forward(self, y: FloatArray) -> FloatArray:
        return self.transform(y.clip(*self.transform.domain))

    def _stretch(self, y: FloatArray) -> FloatArray:
        """1 outside the domain, where the density is zero anyway."""
        stretch = self.transform.stretch(y.clip(*self.transform.domain))
        return np.where(stretch > 0, stretch, 1.0)

    def _back(self, ends: tuple[float, float]) -> tuple[float, float]:
        low, high = self.transform.undo(np.array(ends)).tolist()
        return low, high
