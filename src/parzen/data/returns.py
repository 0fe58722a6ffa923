"""From prices to returns. One routine serves series, frames, groups and streams."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    Protocol,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.threads import blocks, map_spans
from parzen.data.dates import DateArray, DateLike, as_date, spell_date, within
from parzen.data.frames import Frame, side_by_side
from parzen.data.labels import title
from parzen.data.series import ReturnKind, Series, return_kind
from parzen.data.table import Table, concatenate, has_missing

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray, NanPolicy

Period: TypeAlias = Literal["week", "month"]


class _HasColumns(Protocol):
    @property
    def columns(self) -> Iterable[Any]: ...


_Frame = TypeVar("_Frame", bound=_HasColumns)
_Key = TypeVar("_Key", bound=Hashable)


class ReturnOptions(TypedDict, total=False):
    """The keywords of `log_returns` that leave the type of its result as it is."""

    every: Period | None
    nan_policy: NanPolicy


@dataclass(frozen=True)
class Steps:
    """What is done to the rows before they are grouped. See `log_returns` and `load`."""

    returns: ReturnKind | None = None
    every: Period | None = None
    portfolio: Mapping[Any, float] | None = None
    start: DateLike | None = None
    end: DateLike | None = None
    split: DateLike | None = None

    def __post_init__(self) -> None:
        """Check all, so that a fault in these does not wait until a large file has been read."""
        if self.returns is not None:
            vars(self)["returns"] = return_kind(self.returns, "returns")
        elif self.every or self.portfolio is not None:
            option = Option("every" if self.every else "portfolio")
            raise InputError(option, " applies to prices. Give ", Option("returns", "log"), " too.")
        if self.every is not None:
            vars(self)["every"] = checks.choice(self.every, "every", ("week", "month"))
        if self.portfolio is not None:
            shares = self.portfolio.items() if hasattr(self.portfolio, "items") else ()
            numbers = {name: checks.number(share, "portfolio") for name, share in shares}
            if not (any(numbers.values()) and all(map(math.isfinite, numbers.values()))):
                raise InputError(Option("portfolio"), " must give each of its columns a weight.")
            vars(self)["portfolio"] = numbers
        if self.start is not None or self.end is not None:
            within(np.empty(0, "M8[D]"), self.start, self.end)
        if self.split is not None:
            as_date(self.split, "split")

    def in_span(self, table: Table) -> NDArray[np.bool_] | None:
        """Flag the rows from `start` to `end`, if either is given."""
        if self.start is None and self.end is None:
            return None
        dates = table.dates_for(Option("end" if self.start is None else "start"))
        return within(dates, self.start, self.end)


@overload
def log_returns(
    prices: object, *, portfolio: Mapping[Any, float], **options: Unpack[ReturnOptions]
) -> Series: ...
@overload
def log_returns(prices: _Frame, **options: Unpack[ReturnOptions]) -> _Frame: ...
@overload
def log_returns(
    prices: Mapping[_Key, ArrayLike], **options: Unpack[ReturnOptions]
) -> dict[_Key, Series]: ...
@overload
def log_returns(prices: ArrayLike, **options: Unpack[ReturnOptions]) -> Series: ...
def log_returns(
    prices: Any,
    *,
    portfolio: Mapping[Any, float] | None = None,
    every: Period | None = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """Compute log(price / previous price).

    Parameters
    ----------
    prices : array_like, series, data frame or mapping
        Positive prices: one column, or several. With dates, in the index or in a column, they
        are put in date order; without, they are taken as oldest first.
    portfolio : mapping, optional
        The weight of each of some columns. Their simple returns are summed with these weights,
        on the dates that all of them share, as if the portfolio were rebalanced each time.
    every : "week" or "month", optional
        Use the last price of each. A week ends on Sunday.
    nan_policy : {"raise", "omit"}
        With ``"omit"``, a return spans each gap. A `Series` counts the missing prices in
        `.dropped`, and a frame has a missing return in their place.

    Returns
    -------
    Series, or the kind of frame that came in
        A `Series` for one column or a portfolio. Each return has the date of its later price.

    Examples
    --------
    >>> import parzen as pz
    >>> len(pz.log_returns(pz.datasets.sp500(), every="month"))
    123
    """
    return _returns(prices, Steps("log", every, portfolio), nan_policy)


@overload
def simple_returns(
    prices: object, *, portfolio: Mapping[Any, float], **options: Unpack[ReturnOptions]
) -> Series: ...
@overload
def simple_returns(prices: _Frame, **options: Unpack[ReturnOptions]) -> _Frame: ...
@overload
def simple_returns(
    prices: Mapping[_Key, ArrayLike], **options: Unpack[ReturnOptions]
) -> dict[_Key, Series]: ...
@overload
def simple_returns(prices: ArrayLike, **options: Unpack[ReturnOptions]) -> Series: ...
def simple_returns(
    prices: Any,
    *,
    portfolio: Mapping[Any, float] | None = None,
    every: Period | None = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """Compute price / previous price − 1.

    Parameters
    ----------
    prices, portfolio, every, nan_policy
        As in `log_returns`, whose result has the same form.

    Examples
    --------
    >>> import parzen as pz
    >>> pz.simple_returns({"A": [10, 11], "B": [50, 49]}, portfolio={"A": 0.6, "B": 0.4})
    Series('Portfolio simple return', n=1: [0.052])
    """
    return _returns(prices, Steps("simple", every, portfolio), nan_policy)


def _returns(prices: Any, steps: Steps, nan_policy: NanPolicy) -> Any:
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    frame = Frame(prices)
    dated, dates = frame.dates(steps.portfolio or ())
    names = list(steps.portfolio or frame.numeric(dated))
    tables = frame.tables(names, dates)
    if steps.portfolio:
        return _series(returns_of(side_by_side(tables).oldest_first(), steps), None)
    for table in () if omit else tables:
        _refuse_missing(table)
    if isinstance(prices, Mapping):
        each = zip(names, tables, strict=True)
        return {n: _series(returns_of(t.oldest_first(), steps), prices[n]) for n, t in each}
    if len(frame.names) == 1:
        named = replace(tables[0], names=(names[0] if isinstance(names[0], str) else None,))
        return _series(returns_of(named.oldest_first(), steps), prices)
    # Weights stay with their rows, so they can carry each row's place in the frame.
    placed = replace(tables[0], weights=np.arange(float(len(tables[0]))))
    returns = _some(returns_of(placed.oldest_first(), steps))
    rows = np.asarray(returns.weights, np.intp)
    return frame.like(rows, dated, dict(zip(names, returns.columns, strict=True)))


def _series(returns: Table, prices: object) -> Series:
    found = _some(returns).series()
    if isinstance(prices, Series):
        return found._with(dropped=found.dropped + prices.dropped, passed_over=prices.passed_over)
    if found.dates is None or hasattr(prices, "iloc"):  # An index cannot change.
        return found
    return found._with(dates=found.dates.copy())  # They may be a view of the caller's column.


def _some(returns: Table) -> Table:
    if not len(returns) or all(np.isnan(c[-1]) and np.isnan(c).all() for c in returns.columns):
        raise ValueError(
            "Returns need at least 2 prices; for a portfolio, on dates that all share."
        )
    return returns


def _refuse_missing(prices: Table) -> None:
    for name, column in zip(prices.names, prices.columns, strict=True):
        if has_missing(column):
            missing = np.isnan(column)
            raise InputError(
                f"{name or 'prices'} has {missing.sum():,} of {column.size:,} values missing (the "
                f"first is at position {missing.argmax()}). Pass ",
                Option("nan_policy", "omit"),
                " to leave them out.",
            )


def returns_of(prices: Table, steps: Steps) -> Table:
    """The returns of every column, within each group of rows that has the same labels.

    The rows come group by group, each oldest first. A return keeps the row of its later price,
    and spans any missing prices, whose rows stay as NaN so that they can be counted.
    """
    assert steps.returns
    _refuse_times(prices.columns)
    if steps.portfolio:
        prices = replace(prices.whole_rows(joint=True), weights=prices.weights)
    _refuse_repeats(prices)
    if steps.every:
        prices = _last_prices(prices, steps)
    follows, span = _follows(prices), steps.in_span(prices)
    wanted = follows if span is None else follows & span
    later = slice(1, None) if wanted[1:].all() else np.flatnonzero(wanted)
    earlier = slice(None, -1) if isinstance(later, slice) else later - 1
    kind = "simple" if steps.portfolio else steps.returns
    columns = []
    for index, column in enumerate(prices.columns):
        changes, plain = _changes(column[earlier], column[later], kind)
        if not plain:
            latest = _carried(column, follows)
            used = wanted | np.append(wanted[1:], False)  # A price outside the span may be bad.
            _refuse_bad_prices(prices, index, np.where(used, latest, np.nan))
            changes = _changes(latest[earlier], column[later], kind)[0]
        columns.append(changes)
    returns, names = replace(prices, columns=())[later], prices.names
    if steps.portfolio:
        names, columns = ("Portfolio",), [_summed(columns, steps)]
    what = f"{steps.every}ly " * bool(steps.every) + f"{steps.returns} return"
    names = tuple(f"{name} {what}" if name else what.capitalize() for name in names)
    return replace(returns, names=names, columns=tuple(columns), kind=steps.returns)


def _changes(before: FloatArray, after: FloatArray, kind: ReturnKind) -> tuple[FloatArray, bool]:
    """Compute returns, each to full relative precision; and whether all prices are plainly good."""
    result = np.empty(after.size)

    def fill(span: slice) -> bool:
        plain = True
        for rows in blocks(span):
            old, new, change = before[rows], after[rows], result[rows]
            with np.errstate(all="ignore"):
                # Close prices subtract exactly, whereas their ratio would round a tiny return away.
                np.divide(np.subtract(new, old, out=change), old, out=change)
                near = old.min() > 0 and change.min() > -0.9 and change.max() < np.inf
                plain &= bool(near)
                if kind == "log":
                    far = None if near else (change < -0.9) | (change == np.inf)
                    np.log1p(change, out=change)
                    if far is not None:
                        change[far] = np.log(new[far]) - np.log(old[far])
        return plain

    return result, not result.size or all(map_spans(fill, result.size))


def _summed(simple: list[FloatArray], steps: Steps) -> FloatArray:
    assert steps.portfolio
    total: FloatArray = np.dot(list(steps.portfolio.values()), simple)
    if steps.returns == "simple":
        return total
    if (total <= -1).any():
        raise ValueError("The portfolio loses all its value, which has no log. Use simple returns.")
    return np.log1p(total)


def _follows(table: Table) -> NDArray[np.bool_]:
    """Flag each row that belongs to the same series of prices as the row above."""
    follows = np.ones(len(table), bool)
    follows[:1] = False
    for key in table.keys:
        if not key.periods:
            follows[1:] &= key.codes[1:] == key.codes[:-1]
    return follows


def _carried(prices: FloatArray, follows: NDArray[np.bool_]) -> FloatArray:
    """Put the latest price in place of each missing one that follows it."""
    rows = np.where(np.isnan(prices) & follows, 0, np.arange(prices.size))
    return prices[np.maximum.accumulate(rows)]


def _priced(table: Table) -> Table:
    """The rows that have a price."""
    gaps = all(map(has_missing, table.columns))
    return table[~np.isnan(table.columns).all(axis=0)] if gaps else table


def _last_prices(prices: Table, steps: Steps) -> Table:
    """One row for each week or month, with each column's last price in it."""
    prices = _priced(prices)
    dates = prices.dates_for(Option("every"))
    days = dates.astype("M8[D]").view(np.int64) + 3  # 1970 began on a Thursday.
    periods = days // 7 if steps.every == "week" else dates.astype("M8[M]")
    follows = _follows(prices)
    follows[1:] &= periods[1:] == periods[:-1]
    columns = tuple(_carried(column, follows) for column in prices.columns)
    return replace(prices, columns=columns)[~np.roll(follows, -1)]


