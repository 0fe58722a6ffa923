"""A comparison's charts. Each model has the same colour and dashes in all of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from parzen._utils import checks
from parzen.plot.chart import COLORS, GREY, INK, Area, Axis, Chart, Line, Mark, Points, Rule, Span
from parzen.plot.plottable import overlaid, shared_axis
from parzen.plot.views import BLANK, Window, padded

if TYPE_CHECKING:
    from parzen._utils.typedefs import Tail
    from parzen.analysis.compare.records import Entry
    from parzen.analysis.compare.result import Comparison

_ESTIMATES: dict[str, dict[str, Any]] = {
    "kde": {"color": INK, "linewidth": 1.3, "zorder": 2.5},
    "fit": {"color": "#B8BEC6", "linewidth": 4.5, "zorder": 1.5},
}
# By a family's slot. The counts share no factor, so many families can be told apart.
_COLORS = COLORS[1], COLORS[2], COLORS[0], *COLORS[3:]
_DASHES = (5, 2), (5, 1.5, 1, 1.5), (), (1.5, 1.5), (8, 2), (3, 1.2), (4, 1.2, 1, 1.2, 1, 1.2)
_DOTS = {"markersize": 4, "markeredgewidth": 0}


def _style(entry: Entry) -> dict[str, Any]:
    if entry.slot is None:
        return _ESTIMATES[entry.name]
    dashes = _DASHES[entry.slot % len(_DASHES)]
    # A solid line goes underneath, or a t with infinite df would hide the normal.
    line = {"linestyle": (0, dashes)} if dashes else {"zorder": 1.9}
    return {"color": _COLORS[entry.slot % len(_COLORS)], **line}


def _spans_decades(result: Comparison) -> bool:
    """Whether a linear axis would crowd most of the values against its left edge."""
    return 0 < 30 * result.summary.median < result.summary.highest and result.summary.lowest >= 0


class ComparisonOptions(TypedDict, total=False):
    log_x: bool | None
    cumulative: bool
    rug: bool


def density_chart(
    result: Comparison,
    window: Window = BLANK,
    *,
    xlim: Span | None = None,
    log: bool = False,
    log_x: bool | None = None,
    cumulative: bool = False,
    rug: bool = False,
) -> Chart:
    kde, window = result.kde, window._replace(coarse=not log)
    x = shared_axis([kde], result.name or "Value", window, xlim, log_x)
    layers = [
        dist._marks(x, entry.title, cumulative=cumulative, rug=rug and dist is kde, **_style(entry))
        for entry in result.curves
        if (dist := entry.distribution)
    ]
    y = Axis(kde._heights(x, cumulative), log=log, from_zero=True)
    # A model may rise without limit at 0. The sample sets the scale.
    own, *others = (np.nanmax(line.y) for line, *_ in layers if isinstance(line, Line))
    if not log and 0 < 2 * own < max(others, default=0):
        y = y._replace(limits=(0, 2 * own))
    about = "The estimates and each model" + " on a log scale" * log
    return overlaid([kde], layers, x, y, window)._replace(about=about)


def qq_chart(result: Comparison, window: Window = BLANK) -> Chart:
    values, positions = result.outline
    fitted = [entry for entry in result.curves if entry.slot is not None]
    expected = {entry.name: result.models[entry.name].ppf(positions) for entry in fitted}
    marks: list[Mark] = []
    # Later dots are smaller, so that models which agree all stay visible.
    for entry, size in zip(fitted, np.linspace(5.5, 2.5, len(fitted)), strict=True):
        style = _DOTS | {"color": _style(entry)["color"], "markersize": size}
        marks.append(Points(expected[entry.name], values, label=entry.title, style=style))
    ends, guide = values[[0, -1]], {"color": INK, "linewidth": 0.8, "zorder": 1}
    log = _spans_decades(result) and values[0] > 0
    # Only the best model may take the view past the data, or a hopeless one would squeeze it.
    held = [at if name == result.best else at.clip(*ends) for name, at in expected.items()]
    drawn = np.concatenate(held or [ends])
    drawn = drawn[drawn > values[0] / 100] if log else drawn
    marks.append(Line(ends, ends, label="perfect fit", style=guide))
    if envelope := result.envelope():
        label, color = f"95 % envelope of the {result.best}", {"color": GREY}
        marks.append(Area(envelope[0], envelope[2], envelope[1], label=label, style=color))
    title = "Sample quantile" + (f" of {result.name}" if result.name else "")
    x = Axis("Model quantile", padded((drawn.min(), drawn.max()), log), log=log)
    y = Axis(title, padded(tuple(ends), log), log=log)
    return Chart(marks, x, y, "The sample's quantiles against each model's", (7, 6))


def tail_chart(result: Comparison, window: Window = BLANK, *, side: Tail | None = None) -> Chart:
    lower = checks.choice(side or result.tail, "side", ("lower", "upper")) == "lower"
    values, positions = result.outline
    shares = positions if lower else 1 - positions
    shown, middle = shares <= max(0.5, shares.min()), result.summary.median
    log_x = not lower and _spans_decades(result) and not window.shown
    needed = (values[0], middle) if lower else (middle, values[-1])
    if window.log and needed[0] <= 0:
        raise ValueError("This tail has values of 0 or less, which a log axis cannot show.")
    x = window.axis(result.name or "Value", lambda _: needed, log_x=log_x)
    at = (np.geomspace if x.log else np.linspace)(*x.span, 500)
    style = _DOTS | {"color": "#5F6B76"}
    marks: list[Mark] = [Points(values[shown], shares[shown], label="sample", style=style)]
    for entry in result.curves:
        assert entry.distribution
        chances = entry.distribution.cdf(at) if lower else entry.distribution.sf(at)
        marks.append(Line(at, chances, label=entry.title, style=_style(entry)))
    if lower == (result.tail == "lower"):
        marks += [Rule(y=1 - risk.level, style={"alpha": 0.5}) for risk in result.historical]
        for (label, place), dashes in zip(result.marks(), ("-", "--"), strict=True):
            marks.append(Rule(place, label=label, style={"color": INK, "linestyle": dashes}))
    title = f"Probability of a {'lower' if lower else 'higher'} value"
    y = Axis(title, (shares.min() / 30, 1), fixed=True, log=True)
    return Chart(marks, x, y, "The tail of the sample and of each model")
