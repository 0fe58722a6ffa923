"""The part of the report that looks ahead: the next period's risk, and the forecast's record."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from parzen.analysis.forecast.backtest import Backtest, backtest
from parzen.analysis.forecast.forecast import Forecast, forecast
from parzen.analysis.forecast.inputs import FEWEST_RETURNS

if TYPE_CHECKING:
    from parzen.analysis.compare.result import Comparison
    from parzen.data.series import Series

_WINDOW = 1000
_FEWEST_TO_TEST = 500
_MOST_TESTED = 5000  # Twenty years of days. Each takes a fit of its own.


class Outlook(NamedTuple):
    """As much as the returns allow, and why there is no more."""

    levels: list[float]
    forecast: Forecast | None = None
    backtest: Backtest | None = None
    refusal: str = ""


def look_ahead(series: Series, comparison: Comparison) -> Outlook:
    """Forecast and backtest, if `series` is one run of dated returns whose lows are the losses."""
    found = Outlook(sorted(risk.level for risk in comparison.historical))
    dates, value = series.dates, comparison.value
    if dates is None or not (comparison.losses and comparison.tail == "lower"):
        return found
    if len(series) < FEWEST_RETURNS:
        return found._replace(refusal=f"A forecast needs {FEWEST_RETURNS} returns.")
    if np.any(dates[1:] <= dates[:-1]):
        return found._replace(refusal="There is no forecast, as some dates repeat.")
    try:
        found = found._replace(forecast=forecast(series, value=value))
        if len(series) < _FEWEST_TO_TEST:
            return found._replace(refusal=f"A backtest needs {_FEWEST_TO_TEST} returns.")
        window = min(_WINDOW, len(series) // 2)
        recent = series[-window - _MOST_TESTED :]
        tested = backtest(recent, window=window, levels=found.levels, value=value)
    except ValueError as error:
        # The sentences after the first advise options that the report does not have.
        missing, cause = "backtest" if found.forecast else "forecast", str(error).split(". ")[0]
        return found._replace(refusal=f"There is no {missing}. {cause.rstrip('.')}.")
    return found._replace(backtest=tested)
