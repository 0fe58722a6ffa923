"""A chart as data: two axes and a list of marks. Every text in it is plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from parzen._utils.typedefs import FloatArray

if TYPE_CHECKING:
    from matplotlib.typing import ColorType, LineStyleType

Span = tuple[float, float]

# Okabe and Ito's colours, which stay distinct under colour blindness, then two of Paul Tol's.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
INK, GREY = "#222222", "#7A8896"

# A log axis ends this far below the peak, or a normal's tail would take it down to 1e-300.
LOG_DEPTH = 1e-5
COLUMNS = 4096  # More than a screen or a page has dots across.

_ALIASES = {"c": "color", "ls": "linestyle", "lw": "linewidth", "ms": "markersize"}


class Finish(TypedDict, total=False):
    """The part of a style that all groups have in common."""

    ls: LineStyleType
    linewidth: float
    lw: float
    alpha: float
    zorder: float
    marker: str
    markersize: float
    edgecolor: ColorType
    facecolor: ColorType
    hatch: str


class Style(Finish, total=False):
    """Colours and line styles, as Matplotlib spells them."""

    color: ColorType | None
    linestyle: LineStyleType


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """Something drawn. One with a label joins the legend.

    The marks of a chart that name no colour share one: the next that the canvas has free.
    """

    label: str = ""
    style: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = {_ALIASES.get(k, k): value for k, value in self.style.items() if value is not None}
        object.__setattr__(self, "style", given)

    def in_color_of(self, other: Mark) -> Self:
        """This mark, in the colour of `other` unless it has its own."""
        return replace(self, style={"color": other.style.get("color"), **self.style})

    def scaled(self, factor: float | FloatArray, row: float = 0) -> Self:
        """This mark with its heights, if it has any, multiplied by `factor` and raised by `row`."""
        return self


@dataclass(frozen=True, eq=False)
class Shape(Mark):
    """A mark that reaches from `base` to the heights `y`. `x` holds numbers or datetime64."""

    x: NDArray[Any]
    y: NDArray[Any]
    base: float | FloatArray = 0.0

    def scaled(self, factor: float | FloatArray, row: float = 0) -> Self:
        return replace(self, y=row + factor * self.y, base=row + factor * self.base)


class Line(Shape):
    """Straight joins between the points. NaN leaves a gap."""


class Area(Shape):
    """The space between `base` and `y`, lightly filled. NaN leaves a gap."""


@dataclass(frozen=True, eq=False)
class Bars(Shape):
    """A histogram: `x` holds the edges, one more than there are heights."""

    divided: bool = True  # With a line between neighbours.

    def outline(self) -> Line:
        style = {"linewidth": 1.4, **self.style}
        return Line(self.x.repeat(2), np.r_[0, self.y.repeat(2), 0], label=self.label, style=style)


class Points(Shape):
    """A dot at each point."""


@dataclass(frozen=True, eq=False)
class Stems(Shape):
    """Point masses: an upright line with a dot on top for each, and its share in words."""

    shares: FloatArray = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False)
class Notes(Shape):
    """A few words beside each point."""

    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Rug(Mark):
    """A tick for each value, along the foot of the chart."""

    x: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A thin line right across the chart: upright at `x`, or else level at `y`."""

    x: Any = None
    y: float | None = None


@dataclass(frozen=True, eq=False)
class Beyond(Mark):
    """Words at an edge, about the data that lies past it."""

    side: Literal["left", "right", "bottom", "top"]
    text: str  # Two lines: how many, and where.
    furthest: float


@dataclass(frozen=True, eq=False)
class Contours(Mark):
    """Lines at the rising `levels` of a surface, which has `values` at a mesh of (x, y) points."""

    mesh: FloatArray
    values: FloatArray
    levels: FloatArray
    fill: bool = True


@dataclass(frozen=True, eq=False)
class Tiles(Mark):
    """A grid of bins with these edges, each coloured by `values[i, j]` unless that is 0."""

    x: FloatArray
    y: FloatArray
    values: FloatArray
    log: bool = False
    colorbar: bool = True


@dataclass(frozen=True, eq=False)
class Margin(Mark):
    """A curve in a strip of its own, along the top (axis 0) or the right (axis 1)."""

    axis: int
    at: FloatArray
    heights: FloatArray


class Axis(NamedTuple):
    """One direction of a chart.

    It shows dates if the marks hold datetime64. Its limits are then days since 1970.
    """

    title: str = ""
    limits: Span | None = None  # The default holds every mark.
    fixed: bool = False  # The caller chose the limits, so later charts do not widen them.
    log: bool = False
    per_decade: bool = False  # Densities along this log axis are those of log₁₀ x.
    from_zero: bool = False  # Heights: it starts at 0, or on a log scale LOG_DEPTH below the peak.
    ticks: Mapping[float, str] | None = None  # On the y axis, they name the rows of the marks.
    zone: tzinfo | None = None  # To show dates in.

    @property
    def span(self) -> Span:
        """The limits of an axis that has them."""
        assert self.limits
        return self.limits


class Chart(NamedTuple):
    """Marks between two axes. `about` describes it to a reader who cannot see it."""

    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    about: str = ""
    size: Span = (8, 4.5)  # In inches, when it has a figure to itself.
    panels: Sequence[Sequence[Chart]] = ()  # Rows of charts, titled by `about`, in place of marks.
    linked: bool = False  # The panels share their scales.
    key: str = ""  # The legend's title.


def palette(count: int) -> list[str]:
    """Distinct colours for a few groups, and an ordered scale for more."""
    if count <= len(COLORS):
        return list(COLORS[:count])
    from matplotlib import colormaps, colors

    return [colors.to_hex(colormaps["viridis"](share)) for share in np.linspace(0, 0.9, count)]
