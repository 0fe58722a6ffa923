"""Which range of values a chart shows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import figure
from parzen._utils.typedefs import FloatArray
from parzen.plot.chart import Axis, Span

if TYPE_CHECKING:
    from parzen.distribution.contract import Distribution
    from parzen.plot.plottable import Plottable

# Shares of the data that a view may leave out at each end, from none up to the quartile.
_TAILS = np.array([0, 1e-4, 1e-3, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25])
_ONE_PERCENT = 4  # Its place among those.
_LOG_REACH = 600  # A log axis with margins still fits into float64.
_PILE = 0.25  # One value that holds more of the data says nothing of how the rest spreads.


class Window(NamedTuple):
    """The x axis that a canvas has already, so that a new curve can run right across it."""

    shown: Span | None = None
    fixed: bool = False  # The user set the limits.
    log: bool = False
    coarse: bool = False  # It has few columns, so a long tail would leave none for the centre.
    spell: Callable[[float], str] = figure  # How to write a place on it.

    def axis(
        self,
        title: str,
        needed: Callable[[Window], Span],
        xlim: Span | None = None,
        log_x: bool | None = None,
    ) -> Axis:
        """`xlim` wins, then limits that the user has set; else the view grows by what is needed."""
        log = self.log or bool(log_x)
        axis = Axis(title, log=log, per_decade=log and log_x is not False)
        shown = None if log and self.shown and self.shown[0] <= 0 else self.shown
        if xlim is not None:
            xlim = checks.interval(xlim, "xlim")
            if log and xlim[0] <= 0:
                raise InputError.about("xlim", "must be above 0 on a log axis.")
        if limits := xlim or (shown if self.fixed else None):
            return axis._replace(limits=limits, fixed=True)
        first, last = needed(self._replace(log=log, shown=shown))
        if shown is None:
            return axis._replace(limits=padded((first, last), log))
        (left, right), (low, high) = shown, padded(union([shown, (first, last)]), log)
        return axis._replace(
            limits=(low if first < left else left, high if last > right else right)
        )


BLANK = Window()


def union(spans: Iterable[Span | FloatArray]) -> Span:
    lows, highs = zip(*spans, strict=True)
    return float(min(lows)), float(max(highs))


def padded(span: Span, log: bool = False) -> Span:
    low, high = span
    if log:
        factor = high**0.05 / low**0.05 if high > low else 2
        return low / factor, high * factor
    room = 0.05 * high - 0.05 * low or 0.05 * abs(low) or 1
    return low - room, high + room


def extra_digits(span: Span) -> int:
    """Far from zero, it takes more digits to tell the values in a span apart."""
    return int(math.log10(max(abs(span[0]) / (span[1] - span[0]), 1)))


def needed(dist: Distribution, window: Window = BLANK) -> Span:
    """The range that holds what matters: all the data, unless the bulk would become a spike."""
    log = window.log
    lower, upper = _quantiles(dist, np.array([0.25, 0.75]), log)
    if (observed := distinct(dist)) is None:
        # A formula's tails go on for ever, so data that is drawn already sets the view.
        tail = 0.05 if window.shown else 0.002 if window.coarse else 2e-4
        low, high = _quantiles(dist, np.array([tail, 1 - tail]), log)
        ends = max(low, lower - 6 * (upper - lower)), min(high, upper + 6 * (upper - lower))
    else:
        values, counts = (part[observed[0] > 0] for part in observed) if log else observed
        if not values.size:
            raise _nothing_positive()
        values, n = np.log(values) if log else values, getattr(dist, "n", values.size)
        low, high = bulk(values, counts, n, upper - lower, window.coarse)
        width = max(upper - lower, (high - low) / 20)
        room = (0.4 if log else 2) * width
        ends = (
            _foot(dist, low, -room, width, log) if low <= values[0] else low,
            _foot(dist, high, room, width, log) if high >= values[-1] else high,
        )
    low, high = np.exp(np.clip(ends, -_LOG_REACH, _LOG_REACH)) if log else ends
    return float(low), float(high)


def _foot(dist: Distribution, last: float, room: float, width: float, log: bool) -> float:
    """Where the curve has come down, within `room` past the last value."""
    at = last + room * np.linspace(0, 1, 33)
    x = np.exp(at) if log else at
    down = dist._pdf(x) * (x if log else 1) * width < 0.002
    return float(at[down.argmax() if down.any() else -1])


def bulk(
    values: FloatArray,
    counts: FloatArray,
    n: int,
    least_iqr: float,
    coarse: bool,
    pile: float = _PILE,
) -> Span:
    """The range of sorted values, less their outliers."""
    shares = counts / counts.sum()
    piles = shares > pile
    rest = piles if piles.all() else ~piles
    lows, highs = sample_quantiles(values[rest], counts[rest], [_TAILS, 1 - _TAILS])
    iqr, width = max(highs[-1] - lows[-1], least_iqr), highs[_ONE_PERCENT] - lows[_ONE_PERCENT]
    common = iqr, width, n * shares[rest].sum(), coarse
    inner = -_end(-lows, *common), _end(highs, *common)
    return union([inner, *((at, at) for at in values[piles])])


def _end(quantiles: FloatArray, iqr: float, width: float, n: float, coarse: bool) -> float:
    """The upper end of the view, from the quantiles at `_TAILS` and the central 98 %'s `width`."""
    end = extreme = quantiles[0]
    past_quartile, last_percent = quantiles - quantiles[-1], extreme - quantiles[_ONE_PERCENT]
    if past_quartile[0] > 30 * iqr or last_percent > 5 * width:
        # A twentieth of the data is no outlier, so long as the bulk can still be seen.
        many = (_TAILS >= 0.05) & (_TAILS * n >= 5) & (past_quartile <= 300 * iqr)
        end = quantiles[(past_quartile <= 10 * iqr) | many][0] + iqr
    if coarse and last_percent > 0.6 * width > 0:
        end = min(end, quantiles[_ONE_PERCENT] + width / 4)
    return float(min(end, extreme))


def distinct(dist: Plottable) -> tuple[FloatArray, FloatArray] | None:
    """What `_observed` gives, with equal positions as one."""
    if (observed := dist._observed()) is None:
        return None
    firsts = np.flatnonzero(np.r_[True, observed[0][1:] > observed[0][:-1]])
    return observed[0][firsts], np.add.reduceat(observed[1], firsts)


def sample_quantiles(values: FloatArray, counts: FloatArray, p: Any) -> FloatArray:
    running = np.cumsum(counts)
    return np.asarray(values[running.searchsorted(np.multiply(p, running[-1]))])


def _quantiles(dist: Distribution, p: FloatArray, log: bool) -> FloatArray:
    """Quantiles; or on a log axis, those of the logarithm of the positive values."""
    if not log:
        return dist._ppf(p)
    if (above := dist._sf(np.zeros(1)).item()) < 1e-12:
        raise _nothing_positive()
    found = dist._ppf((1 - above + above * p).clip(1e-300, 1 - 1e-16))
    return np.asarray(np.log(found.clip(math.ulp(0))))


def _nothing_positive() -> InputError:
    return InputError("No value is above 0, so ", Option("log_x", True), " has nothing to show.")
