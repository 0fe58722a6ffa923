"""A generalised Pareto tail beyond a threshold, joined to the sample's own body."""

import math

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.text import figure
from parzen._utils.typedefs import FloatArray, Tail
from parzen.models.adapter import ScipyModel
from parzen.models.families import Family
from parzen.models.model import Model
from parzen.models.scipy_fits import maximum_likelihood
from parzen.sample import Rows, Sample

_FEWEST = 10


class ParetoTail(Model):
    """A generalised Pareto distribution beyond a threshold, and the sample itself before it.

    The body's cdf joins some of the sample's quantiles by straight lines.

    Attributes
    ----------
    shape, scale : float
        ξ and β, where an excess y over the threshold has the survival function (1 + ξy/β)^(−1/ξ).
    threshold : float
        The value at which the tail starts.
    tail : {"lower", "upper"}
        Which tail it is.
    share : float
        The share of the sample that lies beyond the threshold.

    References
    ----------
    McNeil, A. J. (1997). Estimating the tails of loss severity distributions using extreme value
    theory. ASTIN Bulletin 27(1), 117-137.
    """

    tail: Tail
    _excess: ScipyModel
    _knots: FloatArray  # The body's quantiles, ascending,
    _below: FloatArray  # and their probabilities.
    shape: float
    threshold: float
    share: float
    _sign: int  # Of a step further into the tail.

    def __init__(self, excess: ScipyModel, tail: Tail, knots: FloatArray, below: FloatArray):
        sign, threshold = (1, knots.item(-1)) if tail == "upper" else (-1, knots.item(0))
        vars(self).update(tail=tail, _excess=excess, _knots=knots, _below=below, _sign=sign)
        vars(self).update(shape=excess.params["c"], loc=threshold, scale=excess.scale)
        vars(self).update(threshold=threshold, share=float(1 - np.ptp(below)))

    @property
    def params(self) -> dict[str, float]:
        """The tail's shape and scale."""
        return {"shape": self.shape, "scale": self.scale}

    @property
    def standard_errors(self) -> dict[str, float]:
        """The standard errors of `params`, from the values beyond the threshold."""
        return dict(zip(self.params, self._excess.standard_errors.values(), strict=True))

    @property
    def label(self) -> str:
        side = "above" if self._sign > 0 else "below"
        return f"Pareto tail {side} {figure(self.threshold, 3)} (shape {self.shape:.3g})"

    def __repr__(self) -> str:
        return (
            f"ParetoTail(shape={self.shape:.6g}, scale={self.scale:.6g}, "
            f"threshold={self.threshold:.6g}, tail={self.tail!r}, share={self.share:.4g})"
        )

    @property
    def atoms(self) -> dict[float, float]:
        """Each value of the body that is tied often enough to hold a point mass."""
        tied = np.unique(self._knots[1:][np.diff(self._knots) == 0])
        return {v: float(np.ptp(self._below[self._knots == v])) for v in tied.tolist()}

    def _caution(self) -> str | None:
        return self._excess._caution()

    def _past(self, x: FloatArray) -> FloatArray:
        return self._sign * (x - self.threshold)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            body = np.log(np.r_[0, np.diff(self._below) / np.diff(self._knots), 0])
        inside = body[self._knots.searchsorted(x, "right")]
        past = self._past(x)
        return np.where(past <= 0, inside, math.log(self.share) + self._excess._logpdf(past))

    def _cdf(self, x: FloatArray) -> FloatArray:
        beyond = self.share * self._excess._sf(past := self._past(x))
        body = np.interp(x, self._knots, self._below)
        return np.where(past <= 0, body, 1 - beyond if self._sign > 0 else beyond)

    def _sf(self, x: FloatArray) -> FloatArray:
        if self._sign < 0:
            return 1 - self._cdf(x)
        past = self._past(x)
        return np.where(past <= 0, 1 - self._cdf(x), self.share * self._excess._sf(past))

    def _ppf(self, p: FloatArray) -> FloatArray:
        beyond = ((1 - p if self._sign > 0 else p) / self.share).clip(max=1)
        excess = self.scale * self._excess.standard.ask("isf", beyond)
        return np.interp(p, self._below, self._knots) + self._sign * excess

    def _tail_mean(self, p: float, upper: bool) -> float:
        shares = np.r_[0, self._below, 1].clip(*((1 - p, 1) if upper else (0, p)))
        body = np.trapezoid(np.interp(shares, self._below, self._knots), shares)
        if upper == (self.tail == "upper"):
            excess = min(p, self.share) * self._excess._tail_mean(p / self.share, upper=True)
        else:  # From the other end, `p` may reach through the body and into the tail.
            reached = max(p - (1 - self.share), 0)
            excess = reached and reached * self._excess._tail_mean(reached / self.share, False)
        return float(body + self._sign * excess) / p

    def mean(self) -> float:
        """The expected value, which is infinite from a shape of 1."""
        return self._tail_mean(1, upper=self.tail == "upper")

    def var(self) -> float:
        """The variance, which is infinite from a shape of 1/2."""
        if self.shape >= 0.5:
            return math.inf
        mean = self.mean()
        middles, widths = (self._knots[1:] + self._knots[:-1]) / 2 - mean, np.diff(self._knots)
        body = np.diff(self._below) @ (middles**2 + widths**2 / 12)
        centre = self.threshold + self._sign * self._excess.mean() - mean
        return float(body + self.share * (self._excess.var() + centre**2))

    def support(self) -> tuple[float, float]:
        """From the body's outermost value to the end of the tail."""
        end = self.threshold + self._sign * self._excess.support()[1]
        return min(end, self._knots.item(0)), max(end, self._knots.item(-1))


