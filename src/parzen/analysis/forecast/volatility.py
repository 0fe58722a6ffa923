"""The volatility filter: a fitted blend of moving averages of past returns.

    variance = w₀ + w₁·a₁² + ... + w₅·a₅²,

in units of the window's mean absolute return. Each a is an exponential average: of losses (a fast
and a slow one), of absolute returns (likewise), and of the returns themselves, which is a trend.
Averaging sizes rather than squares keeps one wild day from ruling the next few months.

The averages' rates are fixed, so a fit needs one pass of recursions, and after that only sums.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen._engine.jit import compiled, compiled_sum, helper
from parzen._engine.simd import read_only
from parzen._utils.typedefs import FloatArray

Averages = tuple[float, float, float, float, float]

# These were chosen on the tuning series that docs/forecast.md lists.
RATES = (0.3, 0.07, 0.15, 0.02, 0.03)  # The share that the newest return has in each average.
USUAL_WEIGHTS = (0.26, 0.10, 0.23, 0.15, 0.26, 0.05)  # The mode of each weight's gamma prior.
PRIOR_STRENGTH = 10.0  # The prior's rate. It also keeps every weight above zero.
DF = 8.0  # Of the t likelihood that fits the weights. The forecast's shape does not use it.

LARGEST_SHOCK = 15.0  # In scales. That of 19 October 1987 was 9.7.
LONGEST_PAUSE = 3  # More zero returns in a row than this mean that trading has stopped.
_NOISE = 1e-7  # A return this far below the mean size is a stale price's rounding, and so zero.
_WARM_UP = 50  # The averages start from the mean of this many returns.
_TREND_GAIN = math.sqrt(2 / RATES[4] - 1)  # Gives the trend the spread of a single return.
_TERMS = len(USUAL_WEIGHTS)


class Filter(NamedTuple):
    """The filter, fitted to the trading days of one window."""

    residuals: FloatArray  # The standardised returns: each over its own day's scale.
    scales: FloatArray  # Of each day and then of the next, in multiples of `unit`.
    unit: float
    weights: FloatArray
    averages: Averages  # After the last day.


@compiled
def trading_days(returns: FloatArray) -> NDArray[np.bool_]:
    """Mark all days but those deep in a run of zeros, which would drain the averages."""
    trading, zeros, noise = np.empty(returns.size, np.bool_), 0, _NOISE * _mean_size(returns)
    for i in range(returns.size):
        zeros = zeros + 1 if abs(returns[i]) <= noise else 0
        trading[i] = zeros <= LONGEST_PAUSE
    return trading


@compiled
def fit_filter(returns: FloatArray) -> Filter:
    """Fit the filter to finite returns, oldest first, that are not all zero."""
    trading, x, size = trading_days(returns), np.empty(returns.size), 0
    for i in range(returns.size):
        x[size] = returns[i]
        size += trading[i]
    x = x[:size]
    unit = _mean_size(read_only(x))
    for i in range(size):
        x[i] /= unit
    start = _mean_size(read_only(x[:_WARM_UP]))

    terms, averages = np.empty((_TERMS, size + 1)), (start, start, start, start, 0.0)
    for i in range(size + 1):
        terms[0, i] = 1.0
        for k in range(_TERMS - 1):
            terms[k + 1, i] = averages[k] ** 2
        if i < size:
            averages = _updated(averages, x[i])

    weights, scales = _fit_weights(terms, x), np.empty(size + 1)
    for i in range(size + 1):
        scales[i] = math.sqrt(_variance(terms, weights, i))
    # A jump out of calm is many scales long. Times the scale that it has just raised, it would
    # count twice, so it may reach only as far as the largest return, or as LARGEST_SHOCK.
    limit = LARGEST_SHOCK
    for i in range(size):
        limit = max(limit, abs(x[i]) / scales[size])
    for i in range(size):
        x[i] = max(-limit, min(x[i] / scales[i], limit))
    return Filter(x, scales, unit, weights, averages)


@compiled_sum
def _mean_size(x: FloatArray) -> float:
    total = 0.0
    for i in range(x.size):
        total += abs(x[i])
    return total / x.size


@helper
def _updated(averages: Averages, x: float) -> Averages:
    loss = abs(x) - x  # Twice the loss, so that its mean is that of abs(x).
    return (
        (1 - RATES[0]) * averages[0] + RATES[0] * loss,
        (1 - RATES[1]) * averages[1] + RATES[1] * loss,
        (1 - RATES[2]) * averages[2] + RATES[2] * abs(x),
        (1 - RATES[3]) * averages[3] + RATES[3] * abs(x),
        (1 - RATES[4]) * averages[4] + RATES[4] * _TREND_GAIN * x,
    )


@helper
def _variance(terms: FloatArray, weights: FloatArray, day: int) -> float:
    variance = 0.0
    for k in range(_TERMS):
        variance += weights[k] * terms[k, day]
    return variance


@compiled_sum
def _fit_weights(terms: FloatArray, x: FloatArray) -> FloatArray:
    """Maximise the t likelihood times the prior, by Fisher scoring."""
    weights, step = np.empty(_TERMS), np.empty(_TERMS)
    gradient, information = np.empty(_TERMS), np.empty((_TERMS, _TERMS))
    slopes, precisions = np.empty(x.size), np.empty(x.size)
    for k in range(_TERMS):
        weights[k], step[k] = USUAL_WEIGHTS[k], 0.0
    damping, gain = 1.0, 0.0
    for _ in range(100):
        for i in range(x.size):
            variance, square = _variance(terms, weights, i), x[i] ** 2
            inverse = 1 / (variance * (DF * variance + square))  # One division serves both.
            slopes[i] = DF / 2 * (square - variance) * inverse
            precisions[i] = DF / (2 * DF + 6) * ((DF * variance + square) * inverse) ** 2
        onward = 0.0
        for k in range(_TERMS):
            total = 0.0
            for i in range(x.size):
                total += terms[k, i] * slopes[i]
            gradient[k] = total + PRIOR_STRENGTH * (USUAL_WEIGHTS[k] / weights[k] - 1)
            onward += gradient[k] * step[k]
            step[k] = gradient[k]
            for j in range(k + 1):
                total = 0.0
                for i in range(x.size):
                    total += terms[k, i] * terms[j, i] * precisions[i]
                information[k, j] = information[j, k] = total
            information[k, k] += PRIOR_STRENGTH * USUAL_WEIGHTS[k] / weights[k] ** 2
        if onward < -0.7 * gain:  # The last step went far past the top, as outliers can cause.
            damping /= 2

        _solve(information, step)
        length, gain = damping, 0.0
        for k in range(_TERMS):
            gain += gradient[k] * step[k]
            if length * step[k] < -0.7 * weights[k]:
                length = -0.7 * weights[k] / step[k]
        for k in range(_TERMS):
            weights[k] += length * step[k]
        if gain < 1e-3:  # In log-likelihood: the step was 0.03 standard errors long.
            break
    return weights


@helper
def _solve(matrix: FloatArray, out: FloatArray) -> None:
    """Solve a positive definite system in place. Numba's solver would load SciPy."""
    for k in range(_TERMS):
        for row in range(_TERMS):
            if row != k:
                factor = matrix[row, k] / matrix[k, k]
                out[row] -= factor * out[k]
                for column in range(_TERMS):
                    matrix[row, column] -= factor * matrix[k, column]
    for k in range(_TERMS):
        out[k] /= matrix[k, k]


