"""Bins that follow the data: narrow where values crowd, and widening gradually away from them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from parzen._engine.jit import compiled
from parzen._utils.typedefs import FloatArray
from parzen.sample.rounding import Rounding

FARTHEST = 8e307  # So that the distance between any two edges is finite.
_NARROWEST = 1e-305  # Of bins. So that a density is finite.
_GROWTH = 0.3  # A bin is at most this share of its distance wider than any other.
_GROWTH_AT_WALL = 0.5
_FEW_VALUES = 8  # Among fewer distinct values, any that repeats counts as common.


def bin_edges(
    values: FloatArray,
    rows: FloatArray,
    groups: Sequence[slice],
    n: float,
    extremes: tuple[float, float],
    walls: tuple[float, float],
    rounded: Rounding | None,
    atoms: Collection[float],
) -> FloatArray:
    """Edges for `n` values like these, with an edge at each end of each group, and margins.

    None passes a wall, and none cuts through the interval that a rounded value stands for.
    """
    step, origin = rounded or (0.0, 0.0)

    def outward(x: float, way: int) -> float:
        if step and abs(x - origin) < 1e15 * step:
            return origin + (math.floor((x - origin) / step + 0.5) + way / 2) * step
        return x if way < 0 else x + max(math.ulp(x), _NARROWEST)

    low, high = extremes
    margin = min(3 * (high - low + step), FARTHEST)
    ends = max(low - margin, walls[0], -FARTHEST), min(high + margin, walls[1], FARTHEST)
    stops, stretches = {outward(ends[0], -1), outward(ends[1], 1)}, []
    for group in groups:
        left, right = values.item(group.start), values.item(group.stop - 1)
        if left < right:
            stretches.append(_stretches(values[group], rows[group], n / rows.sum()))
        else:  # A lone value says nothing of its spread, but for its distance from the others.
            others = np.abs(np.append(values, extremes) - left)
            width = others[others > 0].min() / 50
            stretches.append(np.array([[left, right, width, _GROWTH]]))
            left, right = max(left - width / 2, ends[0]), min(right + width / 2, ends[1])
        stops |= {outward(left, -1), outward(right, 1)}
    for wall, near in zip(walls, (values[:2], values[:-3:-1]), strict=True):
        if wall in ends:  # The density may be a power of the distance from it.
            width = (abs(near[0] - wall) or abs(near[-1] - wall) or high - low) / 4
            stretches.append(np.array([[wall, wall, width, _GROWTH_AT_WALL]]))
    if step:  # A common value gets a bin to itself, lest it be spread over a gap beside it.
        for value in values[rows > max(5, rows.sum() / 5 * (values.size >= _FEW_VALUES))].tolist():
            stops |= {outward(value, -1), outward(value, 1)}
            stretches.append(np.array([[value, value, step, _GROWTH_AT_WALL]]))
    edges = _walk(np.array(sorted(stops)), np.concatenate(stretches), step)
    if values.size > 2 and rows.max() > 1.5 and high - low > 40 * step:
        edges = _between_ties(edges, values, rows, step)
    # An atom on a wall takes all of its rounded values, so their interval joins the next bin.
    spare = [step * (0.75 if end in atoms else 0.25) for end in ends]
    inner = edges[(edges > ends[0] + spare[0]) & (edges < ends[1] - spare[1])]
    # Only by zero can edges lie so close that a slope between them would overflow.
    inner = inner[(np.abs(inner) >= max(1e-300 * (high - low), _NARROWEST)) | (inner == 0)]
    return np.concatenate([ends[:1], inner, ends[1:]])


def _between_ties(
    edges: FloatArray, values: FloatArray, rows: FloatArray, step: float
) -> FloatArray:
    """Let a repeated value reach halfway to its neighbours, as if rounded, but not over a gap."""
    middles, gaps = values[:-1] / 2 + values[1:] / 2, values[1:] - values[:-1]
    # Into a gap much wider than that on its other side, it reaches only as far as it does there.
    down, up = (
        np.where(gaps < 8 * other, gaps, other) / 2
        for other in (np.append(gaps[1:], gaps[-2]), np.append(gaps[1], gaps[:-1]))
    )
    lefts = np.append(values[0] - up[0], np.where(down < gaps / 2, values[1:] - down, middles))
    rights = np.append(np.where(up < gaps / 2, values[:-1] + up, middles), values[-1] + down[-1])
    j, slack = middles.searchsorted(edges), step / 50
    inside = (rows[j] > 1.5) & (lefts[j] + slack < edges) & (edges < rights[j] - slack)
    if not inside.any():
        return edges
    edges = np.sort(np.where(inside, np.where(edges <= values[j], lefts[j], rights[j]), edges))
    return edges[np.diff(edges, prepend=-math.inf) > slack]


@compiled
def _stretches(values: FloatArray, rows: FloatArray, scale: float) -> FloatArray:
    """Cut one group into about 32 stretches, and more in its tails. Each row stands for `scale`.

    Returns rows of (left, right, the width that its bins should have, how fast they may grow).
    """
    last, total, even = values.size - 1, 0.0, np.empty(values.size)
    for i in range(last + 1):  # A heap on a round number must not draw narrow bins to itself.
        even[i] = min(rows[i], 3 * rows[abs(i - 1)], 3 * rows[last - abs(last - i - 1)])
        total += even[i]
    result, size, start = np.empty((256, 4)), 0, 0
    before = held = widest = 0.0
    for i in range(1, last + 1):
        held, widest = held + (even[i - 1] + even[i]) / 2, max(widest, values[i] - values[i - 1])
        wanted = max(min(before, (total - before) / 2, total / 32), 5, total * 1e-9)
        if (held >= wanted and total - before - held > 3) or i == last:
            # One wide gap must not hide a tight cluster beside it.
            length = values[i] - values[start] - 0.9 * widest * (i > start + 3)
            result[size, 0], result[size, 1], result[size, 3] = values[start], values[i], _GROWTH
            result[size, 2] = length / min((held * scale) ** 0.22, 2 * (held * scale) ** 0.13, 14.0)
            size, start, before, held, widest = size + 1, i, before + held, 0.0, 0.0
    return result[:size]


@compiled
def _walk(stops: FloatArray, stretches: FloatArray, step: float) -> FloatArray:
    """Edges through all the stops, as far apart as every stretch allows, in whole steps if any."""
    edges, size, x = np.empty(0), 0, stops[0]
    for _ in range(2):  # The first walk only counts them.
        edges, size, x = np.empty(size + 1), 0, stops[0]
        for stop in stops:
            while x < stop:
                edges[min(size, edges.size - 1)], width = x, math.inf
                for k in range(len(stretches)):
                    distance = max(stretches[k, 0] - x, x - stretches[k, 1], 0.0)
                    width = min(width, stretches[k, 2] + stretches[k, 3] * distance)
                width = max(width, step, np.spacing(abs(x)), _NARROWEST)
                if stop - x < 4 * width:
                    width = (stop - x) / max(np.rint((stop - x) / width), 1.0)
                if step:
                    width = step * max(np.rint(width / step), 1.0)
                x, size = stop if stop - x < 1.25 * width else x + width, size + 1
    edges[size] = x
    return edges
