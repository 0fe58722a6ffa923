"""Rules that choose a bandwidth, always as the kernel's standard deviation."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen.kde.rules.auto import auto
from parzen.kde.rules.crossval import bcv, ucv
from parzen.kde.rules.plugin import isj, sj, sj_dpi
from parzen.kde.rules.thumb import nrd, nrd0
from parzen.sample import Sample

RuleName: TypeAlias = Literal[
    "auto", "nrd0", "silverman", "nrd", "scott", "sj", "sj-dpi", "ucv", "bcv", "isj"
]

RULES: dict[str, Callable[[Sample], float]] = {
    "nrd0": nrd0,
    "nrd": nrd,
    "sj": sj,
    "sj-dpi": sj_dpi,
    "ucv": ucv,
    "bcv": bcv,
    "isj": isj,
    "auto": auto,
}
_NAMES = {name: name for name in RULES} | {"silverman": "nrd0", "scott": "nrd"}


def rule_name(rule: object) -> str:
    """The name under which `RULES` lists a rule."""
    return _NAMES[checks.choice(rule, "bandwidth rule", _NAMES)]


def apply_rule(name: str, sample: Sample) -> float:
    """Run one of `RULES`."""
    check_spread(sample)
    return RULES[name](sample)


def check_spread(sample: Sample) -> None:
    """Refuse a sample from which no rule can choose."""
    # Asked for first, the quartiles share the pass that finds the sd.
    if not (sample.iqr or sample.sd):
        what = (DATA, " has a single value") if sample.n == 1 else ("The values are all equal",)
        raise InputError(
            *what,
            ", so there is no spread to choose a bandwidth from. Give the bandwidth yourself, as ",
            Option("bw"),
            " or ",
            Option("h"),
            ".",
        )
