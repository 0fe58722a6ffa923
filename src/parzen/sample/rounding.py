"""Why values repeat: they were rounded to a step, or they pile up, as at zero or at a cap."""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine import budget
from parzen._engine.cells import MOMENTS, Cells, two_points
from parzen._engine.jit import compiled, helper
from parzen._engine.quantiles import subsample
from parzen._engine.sorting import sort
from parzen._utils.threads import blocks
from parzen._utils.typedefs import Block, FloatArray
from parzen.sample.base import Sample
from parzen.sample.rows import Rows

_FEW_ROWS, _MANY_ROWS = 128, 4096  # Sizes of subsamples.
_MANY_CELLS = 50_000  # Rounding that fills more of a sketch's cells is too fine to show.
_SLACK = 0.01  # How far, in steps, a rounded value may lie from its multiple.
_UNROUNDED = 0.2  # The share of rows that may lie anywhere.
_FINEST = 1e-4  # Of the gaps between values. A finer step has no effect on any estimate.
_MOST_PILES = 5
_VARIANT, _FEWEST_FLOATS = 4, 100  # In steps from one float to the next.


class Rounding(NamedTuple):
    """At least four values in five are `origin + k * step` for some whole k."""

    step: float
    origin: float  # 0 if the values are multiples of the step, and else one of the values.


class Repeats(NamedTuple):
    """The distinct values of a sample or a subsample, in order, and the rows that hold each."""

    values: FloatArray
    rows: FloatArray
    error: float  # How far a sketch may have moved a value.


def rounding(sample: Sample, seen: Repeats | None = None) -> Rounding | None:
    """The largest step to which nearly all values are rounded, or None for continuous data.

    It reads a subsample, unless its `repeats` are `seen` already, and does not check that the
    values are finite.
    """
    if seen is None:
        seen = repeats(sample, _MANY_ROWS if sample.counted else _FEW_ROWS)
        # A few common values may hide the others.
        if seen.values.size < _FEW_ROWS // 4 and not sample.counted:
            seen = repeats(sample)
    values, rows, error = seen
    step, anchor, length, misfit = _largest_step(values, rows)
    if step < _VARIANT * math.ulp(anchor):  # Or it is float64's own.
        return None
    precision = 2.0**-23 if sample.dtype == np.float32 else 2.0**-52
    noise = 2 * misfit + error + min(precision * (abs(anchor) + length), _SLACK * step)
    short = _shortest(step, (noise / length + 1e-11) * step)
    step = short if short == float(f"{short:.5e}") else step  # Such as 0.1, but not 1/3.
    return Rounding(step, 0.0 if abs(math.remainder(anchor, step)) < _SLACK * step else anchor)


def piles(sample: Sample, seen: Repeats | None = None) -> dict[float, float]:
    """The values that repeat far more than their neighbours, each with its share of the weight.

    Many such values, like the round numbers in reported incomes, are uneven rounding and no piles.
    """
    values, rows, error = seen = seen or repeats(sample)
    if not (found := _piled(sample, seen)):
        return {}
    total = sample.summary
    if isinstance(sample, Rows):
        places = values[found].tolist()
        if not sample.weighted and sample.size <= 3 * _MANY_ROWS:  # They were all counted.
            return dict(zip(places, (rows[found] / total.weight).tolist(), strict=True))
        found_in = sample.map_blocks(lambda x, w: [_weight_at(at, x, w) for at in places])
        return {at: sum(parts) / total.weight for at, *parts in zip(places, *found_in, strict=True)}
    by_weight = _cell_points(sample, by_weight=True) if sample.weighting == "weights" else seen
    weights = by_weight.rows[found] / total.weight
    ends = total.low, total.high
    return {
        next((end for end in ends if abs(end - value) <= error), _shortest(value, error)): weight
        for value, weight in zip(values[found].tolist(), weights.tolist(), strict=True)
    }


def has_ties(sample: Sample) -> bool:
    """False if repeats are so rare that no smooth estimate could show rounding or piles.

    It reads few rows and needs no compiled loop, so continuous data never waits for `rounding`.
    """
    if sample.counted:
        return True
    if not isinstance(sample, Rows):
        weights, total = sample.cells(budget.FINEST, math.inf).moments[:, 0], sample.summary
        thinly_spread = weights.size > _MANY_CELLS and weights.max() < total.weight / 1000
        return weights.size < total.rows and not thinly_spread
    # The more rows there are, the smaller the share that shows as a pile.
    size = _FEW_ROWS * (1 if sample.size < 10_000 else 4 if sample.size < 50_000 else 16)
    values = _subsample(sample, size)[0]
    return bool(np.count_nonzero(values[1:] == values[:-1]))


