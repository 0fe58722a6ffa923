"""`auto` at a bound or among ties: a plug-in rule that sets their part of the curvature aside.

The sample's detail at a scale g is the mean of φ⁗((xᵢ − xⱼ)/g) over pairs, which is g⁵ times the
curvature that a plug-in rule estimates with the pilot bandwidth g. A jump at a bound, or a pile,
adds detail at every scale, though no smaller bandwidth would draw it better. What they explain is
taken out. The pilot is then the finest scale whose detail stands far enough above the noise.
"""

import math

from parzen._engine.features import explained_power
from parzen._engine.gauss import PEAK
from parzen.kde.rules.pairs import ROUGHNESS, Pairs
from parzen.kde.rules.search import OVERSMOOTHED, exhausted
from parzen.kde.rules.ties import Ties

_ROOT2 = math.sqrt(2)

# In oversmoothed bandwidths. These and the factors below were tuned on the integrated absolute
# error of 13 bounded shapes, from n = 50 to 2,000.
FIRST_PILOT = 0.4  # The finest scale that is looked at first.
_WIDEST_AT_AN_EDGE = 1.2
_WIDEST_AMONG_TIES = 0.8
_FINEST_FOR_A_POLE = 0.5

_WIDEST_IF_FLAT, _WIDEST_IF_SLOPING = 0.55, 0.3  # As shares of the distance between two edges.
_KINK_LEFT = 0.3  # The share of a kink's detail that counts, as only a gentle slope is followed.


def by_curvature(pairs: Pairs, ties: Ties, edges: list[float]) -> float:
    """The bandwidth for a sample whose density ends at `edges`, of which there are up to two."""
    # The values outside piles are the sample whose shape is sought.
    rest = max(1 - sum(ties.piles.values()), 1e-9)
    n, least_noise = max(pairs.n * rest, 2), rest * 3 * PEAK / pairs.n
    widest = _widest(pairs, ties, edges)
    if not (found := _descend(pairs, ties, edges, n, least_noise, widest)):
        return 0.0
    g, details, noise = found
    size = max(n * least_noise / noise, 2)  # So many independent values would make that noise.
    if not ties.piles:
        widest = max(widest, _WIDEST_AMONG_TIES * math.pow(n / size, 0.2))
    level = _threshold(size) * noise
    for i in range(1, len(details)):
        if details[i] > level:
            below = max(min(details[i - 1], level), noise / 2)
            along = math.log(level / below) / math.log(details[i] / below)
            return min(g * math.pow(_ROOT2, i - 1 + along) / _pilot_ratio(size), widest)
    return widest


def _descend(
    pairs: Pairs, ties: Ties, edges: list[float], n: float, noise: float, widest: float
) -> tuple[float, list[float], float] | None:
    """A scale at which only noise is left, the details from there up, and the level of the noise.

    None means that the density has detail as fine as its rounding, or its sketch, can show.
    """
    step, level, ratio = ties.step / pairs.unit, _threshold(n) * noise, _pilot_ratio(n)
    spread = n**0.2 / OVERSMOOTHED
    # Ties may call for any bandwidth, up to about the sample's spread.
    top, wanted = 3 * spread if ties.excess else widest * ratio, FIRST_PILOT
    while True:
        pairs.resolves(max(wanted, step))
        g = max(wanted, step, pairs.least)
        count = max(int(2 * math.log2(top / g)) + 2, 1)
        details = _details(pairs, ties, edges, g, count, _FINEST_FOR_A_POLE * ratio)
        if min(details[:2]) < level / 2:
            return g, details, noise
        # With g above what was wanted, the rounding or a sketch's cells allow no closer look.
        if g > wanted and (step > spread / 2 or 2 * details[0] < max(details[:7])):
            return None if details[0] > level else (g, details, noise)
        if g > wanted or exhausted(pairs, g, details[0], details[min(4, count - 1)], ties.chance):
            break
        top, wanted = 3 * spread, wanted / 4
    # Ties set the level of the noise. But if they form a comb, the detail dips far lower above it.
    dip = min(range(count), key=details.__getitem__)
    start = dip if 5 * details[dip] < details[0] else 0
    return g * _ROOT2**start, details[start:], max(noise, details[start])


def _widest(pairs: Pairs, ties: Ties, edges: list[float]) -> float:
    """The bandwidth for a sample that shows no curvature."""
    if ties.piles:  # However smooth the rest is, a pile's mass must stay near the pile.
        return _WIDEST_AMONG_TIES
    if len(edges) == 2:
        (low, high), total = edges, pairs.sample.summary
        # A slope has no curvature, but it moves the mean: by this many standard errors.
        z = abs(total.mean - (low / 2 + high / 2)) / (high - low) * math.sqrt(12 * pairs.n)
        share = _WIDEST_IF_SLOPING + (_WIDEST_IF_FLAT - _WIDEST_IF_SLOPING) / (1 + (z / 2.6) ** 8)
        return min(share * (high - low) / pairs.unit, math.sqrt(pairs.n) / 3, 16)
    return _WIDEST_AT_AN_EDGE if edges else 1.0


def _pilot_ratio(n: float) -> float:
    """The pilot over the bandwidth that it leads to."""
    return float(1.2 * n ** (2 / 35))


def _threshold(n: float) -> float:
    """The detail, over that of noise, at which a pilot leads to the bandwidth that it is for."""
    balanced = (1.03 * _pilot_ratio(n)) ** 5 * ROUGHNESS / (3 * PEAK)
    return max(balanced, 3.5)  # In a small sample, noise alone often reaches 3.


def _details(
    pairs: Pairs, ties: Ties, edges: list[float], g: float, count: int, fine: float
) -> list[float]:
    """The unexplained detail at `count` scales, which rise from `g` by √2.

    Below the scale `fine`, a pole at an edge counts as explained.
    """
    details = pairs.ladder(4, g, _ROOT2, count)[2]
    if edges or ties.piles:
        rungs = 2 * math.log2(fine / g)
        explained = explained_power(
            pairs.cells, pairs.weight, edges, list(ties.piles), g * pairs.unit, count
        )
        for i, (known, kinks, poles) in enumerate(explained):
            details[i] -= known + (1 - _KINK_LEFT) * kinks
            if i < rungs:
                # A pole has detail at every scale too. The three features explain most of it.
                rest = 0.06 * (poles + kinks) + 0.15 * min(known, poles)
                details[i] -= min(rungs - i, 1) * (poles + _KINK_LEFT * kinks + rest)
    return details
