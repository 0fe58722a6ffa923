"""What a comparison says in sentences. Losses are spoken of only where there are some."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from parzen._utils.text import figure, percent
from parzen.analysis.compare import limits

if TYPE_CHECKING:
    from parzen.analysis.compare.result import Comparison

_FEW = 30  # Below this many values, a test has little power and a shape is mostly noise.


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def _value(result: Comparison, value: float, digits: int = 4) -> str:
    """With more digits when the values lie far from zero, so that they can be told apart."""
    summary = result.summary
    distance = abs(summary.median) / (3 * summary.sd or math.inf)
    return figure(value, digits + int(math.log10(max(distance, 1))))


def figure_names(result: Comparison, level: float) -> tuple[str, str]:
    """What the quantile at a level, and the mean beyond it, are called."""
    if result.losses:
        return f"VaR {percent(level)}", f"ES {percent(level)}"
    if result.tail == "upper":
        return f"Quantile {percent(level)}", "Mean above"
    return f"Quantile {percent(1 - level)}", "Mean below"


def facts(result: Comparison) -> dict[str, str]:
    summary = result.summary
    return {
        "Observations": f"{result.n:,}",
        "Missing, left out": f"{result.dropped:,}",
        "Mean": _value(result, summary.mean),
        "Standard deviation": figure(summary.sd),
        "Skewness": f"{summary.skewness:z,.2f}" if summary.sd else "none",
        "Excess kurtosis": f"{summary.kurtosis:z,.2f}" if summary.sd else "none",
        "Lowest": _value(result, summary.lowest) + _on(summary.lowest_date),
        "Median": _value(result, summary.median),
        "Highest": _value(result, summary.highest) + _on(summary.highest_date),
    }


def _on(date: str | None) -> str:
    return f" {'in' if len(date) < len('2000-01-01') else 'on'} {date}" if date else ""


def shape(result: Comparison) -> str:
    summary = result.summary
    if not summary.sd:
        return f"Every value is {figure(summary.median)}."
    traits = [
        f"a pile of {percent(share, 3)} at exactly {_value(result, value)}"
        for value, share in summary.piles.items()
    ]
    steps = (summary.highest - summary.lowest) / summary.step if summary.step else math.inf
    if steps < 2.5:
        traits.append(f"only {round(steps) + 1} levels")
    elif len(summary.peaks) > 4:
        traits.append("many peaks")
    elif len(summary.peaks) > 1:
        places = listed(_value(result, peak, 3) for peak in summary.peaks)
        traits.append(f"{len(summary.peaks)} peaks, near {places}")
    elif result._effective_n >= _FEW:
        traits.append(_tails(result))
    noun = f"{result.returns} returns" if result.returns else "values"
    said = f"have {listed(traits)}" if traits else "are too few to show a shape"
    moments = f"skewness {summary.skewness:z,.2f}, excess kurtosis {summary.kurtosis:z,.2f}"
    low, high = (_value(result, q, 3) for q in (summary.lower_quartile, summary.upper_quartile))
    middle = f", and the middle half lies from {low} to {high}" * (low != high)
    return f"The {result.n:,} {noun} {said} ({moments}){middle}."


def _tails(result: Comparison) -> str:
    """One wild value sways the skewness, so quantiles decide whether the sample is lopsided."""
    summary, noise = result.summary, 1 / math.sqrt(result._effective_n)
    low, lower, upper, high = np.interp([0.04, 0.35, 0.65, 0.96], *result.outline[::-1])
    lean = (high - upper) - (lower - low)
    if abs(lean) > (0.1 + 1.5 * noise) * (high - low):
        return f"a long {'upper' if lean > 0 else 'lower'} tail"
    if summary.kurtosis > 0.3 + 10 * noise:
        return "heavier tails than a normal"
    if summary.kurtosis < -0.3 - 4 * noise:
        return "lighter tails than a normal"
    return "roughly the shape of a bell"


def verdict(result: Comparison) -> str:
    test = result.adequacy
    if test.model is None:
        return "No model was fitted by its likelihood, so none is judged."
    best = next(entry for entry in result.entries if entry.name == test.model)
    doubt = f"; the data does not support its far tail, as {best.caution}" if best.caution else ""
    if test.p_value is None:
        return f"The {test.model} has the lowest AIC, but so few values cannot show if it fits."
    chance = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.2g}"
    if test.outcome == "adequate":
        if result._effective_n < _FEW:
            doubt = f", though so few values can rule out little{doubt}"
        elif test.outliers:
            ends = listed("lowest" if end == "lower tail" else "highest" for end in test.outliers)
            doubt = f", though it hardly expects the {ends} value{doubt}"
        return f"The {test.model} is the best of these models, and is adequate ({chance}){doubt}."
    fails = f"fails in {listed(f'the {place}' for place in test.where)} ({chance})"
    if test.outcome == "flawed":
        return f"The {test.model} is the best of these models, but {fails}{doubt}."
    if result.summary.piles:
        piles = listed(_value(result, value) for value in result.summary.piles)
        fails = f"cannot hold the pile at {piles}"
    elif len(result.summary.peaks) > 1:
        fails = "cannot follow more than one peak"
    return f"None of these models fits: even the closest, the {test.model}, {fails}."


def extremes(result: Comparison) -> str:
    summary = result.summary

    def told(value: float, date: str | None) -> str:
        if result.returns != "log" or value > 700:
            return _value(result, value) + _on(date)
        change = f"{'gain' if value > 0 else 'loss'} of {percent(abs(math.expm1(value)), 3)}"
        return f"{_value(result, value)}{_on(date)} (a {change})"

    noun = f"{result.returns} return" if result.returns else "value"
    lowest = told(summary.lowest, summary.lowest_date)
    highest = told(summary.highest, summary.highest_date)
    return f"The lowest {noun} is {lowest}, and the highest is {highest}."


def risk_headline(result: Comparison) -> str:
    past = max(result.historical, key=lambda risk: risk.level)
    share, at = percent(1 - past.level), result.historical.index(past)
    means = {e.name: e.risk[at].tail_mean for e in result.entries[1:] if e.risk}
    sign = -1 if result.losses and result.tail == "lower" else 1
    quantile, mean = (_value(result, sign * v, 3) for v in (past.quantile, past.tail_mean))
    if past.expected_beyond < 1:
        return f"With {result.n:,} values, the sample cannot show its most extreme {share}."
    if result.losses:
        noun = " in log return" * (result.returns == "log")
        text = f"The worst {share} lost {quantile} or more{noun} (VaR), and {mean} on average (ES)"
        if result.returns == "log":
            text += f", or {percent(past.expected_shortfall_share or 0, 3)} of the position"
    else:
        end, side = ("highest", "more") if result.tail == "upper" else ("lowest", "less")
        text = f"The {end} {share} of the values are {quantile} or {side}, and average {mean}"

    def told(name: str) -> str:
        mean = _value(result, sign * means[name], 3).replace("inf", "infinity")
        said = f"the {name} puts that average at {mean}"
        if not (sign * past.tail_mean > 0 and math.isfinite(means[name])):
            return said
        error = means[name] / past.tail_mean - 1
        word = "high" if error > 0 else "low"
        return said + f" ({100 * abs(error):,.0f} % too {word})" * (abs(error) >= 0.05)

    shown = [name for name in dict.fromkeys([result.best, "normal"]) if name in means]
    return "; ".join([text, *map(told, filter(None, shown))]) + "."


def findings(result: Comparison) -> list[str]:
    """The tail, the models that are doubtful or not fitted, and what was left out."""
    lines = [result.risk_headline]
    if result.adequacy.outcome == "none" and result.yardstick.distribution:
        lines.append("Use the figures of fit(x), which assumes no family.")
    entries = result._every_entry
    for caution in dict.fromkeys(entry.caution for entry in entries if entry.caution):
        names = listed(entry.title for entry in entries if entry.caution == caution)
        lines.append(f"* {names}: a tail that the data does not support, as {caution}.")
    for error in dict.fromkeys(entry.error for entry in entries if entry.error):
        failed = [entry.title for entry in entries if entry.error == error]
        lines.append(f"{listed(failed)} {'were' if failed[1:] else 'was'} not fitted. {error}")
    if result.dropped:
        lines.append(f"Missing values left out: {result.dropped:,}.")
    return lines


def small_print(result: Comparison) -> list[str]:
    """What the figures cover, and what the tables' words mean."""
    past = "the VaR" if result.losses else "the quantile"
    terms = f"KS is the largest gap between two cdfs. Beyond counts the values past {past}."
    if result.adequacy.p_value is not None:
        terms += " p is from an Anderson–Darling test, for independent values."
    return [_scope(result), f"Estimate: {result.kde.label}.", terms, *_limits(result)]


def _scope(result: Comparison) -> str:
    first, last = result.summary.first_date, result.summary.last_date
    whole = "the whole history" if first or result.returns else "all the values"
    span = f" ({first} to {last})" if first else ""
    forecast = " For the next period's risk, use forecast." * bool(result.returns)
    return f"These figures pool {whole}{span}, and are in-sample.{forecast}"


def _limits(result: Comparison) -> list[str]:
    if result.block_length is None:
        return ["A sketch's figures are as fine as its cells. Limits need the values themselves."]
    lines, ordered = [], result.block_length > 1
    if any(risk.value_at_risk_interval for risk in result.historical):
        spells = "calm and wild spells" if result.returns else "drift along the rows"
        basis = f"allowing for {spells}" if ordered else "for independent values"
        lines.append(f"Limits: a {percent(limits.CONFIDENCE)} interval, {basis}.")
    if thin := [percent(r.level) for r in result.historical if not r.value_at_risk_interval]:
        needed = f"{limits.FEWEST_IN_ORDER:,} values, with " * ordered
        lines.append(
            f"No limits at {listed(thin)}: they need {needed}{limits.FEWEST_IN_TAIL} "
            "observations in the tail."
        )
    return lines
