"""`parzen density`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from parzen._utils import checks
from parzen.analysis.groups.result import Groups, central_view, shares_of
from parzen.cli import textplot
from parzen.cli.batch import Batch, figure
from parzen.cli.inputs import Request, load
from parzen.cli.options import Extras, Output, Smoothing, given, number_or_name, refuse
from parzen.cli.outputs import PICTURES, Result, draws, suffix
from parzen.cli.terminal import printable
from parzen.estimate.density import density

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.typedefs import FloatArray
    from parzen.kde.density import Density

_MOST_POINTS = 1_000_000
_MOST_LISTED = 8


def run(request: Request, smoothing: Smoothing, extras: Extras, show: Output) -> Result:
    options, layers = smoothing.keywords(), _layers(extras)
    _check(request, extras, show)
    density([0.5], 1, kernel=options.get("kernel", "gaussian"))  # A misspelt name fails at once.
    needs_rows = smoothing.transform or smoothing.adaptive
    plain = not needs_rows and (smoothing.kernel or "gaussian").lower() == "gaussian"
    batch: Batch[Density] = Batch(load(request, streaming=plain), lambda x: density(x, **options))
    shares = shares_of(batch.samples)
    areas = {id(kde): shares[k] if extras.share else 1 for k, kde in batch.estimates.items()}

    def curve(kde: Density) -> dict[str, FloatArray]:
        if extras.points:
            x, y = kde.grid(extras.points, range=show.xlim)
        else:
            x, y = kde._curve(*show.xlim) if show.xlim else kde.curve()
        columns = {"x": x, "density": y * areas[id(kde)]}
        if "band" in layers:
            columns["lower"], columns["upper"] = _band(kde, x, layers["band"])
        return columns

    def facts(kde: Density) -> dict[str, Any]:
        names = "bw", "h", "kernel", "rule", "bounds", "transform", "adaptive"
        found = {name: getattr(kde, name) for name in names}
        found |= {"modes": kde.modes()} if extras.modes else {}
        found |= {"hdr": kde.hdr(extras.hdr)} if extras.hdr else {}
        return found | curve(kde)

    def summary() -> str:
        first = next(iter(batch.estimates.values()))
        heading = f"{first.kernel.capitalize()} KDEs" if batch.grouped else first.label
        lines = [
            printable(f"{label}: {line}" if label else line)
            for label, kde in batch.titled().items()
            for line in _findings(kde, layers)
        ]
        return "\n".join([batch.summary(heading, lambda kde: {"bw": kde.bw}), *lines])

    def text_plot() -> str:
        view = show.xlim or central_view(batch.estimates.values(), show.log)
        return textplot.densities(batch.titled(), view, show.log, list(areas.values()))

    def draw(ax: Axes) -> Axes:
        looks = {"xlim": show.xlim, "log": show.log, **layers}
        if not batch.grouped:
            return batch.estimates[None].plot(ax, **looks)
        groups = Groups(batch.estimates, shares, batch.skipped)
        return groups.plot(ax, ridgeline=extras.ridgeline, share=extras.share, **looks)

    header = ["x", "density", *["lower", "upper"] * ("band" in layers)]
    return Result(
        batch.notes,
        summary,
        text_plot,
        lambda: batch.facts(facts),
        lambda: batch.rows(header, lambda kde: zip(*map(list, curve(kde).values()), strict=True)),
        draw,
        min(max(4.5, 0.4 * len(batch.estimates)), 14) if extras.ridgeline else 4.5,
    )


def _layers(extras: Extras) -> dict[str, Any]:
    """The options for `Density.plot`."""
    layers = {name: value for name, value in given(extras).items() if name in ("hdr", "modes")}
    if extras.hdr is not None:
        checks.share(extras.hdr, "--hdr")
    if extras.band is not None:
        band, *rest = [number_or_name(word.lower()) for word in extras.band] or [0.95]
        if rest or (isinstance(band, str) and band not in ("pointwise", "simultaneous")):
            raise ValueError("--band takes nothing, a level such as 0.9, or simultaneous.")
        layers["band"] = band if isinstance(band, str) else checks.share(band, "--band")
    return layers


def _check(request: Request, extras: Extras, show: Output) -> None:
    if not request.grouped:
        refuse({"ridgeline", "share"} & set(given(extras)), "needs --by or several --column")
    if extras.ridgeline and not draws(show):
        refuse(["ridgeline"], "applies only to a picture")
    if extras.share and extras.band is not None:
        refuse(["band"], "does not go with --share")
    if extras.points is not None:
        checks.whole(extras.points, "--points", 2, _MOST_POINTS)
        if not show.json and suffix(show) in ("", *PICTURES):
            refuse(["points"], "applies only to CSV and JSON")


def _band(kde: Density, at: Any, band: float | str) -> tuple[Any, Any]:
    level = 0.95 if isinstance(band, str) else band
    return kde.band(at, level, simultaneous=band == "simultaneous", rng=0)


def _findings(kde: Density, layers: dict[str, Any]) -> Iterator[str]:
    if "modes" in layers:
        yield f"Modes, highest first: {_listed([figure(at) for at in kde.modes().tolist()])}"
    if mass := layers.get("hdr"):
        parts = [f"{figure(low)} to {figure(high)}" for low, high in kde.hdr(mass).tolist()]
        yield f"{100 * mass:g} % highest-density region: {_listed(parts)}"
    if band := layers.get("band"):
        x, y = kde.curve()
        lower, upper = (float(limits[y.argmax()]) for limits in _band(kde, x, band))
        name = f"95 % {band}" if isinstance(band, str) else f"{100 * band:g} % pointwise"
        yield f"Peak density {figure(y.max())}; {name} band {figure(lower)} to {figure(upper)}"


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)
