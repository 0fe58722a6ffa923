"""Count a sample into bins that follow the data, and find its far-apart groups."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parzen._engine.bins import lay_out
from parzen._engine.jit import compiled
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.sample import Sample
from parzen.sample.rounding import Rounding, repeats

T = np.array(
    [
        4,
        0,
        8,
        6,
        1.0,
        0.3,
        1,
        1.5,
        32,
        4,
        1.3,
        0.22,
        0.25,
        1.5,
        2,
        2,
        1.5,
        1.25,
        2,
        1,
        0.5,
        1,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
    ]
)

_PILOT_ROWS = 4096
_MOST_GROUPS = 32
_MOST_COUNTS = 1e9  # Beyond this, the bins' width limits the accuracy, and no longer the noise.
FARTHEST = 8e307  # So that the distance between any two edges is finite.


class Group(NamedTuple):
    """Values far from all others, in bins that run on into empty margins or up to a wall."""

    edges: FloatArray
    counts: FloatArray  # Effective numbers of observations.
    first: int  # The values lie between these two edges.
    last: int
    walls: tuple[bool, bool]  # Whether the first edge, and the last, is one.
    values: FloatArray  # Some of the values, and the rows that hold each.
    rows: FloatArray
    turns: int = 1  # Data on a circle is written out several times in a row.


def binned(
    sample: Sample,
    walls: tuple[float, float],
    rounded: Rounding | None,
    atoms: Mapping[float, float],
    split: bool = True,
) -> tuple[FloatArray, list[Group]]:
    """All the edges, and the groups, of the sample without its atoms. No bin crosses a wall."""
    rest, step = 1 - sum(atoms.values()), rounded.step if rounded else 0.0
    values, rows = pilot(sample, atoms)
    n = min(sample.effective_n, _MOST_COUNTS)
    starts = _wide_gaps(values, rows, step)[: None if split else 0]
    if starts.size >= _MOST_GROUPS:
        starts = np.sort(
            starts[np.argsort(values[starts - 1] - values[starts])[: _MOST_GROUPS - 1]]
        )

    edges = _edges(
        values, rows, n * rest, _parts(starts, values.size), sample.extremes, walls, rounded, atoms
    )
    counts = sample.tally(lay_out(edges, False, 0.0)).slots[1:-1] / sample.summary.weight
    for value, share in atoms.items():
        j = edges[1:-1].searchsorted(value, "right")
        counts[j] = counts[j] - share if counts[j] > share * (1 + 1e-12) else 0.0
    counts *= n
    if (tied := rows @ rows / rows.sum()) > 1.05:
        counts /= min(max(_dispersion(edges, counts), 1.0), tied * max(n * rest / rows.sum(), 1))

    cuts = starts
    if starts.size:  # A gap in a subsample may be none in the whole.
        ends = values[starts - 1], values[starts]
        cuts, tops = (edges.searchsorted(ends[0] * (1 - t) + ends[1] * t) for t in (0.2, 0.7))
        empty = [not counts[cut : top - 1].any() for cut, top in zip(cuts, tops, strict=True)]
        starts, cuts = starts[empty], cuts[empty]
    groups = []
    for part, bins in zip(_parts(starts, values.size), _parts(cuts, counts.size), strict=True):
        if not (occupied := counts[bins].nonzero()[0]).size:
            continue
        first, last = bins.start + occupied.item(0), bins.start + occupied.item(-1) + 1
        low, high = edges.item(first), edges.item(last)
        margin = (high - low) * (1 + 10 / max(last - first, 3) ** 2)
        left = max(int(edges.searchsorted(low - margin, "right")) - 1, 0)
        right = min(int(edges.searchsorted(high + margin)), counts.size)
        own = np.zeros(right - left)
        own[first - left : last - left] = counts[first:last]
        at_walls = edges.item(left) == walls[0], edges.item(right) == walls[1]
        groups.append(
            Group(
                edges[left : right + 1],
                own,
                first - left,
                last - left,
                at_walls,
                values[part],
                rows[part],
            )
        )
    return edges, groups


def _parts(starts: IntArray, size: int) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise([0, *starts.tolist(), size])]


def pilot(sample: Sample, atoms: Mapping[float, float]) -> tuple[FloatArray, FloatArray]:
    """Distinct values from all over the sample, with its extremes but no atoms; and their rows."""
    values, rows, error = repeats(
        sample, _PILOT_ROWS << int(-math.log2(1 - sum(atoms.values()) + 1e-15))
    )
    low, high = sample.extremes
    if values[0] != low or values[-1] != high:
        inner = (low < values) & (values < high)
        ends = np.maximum([rows[values <= low].sum(), rows[values >= high].sum()], 1)
        values = np.concatenate([[low], values[inner], [high]])
        rows = np.concatenate([ends[:1], rows[inner], ends[1:]])
    for atom in atoms:
        kept = np.abs(values - atom) > error
        values, rows = values[kept], rows[kept]
    return values, rows


def _edges(
    values: FloatArray,
    rows: FloatArray,
    n: float,
    parts: list[slice],
    extremes: tuple[float, float],
    walls: tuple[float, float],
    rounded: Rounding | None,
    atoms: Mapping[float, float],
) -> FloatArray:
    step, origin = rounded or (0.0, 0.0)

    def outward(x: float, side: int) -> float:
        """The next place from `x` that can be an edge."""
        if step and abs(x - origin) < 1e15 * step:
            return origin + (math.floor((x - origin) / step + 0.5) + side / 2) * step
        return x if side < 0 else math.nextafter(x, math.inf)

    low, high = extremes
    margin = min(3 * (high - low + step), FARTHEST)
    ends = max(low - margin, walls[0], -FARTHEST), min(high + margin, walls[1], FARTHEST)
    stops, stretches = {outward(ends[0], -1), outward(ends[1], 1)}, []
    for part in parts:
        left, right = values.item(part.start), values.item(part.stop - 1)
        if left < right:
            stretches.append(_stretches(values[part], rows[part], n / rows.sum(), T))
        else:  # A lone value says nothing of its spread, but for its distance from the others.
            others = np.abs(np.append(values, extremes) - left)
            width = step if rows[part.start] >= 10 and step else others[others > 0].min() / 50
            stretches.append(np.array([[left, right, width, T[12]]]))
            left, right = max(left - width / 4, ends[0]), min(right + width / 4, ends[1])
        stops |= {outward(left, -1), outward(right, 1)}
    for wall, near in zip(walls, (values[:2], values[:-3:-1]), strict=True):
        if wall in ends:  # The density may be a power of the distance from it.
            stretches.append(
                np.array([[wall, wall, (abs(near[0] - wall) or abs(near[-1] - wall)) / 4, 0.5]])
            )
    edges = _walk(np.array(sorted(stops)), np.concatenate(stretches), step)
    if not step and values.size > 1 and rows.max() > 1.5:
        edges = _between_ties(edges, values, rows)
    # An atom on a wall takes all of its rounded values, so their stretch joins the next bin.
    spare = [step * (0.75 if end in atoms else 0.25) for end in ends]
    inner = edges[(edges > ends[0] + spare[0]) & (edges < ends[1] - spare[1])]
    return np.concatenate([ends[:1], inner, ends[1:]])


def _between_ties(edges: FloatArray, values: FloatArray, rows: FloatArray) -> FloatArray:
    """Let a repeated value reach halfway to its neighbours, as if it were rounded."""
    gaps, middles = (
        np.diff(values, prepend=-math.inf, append=math.inf),
        values[:-1] / 2 + values[1:] / 2,
    )
    lefts = np.maximum(np.append(2 * values[0] - middles[0], middles), values - 1.5 * gaps[1:])
    rights = np.minimum(np.append(middles, 2 * values[-1] - middles[-1]), values + 1.5 * gaps[:-1])
    j = middles.searchsorted(edges)
    inside = (rows[j] > 1.5) & (lefts[j] < edges) & (edges < rights[j])
    return np.unique(np.where(inside, np.where(edges <= values[j], lefts[j], rights[j]), edges))


@compiled
def _dispersion(edges: FloatArray, counts: FloatArray) -> float:
    """How many times more the counts vary than Poisson counts would, as repeated rows make them.

    A fourth difference of their square roots cancels the shape, and leaves the noise.
    """
    total, found = 0.0, 0
    for first in range(counts.size - 4):
        difference = variance = held = 0.0
        unit = edges[first + 5] - edges[first]
        for j in range(first, first + 5):
            factor = math.sqrt(unit / (edges[j + 1] - edges[j]))
            for k in range(first, first + 5):
                if k != j:
                    factor *= unit / (edges[j] - edges[k] + (edges[j + 1] - edges[k + 1]))
            difference += factor * math.sqrt(counts[j])
            variance, held = variance + factor * factor / 4, held + (counts[j] > 0)
        if held >= 3:
            total, found = total + min(difference**2 / variance, 1e9) ** 0.5, found + 1
    ratio = (total / max(found, 1)) ** 2 * math.pi / 2
    return ratio if found >= 16 and ratio > 1 + 8 / math.sqrt(found) else 1.0


@compiled
def _wide_gaps(values: FloatArray, rows: FloatArray, step: float) -> IntArray:
    """The index of each value that starts a new group, far from the one before."""
    found, count = np.empty(values.size, np.int64), 0
    for i in range(1, values.size):
        gap, span, most, fewest = values[i] - values[i - 1] - step, step, 0.0, math.inf
        for start, direction in ((i - 1, -1), (i, 1)):
            j, held = start, rows[start] if step else 1.0
            while (
                0 <= j + direction < values.size
                and span < gap
                and abs(values[j + direction] - values[j]) < gap / 2
            ):
                j += direction
                span = max(span, abs(values[j] - values[start]) + step)
                held += rows[j] if step else 1.0
            most, fewest = max(most, held), min(fewest, held)
        if most >= min(10, max(values.size / 2, 3)) and gap > span * (1 if fewest >= 10 else 10):
            found[count], count = i, count + 1
    return found[:count]


@compiled
def _stretches(values: FloatArray, rows: FloatArray, scale: float, T: FloatArray) -> FloatArray:
    """Rows of (left, right, width, growth): the bin width that suits each stretch of one group."""
    total = 0.0
    for count in rows:
        total += count
    result, size, start, before, held = np.empty((256, 4)), 0, 0, 0.0, 0.0
    for i in range(1, values.size):
        held += (rows[i - 1] + rows[i]) / 2
        wanted = max(min(before, (total - before) / 2, total / T[8]), T[9], total * 1e-9)
        if (held >= wanted and total - before - held > 3) or i == values.size - 1:
            bins = min(T[10] * (held * scale) ** T[11], 14.0)
            result[size, 0], result[size, 1] = values[start], values[i]
            result[size, 2], result[size, 3] = (values[i] - values[start]) / bins, T[12]
            size, start, before, held = size + 1, i, before + held, 0.0
    return result[:size]


@compiled
def _walk(stops: FloatArray, stretches: FloatArray, step: float) -> FloatArray:
    """Edges through all the stops, as far apart as every stretch allows, in whole steps if any."""
    edges, x = [stops[0]], stops[0]
    for stop in stops[1:]:
        while x < stop:
            width = math.inf
            for k in range(len(stretches)):
                distance = max(stretches[k, 0] - x, x - stretches[k, 1], 0.0)
                width = min(width, stretches[k, 2] + stretches[k, 3] * distance)
            width = max(width, step, 1e-15 * abs(x), 1e-305)
            if stop - x < 4 * width:
                width = (stop - x) / max(np.rint((stop - x) / width), 1.0)
            if step:
                width = step * max(np.rint(width / step), 1.0)
            x = stop if stop - x < 1.25 * width else x + width
            edges.append(x)
    return np.array(edges)
