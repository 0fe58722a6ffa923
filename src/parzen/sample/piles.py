"""Values at which a sample piles up, as at zero, at a cap or at a code."""

import math
from collections.abc import Sequence

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.sample.base import Sample
from parzen.sample.repeats import (
    CELL_ERROR,
    MANY_ROWS,
    UNDERFLOWED,
    VARIANT,
    Repeats,
    cell_points,
    repeats,
    shortest,
)
from parzen.sample.rounding import rounding
from parzen.sample.rows import Rows

_MOST_PILES = 5
_FEWEST_FLOATS = 100


def piles(sample: Sample, seen: Repeats | None = None) -> dict[float, float]:
    """The values that repeat far more than their neighbours, each with its share of the weight.

    Many such values, like the round numbers in reported incomes, are uneven rounding and no piles.
    """
    values, rows, error = seen = seen or repeats(sample)
    if not (found := _piled(sample, seen)):
        return {}
    total = sample.summary
    if isinstance(sample, Rows):
        places = (values[found] + 0.0).tolist()  # Which makes -0.0 plain 0.0.
        if not sample.weighted and sample.size <= 3 * MANY_ROWS:  # They were all counted.
            return dict(zip(places, (rows[found] / total.weight).tolist(), strict=True))
        found_in = sample.map_blocks(lambda x, w: [_weight_at(at, x, w) for at in places])
        return {at: sum(parts) / total.weight for at, *parts in zip(places, *found_in, strict=True)}
    by_weight = cell_points(sample, by_weight=True) if sample.weighting == "weights" else seen
    weights = by_weight.rows[found] / total.weight
    ends = total.low, total.high
    return {
        next((end for end in ends if abs(end - value) <= error), shortest(value, error)): weight
        for value, weight in zip(values[found].tolist(), weights.tolist(), strict=True)
    }


def barely_differ(low: float, high: float) -> bool:
    """Whether so few floats lie between them that a curve has no room there."""
    return high - low < _FEWEST_FLOATS * math.ulp(max(-low, high, UNDERFLOWED))


def _piled(sample: Sample, seen: Repeats) -> list[int]:
    """Which values are piles. Variants such as 0.3 and 0.1 + 0.2 are judged together."""
    values, rows, error = seen
    gaps = values[1:] - values[:-1]
    firsts: Sequence[int] = range(values.size + 1)  # Where each value's variants start.
    coarsest = math.ulp(max(-values.item(0), values.item(-1), UNDERFLOWED))
    if gaps.size and gaps.item(gaps.argmin()) < VARIANT * coarsest:
        apart = gaps >= VARIANT * np.spacing(np.abs(values[1:]) + UNDERFLOWED)
        firsts = np.r_[True, apart, True].nonzero()[0].tolist()
        rows = np.add.reduceat(rows, firsts[:-1])
    if not (runs := _standing_out(rows)):
        return []
    if error:  # Points of a sketch's cells that touch may stand for any number of values.
        runs = [
            run
            for run in runs
            if (gaps[firsts[run[0]] : firsts[run[-1]]] > 2 * error / CELL_ERROR).all()
        ]
    # Among few values, or side by side, they may be the peak of rounded data.
    doubtful = [run for run in runs if rows.size < 8 or len(run) > 1]
    if doubtful and rounding(sample, seen):
        ends = [range(1), range(rows.size - 1, rows.size)] * (rows.size >= 5)
        runs = [run for run in runs if run not in doubtful or run in ends]
    if len(runs) > _MOST_PILES:
        least = 4 * sorted(rows[run].sum() for run in runs)[-_MOST_PILES - 1]
        runs = [run for run in runs if rows[run].sum() > least]
    held = (range(firsts[i], firsts[i + 1]) for i in sorted({i for run in runs for i in run}))
    narrow = (same for same in held if barely_differ(values[same[0]], values[same[-1]]))
    return [i for same in narrow for i in same if seen.rows[i] > 1.5]


def _standing_out(rows: FloatArray) -> list[range]:
    """The runs of counts that are three times what their neighbours suggest, and not by chance.

    Most are of one value. Several side by side, like the codes 998 and 999, must stand out further.
    """
    total, found = float(np.add.reduce(rows)), list[range]()
    # A pile has a hundredth of the rows; or a five-hundredth, if that makes twenty or so.
    rises = rows >= max(6, total / 500, min(total / 100, 20))
    falls, needed = rises.copy(), 3 * (rows + np.sqrt(rows))
    rises[1:] &= rows[1:] >= needed[:-1]
    falls[:-1] &= rows[:-1] >= needed[1:]
    starts, ends = rises.nonzero()[0].tolist(), set(falls.nonzero()[0].tolist())
    longest = min(_MOST_PILES, rows.size - 1)
    runs = [(a, b) for a in starts for b in range(a, a + longest) if b in ends]
    for i, j in runs:
        below, above = rows[max(i - 8, 0) : i].tolist()[::-1], rows[j + 1 : j + 9].tolist()
        near, wide = max([1, *below[:2], *above[:2]]), max([1, *below, *above])
        if i < j:
            near = 3 * wide if len(below + above) >= 8 else math.inf
        elif rows.size > 2 and not (below and above):  # A steep rise to the end may simply go on.
            first, second, *_ = below or above
            near = max(near, first * min(first / second, 8) if second else first * 8)
        if min(rows[i : j + 1].tolist()) >= 3 * near + 3 * math.sqrt(wide):
            found.append(range(i, j + 1))
    return found


def _weight_at(value: float, values: FloatArray, weights: FloatArray | None) -> float:
    return float(
        np.count_nonzero(values == value) if weights is None else weights @ (values == value)
    )
