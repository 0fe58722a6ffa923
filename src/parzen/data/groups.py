"""From a table to the values of each group: labels, then returns, then years."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen.data.dates import DateLike, as_date, every_date, spell_date
from parzen.data.frames import Frame, side_by_side
from parzen.data.labels import Labels, crossed, title
from parzen.data.returns import Steps, returns_of
from parzen.data.series import ReturnKind, Series
from parzen.data.table import Table, has_missing

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray, IntArray, NanPolicy
    from parzen.sample import Sample


class Arranged(NamedTuple):
    """A table whose rows come group by group."""

    table: Table
    labels: Sequence[Hashable]  # Just None, if there are no groups.
    offsets: IntArray  # Where each group's rows start, and where the last one's end.
    unlabelled: int


def arrange(table: Table, steps: Steps, joint: bool = False) -> Arranged:
    """Take the steps, and bring the rows of each group together, oldest first."""
    table, unlabelled = replace(table, keys=tuple(key.tidy() for key in table.keys)), 0
    if any(key.codes.min(initial=0) < 0 for key in table.keys):
        labelled = np.all([key.codes >= 0 for key in table.keys], axis=0)
        table, unlabelled = table[labelled], int(np.count_nonzero(~labelled))
    table = table.oldest_first()
    if steps.returns:
        if series := [key for key in table.keys if not key.periods]:
            table = _together(table, crossed(series))[0]
        if joint:  # Then all of a row's returns span the same time.
            table = replace(table.whole_rows(joint), weights=table.weights)
        table = returns_of(table, steps)
    elif (span := steps.in_span(table)) is not None:
        table = table[span]
    keys = [*table.keys, *([] if steps.split is None else [_sides(table, steps.split)])]
    table = replace(table.whole_rows(joint), keys=())
    if not keys:
        return Arranged(table, [None], np.array([0, len(table)]), 0)
    groups = crossed(keys)
    table, offsets = _together(table, groups)
    return Arranged(table, groups.levels, offsets, unlabelled)


def _together(table: Table, groups: Labels) -> tuple[Table, IntArray]:
    codes = groups.codes
    offsets = np.append(0, np.bincount(codes, minlength=len(groups.levels)).cumsum())
    in_order = all((some[1:] >= some[:-1]).all() for some in (codes[:1000], codes))
    return table if in_order else table.by_code(codes, offsets), offsets


def _sides(table: Table, split: DateLike) -> Labels:
    date = as_date(split, "split")
    later = table.dates_for(Option("split")) >= date
    name = split if isinstance(split, str | int) else spell_date(date)
    return Labels(later.astype(np.intp), [f"before {name}", f"from {name}"], ordered=True)


def label_of(column: Hashable, group: Hashable, several_columns: bool) -> Hashable:
    """The group's label; or the column's name if there are several; or the pair of them."""
    return group if not several_columns else column if group is None else (column, group)


@dataclass(frozen=True, eq=False)
class Grouped:
    """The values of all groups in one array, so that nothing need be done group by group.

    Attributes
    ----------
    labels : list
        Each group's label, its column, or with both the pair (column, label).
    names : list
        What each group's values are called; for joint columns, a tuple of names.
    values : ndarray
        Group after group, with no missing value and no weight of 0. Joint columns stand side by
        side. It may be a view of the caller's data.
    offsets : ndarray
        Where each group starts, and where the last one ends. A group may be empty.
    weights : ndarray or None
        One for each row, and `counted` says whether they are counts.
    dropped : ndarray
        How many missing values were left out of each group.
    unlabelled : int
        How many rows were left out for having no label.
    kind : "log", "simple" or None
        Which returns the values are, if they are known to be returns.
    several_columns : bool
        Whether the groups are, or are parts of, different columns.
    by_names : list
        What each part of a group's label is called, or None where that has no name.
    library : "pandas", "polars", "pyarrow" or None
        Whose frame came in.
    """

    labels: list[Hashable]
    names: list[Any]
    values: NDArray[Any]
    offsets: IntArray
    weights: FloatArray | None
    counted: bool
    dropped: IntArray
    unlabelled: int
    kind: ReturnKind | None
    several_columns: bool
    by_names: list[Hashable]
    library: str | None

    def sample(self, index: int) -> Sample | None:
        """One group's values, or None if it has none."""
        rows = slice(*self.offsets[index : index + 2])
        values = Series._adopt(
            self.values[rows], None, self.names[index], int(self.dropped[index]), self.kind
        )
        return sample_of(values, None if self.weights is None else self.weights[rows], self.counted)

    def samples(self) -> dict[Hashable, Sample | None]:
        return {label: self.sample(index) for index, label in enumerate(self.labels)}


def sample_of(values: Series, weights: FloatArray | None, counted: bool) -> Sample | None:
    """The values that are not missing, or None if there are none."""
    from parzen.sample import as_sample  # Which loads Numba, as reading a file must not.

    if not len(values) or (np.isnan(values.values[0]) and np.isnan(values.values).all()):
        return None
    if weights is not None and not weights.any():
        return None
    return as_sample(values, None if counted else weights, weights if counted else None, "omit")


