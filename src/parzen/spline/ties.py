"""Which repeated values are atoms, and which stand for an interval."""

import math
from typing import NamedTuple

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.sample import Sample
from parzen.sample.piles import piles
from parzen.sample.repeats import repeats
from parzen.sample.rounding import Rounding, rounding
from parzen.spline.groups import Pilot, pilot_of
from parzen.spline.pieces import areas

_MANY_HEAPS = 5
_ROWS_FOR_SHARES = 1 << 15
_SLIGHT_LEAN = 0.05  # In standard deviations. Less is not worth a bend in the curve.


class Ties(NamedTuple):
    step: float | None  # To which the values are rounded.
    intervals: Rounding | None  # That rounding, or else a tick that they only cluster around.
    atoms: dict[float, float]


def ties_of(sample: Sample, period: float | None) -> Ties:
    """The sample's ties. A pile that is not at an extreme leaves its interval some rows."""
    rounded, atoms = rounding(sample), piles(sample)
    step = rounded.step if rounded else None
    if period and rounded:
        atoms |= _pile_at_zero(sample)
    ends = () if period else (sample.summary.low, sample.summary.high)
    if not (inner := sorted(set(atoms) - set(ends))):
        return Ties(step, rounded, atoms)
    if intervals := rounded or _tick(pilot_of(sample, atoms), max(inner, key=atoms.__getitem__)):
        values, rows, _ = repeats(sample, _ROWS_FOR_SHARES)
        most = 0.5 / _heaping(pilot_of(sample, {}).rows)  # That neighbours may explain of an atom.
        for value in inner:
            distances = np.abs(values - value)
            if period:
                distances = np.minimum(distances, period - distances)
            steps = np.rint(distances / intervals.step)
            explained = float(rows[steps == 1].sum() / 2 / rows[steps == 0].sum())
            atoms[value] *= 1 - explained
            if explained > most:
                del atoms[value]
    return Ties(step, intervals, atoms)


def _pile_at_zero(sample: Sample) -> dict[float, float]:
    """On a circle, 0 is a common code, as for calm among wind directions, so less proof will do."""
    values, rows = pilot_of(sample, {})
    if values.size < 8 or values[0] != 0:
        return {}
    near, next_ones = rows[[1, -1]], rows[[2, -2]]
    is_peak = near.sum() > 1.5 * next_ones.sum()
    if is_peak or rows[0] < max(*near, *next_ones) + 5 * math.sqrt(rows[0]):
        return {}
    weights = sample.rows().map_blocks(lambda x, w: np.sum((x == 0) * (1 if w is None else w)))
    return {0.0: float(sum(weights)) / sample.summary.weight}


def _heaping(rows: FloatArray) -> float:
    """Twice the factor by which round numbers outdo their neighbours, or 1 if few do."""
    own, beside = rows[1:-1], (rows[:-2] + rows[2:]) / 2
    ratios = (own / beside)[own > 2 * beside + 3 * np.sqrt(beside)]
    return float(np.median(ratios)) * 2 if ratios.size >= _MANY_HEAPS else 1.0


def _tick(pilot: Pilot, pile: float) -> Rounding | None:
    """The least move away from a pile, if many values make just that move, either way.

    The returns of a price in ticks are zero, or else near a multiple of a tick's worth.
    """
    moves = pilot.values - pile
    least = np.abs(moves) < 1.5 * np.abs(moves).min()
    if min(pilot.rows[least & (moves < 0)].sum(), pilot.rows[least & (moves > 0)].sum()) < 15:
        return None
    return Rounding(float(np.average(np.abs(moves[least]), weights=pilot.rows[least])), pile)


def with_sample_mean(
    nodes: FloatArray, logs: FloatArray, step: float, low: float, high: float
) -> FloatArray:
    """Bend a log density within a crowded outermost interval, so that rounding moves no mean.

    A curve that rises all the way to an edge leans outwards in every interval. That would give
    zeros and a few ones a negative mean. Each interval keeps its mass, and the curve stays whole.
    """
    places = (nodes - low) / step
    middles, masses = (places[:-1] + places[1:]) / 2, areas(nodes, logs)
    total = masses.sum()
    lean = masses @ np.where(np.diff(places) < 0.4, middles - np.rint(middles), 0) / total
    variance = masses @ (middles - masses @ middles / total) ** 2 / total
    if not lean**2 > _SLIGHT_LEAN**2 * variance:
        return logs
    outwards = 0.5 - places if lean < 0 else 0.5 + (nodes - high) / step
    depth = outwards.clip(0, 1)  # Into the outermost interval.
    terms, at = np.array([depth, depth**2]), (depth[:-1] + depth[1:]) / 2
    moments = np.array([at > 1e-6, at]) / total
    wanted = moments @ masses - [0, abs(lean)]
    if depth.max() < 0.99 or not wanted[1] > 0.15 * wanted[0]:  # Too little there to bend.
        return logs
    for _ in range(12):  # Newton's method, for that interval's mass and mean.
        slopes = (moments * masses) @ np.array([at, at**2]).T
        change = np.linalg.lstsq(slopes, wanted - moments @ masses)[0] @ terms
        logs = logs + change / max(np.abs(change).max() / 3, 1)
        masses = areas(nodes, logs)
    return logs
