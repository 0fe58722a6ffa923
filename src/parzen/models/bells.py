"""The normal, Student's t and the skewed t: one family, each nested in the next."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from parzen._engine import student
from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.threads import in_blocks
from parzen.models.model import Model

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray

MOST_GAMMA = 100  # Where a fit stops: on one-sided data the likelihood rises with gamma for ever.
# The values that each parameter may take, both ends included.
_RANGES = {
    "df": (5e-324, math.inf, "be positive (inf gives the normal)"),
    "gamma": (1e-100, 1e100, "lie from 1e-100 to 1e100 (1 is even)"),
    "loc": (-sys.float_info.max, sys.float_info.max, "be finite"),
    "scale": (5e-324, sys.float_info.max, "be positive and finite"),
}


class Bell(Model):
    """A skewed t, or one of the special cases that leave out `gamma` or `df` too."""

    def __post_init__(self) -> None:
        known = vars(self)
        for name, given in known.items():
            least, most, rule = _RANGES[name]
            known[name] = checks.number(given, name)
            if not least <= known[name] <= most:
                raise InputError(Option(name, bare=True), f" must {rule}, not {given:g}.")

    @property
    def params(self) -> dict[str, float]:
        """The constructor's arguments, by name."""
        return {name: value for name, value in vars(self).items() if name in _RANGES}

    @property
    def _shape(self) -> tuple[float, float]:
        """The df and gamma of this model as a skewed t."""
        return vars(self).get("df", math.inf), vars(self).get("gamma", 1.0)

    def _standard_form(self, **shapes: float) -> Bell:
        return type(self)(**shapes)

    def _caution(self) -> str | None:
        if abs(math.log(self._shape[1])) > 0.999 * math.log(MOST_GAMMA):
            return "its skew is stuck at the limit"
        return super()._caution()

    def _standard(self, x: FloatArray) -> FloatArray:
        """Map `x` to the standard t's scale, undoing the stretch of each side."""
        gamma = self._shape[1]
        with np.errstate(over="ignore"):
            u = (x - self.loc) / self.scale
            return u if gamma == 1 else u * np.where(u < 0, gamma, 1 / gamma)

    def _unstandard(self, u: FloatArray) -> FloatArray:
        gamma = self._shape[1]
        with np.errstate(over="ignore"):
            z = u if gamma == 1 else u * np.where(u < 0, 1 / gamma, gamma)
            return self.loc + self.scale * z

    def _logpdf(self, x: FloatArray) -> FloatArray:
        df, gamma = self._shape
        u = self._standard(x)
        result = student.log_shape(u, df)
        if df < math.inf and (far := np.isinf(u)).any():
            # In tiny units even `u` can overflow, while its logarithm is modest.
            side = np.sign(u[far])
            log_u = np.log(abs(x[far] - self.loc)) - math.log(self.scale) - side * math.log(gamma)
            result[far] = (df + 1) * (math.log(df) / 2 - log_u)
        result += student.log_peak(df) - math.log(self.scale) - math.log((gamma + 1 / gamma) / 2)
        return result

    def _pdf(self, x: FloatArray) -> FloatArray:
        logs = self._logpdf(x)
        return np.exp(logs, out=logs)

    def _cdf(self, x: FloatArray) -> FloatArray:
        df, gamma = self._shape
        return in_blocks(lambda x: _below(self._standard(x), df, gamma), x)

    def _sf(self, x: FloatArray) -> FloatArray:
        df, gamma = self._shape
        return in_blocks(lambda x: _below(-self._standard(x), df, 1 / gamma), x)

    def _ppf(self, p: FloatArray) -> FloatArray:
        return in_blocks(lambda p: self._unstandard(self._standard_ppf(p)), p)

    def _standard_ppf(self, p: FloatArray) -> FloatArray:
        df, gamma = self._shape
        left, right = _side_masses(gamma)
        lower = p < left
        u = student.lower_quantile(np.where(lower, p / left, (1 - p) / right) / 2, df)
        return np.where(lower, u, -u)

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        df, gamma = self._shape
        u = student.draws(count, df, rng)
        if gamma != 1:
            u = np.copysign(u, rng.random(count) - _side_masses(gamma)[0])
        return self._unstandard(u)

    def _tail_mean(self, p: float) -> float:
        df, gamma = self._shape
        if df <= 1:
            return -math.inf
        left, right = _side_masses(gamma)
        u = float(self._standard_ppf(np.array([p]))[0])
        half, beyond = student.tail_moment(0, df), student.tail_moment(u, df)
        moment = -left / gamma * (beyond if u < 0 else half)
        if u >= 0:
            moment += right * gamma * (half - beyond)
        return self.loc + self.scale * (2 * moment / p)

    def _upper_tail_mean(self, p: float) -> float:
        df, gamma = self._shape
        return -SkewT(df, 1 / gamma, -self.loc, self.scale)._tail_mean(p)

    def _standard_mean(self) -> float:
        df, gamma = self._shape
        return 2 * student.tail_moment(0, df) * (gamma - 1 / gamma) if df > 1 else math.nan

    def mean(self) -> float:
        """The expected value, or NaN when df ≤ 1 and there is none."""
        return self.loc + self.scale * self._standard_mean()

    def var(self) -> float:
        """The variance, which is infinite when df ≤ 2, and NaN when there is no mean."""
        df, gamma = self._shape
        square = (gamma**2 - 1 + gamma**-2) / (1 - 2 / df) if df > 2 else math.inf
        return self.scale * (self.scale * (square - self._standard_mean() ** 2))

    def support(self) -> tuple[float, float]:
        """The whole real line."""
        return -math.inf, math.inf


