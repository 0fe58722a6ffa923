"""One estimate for each group of rows, each year or each column."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, InputWarning, Option
from parzen._utils.frames import as_frame
from parzen._utils.threads import takes_workers
from parzen.analysis.groups.deferred import Deferred, PlainDensities, is_plain
from parzen.analysis.groups.each import estimate_each, omissions, without_natural_bounds
from parzen.analysis.groups.result import Groups
from parzen.data.clock import Clock
from parzen.data.groups import grouped
from parzen.distribution.timed import on_a_clock, options_as_numbers
from parzen.estimate.density import density
from parzen.histograms.histogram import shared_histograms
from parzen.kde.layers import estimate
from parzen.kde.recipe import SmoothingOptions, make_recipe
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray, NanPolicy
    from parzen.data.dates import DateLike
    from parzen.data.groups import Grouped
    from parzen.data.series import ReturnKind
    from parzen.histograms.result import Histogram
    from parzen.joint.density import JointDensity
    from parzen.kde.density import Density
    from parzen.kde.recipe import Bandwidth, Bounds
    from parzen.spline.result import SplineDensity

    Names = Hashable | list[Any] | None
    Made = tuple[Mapping[Hashable, Any], dict[Hashable, str]]


class _Rows(TypedDict, total=False):
    by: Names | ArrayLike
    split: DateLike | None
    returns: ReturnKind | None
    dates: str | ArrayLike | None
    weights: str | ArrayLike | None
    counts: str | ArrayLike | None
    nan_policy: NanPolicy
    workers: int | None


class _Kde(_Rows, SmoothingOptions, total=False):
    bw: Bandwidth


class _Fit(_Rows, total=False):
    bounds: Bounds | None
    period: float | None


class _Bins(_Rows, total=False):
    bins: int | str | ArrayLike | None
    breaks: int | str | ArrayLike | None
    range: tuple[float, float] | None
    closed: Literal["left", "right"] | None


class _Joint(_Rows, total=False):
    bw: Bandwidth | ArrayLike
    adjust: float
    method: Literal["fast", "exact"]


@overload
def densities(
    data: object,
    columns: Names = None,
    *,
    estimator: Literal["kde"] = "kde",
    **options: Unpack[_Kde],
) -> Groups[Density]: ...
@overload
def densities(
    data: object, columns: Names = None, *, estimator: Literal["fit"], **options: Unpack[_Fit]
) -> Groups[SplineDensity]: ...
@overload
def densities(
    data: object,
    columns: Names = None,
    *,
    estimator: Literal["histogram"],
    **options: Unpack[_Bins],
) -> Groups[Histogram]: ...
@overload
def densities(
    data: object, columns: Names = None, *, joint: Literal[True], **options: Unpack[_Joint]
) -> Groups[JointDensity]: ...
@takes_workers
def densities(
    data: object,
    columns: Names = None,
    *,
    by: Names | ArrayLike = None,
    split: DateLike | None = None,
    estimator: Literal["kde", "fit", "histogram"] = "kde",
    joint: bool = False,
    returns: ReturnKind | None = None,
    dates: str | ArrayLike | None = None,
    weights: str | ArrayLike | None = None,
    counts: str | ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    **options: object,
) -> Groups[object]:
    """Estimate one density for each group of rows, each year or each column.

    Rows with no label, and groups too small or constant to estimate, are left out with a
    warning, and recorded in the result.

    Parameters
    ----------
    data : data frame, mapping, 2-D array or series
        A pandas, Polars or Arrow frame; a mapping from names to values; an array, whose columns
        are the groups; or one series.
    columns : name or list of names, optional
        The columns of values. The default is every numeric column that has no other role.
    by : name, list of names, "year" or array_like, optional
        The columns of labels, the calendar year of the dates, or a label for each row.
    split : date, optional
        Part the rows before this date from those on and after it.
    estimator : {"kde", "fit", "histogram"}
        Use `density`, `fit` or `histogram`. Histograms share their bins.
    joint : bool
        Give each group one kernel estimate of all the `columns` together.
    returns : "log" or "simple", optional
        The values are prices. Returns are taken in date order within each label's rows, but
        before splitting by year or date.
    dates : name or array_like, optional
        The default is the one column of dates, or else a dated index.
    weights, counts : name or array_like, optional
        As in `density`. A return has the weight of its later price.
    nan_policy : {"raise", "omit"}
        What to do with missing values.
    workers : int, optional
        The most threads to use, now and in later queries. The default is one for each core.
    **options
        The estimator's own, such as `bw`, `bounds` or `bins`. A rule chooses each group's
        bandwidth separately.

    Returns
    -------
    Groups
        Keyed by label, by column, or with both by `(column, label)`.

    Examples
    --------
    >>> import parzen as pz
    >>> years = pz.densities(pz.datasets.sp500(), by="year", returns="log")
    >>> years[1987].n
    253
    """
    kind = checks.choice(estimator, "estimator", _ESTIMATORS)
    if joint and kind != "kde":
        raise InputError(
            Option("joint", True), " does not go with ", Option("estimator", kind), "."
        )
    _refuse_habits(data, options)
    groups = grouped(
        data,
        columns,
        by=by,
        split=split,
        returns=returns,
        dates=dates,
        weights=weights,
        counts=counts,
        nan_policy=nan_policy,
        joint=joint,
        local=options.get("period") is not None,
    )
    clock = None
    if groups.values.dtype.kind in "Mm":
        groups, clock, options = _on_one_clock(groups, options)
        options = options if kind == "histogram" else without_natural_bounds(clock, options)
    made, skipped = (_joint_densities if joint else _ESTIMATORS[kind])(groups, options)
    if notes := omissions(skipped, groups.unlabelled):
        warnings.warn(InputWarning(" ".join(notes)), stacklevel=3)

    if isinstance(made, Deferred):
        numbers = made.numbers
    else:
        numbers = {label: number for number, label in enumerate(groups.labels) if label in made}
    shared_name = groups.kind and f"{groups.kind.capitalize()} return"
    return Groups(
        made,
        _skipped=skipped,
        _samples=Deferred(numbers, partial(_narrowest_column, groups) if joint else groups.sample),
        unlabelled=groups.unlabelled,
        name=None if joint else shared_name if groups.several_columns else groups.names[0],
        _columns=groups.several_columns,
        _by=["group" if name is None else str(name) for name in groups.by_names],
        _returns=groups.kind is not None,
        _library=groups.library,
        _clock=clock,
    )


def _refuse_habits(data: object, options: Mapping[str, object]) -> None:
    """Answer other libraries' ways of naming groups with the way that works."""
    advice = 'Pass the frame and name its columns, as in densities(frame, "mass", by="species").'
    if "groupby" in type(data).__name__.lower():
        raise TypeError(f"densities does the grouping itself. {advice}")
    if isinstance(data, list | tuple) and len(data) > 1 and np.size(data[0]) > 1:
        raise TypeError('Name the samples, as in densities({"a": a, "b": b}), or give a 2-D array.')
    for name in sorted(options.keys() & {"x", "hue"}):
        raise TypeError(f"densities has no option {name!r}. {advice}")


