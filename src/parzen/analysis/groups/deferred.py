"""Thousands of groups, with no Python object for one until it is asked for."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import TypeVar, cast

import numpy as np

from parzen._engine import segments
from parzen._engine.jit import frozen
from parzen._utils import checks
from parzen._utils.threads import THREADED, current_limit, limited, map_spans
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.analysis.groups.each import estimate_each
from parzen.data.groups import Grouped
from parzen.kde.density import Density
from parzen.kde.layers import estimate
from parzen.kde.recipe import Recipe
from parzen.kde.rules.thumb import FACTORS, by_thumb
from parzen.sample import Sample
from parzen.sample.base import NOISE
from parzen.sample.domain import LINE

Value = TypeVar("Value")


class Deferred(Mapping[Hashable, Value]):
    """Each label's value is made from its group's number, on first use."""

    def __init__(self, numbers: Mapping[Hashable, int], make: Callable[[int], Value]) -> None:
        self.numbers, self._make, self._workers = numbers, make, current_limit()
        self._made: dict[Hashable, Value] = {}

    def __getitem__(self, label: Hashable) -> Value:
        if label not in self._made:
            with limited(self._workers):
                return self._made.setdefault(label, self._make(self.numbers[label]))
        return self._made[label]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)


def is_plain(recipe: Recipe) -> bool:
    """Whether each estimate is a Gaussian sum on the line, with a bandwidth from a formula."""
    by_formula = recipe.bw in FACTORS or isinstance(recipe.bw or recipe.h, float)
    return by_formula and recipe.domain in (None, LINE) and not recipe.needs_rows


class PlainDensities(Deferred[Density]):
    """The densities of unweighted groups by a plain recipe, whose grids come from one loop.

    A group that `estimate` might refuse, or would share among threads, is estimated at once.
    """

    def __init__(self, groups: Grouped, recipe: Recipe) -> None:
        self._groups, self._recipe = groups, recipe
        if recipe.bw not in FACTORS:
            checks.bandwidth(self._given_bandwidth)
        self._summaries = low, high, spread = segments.summaries(*self._arrays)
        self._usual = (low > -1e200) & (high < 1e200) & (spread > 1e-200)
        self._usual &= np.diff(groups.offsets) < THREADED
        numbers = dict(zip(groups.labels, range(len(groups.labels)), strict=True))
        super().__init__(numbers, partial(_estimate, groups, recipe))
        others = {groups.labels[i]: groups.sample(i) for i in np.flatnonzero(~self._usual).tolist()}
        _, self.skipped = estimate_each(others, self.__getitem__, none_will_do=self._usual.any())
        for label in self.skipped:
            del numbers[label]

    def grid(self, n: int, span: tuple[float, float] | None) -> tuple[FloatArray, FloatArray]:
        """What each density's `grid` gives, as rows."""
        (values, offsets), labels = self._arrays, self._groups.labels
        numbers = np.fromiter(self.numbers.values(), np.int64, len(self))
        usual = np.flatnonzero(self._usual[numbers])
        points, heights = np.empty((numbers.size, n)), np.empty((numbers.size, n))

        def fill(some: slice) -> list[int]:
            rows, chosen = usual[some], numbers[usual[some]]
            stretches = values, offsets[chosen], offsets[chosen + 1]
            low, high, spread = self._summaries[:, chosen]
            bw = self._bandwidths(stretches, high - low, spread)
            facts = np.empty((rows.size, 5))
            for column, fact in enumerate(
                [low, high, bw, *(span or (low - 3 * bw, high + 3 * bw))]
            ):
                facts[:, column] = fact
            return segments.gaussian_grids(*stretches, facts, rows, points, heights).tolist()  # type: ignore[no-any-return]

        work = values.size // max(usual.size, 1) + 4 * n  # For each group, as if it were values.
        with limited(self._workers):
            left = map_spans(fill, usual.size, least=THREADED // 2 // work + 1)
        for row in [*np.flatnonzero(~self._usual[numbers]), *(r for rows in left for r in rows)]:
            points[row], heights[row] = self[labels[numbers[row]]].grid(n, range=span)
        return points, heights

    def _bandwidths(
        self, stretches: tuple[FloatArray, IntArray, IntArray], span: FloatArray, spread: FloatArray
    ) -> FloatArray:
        """NaN where the quartiles may differ by rounding noise alone, which `Sample` looks into."""
        if self._recipe.bw not in FACTORS:
            return np.full(span.size, self._given_bandwidth)
        iqr, n = segments.quartile_ranges(*stretches), 1.0 * (stretches[2] - stretches[1])
        bw = by_thumb(str(self._recipe.bw), iqr, spread * np.sqrt(n / (n - 1)), n)
        return np.where((iqr > 0) & (iqr < NOISE * span), np.nan, bw * self._recipe.adjust)

    @property
    def _given_bandwidth(self) -> float:
        return checks.number(self._recipe.bw or self._recipe.h, "bw") * self._recipe.adjust

    @property
    def _arrays(self) -> tuple[FloatArray, IntArray]:
        return frozen(self._groups.values), self._groups.offsets


def _estimate(groups: Grouped, recipe: Recipe, number: int) -> Density:
    return estimate(cast("Sample", groups.sample(number)), recipe)
