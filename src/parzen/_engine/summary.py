"""A sample's extremes and first two moments, in any units, from parts that combine."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled, compiled_sum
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
    return Summary(values.size, *_scan(values, values.view(np.int64), weights))


def combine(parts: Sequence[Summary]) -> Summary:
    """Summarise the union of several samples."""
    if len(parts) == 1:
        return parts[0]
    rows, weights, squares, lows, highs, means, spreads = np.array(parts).T
    shares = weights / weights.sum()
    with np.errstate(all="ignore"):  # The caller reports values that are not finite.
        mean = means[0] + shares @ (means - means[0])
        distances = np.sqrt(shares) * np.hypot(spreads, means - mean)
    totals = weights.sum(), squares.sum(), lows.min(), highs.max(), mean, math.hypot(*distances)
    return Summary(int(rows.sum()), *map(float, totals))


@compiled_sum
def _scan(
    values: FloatArray, bits: np.ndarray, weights: FloatArray | None
) -> tuple[float, float, float, float, float, float]:
    # Sign-folded bits order like the floats, with NaN outermost, and their minimum vectorises.
    least, most = _MAGNITUDE, -_MAGNITUDE
    for i in range(bits.size):
        key = bits[i] ^ ((bits[i] >> 63) & _MAGNITUDE)
        least = key if key < least else least
        most = key if key > most else most
    low = np.int64(least ^ ((least >> 63) & _MAGNITUDE)).view(np.float64)
    high = np.int64(most ^ ((most >> 63) & _MAGNITUDE)).view(np.float64)

    # Measure in units of the range, so that squares neither overflow nor vanish.
    unit = high - low + 1e-307
    scale, weight, squares, shift, variance = 1 / unit, 0.0, 0.0, 0.0, 0.0
    for i in range(values.size):
        w = 1.0 if weights is None else weights[i]
        weight += w
        squares += w * w
        shift += w * scaled(values[i], values[0], scale)
    mean = values[0] + scaled(shift / weight, 0.0, unit)
    shift = 0.0  # What rounding left in the mean.
    for i in range(values.size):
        w = 1.0 if weights is None else weights[i]
        distance = scaled(values[i], mean, scale)
        shift += w * distance
        variance += w * distance * distance
    shift /= weight
    spread = math.sqrt(abs(variance / weight - shift * shift)) * unit
    return weight, squares, low, high, mean + scaled(shift, 0.0, unit), spread


@compiled
def scaled(value: float, origin: float, scale: float) -> float:
    """A function of its own, so that a sum which calls it cannot reorder these two steps.

    Multiplying a weight by `scale` first could overflow.
    """
    return (value - origin) * scale
