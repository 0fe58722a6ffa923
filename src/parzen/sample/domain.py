"""Where an estimate lives: on the line, between bounds, or on a circle."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from parzen._engine.cells import two_points, width_at_most
from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.typedefs import FloatArray
from parzen.sample.base import Sample
from parzen.sample.rounding import Rounding

# An estimate keeps a natural bound only if it would put more than this share of its mass past it.
LEAK = 1e-3
_MOST_PERIODS = 10  # For a bandwidth. The work grows with it, and the estimate is long since flat.


@dataclass(frozen=True, slots=True)
class Interval:
    """The line from `low` to `high`, either of which may be infinite."""

    low: float = -math.inf
    high: float = math.inf

    def admit(self, sample: Sample) -> Sample:
        """The sample as an estimator sees it."""
        return sample

    def laid_out(self, sample: Sample) -> tuple[Sample, tuple[float, float]]:
        """An admitted sample as a bandwidth rule should see it, and the ends of its line."""
        return sample, (self.low, self.high)

    def usable(self, bw: float) -> float:
        """A Gaussian twice as wide as the interval is flat there, to nine digits."""
        return min(bw, 2 * (self.high - self.low))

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
        rows = sample.rows(Option("period"))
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
        return sample.rows().mapped(lambda x: self._wrapped(x - cut)), (0.0, self.period)

    def usable(self, bw: float) -> float:
        if bw > _MOST_PERIODS * self.period:
            raise InputError(
                f"The bandwidth {bw:g} is over {_MOST_PERIODS} times ",
                Option("period", self.period),
                ". Give both in the units of the data.",
            )
        return bw

    def _wrapped(self, x: FloatArray) -> FloatArray:
        return x - self.period * np.floor(x / self.period)


Domain = Interval | Circle
LINE = Interval()


def given_domain(bounds: Any, period: float | None) -> Domain | None:
    """Check these two options. None means that neither was given."""
    if period is None:
        return None if bounds is None else _interval(bounds)
    if bounds is not None:
        raise InputError(Option("bounds"), " does not go with ", Option("period"), ".")
    return Circle(checks.positive(period, "period"))


def _interval(bounds: Any) -> Interval:
    try:
        low, high = bounds
    except (TypeError, ValueError):
        raise TypeError(f"bounds must be a pair such as (0, None), not {bounds!r:.60}.") from None
    low = -math.inf if low is None else checks.number(low, "bounds")
    high = math.inf if high is None else checks.number(high, "bounds")
    if not low < high:
        raise InputError.about("bounds", f"must have low < high, not ({low:g}, {high:g}).")
    return Interval(low, high)


def candidate_bounds(sample: Sample, rounded: Rounding | None = None) -> tuple[float, float]:
    """The bounds that data implies: 0 if no value passes it, and 1 for shares. Else infinite.

    A value that is rounded to a bound stands for half a step on either side of it.
    """
    least, most = sample.summary.low, sample.summary.high
    low = 0.0 if least >= 0 else -math.inf
    high = 0.0 if most <= 0 else 1.0 if least >= 0 and most <= 1 else math.inf
    if rounded is None:
        return low, high
    half = rounded.step / 2
    if rounded.origin:  # The bound is no possible value, but the nearest may be close to it.
        return min(low, least - half), max(high, most + half)
    return low - half, high + half
