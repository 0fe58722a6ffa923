"""Rules that choose a bandwidth, always as the kernel's standard deviation."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple, TypeAlias, cast

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen.sample import Sample

RuleName: TypeAlias = Literal[
    "auto", "nrd0", "silverman", "nrd", "scott", "sj", "sj-dpi", "ucv", "bcv", "isj"
]


class Rule(NamedTuple):
    """A function of a `Sample` in this package. It loads on first use, as some load slowly."""

    module: str
    function: str
    alias: str | None = None
    needs_quartiles: bool = True


RULES = {
    "nrd0": Rule("thumb", "nrd0", alias="silverman"),
    "nrd": Rule("thumb", "nrd", alias="scott"),
    "sj": Rule("plugin", "sj"),
    "sj-dpi": Rule("plugin", "sj_dpi"),
    "ucv": Rule("crossval", "ucv"),
    "bcv": Rule("crossval", "bcv"),
    "isj": Rule("plugin", "isj", needs_quartiles=False),
    "auto": Rule("auto", "auto"),
}
_NAMES = {name: name for name in RULES} | {r.alias: name for name, r in RULES.items() if r.alias}


def rule_name(rule: object) -> str:
    """The name under which `RULES` lists a rule."""
    return _NAMES[checks.choice(rule, "bandwidth rule", _NAMES)]


def apply_rule(name: str, sample: Sample) -> float:
    """Run one of `RULES`."""
    check_spread(sample, RULES[name].needs_quartiles)
    return _loaded(name)(sample)


def check_spread(sample: Sample, with_quartiles: bool = True) -> None:
    """Refuse a sample from which no rule can choose."""
    # Asked for first, the quartiles share the pass that finds the sd.
    if not ((with_quartiles and sample.iqr) or sample.sd):
        what = (DATA, " has a single value") if sample.n == 1 else ("The values are all equal",)
        raise InputError(
            *what,
            ", so there is no spread to choose a bandwidth from. Give the bandwidth yourself, as ",
            Option("bw"),
            " or ",
            Option("h"),
            ".",
        )


@cache
def _loaded(name: str) -> Callable[[Sample], float]:
    module = import_module(f"{__package__}.{RULES[name].module}")
    return cast("Callable[[Sample], float]", getattr(module, RULES[name].function))
