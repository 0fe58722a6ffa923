"""Each method's figures for every day, from the window of returns that ends the day before.

They are arrays of losses with three axes: value at risk or expected shortfall, level, and day.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from parzen._engine.jit import compiled, frozen
from parzen._engine.thumb import by_thumb
from parzen._utils.threads import blocks, map_threads
from parzen._utils.typedefs import FloatArray
from parzen.analysis.compare.history import History
from parzen.analysis.forecast.bumps import bumps, cdf_and_pdf, quantile, sinh_tail_mean, tail_mean
from parzen.analysis.forecast.volatility import fit_filter
from parzen.estimate.fit import fit
from parzen.kde.rules.thumb import FACTORS
from parzen.models.bells import Normal
from parzen.sample import Rows

T_REFIT = 20  # Days between two fits of the t, each of which costs as much as several forecasts.
_BLOCK_VALUES = 1 << 17  # The windows of one block of days hold this many values in all.


def forecasts(
    returns: FloatArray, window: int, levels: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The figures of `forecast`, refitted each day, and its cdf at each day's return."""
    shares = frozen(1 - levels)
    figures = _by_block(lambda part: _forecasts(frozen(part), window, shares), returns, window)
    return figures[:-1].reshape(2, levels.size, -1), figures[-1]


@compiled
def _forecasts(returns: FloatArray, window: int, shares: FloatArray) -> FloatArray:
    figures = np.empty((2 * shares.size + 1, returns.size - window))
    edges = np.zeros(shares.size)  # Each day's quantiles are the next day's first guess.
    for day in range(returns.size - window):
        fitted = fit_filter(returns[day : day + window])
        scale = fitted.unit * fitted.scales[-1]
        centres, bw = bumps(fitted.residuals)
        for k in range(shares.size):
            edges[k] = quantile(centres, bw, shares[k], edges[k])
            mean = sinh_tail_mean(centres, bw, shares[k], edges[k])
            figures[k, day] = -scale * math.sinh(edges[k])
            figures[shares.size + k, day] = -scale * mean
        seen = math.asinh(returns[day + window] / scale)
        figures[-1, day] = cdf_and_pdf(centres, bw, seen)[0]
    return figures


def unfiltered(returns: FloatArray, window: int, levels: FloatArray) -> dict[str, FloatArray]:
    """The figures of the plain KDE, the window's own values, and the normal."""
    normal = Normal()
    standard = np.concatenate([normal.value_at_risk(levels), normal.expected_shortfall(levels)])
    # The share that each of the lowest values has in the historical ES is the same in any window.
    ranks = History(Rows(np.arange(float(window))))
    tails = [ranks.worst(1 - level, "lower")[1] for level in levels]

    def block(part: FloatArray) -> FloatArray:
        windows = np.sort(sliding_window_view(part[:-1], window))
        units = np.maximum(-windows[:, 0], windows[:, -1])  # So that no square overflows.
        windows /= units[:, None]
        sds, (lower, upper) = windows.std(axis=1), np.quantile(windows, [0.25, 0.75], axis=1)
        sizes = np.full(sds.size, float(window))
        bandwidths = by_thumb(FACTORS["nrd0"], upper - lower, sds / np.sqrt(1 - 1 / sizes), sizes)
        figures = (
            _kde(windows, bandwidths, frozen(1 - levels)),
            [-windows[:, shares.size - 1] for shares in tails],
            [-windows[:, : shares.size] @ shares for shares in tails],
            np.outer(standard, sds) - windows.mean(axis=1),
        )
        return np.asarray(np.vstack(figures) * units)

    figures = _by_block(block, returns, window).reshape(3, 2, levels.size, -1)
    return dict(zip(("kde", "historical", "normal"), figures, strict=True))


@compiled
def _kde(windows: FloatArray, bandwidths: FloatArray, shares: FloatArray) -> FloatArray:
    figures = np.empty((2 * shares.size, len(windows)))
    for day in range(len(windows)):
        values, bw = windows[day], bandwidths[day]
        for k in range(shares.size):
            edge = quantile(values, bw, shares[k], values[int(shares[k] * values.size)])
            figures[k, day] = -edge
            figures[shares.size + k, day] = -tail_mean(values, bw, shares[k], edge)
    return figures


def student(returns: FloatArray, window: int, levels: FloatArray) -> FloatArray:
    """The figures of the t, refitted every `T_REFIT` days."""
    days = returns.size - window
    fits = [fit(returns[day : day + window], "t") for day in range(0, days, T_REFIT)]
    figures = np.array([(t.value_at_risk(levels), t.expected_shortfall(levels)) for t in fits])
    return np.repeat(figures, T_REFIT, axis=0)[:days].transpose(1, 2, 0)


def _by_block(
    figures: Callable[[FloatArray], FloatArray], returns: FloatArray, window: int
) -> FloatArray:
    """Join the columns that `figures` gives for each block of days and the window before it."""
    days = blocks(slice(0, returns.size - window), max(_BLOCK_VALUES // window, 1))
    parts = [returns[block.start : block.stop + window] for block in days]
    return np.concatenate(map_threads(figures, parts), axis=1)
