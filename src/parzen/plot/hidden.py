"""Words for the data that a view leaves out."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from parzen._utils.text import figure, percent
from parzen._utils.typedefs import FloatArray
from parzen.plot.chart import Axis, Bars, Beyond, Mark, Notes
from parzen.plot.views import Window, distinct, extra_digits, union

if TYPE_CHECKING:
    from parzen.plot.plottable import Plottable

SIDES = ("left", "right"), ("bottom", "top")
Spell = Callable[[float], str]


class Past(NamedTuple):
    """The share of a sample that lies past one edge, and between which values."""

    share: float
    low: float
    high: float
    weighted: bool
    rough: bool = False  # Only a selection of the values was counted.

    @classmethod
    def of(cls, values: FloatArray, counts: FloatArray, edge: float, upper: bool) -> Past | None:
        if not (out := values > edge if upper else values < edge).any():
            return None
        total = counts.sum()
        return cls(counts[out].sum() / total, values[out][0], values[out][-1], total < 1.5)


def left_out(
    dists: Sequence[Any], axis: Axis, sides: Any = SIDES[0], spell: Spell = figure
) -> list[Mark]:
    """At each edge, how many of the values lie past it, and how far. None if the user chose it."""
    marks: list[Mark] = []
    for upper in () if axis.fixed else (False, True):
        if not (found := [(_size(d), past) for d in dists if (past := d._unshown(axis, upper))]):
            continue
        count, total = sum(n * past.share for n, past in found), sum(map(_size, dists))
        low, high = union((past.low, past.high) for _, past in found)
        if found[0][1].weighted:
            many = f"{percent(count / total, 2)} of the weight"
        elif count < 1.5:
            many = "1 value"
        else:
            share = f" ({percent(count / total, 2)})" if count >= 0.001 * total else ""
            many = f"{round(count):,} values{share}"
        many = "about " * any(past.rough for _, past in found) + many
        precise = partial(figure, digits=3 + extra_digits(axis.span))
        where = _where(low, high, precise if spell is figure else spell)
        marks.append(Beyond(sides[upper], f"{many}\n{where}", high if upper else low))
    return marks


def _size(dist: Any) -> float:
    return float(getattr(dist, "n", None) or dist._observed()[1].sum())


def _where(low: float, high: float, spell: Spell) -> str:
    if math.isinf(high - low):
        return f"above {spell(low)}" if math.isinf(high) else f"below {spell(high)}"
    return (
        f"at {spell(low)}" if spell(low) == spell(high) else f"from {spell(low)} to {spell(high)}"
    )


def under_ceiling(
    dists: Sequence[Plottable], curves: Sequence[Any], y: Axis, marks: list[Mark], window: Window
) -> tuple[Axis, list[Mark]]:
    """Where most values tie, their spike dwarfs the rest: end the y axis below it, and say so."""
    spikes = [spike(dist, curve) for dist, curve in zip(dists, curves, strict=True)]
    ceiling = max(height for height, _, _ in spikes)
    if not 0 < 5 * ceiling < max(np.nanmax(curve.y) for curve in curves):
        return y, marks
    notes = []
    for (_, pile, share), curve in zip(spikes, curves, strict=True):
        if (peak := np.nanmax(curve.y)) > ceiling:
            text = f"↑ {percent(share, 3)} at {window.spell(pile)}; the peak is {figure(peak, 3)}"
            line = curve.outline() if isinstance(curve, Bars) else curve
            sides = line.x[line.y > 0.8 * ceiling][[0, -1]]
            inner = sides[[np.abs(sides - curve.x[[0, -1]].mean()).argmin()]]
            note = Notes(inner, np.array([0.95 * ceiling]), texts=[text])
            notes.append(note.in_color_of(curve))
    return y._replace(limits=(0, ceiling)), [*marks, *notes]


def spike(dist: Plottable, curve: Any) -> tuple[float, float, float]:
    """The height that holds all of the curve but a spike of ties; their value, and their share."""
    x, y, peak = curve.x, curve.y, np.nanmax(curve.y)
    if dist._dist.atoms or not (observed := distinct(dist)):
        return 1.05 * peak, 0, 0
    values, counts = observed
    pile, share = values[counts.argmax()], counts.max() / counts.sum()
    if isinstance(curve, Bars):
        rest = y[y < peak].max(initial=0) if np.sum(y == peak) == 1 else peak
    else:  # A Gaussian has all but vanished at four times its half-width at half height.
        reach = 4 * np.abs(x[y >= peak / 2] - pile).max()
        rest = y[np.abs(x - pile) > reach].max(initial=0) if reach < np.ptp(x) / 10 else peak
    # The rest starts under the spike, and may be higher there than where it comes out.
    return 2.5 * rest if share > 0.4 and rest > 1e-4 * peak else 1.05 * peak, pile, share
