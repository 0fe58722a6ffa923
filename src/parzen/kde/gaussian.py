"""The Gaussian kernel sum, from cells alone."""

import math
from collections.abc import Callable

import numpy as np

from parzen._engine import gauss
from parzen._engine.cells import Cells, width_at_most
from parzen._engine.gauss import FAINT, UNDERFLOW
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import BLOCK, current_limit, in_blocks, limited
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import clip_to_unit, shares_below_and_above
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import KernelSum
from parzen.sample.base import LEAST_WIDTHS, Sample

_NO_CONSTANT = np.empty(0)


def with_tails(
    y: FloatArray,
    heights: FloatArray,
    log_tails: Callable[[FloatArray, float], FloatArray],
    unit: float,
    log: bool,
) -> FloatArray:
    """Turn unit·pdf into the density or its logarithm, mending faint values in place.

    `log_tails(points, floor)` gives log(unit·pdf), precise however small, down to `floor`.
    """
    faint = (heights < FAINT).nonzero()[0]
    if log:
        heights[faint] = 1
        np.log(heights, out=heights)
    if faint.size:
        tails = log_tails(y[faint], -math.inf if log else UNDERFLOW)
        heights[faint] = tails if log else np.exp(tails)
    if log:
        heights -= math.log(unit)
    else:
        heights /= unit
    return heights


class GaussianSum(KernelSum):
    def __init__(self, sample: Sample, bw: float) -> None:
        super().__init__(sample, GAUSSIAN, bw)
        self.cells = sample.cells(width_at_most(bw / gauss.WIDTHS), bw / LEAST_WIDTHS)
        self.nodes = gauss.spread(*self.cells)
        self.workers = current_limit()

    def pdf(self, y: FloatArray) -> FloatArray:
        return self._at(y, self._heights)

    def logpdf(self, y: FloatArray) -> FloatArray:
        return self._at(y, lambda points: self._heights(points, log=True))

    def cdf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._at(y, lambda points: self._sum(points, 1, self._shares[0])))

    def sf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._at(y, lambda points: self._sum(points, -1, self._shares[1])))

    @property
    def anchors(self) -> FloatArray:
        return self.cells.lefts

    def fine_cells(self) -> Cells:
        return self.cells

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        return shares_below_and_above(self.nodes[2])

    def _at(self, y: FloatArray, function: Callable[[FloatArray], FloatArray]) -> FloatArray:
        if y.size <= BLOCK:
            return function(frozen(y))
        with limited(self.workers):
            return in_blocks(function, frozen(y), BLOCK)

    def _heights(self, y: FloatArray, log: bool = False) -> FloatArray:
        heights = self._sum(y, 1, _NO_CONSTANT)
        gauss.finish(heights, y, *self.cells, self.h, self.summary.weight, log, heights)
        return heights

    def _sum(self, y: FloatArray, sign: int, passed: FloatArray) -> FloatArray:
        scale = sign / self.summary.weight
        return gauss.evaluate(y, self.cells.width, *self.nodes, self.h, scale, passed)
