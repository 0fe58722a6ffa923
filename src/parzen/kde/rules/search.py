"""Find where a function of the bandwidth rises through zero, with no fixed interval."""

from collections.abc import Callable, Iterator

from parzen._engine.gauss import PEAK
from parzen.kde.rules.pairs import Pairs
from parzen.sample import Sample

Function = Callable[[float], float]

OVERSMOOTHED = 1.144  # Times sd·n^(−1/5), no density's best bandwidth is larger (Terrell 1990).
STEP = 2**0.25  # Between the bandwidths that a scan tries.
DEEP = 1 / 32  # This far below the unit, detail that has stopped fading is noise or ties.
_HIGHEST = 64  # In units. By then the bulk of the sample is one bump.
_LOWEST = 2.0**-40
_FEW_CELLS = 256


# Two bandwidths, of which a function is negative at the first only.
Rise = tuple[float, float]


def bulk_spread(sample: Sample) -> float:
    """A standard deviation that ignores outliers, even where most values are equal."""
    spread, tail = sample.iqr / 1.349, 1 / 16
    while not spread and tail * sample.effective_n > 2:
        lowest, low, high, highest = sample.quantiles(tail / 2, tail, 1 - tail, 1 - tail / 2)
        if high - low > 1e-12 * (highest - lowest):  # Or it is rounding noise.
            spread = (high - low) / 1.349
        tail /= 4
    return min(sample.sd, spread) or sample.sd


def scan_pairs(sample: Sample, expected: float) -> Pairs:
    """Pair sums in units of the oversmoothed bandwidth, near which scans start."""
    return Pairs(sample, OVERSMOOTHED * bulk_spread(sample) * sample.effective_n**-0.2, expected)


def rises(pairs: Pairs, function: Function, patience: float) -> list[Rise]:
    """Bracket the roots where `function` rises, from the largest bandwidth down.

    The scan ends `patience` times below the last root, or where no finer shape is left to find.
    """
    high, at_high = STEP, function(STEP)
    found = []
    if at_high < 0 and (rise := climb(function, high, at_high, STEP, _HIGHEST)):
        found.append(rise)
    for low in descent(pairs, high / STEP):
        if found and low * patience < min(found[-1][0], 1.0):
            break
        if not pairs.resolves(low):
            break
        at_low = function(low)
        if at_low < 0 <= at_high:
            found.append((low, high))
        high, at_high = low, at_low
    return found


def descent(pairs: Pairs, h: float) -> Iterator[float]:
    """Yield ever smaller bandwidths, until only noise and ties are left."""
    while True:
        for _ in range(4):
            yield h
            h /= STEP
        last = h * STEP
        if pairs.resolves(last) and exhausted(
            pairs, last, pairs.detail(last), pairs.detail(4 * last)
        ):
            return


def exhausted(pairs: Pairs, h: float, detail: float, coarser: float, tied: float = 0.0) -> bool:
    """Whether only noise and ties lie below `h`, given the `detail` there and at 4h.

    `tied` is the chance that two rows are equal, if that is known.
    """
    if h < _LOWEST or h * pairs.unit < 1e-300:
        return True
    if detail > 0.8 * coarser:  # It has stopped fading.
        if tied * pairs.n > 0.5 and 0.7 < detail / (3 * PEAK * (tied + 1 / pairs.n)) < 1.4:
            return True
        # While few cells hold the whole sample, they may be tight clusters that have yet to open.
        if h < DEEP and pairs.cells.lefts.size > _FEW_CELLS:
            return True
    return pairs.only_ties_below(h)


def climb(function: Function, h: float, value: float, step: float, limit: float) -> Rise | None:
    """Walk from `h`, where `function` has `value`, to the nearest root at which it rises."""
    step = step if value < 0 else 1 / step
    while 1 / limit < h < limit:
        after = function(h * step)
        if value < 0 <= after:
            return h, h * step
        if after < 0 <= value:
            return h * step, h
        h, value = h * step, after
    return None


def root(function: Function, rise: Rise) -> float:
    """Close in on a bracketed root."""
    from scipy.optimize import brentq

    return float(brentq(function, *rise, xtol=1e-10 * rise[0]))
