"""A sample's extremes and first two moments, in any units, from parts that combine."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled_sum, helper
from parzen._utils.typedefs import FloatArray

_MAGNITUDE = 0x7FFF_FFFF_FFFF_FFFF


class Summary(NamedTuple):
    rows: int
    weight: float  # The sum of the weights.
    squares: float  # The sum of their squares.
    low: float  # Not both of `low` and `high` are finite unless every value is.
    high: float
    mean: float
    spread: float  # The root mean square distance from the mean.


def summarize(values: FloatArray, weights: FloatArray | None) -> Summary:
    """Summarise one non-empty block."""
    return Summary._make(scan(values, weights))


def combine(parts: Sequence[Summary] | FloatArray) -> Summary:
    """Summarise the union of several samples."""
    if len(parts) == 1 and isinstance(parts[0], Summary):
        return parts[0]
    rows, weights, squares, lows, highs, means, spreads = np.asarray(parts).T
    shares = weights / weights.sum()
    with np.errstate(all="ignore"):  # The caller reports values that are not finite.
        mean = means[0] + shares @ (means - means[0])
        distances = np.sqrt(shares) * np.hypot(spreads, means - mean)
    totals = weights.sum(), squares.sum(), lows.min(), highs.max(), mean, math.hypot(*distances)
    return Summary(int(rows.sum()), *map(float, totals))


@compiled_sum
def scan(
    values: FloatArray, weights: FloatArray | None
) -> tuple[int, float, float, float, float, float, float]:
    """The fields of a `Summary`."""
    origin, unit = values[0], 1.0
    for _ in range(4):  # Most samples need one pass.
        # Sign-folded bits order like the floats, with NaN outermost, and their minimum vectorises.
        least, most, scale = _MAGNITUDE, -_MAGNITUDE, 1 / unit
        weight = squares = shift = variance = 0.0
        for i in range(values.size):
            bits = int(np.float64(values[i]).view(np.int64))
            key = bits ^ ((bits >> 63) & _MAGNITUDE)
            least = key if key < least else least
            most = key if key > most else most
            w, distance = 1.0 if weights is None else weights[i], scaled(values[i], origin, scale)
            weight, squares = weight + w, squares + w * w
            shift, variance = shift + w * distance, variance + w * distance * distance
        low = np.int64(least ^ ((least >> 63) & _MAGNITUDE)).view(np.float64)
        high = np.int64(most ^ ((most >> 63) & _MAGNITUDE)).view(np.float64)
        shift /= weight
        variance = variance / weight - shift * shift
        mean, spread = origin + scaled(shift, 0.0, unit), math.sqrt(abs(variance)) * unit
        if unit == 1 and not 1e-30 < high - low < 1e30 and high > low:
            unit = high - low + 1e-307  # In other units, squares may overflow or vanish.
        elif shift * shift > 16 * variance:
            origin = mean  # About a far origin, the variance cancels.
        else:
            break
    return values.size, weight, squares, low, high, mean, spread


@helper
def scaled(value: float, origin: float, scale: float) -> float:
    """A function of its own, so that a sum which calls it cannot reorder these two steps.

    Multiplying a weight by `scale` first could overflow.
    """
    return (value - origin) * scale
