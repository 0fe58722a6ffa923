"""`parzen compare`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from parzen.analysis.compare.compare import compare
from parzen.analysis.compare.result import Comparison
from parzen.analysis.groups.result import central_view
from parzen.cli import textplot
from parzen.cli.batch import Batch
from parzen.cli.inputs import Request, load
from parzen.cli.options import Output, refuse
from parzen.cli.outputs import PICTURES, Result, draws, suffix
from parzen.cli.terminal import printable
from parzen.reading import Loaded

_FIT = "df", "gamma", "loc", "scale", "bw", "log_likelihood", "aic", "ks_distance"
_RISK = "level", "value_at_risk", "expected_shortfall", "beyond", "expected_beyond"
_LIMITS = [f"{name}_{end}" for name in _RISK[1:3] for end in ("lower", "upper")]


def compared(request: Request, options: dict[str, Any]) -> tuple[Loaded, Batch[Comparison]]:
    data = load(request, streaming=False)
    if data.like_prices:
        raise ValueError(
            "The column is dated and all positive, so it may hold prices, whose value at risk "
            "would mean nothing. Give --returns log or --returns simple for prices, or "
            "--returns none to use the values as they are."
        )
    return data, Batch(data, lambda sample: compare(sample, **options))


def run(request: Request, options: dict[str, Any], show: Output) -> Result:
    if show.xlim and not draws(show):
        refuse(["xlim"], "applies only to a picture")
    if request.grouped and suffix(show) in PICTURES:
        raise ValueError("A picture holds one comparison. Leave out --by, and give one --column.")
    batch = compared(request, options)[1]
    kdes = {label: result.kde for label, result in batch.titled().items()}

    def summary() -> str:
        parts = []
        for label, result in batch.titled().items():
            # The name is the only text of the user's, and may hold a line break.
            text = repr(result).replace(result.name or "", printable(result.name or ""), 1)
            parts.append(f"== {printable(label)} ==\n{text}" if label else text)
        return "\n\n".join(parts)

    return Result(
        batch.notes,
        summary,
        lambda: textplot.densities(
            kdes, show.xlim or central_view(kdes.values(), show.log), show.log
        ),
        lambda: batch.facts(Comparison.to_dict),
        lambda: batch.rows(["model", *_FIT, *_RISK, *_LIMITS, "error"], _rows),
        lambda ax: batch.estimates[None].plot(ax, show.xlim, show.log),
    )


def _rows(result: Comparison) -> Iterator[list[object]]:
    """One row for each model and level."""
    for risk in result.historical:
        intervals = risk.value_at_risk_interval, risk.expected_shortfall_interval
        limits = [end for interval in intervals for end in interval or (None, None)]
        yield ["historical", *[None] * len(_FIT), *(getattr(risk, k) for k in _RISK), *limits, None]
    for entry in result.entries:
        for figures in [asdict(risk) for risk in entry.risk] or [{}]:
            known = vars(entry) | dict(entry.parameters) | figures
            yield [entry.name, *map(known.get, (*_FIT, *_RISK, *_LIMITS, "error"))]
