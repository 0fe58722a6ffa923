"""Maximum likelihood for the distributions of `scipy.stats`, in any units."""

from __future__ import annotations

import itertools
import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special, stats

from parzen._engine.likelihood import condense
from parzen.models.adapter import ScipyModel
from parzen.models.search import climb

if TYPE_CHECKING:
    from parzen._utils.typedefs import Block, FloatArray
    from parzen.models.families import Family
    from parzen.sample import Rows, Sample

_CLOSED_FORMS = stats.norm, stats.expon, stats.laplace, stats.uniform
# Shapes to start from. A family with more shapes than one tries the first few for each.
_TRIALS = 1.5, 0.5, 5.0, -0.3, 20.0, -3.0, 0.15, 0.9, 2.7, -0.1, 0.03, 100.0, 1000.0
_QUARTILES = np.array([0.25, 0.5, 0.75])


def _distribution(family: Family) -> Any:
    return getattr(stats, family.scipy) if isinstance(family.scipy, str) else family.scipy


def _model(family: Family, shapes: Any, scale: float, loc: float | None = None) -> ScipyModel:
    return ScipyModel(_distribution(family), family.name, shapes, loc, scale)


def exponential(sample: Sample, family: Family) -> ScipyModel:
    return _model(family, [], sample.summary.mean)


def lognormal(sample: Sample, family: Family) -> ScipyModel:
    logs = _logarithms(sample, family).summary
    return _model(family, [logs.spread], math.exp(logs.mean))