def repeats(sample: Sample, size: int = _MANY_ROWS) -> Repeats:
    """Count the distinct values among about `size` rows, or among all that a sketch tells apart."""
    if isinstance(sample, Rows):
        return Repeats(*_runs(*_subsample(sample, size)), 0.0)
    return _cell_points(sample)


def _subsample(sample: Rows, size: int) -> Block:
    """About `size` values, sorted, with their counts if the sample has any."""
    if sample.size <= 3 * size:
        return sample.ordered[0], sample.ordered[1] if sample.counted else None
    where = subsample(sample.size - size, size)
    where += np.arange(size)  # No row twice.
    if not sample.counted or sample.weights is None:
        return np.sort(sample.read(where)[0]), None
    # A row with a large count must not be missed. Each of the others stands for many.
    heavy = (sample.weights > sample.weights.sum() / size).nonzero()[0]
    where = np.union1d(heavy, where)
    counts = sample.weights[where] * np.where(np.isin(where, heavy), size / sample.size, 1)
    return sort(sample.read(where)[0], counts)


def _cell_points(sample: Sample, by_weight: bool = False) -> Repeats:
    """Values that stand for a sketch's cells, with the rows or the weight of each."""
    cells = sample.cells(budget.FINEST, math.inf)
    parts = []
    for block in blocks(slice(0, cells.lefts.size)):  # A full sketch's temporaries are large.
        moments = cells.moments[block]
        values, weights = two_points(Cells(cells.width, cells.lefts[block], moments))
        if not (by_weight or sample.counted) and moments.shape[1] > MOMENTS:
            # Kish's effective number of rows.
            weights *= (moments[:, 0] / moments[:, MOMENTS].clip(1e-300))[:, None]
        parts.append(_runs(values.ravel(), weights.ravel()))
    distinct, totals = map(np.concatenate, zip(*parts, strict=True))
    return Repeats(distinct, totals, cells.width * _SLACK)


def _weight_at(value: float, values: FloatArray, weights: FloatArray | None) -> float:
    return float(
        np.count_nonzero(values == value) if weights is None else weights @ (values == value)
    )


def _shortest(value: float, error: float) -> float:
    """The number with the fewest digits within `error` of `value`."""
    if abs(value) <= error:
        return 0.0
    shorter = (float(f"{value:.{digits}e}") for digits in range(17))
    return next(short for short in shorter if abs(short - value) <= error)


