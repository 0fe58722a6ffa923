"""The contract that every one-dimensional estimate and model keeps."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, overload

import numpy as np

from parzen._utils import checks
from parzen.plot.plottable import Plottable

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray, Seed, Tail

MAX_DRAWS = 1_000_000_000


class Distribution(Plottable, ABC):
    """An immutable distribution on the real line, in SciPy's vocabulary.

    A scalar in gives a scalar out, an array keeps its shape, and NaN gives NaN.
    """

    name: str | None = None
    """What the values measure, if known. Plots label the x axis with it."""

    # A subclass sets its state through `vars(self).update`, or is a frozen dataclass.

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError(f"A {type(self).__name__} cannot be changed. Make a new one.")

    __delattr__ = __setattr__

    # A subclass works on flat, contiguous float64 arrays, which it must not change.
    # They may hold NaN and infinities, except in `_ppf`, which sees only 0 < p < 1.

    @abstractmethod
    def _pdf(self, x: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _cdf(self, x: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _sf(self, x: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _ppf(self, p: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _tail_mean(self, p: float, upper: bool) -> float:
        """The mean of the lowest share `p` of the distribution, or of the highest."""

    def _logpdf(self, x: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            return np.log(self._pdf(x))

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        uniform = rng.random(count)
        return self._ppf(np.maximum(uniform, 2.0**-54, out=uniform))

    @abstractmethod
    def mean(self) -> float:
        """The expected value."""

    @abstractmethod
    def var(self) -> float:
        """The variance."""

    @abstractmethod
    def support(self) -> tuple[float, float]:
        """The smallest interval outside which the density is zero."""

    @property
    def atoms(self) -> Mapping[float, float]:
        """Each value that holds a point mass, and its probability. `pdf` is the rest."""
        return {}

    @property
    @abstractmethod
    def label(self) -> str:
        """A short description, as legends show it."""

    @overload
    def pdf(self, x: float) -> float: ...
    @overload
    def pdf(self, x: ArrayLike) -> FloatArray: ...
    def pdf(self, x: ArrayLike) -> float | FloatArray:
        """The density at `x`. Calling the distribution does the same."""
        return elementwise(self._pdf, x)

    __call__ = pdf

    @overload
    def logpdf(self, x: float) -> float: ...
    @overload
    def logpdf(self, x: ArrayLike) -> FloatArray: ...
    def logpdf(self, x: ArrayLike) -> float | FloatArray:
        """The logarithm of the density at `x`, which stays finite where `pdf` underflows."""
        return elementwise(self._logpdf, x)

    @overload
    def cdf(self, x: float) -> float: ...
    @overload
    def cdf(self, x: ArrayLike) -> FloatArray: ...
    def cdf(self, x: ArrayLike) -> float | FloatArray:
        """The probability of a value at or below `x`."""
        return elementwise(self._cdf, x)

    @overload
    def sf(self, x: float) -> float: ...
    @overload
    def sf(self, x: ArrayLike) -> FloatArray: ...
    def sf(self, x: ArrayLike) -> float | FloatArray:
        """The probability of a value above `x`: 1 − cdf, but precise in the upper tail."""
        return elementwise(self._sf, x)

    @overload
    def ppf(self, p: float) -> float: ...
    @overload
    def ppf(self, p: ArrayLike) -> FloatArray: ...
    def ppf(self, p: ArrayLike) -> float | FloatArray:
        """The quantile at probability `p`, from 0 to 1: the inverse of `cdf`."""
        return elementwise(self._quantiles, p, "p")

    def _quantiles(self, p: FloatArray) -> FloatArray:
        if p.size and p.min() > 0 and p.max() < 1:
            return self._ppf(p)
        if (outside := p[(p < 0) | (p > 1)]).size:
            raise ValueError(f"p must be a probability from 0 to 1, not {outside[0]:g}.")
        low, high = self.support()
        result = np.select([p == 0, p == 1], [low, high], math.nan)
        if (inside := (p > 0) & (p < 1)).any():
            result[inside] = self._ppf(p[inside])
        return result

    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> FloatArray:
        """Draw random values.

        Parameters
        ----------
        size : int or tuple of int
            The shape of the result.
        rng : int or Generator, optional
            A seed, for draws that can be repeated.
        """
        lengths = size if isinstance(size, tuple | list) else (size,)
        shape = [checks.whole(length, "size", 0) for length in lengths]
        if not (count := checks.whole(math.prod(shape), "size", 0, MAX_DRAWS)):
            return np.empty(shape)
        return self._draw(count, np.random.default_rng(rng)).reshape(shape)

    @overload
    def value_at_risk(self, level: float, tail: Tail = "lower") -> float: ...
    @overload
    def value_at_risk(self, level: ArrayLike, tail: Tail = "lower") -> FloatArray: ...
    def value_at_risk(self, level: ArrayLike, tail: Tail = "lower") -> float | FloatArray:
        """The loss that is exceeded with probability 1 − `level`.

        Parameters
        ----------
        level : float or array_like
            From 0.5 to below 1, such as 0.99.
        tail : {"lower", "upper"}
            Where the bad values are. In the lower tail, as for returns, a loss is minus the
            value. In the upper tail, as for claims, it is the value itself.
        """
        if checks.tail(tail) == "upper":
            return _at_levels(self._ppf, level)
        return _at_levels(lambda levels: -self._ppf(1 - levels), level)

    @overload
    def expected_shortfall(self, level: float, tail: Tail = "lower") -> float: ...
    @overload
    def expected_shortfall(self, level: ArrayLike, tail: Tail = "lower") -> FloatArray: ...
    def expected_shortfall(self, level: ArrayLike, tail: Tail = "lower") -> float | FloatArray:
        """The mean loss beyond the value at risk.

        Parameters
        ----------
        level : float or array_like
            From 0.5 to below 1, such as 0.975.
        tail : {"lower", "upper"}
            Where the bad values are, as for `value_at_risk`.
        """
        upper = checks.tail(tail) == "upper"
        sign = 1 if upper else -1
        return _at_levels(
            lambda levels: (
                sign * np.array([self._tail_mean(1 - q, upper) for q in levels.tolist()])
            ),
            level,
        )

    if not TYPE_CHECKING:

        @property
        def rvs(self) -> None:
            raise AttributeError("Draw random values with .sample(size, rng), in place of .rvs.")


def _at_levels(
    function: Callable[[FloatArray], FloatArray], level: ArrayLike
) -> float | FloatArray:
    def checked(levels: FloatArray) -> FloatArray:
        return function(np.array([*map(checks.level, levels.tolist())]))

    return elementwise(checked, level, "level")


def elementwise(
    function: Callable[[FloatArray], FloatArray], x: ArrayLike, name: str = "x"
) -> float | FloatArray:
    """Apply a function of flat arrays to a scalar, or to an array of any shape."""
    array = checks.real_array(x, name)
    if array.size == 0:
        return np.empty(array.shape)
    result = function(np.ascontiguousarray(array, dtype=np.float64).ravel())
    return result.reshape(array.shape) if array.ndim else float(result[0])
