"""From what a caller names as a family to its fitted `Model`."""

import pkgutil
from functools import cache

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen.models.families import FAMILIES, Family
from parzen.models.model import Model
from parzen.sample import Sample

_load = cache(pkgutil.resolve_name)


def family_of(given: object) -> Family:
    """The record for a family's name, or for a continuous distribution of `scipy.stats`."""
    if isinstance(given, str):
        return FAMILIES[checks.choice(given, "model", FAMILIES)]
    from scipy.stats import rv_continuous, vonmises

    if not isinstance(given, rv_continuous):
        raise TypeError(
            f"A family is one of {', '.join(FAMILIES)}, or a continuous distribution of "
            f"scipy.stats without its parameters, such as stats.logistic; not {given!r:.60}."
        )
    if given is vonmises:
        raise InputError(
            "stats.vonmises repeats along the line, so its likelihood has no maximum. Fit "
            "stats.vonmises_line; or, for angles, give no family and ",
            Option("period"),
            ".",
        )
    return Family(given.name, given)


def fit_family(sample: Sample, family: Family, **options: object) -> Model:
    """Fit a family to checked input. Only a family that covers a tail takes `options`."""
    low, high = sample.extremes
    if low == high:
        raise ValueError(
            f"Every value is {low:g}, so there is no spread to fit a model to. "
            "Give at least two different values."
        )
    if not family.admits(low):
        raise InputError(
            f'"{family.name}" describes {family.covers} values, but the smallest in ',
            DATA,
            f" is {low:g}. Leave such values out, or choose another family.",
        )
    model: Model = _load(f"parzen.models.{family.fitter}")(sample, family, **options)
    return model._fitted(sample, family.efficiencies)