def _runs(values: FloatArray, counts: FloatArray | None) -> tuple[FloatArray, FloatArray]:
    """Each of the sorted values once, with the sum of its counts."""
    changes = np.empty(values.size + 1, bool)
    changes[0] = changes[-1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    edges = changes.nonzero()[0]
    starts = edges[:-1]
    totals = edges[1:] - starts if counts is None else np.add.reduceat(counts, starts)
    return values[starts], totals.astype(np.float64, copy=False)


def _piled(sample: Sample, seen: Repeats) -> list[int]:
    """Which values are piles. Variants such as 0.3 and 0.1 + 0.2 are judged together."""
    values, rows, error = seen
    gaps, firsts = values[1:] - values[:-1], list(range(values.size + 1))
    if gaps.min(initial=math.inf) < _VARIANT * math.ulp(max(-values.item(0), values.item(-1))):
        apart = gaps >= _VARIANT * np.spacing(np.abs(values[1:]))
        firsts = np.r_[True, apart, True].nonzero()[0].tolist()
        rows = np.add.reduceat(rows, firsts[:-1])
    runs = _standing_out(rows) if rows.size > 1 else []
    if error:  # Points of a sketch's cells that touch may stand for any number of values.
        runs = [
            run
            for run in runs
            if (gaps[firsts[run[0]] : firsts[run[-1]]] > 2 * error / _SLACK).all()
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
    return [i for same in held if barely_differ(values[same[0]], values[same[-1]]) for i in same]


def barely_differ(low: float, high: float) -> bool:
    """Whether so few floats lie between them that a curve has no room there."""
    return high - low < _FEWEST_FLOATS * math.ulp(max(-low, high))


def _standing_out(rows: FloatArray) -> list[range]:
    """The runs of counts that are three times what their neighbours suggest, and not by chance.

    Most are of one value. Several side by side, like the codes 998 and 999, must stand out further.
    """
    total, found = float(np.add.reduce(rows)), []
    # A pile has a hundredth of the rows; or a five-hundredth, if that makes twenty or so.
    rises = rows >= max(6, total / 500, min(total / 100, 20))
    falls, thrice = rises.copy(), 3 * rows
    rises[1:] &= rows[1:] > thrice[:-1]
    falls[:-1] &= rows[:-1] > thrice[1:]
    starts = rises.nonzero()[0].tolist()
    runs = [(a, b) for a in starts for b in range(a, min(a + _MOST_PILES, rows.size)) if falls[b]]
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


@compiled
def _largest_step(values: FloatArray, rows: FloatArray) -> tuple[float, float, float, float]:
    """Try the common divisor of the gaps in a few places, and keep the largest that fits all over.

    Returns the step or 0, a value that fits it, the range of those that do, and their misfit.
    """
    best, size = (0.0, 0.0, 0.0, 0.0), values.size
    total = repeated = first = second = 0.0
    for count in rows:
        total, repeated = total + count, repeated + count * (count > 1.5)
        if count > second:  # Here and below, `max`, `min` and `**` would be slow to compile.
            first, second = (count, first) if count > first else (first, count)
    # Any two values fit some step, so the two commonest are no evidence.
    rest = total - first - second
    # Where most rows repeat, the lone values may be the unrounded ones.
    least = 1.5 if repeated - first - second > rest / 2 else 0.0
    noise = 1e-7 * (values[3 * size // 4] - values[(size - 1) // 4])
    spare = _UNROUNDED * rest - 2 if _UNROUNDED * rest > 2 else 0.0
    places = size - 1 if size <= 12 else 12
    for place in range(places):
        start = place * (size - 1) // places
        while start < size - 1 and rows[start] < least:
            start += 1
        step, last, gaps = 0.0, values[start], 0
        for i in range(start + 1, size):
            if rows[i] >= least and values[i] - last > noise:
                step = _divisor(values[i] - last, step) if gaps else values[i] - last
                last, gaps = values[i], gaps + 1
                if gaps == 3 or not step:
                    break
        if step > 1.1 * best[0]:
            fit = _follow(values, rows, start, step, least, spare)
            if fit[0] and total > 2:
                best = fit
    return best


@helper
def _divisor(a: float, b: float) -> float:
    """Euclid's greatest common divisor, allowing for noise; or 0 if there is none."""
    least = _FINEST * a
    while b > least:
        a, b = b, abs(a - np.rint(a / b) * b)
        if b < _SLACK * a:
            return a
    return 0.0


@helper
def _follow(
    values: FloatArray, rows: FloatArray, start: int, step: float, least: float, spare: float
) -> tuple[float, float, float, float]:
    """Walk both ways from `start`, and give up once `spare` rows have missed the step.

    Each value with at least `least` rows that fits the step makes it more precise.
    """
    length = steps = misfit = variants = run = 0.0
    chance = 1.0  # That continuous values would fit as closely.
    for direction in (1, -1):
        last = values[start]
        for i in range(start + direction, values.size if direction > 0 else -1, direction):
            gap = abs(values[i] - last)
            count = np.rint(gap / step)
            miss = abs(gap - count * step)
            if not miss < _SLACK * step:
                spare -= rows[i]
                if spare < 0:
                    return 0.0, 0.0, 0.0, 0.0
            elif rows[i] >= least and not count:
                variants, run = variants + 1, run + 1
                if run > 16 and run > values.size / 8:  # As where values span many powers of ten.
                    return 0.0, 0.0, 0.0, 0.0
            elif rows[i] >= least and count * _FINEST * _FINEST < 1:
                chance *= miss / step if steps else 1.0
                length, steps = length + gap, steps + count
                misfit = miss if miss > misfit else misfit
                step, last, run = length / steps, values[i], 0.0
    # Arithmetic leaves a few variants of each multiple. Many are a cluster of unrounded values.
    sure = (chance * steps * steps < 1e-5 and variants < 4 * (steps + 1)) or values.size == 2
    return step if sure and steps else 0.0, values[start], length, misfit
