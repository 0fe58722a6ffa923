"""The flags that commands share. Each field is passed to the library under its own name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, dataclass_transform

from cyclopts import Group, Parameter

from parzen._utils.errors import InputError, Option
from parzen.models.families import FAMILIES

DATA, ESTIMATE, OUTPUT, PICTURE, LAYOUT = (
    Group(name, sort_key=place)
    for place, name in enumerate(
        ["Data", "Estimate", "Output", "Picture", "When a file is ambiguous"]
    )
)
FLAGS: dict[str, str] = {}  # For each keyword, the flag that gives it.

Flags = TypeVar("Flags", bound=type)
Pair = tuple[str, str]
_RENAMED = {"start": "from", "end": "to", "models": "model", "levels": "level", "rules": "rule"}
_SECONDS = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}


@dataclass_transform(frozen_default=True, kw_only_default=True)
def flags(cls: Flags) -> Flags:
    """Make each field of a class a flag, of every command that takes the class."""
    record = dataclass(frozen=True, kw_only=True)(cls)  # type: ignore[var-annotated]
    for field in fields(record):
        FLAGS[field.name] = "--" + _RENAMED.get(field.name, field.name).replace("_", "-")
    return Parameter(name="*")(record)  # type: ignore[return-value]


def flag(group: Group, text: str, value: str | None = None, **settings: Any) -> Parameter:
    """A flag's place in the help, its text there, and what that calls its value."""
    return Parameter(group=group, help=text, metavar=value, **settings)


def signed(group: Group, text: str, value: str) -> Parameter:
    """A flag whose value is text that may start with a minus sign."""
    return flag(group, text, value, allow_leading_hyphen=True)


Files = Annotated[
    list[str],
    Parameter(
        name="FILE",
        help="CSV (gzipped or not), Excel, JSON, Parquet (a file or a folder) or a saved sketch; "
        "- for standard input. Several files, or a quoted pattern, are pooled.",
    ),
]


@flags
class Input:
    """Which values to read."""

    column: Annotated[
        list[str] | None,
        flag(
            DATA,
            "A name, a ticker or a position from 1; repeat it for several. The default is the "
            "only numeric column, else the adjusted close, close, last or price.",
            "COLUMN",
            alias="-c",
        ),
    ] = None
    returns: Annotated[
        Literal["log", "simple", "none"] | None,
        flag(DATA, "log or simple says that the column holds prices; none, that it does not."),
    ] = None
    portfolio: Annotated[
        str | None,
        flag(DATA, "The returns of these shares of several prices: AAPL=0.6,MSFT=0.4.", "SHARES"),
    ] = None
    every: Annotated[
        Literal["week", "month"] | None,
        flag(DATA, "Take a return for each week or month, in place of each row."),
    ] = None
    start: Annotated[
        str | None,
        flag(DATA, "The first date, such as 1987, 1987-10 or 1987-10-19.", "DATE", name="--from"),
    ] = None
    end: Annotated[str | None, flag(DATA, "The last date.", "DATE", name="--to")] = None
    date_column: Annotated[
        str | None, flag(LAYOUT, "The dates' column, or none to keep the file's order.", "COLUMN")
    ] = None
    dayfirst: Annotated[
        bool | None,
        flag(LAYOUT, "Whether 01/02/2024 is the first of February.", negative="--no-dayfirst"),
    ] = None
    decimal: Annotated[str | None, flag(LAYOUT, "The decimal mark: . or ,", "MARK")] = None
    separator: Annotated[
        str | None, flag(LAYOUT, "One character, tab, space, or none for one column.", "SIGN")
    ] = None
    missing: Annotated[
        list[str] | None,
        signed(LAYOUT, "A mark for a missing value, such as -99; repeat it for several.", "TEXT"),
    ] = None
    sheet: Annotated[
        str | None, flag(LAYOUT, "A workbook's sheet, by name or position.", "SHEET")
    ] = None
    table: Annotated[
        str | None, flag(LAYOUT, "One of several tables, by title or position.", "TABLE")
    ] = None
    encoding: Annotated[
        str | None, flag(LAYOUT, "For text that is not UTF-8, UTF-16 or Windows-1252.", "NAME")
    ] = None


@flags
class Weights:
    """How much each row counts."""

    weights: Annotated[str | None, flag(DATA, "A column of relative weights.", "COLUMN")] = None
    counts: Annotated[
        str | None, flag(DATA, "A column that says how often each value occurred.", "COLUMN")
    ] = None


