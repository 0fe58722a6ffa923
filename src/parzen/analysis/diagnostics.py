"""Pictures that help to choose a bandwidth."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._utils import checks
from parzen._utils.threads import takes_workers
from parzen.estimate.density import density
from parzen.kde.rules.crossval import bcv_score, ucv_score
from parzen.kde.rules.pairs import NoSolutionError, Pairs
from parzen.kde.rules.registry import apply_rule, rule_name
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import NanPolicy

_SCORES = {"ucv": ucv_score, "bcv": bcv_score}
_INTAKE = ("weights", "counts", "nan_policy")
_DASHES = ("-", "--", "-.", ":")  # Rules often agree, and one solid line would hide another.


@takes_workers
def plot_bandwidths(
    x: ArrayLike,
    rules: Iterable[str | float] = ("auto", "nrd0", "sj", "ucv"),
    *,
    ax: Axes | None = None,
    xlim: tuple[float, float] | None = None,
    log: bool = False,
    **options: Any,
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
    intake = {name: options.pop(name) for name in _INTAKE if name in options}
    sample = as_sample(x, **intake)
    estimates, unsolved = [], []
    for rule in _listed(rules):
        try:
            estimates.append(density(sample, rule, **options))
        except NoSolutionError as error:
            unsolved.append((rule, error))
    if not estimates:
        raise unsolved[0][1] if unsolved else ValueError("rules is empty. Name at least one.")
    ax = plot.axes(ax)
    for kde, dash in zip(estimates, cycle(_DASHES)):
        kde.plot(ax, xlim=xlim, log=log, label=f"{kde.rule or 'bw'}: {kde.bw:.3g}", linestyle=dash)
    for rule, _ in unsolved:
        _note_unsolved(ax, rule_name(rule))
    return plot.finish(ax, log=log)


@takes_workers
def plot_cross_validation(
    x: ArrayLike,
    criterion: str = "ucv",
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
    criterion = checks.choice(criterion, "criterion", _SCORES)
    sample = as_sample(x, weights, counts, nan_policy)
    names = dict.fromkeys([criterion, *map(rule_name, _listed(rules))])
    chosen = {name: bw for name in names if (bw := _solution(name, sample))}
    shown = [*chosen.values()] or [apply_rule("auto", sample)]
    unit = min(shown)
    pairs = Pairs(sample, unit, 1 / 5)
    grid = np.array(
        [h for h in np.geomspace(1 / 5, 2 * max(shown) / unit, 200) if pairs.resolves(h)]
    )

    def score(h: float) -> float:
        return _SCORES[criterion](pairs, h) / unit

    ax = plot.axes(ax)
    ax.plot(grid * unit, [score(h) for h in grid], color=plot.INK, linewidth=1.5)
    for (name, bw), color, marker in zip(chosen.items(), cycle(plot.COLORS), cycle("os^Dv")):
        if pairs.resolves(bw / unit):
            ax.plot(
                bw,
                score(bw / unit),
                marker,
                color=color,
                mfc="none",
                mew=1.8,
                ms=9,
                label=f"{name}: {bw:.3g}",
            )
    for name in names:
        if name not in chosen:
            _note_unsolved(ax, name)
    _log_bandwidths(ax)
    return plot.finish(ax, "Bandwidth", f"{criterion.upper()} criterion")


def _listed(rules: Any) -> list[Any]:
    return list(rules) if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]


def _solution(name: str, sample: Sample) -> float | None:
    try:
        return apply_rule(name, sample)
    except NoSolutionError:
        return None


def _note_unsolved(ax: Axes, name: str) -> None:
    ax.plot([], [], linestyle="none", color=plot.INK, label=f"{name}: no solution")


def _log_bandwidths(ax: Axes) -> None:
    """A log scale with plain numbers at 1, 2 and 5, since it seldom spans two powers of ten."""
    from matplotlib.ticker import LogLocator, NullFormatter

    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
