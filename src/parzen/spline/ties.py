"""Which repeated values are atoms, and which stand for an interval."""

from typing import NamedTuple

import numpy as np

from parzen.sample import Sample
from parzen.sample.rounding import Rounding, piles, rounding
from parzen.spline.groups import Pilot, pilot_of


class Ties(NamedTuple):
    step: float | None  # To which the values are rounded.
    intervals: Rounding | None  # That rounding, or else a tick that they only cluster around.
    atoms: dict[float, float]


def ties_of(sample: Sample, ends: tuple[float, ...]) -> Ties:
    """The sample's ties. A pile that is not at one of the `ends` leaves its interval some rows."""
    rounded, atoms = rounding(sample), piles(sample)
    step = rounded.step if rounded else None
    if not (inner := sorted(set(atoms) - set(ends))):
        return Ties(step, rounded, atoms)
    values, rows = pilot = pilot_of(sample, {})
    if intervals := rounded or _tick(pilot, max(inner, key=atoms.__getitem__)):
        for value in inner:
            steps = np.rint(np.abs(values - value) / intervals.step)
            explained = float(rows[steps == 1].sum() / 2 / rows[steps == 0].sum())
            atoms[value] *= 1 - explained
            if explained > 0.5:
                del atoms[value]
    return Ties(step, intervals, atoms)


def _tick(pilot: Pilot, pile: float) -> Rounding | None:
    """The least move away from a pile, if many values make just that move, either way.

    The returns of a price in ticks are zero, or else near a multiple of a tick's worth.
    """
    moves = pilot.values - pile
    moves[np.abs(moves).argmin()] = np.inf
    least = np.abs(moves) < 1.5 * np.abs(moves).min()
    if min(pilot.rows[least & (moves < 0)].sum(), pilot.rows[least & (moves > 0)].sum()) < 15:
        return None
    return Rounding(float(np.average(np.abs(moves[least]), weights=pilot.rows[least])), pile)
