"""`parzen histogram`."""

from typing import Any

from parzen.cli import outputs
from parzen.cli.batch import Batch, shown
from parzen.cli.inputs import Request
from parzen.cli.options import Output
from parzen.histograms.histogram import shared_histograms

_KEYS = "closed", "below", "above", "error", "edges", "counts", "density"


def run(request: Request, options: dict[str, Any], looks: dict[str, Any], show: Output) -> None:
    outputs.check(request, show, looks)
    batch = Batch(request, request.load(sketch=None))
    samples = batch.estimate(batch.samples.__getitem__).numbers
    shared = shared_histograms(list(samples.values()), **batch.in_numbers(options))
    batch.numbers = dict(zip(samples, shared, strict=True))
    notes, outside = batch.notes(), any(bars.below or bars.above for bars in shared)
    if error := max(bars.error for bars in shared):
        notes.append(f"The counts come from a sketch, and may be off by up to {error:,.10g}.")

    def facts(*keys: str) -> Any:
        return lambda bars: {key: getattr(bars, key) for key in keys}

    def rows(bars: Any) -> Any:
        return zip(bars.edges[:-1], bars.edges[1:], bars.counts, bars.density, strict=True)

    def differences() -> Any:
        return None if outside else batch.differences()

    low, high = map(shown, batch.first.edges[[0, -1]])
    heading = f"{shared[0].label} from {low} to {high}"
    result = outputs.Result(
        notes,
        lambda: batch.summary(heading, facts(*["below", "above"] * outside), differences()),
        lambda: batch.facts(facts(*_KEYS), differences()),
        lambda: batch.rows(["left", "right", "count", "density"], rows),
        batch.chart(**looks),
    )
    outputs.deliver(result, show)
