"""The Gaussian kernel sum, from cells alone."""

import math
from collections.abc import Callable

import numpy as np

from parzen._engine import gauss, panels
from parzen._engine.cells import Cells, width_at_most
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, limited
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import clip_to_unit, shares_below_and_above
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import KernelSum
from parzen.sample.base import LEAST_WIDTHS, Sample

# Where bw·pdf is smaller, the values beyond the panels' reach could show in it.
FAINT = 1e-8
UNDERFLOW = -730.0  # The logarithm of a term that the sum's floats would lose.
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
        self.cells = sample.cells(width_at_most(bw / 4), widest=bw / LEAST_WIDTHS)
        self.nodes = gauss.spread(self.cells)
        self.workers = current_limit()

    def pdf(self, y: FloatArray) -> FloatArray:
        return with_tails(y, self._derivative(y, 0), self._log_tails, self.h, log=False)

    def logpdf(self, y: FloatArray) -> FloatArray:
        return with_tails(y, self._derivative(y, 0), self._log_tails, self.h, log=True)

    def pull(self, y: FloatArray, heights: FloatArray) -> FloatArray:
        """For this kernel, the slope of the log density per bandwidth."""
        heights = heights * self.h
        slopes = self._derivative(y, 1) / np.maximum(heights, FAINT)
        if (faint := (heights < FAINT).nonzero()[0]).size:
            up, down = (
                self._log_tails(y[faint] + side * self.h, -math.inf) for side in (0.01, -0.01)
            )
            with np.errstate(invalid="ignore"):
                slopes[faint] = np.nan_to_num((up - down) / 0.02)
        return slopes

    def cdf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._derivative(y, -1, passed=self._shares[0]))

    def sf(self, y: FloatArray) -> FloatArray:
        return clip_to_unit(self._derivative(y, -1, -1.0, self._shares[1]))

    @property
    def anchors(self) -> FloatArray:
        return self.cells.lefts

    def fine_cells(self) -> Cells:
        return self.cells

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        return shares_below_and_above(self.nodes.masses)

    def _derivative(
        self, y: FloatArray, order: int, sign: float = 1.0, passed: FloatArray = _NO_CONSTANT
    ) -> FloatArray:
        """Σ wᵢ φ⁽ᵒʳᵈᵉʳ⁾((y − xᵢ)/bw)."""
        (width, lefts, _), nodes = self.cells, self.nodes
        ratio, per_panel, scale = width / self.h, int(self.h / width), sign / self.summary.weight

        def expand(edges: FloatArray) -> FloatArray:
            rows = np.empty((edges.size, panels.ROW))
            gauss.expand(edges, per_panel, *nodes, width, ratio, scale, order, passed, rows)
            return rows

        low = math.nextafter(lefts.item(0) - 12 * self.h, -math.inf)
        high = math.nextafter(lefts.item(-1) + 12 * self.h, math.inf)
        with limited(self.workers):
            return panels.evaluate(y, expand, per_panel * width, width, self.h, low, high)

    def _log_tails(self, y: FloatArray, floor: float) -> FloatArray:
        width, lefts, moments = self.cells
        out = np.empty(y.size)
        gauss.log_sum(
            y, lefts, moments, gauss.PEAK / self.summary.weight, width, self.h, floor, out
        )
        return out
