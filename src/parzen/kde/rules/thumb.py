"""Rules of thumb, which take the data to be roughly normal."""

from parzen.sample import Sample


def robust_spread(sample: Sample, iqr_per_sd: float = 1.34) -> float:
    """The smaller of two measures of the standard deviation, ignoring an IQR of 0."""
    return min(sample.sd, sample.iqr / iqr_per_sd) or sample.sd


def nrd0(sample: Sample) -> float:
    """Silverman (1986), Density Estimation for Statistics and Data Analysis, equation 3.31."""
    return float(0.9 * robust_spread(sample) * sample.effective_n**-0.2)


def nrd(sample: Sample) -> float:
    """Scott (1992), Multivariate Density Estimation: the factor that is best for a normal."""
    return float(1.06 * robust_spread(sample) * sample.effective_n**-0.2)
