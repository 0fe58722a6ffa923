"""One smoothing spline for the log density of binned counts, with a stiffness that varies.

The counts are Poisson (Lindsey's method). The log density has a level, a slope and a curvature,
and one of the three takes a random step at each bin. A small variance of those steps is a large
penalty, and with none the curve is a member of a parametric family. Kalman's recursions solve this
banded problem in linear time and, unlike a Cholesky factor, stay precise however stiff the curve
is and however uneven the bins are.

Durbin, J. and Koopman, S. J. (2012). Time Series Analysis by State Space Methods, 2nd ed., ch. 4.
Wood, S. N. and Fasiolo, M. (2017). A generalized Fellner-Schall method for smoothing parameter
optimization. Biometrics 73, 1071-1081.
"""

import math

import numpy as np

from parzen._engine.jit import compiled, helper
from parzen._utils.typedefs import FloatArray

_VAGUE = 1e6  # The prior variance of the first level, slope and curvature.


@compiled
def smooth(
    counts: FloatArray,
    edges: FloatArray,
    bends: FloatArray,
    order: int,
    reach: float,
    searches: int,
    adaptations: int,
) -> tuple[FloatArray, FloatArray, FloatArray, float, float]:
    """Fit the log of the expected count per unit, on a scale where the data spans about 1.

    The random steps go to the level, the slope or the curvature, for `order` 1, 2 or 3. The
    curvature counts `bends` times at each bin. The fit starts like a kernel `reach` bins wide, then
    `searches` for one variance for all the steps, and then adapts it to each place. Order 0
    leaves the counts as they are.

    Returns that log at each bin's middle, its variance, and the bin's expected count; then the
    log-likelihood but for a constant, and the effective number of parameters.
    """
    size = counts.size
    log, variance, saved = np.empty(size), np.empty(size), np.empty((size, 5))
    widths, gaps, noise = np.empty(size), np.empty(size), np.empty(size)
    weights, residuals = np.empty(size), np.empty(size)
    used, expected = np.empty(size), np.empty(size)
    total = log_width = 0.0
    for j in range(size):
        widths[j], gaps[j] = edges[j + 1] - edges[j], (edges[min(j + 2, size)] - edges[j]) / 2
        log[j], variance[j] = math.log((counts[j] + 0.1) / widths[j]), 1 / (counts[j] + 0.1)
        total, log_width = total + counts[j], log_width + counts[j] * math.log(widths[j])
    reach *= math.exp(log_width / total)
    start = 1.5 / total / reach ** (2 * order)
    for j in range(size):
        noise[j] = start * gaps[j]

    move = before = 0.0
    for turn in range(searches + adaptations + 2 if order else 0):
        _linearise(counts, widths, gaps, log, turn > 1, weights, residuals)
        _solve(weights, residuals, gaps, bends, noise, order, log, variance, used, expected, saved)
        if 0 < turn < searches:
            move, before = _search(noise, used, expected, order, move, before)
        elif searches <= turn < searches + adaptations:
            _adapt(noise, used, expected, saved)

    _linearise(counts, widths, gaps, log, order > 0, weights, residuals)
    fit = freedom = 0.0
    for j in range(size):
        count, residual = counts[j], residuals[j]
        fit += residual + (count * math.log1p(-residual / count) if count else 0.0)
        freedom += count * variance[j]
        if log[j] - min(log[max(j - 1, 0)], log[min(j + 1, size - 1)]) > 3:
            fit -= count / 20  # The curve will cut the corner of a jump that the bins show.
    return log, variance, counts - residuals, fit, freedom


@helper
def _search(
    noise: FloatArray,
    used: FloatArray,
    expected: FloatArray,
    order: int,
    move: float,
    before: float,
) -> tuple[float, float]:
    """A secant step in log(noise), towards where the steps are as large as expected."""
    all_used = all_expected = 1e-12
    for j in range(noise.size):
        all_used, all_expected = all_used + used[j], all_expected + expected[j]
    error = math.log(all_used / all_expected)
    slope = min(max((before - error) / move, 0.05), 1.0) if move else 0.66
    move = min(max(error / slope, -order), order)
    factor = math.exp(move)
    for j in range(noise.size):
        noise[j] *= factor
    return move, error


