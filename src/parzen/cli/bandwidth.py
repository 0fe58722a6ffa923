"""`parzen bandwidth`."""

from collections.abc import Hashable
from typing import Any

from parzen._utils.errors import InputWarning, parts
from parzen._utils.text import TextTable
from parzen.analysis.diagnostics import bandwidths_chart
from parzen.cli import outputs
from parzen.cli.batch import Batch, shown
from parzen.cli.inputs import Request
from parzen.cli.options import Output
from parzen.kde.layers import chosen_bandwidth, estimate
from parzen.kde.recipe import make_recipe
from parzen.kde.rules.registry import RULES, rule_name
from parzen.plot.chart import Chart
from parzen.plot.views import Window


def run(
    request: Request,
    asked: list[str] | None,
    domain: dict[str, Any],
    view: dict[str, Any],
    show: Output,
) -> None:
    outputs.check(request, show, view)
    if request.grouped and (view or outputs.is_picture(show)):
        raise ValueError("A picture shows one sample. Leave out --by, and give one --column.")
    rules, refusals = list(dict.fromkeys(map(rule_name, asked or RULES))), {}
    recipes = {rule: make_recipe(rule, **domain) for rule in rules}
    batch = Batch(request, request.load(sketch=False if "period" in domain else None))
    if batch.clock:
        raise ValueError("This column holds times. `parzen density` shows their bandwidth.")

    def choose(label: Hashable) -> dict[str, float | None]:
        sample, found = batch.samples[label], dict[str, float | None].fromkeys(rules)
        for rule in rules:
            try:
                found[rule] = chosen_bandwidth(sample, recipes[rule])
            except ValueError as error:
                if asked or rule == "nrd0":  # Its refusal is of the sample, and holds for all.
                    raise
                refusals[rule] = InputWarning(f"No answer from {rule}: ", *parts(error))
        return found

    def summary() -> str:
        if batch.grouped:
            rows = [[label, *map(shown, each.values())] for label, each in batch.titled().items()]
            return repr(TextTable("Bandwidths", ["group", *rules], rows))
        sample, rows = batch.samples[None], [[k, shown(size)] for k, size in batch.first.items()]
        return repr(
            TextTable(f"{sample.name or 'Values'} (n = {sample.n:,})", ["rule", "bw"], rows)
        )

    def chart(window: Window) -> Chart:
        sample, sizes = batch.samples[None], batch.first.items()
        kdes = [(rule, estimate(sample, make_recipe(bw, **domain))) for rule, bw in sizes if bw]
        return bandwidths_chart(kdes, (), window, **view)

    result = outputs.Result(
        [*batch.estimate(choose).notes(), *refusals.values()],
        summary,
        lambda: batch.facts(lambda found: {"bandwidths": found}),
        lambda: batch.rows(["rule", "bw"], dict.items),
        chart,
        text_chart=not batch.grouped,
    )
    outputs.deliver(result, show)
