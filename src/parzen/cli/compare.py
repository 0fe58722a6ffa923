"""`parzen compare`."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from parzen._utils.text import printable
from parzen.analysis.compare.compare import compare
from parzen.analysis.compare.result import Comparison
from parzen.cli import outputs
from parzen.cli.batch import Batch
from parzen.cli.curves import family
from parzen.cli.inputs import Request, refuse_prices
from parzen.cli.options import Output, refuse


def compared(request: Request, options: dict[str, Any]) -> Batch:
    batch = Batch(request, data := request.load(sketch=False), options.get("period"))
    if batch.clock:
        raise ValueError("Models are compared on numbers, but this column holds times.")
    if "tail" not in options:
        refuse_prices(data)
    if "models" in options:
        options = options | {"models": list(map(family, options["models"]))}

    def comparison(label: Hashable) -> Comparison:
        if label in data.sketches:
            return compare(data.sketches[label], **options)
        table = data.tables[label].oldest_first()  # With its dates, for the extremes.
        mass: Any = {"counts" if data.counted else "weights": table.weights}
        return compare(table.series(keep_missing=True), nan_policy="omit", **mass, **options)

    return batch.estimate(comparison)


def run(
    request: Request, options: dict[str, Any], plot: str, view: dict[str, Any], show: Output
) -> None:
    outputs.check(request, show, view)
    if plot != "density":
        refuse(view, f"does not go with --plot {plot}")
        outputs.need_picture(show, plot)
    if request.grouped and outputs.is_picture(show):
        raise ValueError("A picture holds one comparison. Leave out --by, and give one --column.")
    batch = compared(request, options)
    kdes, first = {label: result.kde for label, result in batch.numbers.items()}, batch.first

    def summary() -> str:
        parts = [f"== {printable(k)} ==\n" * bool(k) + repr(c) for k, c in batch.titled().items()]
        return "\n\n".join([*parts, *map(repr, filter(None, [batch.differences(kdes)]))])

    def rows(result: Comparison) -> Iterator[list[object]]:
        return (list(row.values()) for row in result.to_rows())

    if outputs.is_picture(show):
        chart = {"density": first._chart, "qq": first._qq_chart, "tail": first._tail_chart}[plot]
    else:  # Characters have room for one curve of each sample.
        chart = (batch.groups(kdes) if batch.grouped else first.kde)._chart
    result = outputs.Result(
        batch.notes(),
        summary,
        lambda: batch.facts(Comparison.to_dict, batch.differences(kdes)),
        lambda: batch.rows(list(first.to_rows()[0]), rows),
        partial(chart, **view),
    )
    outputs.deliver(result, show)