@helper
def _linearise(
    counts: FloatArray,
    widths: FloatArray,
    gaps: FloatArray,
    log: FloatArray,
    curved: bool,
    weights: FloatArray,
    residuals: FloatArray,
) -> None:
    """The curvature and the slope of each bin's log-likelihood, for a Newton step from `log`."""
    last = counts.size - 1
    for j in range(last + 1):
        excess = 0.0
        if curved and last > 1:  # A bin's mean density is not quite that at its middle.
            k = min(max(j, 1), last - 1)
            left, right = (log[k] - log[k - 1]) / gaps[k - 1], (log[k + 1] - log[k]) / gaps[k]
            bend = 2 * (right - left) / (gaps[k - 1] + gaps[k])
            slope = left + bend * gaps[k - 1] / 2 if j else left - bend * gaps[0] / 2
            slope += bend * gaps[k] * (j == last)
            excess = min(max((bend + slope * slope) * widths[j] ** 2 / 24, -0.2), 0.5)
        weights[j] = widths[j] * (1 + excess)
    for j in range(last + 1):
        mean = weights[j] * math.exp(log[j])
        if not mean < 4 * counts[j] + 20:  # Newton's method comes down only one unit at a time.
            mean = 4 * counts[j] + 20
            log[j] = math.log(mean / weights[j])
        weights[j], residuals[j] = max(mean, counts[j] / 20), counts[j] - mean


@helper
def _solve(
    weights: FloatArray,
    residuals: FloatArray,
    gaps: FloatArray,
    bends: FloatArray,
    noise: FloatArray,
    order: int,
    log: FloatArray,
    variance: FloatArray,
    used: FloatArray,
    expected: FloatArray,
    saved: FloatArray,
) -> None:
    """One Newton step: overwrite `log` with the smoothed level, and `variance` with its variance.

    For each random step, `used` gets its square and `expected` the mean that this square would
    have, both over `noise`. The second is that step's share of the degrees of freedom.
    """
    # Forwards: the state's mean a and covariance p, given the bins so far.
    a0 = a1 = a2 = p01 = p02 = p12 = 0.0
    p00, p11, p22 = _VAGUE, _VAGUE * (order > 1), _VAGUE
    for j in range(log.size):
        shrink = 1 / (1 + weights[j] * p00)
        gain, surprise = weights[j] * shrink, (weights[j] * (log[j] - a0) + residuals[j]) * shrink
        a0, a1, a2 = a0 + p00 * surprise, a1 + p01 * surprise, a2 + p02 * surprise
        p11, p12, p22 = p11 - p01 * p01 * gain, p12 - p01 * p02 * gain, p22 - p02 * p02 * gain
        p00, p01, p02 = p00 * shrink, p01 * shrink, p02 * shrink
        log[j], variance[j] = a0, p00
        saved[j, 0], saved[j, 1] = p01, p02
        saved[j, 2], saved[j, 3], saved[j, 4] = shrink, gain, surprise
        if order == 1:
            p00 += noise[j]
        elif order == 2:
            p11 += noise[j]
        else:
            p22 += noise[j]
        h = gaps[j]
        c = bends[j] * h
        b = c * h / 2
        a0, a1 = a0 + h * a1 + b * a2, a1 + c * a2
        t0, t1, t2 = p00 + h * p01 + b * p02, p01 + h * p11 + b * p12, p02 + h * p12 + b * p22
        p00, p01, p02 = t0 + h * t1 + b * t2, t1 + c * t2, t2
        p11, p12 = p11 + c * (2 * p12 + c * p22), p12 + c * p22

    # Backwards: what the later bins say of the state, as a gradient r with the variance n.
    r0 = r1 = r2 = n00 = n01 = n02 = n11 = n12 = n22 = 0.0
    for j in range(log.size - 1, -1, -1):
        h = gaps[j]
        c = bends[j] * h
        b = c * h / 2
        r1, r2 = r1 + h * r0, r2 + b * r0 + c * r1
        t0, t1, t2 = n02 + b * n00 + c * n01, n12 + b * n01 + c * n11, n22 + b * n02 + c * n12
        n22, n12, n02 = t2 + b * t0 + c * t1, t1 + h * t0, t0
        n11, n01 = n11 + h * (2 * n01 + h * n00), n01 + h * n00
        r, n = (r0, n00) if order == 1 else (r1, n11) if order == 2 else (r2, n22)
        used[j], expected[j] = noise[j] * r * r, max(noise[j] * n, 0.0)

        p00, p01, p02 = variance[j], saved[j, 0], saved[j, 1]
        shrink, gain, surprise = saved[j, 2], saved[j, 3], saved[j, 4]
        t0 = n00 * p00 + n01 * p01 + n02 * p02
        t1 = n01 * p00 + n11 * p01 + n12 * p02
        t2 = n02 * p00 + n12 * p01 + n22 * p02
        log[j] += p00 * r0 + p01 * r1 + p02 * r2
        variance[j] = max(p00 - (p00 * t0 + p01 * t1 + p02 * t2), 0.0)
        k1, k2 = weights[j] * p01, weights[j] * p02
        r0 = surprise + shrink * r0 - k1 * r1 - k2 * r2
        t0 = shrink * n00 - k1 * n01 - k2 * n02
        n01, n02 = shrink * n01 - k1 * n11 - k2 * n12, shrink * n02 - k1 * n12 - k2 * n22
        n00 = gain + shrink * t0 - k1 * n01 - k2 * n02


