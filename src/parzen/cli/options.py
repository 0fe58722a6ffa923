"""The flags that commands share."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

DATA, ESTIMATE, OUTPUT, LAYOUT = (
    Group(name, sort_key=place)
    for place, name in enumerate(["Data", "Estimate", "Output", "When a file is ambiguous"])
)


def flag(text: str, value: str | None = None, **settings: Any) -> Parameter:
    """A flag's help, and what to call its value there."""
    return Parameter(help=text, metavar=value, **settings)


Files = Annotated[
    list[str],
    Parameter(
        name="FILE",
        help="CSV (gzipped or not), Excel, JSON, Parquet (a file or a folder) or a saved sketch; "
        "- for standard input. Several files, or a quoted pattern, are pooled.",
    ),
]
By = Annotated[
    list[str] | None,
    flag(
        "One estimate for each label in this column; or, with --by year, each year.",
        "COLUMN",
        group=DATA,
    ),
]
Resolution = Annotated[
    float | None,
    flag("Work from a sketch whose cells are at most this wide.", "WIDTH", group=DATA),
]
Pair = tuple[float, float]


@Parameter(name="*", group=DATA)
@dataclass(frozen=True, kw_only=True)
class Input:
    """Which values to read."""

    column: Annotated[
        list[str] | None,
        flag(
            "A name, a ticker or a position from 1; repeat it for several. The default is the "
            "only numeric column, else the adjusted close, close, last or price.",
            "COLUMN",
            alias="-c",
        ),
    ] = None
    returns: Annotated[
        Literal["log", "simple", "none"] | None,
        flag(
            "log or simple says that the column holds prices; none, that it is ready as it is.",
            "KIND",
        ),
    ] = None
    start: Annotated[
        str | None,
        flag("The first date to use, such as 1987, 1987-10 or 1987-10-19.", "DATE", name="--from"),
    ] = None
    end: Annotated[str | None, flag("The last date to use.", "DATE", name="--to")] = None
    portfolio: Annotated[
        str | None,
        flag("The returns of these shares of several prices, as AAPL=0.6,MSFT=0.4.", "SHARES"),
    ] = None
    every: Annotated[
        Literal["week", "month"] | None,
        flag("Take returns over each week or month, in place of each row.", "PERIOD"),
    ] = None
    split: Annotated[
        str | None, flag("Make two groups: before this date, and from it on.", "DATE")
    ] = None
    weights: Annotated[str | None, flag("A column of relative weights.", "COLUMN")] = None
    counts: Annotated[
        str | None, flag("A column that says how often each value occurred.", "COLUMN")
    ] = None
    date_column: Annotated[
        str | None,
        flag(
            "The column with the dates, or none to keep the file's order.", "COLUMN", group=LAYOUT
        ),
    ] = None
    dayfirst: Annotated[
        bool | None,
        flag(
            "Whether 01/02/2024 is the first of February.", group=LAYOUT, negative="--no-dayfirst"
        ),
    ] = None
    decimal: Annotated[str | None, flag("The decimal mark: . or ,", "MARK", group=LAYOUT)] = None
    separator: Annotated[
        str | None,
        flag("One character, tab, space, or none for a single column.", "SIGN", group=LAYOUT),
    ] = None
    sheet: Annotated[
        str | None, flag("A workbook's sheet, by name or position.", "SHEET", group=LAYOUT)
    ] = None
    table: Annotated[
        str | None, flag("One of several tables, by title or position.", "TABLE", group=LAYOUT)
    ] = None
    missing: Annotated[
        list[str] | None,
        flag(
            "A cell that stands for a missing value, such as -99.99; repeat it for several.",
            "TEXT",
            group=LAYOUT,
            allow_leading_hyphen=True,
        ),
    ] = None
    encoding: Annotated[
        str | None,
        flag("For text that is not UTF-8, UTF-16 or Windows-1252.", "NAME", group=LAYOUT),
    ] = None


