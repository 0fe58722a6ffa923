"""From a table of prices to one of returns. This serves series, frames, groups and streams."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.threads import blocks, map_spans
from parzen._utils.typedefs import FloatArray
from parzen.data.dates import DateLike, as_date, spell_date, within
from parzen.data.labels import title
from parzen.data.series import ReturnKind, return_kind
from parzen.data.table import Table, concatenate, has_missing

Period: TypeAlias = Literal["week", "month"]


@dataclass
class Steps:
    """What is done to the rows before they are grouped. See `log_returns` and `load`."""

    returns: ReturnKind | None = None
    every: str | None = None
    portfolio: Mapping[Any, float] | None = None
    start: DateLike | None = None
    end: DateLike | None = None
    split: DateLike | None = None

    def __post_init__(self) -> None:
        """Check all, so that a fault in these does not wait until a large file has been read."""
        if self.returns is not None:
            self.returns = return_kind(self.returns, "returns")
        elif self.every or self.portfolio is not None:
            option = Option("every" if self.every else "portfolio")
            raise InputError(option, " applies to prices. Give ", Option("returns", "log"), " too.")
        if self.every is not None:
            self.every = checks.choice(self.every, "every", ("week", "month"))
        if self.portfolio is not None:
            shares = self.portfolio.items() if hasattr(self.portfolio, "items") else ()
            numbers = {name: checks.number(share, "portfolio") for name, share in shares}
            if not (any(numbers.values()) and all(map(math.isfinite, numbers.values()))):
                raise InputError(Option("portfolio"), " must give each of its columns a weight.")
            if math.isclose(sum(numbers.values()), 100):
                raise InputError(Option("portfolio"), " takes shares: write 60 % as 0.6.")
            self.portfolio = numbers
        within(np.empty(0, "M8[D]"), self.start, self.end)
        if self.split is not None:
            as_date(self.split, "split")

    def in_span(self, table: Table) -> NDArray[np.bool_] | None:
        """Flag the rows from `start` to `end`, if either is given."""
        if self.start is None and self.end is None:
            return None
        dates = table.dates_for(Option("end" if self.start is None else "start"))
        return within(dates, self.start, self.end)


def returns_of(prices: Table, steps: Steps) -> Table:
    """The returns of every column, within each group of rows that has the same labels.

    The rows come group by group, each oldest first. A return keeps the row of its later price,
    and spans any missing prices, whose rows stay as NaN so that they can be counted.
    """
    assert steps.returns
    if any(column.dtype.kind != "f" for column in prices.columns):
        raise ValueError("Returns need prices, but the column holds timestamps or durations.")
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
    what = f"{steps.every}ly {steps.returns} return" if steps.every else f"{steps.returns} return"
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


def _refuse_bad_prices(table: Table, index: int, prices: FloatArray, offset: int = 0) -> None:
    if (bad := (prices <= 0) | (prices == np.inf)).any():
        at = int(bad.argmax())
        place = f"position {offset + at}" if table.dates is None else spell_date(table.dates[at])
        whose = _whose(table, at, table.names[index]) if table.names[1:] else _whose(table, at)
        raise ValueError(
            f"Prices must be positive and finite, but the one{whose} at {place} is "
            f"{prices[at]:g}. Correct it; or, if these are returns already, use them as they are."
        )


def _repeats(table: Table) -> NDArray[np.bool_]:
    """Flag each row whose date the next price of its series has too."""
    ticks = np.asarray(table.instants).view(np.int64)
    same: NDArray[np.bool_] = ticks[1:] == ticks[:-1]
    return same & _follows(table)[1:] if table.keys else same


def _refuse_repeats(table: Table) -> None:
    if table.instants is None or not _repeats(table).any():
        return
    table = _priced(table)
    if (same := _repeats(table)).any():
        at = int(same.argmax())
        date = "A date" if table.dates is None else f"The date {spell_date(table.dates[at])}"
        problem = "occurs more than once, and duplicate dates leave the returns undefined"
        advice = "Keep one price for each date, or take each group by itself, with "
        raise InputError(f"{date}{_whose(table, at)} {problem}. ", advice, Option("by"), ".")


def _whose(table: Table, row: int, *names: str | None) -> str:
    labels = (*names, *(key.levels[key.codes[row]] for key in table.keys if not key.periods))
    return f" of {title(labels)!r}" if labels else ""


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
        prices = chunk.columns[0]
        if prices.dtype.kind == "f":  # Only here is a price's position in the file known.
            _refuse_bad_prices(chunk, 0, prices, seen)
        seen += len(chunk)
        missing = np.isnan(prices)
        rows = concatenate([*previous, chunk[~missing] if missing.any() else chunk])
        previous = [replace(rows[-1:], passed_over=(), notes=())]
        direction = _direction(rows, direction)
        order = slice(None, None, direction or 1)
        returns = returns_of(replace(rows[order].column(0), keys=()), steps)
        later = rows[order][1:]
        later = replace(later, columns=(*returns.columns, *later.columns[1:]))[order]
        if missing.any():
            later = concatenate([replace(chunk[missing], passed_over=()), later])
        yield replace(later, names=(*returns.names, *chunk.names[1:]), kind=steps.returns)
    if not direction:
        raise ValueError("Returns need at least 2 prices.")


def _direction(rows: Table, so_far: int) -> int:
    """Give 1 for oldest first, -1 for newest first, or 0 while there is only one row."""
    if rows.instants is None or len(rows) < 2:
        return so_far or int(len(rows) > 1)
    steps = np.diff(rows.instants.view(np.int64))
    direction = so_far or (-1 if steps[0] < 0 else 1)
    if (wrong := direction * steps < 0).any():
        first, second = map(spell_date, rows.instants[wrong.argmax() :][:2])
        raise ValueError(
            f"The dates run neither oldest first nor newest first: {second} follows {first}. "
            "Sort the file by date, so that its returns can be streamed."
        )
    return direction
