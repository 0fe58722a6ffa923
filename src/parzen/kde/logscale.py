"""The estimate that a log axis shows.

No one bandwidth suits values that span powers of ten: on a log axis it smears the small ones and
makes a comb of the large ones. So such a picture smooths the logarithms afresh. An estimate's cells
cannot tell its small values apart, so for this it keeps some of the values themselves.
"""

from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

import numpy as np

from parzen._engine.quantiles import subsample
from parzen._engine.sorting import sort
from parzen._utils.typedefs import Block, FloatArray
from parzen.distribution.contract import Distribution
from parzen.kde.recipe import Recipe
from parzen.kde.transformed import TRANSFORMS
from parzen.plot.views import sample_quantiles
from parzen.sample import Rows, Sample, as_sample
from parzen.sample.domain import Circle, Domain
from parzen.sample.rounding import rounding

Result = TypeVar("Result")

MOST_ROWS = 1 << 15  # With more, the picture would look the same.
_LEAST_RATIO = 10  # Of the highest value to the lowest. Below it, the two scales smooth alike.


class LogScale(Generic[Result]):
    """What it takes to make an estimate again, on the log scale."""

    def __init__(
        self, sample: Sample, recipe: Recipe, estimate: Callable[[Sample, Recipe], Result]
    ) -> None:
        self._recipe, self._estimate = recipe, estimate
        self._n, self._weighting = sample.n, sample.weighting
        self._kept = _some_rows(sample) if isinstance(sample, Rows) else None
        self.complete = sample.summary.rows <= MOST_ROWS

    def rows(self) -> tuple[FloatArray, FloatArray] | None:
        """The values that were kept, in order, and their shares. A sketch has none to keep."""
        if self._kept is None:
            return None
        values, weights = sort(*self._kept)
        weights = np.ones(values.size) if weights is None else weights
        return values, weights / weights.sum()

    def smoothed(self, plain: Distribution) -> tuple[Result, float] | None:
        """The estimate of the positive values, and their share; None if they are all equal."""
        count = min(self._n, MOST_ROWS)
        even = (np.arange(count) + 0.5) / count
        values, shares = self.rows() or (plain._ppf(even), np.full(count, 1 / count))
        if self._weighting == "counts":
            values, shares = sample_quantiles(values, shares, even), np.full(count, 1 / count)
        values, shares = values[values > 0], shares[values > 0]
        if not values.size or values[0] == values[-1]:
            return None
        values = _unrounded(values).clip(max=plain.support()[1])
        sample = as_sample(values, shares if self._weighting == "weights" else None)
        return self._estimate(sample, self._recipe), float(shares.sum())


def log_scale(
    sample: Sample, recipe: Recipe, domain: Domain, estimate: Callable[[Sample, Recipe], Result]
) -> LogScale[Result] | None:
    """None if a log axis can show the estimate as it is, or must, as its bandwidth was given."""
    low, high = sample.extremes
    by_rule = recipe.h is None and isinstance(recipe.bw, str | None)
    if recipe.transform or isinstance(domain, Circle) or not 0 <= _LEAST_RATIO * low < high:
        return None
    logs = recipe._replace(bw=None, transform=TRANSFORMS["log"], domain=domain)
    return LogScale(sample, logs, estimate) if by_rule else None


def _some_rows(rows: Rows) -> Block:
    """A copy of the rows, or of a selection from them with the two extremes."""
    if rows.size <= MOST_ROWS:
        return rows.values.copy(), None if rows.weights is None else rows.weights.copy()
    values, weights = rows.read((_places() * rows.size).astype(np.intp))
    return np.concatenate([rows.extremes, values[2:]]), weights


@cache
def _places() -> FloatArray:
    """Which rows to keep, as shares of the way through."""
    return subsample(2**40, MOST_ROWS) / 2**40


def _unrounded(values: FloatArray) -> FloatArray:
    """Spread sorted values evenly over their step of rounding, which no rule sees in the logs."""
    if (rounded := rounding(as_sample(values))) is None:
        return values
    _, first, which, ties = np.unique_all(values)
    along = (np.arange(values.size) - first[which] + 0.5) / ties[which]
    return np.asarray(values + np.minimum(rounded.step, values) * (along - 0.5))
