"""Count a sample into bins, and part it into groups that lie far apart and are fitted singly."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parzen._engine.bins import lay_out
from parzen._engine.jit import compiled
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.sample import Rows, Sample
from parzen.sample.repeats import repeats
from parzen.sample.rounding import Rounding
from parzen.spline.edges import bin_edges
from parzen.spline.search import Finder

_PILOT_ROWS = 4096
_MANY_GROUPS, _MOST_GROUPS = 8, 64
_MOST_COUNTS = 1e9  # Beyond this, the bins' width limits the accuracy, and no longer the noise.


class Pilot(NamedTuple):
    """Distinct values from all over a sample, in order, with its extremes; and the rows at each."""

    values: FloatArray
    rows: FloatArray


@dataclass(frozen=True)
class Group:
    """Values far from all others, in bins that run on into empty margins or up to a wall.

    A wall is a place that no value may pass: a bound, or a pile at an extreme of the sample.
    """

    edges: FloatArray
    counts: FloatArray  # Effective numbers of observations.
    first: int  # The values lie between these two edges.
    last: int
    walls: tuple[bool, bool]  # Whether the first edge, and the last, is one.
    pilot: Pilot
    turns: int = 1  # Data on a circle is written out several times in a row.

    @cached_property
    def size(self) -> float:
        return float(self._below[-1]) / self.turns

    @cached_property
    def spread(self) -> float:
        """The standard deviation of a normal with the same quartiles."""
        lower, upper = self.at_ranks(self.size / 4, 3 * self.size / 4)
        return max(upper - lower, math.ulp(upper)) / 1.349

    def at_ranks(self, *ranks: float) -> list[float]:
        """The places that have these counts below them."""
        held = slice(self.first, self.last + 1)
        return [*np.interp(ranks, self._below[held], self.edges[held]).tolist()]

    @cached_property
    def _below(self) -> FloatArray:
        return np.concatenate([[0], self.counts.cumsum()])


class Binned(NamedTuple):
    """A sample without its atoms."""

    edges: FloatArray
    shares: FloatArray  # Of the whole sample's weight, in each bin.
    pilot: Pilot
    groups: list[Group]

    def points(self) -> tuple[FloatArray, FloatArray]:
        """The pilot's values and the middles of bins that it missed, with the share of each."""
        values, rows = self.pilot
        bins = self.edges[1:-1].searchsorted(values, "right")
        seen = np.bincount(bins, rows, self.shares.size)
        unseen = np.flatnonzero((seen == 0) & (self.shares > 0))
        middles = self.edges[unseen] / 2 + self.edges[unseen + 1] / 2
        shares = self.shares[bins] * rows / seen[bins]
        return np.append(values, middles), np.append(shares, self.shares[unseen])


def pilot_of(sample: Sample, atoms: Mapping[float, float]) -> Pilot:
    """The pilot of the sample without these atoms."""
    size = _PILOT_ROWS << int(-math.log2(1 - sum(atoms.values()) + 1e-15))
    values, rows, error = repeats(sample, size)
    if values.size > 4 * size:  # A sketch gives all its cells.
        picks = rows.cumsum().searchsorted((np.arange(size) + 0.5) * (rows.sum() / size))
        picks, counts = np.unique(picks, return_counts=True)
        values, rows = values[picks], counts.astype(np.float64)
    low, high = sample.extremes
    if values[0] != low or values[-1] != high:
        inner = (low < values) & (values < high)
        ends = np.maximum([rows[values <= low].sum(), rows[values >= high].sum()], 1)
        values = np.concatenate([[low], values[inner], [high]])
        rows = np.concatenate([ends[:1], rows[inner], ends[1:]])
    for atom in atoms:
        kept = np.abs(values - atom) > error
        values, rows = values[kept], rows[kept]
    return Pilot(values, rows)


def binned(
    sample: Sample,
    walls: tuple[float, float],
    rounded: Rounding | None,
    atoms: Mapping[float, float],
    split: bool = True,
) -> Binned:
    """Bin the sample without its atoms. Unless `split`, it stays one group."""
    values, rows = pilot = pilot_of(sample, atoms)
    n, rest = min(sample.effective_n, _MOST_COUNTS), 1 - sum(atoms.values())
    starts = (
        _group_starts(values, rounded.step if rounded else 0.0)
        if split and n >= 6
        else np.empty(0, np.int64)
    )
    edges = bin_edges(
        values, rows, _parts(starts, values.size), n * rest, sample.extremes, walls, rounded, atoms
    )
    shares = _weights_in(edges, sample, pilot) / sample.summary.weight
    for value, share in atoms.items():
        j = edges[1:-1].searchsorted(value, "right")
        shares[j] = shares[j] - share if shares[j] > share * (1 + 1e-12) else 0.0
    counts = shares * n
    counts /= _redundancy(edges, counts, rows, n * rest)

    cuts = starts
    if starts.size:  # A gap in a subsample may be none in the whole.
        ends = values[starts - 1], values[starts]
        cuts, tops = (edges.searchsorted(ends[0] * (1 - t) + ends[1] * t) for t in (0.2, 0.7))
        empty = [not counts[cut : top - 1].any() for cut, top in zip(cuts, tops, strict=True)]
        starts, cuts = starts[empty], cuts[empty]
    groups = [
        _group(edges, counts, bins, walls, Pilot(values[part], rows[part]))
        for part, bins in zip(_parts(starts, values.size), _parts(cuts, counts.size), strict=True)
        if counts[bins].any()
    ]
    return Binned(edges, shares, pilot, groups)


