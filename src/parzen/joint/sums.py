"""The sum of one Gaussian kernel over rows of several columns."""

import math
from typing import Any

import numpy as np

from parzen._engine import lattice, tree
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, limited
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.joint import slices
from parzen.joint.factors import whitener
from parzen.joint.rows import JointRows

EXACT_TERMS = 20_000_000  # Rows × points that take a few hundredths of a second one by one.


class JointSum:
    """The kernel's covariance is `factor @ factor.T`. A height is the density over its peak."""

    def __init__(self, rows: JointRows, factor: FloatArray, exact: bool) -> None:
        self.rows, self.factor, self.exact, self.whiten = rows, factor, exact, whitener(factor)
        self.workers = current_limit()
        self.log_peak = -float(np.log(math.sqrt(2 * math.pi) * factor.diagonal()).sum())

    def __reduce__(self) -> tuple[Any, ...]:
        return JointSum, (self.rows, self.factor, self.exact), {"workers": self.workers}

    def pdf(self, points: FloatArray) -> FloatArray:
        if self._term_by_term(len(points)) or abs(self.log_peak) > 700:
            with np.errstate(over="ignore"):
                return np.exp(self.logpdf(points))
        heights = self._heights(points)
        heights *= math.exp(self.log_peak)
        return heights

    def logpdf(self, points: FloatArray) -> FloatArray:
        if self._term_by_term(len(points)):
            return self._exact_logs(points) + self.log_peak
        heights = self._heights(points)
        logs = np.log(np.maximum(heights, lattice.FAINT))
        if (faint := heights < lattice.FAINT).any():
            logs[faint] = self._exact_logs(points[faint])
        return logs + self.log_peak

    def on_grid(self, x: FloatArray, y: FloatArray) -> FloatArray:
        """The density of two columns at each (x[i], y[j])."""
        if self.exact or abs(self.log_peak) > 700:
            points = np.stack(np.meshgrid(x, y, indexing="ij"), -1).reshape(-1, 2)
            return self.pdf(points).reshape(x.size, y.size)
        with limited(self.workers):
            return lattice.evaluate(self._lattice, x, y, math.exp(self.log_peak), crossed=True)

    def left_out(self, which: slice | IntArray) -> FloatArray:
        """The height at some rows, each without its own observation.

        Where no other is near, it is a ten-thousandth of the row's own, which the sum can resolve.
        """
        rows, points = self.rows, self.rows.columns.T[which]
        own = 1 / rows.n if rows.counted else rows.shares[which]
        exact = self._term_by_term(len(points))
        heights = np.exp(self._exact_logs(points)) if exact else self._heights(points)
        return np.asarray(np.maximum((heights - own) / np.maximum(1 - own, 0.5), 1e-4 * own))

    def _term_by_term(self, points: int) -> bool:
        d, terms = self.rows.d, self.rows.size * points
        return self.exact or not (d == 2 or (d == 3 and terms > EXACT_TERMS))

    def _heights(self, points: FloatArray) -> FloatArray:
        rows = self.rows
        with limited(self.workers):
            if rows.d == 2:
                return lattice.evaluate(self._lattice, points[:, 0], points[:, 1])
            return slices.heights(rows, self.whiten, self._tree, frozen(points))

    def _exact_logs(self, points: FloatArray) -> FloatArray:
        with limited(self.workers):
            return tree.log_sum(self._tree, frozen(points))

    @cached_property
    def _tree(self) -> tree.Tree:
        return tree.grow(self.rows.columns, self.rows.shares, self.whiten)

    @cached_property
    def _lattice(self) -> lattice.Lattice:
        return lattice.build(self.rows.columns, self.rows.weights, self.whiten)
