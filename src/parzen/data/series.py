"""A column of values with its dates and name, and the step from prices to returns."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from parzen._utils import checks
from parzen._utils.typedefs import FloatArray, NanPolicy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DateArray: TypeAlias = NDArray[np.datetime64]
DateLike: TypeAlias = "str | int | datetime.date | np.datetime64"
ReturnKind: TypeAlias = Literal["log", "simple"]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Series:
    """An immutable column of numbers, with dates if it has any.

    It goes wherever an array does, and ``np.asarray`` gives its values.

    Attributes
    ----------
    values : ndarray of float64
        The numbers, read-only.
    dates : ndarray of datetime64, or None
        One date for each value.
    name : str or None
        What the values are; plots use it as a label.
    dropped : int
        How many missing cells were left out.
    """

    values: FloatArray
    dates: DateArray | None
    name: str | None
    dropped: int

    def __init__(
        self,
        values: ArrayLike,
        dates: ArrayLike | None = None,
        name: str | None = None,
        dropped: int = 0,
    ) -> None:
        self._fill(
            np.array(checks.real_vector(values, "values"), dtype=np.float64),
            None if dates is None else np.array(_date_array(dates)),
            None if name is None else str(name),
            checks.whole(dropped, "dropped", 0),
        )

    @classmethod
    def _adopt(
        cls, values: FloatArray, dates: DateArray | None, name: str | None, dropped: int
    ) -> Series:
        """Wrap arrays that nobody else will write to, without copying them."""
        self = cls.__new__(cls)
        self._fill(values, dates, name, dropped)
        return self

    def _fill(
        self, values: FloatArray, dates: DateArray | None, name: str | None, dropped: int
    ) -> None:
        values.flags.writeable = False
        if dates is not None:
            if dates.shape != values.shape:
                raise ValueError(
                    f"There are {values.size} values but {dates.size} dates. "
                    "Give one date for each value."
                )
            dates.flags.writeable = False
        vars(self).update(values=values, dates=dates, name=name, dropped=dropped)

    def __reduce__(self) -> tuple[Any, ...]:
        return Series, (self.values, self.dates, self.name, self.dropped)

    def __len__(self) -> int:
        return self.values.size

    def __getitem__(self, key: Any) -> Any:
        """Take one value, or a `Series` of the rows that a slice, mask or list selects."""
        values = self.values[key]
        if np.ndim(values) == 0:
            return float(values)
        dates = None if self.dates is None else self.dates[key]
        return Series._adopt(checks.real_vector(values), dates, self.name, self.dropped)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        parts = [repr(self.name)] if self.name else []
        parts.append(f"n={len(self):,}")
        if self.dates is not None and len(self):
            parts.append(f"{_spell(self.dates[0])} to {_spell(self.dates[-1])}")
        if self.dropped:
            parts.append(f"{self.dropped:,} dropped")
        values = np.array2string(self.values, 200, 6, separator=", ", threshold=6)
        return f"Series({', '.join(parts)}: {values})"

    def between(self, start: DateLike | None = None, end: DateLike | None = None) -> Series:
        """Keep the values dated from `start` to `end`, both included.

        Parameters
        ----------
        start, end : str, date or datetime64, optional
            Text is written year first: ``"1987"``, ``"1987-10"``, ``"1987-10-19"`` or
            ``"1987-10-19 16:00"``. A year, month or day as `end` includes all of it.

        Returns
        -------
        Series
            Empty if no date lies in the span.
        """
        if start is None and end is None:
            return self
        if self.dates is None:
            raise ValueError(f"{self.name or 'The series'} has no dates to choose rows by.")
        keep = np.ones(len(self), dtype=bool)
        if start is not None:
            keep &= self.dates >= _limit(start, "start")
        if end is not None:
            last = _limit(end, "end")
            if start is not None and _limit(start, "start").astype(last.dtype) > last:
                raise ValueError(f"The start, {start}, lies after the end, {end}. Swap them.")
            whole_span = np.datetime_data(last.dtype)[0] in "YMD"
            keep &= (self.dates.astype(last.dtype) if whole_span else self.dates) <= last
        chosen: Series = self[keep]
        return chosen

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draw the values over time, or over their positions, and return the Axes."""
        from parzen import plot

        return plot.series(ax, self.dates, self.values, self.name, **style)


