"""`parzen density --joint` and `parzen histogram --joint`."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow

import parzen as pz
from parzen._utils import checks
from parzen._utils.text import TextTable
from parzen.cli import outputs
from parzen.cli.batch import Batch, shown
from parzen.cli.inputs import Request
from parzen.cli.options import Output, refuse
from parzen.data.labels import title

Flags = dict[str, Any]

_NOT_JOINT = "does not go with --joint"


def density(request: Request, options: Flags, extras: Flags, looks: Flags, show: Output) -> None:
    outputs.check(request, show, [*extras.keys() & {"hdr"}, *looks.keys() - {"xlim"}])
    refuse(extras.keys() - {"hdr", "points"} | looks.keys() - {"xlim", "fill", "kind"}, _NOT_JOINT)
    if not outputs.is_data(show):
        refuse(extras.keys() & {"points"}, "applies only to CSV and JSON")
    points = checks.whole(extras.get("points", 128), "points", 2, 1000)
    looks |= {"levels": [checks.share(extras["hdr"], "hdr")]} if "hdr" in extras else {}
    batch = _estimated(request, partial(pz.density, **options))

    def grid(kde: Any) -> Any:
        across, up = (kde.marginal(i).ppf([0.001, 0.999]) for i in (0, 1))
        return kde.grid(points, range=(looks.get("xlim", across), up))

    def facts(kde: Any) -> Flags:
        mesh = dict(zip(("x", "y", "density"), grid(kde), strict=True))
        return {"bw": kde.bw, "bw_matrix": kde.bw_matrix, "rule": kde.rule} | mesh

    def rows(kde: Any) -> Iterator[list[Any]]:
        x, y, values = grid(kde)
        return ([x[i], y[j], value] for (i, j), value in np.ndenumerate(values))

    result = outputs.Result(
        batch.notes(),
        lambda: _summary(batch, "Joint Gaussian KDE", "bw"),
        lambda: batch.facts(facts),
        lambda: batch.rows([*batch.first.names, "density"], rows),
        batch.chart(**looks),
        text_chart=not batch.grouped,
    )
    outputs.deliver(result, show)


def histogram(request: Request, options: Flags, looks: Flags, show: Output) -> None:
    outputs.check(request, show, looks)
    grouping = request.flags.keys() & {"by", "split"}
    refuse(options.keys() - {"bins"} | looks.keys() - {"log"} | grouping, _NOT_JOINT)
    bins = [options["bins"]] * 2 if options else None
    batch = _estimated(request, partial(pz.histogram2d, bins=bins))
    tiles, keys = batch.first, ("outside", "edges", "counts", "density")
    (x, y), heights = tiles.edges, tiles.density

    def rows(_: object) -> Iterator[list[Any]]:
        for (i, j), count in np.ndenumerate(tiles.counts):
            yield [x[i], x[i + 1], y[j], y[j + 1], count, heights[i, j]]

    result = outputs.Result(
        batch.notes(),
        lambda: _summary(batch, f"Histogram of {x.size - 1} × {y.size - 1} bins"),
        lambda: batch.facts(lambda _: {key: getattr(tiles, key) for key in keys}),
        lambda: batch.rows(["left", "right", "bottom", "top", "count", "density"], rows),
        batch.chart(**looks),
    )
    outputs.deliver(result, show)


def _estimated(request: Request, estimator: Any) -> Batch:
    """Estimate each group's two columns, in the rows that have both."""
    if len(request.columns) != 2:
        raise ValueError("--joint needs exactly two columns: --column A --column B.")
    refuse(request.flags.keys() & {"resolution"}, _NOT_JOINT)
    data = request.load(sketch=False)
    if any(column.dtype.kind != "f" for table in data.tables.values() for column in table.columns):
        raise ValueError("--joint needs columns of numbers, not of times.")

    def estimate(label: Hashable) -> Any:
        table = data.tables[label]
        mass = {"counts" if data.counted else "weights": table.weights}
        return estimator(pyarrow.table(table.columns, table.names), nan_policy="omit", **mass)

    return Batch(request, data).estimate(estimate)


def _summary(batch: Batch, heading: str, *attributes: str) -> str:
    tables = []
    for label, made in batch.numbers.items():
        facts = batch.figures(label)
        pairs = {key: facts[key] for key in ("name", "mean", "sd", "min", "max")}
        pairs |= {name: getattr(made, name) for name in attributes}
        rows = [list(map(shown, row)) for row in zip(*pairs.values(), strict=True)]
        name = f"{title(label)}: " * batch.grouped + f"{heading} (n = {facts['n']:,})"
        tables.append(repr(TextTable(name, list(pairs), rows)))
    return "\n\n".join(tables)
