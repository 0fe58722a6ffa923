"""From a table to the values of each group: labels, then returns, then years."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.typedefs import FloatArray, IntArray, NanPolicy
from parzen.data.dates import DateLike, as_date, every_date, spell_date
from parzen.data.frames import Frame, side_by_side
from parzen.data.labels import Labels, crossed, title
from parzen.data.prices import Steps, returns_of
from parzen.data.series import ReturnKind, Series
from parzen.data.table import OR_OMIT, Table, all_missing, has_missing

if TYPE_CHECKING:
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
    table = table.whole_rows(joint)
    if not keys:
        return Arranged(table, [None], np.array([0, len(table)]), 0)
    groups = crossed(keys)
    table, offsets = _together(replace(table, keys=()), groups)
    return Arranged(table, groups.levels, offsets, unlabelled)


def _together(table: Table, groups: Labels) -> tuple[Table, IntArray]:
    codes = groups.codes
    offsets = np.append(0, groups.sizes.cumsum())
    in_order = all((some[1:] >= some[:-1]).all() for some in (codes[:1000], codes))
    return table if in_order else table.by_code(codes, offsets), offsets


def _sides(table: Table, split: DateLike) -> Labels:
    date = as_date(split, "split")
    later = table.dates_for(Option("split")) >= date
    name = split if isinstance(split, str | int) else spell_date(date)
    return Labels(later.astype(np.intp), [f"before {name}", f"from {name}"], ordered=True)


@dataclass(frozen=True, eq=False)
class Grouped:
    """The values of all groups in one array, so that nothing need be done group by group.

    Attributes
    ----------
    labels : list
        Each group's label, its column or joint columns, or with both the pair (column, label).
    names : list
        What each group's values are called; for joint columns, a tuple of names.
    values : ndarray
        Group after group, with no missing value and no weight of 0. Joint columns stand side by
        side. It shares no memory with the caller's data.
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
    zone : tzinfo or None
        The values' time zone. With one, they are in UTC.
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
    zone: tzinfo | None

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

    if all_missing(values.values) or (weights is not None and not weights.any()):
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
    local: bool = False,
) -> Grouped:
    """Go from the arguments of `densities` to each group's values.

    With `joint`, the columns stay side by side, and only rows are split. With `local`, timestamps
    are what the clocks in their zone showed.
    """
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    steps, frame = Steps(returns, split=split), Frame(data)
    mass, keys = weights_or_counts(weights, counts, steps), _several(by, frame)
    names = [] if columns is None else columns if isinstance(columns, list) else [columns]
    when, dated = None, list[Hashable]()
    by_year = any(isinstance(key, str) and key == "year" for key in keys)
    if returns or split is not None or (by_year and "year" not in frame.names):
        if dates is None:
            dated, when = frame.dates([*names, *_names([mass])])
        else:
            when = every_date(frame.given(dates))
    names = names or frame.numeric([*dated, *_names([*keys, dates, mass])])
    zone = None if local else frame.zone(names)
    tables = frame.tables(names, when, keys, mass, utc=zone is not None)
    parts = [arrange(each, steps, joint) for each in ([side_by_side(tables)] if joint else tables)]
    first, several = parts[0], len(names) > 1 and not joint
    if not any(part.labels for part in parts) and first.unlabelled:
        raise no_labels()

    labels, titles, masses = list[Hashable](), list[Any](), list[Any]()
    unused, sizes = iter(names), [np.zeros(1, np.int64)]
    for table, groups, offsets, _ in parts:
        own = [table.names] if joint else table.names  # Joint columns count as one.
        heads = [tuple(names)] if joint else islice(unused, len(own))
        labels += heads if groups == [None] else product(heads, groups) if several else groups
        titles += np.fromiter(own, object).repeat(len(groups)).tolist()
        sizes.append((offsets[None, 1:] - offsets[:-1]).repeat(len(own), 0).ravel())
        masses += [table.weights] * len(own)
    by_names = [key if isinstance(key, str | int) else getattr(key, "name", None) for key in keys]
    result = Grouped(
        labels=labels,
        names=titles,
        values=_stacked([part.table for part in parts], joint, tables[0].columns[0]),
        offsets=np.concatenate(sizes).cumsum(),
        weights=None if mass is None else np.concatenate(masses),
        counted=counts is not None,
        dropped=np.zeros(len(labels), np.int64),
        unlabelled=first.unlabelled,
        kind=first.table.kind,
        several_columns=several,
        by_names=by_names + ["period"] * (split is not None),
        library=frame.library,
        zone=zone,
    )
    return _usable(result, omit)


def _names(arguments: list[Any]) -> list[Hashable]:
    """The arguments that name a column, where others are the column itself."""
    return [each for each in arguments if isinstance(each, str | int)]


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


def _stacked(tables: list[Table], joint: bool, given: NDArray[Any]) -> NDArray[Any]:
    """The values of all the tables' columns, one after another or else side by side.

    Nothing is copied twice: `given` is the first column as it came, which may be the caller's.
    """
    columns = [table.columns[0] for table in tables] if tables[1:] else tables[0].columns
    if isinstance(columns, np.ndarray) and not joint:
        return columns.ravel() if columns.flags.owndata else columns.flatten()
    if len({column.dtype.kind for column in columns}) > 1:
        raise ValueError("The columns must all hold numbers, all timestamps or all durations.")
    if joint:
        return np.column_stack(columns)
    is_copy = len(columns) == 1 and not np.may_share_memory(columns[0], given)
    return np.ascontiguousarray(columns[0]) if is_copy else np.concatenate(columns)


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
        raise InputError(f"{where}{dropped[at]:,} of {size:,} values are missing (NaN).", *OR_OMIT)
    kept = np.flatnonzero(counts & ~missing)
    offsets = np.searchsorted(kept, groups.offsets)
    weights = None if weights is None else weights[kept]
    return replace(groups, values=values[kept], offsets=offsets, weights=weights, dropped=dropped)
