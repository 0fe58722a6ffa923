"""Sums of Gaussians that each have their own standard deviation."""

import math

import numpy as np

from parzen.engine.gauss import INVERSE_FACTORIALS, PEAK
from parzen.engine.jit import compiled, compiled_sum
from parzen.engine.panels import TERMS
from parzen.typedefs import FloatArray, IntArray


@compiled_sum
def expand(
    panels: FloatArray,
    width: float,
    starts: IntArray,
    stops: IntArray,
    means: FloatArray,
    sds: FloatArray,
    shares: FloatArray,
    order: int,
    rows: FloatArray,
    below: IntArray,
) -> None:
    """Taylor coefficients, for offsets in panel widths, from components `starts` to `stops`.

    Order 0 expands width·pdf. Order −1 expands the cdf, less the share of the components that lie
    below the panel's centre, which `below` counts.
    """
    u, step = np.empty(means.size), np.empty(means.size)
    previous, current = np.empty(means.size), np.empty(means.size)
    for panel in range(panels.size):
        start, count, tails = starts[panel], stops[panel] - starts[panel], 0.0
        near_means, near_sds, near_shares = means[start:], sds[start:], shares[start:]
        for j in range(count):
            step[j] = width / near_sds[j]
            u[j] = max(min(((panels[panel] - near_means[j]) / width + 0.5) * step[j], 20.0), -20.0)
            previous[j], current[j] = 0.0, near_shares[j] * step[j] * PEAK * _bell(u[j])
        below[panel] = start
        if order < 0:
            for j in range(count):
                tail = near_shares[j] * 0.5 * math.erfc(abs(u[j]) * math.sqrt(0.5))
                tails += -tail if u[j] > 0 else tail
                below[panel] += u[j] > 0
            rows[panel, 0] = tails
        for k in range(TERMS + order):
            total = 0.0
            for j in range(count):
                total += current[j]
                following = -step[j] * (u[j] * current[j] + k * step[j] * previous[j])
                previous[j], current[j] = current[j], following
            rows[panel, k - order] = total * INVERSE_FACTORIALS[k - order]


@compiled
def _bell(u: float) -> float:
    """exp(−u²/2) for |u| ≤ 20, by repeated squaring, which vectorises where `exp` does not."""
    x, value = -u * u / 512, 0.0
    for k in range(12, -1, -1):
        value = value * x + INVERSE_FACTORIALS[k]
    for _ in range(8):
        value *= value
    return value


@compiled
def log_sum(
    points: FloatArray,
    nearest: IntArray,
    means: FloatArray,
    sds: FloatArray,
    log_peaks: FloatArray,
    floor: float,
    out: FloatArray,
) -> None:
    """The logarithm of the sum, walking outward while a component could reach `floor` or matter."""
    widest, highest = 0.0, -math.inf
    for j in range(means.size):
        widest, highest = max(widest, sds[j]), max(highest, log_peaks[j])
    for i in range(points.size):
        best, total = floor, 0.0
        for side in range(2):
            j = nearest[i] - 1 + side
            while 0 <= j < means.size:
                distance = points[i] - means[j]
                if not highest - 0.5 * (distance / widest) ** 2 > best - 20:
                    break
                term = log_peaks[j] - 0.5 * (distance / sds[j]) ** 2
                if term > best:
                    best, total = term, total * math.exp(best - term) + 1
                elif term > best - 20:
                    total += math.exp(term - best)
                j += 2 * side - 1
        out[i] = best + math.log(total)
