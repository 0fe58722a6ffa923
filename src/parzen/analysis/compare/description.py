"""The sample in a few figures: its moments, its peaks and piles, and its extremes with dates."""

import math

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.analysis.compare.history import History
from parzen.analysis.compare.records import Description
from parzen.data.dates import spell_date
from parzen.data.frames import own_dates
from parzen.distribution.contract import Distribution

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
        piles={value: share for value, share in estimate.atoms.items() if share >= _LEAST_PILE},
        step=step,
        **_dates(x, summary.low, summary.high),
    )


def _peaks(estimate: Distribution, n: float) -> tuple[float, ...]:
    """Broad peaks with a dip between them, or small ones with a wide gap between them.

    Neither counts the spikes at round numbers. A peak must also stand on five values. Two that
    hug a pile are one peak with its top missing, as when small price moves round to zero.
    """
    quantiles = np.setdiff1d(estimate.ppf(np.linspace(0.005, 0.995, _CELLS)), [*estimate.atoms])
    least = _CELLS * max(0.02, 5 / n)
    spread = float(np.ptp(estimate.ppf([0.25, 0.75])))
    broad, small = _tops(quantiles, 5, 0.75, 0, least), _tops(quantiles, 1, 0.4, spread, least)
    peaks = max(broad, small, key=len)
    if len(peaks) == 2 and peaks[1] - peaks[0] < spread:
        return next(((at,) for at in estimate.atoms if peaks[0] < at < peaks[1]), peaks)
    return peaks


def _tops(
    quantiles: FloatArray, half: int, depth: float, width: float, least: float
) -> tuple[float, ...]:
    """The peaks, of over `least` cells, of the mean density in windows of 2 × `half` cells.

    Between two, it must dip to a share `depth` of the lower, in a window wider than `width`.
    """
    middles, heights = quantiles[half:-half], 1 / (quantiles[2 * half :] - quantiles[: -2 * half])

    def reach(path: FloatArray) -> float:
        """The cells down to the dip before higher ground, or −∞ if that dip is too shallow."""
        if not (higher := np.flatnonzero(path > path[0])).size:
            return path.size
        dip = int(path[: higher[0]].argmin())
        return dip if path[dip] < depth * path[0] and path[dip] * width < 1 else -math.inf

    padded = np.r_[-1, heights, -1]
    tops = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    return tuple(
        middles.item(i) for i in tops if reach(heights[i:]) + reach(heights[i::-1]) > least
    )


def _dates(x: object, lowest: float, highest: float) -> dict[str, str]:
    try:
        dates = own_dates(x).clock
    except ValueError:  # No figure depends on the dates, so unreadable ones are only left unsaid.
        dates = None
    if dates is None:
        return {}
    found, values = {"first_date": dates.min(), "last_date": dates.max()}, np.asarray(x)
    for name, extreme in ("lowest_date", lowest), ("highest_date", highest):
        if (days := dates[values == extreme]).size == 1:
            found[name] = days[0]
    return {name: spell_date(date, among=dates) for name, date in found.items()}
