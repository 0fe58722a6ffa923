"""Maximum likelihood for the distributions of `scipy.stats`, in any units."""

import math
import warnings
from typing import Any

import numpy as np
from scipy import special, stats

from parzen._engine.condense import condense
from parzen._utils.typedefs import FloatArray
from parzen.models.adapter import ScipyModel
from parzen.models.families import Family
from parzen.models.scipy_likelihood import Likelihood
from parzen.models.search import climb
from parzen.sample import Rows, Sample

# By class, because a frozen distribution's `dist` is a copy.
_CLOSED_FORMS = set(map(type, [stats.norm, stats.expon, stats.laplace, stats.uniform]))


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
    return sample.rows(f'Fitting "{family.name}"').mapped(np.log)


def maximum_likelihood(sample: Sample, family: Family) -> ScipyModel:
    """Climb on a few points that stand for the rows, then on more, until that gains nothing."""
    dist, rows = _distribution(family), sample.rows(f'Fitting "{family.name}"')
    if type(dist) in _CLOSED_FORMS and family.covers == "any" and rows.weights is None:
        unit = 2.0 ** math.frexp(rows.summary.spread)[1]
        loc, scale = dist.fit(rows.values / unit)
        return _model(family, [], scale * unit, loc * unit)
    # The search strays where SciPy's formulas overflow, and treats what they give as impossible.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        points = condense(*rows.ordered, 48)
        likelihood = Likelihood(dist, points, family)
        peak = max(climb(likelihood, start) for start in likelihood.starts())
        while points[0].size < rows.size:
            points = condense(*rows.ordered, 2 * points[0].size)
            likelihood.use(points)
            peak = climb(likelihood, peak.at, peak.basis)
            if peak.gain * sample.effective_n < 1e-5:
                break
        if not math.isfinite(peak.height):
            raise likelihood.failure()
        model = likelihood.model(peak.at)
        if peak.smooth or family.covers != "any" or rows.weighted or rows.size > 20_000:
            return model
        return _higher(model, rows.values, family)


def _higher(model: ScipyModel, values: FloatArray, family: Family) -> ScipyModel:
    """With no smooth peak to find, SciPy's own search may stop at a higher point than ours."""
    try:
        *shapes, loc, scale = model.family.fit(values)
    except (ValueError, RuntimeError):
        return model
    rival = _model(family, shapes, scale, loc)
    ours, theirs = (np.nan_to_num(m.logpdf(values).sum(), posinf=-math.inf) for m in (model, rival))
    return rival if theirs > ours else model
