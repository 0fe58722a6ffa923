"""The Gaussian kernel sum, from cells alone."""

from collections.abc import Callable

import numpy as np

from parzen._engine import gauss
from parzen._engine.cells import Cells, width_at_most
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import SMALL_BLOCK, current_limit, in_blocks, limited
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import clip_to_unit, shares_below_and_above
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import KernelSum
from parzen.sample.base import LEAST_WIDTHS, Sample

_NO_CONSTANT = np.empty(0)


class GaussianSum(KernelSum):
    def __init__(self, sample: Sample, bw: float) -> None:
        super().__init__(sample, GAUSSIAN, bw)
        self.cells = sample.cells(width_at_most(bw / gauss.WIDTHS), bw / LEAST_WIDTHS)
        self.nodes = gauss.spread(*self.cells)
        self.workers = current_limit()

    def pdf(self, y: FloatArray, log: bool = False) -> FloatArray:
        if y.size > SMALL_BLOCK:
            return self._in_blocks(lambda block: self.pdf(block, log), y)
        y, values = frozen(y), np.empty(y.size)
        width, weight = self.cells.width, self.summary.weight
        faint = gauss.evaluate(y, width, *self.nodes, self.h, 1 / weight, _NO_CONSTANT, values)
        if faint or log:
            gauss.finish(values, y, *self.cells, self.h, weight, log)
        return values

    def logpdf(self, y: FloatArray) -> FloatArray:
        return self.pdf(y, log=True)

    def rough_pdf(self, y: FloatArray) -> FloatArray:
        return self._sum(y, 1, _NO_CONSTANT)

    def cdf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._sum(y, 1, self._shares[0]))

    def sf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._sum(y, -1, self._shares[1]))

    @property
    def anchors(self) -> FloatArray:
        return self.cells.lefts

    def fine_cells(self) -> Cells:
        return self.cells

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        return shares_below_and_above(self.nodes[0])

    def _sum(self, y: FloatArray, sign: int, passed: FloatArray) -> FloatArray:
        if y.size > SMALL_BLOCK:
            return self._in_blocks(lambda block: self._sum(block, sign, passed), y)
        width, scale, values = self.cells.width, sign / self.summary.weight, np.empty(y.size)
        gauss.evaluate(frozen(y), width, *self.nodes, self.h, scale, passed, values)
        return values

    def _in_blocks(self, function: Callable[[FloatArray], FloatArray], y: FloatArray) -> FloatArray:
        with limited(self.workers):
            return in_blocks(function, y)
