"""The report's charts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.estimate.density import density
from parzen.histograms.histogram import histogram
from parzen.kde.kernels import KERNELS
from parzen.plot.layers import _extremes
from parzen.report.chart import Chart, calendar, linear, logarithmic, seconds

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.analysis.compare.result import Comparison
    from parzen.data.series import Series
    from parzen.kde.density import Density
    from parzen.sample import Sample

    View = tuple[float, float]

ADJUSTMENTS = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 4)


def over_time(series: Series) -> Chart:
    kept = _extremes(series.values)
    values, name = series.values[kept], series.name or "Value"
    if series.dates is None or series.dates[0] == series.dates[-1]:
        x, axis = kept + 1.0, linear("Observation", 1, len(series))
    else:
        x, axis = seconds(series.dates[kept]), calendar(series.dates)
    chart = Chart(f"{name} over time", axis, linear(name, values.min(), values.max(), 0.04))
    chart.line(x, values, "series")
    return chart


def smoothing(
    sample: Sample, kde: Density, view: View, progress: Callable[[float], None]
) -> tuple[Chart, dict[str, Any]]:
    """The histogram under the KDE; and every curve that the controls can put in its place."""
    x = _points(kde, view)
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
    bars = histogram(sample, breaks=breaks, range=view)
    shown = curves[kde.kernel][ADJUSTMENTS.index(1)]
    top = max(bars.density.max(), min(curves[kde.kernel].max(), 1.4 * shown.max()))
    chart = _densities("Histogram and kernel density estimate", sample.name, view, top)
    chart.bars(bars.edges, bars.density, "Histogram")
    chart.line(x, shown, "estimate", "KDE")
    return chart, {
        "x": chart.places(x).tolist(),
        "y": {kernel: chart.heights(rows).tolist() for kernel, rows in curves.items()},
        "labels": [f"{kde.bw * k:.3g} (× {k:g})" for k in ADJUSTMENTS],
    }


def models(comparison: Comparison, view: View, log: bool = False) -> Chart:
    x = _points(comparison.kde, view)
    curves = [(e, e.distribution.pdf(x)) for e in comparison.entries if e.distribution]
    top = max(y.max() for _, y in curves)
    scale = " on a log scale" * log
    chart = _densities(f"The KDE and each model{scale}", comparison.name, view, top, log)
    for entry, y in curves:
        chart.line(x, y, entry.name, entry.title)
    return chart


def lower_tail(comparison: Comparison, low: float) -> Chart:
    values, shares = comparison._outline
    low = min([low, *(-risk.value_at_risk for risk in comparison.historical)])
    axis = linear(comparison.name or "Value", low, comparison.kde.ppf(0.5), 0.02)
    floor = shares.min(where=values >= axis.low, initial=1) / 30
    chance = logarithmic("Probability of a lower value", floor, 1)
    chart = Chart("The lower tail of the sample and of each model", axis, chance)
    chart.dots(values, shares, "sample", "Sample")
    x = np.linspace(axis.low, axis.high, 400)
    for entry in comparison.entries:
        if entry.distribution:
            chart.line(x, entry.distribution.cdf(x), entry.name, entry.title)
    return chart


def quantiles(comparison: Comparison) -> Chart | None:
    values, shares = comparison._outline
    if not (fitted := {name: model.ppf(shares) for name, model in comparison.models.items()}):
        return None
    across = linear("Model quantile", np.min([*fitted.values()]), np.max([*fitted.values()]), 0.04)
    up = linear("Sample quantile", values[0], values[-1], 0.04)
    chart = Chart("The sample's quantiles against each model's", across, up)
    ends = max(across.low, up.low), min(across.high, up.high)
    chart.line(ends, ends, "guide", "Perfect fit")
    for name, expected in fitted.items():
        chart.dots(expected, values, name, name)
    return chart


def _points(kde: Density, view: View) -> FloatArray:
    """Even steps, and quantiles to catch a peak that they would step over."""
    peak = kde.ppf(np.linspace(0.005, 0.995, 150))
    return np.union1d(np.linspace(*view, 550), peak.clip(*view))


def _densities(about: str, name: str | None, view: View, top: float, log: bool = False) -> Chart:
    top = top or 1
    up = logarithmic("Density", top * 1e-5, 2 * top) if log else linear("Density", 0, 1.05 * top)
    return Chart(about, linear(name or "Value", *view), up)
