"""Columns, dates and labels out of a data frame, a mapping or a single series."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils import checks
from parzen.data import series
from parzen.data.split import Column

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Frame:
    """Named columns, whichever library holds them."""

    def __init__(self, data: Any) -> None:
        self.columns: dict[Hashable, Any]
        if isinstance(data, Mapping):
            self.columns = dict(data)
        elif hasattr(data, "collect_schema") or hasattr(data, "columns"):
            import narwhals as nw

            frame = nw.from_native(data)
            frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
            self.columns = {name: frame.get_column(name).to_native() for name in frame.columns}
        else:
            self.columns = {getattr(data, "name", None) or None: data}

    def __getitem__(self, name: Hashable) -> Any:
        if name not in self.columns:
            known = ", ".join(map(repr, self.columns))
            raise ValueError(f"There is no column {name!r}. The columns are: {known:.1000}.")
        return self.columns[name]

    def given(self, value: Any) -> Any:
        """The column that `value` names, or else `value` itself."""
        return self[value] if isinstance(value, str | int) else value

    def numeric(self, besides: list[Any]) -> list[Hashable]:
        """The names of the columns that hold numbers."""
        taken = [name for name in besides if isinstance(name, str | int)]
        free = [name for name in self.columns if name not in taken]
        names = [name for name in free if _holds_numbers(self[name])] or free
        if not names:
            raise ValueError("There is no column of values to estimate from.")
        return names

    def dates(self) -> Any:
        """The one column of dates, if there is any."""
        found = [name for name, column in self.columns.items() if _holds_dates(name, column)]
        if len(found) > 1:
            raise ValueError(f"Several columns hold dates: {found}. Name one with dates=.")
        return self[found[0]] if found else None

    def column(self, name: Hashable, dates: Any, weights: Any) -> Column:
        """One column's values, dated by `dates` or else by its own index."""
        values = checks.float_vector(self[name], "x" if name is None else f"The column {name!r}")
        clock, instants = series._dates_of(self[name]) if dates is None else _clock_and_utc(dates)
        mass = None if weights is None else checks.float_vector(weights, "weights")
        same_length(values, clock, "dates")
        same_length(values, mass, "weights")
        text = None if name is None else str(name)
        return Column(text, values, clock, None if instants is clock else instants, mass)


def same_length(values: NDArray[Any], other: NDArray[Any] | None, what: str) -> None:
    if other is not None and other.shape != values.shape:
        raise ValueError(
            f"There are {values.size:,} values but {other.size:,} {what}. Give one for each."
        )


def _holds_numbers(column: Any) -> bool:
    try:
        return checks.real_vector(column).dtype.kind != "b"
    except (TypeError, ValueError):
        return False


def _holds_dates(name: Hashable, column: Any) -> bool:
    # A "Date" in an unknown spelling must raise, or newest-first returns would change sign.
    if str(name).lower() in ("date", "datetime", "timestamp"):
        return True
    first = np.asarray(column.head(1) if hasattr(column, "head") else column[:1])
    return first.dtype.kind == "M" or series._is_dated(first)


def _clock_and_utc(dates: Any) -> tuple[series.DateArray, series.DateArray]:
    if hasattr(dates, "dt"):
        import narwhals as nw

        column = nw.from_native(dates, series_only=True)
        if getattr(column.dtype, "time_zone", None):
            clock, utc = column.dt, column.dt.convert_time_zone("UTC").dt
            return (
                series._date_array(clock.replace_time_zone(None).to_numpy()),
                series._date_array(utc.replace_time_zone(None).to_numpy()),
            )
    array = series._date_array(dates)
    return array, array