def log_returns(prices: ArrayLike, *, nan_policy: NanPolicy = "raise") -> Series:
    """Compute log(price / previous price).

    Parameters
    ----------
    prices : array-like, Series or pandas.Series
        Positive prices. With dates they are put in date order; without, they are taken
        as oldest first.
    nan_policy : {"raise", "omit"}
        With ``"omit"``, a return spans each gap, and `.dropped` counts the missing prices.

    Returns
    -------
    Series
        One shorter than `prices`. Each return has the date of its later price.
    """
    return _returns(prices, "log", nan_policy)


def simple_returns(prices: ArrayLike, *, nan_policy: NanPolicy = "raise") -> Series:
    """Compute price / previous price − 1. Parameters and result are as in `log_returns`."""
    return _returns(prices, "simple", nan_policy)


def _returns(prices: ArrayLike, kind: ReturnKind, nan_policy: str) -> Series:
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    values = checks.float_vector(prices, "prices")
    dates, instants = _dates_of(prices)
    dropped = prices.dropped if isinstance(prices, Series) else 0
    if not (values.size and values.min() > 0 and values.max() < np.inf):
        refuse_bad_prices(values, dates)
        missing = np.isnan(values)
        if (count := int(missing.sum())) and not omit:
            raise ValueError(
                f"prices has {count:,} of {values.size:,} values missing (the first is at "
                f'position {missing.argmax()}). Pass nan_policy="omit" to leave them out.'
            )
        values, dropped = values[~missing], dropped + count
        if dates is not None and instants is not None:
            dates, instants = dates[~missing], instants[~missing]
    if values.size < 2:
        raise ValueError(f"Returns need at least 2 prices, but there are {values.size}.")
    if dates is not None and instants is not None:
        order, dates = date_order(dates, instants)
        refuse_repeats(dates)
        values, dates = values[order], dates[1:]
        if not isinstance(prices, Series):
            dates = dates.copy()
    name = returns_name(getattr(prices, "name", None), kind)
    return Series._adopt(changes(values[:-1], values[1:], kind), dates, name, dropped)


def changes(before: FloatArray, after: FloatArray, kind: ReturnKind) -> FloatArray:
    """Compute the returns between pairs of positive prices, each to full relative precision."""
    # Close prices subtract exactly, whereas their ratio would round a tiny return away.
    with np.errstate(over="ignore", divide="ignore"):
        result = after - before
        result /= before
        if kind == "simple":
            return result
        far = np.flatnonzero((result < -0.9) | (result == np.inf))
        np.log1p(result, out=result)
    result[far] = np.log(after[far]) - np.log(before[far])
    return result


def returns_name(name: object, kind: ReturnKind) -> str:
    """Label the returns of the prices called `name`."""
    return f"{name} {kind} return" if isinstance(name, str) and name else f"{kind.title()} return"


def refuse_bad_prices(prices: FloatArray, dates: DateArray | None, offset: int = 0) -> None:
    """Refuse the first price that is infinite or not above zero, counting from `offset`."""
    if (bad := (prices <= 0) | (prices == np.inf)).any():
        at = int(bad.argmax())
        when = "" if dates is None else f" ({_spell(dates[at])})"
        raise ValueError(
            f"Prices must be positive and finite, but the one at position {offset + at}{when} is "
            f"{prices[at]:g}. Correct it; or, if these are returns already, use them as they are."
        )


def refuse_repeats(dates: DateArray) -> None:
    """Refuse sorted dates of which two are equal."""
    ticks = dates.view(np.int64)
    if (same := ticks[1:] == ticks[:-1]).any():
        raise ValueError(
            f"The date {_spell(dates[same.argmax()])} occurs more than once, and duplicate dates "
            "leave the returns undefined. Keep one price for each date, or take each "
            "group by itself (--by COLUMN)."
        )