def grouped(
    data: Any,
    columns: Hashable | list[Hashable] | None = None,
    *,
    by: Any = None,
    split: DateLike | None = None,
    returns: ReturnKind | None = None,
    dates: Any = None,
    weights: Any = None,
    counts: Any = None,
    nan_policy: NanPolicy = "raise",
    joint: bool = False,
) -> Grouped:
    """Go from the arguments of `densities` to each group's values.

    With `joint`, the columns stay side by side, and only rows are split.
    """
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    steps, frame = Steps(returns, split=split), Frame(data)
    mass, keys = weights_or_counts(weights, counts, steps), _several(by, frame)
    names = [] if columns is None else columns if isinstance(columns, list) else [columns]
    taken: list[Hashable] = [
        name for name in (*keys, dates, mass, *names) if isinstance(name, str | int)
    ]
    when = None
    if returns or split is not None or ("year" in taken and "year" not in frame.names):
        if dates is None:
            dated, when = frame.dates([name for name in taken if name in names or name is mass])
        else:
            dated, when = [], every_date(frame.given(dates))
        taken += dated
    names = names or frame.numeric(taken)
    tables = frame.tables(names, when, keys, mass)
    parts = [
        arrange(table, steps, joint) for table in ([side_by_side(tables)] if joint else tables)
    ]
    if not any(part.labels for part in parts) and parts[0].unlabelled:
        raise no_labels()

    several = len(names) > 1 and not joint
    if joint:
        labels = list(parts[0].labels)
        titles: list[Any] = [parts[0].table.names] * len(labels)
    elif not keys and split is None:
        labels, titles = list(names), [name for part in parts for name in part.table.names]
    else:
        each = [(name, part.labels) for part in parts for name in part.table.names]
        titles = [name for name, groups in each for _ in groups]
        pairs = zip(names, each, strict=True)
        labels = [label_of(name, group, several) for name, (_, groups) in pairs for group in groups]
    values, offsets, mass = _stacked(parts, joint)
    result = Grouped(
        names[:1] if joint and labels == [None] else labels,
        titles,
        values,
        offsets,
        mass,
        counts is not None,
        np.zeros(len(labels), np.int64),
        parts[0].unlabelled,
        parts[0].table.kind,
        several,
        [key if isinstance(key, str | int) else getattr(key, "name", None) for key in keys]
        + ["period"] * (split is not None),
        frame.library,
    )
    return _usable(result, omit)


def weights_or_counts(weights: Any, counts: Any, steps: Steps) -> Any:
    """Whichever of the two was given."""
    if counts is not None and (steps.returns or weights is not None):
        others = Option("returns"), " nor ", Option("weights")
        raise InputError(Option("counts"), " goes with neither ", *others, ". Leave one out.")
    return weights if counts is None else counts


def no_labels() -> InputError:
    return InputError("No row has a label. Give ", Option("by"), " another column.")


def _several(by: Any, frame: Frame) -> list[Any]:
    """Tell a list of columns from a list with a label for each row."""
    if not isinstance(by, list | tuple) or not by:
        return [] if by is None or isinstance(by, list | tuple) else [by]
    if hasattr(by[0], "__array__") and np.ndim(by[0]):
        return list(by)
    names = [item for item in by[:100] if isinstance(item, str)]
    named = any(name in frame.names or name == "year" for name in names)
    return list(by) if named and len(set(names)) == len(names) else [by]


def _stacked(parts: list[Arranged], joint: bool) -> tuple[NDArray[Any], IntArray, Any]:
    """The values, offsets and weights of all the tables' columns, one after another."""
    first = parts[0]
    copies = [1 if joint else len(part.table.columns) for part in parts]
    columns = first.table.columns if not parts[1:] else [part.table.columns[0] for part in parts]
    if isinstance(columns, np.ndarray) and not joint:
        values = columns.reshape(-1)
    elif len({column.dtype.kind for column in columns}) > 1:
        raise ValueError("The columns must all hold numbers, all timestamps or all durations.")
    elif joint or columns[1:]:
        values = np.column_stack(columns) if joint else np.concatenate(columns)
    else:
        values = np.ascontiguousarray(columns[0])
    each = list(zip(parts, copies, strict=True))
    sizes = np.concatenate([np.tile(np.diff(part.offsets), count) for part, count in each])
    weights: list[Any] = [part.table.weights for part, count in each for _ in range(count)]
    mass = None if first.table.weights is None else np.concatenate(weights)
    return values, np.append(0, sizes.cumsum()), mass


def _usable(groups: Grouped, omit: bool) -> Grouped:
    """Leave out the rows that are missing or have no weight."""
    values, weights = groups.values, groups.weights
    if weights is not None:
        from parzen.sample.intake import row_weights

        counted = groups.counted
        row_weights(None if counted else weights, weights if counted else None, weights.size)
    if not has_missing(values) and (weights is None or weights.all()):
        return groups
    counts = np.ones(len(values), bool) if weights is None else weights > 0
    missing = np.isnan(values if values.ndim == 1 else values[:, 0]) & counts
    dropped = np.diff(np.searchsorted(np.flatnonzero(missing), groups.offsets))
    if dropped.any() and not omit:
        at = int(np.flatnonzero(dropped)[0])
        where = "" if groups.labels[at] is None else f"In {title(groups.labels[at])!r}: "
        size = groups.offsets[at + 1] - groups.offsets[at]
        raise InputError(
            f"{where}{dropped[at]:,} of {size:,} values are missing (NaN). Pass ",
            Option("nan_policy", "omit"),
            " to leave them out.",
        )
    kept = np.flatnonzero(counts & ~missing)
    return replace(
        groups,
        values=values[kept],
        offsets=np.searchsorted(kept, groups.offsets),
        weights=None if weights is None else weights[kept],
        dropped=dropped,
    )
