"""The one table that files and frames both become: values with their dates, labels and weights."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils.errors import InputError, InputWarning, Option, parts
from parzen._utils.typedefs import FloatArray
from parzen.data.dates import DateArray, date_order
from parzen.data.labels import Labels
from parzen.data.series import ReturnKind, Series

_DATES, _UTC = 0, 1  # Their places in `Table._arrays`.
OR_OMIT = " Pass ", Option("nan_policy", "omit"), " to leave them out."


@dataclass(frozen=True, eq=False)
class Table:
    """Some columns of a file or frame, row by row.

    Attributes
    ----------
    names : tuple of str
        The names of the columns that were taken.
    columns : sequence of ndarray
        Their values, with NaN for each missing cell. Timestamps and durations keep their type.
    dates : ndarray of datetime64, or None
        The dates as written.
    instants : ndarray of datetime64, or None
        The same in UTC, which decides the order. Without time zones it is `dates` itself. It
        stands alone where the day and month are ambiguous but the order is not.
    keys : tuple of Labels
        The `by` columns, as codes. `labels` spells them out.
    weights : ndarray or None
        A weight or count for each row.
    kind : "log", "simple" or None
        Which returns the values are, if they are known to be returns.
    progress : float or None
        The share of the file read so far, where its size is known.
    passed_over : tuple of int
        The lines below the header that hold a number but are no data, such as a total.
    notes : tuple
        What else the user should be told.
    """

    names: tuple[str | None, ...]
    columns: Sequence[NDArray[Any]]
    dates: DateArray | None = None
    instants: DateArray | None = None
    keys: tuple[Labels, ...] = ()
    weights: FloatArray | None = None
    kind: ReturnKind | None = None
    progress: float | None = None
    passed_over: tuple[int, ...] = ()
    notes: tuple[str | InputWarning, ...] = ()

    def __len__(self) -> int:
        return self.columns[0].size

    def __getitem__(self, rows: Any) -> Table:
        """Select rows by a slice, a mask or their positions."""
        return self._holding([None if array is None else array[rows] for array in self._arrays()])

    def by_code(self, codes: NDArray[np.integer], offsets: NDArray[np.int64]) -> Table:
        """Put the rows whose entry in `codes` is k, in their order, from `offsets[k]` on."""
        from parzen._engine.sorting import by_code  # Which loads Numba, as reading must not.

        arrays = self._arrays()
        return self._holding([None if a is None else by_code(a, codes, offsets) for a in arrays])

    def _arrays(self) -> list[NDArray[Any] | None]:
        utc = None if self.instants is self.dates else self.instants
        return [self.dates, utc, self.weights, *(key.codes for key in self.keys), *self.columns]

    def _holding(self, arrays: Sequence[Any]) -> Table:
        dates, utc, weights, *rest = arrays
        keys = tuple(replace(k, codes=codes) for k, codes in zip(self.keys, rest, strict=False))
        instants, columns = dates if utc is None else utc, tuple(rest[len(keys) :])
        return replace(
            self, columns=columns, dates=dates, instants=instants, keys=keys, weights=weights
        )

    @property
    def labels(self) -> NDArray[np.object_] | None:
        """Each row's cell in the `by` column; with several such columns, a row of them."""
        spelt = [np.fromiter(key.levels, object)[key.codes] for key in self.keys]
        return np.column_stack(spelt) if spelt[1:] else spelt[0] if spelt else None

    def column(self, index: int) -> Table:
        """The same rows, with only the column of values at `index`."""
        return replace(self, names=(self.names[index],), columns=(self.columns[index],))

    def series(self, index: int = 0, *, keep_missing: bool = False) -> Series:
        """Take one column. It may share memory with the table.

        Parameters
        ----------
        index : int
            The column's place, from 0.
        keep_missing : bool
            Keep the missing cells as NaN, in place of leaving them out and counting them.
        """
        values, dates, dropped = self.columns[index], self.dates, 0
        if not keep_missing and has_missing(values):
            kept = ~np.isnan(values)
            dropped = values.size - int(np.count_nonzero(kept))
            values, dates = values[kept], None if dates is None else dates[kept]
        if dates is not None and dates.dtype == "M8[Y]":
            # A year that many rows share gives their order, but is the date of none.
            dates = dates.astype("M8[D]") if np.unique(dates).size == dates.size else None
        # Views, so that only the series is read-only.
        values, dates = np.ascontiguousarray(values).view(), None if dates is None else dates.view()
        return Series._adopt(values, dates, self.names[index], dropped, self.kind, self.passed_over)

    def oldest_first(self) -> Table:
        """Sort by date. Clocks that run backwards, at the end of summer time, give way to UTC."""
        if self.instants is None:
            return self
        table = self[date_order(self.instants)]
        if table.dates is None or table.instants is None or table.instants is table.dates:
            return table
        clock, utc = (np.sign(np.diff(a.view(np.int64))) for a in (table.dates, table.instants))
        dates = table.dates if np.array_equal(clock, utc) else table.instants
        return replace(table, dates=dates, instants=dates)

    def whole_rows(self, joint: bool) -> Table:
        """Count values as missing where their weight is; with `joint`, where any of them is."""
        needed = [
            *(self.columns if joint else ()),
            *([] if self.weights is None else [self.weights]),
        ]
        if not any(map(has_missing, needed)):
            return self
        gaps = np.any([np.isnan(array) for array in needed], axis=0)
        columns = tuple(np.where(gaps, np.array(None, c.dtype), c) for c in self.columns)
        weights = None if self.weights is None else np.where(gaps, 1.0, self.weights)
        return replace(self, columns=columns, weights=weights)

    def dates_for(self, option: Option) -> DateArray:
        """The dates, or an error which says that `option` needs them."""
        if self.dates is not None:
            return self.dates
        if self.instants is None:
            raise InputError(option, " needs dates, and none were found.")
        advice = [part for note in self.notes if isinstance(note, Warning) for part in parts(note)]
        raise InputError(option, " needs dates, but only their order is certain. ", *advice)


