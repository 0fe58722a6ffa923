"""The default rule. It has an answer for any sample that has some spread."""

import math

from parzen.kde.rules.crossval import patience
from parzen.kde.rules.curvature import FIRST_PILOT, by_curvature
from parzen.kde.rules.pairs import Pairs
from parzen.kde.rules.search import OVERSMOOTHED, bulk_spread
from parzen.kde.rules.thumb import nrd0
from parzen.kde.rules.ties import LEAST_STEPS, Ties, ties_in
from parzen.kde.rules.validated import by_validation
from parzen.sample import Sample
from parzen.sample.base import LEAST_WIDTHS
from parzen.sample.domain import candidate_bounds

Ends = tuple[float, float]

_LINE = -math.inf, math.inf


def auto(sample: Sample, bounds: Ends = _LINE, joined: bool = False) -> float:
    """The bandwidth for an estimate within `bounds`, which are `joined` on a circle."""
    pairs, ties = _survey(sample)
    h = _choose(pairs, ties, _edges(pairs, bounds, bounds, 1.0)) * pairs.unit
    if joined:  # One wave round a circle is too like a slope at each end to show as curvature.
        return min(h, max((bounds[1] - bounds[0]) / 8, LEAST_STEPS * ties.step))
    return h


def auto_with_natural_bounds(sample: Sample, adjust: float) -> tuple[float, Ends]:
    """The bandwidth, and the natural bounds that an estimate with `adjust` would pass."""
    pairs, ties = _survey(sample)
    if (limits := candidate_bounds(sample)) == _LINE:
        return _choose(pairs, ties, []) * pairs.unit, _LINE
    bounds = candidate_bounds(sample, ties.rounded) if ties.rounded else limits
    edges = _edges(pairs, limits, bounds, 1.0)
    h = _choose(pairs, ties, edges)
    # Those are the bounds that an estimate of the unit's width passes. Check the one chosen, unless
    # it is wider and there is no other bound for it to pass.
    settled = h * adjust >= 1 and len(edges) == sum(map(math.isfinite, limits))
    kept = edges if settled else _edges(pairs, limits, bounds, h * adjust)
    if edges and not kept:
        h = _choose(pairs, ties, [])
        kept = _edges(pairs, limits, bounds, h * adjust)
    low, high = bounds
    return h * pairs.unit, (low if low in kept else -math.inf, high if high in kept else math.inf)


def _survey(sample: Sample) -> tuple[Pairs, Ties]:
    """Pair sums in units of the oversmoothed bandwidth, which is for the values outside piles."""
    ties = ties_in(sample)
    n = max(sample.effective_n * (1 - sum(ties.piles.values())), 1)
    unit = OVERSMOOTHED * (ties.spread or bulk_spread(sample)) * n**-0.2
    return Pairs(sample, unit, min(1.3 / patience(n), FIRST_PILOT), ties.step), ties


def _edges(pairs: Pairs, limits: Ends, bounds: Ends, h: float) -> list[float]:
    """The `bounds` whose `limits` the plain estimate would pass."""
    return [bound for limit, bound in zip(limits, bounds, strict=True) if pairs.passes(limit, h)]


def _choose(pairs: Pairs, ties: Ties, edges: list[float]) -> float:
    h = None if edges or ties.piles else by_validation(pairs, ties)
    h = by_curvature(pairs, ties, edges) if h is None else h
    h = max(h, LEAST_STEPS * ties.step / pairs.unit)
    if pairs.refusal and h < (least := 1.001 * LEAST_WIDTHS * pairs.cells.width / pairs.unit):
        # A coarse sketch gets the finest estimate that it has, unless that is plainly too smooth.
        if least * pairs.unit > 1.001 * nrd0(pairs.sample):
            raise pairs.refusal
        return least
    return h