def gamma(sample: Sample, family: Family) -> ScipyModel:
    """Solve log a − ψ(a) = log(mean) − mean(log), where the left side is nearly 1 / 2a."""
    mean = sample.summary.mean
    gap = math.log(mean) - _logarithms(sample, family).summary.mean
    shape = (3 - gap + math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(20):  # Each round gains a digit or more.
        shape *= (ratio := (math.log(shape) - float(special.digamma(shape))) / gap)
        if abs(ratio - 1) < 1e-10:
            break
    return _model(family, [shape], mean / shape)


def _logarithms(sample: Sample, family: Family) -> Rows:
    if sample.summary.spread < 1e-4 * sample.summary.mean:
        raise ValueError(
            f'The values lie over 10,000 standard deviations from 0, where "{family.name}" '
            'cannot be told from the normal. Fit "normal", or subtract a constant.'
        )
    logs = sample.rows(f'Fitting "{family.name}"').mapped(np.log)
    logs.extremes  # noqa: B018
    return logs


def maximum_likelihood(sample: Sample, family: Family) -> ScipyModel:
    """Climb on a few points that stand for the rows, then on more, until that gains nothing."""
    dist, rows = _distribution(family), sample.rows(f'Fitting "{family.name}"')
    if dist in _CLOSED_FORMS and family.covers == "any" and rows.weights is None:
        unit = 2.0 ** math.frexp(rows.summary.spread)[1]
        loc, scale = dist.fit(rows.values / unit)
        return _model(family, [], scale * unit, loc * unit)
    # The search strays where SciPy's formulas overflow, and treats what they give as impossible.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        likelihood = _Likelihood(dist, points := condense(*rows.ordered, 48), family)
        peak = max(climb(likelihood, start) for start in likelihood.starts())
        while points[0].size < rows.size:
            likelihood.use(points := condense(*rows.ordered, 3 * points[0].size))
            peak = climb(likelihood, peak.at, peak.basis)
            if peak.gain * sample.effective_n < 1e-3:
                break
        shapes, loc, scale = likelihood.parameters(peak.at[None])
    if not math.isfinite(peak.height):
        raise likelihood.failure()
    place = likelihood.origin + likelihood.unit * loc.item() if family.covers == "any" else None
    return _model(family, [shape.item() for shape in shapes], likelihood.unit * scale.item(), place)


class _Likelihood:
    """A family's mean log-likelihood, at many rows of unbounded coordinates at once.

    The coordinates are the shapes (or the logarithms of those that must be positive), and then
    the place and the log scale. Where the support has a fixed end, the log of the gap between it
    and the outermost value takes the place of one of these, so no step can leave a value outside.
    """

    def __init__(self, dist: Any, points: Block, family: Family) -> None:
        self.dist, self.name, self.located = dist, family.name, family.covers == "any"
        self.ends = [self.located and math.isfinite(end) for end in (dist.a, dist.b)]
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

        count = dist.numargs
        tried = _TRIALS[: {1: 13, 2: 6, 3: 4}.get(count, 3)]
        shapes = np.array([*itertools.product(tried, repeat=count)]).T
        self.trials = shapes[:, self._allowed(shapes)] if count else shapes
        self.logged = (self.trials > 0).all(axis=1)

    def use(self, points: Block) -> None:
        values, weights = points
        self.values = (values - self.origin) / self.unit
        weights = np.ones(values.size) if weights is None else weights
        self.shares = weights / weights.sum()

    def _allowed(self, shapes: Any) -> Any:
        return self.dist._argcheck(*shapes) & np.isfinite(shapes).all(axis=0)

    def parameters(self, at: FloatArray) -> tuple[list[FloatArray], FloatArray, FloatArray]:
        """The shapes, loc and scale, each as a column, in the units of `values`."""
        columns = at.T[:, :, None]
        shapes = [np.exp(c) if log else c for c, log in zip(columns, self.logged, strict=False)]
        scale = np.exp(columns[-1])
        if not any(self.ends):
            return shapes, columns[-2] if self.located else 0 * scale, scale
        side = 0 if self.ends[0] else 1
        gap, ends = self.least_gaps[side] + np.exp(columns[-2]), self.dist._get_support(*shapes)
        if all(self.ends):
            span = self.values[-1] * (1 + 1e-15) + self.least_gaps[1]
            scale = (gap + span + scale) / (ends[1] - ends[0])
        gap = gap + 1e-15 * abs(ends[side]) * scale
        return shapes, (gap if side else -gap) - ends[side] * scale, scale

    def __call__(self, at: FloatArray) -> FloatArray:
        shapes, loc, scale = self.parameters(at)
        z = (self.values - loc) / scale
        low, high = self.dist._get_support(*shapes)
        possible = ((z[:, :1] >= low) & (z[:, -1:] <= high) & self._allowed(shapes))[:, 0]
        heights = np.full(len(at), -math.inf)
        if possible.any():
            # The hook that every distribution defines. `logpdf` adds checks that cost far more.
            logs = self.dist._logpdf(z[possible], *(shape[possible] for shape in shapes))
            heights[possible] = logs @ self.shares - np.log(scale[possible, 0])
        return np.where(heights < math.inf, heights, -math.inf)

    def starts(self) -> FloatArray:
        """The most promising of the trial shapes, each placed by the quartiles."""
        lower, middle, upper = self.dist._ppf(_QUARTILES[:, None], *self.trials)
        scale = 1 / (upper - lower)
        if not self.located and self.quartiles[1]:
            scale = self.quartiles[1] / middle
        loc = self.quartiles[1] - middle * scale
        rows = []
        for stretch in (1, 3, 30):  # A narrow support may hold the values only when stretched.
            wide = scale * stretch
            place = [loc + middle * (scale - wide), np.log(wide)]
            low, high = (place[0] + end * wide for end in self.dist._get_support(*self.trials))
            gaps = np.log(np.maximum([self.values[0] - low, high - self.values[-1]], 0.03))
            place[: sum(self.ends)] = gaps[self.ends]
            shapes = np.where(self.logged[:, None], np.log(self.trials), self.trials)
            rows.append(np.vstack([shapes, *place[not self.located :]]).T)
            if np.isfinite(heights := self(rows[-1])).any():
                return rows[-1][np.argsort(-heights)[:1]]
        raise self.failure()

    def failure(self) -> ValueError:
        return ValueError(f'No member of "{self.name}" was found that could give these values.')
