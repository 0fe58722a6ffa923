"""The sum of a compact kernel, whose kinks and edges need the values themselves."""

import numpy as np

from parzen.engine import compact
from parzen.engine.jit import frozen
from parzen.kde.gaussian import clip_to_unit, shares_below_and_above
from parzen.kde.sums import RowSum
from parzen.kernels import Kernel
from parzen.lazy import cached_property
from parzen.sample import Rows
from parzen.typedefs import FloatArray, IntArray


class CompactSum(RowSum):
    def __init__(self, rows: Rows, kernel: Kernel, h: float, workers: int | None) -> None:
        super().__init__(rows, kernel, h)
        self.runs = compact.build_runs(self.values, self.weights, h, workers)
        self.workers = workers

    def pdf(self, y: FloatArray) -> FloatArray:
        left, right, _ = self._sides(y, self.kernel.polynomial)
        return np.maximum(left + right, 0) / self.h

    def pull(self, y: FloatArray, heights: FloatArray) -> FloatArray:
        left, right, _ = self._sides(y, np.convolve(self.kernel.polynomial, [1.0, -1.0]))
        return ((right - left) / np.maximum(heights * self.h, 1e-300)).clip(-1, 1)

    def cdf(self, y: FloatArray) -> FloatArray:
        left, right, count = self._sides(y, self.kernel.tail_polynomial)
        below = count / self.values.size if self.weights is None else self._shares[0][count]
        return clip_to_unit(below + (right - left))

    def sf(self, y: FloatArray) -> FloatArray:
        left, right, count = self._sides(y, self.kernel.tail_polynomial)
        size = self.values.size
        above = (size - count) / size if self.weights is None else self._shares[1][count]
        return clip_to_unit(above + (left - right))

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        assert self.weights is not None
        return shares_below_and_above(self.weights)

    def _sides(
        self, y: FloatArray, polynomial: FloatArray
    ) -> tuple[FloatArray, FloatArray, IntArray]:
        # Unpickled arrays are writable again, which would compile the loop a second time.
        values, weights = (
            frozen(self.values),
            None if self.weights is None else frozen(self.weights),
        )
        polynomial = polynomial / self.summary.weight
        return compact.side_sums(y, values, weights, self.h, self.runs, polynomial, self.workers)
