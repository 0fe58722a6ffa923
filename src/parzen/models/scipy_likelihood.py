"""The likelihood of any of SciPy's distributions, in coordinates that are free of units."""

import itertools
import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from parzen._utils.typedefs import Block, FloatArray
from parzen.models.adapter import ScipyModel
from parzen.models.families import Family

# Shapes to start from. A family with more shapes than one tries the first few for each.
_TRIALS = 1.5, 0.5, 5.0, -0.3, 20.0, -3.0, 0.15, 0.9, 2.7, -0.1, 0.03
_GRID = np.linspace(-7, 7, 97)
_QUARTILES = np.array([0.25, 0.5, 0.75])
_HOPELESS = -10  # A mean log-likelihood too low to climb from. A good fit has about −1.
_MOST_SHAPE = 1e13  # Beyond it, rounding can give SciPy's densities any height.
_NO_GAP = -40.0  # The log of a gap that is lost in rounding.


class Trials(NamedTuple):
    """Shapes to start from, and what they show of their family."""

    shapes: FloatArray  # A column for each try.
    quartiles: FloatArray  # The same.
    positive: list[bool]  # Which shapes must be.
    ends: list[bool]  # Whether the support has a lower end, and an upper.
    abrupt: bool  # The density jumps up from 0 at its lower end,
    falling: bool  # and only falls from there.
    singular: bool  # It is 0 or infinite at its centre, so the likelihood has many peaks.


@lru_cache
def _trials(dist: Any) -> Trials:
    """Read the trial shapes' densities on a grid. SciPy's own quartiles can take seconds."""
    tried = _TRIALS[: {1: 11, 2: 6, 3: 4}.get(dist.numargs, 3)]
    shapes = np.array([*itertools.product(tried, repeat=dist.numargs)]).T
    shapes = shapes[:, np.full(shapes.shape[1], dist._argcheck(*shapes), bool)]
    columns, zeros = shapes[:, :, None], np.zeros((shapes.shape[1], 1))
    low, high = (end + zeros for end in dist._get_support(*columns))
    growing = np.exp(_GRID)
    z = np.where(np.isfinite(high), high - 1 / growing, np.sinh(_GRID))
    z = np.where(np.isfinite(low), low + growing / (1 + growing / (high - low)), z)
    heights = np.exp(dist._logpdf((z[:, 1:] + z[:, :-1]) / 2, *columns))
    below = np.nan_to_num(heights * np.diff(z), posinf=0).cumsum(axis=1)
    pairs = zip(below, z[:, 1:], strict=True)
    ends = [bool(np.isfinite(end).all()) for end in (low, high)]
    return Trials(
        shapes,
        quartiles=np.array([np.interp(_QUARTILES * sums[-1], sums, at) for sums, at in pairs]).T,
        positive=[bool(row.min() > 0) for row in shapes],
        ends=ends,
        abrupt=ends[0] and bool(np.isfinite(dist._logpdf(low, *columns)).all()),
        falling=bool((np.diff(heights) <= 0).all()),
        singular=not any(ends) and bool(np.isinf(dist._logpdf(zeros, *columns)).any()),
    )


