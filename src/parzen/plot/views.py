"""Which range of values a chart shows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from parzen._utils import checks
from parzen.plot.chart import Axis, Span

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.plot.plottable import Plottable

# Tail shares that may end the default view, outermost first.
_TAILS = np.array([1e-6, 1e-4, 1e-3, 0.005, 0.02, 0.05, 0.1, 0.25])


class Window(NamedTuple):
    """The x range that a canvas shows already, so that a new curve can run right across it."""

    shown: Span | None = None
    fixed: bool = False  # The user set it.
    coarse: bool = False  # It has few columns, so a long tail would leave none for the centre.

    def axis(self, title: str, needed: Span, xlim: Span | None = None) -> Axis:
        """`xlim` wins, then limits that the user has set; else the view grows to hold `needed`."""
        if xlim is not None:
            return Axis(title, checks.interval(xlim, "xlim"), fixed=True)
        if self.shown is None or self.fixed:
            return Axis(title, self.shown or padded(needed))
        (left, right), (low, high) = self.shown, padded(union([self.shown, needed]))
        return Axis(
            title, (low if needed[0] < left else left, high if needed[1] > right else right)
        )


BLANK = Window()


def union(spans: Iterable[Span]) -> Span:
    lows, highs = zip(*spans, strict=True)
    return float(min(lows)), float(max(highs))


def padded(span: Span) -> Span:
    low, high = span
    room = 0.05 * (high - low) or 0.05 * abs(low) or 1
    return low - room, high + room


def whole(dist: Plottable) -> Span:
    """Everything, unless that would squeeze the bulk into a spike."""
    lows, highs = np.split(dist._ppf(np.concatenate([_TAILS, 1 - _TAILS])), 2)
    iqr = highs[-1] - lows[-1]

    def end(bound: float, quantiles: FloatArray) -> float:
        """The upper end, given the support's and the quantiles from the outside in."""
        for extreme in (bound, quantiles[0]):
            if extreme - quantiles[-1] <= 30 * iqr:
                return float(extreme)
        return float(quantiles[quantiles - quantiles[-1] <= 10 * iqr][0] + iqr)

    low, high = dist.support()
    return -end(-low, -lows), end(high, highs)


def centre(dist: Plottable) -> Span:
    """The central 98 % and a little more, where curves on a linear scale differ."""
    (low, high), (inner, outer) = dist._view(), dist._ppf(np.array([0.01, 0.99]))
    return max(low, inner - (outer - inner) / 4), min(high, outer + (outer - inner) / 4)
