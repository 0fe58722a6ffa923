"""The sample in a few figures: its moments, its peaks and piles, and its extremes with dates."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from parzen.analysis.compare.records import Description
from parzen.data.series import _spell as spell_date
from parzen.sample.rounding import has_ties, piles

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.analysis.compare.history import History
    from parzen.distribution.contract import Distribution

_DIP = 0.8  # Two peaks are distinct if the density between them falls below this share of both.
_LEAST_PILE = 0.05
_CELLS = 100


def describe(
    x: object, history: History, estimate: Distribution, step: float | None
) -> Description:
    sample = history.sample
    summary = sample.summary

    def moment(power: int) -> float:
        if not summary.spread:
            return math.nan
        return history.mean_of(lambda values: ((values - summary.mean) / summary.spread) ** power)

    found = piles(history.given) if has_ties(history.given) else {}
    lower, median, upper = sample.quantiles(0.25, 0.5, 0.75)
    return Description(
        mean=summary.mean,
        sd=sample.sd,
        skewness=moment(3),
        kurtosis=moment(4) - 3,
        lowest=summary.low,
        lower_quartile=lower,
        median=median,
        upper_quartile=upper,
        highest=summary.high,
        peaks=_peaks(estimate, history.total),
        piles={value: share for value, share in found.items() if share >= _LEAST_PILE},
        step=step,
        **_dates(x, summary.low, summary.high),
    )


def _peaks(estimate: Distribution, n: float) -> tuple[float, ...]:
    """The clear peaks of the density, of which each holds 3 % of the mass and five values."""
    edges = np.unique(estimate.ppf(np.linspace(0.005, 0.995, _CELLS)))
    middles = (edges[1:] + edges[:-1]) / 2
    heights = estimate.pdf(middles)

    def reach(path: FloatArray) -> float:
        """The cells down to the dip before higher ground, or −∞ if that dip is too shallow."""
        if not (higher := np.flatnonzero(path > path[0])).size:
            return path.size
        dip = int(path[: higher[0]].argmin())
        return dip if path[dip] < _DIP * path[0] else -math.inf

    padded = np.r_[-1, heights, -1]
    tops = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    least = _CELLS * max(0.03, 5 / n)
    return tuple(
        middles.item(i) for i in tops if reach(heights[i:]) + reach(heights[i::-1]) > least
    )


def _dates(x: object, lowest: float, highest: float) -> dict[str, str]:
    if (dates := getattr(x, "dates", None)) is None:
        return {}
    values = np.asarray(x)
    found = dates.min(), dates.max(), *(dates[(values == v).argmax()] for v in (lowest, highest))
    names = "first_date", "last_date", "lowest_date", "highest_date"
    return dict(zip(names, map(spell_date, found), strict=True))
