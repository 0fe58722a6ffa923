"""`parzen density` and `parzen fit`: a curve for each group, and what can be found in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import percent, printable
from parzen.analysis.groups.each import without_natural_bounds
from parzen.cli import outputs
from parzen.cli.batch import Batch, Facts, shown
from parzen.cli.options import Output, refuse
from parzen.distribution.estimate import Estimate

if TYPE_CHECKING:
    from parzen.cli.inputs import Request

Flags = dict[str, Any]

_MOST_POINTS = 1_000_000
_MOST_LISTED = 8


def density(request: Request, options: Flags, extras: Flags, looks: Flags, show: Output) -> None:
    from parzen.kde.layers import estimate
    from parzen.kde.recipe import make_recipe

    layers = _checked(request, extras, looks, show)
    # Whether a sketch will do must be known before the file is read, but only the data's clock can
    # turn a length such as 1d into a number. So this first look goes without lengths.
    period = options.get("period")
    stand_ins: Flags = {"bw": None, "h": None, "bounds": None, "period": period and 1}
    needs_rows = make_recipe(**options | stand_ins).needs_rows
    batch = Batch(request, request.load(sketch=False if needs_rows else None), period)
    recipe = make_recipe(**without_natural_bounds(batch.clock, batch.in_numbers(options)))
    batch.estimate(lambda label: estimate(batch.samples[label], recipe))
    heading = f"{recipe.kernel.name.capitalize()} KDEs" if batch.grouped else batch.first.label
    names = "bw", "h", "kernel", "rule", "bounds", "period", "transform", "adaptive"

    def settings(kde: Any) -> Flags:
        return {name: getattr(kde, name) for name in names}

    _deliver(batch, heading, lambda kde: {"bw": kde.bw}, settings, layers, extras, looks, show)


def fit(request: Request, options: Flags, extras: Flags, looks: Flags, show: Output) -> None:
    from parzen.estimate.fit import fit

    layers = _checked(request, extras, looks, show)
    if named := "family" in options:
        refuse(layers, "does not go with --family")
        options["family"] = family(options["family"])
    period = options.get("period")
    batch = Batch(request, request.load(sketch=False if named or period else None), period)
    options = without_natural_bounds(batch.clock, batch.in_numbers(options))
    batch.estimate(lambda label: fit(batch.samples[label], **options))
    names = ("params", "standard_errors") if named else ("step", "bounds", "period")
    rounded = not named and any(made.step for made in batch.numbers.values())

    def settings(made: Any) -> Flags:
        atoms = [{"value": at, "share": share} for at, share in made.atoms.items()]
        return {name: getattr(made, name) for name in names} | {"atoms": atoms}

    def listed(made: Any) -> Flags:
        if not named:
            return {"step": made.step} if rounded else {}
        errors = made.standard_errors
        return {
            name: shown(value) + f" ± {shown(errors.get(name))}" * (name in errors)
            for name, value in made.params.items()
        }

    heading = "Fits" if batch.grouped else batch.first.label
    _deliver(batch, heading, listed, settings, layers, extras, looks, show)


def family(name: object) -> object:
    """A family's name as it is, or else the distribution that it names in scipy.stats."""
    from parzen.models.families import FAMILIES

    if str(name).lower() in FAMILIES:
        return name
    from scipy import stats

    found = getattr(stats, str(name).lower(), None)
    return found if isinstance(found, stats.rv_continuous) else str(name)


def _checked(request: Request, extras: Flags, looks: Flags, show: Output) -> Flags:
    """Check the flags before any work, and return what `plot` should add to the curve."""
    outputs.check(request, show, [name for name in looks if name not in ("xlim", "share")])
    if "points" in extras:
        checks.whole(extras["points"], "points", 2, _MOST_POINTS)
        refuse(["points"] * (not outputs.is_data(show)), "applies only to CSV and JSON")
    layers: Flags = {"hdr": checks.share(extras["hdr"], "hdr")} if "hdr" in extras else {}
    if extras.keys() & {"modes", "prominence"}:
        layers["modes"] = extras.get("prominence") or True
    if "band" in extras:
        refuse(looks.keys() & {"share"}, "does not go with --band")
        band, *rest = extras["band"] or [0.95]
        if rest or (isinstance(band, str) and band.lower() not in ("pointwise", "simultaneous")):
            raise InputError(
                Option("band"), " takes nothing, a level such as 0.9, or simultaneous."
            )
        layers["band"] = band.lower() if isinstance(band, str) else checks.share(band, "band")
    return layers