def _on_one_clock(
    groups: Grouped, options: dict[str, Any]
) -> tuple[Grouped, Clock, dict[str, Any]]:
    """Put numbers in place of the times, in the values and in the options."""
    if groups.values.ndim > 1:
        raise InputError(Option("joint", True), " needs columns of numbers, not of times.")
    times, clock = on_a_clock(groups.values, options.get("period"))
    clock = Clock.of(times, groups.zone) if groups.zone else clock
    return replace(groups, values=clock.numbers(times)), clock, options_as_numbers(clock, options)


def _kernel_estimates(groups: Grouped, options: dict[str, Any]) -> Made:
    recipe = make_recipe(**options)
    if groups.weights is None and is_plain(recipe):
        made = PlainDensities(groups, recipe)
        return made, made.skipped
    samples: Any = groups.samples()
    return estimate_each(samples, lambda label: estimate(samples[label], recipe))


def _fits(groups: Grouped, options: dict[str, Any]) -> Made:
    from parzen.estimate.fit import fit  # With it come all the models.

    samples: Any = groups.samples()
    return estimate_each(samples, lambda label: fit(samples[label], **options))


def _histograms(groups: Grouped, options: dict[str, Any]) -> Made:
    for name in options.keys() - _Bins.__annotations__.keys():
        raise TypeError(f"A histogram has no option {name!r}. See help(pz.histogram).")
    samples: Any = groups.samples()
    kept, skipped = estimate_each(samples, samples.__getitem__)
    return dict(zip(kept, shared_histograms(list(kept.values()), **options), strict=True)), skipped


def _joint_densities(groups: Grouped, options: dict[str, Any]) -> Made:
    if groups.values.shape[1] < 2:
        raise InputError(Option("joint", True), " needs two or more columns.")
    numbers = {label: number for number, label in enumerate(groups.labels)}

    def joint_density(label: Hashable) -> JointDensity:
        rows, weighting = _rows(groups, numbers[label])
        table = as_frame(zip(map(str, groups.names[0]), rows.T, strict=True), groups.library)
        kde: JointDensity = density(table, **weighting, **options)
        return replace(kde, dropped=int(groups.dropped[numbers[label]]))

    samples = Deferred(numbers, partial(_narrowest_column, groups))
    return estimate_each(samples, joint_density, fewest=groups.values.shape[1] + 1)


def _rows(groups: Grouped, number: int) -> tuple[FloatArray, dict[str, Any]]:
    """One group of joint columns, and its `weights` or `counts` as a keyword."""
    rows = slice(*groups.offsets[number : number + 2])
    weights = None if groups.weights is None else groups.weights[rows]
    return groups.values[rows], {"counts" if groups.counted else "weights": weights}


def _narrowest_column(groups: Grouped, number: int) -> Sample | None:
    """It stands for a group of joint columns: it has their size, and is constant if any is."""
    rows, weighting = _rows(groups, number)
    return as_sample(rows[:, np.ptp(rows, axis=0).argmin()], **weighting) if len(rows) else None


_ESTIMATORS = {"kde": _kernel_estimates, "fit": _fits, "histogram": _histograms}
