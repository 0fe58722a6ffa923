"""The standard Student's t distribution, for any df up to infinity and far into the tails."""

import math

import numpy as np

from parzen._utils.typedefs import FloatArray

# Beyond this the tail is a power law to the last bit, and squaring would soon overflow.
FAR = 1e50
# From here on, a series in 1/df is more precise than a difference of gamma functions.
_LARGE_DF = 60


def log_peak(df: float) -> float:
    """The log density at zero."""
    if df < _LARGE_DF:
        return math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    e = 1 / df
    return -math.log(2 * math.pi) / 2 - e / 4 + e**3 / 24 - e**5 / 20 + 17 * e**7 / 112


def log_peak_slopes(df: float) -> tuple[float, float]:
    """The first two derivatives of `log_peak` with respect to 1/df."""
    # Step df up by twos, with Γ(a + 1) = a Γ(a), to where the series holds.
    first = second = 0.0
    top = df
    while top < _LARGE_DF:
        term = 1 / (top * (top + 1) * (top + 2))
        first += term
        second -= term * (1 / top + 1 / (top + 1) + 1 / (top + 2))
        top += 2
    e = 1 / top
    first += e**2 / 4 - e**4 / 8 + e**6 / 4 - 17 * e**8 / 16
    second += -(e**3) / 2 + e**5 / 2 - 3 * e**7 / 2 + 17 * e**9 / 2
    return -first * df**2, (second * df + 2 * first) * df**3


def log_shape(u: FloatArray, df: float) -> FloatArray:
    """The log density, less its value at zero."""
    with np.errstate(over="ignore"):
        if df == math.inf:
            return u * -0.5 * u
        logs = np.log1p(u / df * u)
        if (far := np.isinf(logs)).any():
            logs[far] = 2 * np.log(abs(u[far])) - math.log(df)
        logs *= -(df + 1) / 2
    return logs


def tail_moment(u: float, df: float) -> float:
    """The integral of s · pdf(s) from |u| up, for df > 1."""
    shape = float(log_shape(np.array([u], dtype=np.float64), df)[0])
    return math.exp(log_peak(df) + shape * (1 - 2 / (df + 1))) / (1 - 1 / df)


def _log_tail_constant(df: float) -> float:
    """log c, where the probability below a distant u is c · |u|^(−df)."""
    return log_peak(df) + (df - 1) / 2 * math.log(df)


def cdf(u: FloatArray, df: float) -> FloatArray:
    """The probability below `u`."""
    from scipy import special

    if df == math.inf:
        return special.ndtr(u)
    result = np.asarray(special.stdtr(df, u), dtype=np.float64)
    if df < _LARGE_DF and (far := abs(u) > FAR).any():
        tail = np.exp(_log_tail_constant(df) - df * np.log(abs(u[far])))
        result[far] = np.where(u[far] < 0, tail, 1 - tail)
    return result


def lower_quantile(p: FloatArray, df: float) -> FloatArray:
    """The quantile at `p`, up to one half."""
    from scipy import special

    if df == math.inf:
        return special.ndtri(p)
    result = np.asarray(special.stdtrit(df, p), dtype=np.float64)
    if df < 1e7 and (tiny := p < 1e-100).any():  # SciPy 1.14's `stdtrit` fails out here.
        share = special.betaincinv(df / 2, 0.5, 2 * p[tiny])
        with np.errstate(divide="ignore", over="ignore"):
            result[tiny] = -np.sqrt(df * (1 - share) / share)
    if df < _LARGE_DF:
        with np.errstate(over="ignore"):
            distance = np.exp((_log_tail_constant(df) - np.log(p)) / df)
        # The power law is off by a share of about df / distance².
        result = np.where(distance > 1e9, -distance, result)
    return result
