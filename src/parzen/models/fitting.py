"""From what a caller names as a family to its fitted `Model`."""

from __future__ import annotations

import pkgutil
from functools import cache
from typing import TYPE_CHECKING

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError
from parzen.models.families import FAMILIES, Family

if TYPE_CHECKING:
    from parzen.models.model import Model
    from parzen.sample import Sample

_load = cache(pkgutil.resolve_name)


def family_of(given: object) -> Family:
    """The record for a family's name, or for a continuous distribution of `scipy.stats`."""
    if isinstance(given, str):
        return FAMILIES[checks.choice(given, "model", FAMILIES)]
    from scipy.stats import rv_continuous

    if not isinstance(given, rv_continuous):
        raise TypeError(
            f"A family is one of {', '.join(FAMILIES)}, or a continuous distribution of "
            f"scipy.stats without its parameters, such as stats.logistic; not {given!r:.60}."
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
    vars(model).update(name=sample.name, _observations=sample.effective_n)
    return model