def simulate(
    fitted: Filter, shocks: FloatArray, horizon: int, rng: np.random.Generator
) -> FloatArray:
    """The sum of the next `horizon` returns, in the filter's unit, on a path for each shock.

    The shocks are standardised returns in random order. Each day deals all of them out to the
    paths, from a new place, so that no day's draw is luckier than another's.
    """
    averages = np.repeat(np.array(fitted.averages)[:, None], shocks.size, axis=1)
    # Left in the shocks, the drift would grow with the volatility: a crash would promise a boom.
    drift, shocks = float(np.mean(fitted.residuals * fitted.scales[:-1])), shocks - shocks.mean()
    totals = np.zeros(shocks.size)
    for place in rng.choice(shocks.size, horizon, replace=False):
        _advance(averages, fitted.weights, drift, np.roll(shocks, place), totals)
    return totals


@compiled
def _advance(
    averages: FloatArray, weights: FloatArray, drift: float, shocks: FloatArray, totals: FloatArray
) -> None:
    # Rows and weights by name, so that the loop runs in vector lanes.
    a, b, c, d, e = averages[0], averages[1], averages[2], averages[3], averages[4]
    w, wa, wb, wc, wd, we = weights
    for i in range(shocks.size):
        variance = w + wa * a[i] ** 2 + wb * b[i] ** 2 + wc * c[i] ** 2 + wd * d[i] ** 2
        x = drift + math.sqrt(variance + we * e[i] ** 2) * shocks[i]
        totals[i] += x
        a[i], b[i], c[i], d[i], e[i] = _updated((a[i], b[i], c[i], d[i], e[i]), x)
