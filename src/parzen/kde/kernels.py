"""The kernels, each on the textbook's scale: zero from |u| = 1 on, except the Gaussian."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from parzen._engine.gauss import PEAK
from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray

_GAUSSIAN_UNDERFLOW = 40.0


@dataclass(frozen=True)
class Kernel:
    """A symmetric density with compact support, smooth on either side of its centre."""

    name: str
    formula: Callable[[FloatArray], FloatArray]  # Of |u|, within the support.
    variance: float
    degree: int = 0  # As a polynomial in |u|; the cosines are one, to within 1e-12.
    contact: int = 0  # The kernel vanishes at its edge as (1 − |u|) to this power.
    radius: float = 1.0

    def __reduce__(self) -> tuple[Callable[[str], "Kernel"], tuple[str]]:
        return kernel_named, (self.name,)

    def pdf(self, u: FloatArray) -> FloatArray:
        distance = np.minimum(np.abs(u), min(self.radius, _GAUSSIAN_UNDERFLOW))
        return np.where(distance == self.radius, 0.0, self.formula(distance))

    def logpdf(self, u: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            return np.log(self.pdf(u))

    def cdf(self, u: FloatArray) -> FloatArray:
        tail = np.polyval(self.tail_polynomial[::-1], np.maximum(1 - np.abs(u), 0))
        return np.where(u > 0, 1 - tail, tail)

    @cached_property
    def polynomial(self) -> FloatArray:
        """The kernel in rising powers of v = 1 − |u|, which keeps it precise near its edge."""
        quotient = np.polynomial.Chebyshev.interpolate(
            lambda v: self.formula(1 - v) / v**self.contact,
            self.degree - self.contact,
            domain=(0, 1),
        )
        return np.append(
            np.zeros(self.contact), quotient.convert(kind=np.polynomial.Polynomial).coef
        )

    @cached_property
    def tail_polynomial(self) -> FloatArray:
        """The mass beyond |u|, in rising powers of v."""
        tail = np.r_[0, self.polynomial / np.arange(1, self.polynomial.size + 1)]
        return np.asarray(tail / (2 * tail.sum()))


class _Gaussian(Kernel):
    def logpdf(self, u: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return -0.5 * u * u - 0.5 * math.log(2 * math.pi)

    def cdf(self, u: FloatArray) -> FloatArray:
        from scipy.special import ndtr

        return ndtr(u)


GAUSSIAN = _Gaussian("gaussian", lambda u: PEAK * np.exp(-0.5 * u * u), 1, radius=math.inf)
KERNELS = {
    kernel.name: kernel
    for kernel in [
        GAUSSIAN,
        Kernel("epanechnikov", lambda u: 3 / 4 * (1 - u * u), 1 / 5, degree=2, contact=1),
        Kernel("triangular", lambda u: 1 - u, 1 / 6, degree=1, contact=1),
        Kernel("rectangular", lambda u: 1 / 2 + 0 * u, 1 / 3),
        Kernel("biweight", lambda u: 15 / 16 * (1 - u * u) ** 2, 1 / 7, degree=4, contact=2),
        Kernel("triweight", lambda u: 35 / 32 * (1 - u * u) ** 3, 1 / 9, degree=6, contact=3),
        Kernel("tricube", lambda u: 70 / 81 * (1 - u**3) ** 3, 35 / 243, degree=9, contact=3),
        Kernel(
            "cosine",
            lambda u: np.cos(np.pi / 2 * u) ** 2,
            1 / 3 - 2 / np.pi**2,
            degree=13,
            contact=2,
        ),
        Kernel(
            "optcosine",
            lambda u: np.pi / 4 * np.cos(np.pi / 2 * u),
            1 - 8 / np.pi**2,
            degree=11,
            contact=1,
        ),
    ]
}


def kernel_named(name: str) -> Kernel:
    return GAUSSIAN if name == "gaussian" else KERNELS[checks.choice(name, "kernel", KERNELS)]
