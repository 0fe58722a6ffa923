"""Repeated rows and values, which a plug-in rule would take for fine detail."""

import numpy as np
from numpy.typing import NDArray

from parzen._utils.typedefs import FloatArray
from parzen.joint.factors import deviations
from parzen.joint.rows import JointRows
from parzen.kde.rules.registry import apply_rule
from parzen.sample.piles import piles
from parzen.sample.rounding import rounding


class Ties:
    """What repeats in a subsample of the rows."""

    def __init__(self, rows: JointRows) -> None:
        picks = rows.picks(4096)
        if not rows.counted:  # A row that is picked twice is no tie.
            picks = picks[np.diff(picks, prepend=-1) > 0]
        self.rows, self.picks, self.picked = rows, picks, rows.columns.take(picks, axis=1)
        self.values = [*map(np.unique, self.picked)]
        self.firsts, self.times = np.empty(0, np.intp), np.empty(0)
        if all(values.size < picks.size for values in self.values):  # Or no row can repeat.
            self.firsts, self.times = _distinct(self.picked, np.ones(picks.size))

    def piled(self) -> NDArray[np.bool_] | None:
        """Which rows equal one of a few that come far more often than any other."""
        top = np.argsort(-self.times)[:21]
        if not (drops := np.flatnonzero(self.times[top[:-1]] > 3 * self.times[top[1:]] + 3)).size:
            return None
        points = self.picked.T[self.firsts[top[: drops[-1] + 1]], :, None]
        return np.asarray(np.any([(self.rows.columns == at).all(0) for at in points], axis=0))

    def copies(self) -> bool:
        """Whether rows repeat. Copies often stand together, where scattered picks miss them."""
        together = (self.picked == self.rows.columns.take(self.picks - 1, axis=1)).all(0).any()
        return bool(together or self.rows.counted or (self.times > 1).any())

    def floors(self, start: FloatArray) -> list[FloatArray]:
        """Factors of covariances, of any rank, that the kernel's must be at least as wide as.

        One hides the steps of rounded values, but two or three values are classes, and stay apart.
        The others keep a column's piles from passing for ridges: it is smoothed as it would be
        alone, along the trend of the kernel `start`.
        """
        rows, picked, floors, steps = self.rows, self.picked, [], np.zeros(self.rows.d)
        for i, (sample, values) in enumerate(zip(rows.samples, self.values, strict=True)):
            if 1 < values.size <= 3:
                steps[i] = min(np.diff(values).min(), 2 * sample.sd) / 5
            elif 1 < values.size < picked.shape[1]:
                steps[i] = 0.76 * found.step if (found := rounding(sample)) else 0
                # A few common values with gaps between them are each like a pile.
                gaps = np.median(np.diff(values)) > 2 * steps[i]
                if (gaps and values.size < picked.shape[1] / 4) or piles(sample):
                    sd = deviations(start)[i]
                    trend = start @ (start[i] / sd)  # How the other columns move with this one.
                    floors.append(trend[:, None] * min(apply_rule("auto", sample) / sd, 1))
        return [*floors, np.diag(steps)] if steps.any() else floors


def merged(rows: JointRows) -> JointRows:
    """Copies of a row as one heavier row, since they tell no more of the shape than that."""
    firsts, weights = _distinct(rows.columns, rows.shares)
    return JointRows(rows.columns[:, firsts], weights, False, rows.names)


def _distinct(columns: FloatArray, weights: FloatArray) -> tuple[NDArray[np.intp], FloatArray]:
    """The position of each distinct row, and its total weight."""
    keys = np.zeros(columns.shape[1], np.uint64)
    for bits in (columns + 0.0).view(np.uint64):  # A hash. Adding 0 turns −0 into 0.
        keys = (keys ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    order = keys.argsort()
    starts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
    return order[starts], np.add.reduceat(weights[order], starts)
