"""A density whose logarithm is straight between many nodes, so that every query has a formula."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled, frozen, helper
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, in_blocks, limited
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import Smoother, shares_below_and_above
from parzen.spline.search import Finder, Indices

_NO_MASS = 1e-17
_GENTLE = 0.2  # Up to this rise in a piece, short series are exact in float64, and quicker.


def areas(nodes: FloatArray, logs: FloatArray) -> FloatArray:
    """The area under each piece."""
    drops = -np.abs(logs[1:] - logs[:-1]) - 1e-300
    tops = np.exp(np.maximum(logs[1:], logs[:-1]) + np.log(nodes[1:] - nodes[:-1]))
    return np.asarray(tops * (np.expm1(drops) / drops))


class View(NamedTuple):
    """The data's extremes, and the bandwidth that a rule of thumb would give."""

    low: float
    high: float
    bandwidth: float


class Pieces(Smoother):
    """The nodes reach a bound, or so far out that the density underflows.

    An atom lies on a node, as a piece with mass but no width. All but the density include it.
    """

    support = -math.inf, math.inf

    def __init__(
        self,
        nodes: FloatArray,
        logs: FloatArray,
        support: tuple[float, float],
        view: View,
        atoms: Mapping[float, float],
    ) -> None:
        masses = areas(nodes, logs)
        scale = (1 - sum(atoms.values())) / masses.sum()
        logs, masses = logs + math.log(scale), masses * scale
        if atoms:
            at = nodes.searchsorted(list(atoms))
            nodes, logs = np.insert(nodes, at, nodes[at]), np.insert(logs, at, logs[at])
            masses = np.insert(masses, at, list(atoms.values()))
        self.nodes, self.logs, self.masses = nodes, logs, masses
        self.support, self.view, self.atoms, self.workers = support, view, atoms, current_limit()

    def without_atoms(self) -> "Pieces":
        nodes, firsts = np.unique(self.nodes, return_index=True)
        return Pieces(nodes, self.logs[firsts], self.support, self.view, {})

    def extent(self, cut: float) -> tuple[float, float]:
        low, high, bandwidth = self.view
        first, last = self.nodes.item(0), self.nodes.item(-1)
        return max(low - cut * bandwidth, first), min(high + cut * bandwidth, last)

    @cached_property
    def knots(self) -> FloatArray:
        """The nodes, without those so far out in an endless tail that no mass is left."""
        (below, above), (low, high) = self._levels, self.support
        first = 0 if low > -math.inf else np.count_nonzero(below < _NO_MASS) - 1
        beyond = 0 if high < math.inf else np.count_nonzero(above < _NO_MASS) - 1
        return np.unique(self.nodes[first : self.nodes.size - beyond])

    def pdf(self, y: FloatArray) -> FloatArray:
        return self._each(y, self._finder, _pdf, *self.support)

    def logpdf(self, y: FloatArray) -> FloatArray:
        return self._each(y, self._finder, _logpdf, *self.support)

    def cdf(self, y: FloatArray) -> FloatArray:
        return self._each(y, self._finder, _share, self._levels[0], 0)

    def sf(self, y: FloatArray) -> FloatArray:
        return self._each(y, self._finder, _share, self._levels[1], 1)

    def ppf(self, p: FloatArray) -> FloatArray:
        return self._each(p, self._quantile_finder, _ppf, self._levels[0], self._rates)

    @cached_property
    def moments(self) -> tuple[float, float]:
        held, middle = self.masses > 0, self.nodes[self.masses.argmax()]
        masses, widths = self.masses[held], np.diff(self.nodes)[held]
        centres, variances = _centres(np.diff(self.logs)[held])
        places = self.nodes[:-1][held] - middle + centres * widths
        mean = masses @ places
        distances = np.sqrt(masses) * np.hypot(places - mean, np.sqrt(variances) * widths)
        return float(middle + mean), math.hypot(*distances.tolist())

    def tail_mean(self, p: float, upper: bool) -> float:
        """The mean of the lowest share `p`, or of the highest."""
        way = -1 if upper else 1
        nodes, logs, masses = self.nodes[::way], self.logs[::way], self.masses[::way]
        levels = self._levels[upper][::way]
        j = int(levels[1:-1].searchsorted(p))
        rises, widths = np.diff(logs[: j + 2]), np.diff(nodes[: j + 2])
        along = _along((p - levels[j]) / (levels[j + 1] - levels[j]), rises[j])
        rises[j], widths[j] = rises[j] * along, widths[j] * along
        places = nodes[: j + 1] - nodes[j] + _centres(rises)[0] * widths
        return float(nodes[j] + np.append(masses[:j], p - levels[j]) @ places / p)

    @cached_property
    def _levels(self) -> tuple[FloatArray, FloatArray]:
        return shares_below_and_above(self.masses)

    @cached_property
    @np.errstate(all="ignore")
    def _rates(self) -> FloatArray:
        """One over the mass that each piece would hold if it stayed as high as it starts."""
        rises = np.diff(self.logs)
        return np.where(rises == 0, 1, np.expm1(rises) / rises) / np.diff(self._levels[0])

    @cached_property
    def _finder(self) -> Finder:
        first, last = self.masses.cumsum().searchsorted([0.002, 0.998])
        return Finder(self.nodes, self.nodes.item(first), self.nodes.item(last + 1))

    @cached_property
    def _quantile_finder(self) -> Finder:
        # Where p is just what an atom reaches, the quantile is that atom and not the next piece.
        below = self._levels[0]
        return Finder(np.nextafter(below, 2.0) if self.atoms else below, 0.0, 1.0)

    def _each(
        self, y: FloatArray, finder: Finder, formula: Callable[..., FloatArray], *more: object
    ) -> FloatArray:
        def apply(part: FloatArray) -> FloatArray:
            part = frozen(part)
            return formula(part, finder.find(part), self.nodes, self.logs, *more)

        with limited(self.workers):
            return in_blocks(apply, y)