@Parameter(name="*", group=ESTIMATE)
@dataclass(frozen=True, kw_only=True)
class Smoothing:
    """How to smooth."""

    bw: Annotated[
        str | None,
        flag(
            "The kernel's standard deviation, or a rule: nrd0 (the default), nrd, sj, sj-dpi, "
            "ucv, bcv, isj, auto.",
            "SIZE",
        ),
    ] = None
    h: Annotated[float | None, flag("In place of --bw, the kernel's half-width.", "SIZE")] = None
    adjust: Annotated[float | None, flag("Multiplies the bandwidth.", "FACTOR")] = None
    kernel: Annotated[
        str | None,
        flag(
            "gaussian (the default), epanechnikov, triangular, rectangular, biweight, "
            "triweight, tricube, cosine, optcosine.",
            "NAME",
        ),
    ] = None
    bounds: Annotated[
        tuple[str, str] | None,
        flag(
            "Keep all the mass between these. Either may be none.",
            "LOW HIGH",
            allow_leading_hyphen=True,
        ),
    ] = None
    transform: Annotated[Literal["log", "logit"] | None, flag("Smooth on this scale.", "SCALE")] = (
        None
    )
    adaptive: Annotated[
        bool, flag("Narrow the kernel where values are dense, and widen it in the tails.")
    ] = False

    def keywords(self) -> dict[str, Any]:
        """The options for `parzen.density`."""
        if self.bw is not None and self.h is not None:
            raise ValueError("Give --bw (the kernel's standard deviation) or --h, not both.")
        options = given(self)
        if self.bw is not None:
            options["bw"] = number_or_name(self.bw)
        if self.bounds:
            ends = [None if end.lower() == "none" else number_or_name(end) for end in self.bounds]
            if any(isinstance(end, str) for end in ends):
                raise ValueError("--bounds takes two numbers, of which either may be none.")
            options["bounds"] = ends
        return options


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    """What to show."""

    output: Annotated[
        Path | None, flag("A file to write: .png, .svg, .pdf, .csv or .json.", "FILE", alias="-o")
    ] = None
    json: Annotated[bool, flag("Print one JSON object in place of the summary.")] = False
    xlim: Annotated[
        Pair | None, flag("The range to show. It never changes the estimate.", "LOW HIGH")
    ] = None
    log: Annotated[bool, flag("Draw the density on a log scale, which shows the tails.")] = False


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Extras:
    """What to add to a density."""

    band: Annotated[
        list[str] | None,
        flag(
            "Add a 95 % pointwise confidence band; or give a level such as 0.9, or simultaneous.",
            "KIND",
            consume_multiple=True,
        ),
    ] = None
    hdr: Annotated[
        float | None, flag("Find the shortest region that holds this mass, such as 0.9.", "MASS")
    ] = None
    modes: Annotated[bool, flag("Find the peaks.")] = False
    ridgeline: Annotated[bool, flag("Draw each group in a row of its own.")] = False
    share: Annotated[
        bool, flag("Make each group's area its share of the total, in place of 1.")
    ] = False
    points: Annotated[
        int | None,
        flag(
            "Write this many evenly spaced points. The default spacing follows the curve's shape.",
            "N",
        ),
    ] = None


@Parameter(name="*", group=ESTIMATE)
@dataclass(frozen=True, kw_only=True)
class Bins:
    """How to count."""

    breaks: Annotated[
        str | None,
        flag(
            "As in R: about this many bins with round edges; sturges (the default), scott or "
            "fd; or the edges, as 0,1,5.",
            "N",
            allow_leading_hyphen=True,
        ),
    ] = None
    bins: Annotated[
        str | None,
        flag(
            "As in NumPy: exactly this many bins, one of its rules, or the edges.",
            "N",
            allow_leading_hyphen=True,
        ),
    ] = None
    range: Annotated[
        Pair | None, flag("What the bins cover. Values outside still count in n.", "LOW HIGH")
    ] = None
    closed: Annotated[
        Literal["left", "right"] | None,
        flag(
            "Which of its edges a bin includes: by default left with --bins, and otherwise right.",
            "SIDE",
        ),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """The options for `parzen.histogram`."""
        if self.bins is not None and self.breaks is not None:
            raise ValueError("Give --bins (NumPy's convention) or --breaks (R's), not both.")
        options = given(self)
        for name in {"bins", "breaks"} & set(options):
            first, *others = parts = [number_or_name(part) for part in options[name].split(",")]
            if others and any(isinstance(part, str) for part in parts):
                raise ValueError(f"--{name} takes a number, a rule, or edges such as 0,1,5.")
            options[name] = parts if others else first
        return options


@Parameter(name="*", group=ESTIMATE)
@dataclass(frozen=True, kw_only=True)
class Models:
    """What to compare."""

    model: Annotated[
        list[str] | None,
        flag(
            "normal, robust-normal, t or skew-t; repeat it for several. The default is all four.",
            "NAME",
        ),
    ] = None
    level: Annotated[
        list[float] | None,
        flag(
            "A level for VaR and ES; repeat it for several. The default is 0.95 and 0.99.", "LEVEL"
        ),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """The options for `parzen.compare`."""
        return {f"{name}s": value for name, value in given(self).items()}


def given(options: Any) -> dict[str, Any]:
    """The fields that the user has set."""
    values = {field: getattr(options, field.name) for field in fields(options)}
    return {field.name: value for field, value in values.items() if value is not field.default}


def refuse(names: Any, reason: str) -> None:
    """Refuse the first of these options, if there is any."""
    for name in names:
        flag = {"start": "from", "end": "to"}.get(name, name).replace("_", "-")
        raise ValueError(f"--{flag} {reason}. Leave it out.")


def number_or_name(text: str) -> float | str:
    try:
        return int(text) if text.isdecimal() and len(text) < 19 else float(text)
    except ValueError:
        return text
