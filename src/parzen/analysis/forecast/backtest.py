"""`backtest`: forecast each day from the days before it, and judge the result."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.lazy import cached_property
from parzen._utils.text import TextTable, as_html, as_text, for_json
from parzen._utils.threads import current_limit, limited, takes_workers
from parzen._utils.typedefs import FloatArray, NanPolicy
from parzen.analysis.forecast import inputs, pictures, rolling, wording
from parzen.analysis.forecast.forecast import LEVELS
from parzen.analysis.forecast.scores import Score, score
from parzen.analysis.levels import as_levels
from parzen.data.series import Series
from parzen.plot.pictured import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_WORK = 2_000_000_000  # Days × window: a few minutes.


@dataclass(frozen=True, repr=False, eq=False)
class Backtest:
    """The forecast's record on past days, beside four simpler methods. Print it, or plot it.

    Attributes
    ----------
    returns : Series
        The returns that were forecast: all after the first `window`, with their dates.
    cdf_values : Series
        Each day's forecast cdf at that day's return. Good forecasts make these uniform.
    window : int
    levels : tuple of float
        In rising order.
    value : float or None
        The size of the position, if losses are in money.
    """

    returns: Series
    cdf_values: Series
    window: int
    levels: tuple[float, ...]
    value: float | None
    _history: FloatArray
    _daily: FloatArray  # As `rolling` lays them out.
    _workers: int | None

    def value_at_risk(self, level: float) -> Series:
        """The forecast's value at risk for each of `returns`, from earlier returns only.

        Parameters
        ----------
        level : float
            Such as 0.99. One that is not among `levels` runs the forecasts again.
        """
        return self._losses(self._figures(level)[0], "Value at risk")

    def expected_shortfall(self, level: float) -> Series:
        """The forecast's expected shortfall for each of `returns`, from earlier returns only.

        Parameters
        ----------
        level : float
            As for `value_at_risk`.
        """
        return self._losses(self._figures(level)[1], "Expected shortfall")

    def exceedances(self, level: float) -> Series:
        """The returns that lost more than their value at risk.

        Parameters
        ----------
        level : float
            As for `value_at_risk`.
        """
        limits: FloatArray = -self._figures(level)[0]
        return self.returns[self.returns.values < limits]

    @cached_property
    def scores(self) -> tuple[Score, ...]:
        """The tests and losses of each method, level by level, with the forecast's first."""
        # The simpler methods run only now, as the daily figures do not need them.
        arguments = self._history, self.window, np.array(self.levels)
        with limited(self._workers):
            methods = {"forecast": self._daily} | rolling.unfiltered(*arguments)
            with suppress(ValueError):  # The notes say so.
                methods["t"] = rolling.student(*arguments)
        return tuple(
            score(name, level, self.returns.values, *figures[:, row])
            for row, level in enumerate(self.levels)
            for name, figures in methods.items()
        )

    @property
    def passed(self) -> bool | None:
        """Whether the forecast passes both tests at the highest level; None if days are too few."""
        return wording.passed(self.scores)

    @property
    def verdict(self) -> str:
        """What the tests say of the forecast and of the other methods, in plain words."""
        return wording.verdict(self.scores, len(self.returns), self._period)

    def tables(self) -> list[TextTable]:
        """A table of the methods for each level."""
        return [wording.table(self.scores, level, len(self.returns)) for level in self.levels]

    def notes(self) -> list[str]:
        """The sentences that go under the tables. The last is the verdict."""
        span = wording.span(self.returns, self.window, self._period)
        return [span, *wording.LEGEND, *wording.left_out(self.scores), self.verdict]

    def to_dict(self, daily: bool = False) -> dict[str, Any]:
        """Every figure, ready for JSON.

        Parameters
        ----------
        daily : bool
            Add `columns()`, under the key "daily".
        """
        returns = self.returns
        figures = inputs.described(returns) | {
            "first_date": None if returns.dates is None else inputs.place(returns, 0),
            "window": self.window,
            "levels": self.levels,
            "value": self.value,
            "scores": [asdict(each) | {"passed": each.passed} for each in self.scores],
            "passed": self.passed,
            "verdict": self.verdict,
        }
        return dict(for_json(figures | ({"daily": self.columns()} if daily else {})))

    def columns(self) -> dict[str, np.ndarray[Any, Any]]:
        """Each day's date, return, cdf value and risk figures, as columns for a data frame."""
        columns = {"date": self.returns.dates, "return": self.returns.values}
        if self.value is not None:
            columns["profit"] = self._profits(self.returns.values)
        columns["cdf"] = self.cdf_values.values
        for level in self.levels:
            columns[f"value_at_risk_{level}"] = self.value_at_risk(level).values
            columns[f"expected_shortfall_{level}"] = self.expected_shortfall(level).values
        return {name: column for name, column in columns.items() if column is not None}

    def plot(self, ax: Axes | None = None, *, level: float | None = None) -> Axes:
        """Draw the returns, the forecast's value at risk under them, and the exceedances.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        level : float, optional
            The default is the highest of `levels`.

        Returns
        -------
        Axes
        """
        return show(self._chart, ax, level=level)

    def plot_cdf_values(self, ax: Axes | None = None) -> Axes:
        """Draw the histogram of each day's forecast cdf at that day's return. It should be flat.

        High bars at the ends mean that the forecasts were too narrow, and a hump that they were
        too wide.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.

        Returns
        -------
        Axes
        """
        return show(self._cdf_chart, ax)

    _chart, _cdf_chart = pictures.returns_chart, pictures.cdf_chart

    def __repr__(self) -> str:
        return as_text(self.tables(), self.notes())

    def _repr_html_(self) -> str:
        return as_html(self.tables(), self.notes())

    @property
    def _period(self) -> str:
        """What the sentences call the time that one return spans."""
        if (dates := self.returns.dates) is None or dates.size < 2:
            return "day"
        return "day" if 0.8 < np.median(np.diff(dates) / np.timedelta64(1, "D")) < 4 else "period"

    def _figures(self, level: float) -> FloatArray:
        """A row of each day's value at risk and one of its shortfall, in the returns' units."""
        if (level := checks.level(level)) in self.levels:
            return self._daily[:, self.levels.index(level)]
        with limited(self._workers):
            return rolling.forecasts(self._history, self.window, np.array([level]))[0][:, 0]

    def _losses(self, losses: FloatArray, name: str) -> Series:
        return Series(-self._profits(-losses), self.returns.dates, name)

    def _profits(self, returns: FloatArray) -> FloatArray:
        """In money, if the position's value is known."""
        if self.value is None:
            return returns
        return self.value * (np.expm1(returns) if self.returns.kind == "log" else returns)


