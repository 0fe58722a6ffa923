"""Maximum likelihood for the distributions of `scipy.stats`, in any units."""

import math
import warnings
from collections.abc import Callable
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


def _laplace(rows: Rows) -> tuple[float, float]:
    (median,) = rows.quantiles(0.5)
    return median, rows.mapped(lambda x: np.abs(x - median)).summary.mean


# Each gives loc and scale. They go by class, because a frozen distribution's `dist` is a copy.
_CLOSED_FORMS: dict[type, Callable[[Rows], tuple[float, float]]] = {
    type(stats.norm): lambda rows: (rows.summary.mean, rows.summary.spread),
    type(stats.expon): lambda rows: (rows.summary.low, rows.summary.mean - rows.summary.low),
    type(stats.uniform): lambda rows: (rows.summary.low, rows.summary.high - rows.summary.low),
    type(stats.laplace): _laplace,
}


def maximum_likelihood(sample: Sample, family: Family) -> ScipyModel:
    """Climb on a few points that stand for the rows, then on more, until that gains nothing."""
    dist, rows = _distribution(family), sample.rows(f'Fitting "{family.name}"')
    # With relative weights, a quantile is interpolated, and so is not the Laplace's exact peak.
    if type(dist) in _CLOSED_FORMS and family.covers == "any" and rows.weighting != "weights":
        loc, scale = _CLOSED_FORMS[type(dist)](rows)
        return _model(family, [], scale, loc)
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
            raise ValueError(f'No member of "{family.name}" was found that gives these values.')
        model = likelihood.model(peak.at)
        smooth = peak.smooth and not likelihood.trials.singular
        if smooth or family.covers != "any" or rows.weighted or rows.size > 20_000:
            return model
        return _or_scipys_fit(model, rows.values, family)


def _or_scipys_fit(model: ScipyModel, values: FloatArray, family: Family) -> ScipyModel:
    """With no smooth peak to find, SciPy's own search may stop at a higher point than ours."""
    try:
        *shapes, loc, scale = model.family.fit(values)
    except (ValueError, RuntimeError):
        return model
    rival = _model(family, shapes, scale, loc)
    ours, theirs = (np.nan_to_num(m.logpdf(values).sum(), posinf=-math.inf) for m in (model, rival))
    return rival if theirs > ours else model