def _refuse_times(columns: Iterable[NDArray[Any]]) -> None:
    if any(column.dtype.kind != "f" for column in columns):
        raise ValueError("Returns need prices, but the column holds timestamps or durations.")


def _refuse_bad_prices(table: Table, index: int, prices: FloatArray, offset: int = 0) -> None:
    if (bad := (prices <= 0) | (prices == np.inf)).any():
        at = int(bad.argmax())
        place = f"position {offset + at}" if table.dates is None else spell_date(table.dates[at])
        whose = [table.names[index]] * (len(table.names) > 1) + _labels_at(table, at)
        raise ValueError(
            f"Prices must be positive and finite, but the one{_of(whose)} at {place} is "
            f"{prices[at]:g}. Correct it; or, if these are returns already, use them as they are."
        )


def _refuse_repeats(table: Table) -> None:
    def repeats(rows: Table) -> NDArray[np.bool_]:
        ticks = np.asarray(rows.instants).view(np.int64)
        same: NDArray[np.bool_] = ticks[1:] == ticks[:-1]
        return same & _follows(rows)[1:] if rows.keys else same

    if table.instants is None or not repeats(table).any():
        return
    table = _priced(table)
    if (same := repeats(table)).any():
        at = int(same.argmax())
        date = "A date" if table.dates is None else f"The date {spell_date(table.dates[at])}"
        raise InputError(
            f"{date}{_of(_labels_at(table, at))} occurs more than once, and duplicate dates leave "
            "the returns undefined. Keep one price for each date, or take each group by itself, "
            "with ",
            Option("by"),
            ".",
        )