def date_order(dates: DateArray, instants: DateArray) -> tuple[slice | NDArray[np.intp], DateArray]:
    """Find the index that puts rows oldest first, and their dates in that order.

    `dates` are clock readings, and `instants` the same in UTC (or the very same array).
    Readings that run backwards, at the end of summer time, give way to UTC.
    """
    ticks = instants.view(np.int64)
    order: slice | NDArray[np.intp]
    if (ticks[1:] >= ticks[:-1]).all():
        order = slice(None)
    elif (ticks[1:] <= ticks[:-1]).all():
        order = slice(None, None, -1)
    else:
        order = np.argsort(ticks, kind="stable")
    if dates is not instants:
        steps = np.sign(np.diff(dates[order].view(np.int64)))
        if (steps != np.sign(np.diff(ticks[order]))).any():
            dates = instants
    return order, dates[order]


def _dates_of(prices: Any) -> tuple[DateArray, DateArray] | tuple[None, None]:
    """Find the clock readings and instants of a `Series`, or of a pandas index."""
    if isinstance(prices, Series):
        return (None, None) if prices.dates is None else (prices.dates, prices.dates)
    index: Any = getattr(prices, "index", None)
    if getattr(index, "nlevels", 1) > 1:
        levels = map(index.get_level_values, range(index.nlevels))
        index = next((level for level in levels if _is_dated(level)), None)
    if not _is_dated(index):
        return None, None
    dates = _date_array(index)
    return dates, _date_array(index.tz_convert(None)) if getattr(index, "tz", None) else dates


def _is_dated(index: Any) -> bool:
    if not hasattr(index, "dtype") or not len(index):
        return False
    first = index[0]
    if isinstance(first, str):  # What pandas.read_csv leaves without parse_dates.
        return re.match(r"\d{4}-\d\d-\d\d($|[ T]\d\d:)", first) is not None
    return isinstance(first, datetime.date) or hasattr(first, "to_timestamp")


def _date_array(dates: Any) -> DateArray:
    if str(getattr(dates, "dtype", "")).startswith("period"):
        dates = getattr(dates, "dt", dates).to_timestamp()
    if getattr(getattr(dates, "dtype", None), "tz", None):
        dates = getattr(dates, "dt", dates).tz_localize(None)
    array = np.asarray(dates)
    if array.dtype.kind in "OU" or not array.size:
        try:
            array = np.array([_clock(item) for item in array.tolist()] or np.empty(0, "M8[D]"))
        except (TypeError, ValueError) as error:
            raise ValueError(f"dates must be dates, or text such as 2008-10-24: {error}") from None
    if array.dtype.kind != "M":
        raise TypeError(f"dates must be dates, or text such as 2008-10-24, not {array.dtype}.")
    if (missing := np.isnat(array)).any():
        raise ValueError(f"The date at position {missing.argmax()} is missing. Drop that row.")
    return array


def _clock(date: Any) -> np.datetime64:
    """Read one date as its clock shows it, whatever the time zone."""
    if isinstance(date, str):
        match = re.fullmatch(r"(\d{4}(?:-\d\d){0,2}(?:[ T][\d:.]+)?)(?:Z|[+-]\d\d:?\d\d)?", date)
        if not match:
            raise ValueError(f"found {date!r:.40}")
        date = match[1]
    elif isinstance(date, datetime.datetime):
        date = date.replace(tzinfo=None).isoformat()
    clock: np.datetime64 = np.datetime64("NaT", "D") if date is None else np.datetime64(date)
    return clock


def _limit(date: DateLike, name: str) -> np.datetime64:
    try:
        if not np.isnat(limit := _clock(str(date) if isinstance(date, int) else date)):
            return limit
    except (TypeError, ValueError):
        pass
    raise ValueError(f"The {name}, {date!r:.40}, is not a date. Write it as in 2008-10-24.")


def _spell(date: np.datetime64) -> str:
    return str(np.datetime_as_string(date, unit="auto")).replace("T", " ")
