"""The Gaussian bumps that smooth standardised returns, and the risk figures of such bumps.

The bumps lie on the asinh scale, which is linear near 0 and logarithmic far out. So the centre
keeps its detail, while the sparse tails are smoothed more, and fall off slowly past the last value.

A backtest needs thousands of these estimates, and a few figures of each. It takes those straight
from the defining sums, which is quicker than building each estimate.
"""

import math

import numpy as np

from parzen._engine.gauss import PEAK
from parzen._engine.jit import compiled, helper
from parzen._utils.typedefs import FloatArray

_ROOT_HALF = math.sqrt(0.5)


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


@helper
def cdf_and_pdf(centres: FloatArray, bw: float, at: float, reach: float) -> tuple[float, float]:
    """Both at one point, from the bumps that lie under `reach` bandwidths above it."""
    mass = height = 0.0
    for centre in centres:
        if centre < at + reach * bw:
            mass += _normal_cdf((at - centre) / bw)
            height += _normal_pdf((at - centre) / bw)
    return mass / centres.size, height / (bw * centres.size)


@helper
def quantile(centres: FloatArray, bw: float, p: float, guess: float) -> float:
    """Invert the cdf at p ≤ 0.5 by Newton's method, halving a bracket where that fails."""
    reach, low, high, at = _reach(p), guess, guess, guess
    for centre in centres:  # An array's own `min` and `max` take half a second to compile.
        low, high = min(low, centre - reach * bw), max(high, centre)
    for _ in range(200):
        mass, height = cdf_and_pdf(centres, bw, at, reach)
        step = (p - mass) / height
        if abs(step) < 2e-4 * bw:  # The error that is left is about the square of this.
            return at + step
        low, high = (at, high) if mass < p else (low, at)
        at = at + step if low < at + step < high else (low + high) / 2
    return at


@helper
def tail_mean(centres: FloatArray, bw: float, p: float, edge: float) -> float:
    """The mean below `edge`, which is the quantile at `p`."""
    total, top = 0.0, edge + _reach(p) * bw
    for centre in centres:
        if centre < top:
            u = (edge - centre) / bw
            total += (centre - edge) * _normal_cdf(u) - bw * _normal_pdf(u)
    return edge + total / (p * centres.size)


@helper
def sinh_tail_mean(centres: FloatArray, bw: float, p: float, edge: float) -> float:
    """As `tail_mean`, for the sinh of the variable: a difference of two lognormals' means."""
    total, top = 0.0, edge + _reach(p) * bw
    for centre in centres:
        if centre < top:
            u, growth = (edge - centre) / bw, math.exp(centre)
            total += _normal_cdf(u - bw) * growth - _normal_cdf(u + bw) / growth
    return total * math.exp(bw**2 / 2) / (2 * p * centres.size)


@helper
def _reach(p: float) -> float:
    """Bumps this many bandwidths above a quantile add under a millionth of `p` to its tail."""
    return math.sqrt(-2 * math.log(1e-5 * p))


@helper
def _normal_cdf(u: float) -> float:
    return math.erfc(-u * _ROOT_HALF) / 2


@helper
def _normal_pdf(u: float) -> float:
    return PEAK * math.exp(-u * u / 2)
