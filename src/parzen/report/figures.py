"""The two charts that only the report has: `fit(x)` over a histogram, and the KDE's slider."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.estimate.density import density
from parzen.histograms import rounded
from parzen.histograms.histogram import histogram
from parzen.kde.kernels import KERNELS
from parzen.plot.chart import COLORS, Area, Axis, Bars, Chart, Line, Shape, Stems
from parzen.plot.hidden import left_out
from parzen.report.numerals import number, with_signs
from parzen.report.svg import SIZE, Drawing

if TYPE_CHECKING:
    from parzen.analysis.compare.result import Comparison
    from parzen.kde.density import Density
    from parzen.sample import Sample

ADJUSTMENTS = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 4)
_TIP_STEP = 5  # Points of the slider's curve from one that can be pointed at to the next.


def bars_along(axis: Axis, sample: Sample) -> Bars:
    """The histogram of what `axis` shows. With rounded values, each bar covers as many."""
    count = int(np.clip(3 * sample.effective_n ** (1 / 3), 6, 80))
    low, high = max(axis.span[0], sample.extremes[0]), min(axis.span[1], sample.extremes[1])
    span, found = (low, high) if low < high else axis.span, rounded.common_rounding([sample])
    if found and span[1] - span[0] < 100 * count * found.step:
        bins = histogram(sample, rounded.choose_edges(found, sample.summary, span, count))
    else:
        bins = histogram(sample, breaks=count, range=span)
    return Bars(bins.edges, bins.density, label="Histogram")


def estimate(comparison: Comparison, axis: Axis, bars: Bars) -> Chart:
    """`fit(x)`, or the KDE if that failed, with its band and its atoms, over the histogram."""
    entry = comparison.yardstick if comparison.yardstick.distribution else comparison.entries[0]
    assert entry.distribution
    marks = entry.distribution._marks(axis, entry.title, band=True, linewidth=2.2)
    if atoms := entry.distribution.atoms:
        # The stems stand for the atoms, whose bars would dwarf the rest.
        piles = histogram([*atoms], breaks=bars.x, weights=[*atoms.values()]).counts
        rest = (bars.y - piles / np.diff(bars.x)).clip(0)
        bars = replace(bars, y=rest, label="Histogram of the rest")
        marks = [replace(m, label="Exact value") if isinstance(m, Stems) else m for m in marks]
    shapes = [bars, *(mark for mark in marks if isinstance(mark, Shape))]
    # At a bound the band may rise without limit, so its very highest points do not count.
    top = max(np.nanquantile(s.y, 0.97 if isinstance(s, Area) else 1) for s in shapes)
    heights = Axis("Density", (0, 1.15 * top or 1))
    about = f"The estimate {entry.title} and its band, over the histogram"
    return Chart([*marks, bars, *left_out([comparison.kde], axis)], axis, heights, about)


def slider(
    sample: Sample, kde: Density, axis: Axis, bars: Bars, progress: Callable[[float], None]
) -> tuple[Drawing, dict[str, Any]]:
    """The KDE over the histogram; and every curve that the controls can put in its place."""
    peak = kde.ppf(np.linspace(0.005, 0.995, 150))  # Even steps might step over it.
    x = np.union1d(np.linspace(*axis.span, 450), peak.clip(*axis.span))
    kernels = ["gaussian"] if kde.adaptive else list(KERNELS)
    options: dict[str, Any] = {
        key: getattr(kde, key) for key in ("bounds", "transform", "adaptive")
    }
    curves = {}
    for kernel in kernels:
        estimates = (density(sample, kde.bw * k, kernel=kernel, **options) for k in ADJUSTMENTS)
        curves[kernel] = np.array([estimate.pdf(x) for estimate in estimates])
        progress(len(curves) / len(kernels))
    style = {"gid": "estimate", "color": COLORS[1]}
    line = Line(x, curves[kde.kernel][ADJUSTMENTS.index(1)], label="KDE", style=style)
    top = max(bars.y.max(), *(rows.max() for rows in curves.values())) or 1
    heights = Axis("Density", (0, 1.05 * top))
    if top > 4 * bars.y.max() > 0:  # A spike of tied values would flatten everything else.
        heights = Axis("Density, on a log scale", (bars.y[bars.y > 0].min() / 3, 2 * top), log=True)
    about = "The kernel density estimate, over the histogram"
    drawing = Drawing(Chart([line, bars, *left_out([kde], axis)], axis, heights, about))
    return drawing, {
        "x": drawing.places(x).tolist(),
        "y": {name: drawing.heights(rows).clip(0, SIZE).tolist() for name, rows in curves.items()},
        "labels": [with_signs(f"{number(kde.bw * k, 3)} (× {k:g})") for k in ADJUSTMENTS],
        "tipStep": _TIP_STEP,
        "values": drawing.x.spell(x[::_TIP_STEP]),
        "densities": {
            name: [drawing.y.spell(row[::_TIP_STEP]) for row in rows]
            for name, rows in curves.items()
        },
    }
