"""Pictures that help to choose a bandwidth."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.threads import takes_workers
from parzen._utils.typedefs import FloatArray, NanPolicy
from parzen.analysis.levels import one_or_several
from parzen.estimate.density import density
from parzen.kde.density import Density
from parzen.kde.recipe import DensityOptions
from parzen.kde.rules.crossval import bcv_score, ucv_score
from parzen.kde.rules.pairs import NoSolutionError, Pairs
from parzen.kde.rules.registry import apply_rule, rule_name
from parzen.plot.chart import COLORS, INK, Axis, Chart, Line, Mark, Points, Span
from parzen.plot.pictured import show
from parzen.plot.plottable import overlaid, shared_axis
from parzen.plot.views import Window
from parzen.sample import as_sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCORES = {"ucv": ucv_score, "bcv": bcv_score}
_INTAKE = ("weights", "counts", "nan_policy")
_RING = {"markerfacecolor": "none", "markeredgewidth": 1.8, "markersize": 9}
_DASHES = ("-", "--", "-.", ":")  # Rules often agree, and one solid line would hide another.


@takes_workers
def plot_bandwidths(
    x: ArrayLike,
    rules: Iterable[str | float] = ("auto", "nrd0", "sj", "ucv"),
    *,
    ax: Axes | None = None,
    xlim: tuple[float, float] | None = None,
    log: bool = False,
    **options: Unpack[DensityOptions],
) -> Axes:
    """Draw one sample's density under several bandwidths.

    Parameters
    ----------
    x : array_like of shape (n,)
        The sample.
    rules : iterable of str or float
        Names of rules, or bandwidths. The legend lists a rule that has no solution as such.
    ax : Axes, optional
        Where to draw. The default is the current Axes.
    xlim : (float, float), optional
        The range to show.
    log : bool
        Put the density on a log scale, which shows the tails.
    **options
        For `density`, such as `kernel`, `weights` and `bounds`.

    Returns
    -------
    Axes
    """
    if given := {"bw", "h"} & set(options):
        raise TypeError(f"Give the bandwidths as rules=[...], not as {given.pop()}=.")
    # Checked once, so that the rules share its quartiles and cells.
    rest: dict[str, Any] = dict(options)
    intake = {name: rest.pop(name) for name in _INTAKE if name in rest}
    sample = as_sample(x, **intake)
    estimates, unsolved = [], []
    for rule in one_or_several(rules):
        try:
            estimates.append(density(sample, rule, **rest))
        except NoSolutionError as error:
            unsolved.append((rule, error))
    if not estimates:
        raise unsolved[0][1] if unsolved else ValueError("rules is empty. Name at least one.")
    named = [(f"{kde.rule or 'bw'}: {kde.bw:.3g}", kde) for kde in estimates]
    names = [rule_name(rule) for rule, _ in unsolved]
    return show(partial(bandwidths_chart, named, names), ax, xlim=xlim, log=log)


def bandwidths_chart(
    estimates: Sequence[tuple[str, Density]],
    unsolved: Sequence[str],
    window: Window,
    xlim: Span | None = None,
    log: bool = False,
    log_x: bool | None = None,
) -> Chart:
    """Labelled estimates of one sample, and the names of the rules that gave none."""
    kdes = [kde for _, kde in estimates]
    x = shared_axis(kdes, kdes[0].name or "Value", window, xlim, log_x)
    layers = [
        kde._marks(x, label, as_it_is=True, color=color, linestyle=dash)
        for (label, kde), color, dash in zip(estimates, cycle(COLORS), cycle(_DASHES))
    ]
    y = Axis(kdes[0]._heights(x), log=log, from_zero=True)
    return overlaid(kdes[:1], [*layers, [*map(_unsolved, unsolved)]], x, y, window)


@takes_workers
def plot_cross_validation(
    x: ArrayLike,
    criterion: Literal["ucv", "bcv"] = "ucv",
    *,
    rules: Iterable[str] = ("auto", "nrd0", "sj"),
    ax: Axes | None = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Axes:
    """Draw a cross-validation criterion against the bandwidth, with its minimum.

    A flat curve means that the data says little about the bandwidth. One that keeps falling to
    the left means that values are tied.

    Parameters
    ----------
    x : array_like of shape (n,)
        The sample.
    criterion : {"ucv", "bcv"}
        Unbiased or biased cross-validation.
    rules : iterable of str
        Other rules, whose bandwidths are marked on the curve.
    ax : Axes, optional
        Where to draw. The default is the current Axes.
    weights, counts, nan_policy, workers
        As for `bandwidth`.

    Returns
    -------
    Axes
        Its first new line holds the bandwidths and the criterion's values.
    """
    score = checks.choice(criterion, "criterion", _SCORES)
    sample = as_sample(x, weights, counts, nan_policy)
    names = dict.fromkeys([score, *map(rule_name, one_or_several(rules))])
    chosen = {}
    for name in names:
        with suppress(NoSolutionError):
            chosen[name] = apply_rule(name, sample)
    shown = [*chosen.values()] or [apply_rule("auto", sample)]
    unit = min(shown)
    pairs = Pairs(sample, unit, 1 / 5)
    grid = [*filter(pairs.resolves, np.geomspace(1 / 5, 2 * max(shown) / unit, 200))]

    def scored(sizes: list[float]) -> tuple[FloatArray, FloatArray]:
        return np.array(sizes) * unit, np.array([_SCORES[score](pairs, h) for h in sizes]) / unit

    marks: list[Mark] = [Line(*scored(grid), style={"color": INK, "linewidth": 1.5})]
    for (name, bw), color, marker in zip(chosen.items(), cycle(COLORS), cycle("os^Dv")):
        if pairs.resolves(bw / unit):
            style = {"marker": marker, "color": color, "mec": color, **_RING}
            marks.append(Points(*scored([bw / unit]), label=f"{name}: {bw:.3g}", style=style))
    marks += [_unsolved(name) for name in names if name not in chosen]
    axes = Axis("Bandwidth", log=True), Axis(f"{criterion.upper()} criterion")
    return show(lambda window: Chart(marks, *axes), ax)


def _unsolved(name: str) -> Line:
    """An entry in the legend, with nothing drawn."""
    style = {"color": INK, "linestyle": "none"}
    return Line(np.empty(0), np.empty(0), label=f"{name}: no solution", style=style)
