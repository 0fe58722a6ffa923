"""What changes when an estimate lives on a circle, as directions and times of day do."""

from typing import NoReturn

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.distribution import shape
from parzen.distribution.estimate import Estimate


class OnCircle(Estimate):
    """An estimate whose smoother runs from 0 to `period`, and is the same at both.

    `pdf` and `logpdf` repeat with the period. `cdf`, `ppf` and `hdr` count from 0, so a region
    that crosses 0 is two rows. Moments and risk figures would depend on where 0 is, and refuse.
    """

    period: float

    def support(self) -> tuple[float, float]:
        return 0.0, self.period

    def _pdf(self, x: FloatArray) -> FloatArray:
        return self._smoother.pdf(self._wrapped(x))

    def _logpdf(self, x: FloatArray) -> FloatArray:
        return self._smoother.logpdf(self._wrapped(x))

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        return self._wrapped(super()._draw(count, rng))

    def _modes(self, prominence: float) -> FloatArray:
        # One turn from the lowest point, where no peak can be cut in two.
        x, y = self.curve()
        knots, lowest = self._resolved_knots, x[y.argmin()]
        turn = np.union1d(np.where(knots < lowest, knots + self.period, knots), lowest)
        peaks = shape.modes(self._pdf, np.append(turn, lowest + self.period), prominence)
        real = self._pdf(peaks) > y.min() * (1 + 1e-9)  # And not just an end of the turn.
        return self._wrapped(peaks[real] if real.any() else peaks[:1])

    def _wrapped(self, x: FloatArray) -> FloatArray:
        with np.errstate(invalid="ignore"):
            x = x % self.period
        return np.where(x == self.period, 0.0, x)  # A tiny negative value rounds up to it.

    def mean(self) -> NoReturn:
        raise _needs_a_line("A mean")

    def var(self) -> NoReturn:
        raise _needs_a_line("A variance")

    def value_at_risk(self, *_: object, **__: object) -> NoReturn:
        raise _needs_a_line("A value at risk")

    def expected_shortfall(self, *_: object, **__: object) -> NoReturn:
        raise _needs_a_line("An expected shortfall")


def _needs_a_line(figure: str) -> ValueError:
    return ValueError(
        f"{figure} makes no sense on a circle, because it depends on where the period starts. "
        "Use modes() or hdr() to say where the values are."
    )