def _labels_at(table: Table, row: int) -> list[Any]:
    return [key.levels[key.codes[row]] for key in table.keys if not key.periods]


def _of(labels: list[Any]) -> str:
    return f" of {title(tuple(labels))!r}" if labels else ""


def stream_returns(chunks: Iterable[Table], kind: ReturnKind = "log") -> Iterator[Table]:
    """Turn chunks of prices into chunks of returns, right across their borders.

    Parameters
    ----------
    chunks : iterable of Table
        From `stream`. Dates must run oldest first or newest first; rows without dates are
        taken as oldest first.
    kind : "log" or "simple"
        Which returns to take.

    Yields
    ------
    Table
        The returns of the first column, in the file's order. Each has the date and the other
        cells of its later price. A missing price stays as a row of NaN, so that
        `Table.series` counts it.
    """
    steps, previous = Steps(return_kind(kind, "kind")), list[Table]()
    direction = seen = 0
    for chunk in chunks:
        _refuse_times(chunk.columns[:1])
        _refuse_bad_prices(chunk, 0, chunk.columns[0], seen)
        seen += len(chunk)
        missing = np.isnan(chunk.columns[0])
        priced = chunk[~missing] if missing.any() else chunk
        rows = concatenate(replace(part, progress=1) for part in (*previous, priced))
        previous = [replace(rows[-1:], passed_over=(), notes=())]
        if len(rows) > 1:
            direction = direction or _direction(rows.instants)
            _refuse_disorder(rows.instants, direction)
        order = slice(None, None, direction or 1)
        returns = returns_of(replace(rows[order].column(0), keys=()), steps)
        later = rows[order][1:]
        later = replace(later, columns=(*returns.columns, *later.columns[1:]))[order]
        if missing.any():
            later = concatenate([replace(chunk[missing], progress=1, passed_over=()), later])
        names = (*returns.names, *chunk.names[1:])
        yield replace(later, names=names, kind=steps.returns, progress=chunk.progress)
    if not direction:
        raise ValueError("Returns need at least 2 prices.")


def _direction(instants: DateArray | None) -> int:
    """Give 1 for oldest first and -1 for newest first."""
    return -1 if instants is not None and instants[1] < instants[0] else 1


def _refuse_disorder(instants: DateArray | None, direction: int) -> None:
    if instants is not None and (wrong := direction * np.diff(instants.view(np.int64)) < 0).any():
        first, second = map(spell_date, instants[wrong.argmax() :][:2])
        raise ValueError(
            f"The dates run neither oldest first nor newest first: {second} follows {first}. "
            "Sort the file by date, so that its returns can be streamed."
        )
