"""What reading gives: rows of numbers with their dates and labels, whole or in chunks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.typedefs import FloatArray
from parzen.data import series
from parzen.data.series import DateArray, ReturnKind, Series


@dataclass(frozen=True, eq=False)
class Table:
    """Some columns of a file, row by row.

    Attributes
    ----------
    names : tuple of str
        The names of the columns that were taken.
    columns : tuple of ndarray
        Their values, with NaN for each missing cell.
    dates : ndarray of datetime64, or None
        The dates as written.
    instants : ndarray of datetime64, or None
        The same in UTC, which decides the order. Without time zones it is `dates` itself.
    labels : ndarray of str, or None
        The cells of the `by` column.
    progress : float or None
        The share of the file read so far, where its size is known.
    notes : tuple of str
        What the user should be told.
    """

    names: tuple[str, ...]
    columns: tuple[FloatArray, ...]
    dates: DateArray | None = None
    instants: DateArray | None = None
    labels: NDArray[np.object_] | None = None
    progress: float | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.columns[0].size

    def __getitem__(self, rows: Any) -> "Table":
        """Select rows by a slice, a mask or their positions."""
        dates, labels = (None if a is None else a[rows] for a in (self.dates, self.labels))
        instants = (
            dates if self.instants is self.dates or self.instants is None else self.instants[rows]
        )
        columns = tuple(column[rows] for column in self.columns)
        return replace(self, columns=columns, dates=dates, instants=instants, labels=labels)

    def series(self, index: int = 0) -> Series:
        """Take one column, leaving out and counting its missing cells. It may share memory."""
        values, dates = self.columns[index], self.dates
        missing = np.isnan(values)
        if dropped := int(np.count_nonzero(missing)):
            values, dates = values[~missing], None if dates is None else dates[~missing]
        return Series._adopt(np.ascontiguousarray(values), dates, self.names[index], dropped)

    def oldest_first(self) -> "Table":
        if self.dates is None or self.instants is None:
            return self
        order, dates = series.date_order(self.dates, self.instants)
        return replace(replace(self, dates=None, instants=None)[order], dates=dates, instants=dates)


def concatenate(chunks: Iterable[Table]) -> Table:
    """Join chunks as they come, so that memory holds the rows only once."""
    stores: dict[int | str, NDArray[Any]] = {}
    size, last = 0, None
    for last in chunks:
        parts: dict[int | str, Any] = dict(enumerate(last.columns))
        parts |= {"dates": last.dates, "labels": last.labels}
        if last.instants is not last.dates or "instants" in stores:
            parts["instants"] = last.instants
            if size and "instants" not in stores:
                stores["instants"] = stores["dates"].copy()
        end = size + len(last)
        for key, part in parts.items():
            if part is None:
                continue
            store = stores.get(key, part[:0])
            dtype = np.promote_types(store.dtype, part.dtype)
            if end > store.size or dtype != store.dtype:
                # Room that is never written to costs no memory.
                room = int(1.2 * end / max(last.progress or 0.5, 0.005))
                stores[key] = np.empty(2 * end if dtype.hasobject else room, dtype)
                stores[key][:size] = store[:size]
            stores.setdefault(key, store)[size:end] = part
        size = end
    assert last is not None
    whole = {key: store[:size] for key, store in stores.items()}
    return replace(
        last,
        columns=tuple(whole[index] for index in range(len(last.columns))),
        dates=whole.get("dates"),
        instants=whole.get("instants", whole.get("dates")),
        labels=whole.get("labels"),
    )


def stream_returns(chunks: Iterable[Table], kind: ReturnKind = "log") -> Iterator[Table]:
    """Turn chunks of prices into chunks of returns, right across their borders.

    Parameters
    ----------
    chunks : iterable of Table
        From `stream`. Dates must run oldest first or newest first; rows without dates are
        taken as oldest first.
    kind : "log" or "simple"

    Yields
    ------
    Table
        The returns of the first column, in the file's order. Each has the date and the other
        cells of its later price. A missing price stays as a row of NaN, so that
        `Table.series` counts it.
    """
    checks.choice(kind, "kind", ("log", "simple"))
    previous: Table | None = None
    direction = seen = 0
    for chunk in chunks:
        series.refuse_bad_prices(chunk.columns[0], chunk.dates, seen)
        seen += len(chunk)
        names = (series.returns_name(chunk.names[0], kind), *chunk.names[1:])
        if (missing := np.isnan(chunk.columns[0])).any():
            yield replace(chunk[missing], names=names)
            chunk = chunk[~missing]
        if not len(chunk):
            continue
        rows = (
            chunk
            if previous is None
            else concatenate(replace(t, progress=1) for t in (previous, chunk))
        )
        previous = rows[-1:]
        if len(rows) < 2:
            continue
        direction = _direction(rows, direction)
        earlier, later = (rows[:-1], rows[1:])[::direction]
        returns = series.changes(earlier.columns[0], later.columns[0], kind)
        yield replace(
            later, names=names, columns=(returns, *later.columns[1:]), progress=chunk.progress
        )
    if not direction:
        raise ValueError("Returns need at least 2 prices.")


def _direction(rows: Table, so_far: int) -> int:
    """Give 1 for oldest first and -1 for newest first."""
    if rows.instants is None:
        return 1
    steps = np.sign(np.diff(rows.instants.view(np.int64)))
    direction = so_far or int(steps[0])
    if not direction or (steps != direction).any():
        series.refuse_repeats(np.sort(rows.instants))
        at = int((steps != direction).argmax())
        raise ValueError(
            f"The dates run neither oldest first nor newest first: {rows.instants[at + 1]} follows "
            f"{rows.instants[at]}. Sort the file by date, so that its returns can be streamed."
        )
    return direction
