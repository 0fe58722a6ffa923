"""The chart that only the report has: a KDE whose kernel and bandwidth the reader can change."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.estimate.density import density
from parzen.histograms.histogram import histogram
from parzen.kde.kernels import KERNELS
from parzen.plot.chart import Axis, Bars, Chart, Line
from parzen.report.svg import Drawing

if TYPE_CHECKING:
    from parzen.kde.density import Density
    from parzen.sample import Sample

ADJUSTMENTS = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 4)


def smoothing(
    sample: Sample, kde: Density, axis: Axis, progress: Callable[[float], None]
) -> tuple[Drawing, dict[str, Any]]:
    """The histogram under the KDE; and every curve that the controls can put in its place."""
    peak = kde.ppf(np.linspace(0.005, 0.995, 150))  # Even steps might step over it.
    x = np.union1d(np.linspace(*axis.span, 550), peak.clip(*axis.span))
    kernels = ["gaussian"] if kde.adaptive else list(KERNELS)
    options: dict[str, Any] = {
        key: getattr(kde, key) for key in ("bounds", "transform", "adaptive")
    }
    curves = {}
    for kernel in kernels:
        estimates = (density(sample, kde.bw * k, kernel=kernel, **options) for k in ADJUSTMENTS)
        curves[kernel] = np.array([estimate.pdf(x) for estimate in estimates])
        progress(len(curves) / len(kernels))
    breaks = int(np.clip(3 * sample.effective_n ** (1 / 3), 6, 80))
    bars = histogram(sample, breaks=breaks, range=axis.span)
    shown = curves[kde.kernel][ADJUSTMENTS.index(1)]
    top = max(bars.density.max(), min(curves[kde.kernel].max(), 1.4 * shown.max()))
    marks = [
        Bars(bars.edges, bars.density, label="Histogram"),
        Line(x, shown, label="KDE", style={"gid": "estimate"}),
    ]
    heights = Axis("Density", (0, 1.05 * top or 1))
    drawing = Drawing(Chart(marks, axis, heights, "Histogram and kernel density estimate"))
    return drawing, {
        "x": drawing.places(x).tolist(),
        "y": {kernel: drawing.heights(rows).tolist() for kernel, rows in curves.items()},
        "labels": [f"{kde.bw * k:.3g} (× {k:g})" for k in ADJUSTMENTS],
    }
