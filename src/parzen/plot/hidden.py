"""Words for the data that a view leaves out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils.text import figure, percent
from parzen.plot.chart import Axis, Beyond, Line, Mark, Notes, Span
from parzen.plot.views import Window, distinct

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.plot.plottable import Plottable

SIDES = ("left", "right"), ("bottom", "top")
Spell = Callable[[float], str]


def left_out(
    dists: Iterable[Plottable], axis: Axis, sides: Any = SIDES[0], spell: Spell = figure
) -> list[Mark]:
    """At each edge, how many of the values lie past it, and how far. None if the user chose it."""
    drawn = [(dist._drawn(axis), *observed) for dist in dists if (observed := dist._observed())]
    if axis.fixed or not drawn:
        return []
    total, marks = sum(counts.sum() for *_, counts in drawn), []
    weighted = all(counts.sum() < 1.5 for *_, counts in drawn)
    for end, sign in enumerate((-1, 1)):
        past = [
            (x[out], n[out]) for span, x, n in drawn if (out := sign * x > sign * span[end]).any()
        ]
        if past:
            values, counts = map(np.concatenate, zip(*past, strict=True))
            text = f"{_how_many(counts.sum(), total, weighted)}\n{_where(values, axis.span, spell)}"
            marks.append(Beyond(sides[end], text, values.max() if end else values.min()))
    return list(marks)


def _how_many(count: float, total: float, weighted: bool) -> str:
    share = percent(count / total, 2)
    if weighted:
        return f"{share} of the weight"
    if count < 1.5:
        return "1 value"
    return f"{round(count):,} values" + (f" ({share})" if count >= 0.001 * total else "")


def _where(values: FloatArray, span: Span, spell: Spell) -> str:
    if spell is figure:  # Far from zero, it takes more digits to tell the values from the view.
        digits = 3 + int(math.log10(max(abs(span[0]) / (span[1] - span[0]), 1)))
        low, high = figure(values.min(), digits), figure(values.max(), digits)
    else:
        low, high = spell(values.min()), spell(values.max())
    return f"at {low}" if low == high else f"from {low} to {high}"


def under_ceiling(
    dists: Sequence[Plottable], curves: Sequence[Any], y: Axis, marks: list[Mark], window: Window
) -> tuple[Axis, list[Mark]]:
    """Where most values tie, their spike dwarfs the rest: end the y axis below it, and say so."""
    spikes = [_spike(dist, curve) for dist, curve in zip(dists, curves, strict=True)]
    ceiling = max(spike[0] for spike in spikes)
    if not 0 < 5 * ceiling < max(np.nanmax(curve.y) for curve in curves):
        return y, marks
    notes = []
    for (_, pile, share), curve in zip(spikes, curves, strict=True):
        if (peak := np.nanmax(curve.y)) > ceiling:
            text = f"↑ {percent(share, 3)} at {window.spell(pile)}; the peak is {figure(peak, 3)}"
            sides = curve.x[curve.y > 0.8 * ceiling][[0, -1]]
            inner = sides[[np.abs(sides - curve.x[[0, -1]].mean()).argmin()]]
            note = Notes(inner, np.array([0.95 * ceiling]), texts=[text])
            notes.append(note.in_color_of(curve))
    return y._replace(limits=(0, ceiling)), [*marks, *notes]


def _spike(dist: Plottable, curve: Any) -> tuple[float, float, float]:
    """The height that holds all of the curve but a spike of ties; their value, and their share."""
    x, y, peak = curve.x, curve.y, np.nanmax(curve.y)
    if not isinstance(curve, Line) or dist._dist.atoms or not (observed := distinct(dist)):
        return 1.05 * peak, 0, 0
    values, counts = observed
    pile, share = values[counts.argmax()], counts.max() / counts.sum()
    # A Gaussian has all but vanished at four times its half-width at half height.
    reach = 4 * np.abs(x[y >= peak / 2] - pile).max()
    rest = y[np.abs(x - pile) > reach].max(initial=0)
    # The rest starts under the spike, and may be higher there than where it comes out.
    return 2.5 * rest if share > 0.4 and rest > 1e-4 * peak else 1.05 * peak, pile, share
