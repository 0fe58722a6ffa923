"""Where an estimate lives: on the line, between bounds, or on a circle."""

import math
from dataclasses import dataclass

import numpy as np

from parzen._engine.cells import two_points, width_at_most
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.typedefs import FloatArray
from parzen.kde.bounded import Bounded
from parzen.kde.folded import Plain, Wrapped
from parzen.kde.influence import KernelSmoother
from parzen.sample import Sample

_MOST_PERIODS = 10  # For a bandwidth. The work grows with it, and the estimate is long since flat.


@dataclass(frozen=True, slots=True)
class Interval:
    """The line from `low` to `high`, either of which may be infinite."""

    low: float = -math.inf
    high: float = math.inf

    def admit(self, sample: Sample) -> Sample:
        """The sample as the kernels see it."""
        return sample

    def laid_out(self, sample: Sample) -> tuple[Sample, tuple[float, float]]:
        """An admitted sample as a bandwidth rule should see it, and the ends of its line."""
        return sample, (self.low, self.high)

    def usable(self, bw: float) -> float:
        """A Gaussian twice as wide as the interval is flat there, to nine digits."""
        return min(bw, 2 * (self.high - self.low))

    def confine(self, plain: Plain) -> KernelSmoother:
        """Bring the mass of a sum on the whole line inside."""
        if self.low == -math.inf and self.high == math.inf:
            return plain
        return Bounded(plain, self.low, self.high)

    def check(self, sample: Sample) -> None:
        """Refuse values outside."""
        least, most = sample.summary.low, sample.summary.high
        if least < self.low or most > self.high:
            fault = (
                f"{least!r}, below the lower" if least < self.low else f"{most!r}, above the upper"
            )
            raise InputError(
                "There are values outside ",
                Option("bounds", self.bounds),
                " in ",
                DATA,
                f": one is {fault} bound. Widen the bounds, or remove those values.",
            )

    @property
    def bounds(self) -> tuple[float | None, float | None] | None:
        """As users give them."""
        low = self.low if self.low > -math.inf else None
        high = self.high if self.high < math.inf else None
        return None if low is None and high is None else (low, high)


@dataclass(frozen=True, slots=True)
class Circle:
    """Values a whole number of periods apart are the same. It has the methods of `Interval`."""

    period: float

    def admit(self, sample: Sample) -> Sample:
        rows = sample.rows("period=")
        low, high = rows.extremes  # Which refuses values that are not finite, in the user's terms.
        return rows if low >= 0 and high < self.period else rows.mapped(self._wrapped)

    def laid_out(self, sample: Sample) -> tuple[Sample, tuple[float, float]]:
        """Cut opposite the mean direction, which turns with the data."""
        positions, masses = two_points(sample.cells(width_at_most(self.period / 256)))
        turns = 2j * math.pi / self.period
        # Symmetric data has no mean direction, but it may have a mean axis.
        for fold in range(1, 13):
            mean = np.vdot(masses, np.exp(positions * (turns * fold))) / sample.summary.weight
            if abs(mean) > 1e-6:
                break
        # A shade off, since the values of symmetric data may lie exactly opposite their mean.
        cut = (np.angle(mean) + math.pi * 1.001) / fold / abs(turns)
        return sample.rows("").mapped(lambda x: self._wrapped(x - cut)), (0.0, self.period)

    def usable(self, bw: float) -> float:
        if bw > _MOST_PERIODS * self.period:
            raise InputError(
                f"The bandwidth {bw:g} is over {_MOST_PERIODS} times ",
                Option("period", self.period),
                ". Give both in the units of the data.",
            )
        return bw

    def confine(self, plain: Plain) -> KernelSmoother:
        return Wrapped(plain, 0.0, self.period)

    def _wrapped(self, x: FloatArray) -> FloatArray:
        return x - self.period * np.floor(x / self.period)


Domain = Interval | Circle
LINE = Interval()
