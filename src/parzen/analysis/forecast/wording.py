"""A backtest's scores as tables and sentences."""

import math
from collections.abc import Sequence

from parzen._utils.text import TextTable, aligned, percent
from parzen.analysis.compare.words import listed
from parzen.analysis.forecast.inputs import place
from parzen.analysis.forecast.scores import BASEL_DAYS, SIGNIFICANCE, Score
from parzen.data.series import Series

_FEWEST_EXPECTED = 2.5  # What the Basel rules expect: 1 % of 250 days.
_NAMES = {
    "forecast": "the forecast",
    "kde": "the plain KDE",
    "historical": "the historical method",
    "normal": "the normal",
    "t": "the t",
}
LEGEND = (
    "Beyond counts the losses larger than the value at risk (VaR). Kupiec's p-value tests their "
    "number, and Christoffersen's (Indep.) that they do not come in runs; under 0.05 fails.",
    f"Basel is their count and traffic light in the last {BASEL_DAYS}, and Worst in the worst "
    f"{BASEL_DAYS}. Pinball scores the VaR, and FZ0 the shortfall with it; lower is better.",
)


def table(scores: Sequence[Score], level: float, days: int) -> TextTable:
    """The methods at one level."""
    chosen = [each for each in scores if each.level == level]
    rows = [
        [
            {"kde": "Plain KDE", "t": "t"}.get(each.method, each.method.title()),
            f"{each.exceedances:,}",
            *("<0.001" if p < 0.001 else f"{p:.3f}" for p in (each.kupiec, each.independence)),
            f"{each.recent} {each.light}",
            f"{each.worst} {each.worst_light}",
            aligned(each.pinball, chosen[0].pinball or 1),
            "" if math.isnan(each.fz0) else f"{each.fz0:.3f}",
        ]
        for each in chosen
    ]
    title = (
        f"{percent(level)} VaR: {chosen[0].expected:,.1f} of {days:,} losses should be beyond it"
    )
    header = ["Method", "Beyond", "Kupiec", "Indep.", "Basel", "Worst", "Pinball", "FZ0"]
    return TextTable(title, header, rows)


def span(returns: Series, window: int, period: str) -> str:
    """Say what was forecast, and from what."""
    dated = "" if returns.dates is None else f" from {place(returns, 0)} to {place(returns, -1)}"
    what = f"{returns.kind} return" if returns.kind else "return"
    return f"Each {period}'s {what}{dated} was forecast from the {window:,} before it."


def left_out(scores: Sequence[Score]) -> list[str]:
    if any(each.method == "t" for each in scores):
        return []
    return ["The t is left out: in some window, so many returns tie that it has no fit."]


def passed(scores: Sequence[Score]) -> bool | None:
    """Whether the forecast passes at the highest level; None if too few days make a pass empty."""
    ours = _highest(scores)[0]
    return None if ours.passed and ours.expected < _FEWEST_EXPECTED else ours.passed


def verdict(scores: Sequence[Score], days: int, period: str) -> str:
    """The forecast's result at the highest level, any failure at another, and its rivals'."""
    ours, *others = _highest(scores)
    level = percent(ours.level)
    record = (
        f"its VaR was exceeded on {ours.exceedances:,} of {days:,} "
        f"{period}{'s' * (days != 1)}, against {ours.expected:,.1f} expected"
    )
    if passed(scores) is None:
        needed = math.ceil(round(_FEWEST_EXPECTED / (1 - ours.level), 6))
        need = f"A test needs {needed:,} {period}s."
        return f"It is too soon to judge the forecast at {level}: {record}. {need}"
    if ours.passed:
        sentences = [f"The forecast passes at {level}: {record}, and not in runs."]
    else:
        sentences = [f"The forecast fails at {level}, with {_fault(ours)}: {record}."]
    sentences += [
        f"At {percent(each.level)} it fails, with {_fault(each)}."
        for each in scores
        if each.method == "forecast" and each is not ours and not each.passed
    ]
    failed = [_NAMES[each.method] for each in others if not each.passed]
    if not failed:
        sentences.append(f"The simpler methods all pass at {level}.")
    elif len(failed) == len(others):
        sentences.append(f"The simpler methods all fail at {level}.")
    else:
        sentences.append(f"At {level}, {listed(failed)} fail{'s' * (len(failed) == 1)}.")
    if scored := [each for each in (ours, *others) if not math.isnan(each.fz0)]:
        best = _NAMES[min(scored, key=lambda each: each.fz0).method]
        sentences.append(f"By the FZ0 loss, {best} did best.")
    return " ".join(sentences)


def _highest(scores: Sequence[Score]) -> list[Score]:
    return [each for each in scores if each.level == scores[-1].level]


def _fault(failed: Score) -> str:
    count = "too many " if failed.exceedances > failed.expected else "too few "
    by_chance = failed.exceedances**2 * (1 - failed.level) / failed.expected
    pattern = " that come in runs" if failed.repeats > by_chance else " that are too evenly spaced"
    wrong_count, dependent = failed.kupiec < SIGNIFICANCE, failed.independence < SIGNIFICANCE
    return f"{count * wrong_count}exceedances{pattern * dependent}"
