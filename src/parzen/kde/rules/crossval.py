"""Cross-validation: the bandwidth that minimises an estimate of the integrated squared error.

Both criteria divide by n², as R does. The heat equation gives their slopes, so a minimum is a root.
"""

import math
from functools import partial

from parzen._engine.gauss import PEAK
from parzen.kde.rules.pairs import ROUGHNESS, Pairs
from parzen.kde.rules.search import DEEP, rises, root, scan_pairs
from parzen.sample import Sample

_ROOT2 = math.sqrt(2)


def ucv_score(pairs: Pairs, h: float) -> float:
    """∫f̂² less twice the mean leave-one-out estimate (Rudemo 1982; Bowman 1984)."""
    left_out = pairs.sums(0, h)[0] - PEAK / pairs.n
    return (pairs.sums(0, _ROOT2 * h)[0] / _ROOT2 - 2 * left_out) / h


def ucv_slope(pairs: Pairs, h: float) -> float:
    """The derivative of `ucv_score`, times h²."""
    left_out = pairs.sums(0, h)[1] + PEAK / pairs.n
    return pairs.sums(0, _ROOT2 * h)[1] / _ROOT2 - 2 * left_out


def bcv_score(pairs: Pairs, h: float) -> float:
    """The asymptotic error, with ∫f″² estimated without self-pairs (Scott and Terrell 1987)."""
    curvature = pairs.sums(4, _ROOT2 * h)[0] - 3 * PEAK / pairs.n
    return (ROUGHNESS / pairs.n + curvature / (16 * _ROOT2)) / h


def bcv_slope(pairs: Pairs, h: float) -> float:
    """The derivative of `bcv_score`, times h²."""
    fourth, sixth = pairs.sums(4, _ROOT2 * h)
    return (4 * fourth + sixth + 3 * PEAK / pairs.n) / (16 * _ROOT2) - ROUGHNESS / pairs.n


def patience(n: float) -> float:
    """How far to look below a minimum. The fewer the values, the deeper noise can hide another."""
    return float(max(2.5, 18 * n**-0.2))


def ucv(sample: Sample) -> float:
    """Unbiased cross-validation: the lowest local minimum."""
    depth = patience(sample.effective_n)
    pairs = scan_pairs(sample, 0.65 / depth)
    slope = partial(ucv_slope, pairs)
    if minima := [root(slope, rise) for rise in rises(pairs, slope, depth)]:
        return min(minima, key=partial(ucv_score, pairs)) * pairs.unit
    raise pairs.no_solution(
        "ucv", "its criterion keeps falling as the bandwidth shrinks, because values are tied"
    )


def bcv(sample: Sample) -> float:
    """Biased cross-validation: the smallest local minimiser (Jones, Marron and Sheather 1996)."""
    pairs = scan_pairs(sample, DEEP)
    slope = partial(bcv_slope, pairs)
    if found := rises(pairs, slope, math.inf):
        return root(slope, found[-1]) * pairs.unit
    raise pairs.no_solution(
        "bcv", "its criterion keeps falling as the bandwidth grows, as with few or tied values"
    )
