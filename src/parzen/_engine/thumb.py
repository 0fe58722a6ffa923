"""The rule of thumb as a formula, for one sample, for an array of them, or inside a loop."""

from typing import TypeVar

from parzen._engine.jit import helper
from parzen._utils.typedefs import FloatArray

Size = TypeVar("Size", float, FloatArray)

# An IQR this far below the 5–95 % range is rounding noise, as between stale prices.
NOISE = 1e-12


@helper
def by_thumb(factor: float, iqr: Size, sd: Size, n: Size) -> Size:
    """factor·min(sd, IQR/1.34)·n^(−1/5), as in R."""
    bw: Size = factor * smaller_spread(iqr / 1.34, sd) * n**-0.2
    return bw


@helper
def smaller_spread(robust: Size, sd: Size) -> Size:
    """The smaller of two measures of the standard deviation, ignoring a robust one of 0."""
    usable = (robust > 0) & (robust < sd)
    return robust * usable + sd * (1 - usable)
