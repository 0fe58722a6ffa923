"""`parzen histogram`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from parzen import plot
from parzen.cli import textplot
from parzen.cli.batch import Batch
from parzen.cli.inputs import Request, load
from parzen.cli.options import Bins, Output, refuse
from parzen.cli.outputs import Result, draws
from parzen.histograms.histogram import histogram
from parzen.histograms.result import Histogram

if TYPE_CHECKING:
    from collections.abc import Iterable

    from matplotlib.axes import Axes

    from parzen.sample import Sample


def run(request: Request, bins: Bins, show: Output) -> Result:
    options = bins.keywords()
    if show.xlim and not draws(show):
        refuse(["xlim"], "applies only to a picture, whereas --range sets what the bins cover")
    data = load(request, streaming=True)
    if request.grouped:
        options = _common_edges(filter(None, data.samples().values()), options)
    batch = Batch(data, lambda sample: histogram(sample, **options))
    first = next(iter(batch.estimates.values()))
    if error := max(bars.error for bars in batch.estimates.values()):
        batch.notes.append(f"The counts come from a sketch, and may be off by up to {error:,.10g}.")

    def facts(bars: Histogram) -> dict[str, Any]:
        names = "closed", "below", "above", "error", "edges", "counts", "density"
        return {name: getattr(bars, name) for name in names}

    def outside(bars: Histogram) -> dict[str, Any]:
        some = any(each.below or each.above for each in batch.estimates.values())
        return {"below": bars.below, "above": bars.above} if some else {}

    def rows(bars: Histogram) -> Any:
        columns = bars.edges[:-1], bars.edges[1:], bars.counts, bars.density
        return zip(*(column.tolist() for column in columns), strict=True)

    def draw(ax: Axes) -> None:
        colors = plot.palette(len(batch.estimates)) if batch.grouped else [None]
        for (label, bars), color in zip(batch.titled().items(), colors, strict=True):
            bars.plot(ax, xlim=show.xlim, log=show.log, label=label or None, color=color)
        plot.short_legend(ax)

    low, high = first.edges[[0, -1]].tolist()
    return Result(
        batch.notes,
        lambda: batch.summary(f"{first.label} from {low:.6g} to {high:.6g}", outside),
        lambda: textplot.densities(
            batch.titled(), show.xlim or (low, high), show.log, None, (low, high)
        ),
        lambda: batch.facts(facts),
        lambda: batch.rows(["left", "right", "count", "density"], rows),
        draw,
    )


def _common_edges(samples: Iterable[Sample], options: dict[str, Any]) -> dict[str, Any]:
    """Give every group the bins that the largest would get over the range of them all."""
    convention, groups = "bins" if "bins" in options else "breaks", list(samples)
    if isinstance(options.get(convention), list):
        return options
    low, high = min(s.extremes[0] for s in groups), max(s.extremes[1] for s in groups)
    whole: dict[str, Any] = {"range": (low, high)} if low < high else {}
    edges = histogram(max(groups, key=lambda sample: sample.n), **whole | options).edges
    return {convention: edges, "closed": options.get("closed")}
