"""The estimate that a log axis shows.

No one bandwidth suits values that span powers of ten: on a log axis it smears the small ones and
makes a comb of the large ones. So such a picture smooths the logarithms afresh. An estimate's cells
cannot tell its small values apart, so for this it keeps some of the values themselves.
"""

from collections.abc import Callable

import numpy as np

from parzen._engine.quantiles import subsample
from parzen._engine.sorting import sort
from parzen._utils.typedefs import Block, FloatArray
from parzen.kde.density import Density
from parzen.kde.recipe import Recipe
from parzen.kde.transformed import TRANSFORMS
from parzen.plot.views import sample_quantiles
from parzen.sample import Rows, Sample, as_sample
from parzen.sample.domain import Domain, Interval

Estimator = Callable[[Sample, Recipe], Density]

_MOST_ROWS = 1 << 14  # With more, the picture would look the same.
_LEAST_RATIO = 10  # Of the highest value to the lowest. Below it, the two scales smooth alike.


class LogScale:
    """What it takes to make an estimate again, on the log scale."""

    def __init__(
        self, sample: Sample, recipe: Recipe, domain: Interval, estimate: Estimator
    ) -> None:
        self._recipe, self._domain, self._estimate = recipe, domain, estimate
        self._n, self._weighting = sample.n, sample.weighting
        self._kept = _some_rows(sample, 4 * _MOST_ROWS) if isinstance(sample, Rows) else None
        self.complete = sample.summary.rows <= _MOST_ROWS

    def rows(self) -> tuple[FloatArray, FloatArray] | None:
        """The values that were kept, in order, and their shares. A sketch has none to keep."""
        if self._kept is None:
            return None
        values, weights = sort(*_some_rows(Rows(*self._kept), _MOST_ROWS))
        weights = np.ones(values.size) if weights is None else weights
        return values, weights / weights.sum()

    def smoothed(self, plain: Density) -> tuple[Density, float] | None:
        """The estimate of the positive values, and their share; None if they are all equal."""
        count = min(self._n, _MOST_ROWS)
        even = (np.arange(count) + 0.5) / count
        values, shares = self.rows() or (plain._ppf(even), np.full(count, 1 / count))
        if self._weighting == "counts":
            values, shares = sample_quantiles(values, shares, even), np.full(count, 1 / count)
        values, shares = values[values > 0], shares[values > 0]
        if not values.size or values[0] == values[-1]:
            return None
        values = _untied(values).clip(*plain.support())
        sample = as_sample(values, shares if self._weighting == "weights" else None)
        low, high = self._domain.low, self._domain.high
        bounds = Interval(low if low > 0 else -np.inf, high)
        logs = self._recipe._replace(bw=None, transform=TRANSFORMS["log"], domain=bounds)
        return self._estimate(sample, logs), float(shares.sum())


def log_scale(
    sample: Sample, recipe: Recipe, domain: Domain, estimate: Estimator
) -> LogScale | None:
    """None if a log axis can show the estimate as it is, or must, as its bandwidth was given."""
    low, high = sample.extremes
    # A few small negative values, such as refunds among sales, do not rule out a log axis.
    if not -high / 100 < low < high / _LEAST_RATIO or not isinstance(domain, Interval):
        return None
    if recipe.transform or recipe.h or not isinstance(recipe.bw, str | None):
        return None
    return LogScale(sample, recipe, domain, estimate)


def _some_rows(rows: Rows, most: int) -> Block:
    """A copy of up to `most` rows, which is quick; or else a selection, with the two extremes."""
    if rows.size <= most:
        return rows.values.copy(), None if rows.weights is None else rows.weights.copy()
    values, weights = rows.read(subsample(rows.size, _MOST_ROWS))
    return np.concatenate([rows.extremes, values[2:]]), weights


def _untied(values: FloatArray) -> FloatArray:
    """Spread ties among sorted values evenly, halfway to their neighbours unless those are far.

    A rule cannot see rounding in logarithms, and would give each rounded value a peak.
    """
    distinct, first, which, ties = np.unique_all(values)
    gaps = np.diff(distinct)
    usual = np.maximum(np.median(gaps), distinct[:-1] / 20)  # Large values are rounded coarsely.
    halves = np.pad(np.minimum(gaps / 2, usual), 1, "edge")
    halves[0] = min(halves[0], distinct[0] / 2)
    along = (np.arange(values.size) - first[which] + 0.5) / ties[which]
    shifts = along * halves[which + 1] - (1 - along) * halves[which]
    return np.where(ties[which] > 1, values + shifts, values)