@flags
class Grouping(Weights):
    """How to part the rows."""

    by: Annotated[
        list[str] | None,
        flag(DATA, "A group for each label here, or each year; repeat it for several.", "COLUMN"),
    ] = None
    split: Annotated[
        str | None, flag(DATA, "Compare the rows before this date with the rest.", "DATE")
    ] = None


@flags
class Sketching:
    """For commands that can do without the rows."""

    resolution: Annotated[
        float | None, flag(DATA, "Work from a sketch whose cells are at most this wide.", "WIDTH")
    ] = None


@flags
class Joint:
    """For commands that can take two columns at once."""

    joint: Annotated[bool, flag(ESTIMATE, "Take two --column together, in 2-D.")] = False


@flags
class Domain:
    """Where the values can lie."""

    bounds: Annotated[
        Pair | None,
        signed(
            ESTIMATE,
            "Keep all the mass between these; either may be none. By default 0 and 1 are "
            "bounds if the values keep to them and come near.",
            "LOW HIGH",
        ),
    ] = None
    period: Annotated[
        str | None,
        flag(ESTIMATE, "The values lie on a circle this long: 360, or for times 1d.", "LENGTH"),
    ] = None


@flags
class Smoothing(Domain):
    """The options of `parzen.density`."""

    bw: Annotated[
        str | None,
        flag(
            ESTIMATE,
            "The kernel's standard deviation, or a rule: auto (the default), nrd0, sj, or "
            "another that `parzen bandwidth` lists. For times, a size is like 30s, 5min, 2h or 1d.",
            "SIZE",
        ),
    ] = None
    h: Annotated[
        str | None, flag(ESTIMATE, "In place of --bw, the kernel's half-width.", "SIZE")
    ] = None
    adjust: Annotated[float | None, flag(ESTIMATE, "Multiplies the bandwidth.", "FACTOR")] = None
    kernel: Annotated[
        str | None,
        flag(ESTIMATE, "gaussian (the default), epanechnikov, triangular or another.", "NAME"),
    ] = None
    transform: Annotated[
        Literal["log", "logit"] | None, flag(ESTIMATE, "Smooth on this scale.")
    ] = None
    adaptive: Annotated[
        bool, flag(ESTIMATE, "Narrow the kernel where values are dense, and widen it elsewhere.")
    ] = False
    method: Annotated[
        Literal["fast", "exact"] | None, flag(ESTIMATE, "exact adds up the sum term by term.")
    ] = None


@flags
class Tail:
    """Which end matters."""

    tail: Annotated[
        Literal["lower", "upper"] | None,
        flag(ESTIMATE, "Where the bad values are. By default upper, if none is negative."),
    ] = None


@flags
class Fitting(Domain, Tail):
    """The options of `parzen.fit`."""

    family: Annotated[
        str | None,
        flag(ESTIMATE, f"Assume one of: {', '.join(FAMILIES)}; or a name in scipy.stats.", "NAME"),
    ] = None
    threshold: Annotated[str | None, signed(ESTIMATE, "Where gpd's tail starts.", "VALUE")] = None


@flags
class Bins:
    """The options of `parzen.histogram`."""

    breaks: Annotated[
        str | None,
        signed(
            ESTIMATE,
            "As in R: about this many bins with round edges; sturges, scott or fd; or the "
            "edges, as 0,1,5.",
            "N",
        ),
    ] = None
    bins: Annotated[
        str | None,
        signed(ESTIMATE, "As in NumPy: exactly this many bins, a rule, or the edges.", "N"),
    ] = None
    range: Annotated[
        Pair | None,
        signed(ESTIMATE, "What the bins cover. Values outside still count in n.", "LOW HIGH"),
    ] = None
    closed: Annotated[
        Literal["left", "right"] | None,
        flag(ESTIMATE, "The edge that a bin includes: by default left with --bins, else right."),
    ] = None


@flags
class Rules:
    """What `parzen bandwidth` applies."""

    rules: Annotated[
        list[str] | None,
        flag(ESTIMATE, "A rule to apply. The default is all.", "NAME", name=["--rule", "--bw"]),
    ] = None


@flags
class Risk:
    """Which risk figures to give."""

    levels: Annotated[
        list[str] | None,
        flag(ESTIMATE, "Levels for the tail, such as 0.99 or 0.95,0.99.", "LEVEL", name="--level"),
    ] = None
    value: Annotated[
        float | None, flag(ESTIMATE, "The position's worth, for figures in money.", "AMOUNT")
    ] = None


