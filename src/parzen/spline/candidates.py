"""The splines that are tried on one group, and the share that each earns.

A spline's score is its log-likelihood, less a price for each effective parameter and for each
choice that it took from the data. The prices were tuned on simulated samples.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parzen._utils.threads import limited, map_threads
from parzen._utils.typedefs import FloatArray, IntArray
from parzen.spline.groups import Group
from parzen.spline.pieces import areas
from parzen.spline.scales import Asinh, Log, Plain, Scale
from parzen.spline.smoothing import has_two_peaks, interpolate, smooth

_PRICE_OF_ASINH = 2.5
_PRICE_OF_EDGE = 5.0  # For ending at an extreme value, and 30 % more on a log scale from there.
_PRICE_OF_PEAKS = 3.5  # For having more than one.
_PRICE_OF_HISTOGRAM = 20.0
_TEMPERATURE = 1.6  # A share falls by a factor of e for this much score.
_LEAST_SHARE = 0.1  # Of the best spline's.
_BINS_FOR_THREADS = 250
_ROUGH_UP_TO = 500  # More values than this show their narrow peaks to any spline.


class Form(NamedTuple):
    """A kind of spline. `smooth` explains the numbers."""

    order: int
    bent: bool = False  # When stiff it is the scale's family, and else a polynomial on the scale.
    reach: float = 5.0
    searches: int = 6
    adaptations: int = 7


_FLAT, _STRAIGHT, _PARABOLA, _FAMILY = Form(1), Form(2), Form(3), Form(2, bent=True)
# In a small sample, the search for one penalty would smooth a row of narrow peaks away.
_ROUGH = Form(2, reach=1.3, searches=1, adaptations=2)
_HISTOGRAM = Form(0)  # The last resort.


class Setting(NamedTuple):
    scale: Scale
    left: int  # The first edge and the last, among the group's.
    right: int
    forms: list[Form]
    price: float


class Spline(NamedTuple):
    scale: Scale
    length: float  # Of the data on the scale, which is the unit of `places`.
    edges: FloatArray
    places: FloatArray
    logs: FloatArray  # Of the expected count in that unit, at the middle of each bin.
    variances: FloatArray  # Of the logs.
    means: FloatArray  # The expected count in each bin.
    freedom: float
    score: float

    def log_counts(self, nodes: FloatArray) -> FloatArray:
        """The log of the expected count in a unit of x, with exponential tails beyond the bins."""
        starts = nodes.searchsorted(self.edges)
        left, right = starts.item(0), starts.item(-1)
        x, logs = nodes[left : right + 1], np.empty(nodes.size)
        logs[left : right + 1] = self._between_bins(x, starts[:-1] - left)
        for end, inward, tail in (left, 1, slice(left)), (right, -1, slice(right + 1, None)):
            slope = (logs[end + inward] - logs[end]) / abs(nodes[end + inward] - nodes[end])
            # So steep that at most one value is expected out there.
            rate = max(np.exp(logs[end]), slope, 4 / (x[-1] - x[0]))
            logs[tail] = logs[end] - np.minimum(rate * np.abs(nodes[tail] - nodes[end]), 1e300)
        return logs

    def _between_bins(self, x: FloatArray, starts: IntArray) -> FloatArray:
        """Interpolate. Where bins are coarse, nudge the curve until each holds its count."""
        at, middles = self.scale.place(x) / self.length, self.logs
        log_slopes = self.scale.log_slope(x) - math.log(self.length)
        for _ in range(8):
            logs = interpolate(self.places, middles, at) + log_slopes
            held = np.add.reduceat(areas(x, logs), starts)
            if np.abs(held - self.means).sum() < 0.004 * self.means.sum() + 0.3:
                break
            middles = middles + np.log((self.means + 0.01) / (held + 0.01)).clip(-2, 2)
        else:  # No smooth curve does, as where a full bin lies between empty ones.
            bins = starts.searchsorted(np.arange(x.size), "right") - 1
            for _ in range(3):
                shifts = np.log((self.means + 0.01) / (held + 0.01))[bins]
                logs += np.minimum(shifts, np.append(shifts[0], shifts[:-1]))
                held = np.add.reduceat(areas(x, logs), starts)
        return np.asarray(logs + np.log(self.means.sum() / held.sum()))


def best_splines(group: Group) -> list[tuple[float, Spline]]:
    """The splines that fit the group well, each with its share."""
    tries = [(setting, form) for setting in _settings(group) for form in setting.forms]
    with limited(None if group.counts.size > _BINS_FOR_THREADS else 1):
        found = [*filter(None, map_threads(lambda each: _fitted(group, *each), tries[::-1]))]
    best = max((spline.score for spline in found), default=0.0)
    weights = [math.exp((spline.score - best) / _TEMPERATURE) for spline in found]
    kept = [pair for pair in zip(weights, found, strict=True) if pair[0] > _LEAST_SHARE]
    total = sum(weight for weight, _ in kept)
    return [(weight / total, spline) for weight, spline in kept]


def _fitted(group: Group, setting: Setting, form: Form) -> Spline | None:
    scale, left, right, _, price = setting
    edges, counts = group.edges[left : right + 1], group.counts[left:right]
    first, last, places = group.first - left, group.last - left, scale.place(edges)
    length = places.item(last) - places.item(first)
    places /= length
    log_slopes = np.log((places[1:] - places[:-1]) / (edges[1:] - edges[:-1]))
    if not np.isfinite(log_slopes).all():  # On this scale, float64 cannot tell some edges apart.
        return None
    # Beyond the data every spline runs straight, so that none turns up again.
    bends, held = np.zeros(counts.size), slice(max(first - 2, 0), last + 1)
    if form.bent:
        bend = scale.bend(edges[1:][held])
        bends[held] = bend / bend.max()
    elif form.order == 3:
        bends[held] = 1
    logs, variances, means, fit, freedom = smooth(
        counts, places, bends, form.order, form.reach, form.searches, form.adaptations
    )
    # Most of a rough spline's freedom was not fitted to the data, and so costs less.
    paid = min(freedom, 2.7 + 0.55 * freedom) if form is _ROUGH else freedom
    per_parameter = max(0.4 * math.log(group.size), 1.2)  # A shade under Schwarz's.
    if not math.isfinite(score := (fit - per_parameter * paid) / group.turns - price):
        return None
    score -= _PRICE_OF_PEAKS * (group.turns == 1 and has_two_peaks(logs + log_slopes))
    variances += 1.5 / group.size * isinstance(scale, Asinh)  # Its unit is an estimate too.
    return Spline(scale, length, edges, places, logs, variances, means, freedom, score)


def _settings(group: Group) -> Iterator[Setting]:
    edges, size, n = group.edges, group.counts.size, group.size
    (median,) = group.at_ranks(n / 2)
    yield Setting(Plain(0.0), 0, size, [_HISTOGRAM], _PRICE_OF_HISTOGRAM)
    if group.turns > 1:
        yield Setting(Plain(median), 0, size, [_FLAT, _STRAIGHT, _PARABOLA], 0.0)
        return
    if edges[group.last] - edges[group.first] > 4 * group.spread:
        yield Setting(
            Asinh(median, _core_width(group)), 0, size, [_FAMILY, _PARABOLA], _PRICE_OF_ASINH
        )
    for low, high in sorted({(False, False), (_is_sharp(group, 0), _is_sharp(group, -1))}):
        left, right = group.first if low else 0, group.last if high else size
        shut, price = (low or group.walls[0], high or group.walls[1]), _PRICE_OF_EDGE * (low + high)
        if edges[group.last] - edges[group.first] < 60 * group.spread:
            forms = [_FLAT] * all(shut) + [_ROUGH] * (not price and n < _ROUGH_UP_TO)
            yield Setting(Plain(median), left, right, [_STRAIGHT, _PARABOLA, *forms], price)
        if any(shut):
            ends = [
                (1, edges[left], (edges[left + 1] - edges[left]) * (1.5 if low else 0.4)),
                (-1, edges[right], (edges[right] - edges[right - 1]) * (1.5 if high else 0.4)),
            ]
            scale = Log([end for end, is_shut in zip(ends, shut, strict=True) if is_shut])
            yield Setting(scale, left, right, [_FAMILY, _PARABOLA], 1.3 * price)


def _is_sharp(group: Group, end: int) -> bool:
    """Whether values crowd at the low end (0) or the high (−1), as at an edge that is no wall."""
    n = group.size
    k = min(max(3, math.sqrt(n) / 2), n / 6)
    extreme, near, inner = group.at_ranks(*(n - rank if end else rank for rank in (0, k, 3 * k)))
    if group.walls[end] and abs(extreme - group.edges[end]) < 3 * abs(near - extreme) / k:
        return False
    return abs(near - extreme) < 1.5 * abs(inner - near)


def _core_width(group: Group) -> float:
    """Where the tails start: for Student's t, its scale times the root of its degrees of freedom.

    That is within 4 % of this function of the quantiles, from 1 to 5 degrees. Lighter tails
    are taken for those, as the plain scale serves them.
    """
    low, high = group.at_ranks(0.025 * group.size, 0.975 * group.size)
    heaviness = (high - low) / (1.349 * group.spread) - 2.91  # 0 for a normal.
    return 1.7 * group.spread * math.pow(min(max(heaviness, 0.6), 10), -0.42)
