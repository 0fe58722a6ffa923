"""Returns of the prices in a series, a frame or a mapping."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Protocol, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.errors import InputError
from parzen._utils.typedefs import NanPolicy
from parzen.data.frames import Frame, side_by_side
from parzen.data.prices import Period, Steps, returns_of
from parzen.data.series import Series
from parzen.data.table import OR_OMIT, Table, all_missing, has_missing


class _HasColumns(Protocol):
    @property
    def columns(self) -> Iterable[Any]: ...


_Frame = TypeVar("_Frame", bound=_HasColumns)
_Key = TypeVar("_Key", bound=Hashable)


class ReturnOptions(TypedDict, total=False):
    """The keywords of `log_returns` that leave the type of its result as it is."""

    every: Period | None
    nan_policy: NanPolicy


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
        return _series(_taken(side_by_side(tables), steps), None)
    for table in () if omit else tables:
        _refuse_missing(table)
    if isinstance(prices, Mapping):
        each = zip(names, tables, strict=True)
        return {n: _series(_taken(t, steps), prices[n]) for n, t in each}
    if len(frame.names) == 1:
        named = replace(tables[0], names=(names[0] if isinstance(names[0], str) else None,))
        return _series(_taken(named, steps), prices)
    # Weights stay with their rows, so they can carry each row's place in the frame.
    placed = replace(tables[0], weights=np.arange(float(len(tables[0]))))
    returns = _taken(placed, steps)
    rows = np.asarray(returns.weights, np.intp)
    return frame.like(rows, dated, dict(zip(names, returns.columns, strict=True)))


def _series(returns: Table, prices: object) -> Series:
    found = returns.series()
    if isinstance(prices, Series):
        return found._with(dropped=found.dropped + prices.dropped, passed_over=prices.passed_over)
    if found.dates is None or hasattr(prices, "iloc"):  # An index cannot change.
        return found
    return found._with(dates=found.dates.copy())  # They may be a view of the caller's column.


def _taken(prices: Table, steps: Steps) -> Table:
    returns = returns_of(prices.oldest_first(), steps)
    if all(map(all_missing, returns.columns)):
        shared = ", on dates that all the columns share" if steps.portfolio else ""
        raise ValueError(f"Returns need at least 2 prices{shared}.")
    return returns


def _refuse_missing(prices: Table) -> None:
    for name, column in zip(prices.names, prices.columns, strict=True):
        if has_missing(column):
            missing = np.isnan(column)
            share = f"{name or 'prices'} has {missing.sum():,} of {column.size:,} values missing"
            raise InputError(f"{share} (the first is at position {missing.argmax()}).", *OR_OMIT)
