"""Rules of thumb, which take the data to be roughly normal."""

from parzen._engine.thumb import by_thumb
from parzen.sample import Sample

# Silverman (1986), Density Estimation for Statistics and Data Analysis, equation 3.31; and
# Scott (1992), Multivariate Density Estimation: the factor that is best for a normal.
FACTORS = {"nrd0": 0.9, "nrd": 1.06}


def nrd0(sample: Sample) -> float:
    return by_thumb(FACTORS["nrd0"], sample.iqr, sample.sd, sample.effective_n)


def nrd(sample: Sample) -> float:
    return by_thumb(FACTORS["nrd"], sample.iqr, sample.sd, sample.effective_n)
