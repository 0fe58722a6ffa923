"""Confidence bands for the smoothed density: what the estimate would be with endless data.

An estimate is a weighted count of nearby observations, and in the tails that count is small. So
the limits come from gamma distributions, as for a Poisson count, and not from a normal.

Fay, M. P. and Feuer, E. J. (1997). Confidence intervals for directly standardized rates: a method
based on the gamma distribution. Statistics in Medicine 16, 791–801.
"""

from collections.abc import Iterator

import numpy as np

from parzen._utils.threads import blocks
from parzen._utils.typedefs import FloatArray
from parzen.kde.influence import Influence


def _terms(influence: Influence) -> Iterator[tuple[slice, slice, FloatArray]]:
    """Blocks of points, the places they reach, and their heights over the largest possible."""
    unit = _unit(influence)
    for part in blocks(slice(0, influence.points.positions.size), 128):
        near, heights = influence.of(part)
        yield part, near, heights / unit[near]


def _unit(influence: Influence) -> FloatArray:
    """Working in this unit keeps squares in range, whatever the data's units."""
    return np.where(influence.largest > 0, influence.largest, 1.0)


def _mean_and_variance(influence: Influence) -> tuple[FloatArray, FloatArray]:
    """The estimate, Σ wᵢKᵢ, and its variance, Σ wᵢ²(Kᵢ − mean)²."""
    _, shares, squares = influence.points
    mean, first, second = np.zeros((3, influence.largest.size))
    for part, near, heights in _terms(influence):
        mean[near] += shares[part] @ heights
        first[near] += squares[part] @ heights
        second[near] += squares[part] @ (heights * heights)
    return mean, np.maximum(second - 2 * mean * first + mean * mean * squares.sum(), 0)


def standard_error(influence: Influence) -> FloatArray:
    return np.sqrt(_mean_and_variance(influence)[1]) * _unit(influence)


def simultaneous_tail(
    influence: Influence, level: float, resamples: int, rng: np.random.Generator
) -> float:
    """The tail probability at each point that keeps all points covered together at `level`.

    Each resample gives the points random normal weights (a multiplier bootstrap) and notes the
    largest standardised change in the estimate.
    """
    from scipy.special import ndtr

    mean, variance = _mean_and_variance(influence)
    sizes = np.sqrt(influence.points.squares)
    changes, totals = np.zeros((resamples, mean.size)), np.zeros((resamples, 1))
    for part, near, heights in _terms(influence):
        noise = rng.standard_normal((resamples, len(heights))) * sizes[part]
        changes[:, near] += noise @ heights
        totals[:, 0] += noise.sum(axis=1)
    changes -= totals * mean
    changes /= np.sqrt(np.where(variance > 0, variance, np.inf))
    critical = np.quantile(np.abs(changes, out=changes).max(axis=1, initial=0), level)
    return min(float(ndtr(-critical)), (1 - level) / 2)


def limits(
    influence: Influence, estimate: FloatArray, tail: float
) -> tuple[FloatArray, FloatArray]:
    """Lower and upper limits that each miss with probability `tail`."""
    from scipy.special import gammainccinv, gammaincinv

    unit, inside = _unit(influence), influence.largest > 0
    mean, variance = estimate / unit, _mean_and_variance(influence)[1]
    one_more = influence.points.squares.sum()  # The weight of one observation.
    with np.errstate(all="ignore"):
        lower = variance / mean * gammaincinv(mean * mean / variance, tail)
        # The upper limit allows for an observation that might have fallen right here. Half of
        # one, as in Jeffreys's interval, keeps the coverage near its level at counts of 30.
        mean, variance = mean + one_more / 2, variance + one_more**2 / 2
        upper = variance / mean * gammainccinv(mean * mean / variance, tail)
    return np.minimum(np.nan_to_num(lower) * unit, estimate), np.maximum(
        upper * unit * inside, estimate
    )