@helper
def _adapt(noise: FloatArray, used: FloatArray, expected: FloatArray, work: FloatArray) -> None:
    """Fellner and Schall's update, in windows that each hold a few degrees of freedom.

    A window is two passes of an exponential average, taken both ways along the bins.
    """
    size = noise.size
    for j in range(size):
        work[j, 0] = 1 / (1 + (expected[j] + expected[max(j - 1, 0)] + 1 / size) / 2)
    for first in (True, False):
        a = b = 0.0
        for j in range(size):
            work[j, 1], work[j, 2] = a * work[j, 0], b * work[j, 0]
            a, b = work[j, 1] + used[j], work[j, 2] + expected[j]
        a = b = 0.0
        for j in range(size - 1, -1, -1):
            a, b = a + used[j], b + expected[j]
            share = (expected[j] + 0.5 / size) / 2 if first else 1.0
            used[j], expected[j] = (a + work[j, 1]) * share, (b + work[j, 2]) * share
            a, b = a * work[j, 0], b * work[j, 0]
    for j in range(size):  # The square doubles the step, which is otherwise slow to converge.
        noise[j] *= min((used[j] + 0.2) / (expected[j] + 0.2), 10.0) ** 2


@compiled
def interpolate(edges: FloatArray, log: FloatArray, at: FloatArray) -> FloatArray:
    """Cubics through values at the middles of bins, at sorted points. A jump makes no overshoot."""
    last = log.size - 1
    middles, rises, bends = np.empty(last + 1), np.zeros(last + 1), np.zeros(last + 1)
    slopes, result = np.zeros(last + 1), np.empty(at.size)
    for j in range(last + 1):
        # In a bin one float wide, rounding up would give it the next one's middle.
        middle = (edges[j] + edges[j + 1]) / 2
        middles[j] = middle if middle < edges[j + 1] else edges[j]
    for j in range(last):
        rises[j] = (log[j + 1] - log[j]) / (middles[j + 1] - middles[j])
    for j in range(last + 1 if last > 1 else 0):
        k = min(max(j, 1), last - 1)
        bend = (rises[k] - rises[k - 1]) / (middles[k + 1] - middles[k - 1])
        bends[j] = bend if abs(bend) < 1e300 else 0.0  # It overflows in bins under 1e-150 wide.
    for j in range(last + 1):
        # The parabola through three points, unless it bends far more than on the smoother side.
        side = 1 if j == 0 or (j < last and abs(bends[j + 1]) < abs(bends[j - 1])) else -1
        limit = 2 * abs(bends[j + side])
        bend = min(max(bends[j], -limit), limit)
        slopes[j] = rises[min(j, j + side)] + bend * (middles[j] - middles[j + side])
    j = 0
    for i in range(at.size):
        while j < last - 1 and at[i] > middles[j + 1]:
            j += 1
        h = middles[j + 1] - middles[j]
        t = (at[i] - middles[j]) / h
        s = min(max(t, 0.0), 1.0)
        left, right, most = slopes[j], slopes[j + 1], 3 * abs(rises[j])
        if left * right >= 0:  # Steeper ends would make a false peak (Fritsch and Carlson 1980).
            left, right = min(max(left, -most), most), min(max(right, -most), most)
        lean = (left - rises[j]) * (1 - s) - (right - rises[j]) * s
        result[i] = min(log[j] + h * t * (rises[j] + (1 - t) * lean), max(log[j], log[j + 1]) + 1.5)
    return result


@compiled
def has_two_peaks(logs: FloatArray) -> bool:
    """Whether the values ever rise again after a fall."""
    fallen = False
    for j in range(1, logs.size):
        if fallen and logs[j] > logs[j - 1] + 1e-9:
            return True
        fallen |= logs[j] < logs[j - 1] - 1e-9
    return False