def _weights_in(edges: FloatArray, sample: Sample, pilot: Pilot) -> FloatArray:
    if not isinstance(sample, Rows):
        return sample.tally(lay_out(edges, False, 0.0)).slots[1:-1]
    # A histogram's search is made for bins of like widths, and here is several times slower.
    spare = pilot.values.size // 500
    finder = Finder(edges, pilot.values.item(spare), pilot.values.item(-1 - spare))
    return np.asarray(sum(sample.map_blocks(finder.totals)))


def _redundancy(edges: FloatArray, counts: FloatArray, rows: FloatArray, n: float) -> float:
    """How many rows count as one, where ties make the counts more uneven than chance would."""
    copies = float(rows @ (rows / rows.sum()))  # Of a typical row.
    if copies < 1.05:
        return 1.0
    copies, excess = copies * max(n / rows.sum(), 1), _dispersion(edges, counts)
    # Either the rows were duplicated, or they are heaped. Then some of the excess is shape.
    redundancy = copies if excess > max(copies / 2, 1) else excess / 4
    least = 150 if rows.size > 100 else 400  # A few much-used values, as on a menu, are shape too.
    return max(min(redundancy, n / least), 1)


def _parts(starts: IntArray, size: int) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise([0, *starts.tolist(), size])]


def _group(
    edges: FloatArray, counts: FloatArray, bins: slice, walls: tuple[float, float], pilot: Pilot
) -> Group:
    """The values in these bins, with margins about as wide as their range."""
    occupied = counts[bins].nonzero()[0]
    first, last = bins.start + occupied.item(0), bins.start + occupied.item(-1) + 1
    low, high = edges.item(first), edges.item(last)
    margin = (high - low) * (1 + 10 / max(last - first, 3) ** 2)
    left = max(int(edges.searchsorted(low - margin, "right")) - 1, 0)
    right = min(int(edges.searchsorted(high + margin)), counts.size)
    own = np.zeros(right - left)
    own[first - left : last - left] = counts[first:last]
    at_walls = edges.item(left) == walls[0], edges.item(right) == walls[1]
    return Group(edges[left : right + 1], own, first - left, last - left, at_walls, pilot)


def _group_starts(values: FloatArray, step: float) -> IntArray:
    """The index of each value that starts a new group."""
    starts = _wide_gaps(values, step, 1.0)
    if starts.size >= _MANY_GROUPS:  # Many like gaps are a pattern within a group, unless vast.
        starts = _wide_gaps(values, step, 20.0)
    if starts.size >= _MOST_GROUPS:
        gaps = values[starts] - values[starts - 1]
        starts = starts[gaps > 10 * np.sort(gaps)[-_MOST_GROUPS]]
    return starts


@compiled
def _wide_gaps(values: FloatArray, step: float, ratio: float) -> IntArray:
    """Gaps `ratio` times as wide as the runs of values beside them, or more so."""
    found, count, run = np.empty(values.size, np.int64), 0, max(min(10, values.size // 2), 2)
    for i in range(1, values.size):
        gap, span, most, fewest = values[i] - values[i - 1] - step, step, 0, values.size
        before, after = values[max(i - run, 0)], values[min(i + run, values.size) - 1]
        if gap <= min(values[i - 1] - before, after - values[i]):  # Most gaps end here, quickly.
            continue
        for start, way in ((i - 1, -1), (i, 1)):
            j = start
            while (
                0 <= j + way < values.size
                and span < gap
                and abs(values[j + way] - values[j]) < gap / 2
            ):
                j += way
                span = max(span, abs(values[j] - values[start]) + step)
            most, fewest = max(most, abs(j - start) + 1), min(fewest, abs(j - start) + 1)
        caution = min(max(50 / fewest, 1), 10)  # Chance alone parts short runs.
        if most >= run and gap > span * ratio * caution:
            found[count], count = i, count + 1
    return found[:count]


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
        if held >= 3 and variance < math.inf:
            total, found = total + abs(difference) / math.sqrt(variance), found + 1
    ratio = (total / max(found, 1)) ** 2 * math.pi / 2
    return ratio if found >= 16 and ratio > 1 + 8 / math.sqrt(found) else 1.0