def has_missing(values: Any) -> bool:
    # A minimum is NaN if any value is, and needs no array of flags.
    return bool(values.size and np.isnan(values.min()))


def all_missing(values: NDArray[Any]) -> bool:
    # The last value mostly spares a look at the others.
    return bool(np.isnan(values[-1:]).all() and np.isnan(values).all())


def concatenate(chunks: Iterable[Table]) -> Table:
    """Join chunks as they come, so that memory holds the rows only once."""
    stores: dict[int, NDArray[Any]] = {}  # For each of a table's arrays, its rows so far.
    places: dict[int, dict[Any, int]] = {}  # For each key, the code of each label so far.
    size, passed_over, notes = 0, list[int](), dict[Any, None]()
    known = sum(map(len, chunks)) if isinstance(chunks, list) else 0
    for last in chunks:
        keys = tuple(_recoded(key, places.setdefault(i, {})) for i, key in enumerate(last.keys))
        arrays = replace(last, keys=keys)._arrays()
        if last.instants is None:  # Unless all rows have dates, none has.
            stores = {at: store for at, store in stores.items() if at > _UTC}
        elif _UTC in stores:  # Once one chunk has time zones, all need their instants.
            arrays[_UTC] = last.instants
        elif arrays[_UTC] is not None and _DATES in stores:
            stores[_UTC] = stores[_DATES].copy()
        end = size + len(last)
        room = known or int(1.2 * end / max(last.progress or 0.5, 0.005))  # Free until written to.
        for at, part in enumerate(arrays):
            if part is not None:
                store = stores.setdefault(at, np.empty(0, part.dtype))
                dtype = np.promote_types(store.dtype, part.dtype)
                if end > store.size or dtype != store.dtype:
                    stores[at] = np.empty(room, dtype)
                    stores[at][:size] = store[:size]
                stores[at][size:end] = part
        size = end
        passed_over += last.passed_over
        notes |= dict.fromkeys(last.notes)
    keys = tuple(replace(key, levels=list(places[i])) for i, key in enumerate(keys))
    whole = replace(last, keys=keys, passed_over=tuple(sorted(passed_over)), notes=tuple(notes))
    return whole._holding(
        [stores[at][:size] if at in stores else None for at in range(len(arrays))]
    )


def _recoded(key: Labels, places: dict[Any, int]) -> Labels:
    recode = np.array([places.setdefault(level, len(places)) for level in key.levels], np.int32)
    # Each chunk's years are in order, but a later chunk may bring earlier ones.
    return replace(key, codes=recode[key.codes], ordered=key.ordered and not key.periods)
