"""The density study that `parzen demo` runs: nine figures, and the numbers behind each."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parzen import datasets
from parzen._utils.text import TextTable
from parzen._utils.typedefs import FloatArray
from parzen.analysis.compare.compare import compare
from parzen.analysis.compare.records import Entry
from parzen.data.returns import log_returns
from parzen.data.series import Series
from parzen.estimate.density import density
from parzen.estimate.fit import fit
from parzen.histograms.histogram import histogram
from parzen.kde.density import Density
from parzen.models.bells import SkewT
from parzen.plot.chart import COLORS, INK, Chart, Line, Mark, Points, Rug
from parzen.plot.drawing import draw
from parzen.plot.timeline import over_time
from parzen.plot.views import padded

CENTRE = -0.04, 0.04
TRUTH = SkewT(df=6, gamma=0.4)
_MODELS = "normal", "robust-normal", "t", "skew-t"
_BY_HAND = np.linspace(-10, 4, 141)
_KERNEL_DASHES = {"gaussian": "-", "epanechnikov": (0, (5, 1.5)), "triangular": (0, (1.5, 1.2))}


class Step(NamedTuple):
    """One figure: its size in inches, and a function that draws it and gives its numbers."""

    size: tuple[float, float]
    draw: Callable[[Figure], list[TextTable]]


def returns() -> Series:
    """The S&P 500's daily log returns, January 1981 to April 1991."""
    return log_returns(datasets.sp500())


def sp500_returns(figure: Figure) -> list[TextTable]:
    daily = returns()
    assert daily.dates is not None
    ax = draw(over_time(daily.dates, daily.values, daily.name, label=""), figure.subplots())
    ax.set_title("Daily log returns of the S&P 500, January 1981 to April 1991")
    worst, best = daily.values.argmin(), daily.values.argmax()
    ax.annotate(
        f"{daily.dates[worst]}: {daily[worst]:.3f}".replace(" -", " −"),
        (daily.dates[worst], daily[worst]),
        xytext=(8, 0),
        textcoords="offset points",
    )
    rows = [
        ["n", f"{len(daily):,}"],
        ["mean", f"{daily.values.mean():.6f}"],
        ["sd", f"{daily.values.std(ddof=1):.6f}"],
        [f"lowest, on {daily.dates[worst]}", f"{daily[worst]:.6f}"],
        [f"highest, on {daily.dates[best]}", f"{daily[best]:.6f}"],
    ]
    return [TextTable("Daily log returns of the S&P 500", ["Figure", "Value"], rows)]


def sp500_histograms(figure: Figure) -> list[TextTable]:
    daily, rows = returns(), []
    panels = [(30, None), (30, CENTRE), (20, CENTRE), (50, CENTRE)]
    for ax, (breaks, xlim) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        bars = histogram(daily, breaks=breaks)
        bars.plot(ax, counts=True, xlim=xlim or padded(bars._needed()), label="", color=COLORS[0])
        if xlim is None:  # A bar of one day is too low to see.
            wild = daily.values[np.abs(daily.values) > CENTRE[1]]
            draw(Chart([Rug(wild, label="Days beyond ±0.04", style={"color": INK})]), ax)
        view = "full range" if xlim is None else f"viewed on ±{xlim[1]}"
        ax.set_title(f"breaks={breaks}: {bars.counts.size} bins, {view}")
        ax.locator_params(axis="x", nbins=5)
        width = bars.edges[1] - bars.edges[0]
        rows.append([f"{breaks}, {view}", str(bars.counts.size), f"{width:.3g}"])
    return [TextTable("Histograms", ["breaks", "Bins", "Width"], rows)]


def kernel_sum(figure: Figure) -> list[TextTable]:
    points = [1.0, 2.3, 2.9, 4.4, 7.6, 8.7]
    kde = density(points, bw=0.8)
    ax = kde.plot(figure.subplots(), kernels=True, xlim=(-2, 12))
    ax.set_title("A kernel density estimate is a sum of one small bump for each value")
    rows = [[f"{point:g}", f"{kde.pdf(point):.4f}"] for point in points]
    return [TextTable(kde.label, ["Value", "Density there"], rows)]


def sp500_bandwidths(figure: Figure) -> list[TextTable]:
    daily, rows = returns(), []
    panels = {"Undersmoothed": (1 / 3, "1/3"), "Default": (1, "1"), "Oversmoothed": (3, "3")}
    axes = figure.subplots(1, 3, sharey=True)
    for ax, (verdict, (adjust, spelt)) in zip(axes, panels.items(), strict=True):
        kde = density(daily, "nrd0", adjust=adjust)
        kde.plot(ax, xlim=CENTRE, label="", linewidth=1.4)
        ax.set_title(f"{verdict}\nadjust = {spelt}, bw = {kde.bw:.3g}")
        ax.locator_params(axis="x", nbins=4)
        ax.label_outer()
        peaks = np.count_nonzero(np.abs(kde.modes()) <= CENTRE[1])
        rows.append([spelt, f"{kde.bw:.6g}", f"{kde.pdf(0):.2f}", str(peaks)])
    return [TextTable("Bandwidths", ["adjust", "bw", "Density at 0", "Peaks in view"], rows)]


