"""Tests and losses that judge a run of risk forecasts by what then happened."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from parzen._utils.typedefs import FloatArray

Light = Literal["green", "yellow", "red"]
BASEL_DAYS = 250
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Score:
    """How one method did at one level.

    Attributes
    ----------
    method : str
    level : float
    exceedances : int
        The days whose loss was larger than their value at risk.
    expected : float
        How many there should be.
    repeats : int
        How many came the day after another.
    kupiec : float
        The p-value of the test that the share of exceedances is 1 − `level`.
    independence : float
        The p-value of Christoffersen's test that one exceedance makes the next no likelier.
    conditional_coverage : float
        The p-value of his test of both at once.
    recent, worst : int
        The exceedances in the last 250 days, and the most in any 250 days.
    light, worst_light : {"green", "yellow", "red"}
        The Basel traffic light of each of those counts.
    pinball : float
        The mean pinball loss of the value at risk. Lower is better.
    fz0 : float
        The mean FZ0 loss of the value at risk and the expected shortfall together. Lower is
        better. It is NaN if a shortfall was not positive and finite.
    """

    method: str
    level: float
    exceedances: int
    expected: float
    repeats: int
    kupiec: float
    independence: float
    conditional_coverage: float
    recent: int
    light: Light
    worst: int
    worst_light: Light
    pinball: float
    fz0: float

    @property
    def passed(self) -> bool:
        """Whether neither Kupiec's test nor the test of independence rejects it at 5 %."""
        return min(self.kupiec, self.independence) >= SIGNIFICANCE


def score(method: str, level: float, returns: FloatArray, var: FloatArray, es: FloatArray) -> Score:
    """Judge each day's value at risk and expected shortfall, given as positive losses."""
    p, beyond = 1 - level, returns < -var
    coverage, clustering = kupiec_ratio(beyond, p), independence_ratio(beyond)
    days, so_far = min(BASEL_DAYS, beyond.size), np.concatenate([[0], beyond.cumsum()])
    counts = so_far[days:] - so_far[:-days]
    recent, worst = int(counts[-1]), int(counts.max())
    return Score(
        method,
        level,
        exceedances=int(so_far[-1]),
        expected=round(p * beyond.size, 9),
        repeats=int((beyond[:-1] & beyond[1:]).sum()),
        kupiec=math.erfc(math.sqrt(coverage / 2)),  # The χ² tail, with one degree of freedom.
        independence=math.erfc(math.sqrt(clustering / 2)),
        conditional_coverage=math.exp(-(coverage + clustering) / 2),  # And with two.
        recent=recent,
        light=traffic_light(recent, days, p),
        worst=worst,
        worst_light=traffic_light(worst, days, p),
        pinball=float(np.mean((p - beyond) * (returns + var))),
        fz0=fz0(returns, var, es, p),
    )


def kupiec_ratio(beyond: NDArray[np.bool_], p: float) -> float:
    """The likelihood ratio statistic of the share of exceedances, against `p`.

    Kupiec, P. H. (1995). Techniques for verifying the accuracy of risk measurement models.
    J. Derivatives 3(2), 73-84.
    """
    return _likelihood_ratio(np.bincount(beyond, minlength=2), beyond.size * np.array([1 - p, p]))


def independence_ratio(beyond: NDArray[np.bool_]) -> float:
    """The likelihood ratio statistic of a Markov chain of exceedances, against independent ones.

    Christoffersen, P. F. (1998). Evaluating interval forecasts. Int. Econ. Rev. 39(4), 841-862.
    """
    pairs = np.bincount(2 * beyond[:-1] + beyond[1:], minlength=4).reshape(2, 2)
    return _likelihood_ratio(pairs, np.outer(pairs.sum(1), pairs.sum(0)) / max(pairs.sum(), 1))


def _likelihood_ratio(counts: NDArray[np.intp], expected: FloatArray) -> float:
    seen = counts > 0
    return max(2 * float(counts[seen] @ np.log(counts[seen] / expected[seen])), 0.0)


def traffic_light(exceedances: int, days: int, p: float) -> Light:
    """The Basel Committee's zone (1996). At 99 % and 250 days, yellow is from 5 and red from 10."""
    from scipy.special import bdtr

    at_most = bdtr(exceedances, days, p)
    # Over a few days even no exceedance at all is 95 % likely.
    return "green" if at_most < 0.95 or not exceedances else "yellow" if at_most < 0.9999 else "red"


def fz0(returns: FloatArray, var: FloatArray, es: FloatArray, p: float) -> float:
    """The mean joint loss of value at risk and expected shortfall. Its differences have no units.

    Patton, A. J., Ziegel, J. F. and Chen, R. (2019). Dynamic semiparametric models for expected
    shortfall (and value-at-risk). J. Econometrics 211(2), 388-413.
    """
    if not (es.min() > 0 and es.max() < math.inf):
        return math.nan
    return float(np.mean((np.maximum(-returns - var, 0) / p + var) / es + np.log(es) - 1))
