"""The Gaussian bumps that smooth standardised returns, and the risk figures of such bumps.

The bumps lie on the asinh scale, which is linear near 0 and logarithmic far out. So the centre
keeps its detail, while the sparse tails are smoothed more, and fall off slowly past the last value.

A backtest needs thousands of these estimates, and a few figures of each. It takes those straight
from the defining sums, which is quicker than building each estimate.
"""

import math

import numpy as np

from parzen._engine.gauss import PEAK, decay
from parzen._engine.jit import compiled, compiled_sum, helper, inlined
from parzen._utils.typedefs import FloatArray

_REACH = 9.7  # In bandwidths. A bump's tail beyond this is under 2e-22.
# The normal's tail over its density is smooth in 1 / (4 + u). This fit is within 1e-10 of it.
_U = np.linspace(0, _REACH, 50)
_RATIOS = [math.erfc(u / math.sqrt(2)) / 2 / (PEAK * math.exp(-u * u / 2)) for u in _U]
_MILLS = np.polyfit(1 / (4 + _U), _RATIOS, 11)


@compiled
def bumps(values: FloatArray) -> tuple[FloatArray, float]:
    """The centres and the bandwidth, by Scott's rule, of a KDE of asinh(values).

    The centres are drawn towards their mean, so that smoothing adds no variance.

    Jones, M. C. (1991). On correcting for variance inflation in kernel density estimation.
    Comput. Statist. Data Anal. 11(1), 3-15.
    """
    size, centres, mean, variance = values.size, np.empty(values.size), 0.0, 0.0
    for i in range(size):
        # This is asinh at a third of the cost, with an absolute error of 1e-16.
        centres[i] = math.copysign(
            math.log(abs(values[i]) + math.sqrt(values[i] ** 2 + 1)), values[i]
        )
        mean += centres[i]
    mean /= size
    for i in range(size):
        variance += (centres[i] - mean) ** 2
    share = size**-0.2
    for i in range(size):
        centres[i] = mean + (centres[i] - mean) * math.sqrt(1 - share**2)
    return centres, share * math.sqrt(variance / size)


@compiled_sum
def cdf_and_pdf(centres: FloatArray, bw: float, at: float) -> tuple[float, float]:
    mass = height = 0.0
    for i in range(centres.size):
        cdf, pdf = _normal((at - centres[i]) * (1 / bw))
        mass, height = mass + cdf, height + pdf
    return mass / centres.size, height / (bw * centres.size)


@helper
def quantile(centres: FloatArray, bw: float, p: float, guess: float) -> float:
    """Invert the cdf at p ≤ 0.5 by Newton's method, halving a bracket where that fails."""
    low = high = at = guess
    for centre in centres:  # An array's own `min` and `max` take half a second to compile.
        low, high = min(low, centre - _REACH * bw), max(high, centre)
    for _ in range(200):
        mass, height = cdf_and_pdf(centres, bw, at)
        step = (p - mass) / height
        if abs(step) < 2e-4 * bw:  # The error that is left is about the square of this.
            return at + step
        low, high = (at, high) if mass < p else (low, at)
        at = at + step if low < at + step < high else (low + high) / 2
    return at


@compiled_sum
def tail_mean(centres: FloatArray, bw: float, p: float, edge: float) -> float:
    """The mean below `edge`, which is the quantile at `p`."""
    total = 0.0
    for i in range(centres.size):
        cdf, pdf = _normal((edge - centres[i]) * (1 / bw))
        total += (centres[i] - edge) * cdf - bw * pdf
    return edge + total / (p * centres.size)


@compiled_sum
def sinh_tail_mean(centres: FloatArray, bw: float, p: float, edge: float) -> float:
    """As `tail_mean`, for the sinh of the variable: a difference of two lognormals' means."""
    total = 0.0
    for i in range(centres.size):
        u, growth = (edge - centres[i]) * (1 / bw), decay(-centres[i], 10)
        total += _normal(u - bw)[0] * growth - _normal(u + bw)[0] / growth
    return total * math.exp(bw**2 / 2) / (2 * p * centres.size)


@inlined
def _normal(u: float) -> tuple[float, float]:
    """The standard normal's cdf and pdf. Calls to `erfc` would keep a sum out of vector lanes."""
    size, ratio = min(abs(u), _REACH), 0.0
    pdf = PEAK * decay(size * size / 2, 10) if size < _REACH else 0.0
    for coefficient in _MILLS:
        ratio = ratio * (1 / (4 + size)) + coefficient
    return pdf * ratio if u < 0 else 1 - pdf * ratio, pdf
