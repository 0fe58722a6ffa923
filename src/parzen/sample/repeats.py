"""Which values of a sample repeat, and how often."""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine import budget
from parzen._engine.cells import MOMENTS, Cells, two_points
from parzen._engine.quantiles import subsample
from parzen._engine.sorting import sort
from parzen._utils.threads import blocks
from parzen._utils.typedefs import Block, FloatArray
from parzen.sample.base import Sample
from parzen.sample.rows import Rows

FEW_ROWS, MANY_ROWS = 128, 4096  # Sizes of subsamples.
CELL_ERROR = 0.01  # How far, in cells, a sketch may move a repeated value.
VARIANT = 4  # Values under so many floats apart, like 0.3 and 0.1 + 0.2, are variants of one.
UNDERFLOWED = 1e-290  # Nearer to zero, floats count as no closer together than they are here.
_MANY_CELLS = 50_000  # Rounding that fills more of a sketch's cells is too fine to show.


class Repeats(NamedTuple):
    """The distinct values of a sample or a subsample, in order, and the rows that hold each."""

    values: FloatArray
    rows: FloatArray
    error: float  # How far a sketch may have moved a value.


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
    size = FEW_ROWS * (1 if sample.size < 10_000 else 4 if sample.size < 50_000 else 16)
    values = _subsample(sample, size)[0]
    return bool(np.count_nonzero(values[1:] == values[:-1]))


def repeats(sample: Sample, size: int = MANY_ROWS) -> Repeats:
    """Count the distinct values among about `size` rows, or among all that a sketch tells apart."""
    if isinstance(sample, Rows):
        return Repeats(*_runs(*_subsample(sample, size)), 0.0)
    return cell_points(sample)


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


def cell_points(sample: Sample, by_weight: bool = False) -> Repeats:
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
    return Repeats(distinct, totals, cells.width * CELL_ERROR)


def _runs(values: FloatArray, counts: FloatArray | None) -> tuple[FloatArray, FloatArray]:
    """Each of the sorted values once, with the sum of its counts."""
    changes = np.empty(values.size + 1, bool)
    changes[0] = changes[-1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    edges = changes.nonzero()[0]
    starts = edges[:-1]
    totals = edges[1:] - starts if counts is None else np.add.reduceat(counts, starts)
    return values[starts], totals.astype(np.float64, copy=False)


def shortest(value: float, error: float) -> float:
    """The number with the fewest digits within `error` of `value`."""
    if abs(value) <= error:
        return 0.0
    shorter = (float(f"{value:.{digits}e}") for digits in range(17))
    return next(short for short in shorter if abs(short - value) <= error)
