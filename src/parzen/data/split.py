"""From a table's columns to one sample for each group: labels, then returns, then years."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from parzen.data import series
from parzen.data.series import DateArray, ReturnKind, Series
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from parzen._utils.typedefs import FloatArray, NanPolicy

Span: TypeAlias = tuple[str | None, str | None]
Members: TypeAlias = "dict[Hashable, NDArray[np.intp]]"
Estimate = TypeVar("Estimate")

MAX_GROUPS = 10_000


@dataclass(frozen=True, eq=False)
class Column:
    """Values, with NaN for the missing ones, and what else is known about their rows."""

    name: str | None
    values: FloatArray
    dates: DateArray | None = None
    instants: DateArray | None = None  # The dates in UTC, where that differs.
    weights: FloatArray | None = None

    def __getitem__(self, rows: Any) -> Column:
        arrays = self.values, self.dates, self.instants, self.weights
        return Column(self.name, *(None if a is None else a[rows] for a in arrays))  # type: ignore[arg-type]

    def series(self) -> Series:
        dates = None if self.dates is None else self.dates.view()
        return Series._adopt(self.values.view(), dates, self.name, 0)

    def oldest_first(self) -> Column:
        if self.dates is None:
            return self
        instants = self.dates if self.instants is None else self.instants
        order, dates = series.date_order(self.dates, instants)
        return replace(replace(self, dates=None, instants=None)[order], dates=dates)

    def rows_within(self, span: Span) -> NDArray[np.intp]:
        places = replace(self, values=np.arange(self.values.size, dtype=np.float64))
        return places.series().between(*span).values.astype(np.intp)

    def weighed(self) -> Column:
        """The same, where a row without its weight counts as a missing value."""
        if self.weights is None or not (gaps := np.isnan(self.weights)).any():
            return self
        values = np.where(gaps, np.nan, self.values)
        return replace(self, values=values, weights=np.where(gaps, 1.0, self.weights))

    def sample(self, counted: bool, nan_policy: NanPolicy = "omit") -> Sample | None:
        """The checked values, or None if there are none."""
        column = self.weighed()
        if np.isnan(column.values).all() or (self.weights is not None and not self.weights.any()):
            return None
        weights, counts = (None, column.weights) if counted else (column.weights, None)
        return as_sample(column.series(), weights, counts, nan_policy)


def members(labels: NDArray[Any]) -> tuple[Members, int]:
    """The rows that carry each label, and the number of rows that carry none.

    Numbers and dates come in rising order, and other labels in the order in which they appear.
    """
    if labels.dtype.kind in "OU":
        items = labels.tolist()
        found = list(dict.fromkeys(items))
        place = {label: index for index, label in enumerate(found)}
        codes = np.fromiter(map(place.__getitem__, items), np.intp, len(items))
    elif (
        labels.dtype.kind == "i"
        and labels.size
        and int(labels.max()) - int(labels.min()) < MAX_GROUPS
    ):
        codes = np.subtract(labels, low := labels.min(), dtype=np.intp)  # Which needs no sort.
        found = [int(low) + code if n else None for code, n in enumerate(np.bincount(codes))]
    else:
        unique, codes = np.unique(labels, return_inverse=True)
        found = list(unique) if labels.dtype.kind in "Mm" else unique.tolist()
    named = {_plain(label): code for code, label in enumerate(found) if not _is_missing(label)}
    if len(named) > MAX_GROUPS:
        raise ValueError(
            f"There are {len(named):,} different labels, above the limit of {MAX_GROUPS:,}. "
            "Give by= a column of categories, not of measurements."
        )
    # NumPy sorts 16-bit keys by radix, in linear time.
    order = np.argsort(codes.astype(np.int16) if len(found) < 2**15 else codes, kind="stable")
    rows = np.split(order, np.bincount(codes).cumsum()[:-1])
    keys: list[Any] = list(named)
    with suppress(TypeError, ValueError):
        keys = sorted(keys, key=lambda key: float(key) if isinstance(key, str) else key)
    groups = {key: rows[named[key]] for key in keys}
    return groups, labels.size - sum(map(len, groups.values()))


def _is_missing(label: Any) -> bool:
    return label is None or type(label).__name__ == "NAType" or label != label or label == ""


def _plain(label: Hashable) -> Hashable:
    """Undo what a missing value does to a column of whole numbers."""
    return int(label) if isinstance(label, float) and label.is_integer() else label


def split(
    columns: Sequence[Column],
    by: Members | None = None,
    *,
    keys: Sequence[Hashable] = (),
    yearly: bool = False,
    returns: ReturnKind | None = None,
    span: Span = (None, None),
    nan_policy: NanPolicy = "omit",
) -> Iterator[tuple[Hashable, Column]]:
    """Yield each group's label and values, oldest first.

    The label is the column's key (by default its name), the group, or with several columns and
    groups the pair. A single column that is not split has the label None.
    """
    for whole, key in zip(columns, keys or [column.name for column in columns], strict=True):
        name = key if len(columns) > 1 else None
        for group, rows in ({None: slice(None)} if by is None else by).items():
            with _naming(_label(name, group)):
                part = _prepared(whole[rows].oldest_first(), returns, span, nan_policy)
            for label, column in _years(part) if yearly else [(group, part)]:
                yield _label(name, label), column


def _label(name: Hashable, group: Hashable) -> Hashable:
    return group if name is None else name if group is None else (name, group)


def title(label: Hashable) -> str:
    """A group's label as text."""
    if isinstance(label, np.datetime64):
        return str(np.datetime_as_string(label, unit="auto"))
    return ", ".join(map(title, label)) if isinstance(label, tuple) else str(label)


