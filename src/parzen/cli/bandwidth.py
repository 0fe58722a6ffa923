"""`parzen bandwidth`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from parzen.analysis.groups.result import Groups, central_view
from parzen.cli import terminal, textplot
from parzen.cli.batch import Batch, figure
from parzen.cli.inputs import Request, load
from parzen.cli.options import Output, refuse
from parzen.cli.outputs import PICTURES, Result, draws, suffix
from parzen.estimate.density import density
from parzen.kde.rules.registry import RULES, apply_rule, rule_name

if TYPE_CHECKING:
    from parzen.kde.density import Density
    from parzen.sample import Sample


def run(request: Request, asked: list[str] | None, show: Output) -> Result:
    rules, refusals = list(dict.fromkeys(map(rule_name, asked or RULES))), {}
    if request.grouped and (show.xlim or show.log or suffix(show) in PICTURES):
        raise ValueError("A picture shows one sample. Leave out --by, and give one --column.")
    if show.xlim and not draws(show):
        refuse(["xlim"], "applies only to a picture")

    def choose(sample: Sample) -> dict[str, float | None]:
        found: dict[str, float | None] = dict.fromkeys(rules)
        for rule in rules:
            try:
                found[rule] = apply_rule(rule, sample)
            except ValueError as error:
                if asked or not sample.sd > 0:
                    raise
                refusals[rule] = f"No answer from {rule}: {error}"
        return found

    batch = Batch(load(request, streaming=True), choose)

    def summary() -> str:
        if batch.grouped:
            rows = [[label, *map(figure, each.values())] for label, each in batch.titled().items()]
            return terminal.table("Bandwidths", ["group", *rules], rows)
        sample = batch.samples[None]
        rows = [[rule, figure(size)] for rule, size in batch.estimates[None].items()]
        return terminal.table(f"{sample.name or 'Values'} (n = {sample.n:,})", ["rule", "bw"], rows)

    def estimates() -> dict[Any, Density]:
        found = batch.estimates[None].items()
        return {rule: density(batch.samples[None], size) for rule, size in found if size}

    def text_plot() -> str:
        if batch.grouped:
            return ""
        kdes = estimates()
        return textplot.densities(
            kdes, show.xlim or central_view(kdes.values(), show.log), show.log
        )

    return Result(
        [*batch.notes, *refusals.values()],
        summary,
        text_plot,
        lambda: batch.facts(lambda found: {"bandwidths": found}),
        lambda: batch.rows(["rule", "bw"], dict.items),
        lambda ax: Groups(estimates(), {}, {}).plot(ax, xlim=show.xlim, log=show.log),
    )
