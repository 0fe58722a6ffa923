"""What `auto` needs to know about repeated values, which it must not take for fine detail."""

from typing import NamedTuple

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.sample import Rows, Sample
from parzen.sample.rounding import Rounding, has_ties, piles, repeats, rounding

_ROWS = 4096  # In the subsample.


class Ties(NamedTuple):
    rounded: Rounding | None
    step: float  # That of the rounding; or else the empty space on both sides of a pile.
    excess: float  # The pairs of equal values, over the pairs that a value makes with itself.
    piles: dict[float, float]  # Those that would show, with their shares.
    spread: float  # Of the values outside those piles, like a standard deviation.


NO_TIES = Ties(None, 0.0, 0.0, {}, 0.0)


def ties_in(sample: Sample) -> Ties:
    if not has_ties(sample):
        return NO_TIES
    values, rows, error = repeats(sample, _ROWS)
    total, rounded = rows.sum(), rounding(sample) or _rounding_of_most(values, rows)
    step, excess = rounded.step if rounded else 0.0, float(rows @ rows / total - 1)
    found = piles(sample)
    if found and not rounded:
        # The returns of a price in ticks are zero, or else at least a tick's worth.
        place = int(np.abs(values - max(found, key=found.__getitem__)).argmin())
        if 0 < place < values.size - 1:
            step = float(np.diff(values[place - 1 : place + 2]).min())
    if sum(share * share for share in found.values()) * sample.effective_n > 0.3:
        rest = np.abs(values[:, None] - list(found)).min(axis=1) > 2 * error
        if np.count_nonzero(rest) > 1:
            spread = _spread_outside(found, sample, values[rest], rows[rest])
            return Ties(rounded, step, excess, found, spread)
    return Ties(rounded, step, excess, {}, 0.0)


def _rounding_of_most(values: FloatArray, rows: FloatArray) -> Rounding | None:
    """The rounding of the values that repeat, if they are most, and more than a pile or two."""
    ranked = np.sort(rows)
    common = rows > max(2.5 * ranked[ranked.size // 2], ranked[-3:][0] / 20)
    held, piled = rows @ common, ranked[-2:].sum()
    if held < rows.sum() / 2 or held - piled <= (rows.sum() - piled) / 4:
        return None
    heaps = Rows(values[common], rows[common])
    heaps.counted = True
    return rounding(heaps)


def _spread_outside(
    found: dict[float, float], sample: Sample, values: FloatArray, rows: FloatArray
) -> float:
    """From the quartiles of the other values. Their subsample tells which piles lie below each."""
    rest, tops = 1 - sum(found.values()), rows.cumsum()
    levels = []
    for p in (0.25, 0.75):
        near = values[tops.searchsorted(p * tops[-1])]
        levels.append(p * rest + sum(share for at, share in found.items() if at < near))
    lower, upper = sample.quantiles(*levels)
    return (upper - lower) / 1.349 or float(values[-1] - values[0]) / 4
