"""Rules that choose a bandwidth, always as the kernel's standard deviation."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from parzen import checks
from parzen.rules.thumb import nrd, nrd0
from parzen.sample import Sample, as_sample
from parzen.typedefs import NanPolicy

RULES: dict[str, Callable[[Sample], float]] = {"nrd0": nrd0, "nrd": nrd}
_ALIASES = {"silverman": "nrd0", "scott": "nrd"}


def rule_name(rule: object) -> str:
    """The name under which `RULES` lists a rule."""
    name = checks.choice(rule, "bandwidth rule", RULES | _ALIASES)
    return _ALIASES.get(name, name)


def apply_rule(name: str, sample: Sample) -> float:
    """Run one of `RULES` on a sample that has some spread."""
    if not sample.sd > 0:
        what = "x has a single value" if sample.n == 1 else "The values of x are all equal"
        raise ValueError(
            f"{what}, so there is no spread to choose a bandwidth from. "
            "Give the bandwidth yourself, as bw= or h=."
        )
    return RULES[name](sample)


def bandwidth(
    x: ArrayLike,
    rule: str = "nrd0",
    *,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> float:
    """Choose a kernel's standard deviation from the data."""
    return apply_rule(rule_name(rule), as_sample(x, weights, counts, nan_policy, workers))