@takes_workers
def backtest(
    returns: ArrayLike,
    *,
    window: int = 1000,
    levels: float | Iterable[float] = LEVELS,
    value: float | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Backtest:
    """Make each day's `forecast` from earlier days only, and test it against what happened.

    The forecast is refitted every day. The table sets it beside the plain KDE, the historical
    figures, the normal and the t, all on the same windows.

    Parameters
    ----------
    returns : array_like, Series or pandas.Series
        More than `window` returns, in any units. With dates they are put in date order; without,
        they are taken as oldest first.
    window : int
        How many earlier returns each forecast uses, from 100 up.
    levels : float or list of float
        The levels of the value at risk and the expected shortfall.
    value : float, optional
        The size of a position, to have each day's figures in money. A loss x becomes
        value × (1 − exp(−x)) for the result of `log_returns`, and otherwise value × x.
    nan_policy : {"raise", "omit"}
        Whether a missing return is an error or is left out.
    workers : int, optional
        Threads to use; the default is one for each core. The result is the same.

    Returns
    -------
    Backtest

    Raises
    ------
    ValueError
        If the history is too short or looks like prices, or a window is nearly all zeros.

    Examples
    --------
    >>> import parzen as pz
    >>> result = pz.backtest(pz.log_returns(pz.datasets.sp500()))
    >>> len(result.exceedances(0.99)), len(result.returns), result.passed
    (18, 1610, True)
    """
    window = checks.whole(window, "window", inputs.FEWEST_RETURNS)
    levels = tuple(sorted(as_levels(levels)))
    value = None if value is None else checks.positive(value, "value")
    series = inputs.as_returns(returns, nan_policy)
    days = len(series) - window
    advice = "history, or a shorter ", Option("window", bare=True), "."
    if days < 1:
        raise InputError(
            f"The history is too short: all {len(series):,} returns go into the first window of "
            f"{window:,}, and none is left to test on. Give a longer ",
            *advice,
        )
    if days * window > MAX_WORK:
        raise InputError(
            f"{days:,} forecasts from {window:,} returns each are above the limit of {MAX_WORK:,} "
            "for their product. Give a shorter ",
            *advice,
        )
    inputs.check_windows(series, window, days)
    daily, cdf = rolling.forecasts(series.values, window, np.array(levels))
    tested, history = series[window:], series.values
    cdf_values = Series(cdf, tested.dates, "Forecast cdf at the return")
    return Backtest(tested, cdf_values, window, levels, value, history, daily, current_limit())
