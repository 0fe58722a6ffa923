"""Smooth on another scale, and answer on the original one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.kde.influence import Influence, KernelSmoother
from parzen.sample import Sample

_LOG_RANGE = -700.0, 709.0  # Of the floats at which a density can be finite.


class Scale:
    """The data's own scale. A `Transform` is another."""

    widest_kernel = math.inf  # The most to which an adaptive kernel may grow.

    def admit(self, sample: Sample) -> Sample:
        """The sample on this scale."""
        return sample

    def interval(self, low: float, high: float) -> tuple[float, float]:
        """The part of an interval that this scale covers, on this scale."""
        return low, high

    def restore(self, smoother: KernelSmoother) -> KernelSmoother:
        """An estimate on this scale, as one on the data's own."""
        return smoother


UNCHANGED = Scale()


@dataclass(frozen=True)
class Transform(Scale):
    """An increasing map from an open interval onto the real line."""

    name: str
    domain: tuple[float, float]
    forward: Callable[[FloatArray], FloatArray]
    inverse: Callable[[FloatArray], FloatArray]
    stretch: Callable[[FloatArray], FloatArray]  # 1 / the slope of `forward`, at original values.

    # A kernel of width s on the log scale multiplies its value's mean by exp(s²/2).
    widest_kernel = 0.6

    def admit(self, sample: Sample) -> Sample:
        rows = sample.rows(Option("transform", self.name))
        mapped = rows.mapped(self)
        try:
            mapped.check()
        except ValueError:
            # Reading the original values reports any that were not finite to begin with.
            low, high = self.domain
            outside = rows.values[(rows.values <= low) | (rows.values >= high)]
            raise InputError(
                Option("transform", self.name),
                f" needs values strictly between {low:g} and {high:g}, but ",
                DATA,
                f" has {outside.size:,} outside, such as {outside[0]:g}. Remove them or, for data "
                "that reaches its limits, use ",
                Option("bounds"),
                " instead.",
            ) from None
        return mapped

    def restore(self, smoother: KernelSmoother) -> KernelSmoother:
        return Transformed(smoother, self)

    def __call__(self, y: FloatArray) -> FloatArray:
        """Map values forward: NaN outside the domain, and infinite at its ends."""
        with np.errstate(all="ignore"):
            return self.forward(y)

    def interval(self, low: float, high: float) -> tuple[float, float]:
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
        # The scale bends too, so no two knots may be far apart on it, even where little mass is.
        knots = self.inner.knots.clip(*_LOG_RANGE)
        return np.unique(self.transform.undo(np.append(knots, np.arange(knots[0], knots[-1], 0.5))))

    @cached_property
    def moments(self) -> tuple[float, float]:
        return self.inner.moments_of(self.transform.undo)

    def influence(self, at: FloatArray) -> Influence:
        inner, stretch = self.inner.influence(self._forward(at)), self._stretch(at)
        inside = (self.transform.domain[0] < at) & (at < self.transform.domain[1])

        def of(part: slice) -> tuple[slice, FloatArray]:
            near, heights = inner.of(part)
            return near, heights / stretch[near]

        return Influence(inner.points, of, inside * inner.largest / stretch)

    def observed(self) -> tuple[FloatArray, FloatArray]:
        positions, shares = self.inner.observed()
        return self.transform.undo(positions), shares

    def _forward(self, y: FloatArray) -> FloatArray:
        return self.transform(y.clip(*self.transform.domain))

    def _stretch(self, y: FloatArray) -> FloatArray:
        """1 outside the domain, where the density is zero anyway."""
        stretch = self.transform.stretch(y.clip(*self.transform.domain))
        return np.where(stretch > 0, stretch, 1.0)

    def _back(self, ends: tuple[float, float]) -> tuple[float, float]:
        low, high = self.transform.undo(np.array(ends)).tolist()
        return low, high