class Likelihood:
    """A family's mean log-likelihood, at many rows of unbounded coordinates at once.

    The coordinates are the shapes (or the logarithms of those that must be positive), and then
    loc / scale and the log scale. Where the support has an end, the log of the gap between it
    and the outermost value takes the place of one of these, so no step can leave a value outside.

    Attributes
    ----------
    located : bool
        Whether `loc` is fitted. Otherwise it is 0, and is no coordinate.
    ends : list of bool
        Whether the lower and the upper end of the support are placed by a gap.
    values, shares : ndarray
        The points, as multiples of `unit` from `origin`, and their shares of the weight.
    """

    def __init__(self, dist: Any, points: Block, family: Family) -> None:
        self.dist, self.name, self.located = dist, family.name, family.covers == "any"
        self.trials = _trials(dist)
        self.ends = [self.located and end for end in self.trials.ends]
        self.margins = [1 if end else 1 + 1e-10 for end in self.ends]

        values, weights = points
        below = np.arange(0.5, values.size) if weights is None else weights.cumsum() - weights / 2
        quartiles = np.interp(_QUARTILES * (below[0] + below[-1]), below, values)
        low, high = values[0], values[-1]
        edge = low if self.ends[0] else high if self.ends[1] else quartiles[1]
        self.origin = float(edge) if self.located else 0.0
        self.unit = float(quartiles[2] - quartiles[0] or high - low)
        self.quartiles = (quartiles - self.origin) / self.unit
        # A smaller gap would vanish when the origin is added back.
        self.least_gaps = np.spacing(np.maximum(np.abs([low, high]), 1e-16 * self.unit)) / self.unit
        self.use(points)

    def use(self, points: Block) -> None:
        values, weights = points
        self.values = (values - self.origin) / self.unit
        weights = np.ones(values.size) if weights is None else weights
        self.shares = weights / weights.sum()

    def parameters(self, at: FloatArray) -> tuple[list[FloatArray], FloatArray, FloatArray]:
        """The shapes, loc and scale, each as a column, in the units of `values`."""
        columns = at.T[:, :, None]
        pairs = zip(columns, self.trials.positive, strict=False)
        shapes = [np.exp(column) if positive else column for column, positive in pairs]
        scale = np.exp(columns[-1])
        if not any(self.ends):
            return shapes, (columns[-2] if self.located else 0) * scale, scale
        side = 0 if self.ends[0] else 1
        gap, ends = self.least_gaps[side] + np.exp(columns[-2]), self.dist._get_support(*shapes)
        if all(self.ends):
            room = ends[1] - ends[0] - 2e-15 * (abs(ends[0]) + abs(ends[1]))  # Less any rounding.
            scale = (gap + self.values[-1] + self.least_gaps[1] + scale) / room
        gap = gap + 1e-15 * abs(ends[side]) * scale
        return shapes, (gap if side else -gap) - ends[side] * scale, scale

    def model(self, at: FloatArray) -> ScipyModel:
        shapes, loc, scale = self.parameters(at[None])
        place = self.origin + self.unit * loc.item() if self.located else None
        return ScipyModel(self.dist, self.name, np.ravel(shapes), place, self.unit * scale.item())

    def __call__(self, at: FloatArray) -> FloatArray:
        shapes, loc, scale = self.parameters(at)
        z = (self.values - loc) / scale
        low, high = self.dist._get_support(*shapes)
        # An end that is not a coordinate keeps a margin, for the rounding of the final model.
        inside = (z[:, :1] * self.margins[0] >= low) & (z[:, -1:] * self.margins[1] <= high)
        for shape in shapes:
            inside &= shape < _MOST_SHAPE
        possible = np.logical_and(inside, self.dist._argcheck(*shapes))[:, 0]
        heights = np.full(len(at), -math.inf)
        if possible.any():
            # The hook that every distribution defines. `logpdf` adds checks that cost far more.
            logs = self.dist._logpdf(z[possible], *(shape[possible] for shape in shapes))
            heights[possible] = logs @ self.shares - np.log(scale[possible, 0])
        return np.where(heights < math.inf, heights, -math.inf)

    def starts(self) -> FloatArray:
        """The most promising of the trial shapes, as rows of coordinates."""
        tried = []
        # A narrow support, or a thin tail, may reach all the values only when stretched.
        for stretch in (1, 3, 30, np.ptp(self.values)):
            tried.append(self._placed(stretch))
            if (heights := self(rows := np.vstack(tried))).max() > _HOPELESS:
                break
        # The more stretching it took, the less the best start is to be trusted.
        best = rows[np.argsort(-heights)[: max(self.dist.numargs, 1) + 2 * (len(tried) - 1)]]
        if not (self.ends[0] and self.trials.abrupt):
            return best
        touching = best[:1].copy()  # Such a likelihood has a peak where the gap closes.
        touching[:, -2] = _NO_GAP
        return touching if self.trials.falling else np.vstack([best, touching])

    def _placed(self, stretch: float) -> FloatArray:
        """Each trial's coordinates, with the values' median and `stretch` times their IQR."""
        shapes, (lower, middle, upper) = self.trials.shapes, self.trials.quartiles
        median = self.quartiles[1]
        scale = stretch * (1 / (upper - lower) if self.located or not median else median / middle)
        place = [median / scale - middle, np.log(scale)]
        low, high = ((place[0] + end) * scale for end in self.dist._get_support(*shapes))
        gaps = np.log(np.maximum([self.values[0] - low, high - self.values[-1]], 0.03))
        place[: sum(self.ends)] = gaps[self.ends]
        logged = np.where(np.c_[self.trials.positive], np.log(shapes), shapes)
        return np.vstack([logged, *place[not self.located :]]).T
