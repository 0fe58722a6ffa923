"""`auto` on a smooth density: a thumb's guess, cross-validation, then a plug-in step.

Its constants were tuned on the Marron–Wand mixtures, with other seeds than the benchmark's.
"""

import math

from parzen._engine.gauss import PEAK
from parzen.kde.rules.crossval import patience
from parzen.kde.rules.pairs import ROUGHNESS, Pairs
from parzen.kde.rules.plugin import best_for
from parzen.kde.rules.search import OVERSMOOTHED, STEP, exhausted
from parzen.kde.rules.ties import LEAST_STEPS, Ties

_HALFWAY = 2.6  # Evidence of this many standard errors moves the guess halfway.
_SMALL = 10_000  # In a smaller sample, a few ties can pass for fine structure.
_ROOT2 = math.sqrt(2)


def by_validation(pairs: Pairs, ties: Ties) -> float | None:
    """The bandwidth, or None if ties leave cross-validation without a sound minimum."""
    spread = _steady_spread(pairs)  # The widest sum comes first, so that one pass serves all.
    if not (best := _best_minimum(pairs, ties)):
        return None
    (score, rival), n = best, pairs.n
    guess = max(0.87 * spread * n**-0.2, pairs.least)
    if rival < guess:
        (sums,) = pairs.ladder(0, guess, _ROOT2, 2)
        gain = _scores(sums[:1], sums[1:], guess, n)[0] - score
        if rival < guess / 2 and n < _SMALL:
            # Up to the most ties that leave cross-validation a minimum.
            gain -= (
                min(1.4 * ties.excess, 0.55) / n * (2 * PEAK - ROUGHNESS) * (1 / rival - 1 / guess)
            )
        # The gain is a sum over pairs, whose variance is 2·∫f²·∫g²/n² when g is the difference
        # between the two criteria's kernels (Hall 1984, J. Multivariate Anal. 14).
        apart = _SELF_OVERLAP * (1 / guess + 1 / rival) - 2 * _overlap(guess, rival)
        if gain > 0 and apart > 0:
            evidence = (gain * n) ** 2 / (_ROOT2 * sums[1] / guess * apart)
            guess *= (rival / guess) ** (evidence / (evidence + _HALFWAY**2))
    pilot = max(1.25 * guess * n ** (2 / 35), LEAST_STEPS * ties.step / pairs.unit)
    return 0.94 * best_for(n, abs(pairs.ladder(4, pilot)[2][0]) / pilot**5)


def _best_minimum(pairs: Pairs, ties: Ties) -> tuple[float, float] | None:
    """The score and the bandwidth at the criterion's lowest sound minimum.

    The search goes `patience` times below the smallest one, or until only ties are left.
    """
    depth, floor = patience(pairs.n), LEAST_STEPS * ties.step / pairs.unit
    wanted = 0.65 / depth
    while True:
        pairs.resolves(2 * max(wanted, floor))  # The lowest rungs need be only rough.
        lowest = max(wanted, floor, pairs.least / (1 if pairs.refusal else 2))
        count = int(4 - 4 * math.log2(lowest))
        if count < 5:
            return None
        h = STEP ** (4 - count)
        sums, _, details = pairs.ladder(4, h, STEP, count)  # Up to STEP³.
        minima = _sound_minima(sums, details, h, pairs.n)
        deep_enough = minima and minima[0][1] >= wanted * depth * 0.999
        if deep_enough or lowest > wanted:
            break
        if exhausted(pairs, h, details[0], details[min(8, count - 1)], ties.chance):
            break
        wanted = minima[0][1] / depth if minima else wanted / 4
    return min(minima, default=None)


def _sound_minima(
    sums: list[float], details: list[float], h: float, n: float
) -> list[tuple[float, float]]:
    """Scores and bandwidths at the criterion's minima, on a ladder that rises from `h` by STEP.

    At a sound one, detail fades to sampling noise just below, as it must if nothing is tied.
    """
    # Two rungs up, the bandwidth is √2 times as large.
    scores = _scores(sums, sums[2:], h, n)
    minima, last = [], len(scores) - 1
    steps = zip(scores, scores[1:], [*scores[2:], math.inf], strict=False)
    for i in [i for i, (before, at, after) in enumerate(steps, 1) if before > at <= after]:
        score = scores[i]
        if min(details[max(i - 12, 0) : i + 1]) >= 1.3 * 3 * PEAK / n:
            continue
        shift = 0.0
        if i < last:  # The vertex of a parabola.
            fall, rise = scores[i - 1] - score, scores[i + 1] - score
            shift = (fall - rise) / (2 * (fall + rise))
            score -= shift * (fall - rise) / 4
        minima.append((score, h * STEP ** (i + shift)))
    return minima


def _scores(near: list[float], wide: list[float], h: float, n: float) -> list[float]:
    """The criterion of `ucv` from `h` up by STEP, from the means of φ over pairs at h and √2·h."""
    own, rungs = 2 * PEAK / n, enumerate(zip(near, wide, strict=False))
    return [(wide / _ROOT2 - 2 * near + own) / (h * STEP**i) for i, (near, wide) in rungs]


def _steady_spread(pairs: Pairs) -> float:
    """The standard deviation of the normal whose pairs lie as close, under a wide Gaussian.

    It varies hardly more than the sample's own, and far outliers count for nothing.
    """
    n, rough = pairs.n, pairs.n**0.2 / OVERSMOOTHED
    closeness = (pairs.ladder(0, 3 * rough)[0][0] / PEAK * n - 1) / (n - 1)
    variance = 4.5 * (1 / max(closeness, 0.5) ** 2 - 1)
    return float(rough * math.sqrt(min(max(variance, 0.5), 1.8)))


def _overlap(a: float, b: float) -> float:
    """The integral of the product of the criterion's kernels, φ∗φ − 2φ, at two bandwidths."""
    a, b = a * a, b * b
    both, one, other = (2 * a + 2 * b) ** -0.5, (2 * a + b) ** -0.5, (a + 2 * b) ** -0.5
    return float(PEAK * (both - 2 * (one + other) + 4 * (a + b) ** -0.5))


_SELF_OVERLAP = _overlap(1, 1)