def _prepared(column: Column, kind: ReturnKind | None, span: Span, nan_policy: NanPolicy) -> Column:
    if span != (None, None):
        rows = column.rows_within(span)
        if kind and rows.size:  # The span's first return starts from the price before it.
            rows = np.append(np.flatnonzero(~np.isnan(column.values[: rows[0]]))[-1:], rows)
        column = column[rows]
    if kind is None:
        return column
    name, priced = series.returns_name(column.name, kind), ~np.isnan(column.values)
    if np.count_nonzero(priced) < 2:
        return replace(column[~priced], name=name)
    compute = series.log_returns if kind == "log" else series.simple_returns
    changes = compute(column.series(), nan_policy=nan_policy).values
    if priced.all():
        return replace(column[1:], name=name, values=changes)
    # A missing price keeps its row, so that it is counted in its own year.
    kept = np.arange(priced.size) != priced.argmax()
    later = column[kept]
    later.values[priced[kept]] = changes
    return replace(later, name=name)


def _years(column: Column) -> Iterator[tuple[Hashable, Column]]:
    if column.dates is None:
        raise ValueError('by="year" needs dates, and none were found.')
    years = column.dates.astype("M8[Y]").astype(np.int64) + 1970
    starts = np.flatnonzero(np.diff(years, prepend=years[:1] - 1))
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        yield int(years[start]), column[start:end]


def estimate_each(
    samples: Mapping[Hashable, Sample | None], estimate: Callable[[Sample], Estimate]
) -> tuple[dict[Hashable, Estimate], dict[Hashable, str]]:
    """Each group's estimate, and the reason for each group that is too small to have one."""
    made, skipped, refusal = {}, {}, None
    for label, sample in samples.items():
        if sample is None:
            skipped[label] = "it has no values"
            continue
        with _naming(label):
            flat = not sample.sd > 0
        try:
            with _naming(label):
                made[label] = estimate(sample)
        except ValueError as error:
            if not flat:
                raise
            refusal = refusal or error
            skipped[label] = "it has one value" if sample.n == 1 else "its values are all equal"
    if not made:
        raise refusal or ValueError("There are no values to estimate from.")
    return made, skipped


def omissions(skipped: Mapping[Hashable, str], unlabelled: int) -> list[str]:
    """Sentences that say what was left out."""
    notes = [f"Left out {title(label)!r}: {reason}." for label, reason in skipped.items()]
    if len(notes) > 10:
        notes[9:] = [f"Left out {len(notes) - 9:,} more groups that are too small or constant."]
    if unlabelled:
        notes.append(f"Left out {unlabelled:,} row{'s' * (unlabelled > 1)} with no group label.")
    return notes


@contextmanager
def _naming(label: Hashable) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if label is None:
            raise
        raise ValueError(f"In {title(label)!r}: {error}") from None