def sp500_normals(figure: Figure) -> list[TextTable]:
    daily, rows = returns(), []
    kde = density(daily, "nrd0")
    panels = {"normal": "mean and sd", "robust-normal": "median and MAD"}
    axes = figure.subplots(1, 2, sharey=True)
    for ax, (name, source), color in zip(axes, panels.items(), COLORS[1:], strict=False):
        normal = fit(daily, name)
        kde.plot(ax, xlim=CENTRE, label="KDE", color=INK, linewidth=1.4)
        label = f"Normal\nμ = {normal.loc:.5f}\nσ = {normal.scale:.5f}"
        normal.plot(ax, label=label, color=color, linestyle=(0, (5, 2)))
        ax.set_title(f"The normal from {source}")
        ax.locator_params(axis="x", nbins=4)
        ax.label_outer()
        rows.append([source, f"{normal.loc:.6f}", f"{normal.scale:.6f}", f"{normal.pdf(0):.2f}"])
    rows.append(["(the KDE)", "", "", f"{kde.pdf(0):.2f}"])
    return [TextTable("Normals", ["From", "loc", "scale", "Density at 0"], rows)]


def sp500_tails(figure: Figure) -> list[TextTable]:
    comparison = compare(returns(), _MODELS, bw="nrd0")
    comparison = replace(comparison, yardstick=Entry("fit"))  # It has a figure of its own.
    linear, log = figure.subplots(1, 2)
    comparison.plot(linear, xlim=CENTRE).set_title("Linear scale: the centre")
    comparison.plot(log, xlim=(-0.1, 0.1), log=True).set_title(
        "Log scale: only the t fits the tails"
    )
    log.set_ylim(2e-3, 100)
    log.legend().remove()
    for ax in linear, log:
        ax.locator_params(axis="x", nbins=4)
    tables = comparison.tables()
    return [table._replace(rows=[row for row in table.rows if any(row[1:])]) for table in tables]


def sp500_fit(figure: Figure) -> list[TextTable]:
    daily, view = returns(), (-0.1, 0.1)
    kde, spline = density(daily, "nrd0"), fit(daily)
    ax = kde.plot(figure.subplots(), xlim=view, log=True, label="KDE", color=INK, linewidth=1)
    spline.plot(ax, label="fit(x)", band=True, rug=daily.values, color=COLORS[0])
    ax.set_title("In the tails, the KDE has a bump for each day, and fit(x) is smooth")
    ax.set_ylim(2e-3, 100)
    rows = []
    for name, estimate in {"KDE": kde, "fit(x)": spline}.items():
        peaks = np.count_nonzero(np.abs(estimate.modes()) <= view[1])
        rows.append([name, str(peaks), *(f"{estimate.pdf(at):.3g}" for at in (-0.06, 0, 0.06))])
    header = ["Estimate", "Peaks in view", "Density at -0.06", "at 0", "at 0.06"]
    return [TextTable("The KDE and the automatic estimate", header, rows)]


def skewed_t_kernels(figure: Figure) -> list[TextTable]:
    draws = datasets.skewed_t()
    estimates = [density(draws, "nrd0", kernel=kernel) for kernel in _KERNEL_DASHES]
    title = "Three kernels with one standard deviation (bw) nearly agree"
    return _against_truth(figure.subplots(), title, estimates, np.linspace(-10, 4, 1401))


def skewed_t_by_hand(figure: Figure) -> list[TextTable]:
    draws = datasets.skewed_t()
    estimates = [density(draws, h=0.8, kernel=kernel, method="exact") for kernel in _KERNEL_DASHES]
    title = "Three kernels with one scale (h) smooth by different amounts"
    return _against_truth(figure.subplots(), title, estimates, _BY_HAND)


def _against_truth(
    ax: Axes, title: str, estimates: list[Density], x: FloatArray
) -> list[TextTable]:
    draws, rows = datasets.skewed_t(), []
    histogram(draws, breaks="sturges").plot(ax, xlim=(x[0], x[-1]))
    TRUTH.plot(ax, color=INK, linewidth=1.2, label=f"True density: {TRUTH.label}")
    label, heights = f"The {len(draws)} draws", TRUTH.pdf(draws.values)
    marks: list[Mark] = [Points(draws.values, heights, label=label, style={"color": INK})]
    for kde, color in zip(estimates, COLORS, strict=False):
        style = {"color": color, "linestyle": _KERNEL_DASHES[kde.kernel]}
        marks.append(Line(x, kde.pdf(x), label=kde.label, style=style))
        gap = np.abs(kde.pdf(_BY_HAND) - estimates[0].pdf(_BY_HAND)).max()
        rows.append([kde.kernel, f"{kde.bw:.4f}", f"{kde.h:.4f}", f"{gap:.4f}"])
    draw(Chart(marks), ax).set_title(title)
    ax.legend(loc="upper left", frameon=False, fontsize="small")
    return [TextTable(title, ["Kernel", "bw", "h", "Largest gap to the Gaussian"], rows)]


STEPS = {
    step.draw.__name__: step
    for step in [
        Step((9, 4), sp500_returns),
        Step((9, 6), sp500_histograms),
        Step((8, 4), kernel_sum),
        Step((10, 3.8), sp500_bandwidths),
        Step((9.5, 4), sp500_normals),
        Step((10, 4.2), sp500_tails),
        Step((8, 4.6), skewed_t_kernels),
        Step((8, 4.6), skewed_t_by_hand),
        Step((8, 4.6), sp500_fit),
    ]
}
