"""Two small samples to try things on."""

from pathlib import Path

import numpy as np

from parzen.data.series import Series

__all__ = ["skewed_t", "sp500"]


def _lines(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="ascii").splitlines()


def sp500() -> Series:
    """Load the S&P 500's daily adjusted closes, 1981-01-02 to 1991-04-30.

    The data is from Yahoo! Finance, through OpenIntro's ``sp500_1950_2018``.

    Returns
    -------
    Series
        2,611 dated prices, the crash of October 1987 among them.
    """
    dates, prices = zip(*(line.split(",") for line in _lines("sp500.csv")[1:]), strict=True)
    return Series(np.array(prices, dtype=float), np.array(dates, dtype="M8[D]"), "S&P 500")


def skewed_t() -> Series:
    """Load 50 draws from the skewed t with df = 6 and γ = 0.4.

    They are that distribution's quantiles at R's ``set.seed(73); runif(50)``.

    Returns
    -------
    Series
        50 values without dates.
    """
    return Series(np.array(_lines("skewed_t.txt"), dtype=float), name="Skewed t sample")
