"""The options of a kernel estimate, checked once and apart from any data."""

import datetime
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.typedefs import FloatArray, NanPolicy
from parzen.kde.kernels import GAUSSIAN, Kernel, kernel_named
from parzen.kde.rules.registry import RuleName, rule_name
from parzen.kde.transformed import TRANSFORMS, Transform
from parzen.sample.domain import Circle, Domain, given_domain

Bandwidth: TypeAlias = float | RuleName | Callable[[FloatArray], float] | None
Moment: TypeAlias = datetime.date | np.datetime64 | str
Duration: TypeAlias = datetime.timedelta | np.timedelta64 | str
Bounds: TypeAlias = tuple[float | None, float | None]


class _Kernels(TypedDict, total=False):
    kernel: str
    adjust: float
    transform: Literal["log", "logit"] | None
    adaptive: bool
    method: Literal["fast", "exact"]


class _Intake(TypedDict, total=False):
    weights: ArrayLike | None
    counts: ArrayLike | None
    nan_policy: NanPolicy
    workers: int | None


class SmoothingOptions(_Kernels, total=False):
    """The keywords of `density` that shape the estimate, other than `bw`."""

    h: float | None
    bounds: Bounds | None
    period: float | None


class DensityOptions(SmoothingOptions, _Intake):
    """All the keywords of `density`, other than `bw`."""


class TimeOptions(_Kernels, _Intake, total=False):
    """The same for timestamps and durations, where lengths and places are times too."""

    h: Duration | None
    bounds: tuple[Moment | Duration | None, Moment | Duration | None] | None
    period: Duration | None


class Recipe(NamedTuple):
    """`make_recipe` makes one, and `layers.estimate` follows it."""

    bw: float | str | Callable[[FloatArray], float] | None
    h: float | None
    adjust: float
    kernel: Kernel
    domain: Domain | None  # In the data's units. With None, there may be a natural bound.
    transform: Transform | None
    adaptive: bool
    exact: bool

    @property
    def beyond_plain(self) -> list[Option]:
        """The options that make this more than a Gaussian sum on the line."""
        given = {
            Option("kernel", self.kernel.name): self.kernel is not GAUSSIAN,
            Option("transform", self.transform and self.transform.name): self.transform,
            Option("adaptive", True): self.adaptive,
            Option("period"): isinstance(self.domain, Circle),
        }
        return [option for option, value in given.items() if value]

    @property
    def needs_rows(self) -> list[Option]:
        """The options that need the values themselves, and so rule out a sketch or Dask."""
        exact, function = [Option("method", "exact")], [Option("bw")]
        return self.beyond_plain + exact * self.exact + function * callable(self.bw)


# Other tools' options, and what does the same here.
_HABITS = {
    "bandwidth": "bw=",
    "bw_method": "bw=",
    "bw_adjust": "adjust=",
    "bw_fct": "adjust=",
    "by": "densities(x, by=...)",
    "circular": "period=",
    "clip": "bounds=",
    "cut": ".grid(cut=...)",
    "data": 'density(data["column"])',
    "hue": "densities(x, by=...)",
    "log_scale": ".plot(log_x=True)",
    "sample_weight": "weights=",
}


def make_recipe(
    bw: Any = None,
    *,
    kernel: str = "gaussian",
    adjust: float = 1.0,
    h: float | None = None,
    bounds: Bounds | None = None,
    period: float | None = None,
    transform: str | None = None,
    adaptive: bool = False,
    method: str = "fast",
    **unknown: object,
) -> Recipe:
    """Check `bw` and the `SmoothingOptions`."""
    for name in unknown:
        advice = f"Use {_HABITS[name]} for that." if name in _HABITS else "See help(pz.density)."
        raise TypeError(f"A density has an unexpected keyword argument {name!r}. {advice}")
    if isinstance(bw, str):
        bw = rule_name(bw)
    elif bw is not None and not callable(bw):
        bw = checks.positive(bw, "bw")
    if h is not None:
        if bw is not None:
            raise InputError(
                "Give ",
                Option("bw", bare=True),
                " (the kernel's standard deviation) or ",
                Option("h", bare=True),
                " (its scale), not both.",
            )
        h = checks.positive(h, "h")
    if period is not None and (adaptive or transform):
        other = Option("adaptive" if adaptive else "transform")
        raise InputError(other, " does not go with ", Option("period"), ".")
    return Recipe(
        bw,
        h,
        checks.positive(adjust, "adjust"),
        _kernel(kernel, adaptive),
        given_domain(bounds, period),
        None
        if transform is None
        else TRANSFORMS[checks.choice(transform, "transform", TRANSFORMS)],
        bool(adaptive),
        checks.choice(method, "method", ("fast", "exact")) == "exact",
    )


def _kernel(name: str, adaptive: bool) -> Kernel:
    kernel = kernel_named(name)
    if adaptive and kernel is not GAUSSIAN:
        raise InputError(Option("adaptive", True), " needs the Gaussian kernel.")
    return kernel
