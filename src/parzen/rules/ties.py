"""What `auto` does about repeated values, which cross-validation would draw as spikes."""

import math

import numpy as np

from parzen.rules.pairs import Pairs
from parzen.rules.plugin import best_for, direct_pilot
from parzen.rules.search import descent

LEAST_TICKS = 0.75  # A Gaussian this wide leaves a ripple of 3e-5 from one tick to the next.


def absent_near(pairs: Pairs, h: float) -> bool:
    """Whether the sample's detail fades to sampling noise just below `h`, as it must without ties."""
    scales = (h * 0.5 ** (k / 2) for k in range(7))
    return any(pairs.resolves(g) and pairs.detail(g) * pairs.n < 1.3 for g in scales)


def plug_in(pairs: Pairs) -> float:
    """Sheather and Jones's direct plug-in, with tied pairs counted as self-pairs.

    Their pilot is the one whose smoothing makes up for the self-pairs, which weigh 1/n in all.
    Ties add to that weight, so they call for the pilot of a smaller sample.
    """
    sample, n = pairs.sample, pairs.n
    tied, finest = _tied_share(pairs)
    masses = pairs.cells(finest).moments[:, 0] / sample.summary.weight
    mode = masses.argmax()
    if tied > 4 * masses[mode] ** 2:  # Many values repeat: only the distinct ones tell the shape.
        spread, size = pairs.unit * n**0.2 / 1.144, min(n, 1 / tied)
    else:  # Smooth for the rest of the sample.
        rest = max(1 - math.sqrt(tied), 1 / n)
        below = masses[:mode].sum()
        quartiles = (p if p < below else p + 1 - rest for p in (rest / 4, 3 * rest / 4))
        lower, upper = sample.quantiles(*quartiles)
        spread, size = min(sample.sd / math.sqrt(rest), (upper - lower) / 1.349), n * rest
        if spread < 1e-9 * pairs.unit:  # The rest is one value too.
            spread = sample.sd
    pilot = direct_pilot(pairs, spread / pairs.unit, min(n, 1 / tied))
    return best_for(size, pairs.roughness(2, pilot))


def _tied_share(pairs: Pairs) -> tuple[float, float]:
    """The level at which the sample's detail stops fading, and a bandwidth that shows it."""
    details = {h: pairs.detail(h) for h in descent(pairs, 1.0)}
    # How deep the descent goes depends on the cells, and so on the units. This scale does not.
    level = 1.2 * min(details.values(), default=math.inf)
    flat = next((h for h, detail in details.items() if detail <= level), 1.0)
    scales = [flat] + [h for h in (flat / 2, flat / 4, flat / 8) if pairs.resolves(h)]
    return min(map(pairs.detail, scales)), scales[-1]


def tick(pairs: Pairs, h: float) -> float:
    """The step to which values are rounded, in their own units; or 0, if `h` hides any such step.

    It is the distance from the commonest value to the next. That also suits the returns of a
    price in ticks, which are zero or else at least a tick's worth.
    """
    sample, (width, lefts, moments) = pairs.sample, pairs.cells(h)
    # Rounding noise can put one value into two cells, so look at runs of cells.
    starts = np.flatnonzero(lefts[1:] - lefts[:-1] > h * pairs.unit) + 1
    if not starts.size:
        return 0.0
    starts, ends = np.concatenate(([0], starts)), np.concatenate((starts, [lefts.size]))
    shares = np.add.reduceat(moments[:, 0], starts) / sample.summary.weight
    narrow = lefts[ends - 1] - lefts[starts] <= width
    run, last, n = int(shares.argmax()), shares.size - 1, pairs.n
    if narrow[run] and run in (0, last):  # It may stand apart from the rest, as a code or a limit.
        run = 1 + int(shares[1:-1].argmax()) if last > 1 else 1 - run
    if not narrow[run] or shares[run] * n < 2.5:
        return 0.0
    # The ranks of the last value before the run, its middle and the first value after it.
    before = shares[:run].sum() * n
    ranks = np.array([before - 1, before + (shares[run] * n - 1) / 2, before + shares[run] * n])
    lower, value, upper = sample.quantiles(*(ranks / (n - 1)).clip(0, 1).tolist())
    return min(value - lower if run else math.inf, upper - value if run < last else math.inf)