def _pdf(
    y: FloatArray, pieces: Indices, nodes: FloatArray, logs: FloatArray, low: float, high: float
) -> FloatArray:
    found = _logpdf(y, pieces, nodes, logs, low, high)
    return np.exp(found, out=found)


@compiled
def _logpdf(
    y: FloatArray, pieces: Indices, nodes: FloatArray, logs: FloatArray, low: float, high: float
) -> FloatArray:
    result, low, high = np.empty(y.size), max(low, -1.79e308), min(high, 1.79e308)
    for i in range(y.size):
        j, k = pieces[i], pieces[i] + np.uint32(1)
        log = logs[j] + (y[i] - nodes[j]) / (nodes[k] - nodes[j]) * (logs[k] - logs[j])
        if not abs(log) < 1e308:  # At an atom on the last node, or too far out for float64.
            log = logs[j] if y[i] == nodes[j] else -1e308 if y[i] == y[i] else y[i]
        result[i] = -math.inf if y[i] < low or y[i] > high else log
    return result


@compiled
def _share(
    y: FloatArray,
    pieces: Indices,
    nodes: FloatArray,
    logs: FloatArray,
    levels: FloatArray,
    side: int,
) -> FloatArray:
    """The mass below each point or, on `side` 1, above it."""
    result = np.empty(y.size)
    for i in range(y.size):
        near, far = pieces[i] + np.uint32(side), pieces[i] + np.uint32(1 - side)
        along, rise = (y[i] - nodes[near]) / (nodes[far] - nodes[near]), logs[far] - logs[near]
        if not 0 < along < 1:
            along = 1.0 - side if y[i] >= nodes[pieces[i] + 1] else side if y[i] == y[i] else y[i]
        elif abs(rise) < _GENTLE:
            along *= _growth(rise * along) / _growth(rise)
        else:
            fall = -abs(rise)
            along = (
                math.exp(max(rise, 0) * (along - 1)) * math.expm1(fall * along) / math.expm1(fall)
            )
        result[i] = levels[near] + along * (levels[far] - levels[near])
    return result


@compiled
def _ppf(
    p: FloatArray,
    pieces: Indices,
    nodes: FloatArray,
    logs: FloatArray,
    levels: FloatArray,
    rates: FloatArray,
) -> FloatArray:
    result = np.empty(p.size)
    for i in range(p.size):
        j, k = pieces[i], pieces[i] + np.uint32(1)
        rise, share = logs[k] - logs[j], p[i] - levels[j]
        if abs(rise) < _GENTLE and rates[j] < math.inf:
            along = _gently_along(share * rates[j], rise)
        else:
            along = _along(share / (levels[k] - levels[j]), rise)
        result[i] = min(nodes[j] + along * (nodes[k] - nodes[j]), nodes[k])
    return result


@helper
def _along(share: float, rise: float) -> float:
    """How far along a piece this share of its mass is reached: log1p(share·expm1(rise)) / rise."""
    if abs(rise) < _GENTLE:
        return _gently_along(share * _growth(rise), rise)
    if rise > 30:
        return max(1 + math.log(share + math.exp(-rise) + 5e-324) / rise, 0.0)
    return min(math.log1p(max(share * math.expm1(rise), -1 + 2.0**-53)) / rise, 1.0)


@helper
def _gently_along(flat: float, rise: float) -> float:
    """log1p(flat·rise) / rise, by the series of log1p(z) = 2·atanh(z / (2 + z))."""
    half = flat / (2 + flat * rise)
    s = (half * rise) ** 2
    return 2 * half * (1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11))))))


@helper
def _growth(z: float) -> float:
    """expm1(z) / z, for a gentle z."""
    inner = 1 / 720 + z * (1 / 5040 + z * (1 / 40320 + z * (1 / 362880)))
    return 1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120 + z * inner))))


def _centres(rises: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and the variance of each piece, as if it ran from 0 to 1."""
    slight = np.abs(rises) < 1e-3
    steep = np.where(slight, 1.0, rises)
    slope = 1 / np.tanh(steep / 2)
    means = np.where(slight, rises / 12, slope / 2 - 1 / steep) + 0.5
    return means, np.where(slight, 1 / 12, (1 / steep) ** 2 - (slope * slope - 1) / 4).clip(0)
