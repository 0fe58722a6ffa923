"""A sketch at one moment, as a `Sample`."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from parzen._engine import budget, quantiles
from parzen._engine.bins import Bins, Tally
from parzen._engine.cells import Cells, coarsen, two_points, width_at_most
from parzen._engine.sorting import sort
from parzen._engine.summary import Summary
from parzen._utils.errors import InputError, Option, Part
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.sample.base import LEAST_WIDTHS, Sample
from parzen.sample.intake import MAX_WEIGHT
from parzen.sample.rows import Rows
from parzen.sample.sketch.saved import Contents

_TOLERANCE = 1e-3  # Of the IQR and the MAD, and so of a rule of thumb's bandwidth.
_EVEN = (np.arange(1024) + 0.5) / 1024


class TooCoarseError(InputError):
    """A sketch's cells cannot give what was asked."""


class Snapshot(Sample):
    def __init__(self, contents: Contents) -> None:
        if contents.summary is None or contents.cells is None:
            missing = f" All {contents.dropped:,} values were missing." if contents.dropped else ""
            raise ValueError(f"The sketch is empty.{missing} A density needs at least one value.")
        if contents.summary.weight < 1 / MAX_WEIGHT:
            raise ValueError(f"The weights add up to less than {1 / MAX_WEIGHT:g}. Rescale them.")
        self._summary, self._cells = contents.summary, contents.cells
        self._ties = np.array(sorted(contents.ties)).reshape(-1, 2)
        self.name, self.dropped = contents.name, contents.dropped
        self.weighted, self.counted = contents.weighting is not None, contents.weighting == "counts"

    @property
    def summary(self) -> Summary:
        return self._summary

    def rows(self, *purpose: Part) -> Rows:
        raise InputError(
            *purpose,
            " needs the values themselves, which a sketch does not keep at any ",
            Option("resolution"),
            ". Choose another option, or use the data itself.",
        )

    def cells(self, width: float, widest: float = 0.0) -> Cells:
        if self._cells.width > max(width, widest):
            raise self._too_coarse("this bandwidth", width)
        return coarsen(self._cells, max(width, self._cells.width))

    def _too_coarse(self, what: str, needed: float) -> ValueError:
        return TooCoarseError(
            f"The sketch's cells are {self._cells.width:.3g} wide, too coarse for {what}. Build it "
            "again with ",
            Option("resolution", float(f"{needed * 1.01:.3g}")),
            f" or less, or give a bandwidth of at least "
            f"{self._cells.width * LEAST_WIDTHS * 1.01:.3g}.",
        )

    @cached_property
    def _exact(self) -> Rows | None:
        """The distinct values with their weights, if no cell has more than one."""
        width, lefts, moments = self._cells
        if width <= budget.FINEST and (moments[:, 1] == moments[:, 0] / -2).all():
            return Rows(lefts, moments[:, 0])
        return None

    @cached_property
    def _tops(self) -> FloatArray:
        """The weight up to each cell, and then the total."""
        return np.concatenate([[0], self._cells.moments[:, 0].cumsum()])

    def quantiles(self, *probabilities: float) -> list[float]:
        return [self._quantile(p)[0] for p in probabilities]

    def _iqr(self) -> float:
        (lower, error), (upper, upper_error) = self._quantile(0.25), self._quantile(0.75)
        self._check_resolved("the interquartile range", upper - lower, error + upper_error)
        return super()._iqr()

    def mad(self) -> float:
        median, error = self._quantile(0.5)
        window = self._window(0.5)

        def middle_distance(values: FloatArray, weights: FloatArray) -> float:
            return quantiles.means_between(*sort(abs(values - median), weights), window)[0]

        width, lefts, moments = self._cells
        if self._exact:
            return middle_distance(lefts, moments[:, 0].copy())
        if not error and (self._ties[self._ties[:, 0] == median, 1] >= window[1]).any():
            return 0.0
        # Cells' means give the answer to within a width. Only the cells near it need a closer look.
        means, weights = self._means(slice(None)), moments[:, 0].copy()
        near = abs(abs(means - median) - middle_distance(means, weights)) <= 3 * width
        replaced = [self._stand_ins(cell) for cell in np.flatnonzero(near).tolist()]
        result = middle_distance(
            np.concatenate([means[~near], *(values for values, _, _ in replaced)]),
            np.concatenate([weights[~near], *(shares for _, shares, _ in replaced)]),
        )
        error += max((error for _, _, error in replaced), default=0.0)
        self._check_resolved("the median absolute deviation", result, error)
        return result

    def _check_resolved(self, what: str, spread: float, error: float) -> None:
        if error > _TOLERANCE * spread:
            finer = min(spread or math.inf, self._cells.width) * _TOLERANCE
            raise self._too_coarse(what, width_at_most(max(finer, spread * _TOLERANCE / 2)))

    def _quantile(self, p: float) -> tuple[float, float]:
        """The quantile, and about how far off it may be."""
        return self._mean_between(*self._window(p))

    def _window(self, p: float) -> tuple[float, float]:
        return quantiles.window(p, self._tops[-1], self.effective_n)

    def _cells_between(self, start: float, end: float) -> tuple[int, int]:
        """The first and the last cell that hold this stretch of cumulative weight."""
        borders = self._tops[1:-1]
        first = int(borders.searchsorted(start, "right"))
        return first, max(first, int(borders.searchsorted(end)))

    def sharpened(
        self, probabilities: Sequence[float], reread: "Callable[[FloatArray], Snapshot]"
    ) -> list[float]:
        """Quantiles from a closer look at their cells.

        `reread` gets rows of (left, right), and sketches just the values in those intervals.
        """
        (width, lefts, moments), windows = self._cells, list(map(self._window, probabilities))
        if not any(self._mean_between(*window)[1] for window in windows):
            return self.quantiles(*probabilities)
        places = np.array([self._cells_between(*window) for window in windows])
        skipped = moments[:, 0].copy()
        for first, last in places:
            skipped[first : last + 1] = 0
        rights = np.maximum(lefts + width, np.nextafter(lefts, math.inf))
        closer = reread(np.column_stack([lefts[places[:, 0]], rights[places[:, 1]]]))
        offsets = skipped.cumsum()[places[:, 0]]
        return [
            closer._mean_between(start - offset, end - offset)[0]
            for (start, end), offset in zip(windows, offsets, strict=True)
        ]

    def _mean_between(self, start: float, end: float) -> tuple[float, float]:
        (first, last), lefts = self._cells_between(start, end), self._cells.lefts
        start, end = start - self._tops[first], end - self._tops[first]
        weights = self._cells.moments[first : last + 1, 0]
        if self._exact:
            return quantiles.means_between(lefts[first : last + 1], weights, (start, end))[0], 0.0
        for value, weight in self._ties_in(first).tolist():
            if weights[0] - weight <= start and end <= weight:  # Wherever the others lie.
                return value, 0.0
        values, shares, error = self._stand_ins(first)
        if last > first:
            upper_values, upper_shares, upper_error = self._stand_ins(last)
            values = np.concatenate([values, self._means(slice(first + 1, last)), upper_values])
            shares = np.concatenate([shares, weights[1:-1], upper_shares])
            error = max(error, upper_error)
        return quantiles.means_between(values, shares, (start, end))[0], error

    def _means(self, which: slice) -> FloatArray:
        width, lefts, moments = self._cells
        return lefts[which] + (moments[which, 1] / moments[which, 0] + 0.5) * width

    def _ties_in(self, cell: int) -> FloatArray:
        return self._ties[self._cell_of(self._ties[:, 0]) == cell]  # type: ignore[no-any-return]

    def _cell_of(self, values: FloatArray) -> np.ndarray:
        return self._cells.lefts.searchsorted(values, "right") - 1

    def _stand_ins(self, cell: int) -> tuple[FloatArray, FloatArray, float]:
        """Sorted values and weights to stand in for a cell's, and about how far off they may be."""
        width, left, moments = self._cells.width, self._cells.lefts[cell], self._cells.moments[cell]
        mass, ends = moments[0], (self.summary.low, self.summary.high)
        offsets, shares = (a[0] for a in two_points(Cells(1.0, np.array([-0.5]), moments[None])))
        if abs(shares @ offsets**4 - moments[4]) < 1e-9 * mass:  # It has one or two values.
            return (left + (offsets + 0.5) * width).clip(*ends), shares, width / 100
        ties = self._ties_in(cell)
        low, high = max(left, ends[0]), min(left + width, ends[1])
        rest = np.full(_EVEN.size, max(mass - ties[:, 1].sum(), 0) / _EVEN.size)
        values = np.concatenate([low + _EVEN * (high - low), ties[:, 0]])
        order = values.argsort()
        # Values that are evenly spread have a mean offset of 0, and a mean square of 1/12.
        unevenness = 2 * abs(moments[1] / mass) + 6 * abs(moments[2] / mass - 1 / 12)
        error = width * min(1, unevenness + 1 / _EVEN.size)
        return values[order], np.concatenate([rest, ties[:, 1]])[order], error

    def tally(self, bins: Bins) -> Tally:
        if self._exact:
            return self._exact.tally(bins)._replace(rows=self.summary.rows)
        width, lefts, moments = self._cells
        # Ties go to their bins exactly. The rest of a cell first goes to its lowest possible bin.
        rest = moments[:, 0].copy()
        np.subtract.at(rest, self._cell_of(self._ties[:, 0]), self._ties[:, 1])
        rest, lows = rest.clip(0), np.maximum(lefts, self.summary.low)
        places, weights = np.r_[lows, self._ties[:, 0]], np.r_[rest, self._ties[:, 1]]
        slots = Rows(places, weights).tally(bins).slots

        # Each cut inside a cell then moves the part of it that lies above into the next slot.
        cuts = bins.cuts[:-1]
        cell = self._cell_of(cuts).clip(0)
        low, high = lows[cell], np.minimum(lefts[cell] + width, self.summary.high)
        inside = (low < cuts) & (cuts <= high) & (cuts < lefts[cell] + width)
        above = np.divide(high - cuts, high - low, out=np.zeros(cuts.size), where=inside)
        moved = above * rest[cell]
        if self.counted or not self.weighted:
            moved = moved.round()
        slots[:-1] -= moved
        slots[1:] += moved
        errors = np.r_[0, np.maximum(moved, rest[cell] - moved) * inside, 0]
        return Tally(slots.clip(0), self.summary.rows, float((errors[:-1] + errors[1:]).max()))
