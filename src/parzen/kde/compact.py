"""The sum of a compact kernel, whose kinks and edges need the values themselves."""

from functools import cache

import numpy as np

from parzen._engine import compact
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, limited
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.distribution.quantiles import Inverse
from parzen.distribution.smoother import clip_to_unit, shares_below_and_above
from parzen.kde.kernels import Kernel
from parzen.kde.sums import RowSum
from parzen.sample import Rows


class CompactSum(RowSum):
    def __init__(self, rows: Rows, kernel: Kernel, h: float) -> None:
        super().__init__(rows, kernel, h)
        self.runs = compact.build_runs(self.values, self.weights, h, kernel.degree + 1)
        self.workers = current_limit()

    def pdf(self, y: FloatArray) -> FloatArray:
        heights, _ = self._sides(y, self.kernel.polynomial, 1, 1)
        np.maximum(heights, 0, out=heights)
        heights /= self.h
        return heights

    def cdf(self, y: FloatArray) -> FloatArray:
        spill, count = self._sides(y, self.kernel.tail_polynomial, -1, 1)
        spill += count / self.values.size if self.weights is None else self._shares[0][count]
        return clip_to_unit(spill)

    def sf(self, y: FloatArray) -> FloatArray:
        spill, count = self._sides(y, self.kernel.tail_polynomial, 1, -1)
        size = self.values.size
        spill += (size - count) / size if self.weights is None else self._shares[1][count]
        return clip_to_unit(spill)

    def draw(self, count: int, rng: np.random.Generator) -> FloatArray | None:
        if self.weights is not None:
            return None
        draws = _kernel_inverse(self.kernel)(rng.random(count))
        draws *= self.h
        draws += rng.choice(self.values, count)
        return draws

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        assert self.weights is not None
        return shares_below_and_above(self.weights)

    def _sides(
        self, y: FloatArray, polynomial: FloatArray, left: float, right: float
    ) -> tuple[FloatArray, IntArray]:
        # Unpickled arrays are writable again, which would compile the loop a second time.
        rows = frozen(self.values), None if self.weights is None else frozen(self.weights)
        factors = left / self.summary.weight, right / self.summary.weight
        with limited(self.workers):
            return compact.side_sums(y, *rows, self.h, self.runs, polynomial, factors)


@cache
def _kernel_inverse(kernel: Kernel) -> Inverse:
    return Inverse(CompactSum(Rows(np.zeros(1)), kernel, 1.0))