@flags
class Models(Risk, Tail):
    """The options of `parzen.compare`, other than the KDE's."""

    models: Annotated[
        list[str] | None,
        flag(
            ESTIMATE,
            f"One of: {', '.join(FAMILIES)}; or a name in scipy.stats. Repeat it for several. "
            "The default is those that suit the values.",
            "NAME",
            name="--model",
        ),
    ] = None


@flags
class History(Risk):
    """The options of `parzen.backtest`."""

    window: Annotated[
        int | None, flag(ESTIMATE, "The returns behind a forecast. The default is 1000.", "N")
    ] = None


@flags
class Horizon(History):
    """The options of `parzen.forecast`."""

    horizon: Annotated[int | None, flag(ESTIMATE, "Forecast the sum of this many.", "N")] = None


@flags
class Output:
    """Where the result goes."""

    output: Annotated[
        Path | None,
        flag(OUTPUT, "A file to write: .png, .svg, .pdf, .csv or .json.", "FILE", alias="-o"),
    ] = None
    json: Annotated[bool, flag(OUTPUT, "Print one JSON object in place of the summary.")] = False


@flags
class Extras:
    """What to find in a curve, and to show with it."""

    band: Annotated[
        list[str] | None,
        flag(
            OUTPUT,
            "Add a 95 % pointwise confidence band; or give a level such as 0.9, or simultaneous.",
            "KIND",
            consume_multiple=True,
        ),
    ] = None
    hdr: Annotated[
        float | None, flag(OUTPUT, "Find the shortest region with this mass, such as 0.9.", "MASS")
    ] = None
    modes: Annotated[bool, flag(OUTPUT, "Find the peaks.")] = False
    prominence: Annotated[
        float | None,
        flag(OUTPUT, "Find the peaks that stand out by this share of the highest.", "SHARE"),
    ] = None
    points: Annotated[
        int | None,
        flag(OUTPUT, "Write this many even points. By default they follow the shape.", "N"),
    ] = None


@flags
class View:
    """The options of every `plot`."""

    xlim: Annotated[
        Pair | None,
        signed(PICTURE, "The range to show. It never changes the estimate.", "LOW HIGH"),
    ] = None
    log: Annotated[bool, flag(PICTURE, "Put the density on a log scale, for the tails.")] = False
    log_x: Annotated[bool, flag(PICTURE, "Put the values on a log scale.")] = False


@flags
class Looks(View):
    """The options of an estimate's `plot`, and of its groups'."""

    fill: Annotated[bool, flag(PICTURE, "Shade the area.")] = False
    rug: Annotated[bool, flag(PICTURE, "Draw a tick for each value.")] = False
    cumulative: Annotated[bool, flag(PICTURE, "Draw the cdf.")] = False
    kind: Annotated[
        Literal["overlay", "ridgeline", "violin", "facets"] | None,
        flag(PICTURE, "How to lay groups out."),
    ] = None
    ridgeline: Annotated[bool, flag(PICTURE, "Short for --kind ridgeline.")] = False
    share: Annotated[
        bool, flag(PICTURE, "Make each group's area its share of the total, in place of 1.")
    ] = False


def given(*records: Any) -> dict[str, Any]:
    """The fields that the user has set, as they were typed."""
    values = {field: getattr(each, field.name) for each in records for field in fields(each)}
    return {field.name: value for field, value in values.items() if value is not field.default}


def keywords(*records: Any) -> dict[str, Any]:
    """The same, with text read as the numbers, durations and lists that it spells."""
    return {name: _read(value) for name, value in given(*records).items()}


def _read(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(None if text.lower() == "none" else _read(text) for text in value)
    if isinstance(value, list):
        return [_read(part) for text in value for part in text.split(",")]
    if not isinstance(value, str):
        return value
    if "," in value:
        return _read([value])
    if duration := re.fullmatch(rf"(\d{{1,7}}\.?\d*) ?({'|'.join(_SECONDS)})", value.lower()):
        return timedelta(seconds=float(duration[1]) * _SECONDS[duration[2]])
    try:
        return int(value) if value.isdecimal() and len(value) < 19 else float(value)
    except ValueError:
        return value


def refuse(names: Iterable[str], reason: str) -> None:
    """Refuse the first of these options, if there is any."""
    for name in names:
        raise InputError(Option(name), f" {reason}. Leave it out.")