def _side_masses(gamma: float) -> tuple[float, float]:
    """The probabilities below and above the mode."""
    return 1 / (1 + gamma**2), 1 / (1 + gamma**-2)


def _below(u: FloatArray, df: float, gamma: float) -> FloatArray:
    if gamma == 1:
        return student.cdf(u, df)
    left, right = _side_masses(gamma)
    tail = 2 * student.cdf(-abs(u), df)
    return np.where(u < 0, left * tail, 1 - right * tail)


@dataclass(frozen=True)
class Normal(Bell):
    """The normal distribution.

    Parameters
    ----------
    loc : float
        The mean.
    scale : float
        The standard deviation.
    """

    loc: float = 0.0
    scale: float = 1.0

    @property
    def label(self) -> str:
        """A short description, as legends show it."""
        return f"Normal (mean {self.loc:.3g}, sd {self.scale:.3g})"


@dataclass(frozen=True)
class StudentT(Bell):
    """Student's t distribution, shifted and scaled.

    Parameters
    ----------
    df : float
        Degrees of freedom. Fewer give heavier tails, and `inf` gives the normal.
    loc : float
        The centre.
    scale : float
        The unit. The standard deviation is larger, by the factor √(df / (df − 2)).
    """

    df: float
    loc: float = 0.0
    scale: float = 1.0

    @property
    def label(self) -> str:
        """A short description, as legends show it."""
        return f"t (df {self.df:.3g})"


@dataclass(frozen=True)
class SkewT(Bell):
    """Fernández and Steel's skewed t distribution.

    The standard density is 2 / (γ + 1/γ) times t(γx) below 0, and times t(x/γ) from 0 on.

    Parameters
    ----------
    df : float
        Degrees of freedom. Fewer give heavier tails, and `inf` gives normal ones.
    gamma : float
        Below 1 the left side is the longer, and above 1 the right. 1 gives `StudentT`.
    loc : float
        The mode.
    scale : float
        The unit.

    References
    ----------
    Fernández, C. and Steel, M. F. J. (1998). On Bayesian modeling of fat tails and skewness.
    J. Amer. Statist. Assoc. 93(441), 359-371.
    """

    df: float
    gamma: float
    loc: float = 0.0
    scale: float = 1.0

    @property
    def label(self) -> str:
        """A short description, as legends show it."""
        return f"Skewed t (df {self.df:.3g}, γ {self.gamma:.3g})"
