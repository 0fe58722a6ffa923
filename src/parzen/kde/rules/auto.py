"""The rule to use without thinking: a thumb's guess, cross-validation, then a plug-in step.

Its constants were tuned on the Marron–Wand mixtures, with other seeds than the benchmark's.
"""

import math
from functools import partial

from parzen.kde.rules import ties
from parzen.kde.rules.crossval import ucv_minima, ucv_score
from parzen.kde.rules.pairs import PEAK, ROUGHNESS, Pairs
from parzen.kde.rules.plugin import best_for
from parzen.kde.rules.search import OVERSMOOTHED
from parzen.sample import Sample

_HALFWAY = 2.6  # Evidence of this many standard errors moves the guess halfway.
_SMALL = 10_000  # In a smaller sample, a few ties can pass for fine structure.


def auto(sample: Sample) -> float:
    """Choose a bandwidth for any sample that has some spread."""
    pairs, minima = ucv_minima(sample)
    if sound := [h for h in minima if ties.absent_near(pairs, h)]:
        h = _refine(pairs, min(sound, key=partial(ucv_score, pairs)))
    else:
        h = ties.plug_in(pairs)
    return max(h * pairs.unit, ties.LEAST_TICKS * ties.tick(pairs, h))


def _refine(pairs: Pairs, validated: float) -> float:
    """Move from the guess towards the `validated` bandwidth, and take the pilot from there."""
    n = pairs.n
    guess = 0.87 * _steady_spread(pairs) * n**-0.2
    if validated < guess:
        evidence = _evidence(pairs, guess, validated) ** 2
        guess *= (validated / guess) ** (evidence / (evidence + _HALFWAY**2))
    return 0.94 * best_for(n, pairs.roughness(2, 1.25 * guess * n ** (2 / 35)))


def _steady_spread(pairs: Pairs) -> float:
    """The standard deviation of the normal whose pairs lie as close, under a wide Gaussian.

    It varies hardly more than the sample's own, and far outliers count for nothing.
    """
    n, rough = pairs.n, pairs.n**0.2 / OVERSMOOTHED
    closeness = (pairs.sums(0, 3 * rough)[0] / PEAK * n - 1) / (n - 1)
    variance = 4.5 * (1 / max(closeness, 0.5) ** 2 - 1)
    return float(rough * math.sqrt(min(max(variance, 0.5), 1.8)))


def _evidence(pairs: Pairs, guess: float, rival: float) -> float:
    """By how many standard errors cross-validation prefers `rival` to `guess`.

    The gain is a sum over pairs, whose variance is 2·∫f²·∫g²/n² when g is the difference between
    the two criteria's kernels (Hall 1984, J. Multivariate Anal. 14).
    """
    gain = ucv_score(pairs, guess) - ucv_score(pairs, rival)
    if rival < guess / 2 and pairs.n < _SMALL:
        gain -= ties.slight_share(pairs, rival) * (2 * PEAK - ROUGHNESS) * (1 / rival - 1 / guess)
    apart = _overlap(guess, guess) - 2 * _overlap(guess, rival) + _overlap(rival, rival)
    if gain <= 0 or apart <= 0:
        return 0.0
    return gain * pairs.n / math.sqrt(2 * pairs.roughness(0, math.sqrt(2) * guess) * apart)


def _overlap(a: float, b: float) -> float:
    """The integral of the product of the criterion's kernels, φ∗φ − 2φ, at two bandwidths."""
    terms = ((2, 1.0), (1, -2.0))
    return PEAK * sum(u * v / math.sqrt(i * a * a + j * b * b) for i, u in terms for j, v in terms)
