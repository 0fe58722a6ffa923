"""The sum of one Gaussian kernel over the rows of a table."""

import math
from typing import Any

import numpy as np

from parzen._engine import lattice, tree
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, limited
from parzen._utils.typedefs import FloatArray
from parzen.joint.table import Table


def whitener(factor: FloatArray) -> FloatArray:
    """The inverse of a triangular factor, whose rows may be in very different units."""
    sds = np.hypot.reduce(np.abs(factor), axis=1)
    return np.asarray(np.tril(np.linalg.inv(factor / sds[:, None])) / sds)


class JointSum:
    """The kernel's covariance is `factor @ factor.T`, which itself could overflow."""

    def __init__(self, table: Table, factor: FloatArray, exact: bool) -> None:
        self.table, self.factor, self.whiten = table, factor, whitener(factor)
        self.workers = current_limit()
        self.exact = exact or len(factor) != 2
        self.log_peak = -float(np.log(math.sqrt(2 * math.pi) * factor.diagonal()).sum())

    def __reduce__(self) -> tuple[Any, ...]:
        return JointSum, (self.table, self.factor, self.exact)

    def heights(self, points: FloatArray) -> FloatArray:
        """The density over the kernel's peak, from the lattice."""
        with limited(self.workers):
            return lattice.evaluate(self._lattice, frozen(points))

    def pdf(self, points: FloatArray) -> FloatArray:
        if self.exact or abs(self.log_peak) > 700:
            with np.errstate(over="ignore"):
                return np.exp(self.logpdf(points))
        heights = self.heights(points)
        heights *= math.exp(self.log_peak)
        return heights

    def logpdf(self, points: FloatArray) -> FloatArray:
        if self.exact:
            return self._term_by_term(points) + self.log_peak
        heights = self.heights(points)
        logs = np.log(np.maximum(heights, lattice.FAINT))
        if (faint := heights < lattice.FAINT).any():
            logs[faint] = self._term_by_term(points[faint])
        return logs + self.log_peak

    def _term_by_term(self, points: FloatArray) -> FloatArray:
        with limited(self.workers):
            return tree.log_sum(self._tree, frozen(points))

    @cached_property
    def _tree(self) -> tree.Tree:
        return tree.grow(self.table.columns, self.table.shares, self.whiten)

    @cached_property
    def _lattice(self) -> lattice.Lattice:
        table = self.table
        return lattice.build(table.columns, table.weights, table.centre, self.whiten)
