"""Find where a function of the bandwidth rises through zero, with no fixed interval."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from parzen.kde.rules.pairs import Pairs
from parzen.sample import Sample

Function = Callable[[float], float]

OVERSMOOTHED = 1.144  # Times sd·n^(−1/5), no density's best bandwidth is larger (Terrell 1990).
STEP = 2**0.25  # Between the bandwidths that a scan tries.
DEEP = 1 / 32  # This far below the unit, detail that has stopped fading is noise or ties.
_HIGHEST = 64  # In units. By then the bulk of the sample is one bump.
_LOWEST = 2.0**-40
_FEW_CELLS = 256


class Rise(NamedTuple):
    """Two bandwidths, with a function's negative value at the lower and its value at the upper."""

    low: float
    at_low: float
    high: float
    at_high: float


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
        if found and low * patience < min(found[-1].low, 1.0):
            break
        if not pairs.resolves(low):
            break
        at_low = function(low)
        if at_low < 0 <= at_high:
            found.append(Rise(low, at_low, high, at_high))
        high, at_high = low, at_low
    return found


def descent(pairs: Pairs, h: float) -> Iterator[float]:
    """Yield ever smaller bandwidths, until only noise and ties are left."""
    while h > _LOWEST and h * pairs.unit > 1e-300:
        for _ in range(4):
            yield h
            h /= STEP
        last = h * STEP
        if pairs.only_ties_below(last):
            return
        # While few cells hold the whole sample, they may be tight clusters that have yet to open.
        spread_out = h < DEEP and pairs.cells(last).lefts.size > _FEW_CELLS
        if spread_out and pairs.detail(last) > 0.8 * pairs.detail(4 * last):
            return


def climb(function: Function, h: float, value: float, step: float, limit: float) -> Rise | None:
    """Walk from `h`, where `function` has `value`, to the nearest root at which it rises."""
    step = step if value < 0 else 1 / step
    while 1 / limit < h < limit:
        after = function(h * step)
        if value < 0 <= after:
            return Rise(h, value, h * step, after)
        if after < 0 <= value:
            return Rise(h * step, after, h, value)
        h, value = h * step, after
    return None


def root(function: Function, rise: Rise) -> float:
    """Close in on a bracketed root."""
    from scipy.optimize import brentq

    return float(brentq(function, rise.low, rise.high, xtol=1e-10 * rise.low))
