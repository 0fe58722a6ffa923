"""`forecast`: today's volatility, times the density of the standardised returns."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parzen._engine.jit import frozen
from parzen._utils import checks
from parzen._utils.text import TextTable, as_text, figure, for_json, percent
from parzen._utils.typedefs import FloatArray, NanPolicy
from parzen.analysis.forecast import inputs
from parzen.analysis.forecast.bumps import bumps
from parzen.analysis.forecast.volatility import Filter, fit_filter, simulate, trading_days
from parzen.analysis.levels import as_levels
from parzen.data.series import Series
from parzen.distribution.estimate import Estimate
from parzen.distribution.shifted import Shifted
from parzen.estimate.density import density
from parzen.kde.transformed import Transform, Transformed

LEVELS = (0.975, 0.99)
MAX_HORIZON = 1000
_PATHS = 1 << 16
_ASINH = Transform("asinh", (-math.inf, math.inf), np.arcsinh, np.sinh, partial(np.hypot, 1.0))


class _Shape(Estimate):
    label = "Standardised returns"


class Forecast(Shifted):
    """The distribution of the next return, or of the sum of several. `parzen.forecast` makes one.

    Printing it shows its risk figures.

    Attributes
    ----------
    returns : Series
        The window of returns that it rests on, oldest first.
    volatility : Series
        The filtered standard deviation of each of those returns.
    next_volatility : float
        The same for the one return that comes next.
    horizon : int
        How many returns are summed.
    value : float or None
        The size of the position, if the distribution is that of its profit in money.
    """

    standard: Estimate
    returns: Series
    volatility: Series
    next_volatility: float
    horizon: int
    value: float | None

    @property
    def label(self) -> str:
        ahead = "" if self.horizon == 1 else f" of {self.horizon:,} periods"
        after = "" if self.returns.dates is None else f" after {inputs.place(self.returns, -1)}"
        return f"Forecast{ahead}{after}"

    def curve(self) -> tuple[FloatArray, FloatArray]:
        """`(points, values)` placed so that straight lines between them show the true shape."""
        points, values = self.standard.curve()
        return points * self.scale, values / self.scale

    def tables(self, levels: float | Iterable[float] = LEVELS) -> list[TextTable]:
        """The value at risk and the expected shortfall, as a table to print.

        Parameters
        ----------
        levels : float or list of float
            A row for each.
        """
        rows = [[percent(level), *map(self._shown, both)] for level, *both in self._risk(levels)]
        title = f"{self.label}: {self.name}" if self.name else self.label
        return [TextTable(title, ["Level", "Value at risk", "Expected shortfall"], rows)]

    def notes(self) -> list[str]:
        """The sentences that go under the table."""
        now, usual = self.next_volatility, float(np.median(self.volatility))
        shown = percent(now, 3) if self.returns.kind else figure(now, 3)
        notes = [
            f"The volatility is now {shown} a period, which is {now / usual:.2f} times its median "
            f"over the last {len(self.returns):,} returns."
        ]
        if self.value is not None:
            notes.append(f"Losses are in money, on a position worth {figure(self.value)}.")
        elif self.returns.kind == "log":
            notes.append(
                "Losses are log returns: one of x takes the share 1 − exp(−x) of the value."
            )
        if self.horizon > 1:
            notes.append(f"The sum of {self.horizon:,} returns comes from simulated paths.")
        return notes

    def to_dict(self, levels: float | Iterable[float] = LEVELS) -> dict[str, Any]:
        """Every figure, ready for JSON.

        Parameters
        ----------
        levels : float or list of float
            The levels of the value at risk and the expected shortfall.
        """
        keys = "level", "value_at_risk", "expected_shortfall"
        figures = inputs.described(self.returns) | {
            "horizon": self.horizon,
            "value": self.value,
            "volatility": self.next_volatility,
            "risk": [dict(zip(keys, row, strict=True)) for row in self._risk(levels)],
        }
        return dict(for_json(figures))

    def __repr__(self) -> str:
        money = "" if self.value is None else f", value={self.value:g}"
        sizes = f"n={len(self.returns)}, horizon={self.horizon}"
        return f"Forecast({sizes}, next_volatility={self.next_volatility:.4g}{money})"

    def __str__(self) -> str:
        return as_text(self.tables(), self.notes())

    def _facts(self, spell: Callable[[float], str] = figure) -> dict[str, str]:
        (table,) = self.tables()
        return {f"{level} VaR; ES": f"{var}; {es}" for level, var, es in table.rows}

    def _risk(self, levels: float | Iterable[float]) -> list[tuple[float, float, float]]:
        levels = sorted(as_levels(levels))
        return [(at, self.value_at_risk(at), self.expected_shortfall(at)) for at in levels]

    def _shown(self, loss: float) -> str:
        return percent(loss, 3) if self.returns.kind and self.value is None else figure(loss)


def forecast(
    returns: ArrayLike,
    *,
    window: int = 1000,
    horizon: int = 1,
    value: float | None = None,
    nan_policy: NanPolicy = "raise",
) -> Forecast:
    """Estimate the distribution of the next return, given how calm or wild the last ones were.

    A fitted filter gives each day's volatility. The forecast is tomorrow's volatility, times a
    kernel estimate of the returns divided by theirs.

    Parameters
    ----------
    returns : array_like, Series or pandas.Series
        At least 100 returns, in any units. With dates they are put in date order; without, they
        are taken as oldest first.
    window : int
        Use only this many of the latest returns.
    horizon : int
        Forecast the sum of this many returns, up to 1,000. It comes from simulated paths, which
        are the same on every call.
    value : float, optional
        The size of a position. The distribution is then that of its profit, in money:
        value × (exp(r) − 1) for the result of `log_returns`, and otherwise value × r.
    nan_policy : {"raise", "omit"}
        Whether a missing return is an error or is left out.

    Returns
    -------
    Forecast

    Raises
    ------
    ValueError
        If the history is too short, is nearly all zeros, or looks like prices.

    Examples
    --------
    >>> import parzen as pz
    >>> returns = pz.log_returns(pz.datasets.sp500())
    >>> round(pz.forecast(returns.between(end="1987-10-19")).value_at_risk(0.99), 3)
    0.2
    """
    window = checks.whole(window, "window", inputs.FEWEST_RETURNS)
    horizon = checks.whole(horizon, "horizon", 1, MAX_HORIZON)
    value = None if value is None else checks.positive(value, "value")
    recent = inputs.as_returns(returns, nan_policy)[-window:]
    inputs.check_windows(recent, len(recent), 1)

    values = frozen(recent.values)
    fitted = fit_filter(values)
    centres, bw = bumps(fitted.residuals)
    scale = fitted.unit * float(fitted.scales[-1])
    if horizon > 1:
        sums = _simulated(fitted, centres, bw, horizon)
        spread = float(np.abs(sums).mean())
        (centres, bw), scale = bumps(sums / spread), fitted.unit * spread

    if value and recent.kind == "log":
        gain, scale = _ShareGained(scale), value
        transform = Transform("asinh", (-1, math.inf), gain.forward, gain.inverse, gain.stretch)
    else:
        transform, scale = _ASINH, scale * (value or 1)
    shape = _Shape(Transformed(density(centres, bw=bw)._smoother, transform))
    trading, sds = trading_days(values), fitted.scales * (fitted.unit * fitted.residuals.std())
    return Forecast(
        shape,
        loc=0.0,
        scale=scale,
        returns=recent,
        volatility=Series(sds[trading.cumsum() - trading], recent.dates, "Volatility"),
        next_volatility=float(sds[-1]),
        horizon=horizon,
        _some_values=scale * transform.undo(centres[:2000]),
        value=value,
        name=recent.name if value is None else "Profit",
    )


def _simulated(fitted: Filter, centres: FloatArray, bw: float, horizon: int) -> FloatArray:
    """Sums of returns along paths whose shocks come evenly from all the bumps."""
    rng = np.random.default_rng(0)
    shocks = np.repeat(centres, math.ceil(_PATHS / centres.size))
    shocks += bw * rng.standard_normal(shocks.size)
    rng.shuffle(shocks)
    return simulate(fitted, np.sinh(shocks), horizon, rng)


@dataclass(frozen=True)
class _ShareGained:
    """The map to the bumps' scale from exp(r) − 1, the share that a log return r gains."""

    unit: float

    def forward(self, share: FloatArray) -> FloatArray:
        return np.arcsinh(np.log1p(share) / self.unit)

    def inverse(self, z: FloatArray) -> FloatArray:
        return np.expm1(self.unit * np.sinh(z))

    def stretch(self, share: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return np.hypot(np.log1p(share), self.unit) * (1 + share)