def pareto_tail(
    sample: Sample, family: Family, threshold: float | None = None, tail: Tail | None = None
) -> ParetoTail:
    values, weights = sample.rows('Fitting "gpd"').ordered
    threshold = None if threshold is None else checks.number(threshold, "threshold")
    if tail is None:
        high = threshold is not None and threshold > sample.quantiles(0.5)[0]
        tail = "upper" if high or values[0] >= 0 else "lower"
    tail = checks.tail(tail)
    # From here on the tail is the upper one.
    sign, n = 1 if tail == "upper" else -1, sample.effective_n
    values = sign * values[::sign]
    weights = np.ones(values.size) if weights is None else weights[::sign]
    below = weights.cumsum() / weights.sum()
    start = _default_threshold(values, below, n) if threshold is None else sign * threshold
    split = int(values.searchsorted(start, "right"))
    body = float(below[split - 1]) if split else 0.0
    if threshold and sign < 0 and start < 0 < values[-1] and body < 0.5:
        raise InputError(
            f"Most values lie below {-start:g}. A threshold is a value, not a loss: give ",
            Option("threshold", start),
            ".",
        )
    if (beyond := (1 - body) * n) < _FEWEST - 0.5 or values[split] == values[-1]:
        raise InputError(
            f"A Pareto tail needs {_FEWEST} values beyond its threshold, not all equal, but ",
            DATA,
            f" has {beyond:.0f} beyond {sign * start:g}. Use more data, or move ",
            Option("threshold"),
            " inwards.",
        )
    excesses = Rows(values[split:] - start, weights[split:] if sample.weighted else None)
    excesses.counted = sample.counted
    excess = maximum_likelihood(excesses, family)
    if excess.params["c"] < -1:  # The likelihood has no maximum there, and −1 is the uniform.
        excess = ScipyModel(excess.family, family.name, [-1], None, values[-1] - start)
    excess = excess._fitted(excesses)

    # The knots crowd towards both ends, where a quantile moves fastest.
    turns = np.linspace(0, math.acos(1 - 2 * body), int(min(3 * n ** (1 / 3), 1000)))
    shares = (1 - np.cos(turns)) / 2
    knots = np.interp(shares, below - weights / weights.sum() / 2, values).clip(max=start)
    knots[-1] = start
    return ParetoTail(excess, tail, sign * knots[::sign], shares if sign > 0 else 1 - shares[::-1])


def _default_threshold(values: FloatArray, below: FloatArray, n: float) -> float:
    """The highest value that leaves enough above it, however many of them tie."""
    wanted = max(min(n / 10, n ** (2 / 3)), _FEWEST)
    first = values[min(below.searchsorted(1 - wanted / n + 1e-12), values.size - 1)]
    return float(values[max(values.searchsorted(first) - 1, 0)])
