"""Follow a recipe: take the sample in through a scale and a domain, and the sum back out."""

import math

from parzen._utils import checks
from parzen._utils.errors import Option
from parzen.kde.adaptive import Adaptive, ExactAdaptive
from parzen.kde.bounded import Bounded
from parzen.kde.compact import CompactSum
from parzen.kde.density import CircularDensity, Density
from parzen.kde.folded import Plain, Wrapped
from parzen.kde.gaussian import GaussianSum
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.logscale import log_scale
from parzen.kde.recipe import Recipe
from parzen.kde.rules.auto import auto, auto_with_natural_bounds
from parzen.kde.rules.registry import apply_rule, check_spread
from parzen.kde.sums import ExactSum
from parzen.kde.transformed import UNCHANGED
from parzen.sample import Sample
from parzen.sample.domain import LINE, Circle, Domain, Interval


def estimate(sample: Sample, recipe: Recipe) -> Density:
    """The kernel estimate of one column."""
    scale, kernel = recipe.transform or UNCHANGED, recipe.kernel
    inner, domain = _taken_in(sample, recipe)
    bw, rule, domain = _chosen(inner, domain, recipe)
    checks.bandwidth(bw)
    h = bw / math.sqrt(kernel.variance) if recipe.h is None else recipe.h * recipe.adjust
    plain = _plain_sum(inner, recipe, h * (domain.usable(bw) / bw), scale.widest_kernel)
    facts = {
        "bw": bw,
        "h": h,
        "n": inner.n,
        "kernel": kernel.name,
        "rule": rule,
        "adjust": recipe.adjust,
        "transform": recipe.transform and recipe.transform.name,
        "adaptive": recipe.adaptive,
        "dropped": inner.dropped,
        "name": inner.name,
        "_library": inner.library,
        "_log_scale": log_scale(inner, recipe, domain, estimate),
        "_weighted": inner.weighting == "weights",
        "_given_as_h": recipe.h is not None,
    }
    if isinstance(domain, Circle):
        return CircularDensity(Wrapped(plain, 0.0, domain.period), period=domain.period, **facts)
    if domain is LINE:
        return Density(scale.restore(plain), **facts)
    # As given, and not on the scale of the smoothing.
    facts["bounds"] = (recipe.domain if isinstance(recipe.domain, Interval) else domain).bounds
    bounded = Bounded(plain, domain.low, domain.high) if domain.bounds else plain
    return Density(scale.restore(bounded), **facts)


def chosen_bandwidth(sample: Sample, recipe: Recipe) -> float:
    """The `bw` that `estimate` would have."""
    return _chosen(*_taken_in(sample, recipe), recipe)[0]


def _taken_in(sample: Sample, recipe: Recipe) -> tuple[Sample, Domain]:
    """The sample and its domain, on the scale of the smoothing."""
    scale, domain = recipe.transform or UNCHANGED, recipe.domain or LINE
    inner = domain.admit(scale.admit(sample))
    if recipe.kernel is not GAUSSIAN:  # Sorting first makes the quartiles free.
        inner = inner.rows(Option("kernel", recipe.kernel.name)).sorted()
    if isinstance(domain, Interval) and domain is not LINE:
        domain.check(sample)
        domain = Interval(*scale.interval(domain.low, domain.high))
    return inner, domain


def _chosen(sample: Sample, domain: Domain, recipe: Recipe) -> tuple[float, str | None, Domain]:
    """The bandwidth, the rule that chose it if one did, and the domain."""
    bw, adjust = recipe.bw, recipe.adjust
    if recipe.h is not None:
        return recipe.h * adjust * math.sqrt(recipe.kernel.variance), None, domain
    if isinstance(bw, float):
        return bw * adjust, None, domain
    if callable(bw):
        rows = sample.rows("A function as ", Option("bw", bare=True))
        values = checks.written_out(rows.values, rows.weights if rows.counted else None)
        return checks.positive(bw(values), "The result of bw(x)") * adjust, None, domain
    rule, (line, ends) = bw or "auto", domain.laid_out(sample)
    if rule != "auto":
        return apply_rule(rule, line) * adjust, rule, domain
    check_spread(line)
    if bw or recipe.domain or recipe.transform:
        return auto(line, ends, isinstance(domain, Circle)) * adjust, rule, domain
    size, natural = auto_with_natural_bounds(line, adjust)
    return size * adjust, rule, domain if natural == ends else Interval(*natural)


def _plain_sum(sample: Sample, recipe: Recipe, h: float, widest: float) -> Plain:
    kernel = recipe.kernel
    if recipe.adaptive:
        kind = ExactAdaptive if recipe.exact else Adaptive
        return kind(sample.rows(Option("adaptive", True)), h, widest)
    if recipe.exact:
        return ExactSum(sample.rows(Option("method", "exact")), kernel, h)
    if kernel is GAUSSIAN:
        return GaussianSum(sample, h)
    return CompactSum(sample.rows(), kernel, h)
