"""The images of points in an interval whose ends are mirrors, or are joined into a circle.

Near a mirror a point is first moved a little, by a warp of the axis that is described in
`kde/bounded.py`. Each end's warp is three numbers: its slope at the end less 1, the distance
over which that slope dies away, and the distance at which points are back in place.
"""

import numpy as np

from parzen._engine.jit import compiled
from parzen._utils.typedefs import FloatArray, IntArray

Warp = tuple[float, float, float]
NO_WARP: Warp = (0.0, 0.0, 0.0)


@compiled
def images(
    y: FloatArray,
    low: float,
    high: float,
    warps: tuple[Warp, Warp],
    mirrored: bool,
    reach: float,
    copies: int,
) -> tuple[FloatArray, IntArray, FloatArray]:
    """The warped points, then their images within `reach` of the interval: `copies` each at most.

    With these places come the point that each belongs to, and each one's derivative by that point,
    which is negative in a mirror and zero for a point outside the interval.
    """
    count, room = y.size, y.size * copies
    places, owners, factors = np.empty(room), np.empty(room, np.int64), np.empty(room)
    for i in range(y.size):
        point = low if y[i] < low else high if y[i] > high else y[i]
        place, slope = point, 1.0 if point == y[i] else 0.0
        for side in range(2 if slope else 0):
            excess, fading, margin = warps[side]
            distance = high - point if side else point - low
            if distance < margin:
                v, t = 1 - distance / fading if distance < fading else 0.0, distance / margin
                fourth = v * v * v * v  # `**` and `max` are slow to compile.
                shift, taper = excess * fading / 5 * (1 - fourth * v), 1 - t * t * (3 - 2 * t)
                place += -shift * taper if side else shift * taper
                slope += excess * fourth * taper - shift * 6 * t * (1 - t) / margin
        places[i], owners[i], factors[i] = place, i, slope
    # One image of all the points at a time keeps neighbours together, which a sum is quickest on.
    for side in range(2):
        end, outward = (high, 1.0) if side else (low, -1.0)
        # An image lies as far beyond `offset` as its point does from the end `start`.
        start, other = (high, low) if side == mirrored else (low, high)
        offset, sign = 0.0, 1.0
        while offset < reach:
            sign = -sign if mirrored else sign
            for i in range(y.size):
                distance = offset + abs(places[i] - start)
                if distance < reach and factors[i]:
                    at, count = np.uint64(count), count + 1
                    places[at], owners[at] = end + outward * distance, i
                    factors[at] = sign * factors[i]
            offset += high - low
            start, other = (other, start) if mirrored else (start, other)
    return places[:count], owners[:count], factors[:count]


@compiled
def add_up(heights: FloatArray, owners: IntArray, factors: FloatArray, out: FloatArray) -> float:
    """Give each point the density over its images. Returns the least height at a point inside."""
    least = np.inf
    for i in range(out.size):
        out[i] = abs(heights[i] * factors[i])
        least = heights[i] if factors[i] and heights[i] < least else least
    for i in range(out.size, heights.size):
        out[np.uint64(owners[i])] += abs(heights[i] * factors[i])
    return least
