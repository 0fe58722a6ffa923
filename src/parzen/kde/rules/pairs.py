"""What every data-driven rule asks of a sample: Gaussian sums over its pairs of values."""

import math
from contextlib import suppress

from parzen._engine.cells import Cells, coarsen, width_at_most
from parzen._engine.pairs import LEAST_WIDTHS, distances, gaussian_sums
from parzen._utils.typedefs import FloatArray
from parzen.sample import Sample

PEAK = 1 / math.sqrt(2 * math.pi)  # φ(0).
ROUGHNESS = 1 / (2 * math.sqrt(math.pi))  # ∫φ².


class NoSolutionError(ValueError):
    """A rule has no optimum for this sample."""


class Pairs:
    """Pair sums at any bandwidth, which is always given as a multiple of `unit`.

    `expected` is the least bandwidth that the rule is likely to try. The sample is binned for it
    at once, and again only if the rule goes lower.
    """

    def __init__(self, sample: Sample, unit: float, expected: float) -> None:
        self.sample, self.unit, self.n = sample, unit, sample.effective_n
        self.refusal: ValueError | None = None
        self._cells: dict[float, Cells] = {}
        self._distances: dict[int, tuple[FloatArray, float]] = {}
        self._bin_ahead(self._width(expected))

    def sums(self, order: int, h: float) -> tuple[float, float]:
        """The means of φ⁽ʳ⁾((xᵢ − xⱼ)/h) over all i and j, for r = `order` and `order` + 2."""
        octave = math.frexp(h * self.unit)[1]
        if octave not in self._distances:
            cells = self.cells(h)
            self._distances[octave] = distances(cells, self.sample.summary.weight), cells.width
        shares, width = self._distances[octave]
        return gaussian_sums(shares, width / (h * self.unit), order)

    def roughness(self, derivative: int, h: float) -> float:
        """Estimate the integral of the density's squared `derivative`, with pilot bandwidth `h`."""
        return abs(self.sums(2 * derivative, h)[0]) / h ** (2 * derivative + 1)

    def detail(self, h: float) -> float:
        """The sample's power at wavelengths near 3h.

        Sampling noise gives 1/n at every h, and a value that a share p of the sample holds adds
        p². The rest is the density's shape, which fades as h shrinks.
        """
        return self.sums(4, h)[0] / (3 * PEAK)

    def cells(self, h: float) -> Cells:
        """The cells that resolve a Gaussian of bandwidth `h`."""
        width = self._width(h)
        if width in self._cells:
            return self._cells[width]
        if width < min(self._cells, default=0.0):
            self._bin_ahead(width / 4)
        finer = max((known for known in self._cells if known < width), default=None)
        self._cells[width] = (
            self._binned(width) if finer is None else coarsen(self._cells[finer], width)
        )
        return self._cells[width]

    @property
    def finest(self) -> Cells:
        """The finest cells that have been asked for."""
        return self._cells[min(self._cells)]

    def one_value_each(self, cells: Cells) -> bool:
        """Whether no cell holds two different values."""
        mean, square = cells.moments[:, 1:3].T / cells.moments[:, 0]
        return bool((square - mean * mean).max() < 1e-14 + 1e-16 * self.sample.summary.rows)

    def only_ties_below(self, h: float) -> bool:
        """Whether values that differ at all are too far apart to matter at `h` and below."""
        lefts, apart = self.cells(h).lefts, 2 * h * self.unit
        middle = lefts.size // 2  # One look settles it for most samples.
        if middle and lefts.item(middle) - lefts.item(middle - 1) < apart:
            return False
        return bool((lefts[1:] - lefts[:-1] >= apart).all()) and self.one_value_each(self.cells(h))

    def resolves(self, h: float) -> bool:
        """Whether the sample has cells fine enough for `h`. Only a sketch may not."""
        if self._cells and h * self.unit >= LEAST_WIDTHS * min(self._cells):
            return True
        try:
            self.cells(h)
        except ValueError as refusal:
            self.refusal = refusal
            return False
        return True

    def no_solution(self, rule: str, reason: str) -> ValueError:
        """The error to raise when a search has found nothing."""
        message = f'The {rule} rule has no solution for this sample: {reason}. Use "auto" instead.'
        return self.refusal or NoSolutionError(message)

    def _width(self, h: float) -> float:
        return width_at_most(h * self.unit / LEAST_WIDTHS)

    def _bin_ahead(self, width: float) -> None:
        # A sketch refuses cells finer than it holds, and these may never be needed.
        with suppress(ValueError):
            self._cells[width] = self._binned(width)

    def _binned(self, width: float) -> Cells:
        return self.sample.cells(width, widest=2 * width)  # Still good to well within 0.1 %.
