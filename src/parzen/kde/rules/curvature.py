"""`auto` at a bound or among ties: a plug-in rule that sets their part of the curvature aside.

The sample's detail at a scale g is the mean of φ⁗((xᵢ − xⱼ)/g) over pairs, which is g⁵ times the
curvature that a plug-in rule estimates with the pilot bandwidth g. A jump at a bound, or a pile,
adds detail at every scale, though no smaller bandwidth would draw it better. What they explain is
taken out. The pilot is then the finest scale whose detail stands far enough above the noise.
"""

import math

from parzen.kde.rules.pairs import PEAK, ROUGHNESS, Pairs
from parzen.kde.rules.search import exhausted
from parzen.kde.rules.ties import Ties

_ROOT2 = math.sqrt(2)
FIRST_PILOT = 0.4  # The finest scale that is looked at first, in oversmoothed bandwidths.
# These were tuned on the integrated absolute error of 13 bounded shapes, from n = 50 to 2,000.
_KINK_LEFT = (
    0.3  # The share of a kink's detail that counts: the estimate follows a slope only so far.
)
_WIDEST_AT_AN_EDGE = 1.35  # In oversmoothed bandwidths.
_WIDEST_AMONG_TIES = 0.8  # Likewise.
_WIDEST_BETWEEN = 0.36  # As a share of the distance between two edges.
_FINEST_FOR_A_POLE = 0.5  # In oversmoothed bandwidths.


def by_curvature(pairs: Pairs, ties: Ties, edges: list[float]) -> float:
    """The bandwidth for a sample whose density ends at `edges`, of which there are up to two."""
    rest, step = 1 - sum(ties.piles.values()), ties.step / pairs.unit
    n, noise = max(pairs.n * rest, 2), max(rest, 1e-9) * 3 * PEAK / pairs.n
    widest, level = _widest(pairs, ties, edges), _threshold(n) * noise
    # Ties may call for any bandwidth, up to about the sample's spread.
    top, wanted = 2.5 * n**0.2 if ties.excess else _ROOT2 * widest * _pilot_ratio(n), FIRST_PILOT
    while True:
        pairs.resolves(max(wanted, step))
        lowest = max(wanted, step, pairs.least)
        count = max(int(2 * math.log2(top / lowest)) + 2, 1)
        g = lowest
        details = _details(pairs, ties, edges, g, count, _FINEST_FOR_A_POLE * _pilot_ratio(n))
        if min(details[:2]) < level / 2:
            break
        if lowest > wanted and (step > 0.4 * n**0.2 or 2 * details[0] < max(details[:7])):
            if details[0] > level:
                return 0.0  # The shape is as fine as the rounding lets it be.
            break
        if lowest > wanted or exhausted(pairs, g, details[0], details[min(4, count - 1)]):
            # Ties set the level of the noise. But above a comb of them, it dips far lower.
            dip = min(range(count), key=details.__getitem__)
            if start := dip if 10 * details[dip] < details[0] else 0:
                details, g = details[start:], g * _ROOT2**start
            noise = max(noise, details[0])
            break
        top, wanted = 2.5 * n**0.2, wanted / 4

    size = max(min(rest * rest * 3 * PEAK / noise, n), 2)  # As many independent values.
    if not ties.piles:  # Fewer distinct values call for more smoothing.
        widest = max(widest, _WIDEST_AMONG_TIES * math.pow(n / size, 0.2))
    level = _threshold(size) * noise
    for i in range(1, len(details)):
        if details[i] > level:
            below = max(min(details[i - 1], level), noise / 2)
            along = math.log(level / below) / math.log(details[i] / below)
            return min(g * math.pow(_ROOT2, i - 1 + along) / _pilot_ratio(size), widest)
    return widest


def _widest(pairs: Pairs, ties: Ties, edges: list[float]) -> float:
    """The bandwidth for a sample that shows no curvature."""
    if ties.piles:  # However smooth the rest is, a pile's mass must stay near the pile.
        return _WIDEST_AMONG_TIES
    if len(edges) == 2:
        return min(_WIDEST_BETWEEN * (edges[1] - edges[0]) / pairs.unit, 10.0)
    return _WIDEST_AT_AN_EDGE if edges else 1.0


def _pilot_ratio(n: float) -> float:
    """The pilot over the bandwidth that it leads to."""
    return float(1.2 * n ** (2 / 35))


def _threshold(n: float) -> float:
    """The detail, over that of noise, at which a pilot leads to the bandwidth that it is for."""
    return max(
        (1.03 * _pilot_ratio(n)) ** 5 * ROUGHNESS / (3 * PEAK), 3.5
    )  # Noise often reaches 3.


def _details(
    pairs: Pairs, ties: Ties, edges: list[float], g: float, count: int, fine: float
) -> list[float]:
    """The unexplained detail at `count` scales, which rise from `g` by √2."""
    details = [row[2] for row in pairs.ladder(4, g, _ROOT2, count)]
    if edges or ties.piles:
        rungs = 2 * math.log2(fine / g)
        for i, (known, kinks, poles) in enumerate(
            pairs.explained(edges, ties.piles, g, _ROOT2, count)
        ):
            details[i] -= known + (1 - _KINK_LEFT) * kinks
            if i < rungs:  # A pole has detail at every scale too, nearly all like a pile's.
                details[i] -= min(rungs - i, 1) * (1.06 * poles + (_KINK_LEFT + 0.06) * kinks)
    return details
