"""A density whose logarithm is straight between many nodes, so that every query has a formula."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from parzen._engine.jit import compiled, frozen
from parzen._utils.lazy import cached_property
from parzen._utils.threads import in_blocks
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import Smoother, shares_below_and_above

Indices = NDArray[np.uint32]


def areas(nodes: FloatArray, logs: FloatArray) -> FloatArray:
    """The area under each piece."""
    drops = -np.abs(logs[1:] - logs[:-1]) - 1e-300
    return (
        np.exp(np.maximum(logs[1:], logs[:-1]))
        * (nodes[1:] - nodes[:-1])
        * (np.expm1(drops) / drops)
    )


class Pieces(Smoother):
    """The nodes reach a bound, or so far out that the density underflows.

    An atom is a piece with mass but no width. `cdf`, `sf`, `ppf` and `draw` include it.
    """

    def __init__(
        self,
        nodes: FloatArray,
        logs: FloatArray,
        support: tuple[float, float],
        view: tuple[float, float, float],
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
        self._support, self.view, self.atoms = support, view, atoms

    def without_atoms(self) -> "Pieces":
        nodes, firsts = np.unique(self.nodes, return_index=True)
        return Pieces(nodes, self.logs[firsts], self._support, self.view, {})

    @property
    def support(self) -> tuple[float, float]:
        return self._support

    def extent(self, cut: float) -> tuple[float, float]:
        low, high, unit = self.view
        return max(low - cut * unit, self._support[0]), min(high + cut * unit, self._support[1])

    @cached_property
    def knots(self) -> FloatArray:
        return np.unique(self.nodes)

    def logpdf(self, y: FloatArray) -> FloatArray:
        return in_blocks(self._logpdf, y)

    def pdf(self, y: FloatArray) -> FloatArray:
        return in_blocks(lambda part: np.exp(self._logpdf(part)), y)

    def _logpdf(self, y: FloatArray) -> FloatArray:
        return _logpdf(frozen(y), self._pieces_at(y), self.nodes, self.logs, *self._support)

    def cdf(self, y: FloatArray) -> FloatArray:
        return in_blocks(lambda part: self._share(part, 0), y)

    def sf(self, y: FloatArray) -> FloatArray:
        return in_blocks(lambda part: self._share(part, 1), y)

    def _share(self, y: FloatArray, side: int) -> FloatArray:
        return _share(
            frozen(y), self._pieces_at(y), self.nodes, self.logs, self._levels[side], side
        )

    def ppf(self, p: FloatArray) -> FloatArray:
        def invert(p: FloatArray) -> FloatArray:
            return _ppf(
                frozen(p),
                self._levels[0][1:-1].searchsorted(p).astype(np.uint32),
                self.nodes,
                self.logs,
                self._levels[0],
            )

        return in_blocks(invert, p)

    @cached_property
    def moments(self) -> tuple[float, float]:
        held = self.masses > 0
        masses, widths = self.masses[held], np.diff(self.nodes)[held]
        centres, variances = _centres(np.diff(self.logs)[held])
        places = self.nodes[:-1][held] - self.view[0] + centres * widths
        mean = masses @ places
        distances = np.sqrt(masses) * np.hypot(places - mean, np.sqrt(variances) * widths)
        return float(self.view[0] + mean), math.hypot(*distances.tolist())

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

    def _pieces_at(self, y: FloatArray) -> Indices:
        return self.nodes[1:-1].searchsorted(y, "right").astype(np.uint32)


@compiled
def _logpdf(
    y: FloatArray, pieces: Indices, nodes: FloatArray, logs: FloatArray, low: float, high: float
) -> FloatArray:
    result = np.empty(y.size)
    for i in range(y.size):
        j = pieces[i]
        along = (y[i] - nodes[j]) / (nodes[j + 1] - nodes[j])
        log = logs[j] + along * (logs[j + 1] - logs[j])
        if not abs(log) < 1e308:  # At an atom on the last node, or too far out for float64.
            log = logs[j] if y[i] == nodes[j] else -1e308 if y[i] == y[i] else y[i]
        result[i] = -math.inf if y[i] < low or y[i] > high or abs(y[i]) == math.inf else log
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
    result = np.empty(y.size)
    for i in range(y.size):
        near, far = pieces[i] + side, pieces[i] + 1 - side
        along = (y[i] - nodes[near]) / (nodes[far] - nodes[near])
        if nodes[far] == nodes[near] and y[i] == nodes[near]:
            along = 1.0 - side
        along = 0.0 if along < 0 else 1.0 if along > 1 else along
        rise = logs[far] - logs[near]
        if rise > 0:
            along = math.exp(rise * (along - 1)) * math.expm1(-rise * along) / math.expm1(-rise)
        elif rise < 0:
            along = math.expm1(rise * along) / math.expm1(rise)
        result[i] = levels[near] + along * (levels[far] - levels[near])
    return result


@compiled
def _ppf(
    p: FloatArray, pieces: Indices, nodes: FloatArray, logs: FloatArray, levels: FloatArray
) -> FloatArray:
    result = np.empty(p.size)
    for i in range(p.size):
        j = pieces[i]
        along = _along((p[i] - levels[j]) / (levels[j + 1] - levels[j]), logs[j + 1] - logs[j])
        result[i] = min(nodes[j] + along * (nodes[j + 1] - nodes[j]), nodes[j + 1])
    return result


@compiled
def _along(share: float, rise: float) -> float:
    """How far along a piece this share of its mass is reached."""
    if rise > 30:
        return max(1 + math.log(share + math.exp(-rise)) / rise, 0.0)
    return min(math.log1p(share * math.expm1(rise)) / rise, 1.0) if rise else share


def _centres(rises: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and the variance of each piece, as if it ran from 0 to 1."""
    slight = np.abs(rises) < 1e-3
    steep = np.where(slight, 1.0, rises)
    slope = 1 / np.tanh(steep / 2)
    means = np.where(slight, rises / 12, slope / 2 - 1 / steep) + 0.5
    return means, np.where(slight, 1 / 12, (1 / steep) ** 2 - (slope * slope - 1) / 4).clip(0)
