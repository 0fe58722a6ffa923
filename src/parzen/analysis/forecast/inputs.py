"""Check that a caller's values are returns that can be forecast."""

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.typedefs import FloatArray
from parzen.data.dates import spell_date
from parzen.data.frames import as_series
from parzen.data.series import Series

FEWEST_RETURNS = 100
FEWEST_MOVES = 20  # Returns in a window that are not zero.
_PERSISTENCE = 0.9  # Prices have a lag-one autocorrelation near 1, and returns one near 0.


def as_returns(returns: ArrayLike, nan_policy: str) -> Series:
    """Finite returns, oldest first."""
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    series = as_series(returns)
    if not np.isfinite(series.values).all():
        if (infinite := np.isinf(series.values)).any():
            raise ValueError(
                f"The return at {place(series, int(infinite.argmax()))} is infinite, as after a "
                "price of 0. Correct it, or remove it."
            )
        missing = np.isnan(series.values)
        if not omit:
            raise InputError(
                f"{missing.sum():,} of the {len(series):,} returns are missing (the first is at "
                f"{place(series, int(missing.argmax()))}). Give ",
                Option("nan_policy", "omit"),
                " to leave them out.",
            )
        kept, dropped = series[~missing], series.dropped + int(missing.sum())
        series = Series(kept.values, kept.dates, kept.name, dropped, kept.kind)
    if len(series) < FEWEST_RETURNS:
        raise ValueError(
            f"The history is too short: a forecast needs at least {FEWEST_RETURNS} returns, "
            f"but there are {len(series)}. Give a longer history."
        )
    return series


def check_windows(series: Series, window: int, count: int) -> None:
    """Refuse prices, and any of the first `count` windows that has almost nothing but zeros."""
    moves = np.concatenate([[0], np.cumsum(series.values != 0)])
    moves = (moves[window:] - moves[:-window])[:count]
    if moves.min() < FEWEST_MOVES:
        first = int((moves < FEWEST_MOVES).argmax())
        raise InputError(
            f"Of the {window:,} returns up to {place(series, first + window - 1)}, all but "
            f"{moves[first]} are zero, and a forecast needs {FEWEST_MOVES} that are not. Leave out "
            "the days without trading, or give a longer ",
            Option("window", bare=True),
            ".",
        )
    if series.kind is None:
        _refuse_prices(series.values / np.abs(series.values).max())


def _refuse_prices(x: FloatArray) -> None:
    if x.min() >= 0:
        sign = "none is negative"
    elif x[1:] @ x[:-1] > _PERSISTENCE * (x @ x):
        sign = "each is close to the one before"
    else:
        return
    raise ValueError(
        f"These values look like prices, not returns: {sign}. Take their log returns first."
    )


def place(series: Series, index: int) -> str:
    """A value's date, or else its position."""
    dates = series.dates
    return f"position {index}" if dates is None else spell_date(dates[index], among=dates)


def described(series: Series) -> dict[str, object]:
    """What a result's JSON says of its returns."""
    facts = {"name": series.name, "returns": series.kind, "n": len(series)}
    last = None if series.dates is None else place(series, -1)
    return {**facts, "dropped": series.dropped, "last_date": last}
