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
from parzen.kde.rules.thumb import FACTORS
from parzen.sample import Sample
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
        self._groups = groups
        self._factor, self._size = FACTORS.get(str(recipe.bw), 0.0), recipe.adjust
        if not self._factor:
            self._size *= checks.number(recipe.bw or recipe.h, "bw")
            checks.bandwidth(self._size)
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
        given, labels = (*self._arrays, self._summaries), self._groups.labels
        numbers = np.fromiter(self.numbers.values(), np.int64, len(self))
        chosen = np.where(self._usual[numbers], numbers, -1)
        points, heights = np.empty((numbers.size, n)), np.empty((numbers.size, n))
        rule = self._factor, self._size, span or (np.nan, np.nan)

        def fill(rows: slice) -> None:
            segments.gaussian_grids(*given, chosen[rows], *rule, points[rows], heights[rows])

        # The work for each group, as if it were values.
        work = self._groups.values.size // numbers.size + 4 * n
        with limited(self._workers):
            map_spans(fill, numbers.size, least=THREADED // 2 // work + 1)
        for row in np.flatnonzero(np.isnan(heights[:, 0])):
            points[row], heights[row] = self[labels[numbers[row]]].grid(n, range=span)
        return points, heights

    @property
    def _arrays(self) -> tuple[FloatArray, IntArray]:
        return frozen(self._groups.values), self._groups.offsets


def _estimate(groups: Grouped, recipe: Recipe, number: int) -> Density:
    return estimate(cast("Sample", groups.sample(number)), recipe)
