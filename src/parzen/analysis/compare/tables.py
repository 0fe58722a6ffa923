"""A comparison's figures in rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from parzen._utils.text import TextTable, aligned, figure, percent
from parzen.analysis.compare import words
from parzen.analysis.compare.records import Entry, Risk

if TYPE_CHECKING:
    from parzen.analysis.compare.result import Comparison

_PLACE = "loc", "scale"
_SCORES = "log_likelihood", "aic", "ks_distance"
_LOSSES = "value_at_risk", "expected_shortfall"


def tables(result: Comparison) -> list[TextTable]:
    summary = result.summary
    unit = summary.upper_quartile - summary.lower_quartile or summary.sd or 1
    pairs = [slice(first, first + 2) for first in range(0, len(result.historical), 2)]
    found = [_fit_table(result, unit), *(_tail_table(result, pair, unit) for pair in pairs)]
    return found + [_money_table(result, pair) for pair in pairs if result.value]


def _count(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _totals(values: Sequence[float | None]) -> list[str]:
    """A column of log-likelihoods or AICs, with commas if any has five digits."""
    comma = "," * any(abs(value or 0) >= 1e4 for value in values)
    return [
        figure(value) if value is None or not abs(value) < 1e5 else f"{value:{comma}.1f}"
        for value in values
    ]


def _title(entry: Entry) -> str:
    return entry.title + " *" * bool(entry.caution)


def _fit_table(result: Comparison, unit: float) -> TextTable:
    def by_column(entry: Entry) -> dict[str, float]:
        """SciPy's letters for a lone shape would each take a column, so they share one."""
        lone = sum(name not in _PLACE for name, _ in entry.parameters) == 1
        return {
            "shape" if lone and name not in ("df", *_PLACE) else name: value
            for name, value in entry.parameters
            if entry.slot is not None
        }

    entries = result._every_entry
    names = dict.fromkeys(name for entry in entries for name in by_column(entry))
    shapes = [name for name in names if name not in _PLACE]
    likelihoods = _totals([entry.log_likelihood for entry in entries])
    aics = _totals([entry.aic for entry in entries])
    rows = []
    for entry, likelihood, aic in zip(entries, likelihoods, aics, strict=True):
        known = by_column(entry)
        cells = [figure(known.get(name), 3) for name in shapes]
        cells += [aligned(known.get(name), unit) for name in _PLACE]
        cells += ["not fitted" if entry.error else likelihood, aic]
        rows.append([_title(entry), *cells, aligned(entry.ks_distance, 0.1)])
    subject = f" to {result.name}" if result.name else ""
    header = ["Model", *shapes, *_PLACE, "Log-lik.", "AIC", "KS"]
    return TextTable(f"Fit{subject} (n = {result.n:,})", header, rows)


def _row(name: str, risks: Sequence[Risk], cells: Callable[[Risk], list[str]]) -> list[str]:
    return [name, *(cell for risk in risks for cell in cells(risk))]


def _tail_table(result: Comparison, which: slice, unit: float) -> TextTable:
    # In neutral words the figures are values, so those of the lower tail keep their sign.
    sign = 1 if result.losses or result.tail == "upper" else -1

    def names(risk: Risk) -> list[str]:
        quantile, mean = words.figure_names(result, risk.level)
        return [quantile, mean if result.losses else "Mean", "Beyond"]

    def figures(risk: Risk) -> list[str]:
        pair = risk.value_at_risk, risk.expected_shortfall
        return [*(aligned(sign * loss, unit) for loss in pair), _count(risk.beyond)]

    def limits(end: int, risk: Risk) -> list[str]:
        pair = risk.value_at_risk_interval, risk.expected_shortfall_interval
        return [*(aligned(sign * ends[::sign][end], unit) if ends else "" for ends in pair), ""]

    def shares(risk: Risk) -> list[str]:
        pair = risk.value_at_risk_share, risk.expected_shortfall_share
        return [*(percent(share or 0, 3) for share in pair), ""]

    past = result.historical[which]
    rows = [_row("historical" if result.losses else "sample", past, figures)]
    if any(risk.value_at_risk_interval for risk in past):
        rows.append(_row("  lower limit", past, partial(limits, 0)))
        rows.append(_row("  upper limit", past, partial(limits, 1)))
    if result.returns == "log":
        rows.append(_row("  share lost", past, shares))
    rows += [_row(_title(entry), entry.risk[which], figures) for entry in result.curves]
    rows.append(_row("expected", past, lambda risk: ["", "", _count(risk.expected_beyond)]))
    title = f"{result.tail.title()} quantiles, and the mean beyond each"
    if result.losses:
        title = "Risk, as positive losses" + " in log returns" * (result.returns == "log")
        title += " (upper tail)" * (result.tail == "upper")
    return TextTable(title, _row("Model", past, names), rows)


def _money_table(result: Comparison, which: slice) -> TextTable:
    def figures(risk: Risk) -> list[str]:
        return [figure(risk.value_at_risk_money), figure(risk.expected_shortfall_money)]

    past = result.historical[which]
    header = _row("Model", past, lambda risk: [*words.figure_names(result, risk.level)])
    rows = [_row(_title(entry), entry.risk[which], figures) for entry in result.curves]
    title = f"Risk in money, on a position of {figure(result.value)}"
    return TextTable(title, header, [_row("historical", past, figures), *rows])


def rows(result: Comparison) -> list[dict[str, object]]:
    def flat(risk: Risk) -> dict[str, object]:
        known = asdict(risk)
        for name in _LOSSES:
            ends = known.pop(f"{name}_interval") or (None, None)
            known[f"{name}_lower"], known[f"{name}_upper"] = ends
        return known

    found = [{"model": "historical"} | flat(risk) for risk in result.historical]
    for entry in result._every_entry:
        known = {key: getattr(entry, key) for key in (*_SCORES, "error", "caution")}
        known |= {"model": entry.name, **dict(entry.parameters)}
        found += [known | figures for figures in [*map(flat, entry.risk)] or [{}]]
    first = ["model", "df", "gamma", *_PLACE, "bw", *_SCORES, "level", *_LOSSES, "beyond"]
    first += ["expected_beyond", *(f"{n}_{end}" for n in _LOSSES for end in ("lower", "upper"))]
    rest = (key for row in found for key, cell in row.items() if cell is not None)
    keys = dict.fromkeys([*first, "error", *rest])
    return [{key: row.get(key) for key in keys} for row in found]