def _deliver(
    batch: Batch,
    heading: str,
    listed: Facts,
    settings: Facts,
    layers: Flags,
    extras: Flags,
    looks: Flags,
    show: Output,
) -> None:
    """`listed` is what the summary shows of an estimate, and `settings` what JSON holds."""
    chart = batch.chart(**looks | layers)
    shares = batch.groups().shares if "share" in looks else {}
    areas = {id(made): shares.get(label, 1) for label, made in batch.numbers.items()}
    if span := looks.get("xlim"):
        span = checks.interval(batch.clock.numbers(span, "xlim") if batch.clock else span, "xlim")

    def curve(made: Any) -> Flags:
        numbers = made._numbers if batch.clock else made
        x, y = _points(numbers, extras.get("points"), span)
        y = y * areas[id(numbers)]
        x, y = (batch.clock.times(x), y / batch.clock.seconds) if batch.clock else (x, y)
        limits = _band(made, x, layers["band"]) if "band" in layers else ()
        return {"x": x, "density": y} | dict(zip(("lower", "upper"), limits, strict=False))

    def facts(made: Any) -> Flags:
        found = {"modes": _modes(made, layers)} if "modes" in layers else {}
        found |= {"hdr": made.hdr(layers["hdr"])} if "hdr" in layers else {}
        return settings(made) | found | curve(made)

    def summary() -> str:
        lines = [
            printable(f"{label}: {line}" if label else line)
            for label, made in batch.titled().items()
            for line in _findings(made, layers)
        ]
        return "\n".join([batch.summary(heading, listed, batch.differences()), *lines])

    header = ["x", "density", *["lower", "upper"] * ("band" in layers)]
    result = outputs.Result(
        batch.notes(),
        summary,
        lambda: batch.facts(facts, batch.differences()),
        lambda: batch.rows(header, lambda made: zip(*curve(made).values(), strict=True)),
        chart,
    )
    outputs.deliver(result, show)


def _points(dist: Any, count: int | None, span: tuple[float, float] | None) -> Any:
    """Even points if `count` is given, and else points that follow the shape."""
    if isinstance(dist, Estimate) and not span:
        return dist.grid(count) if count else dist.curve()
    low, high = span or dist.ppf([1e-4, 1 - 1e-4])
    return ((x := np.linspace(low, high, count)), dist.pdf(x)) if count else dist._curve(low, high)


def _band(made: Any, at: Any, band: float | str) -> Any:
    level = 0.95 if isinstance(band, str) else band
    return made.band(at, level, simultaneous=band == "simultaneous", rng=0)


def _modes(made: Any, layers: Flags) -> Any:
    return made.modes() if layers["modes"] is True else made.modes(prominence=layers["modes"])


def _findings(made: Any, layers: Flags) -> Iterator[str]:
    if atoms := made.atoms:
        masses = [f"{percent(mass, 3)} at {shown(at)}" for at, mass in atoms.items()]
        yield f"Point masses: {_listed(masses)}"
    if "modes" in layers:
        yield f"Modes, highest first: {_listed([*map(shown, _modes(made, layers))])}"
    if mass := layers.get("hdr"):
        parts = [f"{shown(low)} to {shown(high)}" for low, high in made.hdr(mass)]
        yield f"{percent(mass)} highest-density region: {_listed(parts)}"
    if band := layers.get("band"):
        x, y = made.curve()
        lower, upper = (limits[y.argmax()] for limits in _band(made, x, band))
        name = f"95 % {band}" if isinstance(band, str) else f"{percent(band)} pointwise"
        yield f"Peak density {shown(y.max())}; {name} band {shown(lower)} to {shown(upper)}"


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)
