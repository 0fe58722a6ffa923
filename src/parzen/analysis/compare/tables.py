"""A comparison's figures as text."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING

from parzen.analysis.compare.bootstrap import CONFIDENCE, FEWEST_IN_TAIL
from parzen.analysis.compare.records import Risk, Table

if TYPE_CHECKING:
    from collections.abc import Sequence

    from parzen.analysis.compare.result import Comparison

_WIDTH = 80
_PARAMETERS = ("df", "gamma", "loc", "scale")


def percent(share: float) -> str:
    return f"{100 * share:.10g} %"


def _figure(value: float | None, unit: float) -> str:
    """Round to four significant digits of `unit`, so that a column's points line up."""
    if value is None:
        return ""
    decimals = max(3 - math.floor(math.log10(unit)), 0)
    if decimals > 8 or abs(value) >= 1e12:
        return f"{value:.4g}"
    return f"{value:z.{decimals}f}"


def _count(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f}".removesuffix(".0")


def _total(value: float | None) -> str:
    return "" if value is None else format(value, ".1f" if abs(value) < 1e10 else ".3g")


def tables(comparison: Comparison) -> list[Table]:
    lower, upper = comparison.kde.ppf([0.25, 0.75])
    unit = float(upper - lower) or 1.0
    pairs = [slice(first, first + 2) for first in range(0, len(comparison.historical), 2)]
    return [_fit_table(comparison, unit), *(_risk_table(comparison, pair, unit) for pair in pairs)]


def _fit_table(comparison: Comparison, unit: float) -> Table:
    header = ["Model", *_PARAMETERS, "Log-lik.", "AIC", "KS"]
    rows = []
    for entry in comparison.entries:
        known = dict(entry.parameters)
        shape = [f"{known[name]:.3g}" if name in known else "" for name in _PARAMETERS[:2]]
        place = [_figure(known.get(name), unit) for name in _PARAMETERS[2:]]
        scores = [_total(entry.log_likelihood), _total(entry.aic), _figure(entry.ks_distance, 0.1)]
        if entry.error:
            scores[0] = "not fitted"
        rows.append([entry.title, *shape, *place, *scores])
    subject = f" to {comparison.name}" if comparison.name else ""
    return Table(f"Fit{subject} (n = {comparison.n:,})", header, rows)


def _risk_table(comparison: Comparison, which: slice, unit: float) -> Table:
    def row(name: str, risks: Sequence[Risk]) -> list[str]:
        cells = [name]
        for risk in risks:
            cells += [_figure(risk.value_at_risk, unit), _figure(risk.expected_shortfall, unit)]
            cells.append(_count(risk.beyond))
        return cells

    def interval_row(name: str, end: int) -> list[str]:
        cells = [name]
        for risk in historical:
            pair = risk.value_at_risk_interval, risk.expected_shortfall_interval
            cells += [*(_figure(ends[end], unit) if ends else "" for ends in pair), ""]
        return cells

    historical = comparison.historical[which]
    header, expected = ["Model"], ["expected"]
    for risk in historical:
        header += [f"VaR {percent(risk.level)}", f"ES {percent(risk.level)}", "Beyond"]
        expected += ["", "", _count(risk.expected_beyond)]
    rows = [row("historical", historical)]
    if any(risk.value_at_risk_interval for risk in historical):
        rows += [interval_row("  lower limit", 0), interval_row("  upper limit", 1)]
    rows += [row(entry.title, entry.risk[which]) for entry in comparison.entries if entry.risk]
    if historical[0].beyond is not None:
        rows.append(expected)
    return Table("Risk, as positive losses", header, rows)


def notes(comparison: Comparison) -> list[str]:
    lines = [f"Best by AIC: {comparison.best}."] if comparison.best else []
    lines += [f"{e.title} was not fitted. {e.error}" for e in comparison.entries if e.error]
    if comparison.dropped:
        lines.append(f"Missing values left out: {comparison.dropped:,}.")
    lines.append(f"Estimate: {comparison.kde.label}.")
    if comparison.block_length is None:
        return [
            *lines,
            "The empty cells need the values themselves, which this input does not hold.",
        ]
    lines.append("KS: the largest gap between the model's cdf and the sample's.")
    lines.append("Beyond: the number of observations that lost more than the VaR.")
    if any(risk.value_at_risk_interval for risk in comparison.historical):
        length = comparison.block_length
        drawn = f"blocks of {length:,} rows" if length > 1 else "independent observations"
        lines.append(f"Limits: a {percent(CONFIDENCE)} bootstrap interval, from {drawn}.")
    if thin := [percent(r.level) for r in comparison.historical if not r.value_at_risk_interval]:
        lines.append(
            f"The historical figures at {' and '.join(thin)} rest on fewer than {FEWEST_IN_TAIL} "
            "observations, too few for an interval."
        )
    return lines


def as_text(comparison: Comparison) -> str:
    parts = []
    for title, header, rows in tables(comparison):
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        lines = [
            "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
            for first, *rest in [header, ["-" * width for width in widths], *rows]
        ]
        parts.append("\n".join([title, *lines]))
    wrapped = (textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in notes(comparison))
    return "\n\n".join([*parts, "\n".join(wrapped)])
