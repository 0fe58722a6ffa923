"""Points at which a table shows the shape of one or several distributions."""

from collections.abc import Sequence

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.distribution.contract import Distribution

_MOST_CONSULTED = 32
_ROUNDS = 32


def resolved(
    points: FloatArray, heights: FloatArray, distributions: Sequence[Distribution]
) -> tuple[FloatArray, FloatArray]:
    """An even grid with a row of heights for each distribution, unless it steps over a peak.

    Then most of the points move to where the probability is.
    """
    masses = np.array([1 - sum(each.atoms.values()) for each in distributions])
    misses = np.nan_to_num(np.abs(np.trapezoid(heights, points) - masses), nan=1)
    if misses.max() < 0.01 or points.size < 16:
        return points, heights
    worst = np.argsort(-misses)[: min(_MOST_CONSULTED, points.size // 16)]
    consulted, most = [distributions[i] for i in worst], points.size
    even = np.linspace(points[0], points[-1], most // 4)
    # Even in log odds, so that the tails get points too.
    odds = np.linspace(-9, 9, most // 4 // worst.size)
    quantiles = [each.ppf(1 / (1 + np.exp(odds))) for each in consulted]
    points = np.unique(np.concatenate([even, *quantiles]).clip(even[0], even[-1]))
    for rounds in range(_ROUNDS, 0, -1):  # Split where a straight line most misses the mass.
        errors = np.sum([_missed(each, points) for each in consulted], axis=0)
        split = np.argsort(-errors)[: min(-(-(most - points.size) // rounds), errors.size)]
        points = np.union1d(points, points[split] / 2 + points[split + 1] / 2)
    return points, np.array([each.pdf(points) for each in distributions])


def _missed(distribution: Distribution, points: FloatArray) -> FloatArray:
    heights = distribution.pdf(points)
    areas = (heights[1:] + heights[:-1]) / 2 * np.diff(points)
    return np.abs(areas - np.diff(distribution.cdf(points)))
