"""Plug-in rules, which put an estimate of the density's curvature into the best bandwidth."""

import math

from parzen._engine.gauss import PEAK
from parzen._engine.thumb import smaller_spread
from parzen.kde.rules.pairs import ROUGHNESS, Pairs
from parzen.kde.rules.search import OVERSMOOTHED, climb, rises, root, scan_pairs
from parzen.sample import Sample

_ISJ_STAGES = 7


def sj(sample: Sample) -> float:
    """Sheather and Jones (1991), J. R. Statist. Soc. B 53(3): solve-the-equation."""
    pairs = _sj_pairs(sample)
    n = pairs.n
    second = pairs.roughness(2, 1.24 * n ** (-1 / 7))
    third = pairs.roughness(3, 1.23 * n ** (-1 / 9))
    factor = 1.357 * (second / third) ** (1 / 7)

    def excess(h: float) -> float:
        return math.log(h / best_for(n, _unbiased(pairs, 2, factor * h ** (5 / 7))))

    start = OVERSMOOTHED * n**-0.2
    rise = climb(excess, start, excess(start), 1.4, math.inf)
    assert rise  # The formula grows as h^(5/7) at both ends, so it crosses h.
    return root(excess, rise) * pairs.unit


def sj_dpi(sample: Sample) -> float:
    """Sheather and Jones (1991): the direct plug-in."""
    pairs = _sj_pairs(sample)
    n = pairs.n
    # At this pilot bandwidth, the self-pairs make up for the smoothing.
    pilot = (2.394 / (n * _unbiased(pairs, 3, 1.23 * n ** (-1 / 9)))) ** (1 / 7)
    return best_for(n, _unbiased(pairs, 2, pilot)) * pairs.unit


def _sj_pairs(sample: Sample) -> Pairs:
    spread = smaller_spread(sample.iqr / 1.349, sample.sd)
    return Pairs(sample, spread, 0.6 * sample.effective_n**-0.2)


def best_for(n: float, curvature: float) -> float:
    """The asymptotically best bandwidth for `n` values from a density with ∫f″² = `curvature`."""
    return float((ROUGHNESS / (n * curvature)) ** 0.2)


def _unbiased(pairs: Pairs, derivative: int, h: float) -> float:
    """The roughness with n(n − 1) in place of n², as in the paper."""
    return pairs.roughness(derivative, h) * pairs.n / (pairs.n - 1)


def isj(sample: Sample) -> float:
    """Botev, Grotowski and Kroese (2010), Ann. Statist. 38(5): improved Sheather–Jones.

    Their algorithm 1 on the whole line, so that no choice of interval enters. Like their
    iteration from zero, it takes the smallest stable fixed point.
    """
    pairs = scan_pairs(sample, 1 / 4)
    stages = [
        (s, 2 / 3 * (1 + 0.5 ** (s + 0.5)) * math.prod(range(1, 2 * s, 2)) * PEAK / pairs.n)
        for s in range(_ISJ_STAGES - 1, 1, -1)
    ]

    def excess(h: float) -> float:
        # A density estimate of bandwidth h has the roughness of pair sums at √2·h.
        roughness = pairs.roughness(_ISJ_STAGES, math.sqrt(2) * h)
        for s, constant in stages:
            pilot = (constant / roughness) ** (1 / (3 + 2 * s))
            roughness = pairs.roughness(s, math.sqrt(2) * pilot)
        return math.log(h / best_for(pairs.n, roughness))

    if found := rises(pairs, excess, 3):
        return root(excess, found[-1]) * pairs.unit
    raise pairs.no_solution(
        "isj", "its equation has no stable root, as with very few values or many ties"
    )
