"""`parzen density --joint` and `parzen histogram --joint`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils import checks
from parzen.cli import terminal, textplot
from parzen.cli.batch import dropped_note, figure, sample_facts
from parzen.cli.inputs import Request, load
from parzen.cli.options import Bins, Extras, Output, Smoothing, given, refuse
from parzen.cli.outputs import PICTURES, Result, draws, suffix
from parzen.data.groups import sample_of
from parzen.estimate import density as estimate

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray

_NOT_JOINT = "does not go with --joint"


class _Pairs:
    """Two columns, in the rows that have both."""

    def __init__(self, request: Request) -> None:
        import pyarrow

        if len(request.source.column or ()) != 2:
            raise ValueError("--joint needs exactly two columns: --column A --column B.")
        refuse([k for k in ("by", "resolution") if getattr(request, k) is not None], _NOT_JOINT)
        data = load(request, streaming=False, paired=True)
        table = data.tables[None]
        self.frame = pyarrow.table(dict(zip(table.names, table.columns, strict=True)))
        self.options: dict[str, Any] = {"nan_policy": "omit"}
        self.options["counts" if request.source.counts else "weights"] = table.weights
        columns = (table.series(at, keep_missing=True) for at in (0, 1))
        samples = (sample_of(column, table.weights, data.counted) for column in columns)
        each = [sample_facts(sample) for sample in samples if sample]
        self.facts = {key: [facts[key] for facts in each] for key in each[0]}
        self.facts |= {key: each[0][key] for key in ("n", "dropped")}
        self.notes: list[Any] = [*data.notes, *dropped_note(each[0]["dropped"])]

    def summary(self, heading: str, **more: Any) -> str:
        figures = {key: self.facts[key] for key in ("name", "mean", "sd", "min", "max")} | more
        rows = [list(map(figure, row)) for row in zip(*figures.values(), strict=True)]
        return terminal.table(f"{heading} (n = {self.facts['n']:,})", list(figures), rows)


def density(request: Request, smoothing: Smoothing, extras: Extras, show: Output) -> Result:
    options = smoothing.keywords()
    refuse([name for name in given(extras) if name not in ("hdr", "points")], _NOT_JOINT)
    refuse(["log"] * show.log, _NOT_JOINT)
    if extras.hdr is not None and suffix(show) not in PICTURES:
        refuse(["hdr"], "applies, with --joint, only to a picture in a file")
    if extras.points is not None and not show.json and suffix(show) in ("", *PICTURES):
        refuse(["points"], "applies only to CSV and JSON")
    points = checks.whole(128 if extras.points is None else extras.points, "--points", 2, 1000)
    levels = {} if extras.hdr is None else {"levels": [checks.share(extras.hdr, "--hdr")]}
    pairs = _Pairs(request)
    kde: Any = estimate.density(pairs.frame, **options, **pairs.options)

    def grid(n: Any, tail: float) -> tuple[FloatArray, FloatArray, FloatArray]:
        across, up = (kde.marginal(i).ppf([tail, 1 - tail]) for i in (0, 1))
        return kde.grid(n, range=(show.xlim or across, up))  # type: ignore[no-any-return]

    def facts() -> dict[str, Any]:
        mesh = dict(zip(("x", "y", "density"), grid(points, 0.001), strict=True))
        return pairs.facts | {"bw": kde.bw, "bw_matrix": kde.bw_matrix, "rule": kde.rule} | mesh

    def rows() -> Iterator[list[Any]]:
        x, y, values = grid(points, 0.001)
        yield [*kde.names, "density"]
        yield from ([x[i], y[j], value] for (i, j), value in np.ndenumerate(values))

    return Result(
        pairs.notes,
        lambda: pairs.summary("Joint Gaussian KDE", bw=kde.bw.tolist()),
        lambda: textplot.surface(*grid((60, 20), 0.005)),
        facts,
        rows,
        lambda ax: kde.plot(ax, xlim=show.xlim, **levels),
        height=7,
    )


def histogram(request: Request, bins: Bins, show: Output) -> Result:
    from parzen.joint.histogram import histogram2d

    options = bins.keywords()
    refuse([name for name in options if name != "bins"] + ["xlim"] * bool(show.xlim), _NOT_JOINT)
    if show.log and draws(show) and not show.output:
        refuse(["log"], "applies, with --joint, only to a picture in a file")
    pairs = _Pairs(request)
    tiles = histogram2d(pairs.frame, bins=[options.get("bins", 20)] * 2, **pairs.options)
    (x, y), heights = tiles.edges, tiles.density

    def rows() -> Iterator[list[Any]]:
        yield ["left", "right", "bottom", "top", "count", "density"]
        for (i, j), count in np.ndenumerate(tiles.counts):
            yield [x[i], x[i + 1], y[j], y[j + 1], count, heights[i, j]]

    def text_plot() -> str:
        across, up = np.linspace(x[0], x[-1], 60), np.linspace(y[0], y[-1], 20)
        cells = np.ix_(x[1:-1].searchsorted(across), y[1:-1].searchsorted(up))
        return textplot.surface(across, up, heights[cells])

    facts = {"outside": tiles.outside, "edges": (x, y), "counts": tiles.counts, "density": heights}
    return Result(
        pairs.notes,
        lambda: pairs.summary(f"Histogram of {x.size - 1} × {y.size - 1} bins"),
        text_plot,
        lambda: pairs.facts | facts,
        rows,
        lambda ax: tiles.plot(ax, log=show.log),
        height=6.5,
    )
