"""The normal, Student's t and the skewed t: one family, each nested in the next."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from parzen._engine import student
from parzen._utils import checks
from parzen._utils.errors import InputError
from parzen._utils.threads import in_blocks
from parzen._utils.typedefs import FloatArray
from parzen.models.model import Formula, Located

MOST_GAMMA = 100  # Where a fit stops: on one-sided data the likelihood rises with gamma for ever.
# The values that each parameter may take, both ends included.
_RANGES = {
    "df": (5e-324, math.inf, "be positive (inf gives the normal)"),
    "gamma": (1e-100, 1e100, "lie from 1e-100 to 1e100 (1 is even)"),
    "loc": (-sys.float_info.max, sys.float_info.max, "be finite"),
    "scale": (5e-324, sys.float_info.max, "be positive and finite"),
}


@dataclass(frozen=True)
class _Standard(Formula):
    """The skewed t with `loc` 0 and `scale` 1. A t's value u is stretched by gamma on each side."""

    df: float = math.inf
    gamma: float = 1.0

    @property
    def _sides(self) -> tuple[float, float]:
        """The probabilities below and above the mode."""
        return 1 / (1 + self.gamma**2), 1 / (1 + self.gamma**-2)

    @property
    def _mirrored(self) -> "_Standard":
        return _Standard(self.df, 1 / self.gamma)

    @property
    def log_peak(self) -> float:
        return student.log_peak(self.df) - math.log((self.gamma + 1 / self.gamma) / 2)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        logs = student.log_shape(_stretched(x, 1 / self.gamma), self.df)
        logs += self.log_peak
        return logs

    def _cdf(self, x: FloatArray) -> FloatArray:
        if self.gamma == 1:
            return in_blocks(lambda x: student.cdf(x, self.df), x)
        tail = 2 * _Standard(self.df)._cdf(-abs(_stretched(x, 1 / self.gamma)))
        left, right = self._sides
        return np.where(x < 0, left * tail, 1 - right * tail)

    def _sf(self, x: FloatArray) -> FloatArray:
        return self._mirrored._cdf(-x)

    def _ppf(self, p: FloatArray) -> FloatArray:
        return in_blocks(lambda p: _stretched(self._t_quantile(p), self.gamma), p)

    def _t_quantile(self, p: FloatArray) -> FloatArray:
        left, right = self._sides
        lower = p < left
        u = student.lower_quantile(np.where(lower, p / left, (1 - p) / right) / 2, self.df)
        return np.where(lower, u, -u)

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        u = rng.standard_normal(count) if self.df == math.inf else rng.standard_t(self.df, count)
        if self.gamma != 1:
            u = np.copysign(u, rng.random(count) - self._sides[0])
        return _stretched(u, self.gamma)

    def _tail_mean(self, p: float, upper: bool) -> float:
        if upper:
            return -self._mirrored._tail_mean(p, upper=False)
        if self.df <= 1:
            return -math.inf
        left, right = self._sides
        u = self._t_quantile(np.array([p])).item()
        half, beyond = student.tail_moment(0, self.df), student.tail_moment(u, self.df)
        if u < 0:
            return -2 * left / self.gamma * beyond / p
        return 2 * (right * self.gamma * (half - beyond) - left / self.gamma * half) / p

    def mean(self) -> float:
        if self.df <= 1:
            return math.nan
        return 2 * student.tail_moment(0, self.df) * (self.gamma - 1 / self.gamma)

    def var(self) -> float:
        df, gamma = self.df, self.gamma
        square = (gamma**2 - 1 + gamma**-2) / (1 - 2 / df) if df > 2 else math.inf
        return square - self.mean() ** 2

    def support(self) -> tuple[float, float]:
        return -math.inf, math.inf


def _stretched(u: FloatArray, gamma: float) -> FloatArray:
    if gamma == 1:
        return u
    with np.errstate(over="ignore"):
        return u * np.where(u < 0, 1 / gamma, gamma)


class Bell(Located):
    """A skewed t, or one of the special cases that leave out `gamma` or `df` too."""

    standard: _Standard

    def __post_init__(self) -> None:
        known = vars(self)
        for name, given in known.items():
            least, most, rule = _RANGES[name]
            known[name] = checks.number(given, name)
            if not least <= known[name] <= most:
                raise InputError.about(name, f"must {rule}, not {given:g}.")
        known["standard"] = _Standard(known.get("df", math.inf), known.get("gamma", 1.0))

    @property
    def params(self) -> dict[str, float]:
        """The constructor's arguments, by name."""
        return {name: value for name, value in vars(self).items() if name in _RANGES}

    def _standard_form(self, **shapes: float) -> _Standard:
        return _Standard(**shapes)

    def _caution(self) -> str | None:
        if abs(math.log(self.standard.gamma)) > 0.999 * math.log(MOST_GAMMA):
            return "its skew is stuck at the limit"
        return super()._caution()

    def _logpdf(self, x: FloatArray) -> FloatArray:
        logs, df, log_scale = super()._logpdf(x), self.standard.df, math.log(self.scale)
        if df < math.inf and (far := np.isinf(logs)).any():
            # In tiny units the standardised value can overflow, while its logarithm is modest.
            gaps = x[far] - self.loc
            log_u = np.log(abs(gaps)) - log_scale - np.sign(gaps) * math.log(self.standard.gamma)
            logs[far] = self.standard.log_peak - log_scale + (df + 1) * (math.log(df) / 2 - log_u)
        return logs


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
        The unit. The standard deviation is larger, by the factor √(df / (df − 2)). With `df` of 2
        or less the variance is infinite, and with 1 or less the mean and the variance are NaN.
    """

    df: float
    loc: float = 0.0
    scale: float = 1.0

    @property
    def label(self) -> str:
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
        return f"Skewed t (df {self.df:.3g}, γ {self.gamma:.3g})"
