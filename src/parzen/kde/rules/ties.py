"""What `auto` does about repeated values, which cross-validation would draw as spikes."""

import math
from itertools import takewhile

import numpy as np

from parzen.kde.rules.pairs import Pairs
from parzen.kde.rules.plugin import best_for, direct_pilot
from parzen.kde.rules.search import OVERSMOOTHED, descent

LEAST_TICKS = 0.75  # A Gaussian this wide leaves a ripple of 3e-5 from one tick to the next.


def absent_near(pairs: Pairs, h: float) -> bool:
    """Whether detail fades to sampling noise just below `h`, as it must if nothing is tied."""
    scales = (h * 0.5 ** (k / 2) for k in range(7))
    return any(pairs.resolves(g) and pairs.detail(g) * pairs.n < 1.3 for g in scales)


def slight_share(pairs: Pairs, h: float) -> float:
    """The share of pairs that are tied, up to the most that leaves cross-validation a minimum."""
    if not pairs.resolves(h / 32):
        return 0.0
    return min(max(pairs.detail(h / 32) * pairs.n - 1, 0.0), 0.55) / pairs.n


def plug_in(pairs: Pairs) -> float:
    """Sheather and Jones's direct plug-in, with tied pairs counted as self-pairs.

    Their pilot is the one whose smoothing makes up for the self-pairs, which weigh 1/n in all.
    Ties add to that weight, so they call for the pilot of a smaller sample.
    """
    sample, n = pairs.sample, pairs.n
    spread = n**0.2 / OVERSMOOTHED
    tied = _tied_share(pairs, spread)
    masses = pairs.finest.moments[:, 0] / sample.summary.weight
    mode = masses.argmax()
    if tied > 4 * masses[mode] ** 2:  # Many values repeat: only the distinct ones tell the shape.
        size = min(n, 1 / tied)
    else:  # Smooth for the rest of the sample.
        rest = max(1 - math.sqrt(tied), 1 / n)
        below = masses[:mode].sum()
        quartiles = (p if p < below else p + 1 - rest for p in (rest / 4, 3 * rest / 4))
        lower, upper = sample.quantiles(*quartiles)
        size, of_rest = n * rest, min(sample.sd / math.sqrt(rest), (upper - lower) / 1.349)
        if of_rest > 1e-9 * pairs.unit:  # Unless the rest is one value too.
            spread = of_rest / pairs.unit
    pilot = direct_pilot(pairs, spread, min(n, 1 / tied))
    return best_for(size, pairs.roughness(2, pilot))


def _tied_share(pairs: Pairs, spread: float) -> float:
    """The share of pairs that are tied: the level at which the sample's detail stops fading."""
    details = {h: pairs.detail(h) for h in takewhile(pairs.resolves, descent(pairs, spread))}
    # How deep the descent goes depends on the cells, and so on the units. This scale does not.
    level = 1.2 * min(details.values(), default=math.inf)
    flat = next((h for h, detail in details.items() if detail <= level), spread)
    deepest = min(details, default=spread)
    scales = [h for h in (flat, flat / 2, flat / 4, flat / 8) if h > 0.99 * deepest]
    return min(map(pairs.detail, scales))


def tick(pairs: Pairs, h: float) -> float:
    """The step to which values are rounded, in their own units; or 0, if `h` hides any such step.

    It is the distance from the commonest value to the next. That also suits the returns of a
    price in ticks, which are zero or else at least a tick's worth.
    """
    sample, (width, lefts, moments), h = pairs.sample, pairs.finest, h * pairs.unit
    means = lefts + (moments[:, 1] / moments[:, 0] + 0.5) * width
    # Rounding noise can put one value into several cells, so look at runs of cells.
    starts = np.flatnonzero(means[1:] - means[:-1] > h) + 1
    if not starts.size:
        return 0.0
    starts, ends = np.concatenate(([0], starts)), np.concatenate((starts, [lefts.size]))
    shares = np.add.reduceat(moments[:, 0], starts) / sample.summary.weight
    narrow = means[ends - 1] - means[starts] < h / 8
    run, last, n = int(shares.argmax()), shares.size - 1, pairs.n
    if narrow[run] and run in (0, last):  # It may stand apart from the rest, as a code or a limit.
        run = 1 + int(shares[1:-1].argmax()) if last > 1 else 1 - run
    if not narrow[run] or shares[run] * n < 2.5:
        return 0.0
    if pairs.one_value_each(pairs.finest):
        around = means.take([starts[run] - 1, starts[run], ends[run]], mode="clip").tolist()
    else:  # By rank: the last value before the run, its middle, and the first value after it.
        before, within = shares[:run].sum() * n, shares[run] * n
        ranks = np.array([before - 1, before + (within - 1) / 2, before + within])
        around = sample.quantiles(*(ranks / (n - 1)).clip(0, 1).tolist())
    lower, value, upper = map(float, around)
    return min(value - lower if run else math.inf, upper - value if run < last else math.inf)
