"""The splines that are tried on one group, and the share that each earns."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.spline.grid import Group, T
from parzen.spline.smoothing import interpolate, smooth


class Plain(NamedTuple):
    centre: float

    def place(self, x: FloatArray) -> FloatArray:
        return x - self.centre

    def log_slope(self, x: FloatArray) -> FloatArray:
        return np.zeros(x.size)

    def bend(self, x: FloatArray) -> FloatArray:
        return np.ones(x.size)


class Asinh(NamedTuple):
    """Plain near the centre and logarithmic far from it, so that straight tails are power laws."""

    centre: float
    unit: float

    def place(self, x: FloatArray) -> FloatArray:
        return np.arcsinh((x - self.centre) / self.unit)

    def log_slope(self, x: FloatArray) -> FloatArray:
        return -np.log(np.hypot(self.unit, x - self.centre))

    def bend(self, x: FloatArray) -> FloatArray:
        return (self.unit / np.hypot(self.unit, x - self.centre)) ** 2


class Log(NamedTuple):
    """The logarithm of the distance from one end, or the logit between two."""

    ends: tuple[tuple[int, float, float], ...]  # For each: the way in, its place, and an offset.

    def place(self, x: FloatArray) -> FloatArray:
        return reduce(
            np.add, [way * np.log(way * (x - end) + offset) for way, end, offset in self.ends]
        )

    def log_slope(self, x: FloatArray) -> FloatArray:
        return np.log(
            reduce(np.add, [1 / (way * (x - end) + offset) for way, end, offset in self.ends])
        )

    def bend(self, x: FloatArray) -> FloatArray:
        return np.exp(-self.log_slope(x))


class Candidate(NamedTuple):
    scale: Plain | Asinh | Log
    edges: FloatArray
    places: FloatArray
    logs: FloatArray  # Of the expected count in a unit of the scale, at the middle of each bin.
    variances: FloatArray
    score: float
    kind: tuple[str, int, bool, int, int]
    facts: FloatArray


def candidates(group: Group) -> list[Candidate]:
    found = []
    for scale, left, right, forms, closed in _settings(group):
        edges, counts = group.edges[left : right + 1], group.counts[left:right]
        places = scale.place(edges)
        length = places[group.last - left] - places[group.first - left]
        units = (places - places[group.first - left]) / length
        if not (units[1:] > units[:-1]).all():
            continue
        for order, tilted in forms:
            bends = np.full(counts.size, float(order == 3))
            if tilted:
                bends = scale.bend(edges[1:])
                bends /= bends[group.first - left : group.last - left].max()
            bends[: max(group.first - left - int(T[19]), 0)] = bends[
                group.last - left - 1 + int(T[19]) :
            ] = 0
            logs, variances, facts = smooth(counts, units, bends, order, T)
            for k in 0, 1:
                score = (facts[k, 0] - T[13] * facts[k, 1]) / group.turns - T[14] * closed
                kind = type(scale).__name__, order, tilted, k, closed
                if math.isfinite(score):
                    found.append(
                        Candidate(
                            scale,
                            edges,
                            places,
                            logs[k] - math.log(length),
                            variances[k],
                            score,
                            kind,
                            facts[k],
                        )
                    )
    return found


def _settings(
    group: Group,
) -> Iterator[tuple[Plain | Asinh | Log, int, int, list[tuple[int, bool]], int]]:
    edges, size = group.edges, group.counts.size
    if group.turns > 1:
        yield Plain(edges[0]), 0, size, [(1, False), (2, False), (3, False)], 0
        return
    below = np.concatenate([[0], group.counts.cumsum()])
    n, inner = below[-1], slice(group.first, group.last + 1)
    k = min(max(3, math.sqrt(n) / 2), n / 6)
    ranks = [0, k, 3 * k, n, n - k, n - 3 * k, n / 4, n / 2, 3 * n / 4]
    q = np.interp(ranks, below[inner], edges[inner]).tolist()
    plain, spread = Plain(q[7]), (q[8] - q[6]) / 1.35
    crowded = [bool(abs(q[i + 1] - q[i]) < T[17] * abs(q[i + 2] - q[i + 1])) for i in (0, 3)]
    # An end that is as near to its wall as the values are to each other is no new edge.
    crowded[0] &= not (group.walls[0] and q[0] - edges[0] < 3 * (q[1] - q[0]) / k)
    crowded[1] &= not (group.walls[1] and edges[-1] - q[3] < 3 * (q[3] - q[4]) / k)

    yield Asinh(q[7], T[16] * spread), 0, size, [(2, False), (2, True), (3, False)], 0
    for low, high in {(False, False), tuple(crowded)}:
        left, right = group.first if low else 0, group.last if high else size
        shut = low or group.walls[0], high or group.walls[1]
        if right - left < 2:
            continue
        if q[3] - q[0] < 60 * spread:
            yield (
                plain,
                left,
                right,
                [(1, False)] * all(shut) + [(2, False), (2, True), (3, False)][::2],
                low + high,
            )
        ends = (
            (1, edges[left], (edges[left + 1] - edges[left]) * T[20 + low]),
            (-1, edges[right], (edges[right] - edges[right - 1]) * T[20 + high]),
        )
        if any(shut):
            scale = Log(tuple(end for end, is_shut in zip(ends, shut, strict=True) if is_shut))
            yield scale, left, right, [(2, False), (2, True), (3, False)], low + high


def shares(found: list[Candidate]) -> FloatArray:
    scores = np.array([candidate.score for candidate in found])
    weights = np.exp((scores - scores.max()) / T[15])
    return np.asarray(weights / weights.sum())


def log_density(candidate: Candidate, group: Group, nodes: FloatArray) -> FloatArray:
    """The log of the expected count in a unit of x, with exponential tails beyond the bins."""
    edges = candidate.edges
    left, right = nodes.searchsorted([edges[0], edges[-1]]).tolist()
    x, logs = nodes[left : right + 1], np.empty(nodes.size)
    logs[left : right + 1] = interpolate(
        candidate.places, candidate.logs, candidate.scale.place(x)
    ) + candidate.scale.log_slope(x)
    least = 4 / (edges[-1] - edges[0])
    for end, inward, tail in (left, 1, slice(left)), (right, -1, slice(right + 1, None)):
        slope = (logs[end + inward] - logs[end]) / abs(nodes[end + inward] - nodes[end])
        rate = max(np.exp(logs[end]), slope, least)  # So that at most one value is expected there.
        logs[tail] = logs[end] - rate * np.abs(nodes[tail] - nodes[end])
    return logs
