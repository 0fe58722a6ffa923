"""Rules of thumb, which take the data to be roughly normal."""

from typing import TypeVar

from parzen._utils.typedefs import FloatArray
from parzen.sample import Sample

Size = TypeVar("Size", float, FloatArray)  # Of one sample, or of each of many.

# Silverman (1986), Density Estimation for Statistics and Data Analysis, equation 3.31; and
# Scott (1992), Multivariate Density Estimation: the factor that is best for a normal.
FACTORS = {"nrd0": 0.9, "nrd": 1.06}
_IQR_PER_SD = 1.34


def robust_spread(sample: Sample, iqr_per_sd: float = _IQR_PER_SD) -> float:
    """The smaller of two measures of the standard deviation, ignoring an IQR of 0."""
    return _smaller(sample.iqr / iqr_per_sd, sample.sd)


def by_thumb(rule: str, iqr: Size, sd: Size, n: Size) -> Size:
    """The bandwidth by one of `FACTORS`."""
    bw: Size = FACTORS[rule] * _smaller(iqr / _IQR_PER_SD, sd) * n**-0.2
    return bw


def nrd0(sample: Sample) -> float:
    return by_thumb("nrd0", sample.iqr, sample.sd, sample.effective_n)


def nrd(sample: Sample) -> float:
    return by_thumb("nrd", sample.iqr, sample.sd, sample.effective_n)


def _smaller(robust: Size, sd: Size) -> Size:
    usable = (robust > 0) & (robust < sd)
    return robust * usable + sd * (1 - usable)
