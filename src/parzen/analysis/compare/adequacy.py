"""Could the best model have given the sample? Anderson and Darling's test, for a fitted model.

The values are counted in cells, so the cost does not grow with n, and rounded values are judged
as rounded (Choulakian, Lockhart and Stephens 1994). The p-value is a parametric bootstrap in its
large-sample form: a resample's counts are normal, and refitting removes from them the part that
lies along the model's scores (Durbin 1973).
"""

import math

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.analysis.compare.history import History
from parzen.analysis.compare.records import Adequacy, Description, Place
from parzen.models.model import Located
from parzen.sample.rounding import Rounding

LEVEL = 0.05
RESAMPLES = 4000
FEWEST = 8
_SHARES = np.sin(np.linspace(0, math.pi / 2, 66)[1:-1]) ** 2
_TAIL = 0.1  # The share at each end that counts as a tail.
_FAR_OFF = 0.05  # A gap between two cdfs that anyone would see in a picture.
_TOO_EXTREME = 0.001  # The chance, at most, that the model gives so extreme a lowest or highest.


def judge(
    name: str,
    model: Located,
    history: History,
    sample: Description,
    rounding: Rounding | None,
    rng: np.random.Generator,
) -> Adequacy:
    """Test the model, and say where it fails if it does."""
    n = history.total
    if n < FEWEST:
        return Adequacy(name, "untested")
    cuts = _cuts(model, None if sample.piles else rounding)
    masses, scores = model._cell_scores(model._standardised(cuts))
    expected = masses.cumsum()[:-1].clip(1e-12, 1 - 1e-12)
    seen = history.below[history.values.searchsorted(cuts, "right")] / history.below[-1]

    # From cells' standardised counts, to √n times the gaps between the cdfs after a refit.
    roots = np.sqrt(masses.clip(1e-12))
    axes = np.linalg.qr(np.column_stack([roots, scores[:, scores.any(axis=0)]])).Q
    to_gaps = (roots[:, None] * (np.eye(roots.size) - axes @ axes.T)).cumsum(axis=0)[:-1]
    gaps = to_gaps @ (np.diff(seen - expected, prepend=0, append=0) * math.sqrt(n) / roots)

    weights = (masses[:-1] + masses[1:]) / 2 / (expected * (1 - expected))
    statistic = float(weights @ gaps**2)
    p_value = _p_value(statistic, np.linalg.eigvalsh((to_gaps.T * weights) @ to_gaps), rng)

    # A² gives one wild value little weight, so the extremes have a test of their own.
    slack = rounding.step / 2 if rounding else 0
    chances: dict[Place, float] = {
        "lower tail": n * model.cdf(sample.lowest + slack),
        "upper tail": n * model.sf(sample.highest - slack),
    }
    failing = {place for place, chance in chances.items() if chance < _TOO_EXTREME}
    if p_value <= LEVEL:
        failing |= _worst_places(expected, abs(gaps) / np.linalg.norm(to_gaps, axis=1), n)
    elif failing:
        p_value = min(p_value, 2 * min(chances.values()))
    else:
        outliers = tuple(place for place, chance in chances.items() if chance < LEVEL / 2)
        return Adequacy(name, "adequate", statistic, p_value, outliers=outliers)
    far = p_value < 0.01 and abs(gaps).max() > _FAR_OFF * math.sqrt(n)
    hopeless = far or len(sample.peaks) > 1 or sample.piles
    places: tuple[Place, ...] = "lower tail", "centre", "upper tail"
    where = tuple(place for place in places if place in failing)
    return Adequacy(name, "none" if hopeless else "flawed", statistic, p_value, where)


def _p_value(statistic: float, sizes: FloatArray, rng: np.random.Generator) -> float:
    """A resample's statistic is a sum of squared normals times `sizes`, of which few are large."""
    small, large = sizes[:-10], sizes[-10:]
    resampled = rng.standard_normal((RESAMPLES, large.size)) ** 2 @ large + small.sum()
    return (1 + int((resampled >= statistic).sum())) / (1 + RESAMPLES)


def _cuts(model: Located, rounding: Rounding | None) -> FloatArray:
    """The model's quantiles, moved halfway between rounded values if that leaves enough cells."""
    cuts = np.unique(model._ppf(_SHARES))
    if rounding:
        steps = np.unique(np.floor((cuts - rounding.origin) / rounding.step)) + 0.5
        between = rounding.origin + rounding.step * steps
        below = model._cdf(between)
        if np.count_nonzero((below > 0.01) & (below < 0.99)) >= len(model.params) + 2:
            cuts = between[(below > _SHARES[0] / 2) & (below < 1 - _SHARES[0] / 2)]
    return cuts


def _worst_places(expected: FloatArray, surprises: FloatArray, n: float) -> set[Place]:
    """Where the gaps, in standard errors, are near their largest."""
    surprises = surprises * (n * np.minimum(expected, 1 - expected) >= 1)
    shares = expected[surprises >= 0.8 * surprises.max()]
    return {
        "lower tail" if p < _TAIL else "upper tail" if p > 1 - _TAIL else "centre" for p in shares
    }
