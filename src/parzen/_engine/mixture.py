"""Sums of Gaussians that each have their own standard deviation."""

import math

import numpy as np

from parzen._engine.gauss import INVERSE_FACTORIALS, PEAK, REACH, decay
from parzen._engine.jit import compiled, compiled_sum
from parzen._engine.panels import TERMS
from parzen._utils.typedefs import FloatArray, IntArray

_GROUP = 32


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
    u, step, steps = np.empty(means.size), np.empty(means.size), width / sds
    previous, current, inverse = np.empty(means.size), np.empty(means.size), 1 / width
    # A wide component in a tail stretches a panel's range over many groups that do not reach it.
    bottoms, tops = np.empty(means.size // _GROUP + 1), np.empty(means.size // _GROUP + 1)
    for i in range(means.size):
        group, bottom, top = i // _GROUP, means[i] - REACH * sds[i], means[i] + REACH * sds[i]
        bottoms[group] = min(bottom, bottoms[group]) if i % _GROUP else bottom
        tops[group] = max(top, tops[group]) if i % _GROUP else top
    for panel in range(panels.size):
        left, count, passed, tails = panels[panel], 0, starts[panel], 0.0
        for group in range(starts[panel] // _GROUP, (stops[panel] + _GROUP - 1) // _GROUP):
            first = max(group * _GROUP, starts[panel])
            size = min((group + 1) * _GROUP, stops[panel]) - first
            if tops[group] < left:
                passed += size
            elif bottoms[group] <= left + width:
                for offset in range(size):
                    old, new = np.uint64(first + offset), np.uint64(count + offset)
                    u[new] = max(min(((left - means[old]) * inverse + 0.5) * steps[old], 8.0), -8.0)
                    step[new], current[new] = steps[old], shares[old] if abs(u[new]) < 8 else 0.0
                    passed += u[new] > 0
                count += size
        below[panel] = passed
        if order < 0:
            for j in range(count):
                tail = current[j] * 0.5 * math.erfc(abs(u[j]) * math.sqrt(0.5))
                tails += -tail if u[j] > 0 else tail
            rows[panel, 0] = tails
        for j in range(count):
            previous[j], current[j] = 0.0, current[j] * step[j] * PEAK * decay(u[j] * u[j] / 2, 13)
        for k in range(TERMS + order):
            total = 0.0
            for j in range(count):
                total += current[j]
                following = -step[j] * (u[j] * current[j] + k * step[j] * previous[j])
                previous[j], current[j] = current[j], following
            rows[panel, k - order] = total * INVERSE_FACTORIALS[k - order]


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
