"""A sample's extremes and first two moments, in any units, from parts that combine.

The pass that finds them waits for memory, so it also has time to bracket two quantiles.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parzen._engine.cells import width_at_most
from parzen._engine.jit import compiled
from parzen._engine.simd import (
    LANES,
    append,
    highest,
    load_or,
    lowest,
    maximum,
    minimum,
    prefetch,
    repeat,
    total,
    where,
)
from parzen._utils.typedefs import FloatArray

Fields = tuple[int, float, float, float, float, float, float]  # Those of a `Summary`.
Cuts = tuple[float, float, float, float]  # The ends of two brackets, of which the lower is first.

NO_CUTS: Cuts = (0.0, 0.0, 0.0, 0.0)
NO_ROOM = np.empty(0)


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
    return Summary._make(scan(values, weights, NO_CUTS, NO_ROOM)[0])


def combine(parts: Sequence[Summary]) -> Summary:
    """Summarise the union of several samples."""
    if len(parts) == 1:
        return parts[0]
    rows, weights, squares, lows, highs, means, spreads = zip(*parts, strict=True)
    weight = math.fsum(weights)
    shares = [part / weight for part in weights]
    mean = means[0] + sum(s * (m - means[0]) for s, m in zip(shares, means, strict=True))
    each = zip(shares, spreads, means, strict=True)
    spread = math.hypot(*(math.sqrt(s) * math.hypot(own, m - mean) for s, own, m in each))
    low = math.nan if any(map(math.isnan, lows)) else min(lows)
    return Summary(sum(rows), weight, sum(squares), low, max(highs), mean, spread)


@compiled
def scan(
    values: FloatArray, weights: FloatArray | None, cuts: Cuts, room: FloatArray
) -> tuple[Fields, Cuts, int]:
    """A summary; the weight below each bracket and up to its end; and how many rows are kept.

    Those are the rows within a bracket whose ends differ. Their values go to `room`, as far as it
    reaches, and any weights to its second half. With no room at all, the brackets are ignored.
    """
    origin, unit, zero, (a, b, c, d) = values[0], 1.0, repeat(0.0), cuts
    half, padding = room.size if weights is None else room.size // 2, -values.size % LANES
    tied, last = a == b or c == d, half - LANES
    for _ in range(4):  # Most samples need one pass.
        lows = highs = repeat(origin)
        masses = squares = shifts = even = odd = over = within = over2 = within2 = zero
        x2, x3 = load_or(values, 0, origin), load_or(values, LANES, origin)
        scale, count = 1 / unit, 0
        for i in range(0, values.size, LANES):
            # Loads run ahead. The processor may hold one until it knows where the last store goes.
            prefetch(values, i + 64 * LANES)
            x, x2, x3 = x2, x3, load_or(values, i + 2 * LANES, origin)
            w, distance = repeat(1.0), x * scale - origin * scale
            if weights is not None:
                w = load_or(weights, i, 0.0)
                masses, squares = masses + w, squares + w * w
            lows, highs = minimum(lows, x), maximum(highs, x)
            shifts, even, odd = shifts + w * distance, odd, even + w * distance * distance
            if half:
                from_a, from_c = x >= a, x >= c
                in_first, in_second = from_a & (x <= b), from_c & (x <= d)
                over, within = where(from_a, over + w, over), where(in_first, within + w, within)
                over2 = where(from_c, over2 + w, over2)
                within2 = where(in_second, within2 + w, within2)
                kept, at = in_first | in_second, count if count < last else last
                if tied:
                    kept = (in_first & (a < b)) | (in_second & (c < d))
                if weights is not None:
                    append(room, half + at, w, kept)
                count += append(room, at, x, kept)
        weight = float(values.size) if weights is None else total(masses)
        extra = padding if weights is None else 0  # Lanes past the end held the origin.
        count -= padding * ((a <= origin <= b and a < b) or (c <= origin <= d and c < d))
        under = weight - total(over) + extra * (origin >= a) if a > -math.inf else 0.0
        under2 = weight - total(over2) + extra * (origin >= c) if c > -math.inf else 0.0
        upto = under + total(within) - extra * (a <= origin <= b)
        upto2 = under2 + total(within2) - extra * (c <= origin <= d)
        low, high, shift = lowest(lows), highest(highs), total(shifts) / weight
        variance = total(even + odd) / weight - shift * shift
        mean, spread = origin + shift * unit, math.sqrt(abs(variance)) * unit
        if unit == 1 and not 1e-30 < high - low < 1e30 and high > low:
            # In other units, squares may overflow or vanish. A power of two scales exactly.
            unit = width_at_most(high - low + 1e-307)
        elif shift * shift > 16 * variance:  # About a far origin, the variance cancels.
            origin = low if mean < low else high if mean > high else mean
        else:
            break
    square = weight if weights is None else total(squares)
    low = low if shift == shift else math.nan
    fields = values.size, weight, square, low, high, mean, spread
    return fields, (under, upto, under2, upto2), count
