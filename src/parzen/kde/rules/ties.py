"""What `auto` needs to know about repeated values, which it must not take for fine detail."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parzen._engine.budget import FINEST
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import within
from parzen.sample import Sample
from parzen.sample.piles import piles
from parzen.sample.repeats import Repeats, has_ties, repeats
from parzen.sample.rounding import Rounding, rounding

LEAST_STEPS = 0.75  # A Gaussian this wide leaves a ripple of 3e-5 from one step to the next.


class Ties(NamedTuple):
    rounded: Rounding | None = None
    step: float = 0.0  # That of the rounding; or else the empty space on both sides of a pile.
    excess: float = 0.0  # The pairs of equal values, over the pairs that a value makes with itself.
    chance: float = 0.0  # That two rows are equal; 0 if a sketch cannot tell.
    piles: Mapping[float, float] = {}  # Those that would show, with their shares.
    spread: float = 0.0  # Of the values outside those piles, like a standard deviation.


NO_TIES = Ties()


def ties_in(sample: Sample) -> Ties:
    if not has_ties(sample):
        return NO_TIES
    values, rows, error = seen = repeats(sample)
    rounded, found = rounding(sample, seen) or _rounding_of_most(sample, seen), piles(sample, seen)
    step, total = rounded.step if rounded else 0.0, float(np.add.reduce(rows))
    excess = float(rows.dot(rows)) / total - 1
    chance = excess / total if error <= FINEST else 0.0
    if found and not rounded:
        # The returns of a price in ticks are zero, or else at least a tick's worth.
        place = int(values.searchsorted(max(found, key=found.__getitem__) - error))
        if 0 < place < values.size - 1:
            below, at, above = values[place - 1 : place + 2].tolist()
            step = min(at - below, above - at)
    if sum(share * share for share in found.values()) * sample.effective_n > 0.3:
        rest = rows.copy()
        for at in found:
            rest[within(values, at - 2 * error, at + 2 * error)] = 0
        if np.count_nonzero(rest) > 1:
            chance = (rest.dot(rest) - rest.sum()) / total**2 if chance else 0.0
            spread = _spread_outside(found, sample, values, rest)
            return Ties(rounded, step, excess, chance, found, spread)
    return Ties(rounded, step, excess, chance)


def _rounding_of_most(sample: Sample, seen: Repeats) -> Rounding | None:
    """The rounding of the values that repeat, if they are most, and more than a pile or two."""
    values, rows, error = seen
    ranked = np.sort(rows)
    common = rows > max(2.5 * ranked[ranked.size // 2], ranked[-3:][0] / 20)
    if np.count_nonzero(common) < 3:
        return None
    held, piled = rows @ common, ranked[-2:].sum()
    if held < rows.sum() / 2 or held - piled <= (rows.sum() - piled) / 4:
        return None
    return rounding(sample, Repeats(values[common], rows[common], error))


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
    return (upper - lower) / 1.349 or float(np.ptp(values[rows > 0])) / 4
