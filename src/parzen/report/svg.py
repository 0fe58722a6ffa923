"""A chart as SVG paths and tick positions, which the page lays out at any width.

The paths stretch with the page while the labels stay HTML text, so a phone can read them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from parzen.plot import chart
from parzen.report.scales import scale_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

SIZE = 4000  # The side of the square that the paths are drawn in.
_DASHES = {"--": (4, 2), "-.": (5, 1.5, 1, 1.5), ":": (1, 1.5)}


class Layer(NamedTuple):
    kind: str  # The mark's type, as a class in the style sheet.
    name: str  # For a script to find it by.
    css: str
    label: str
    path: str


class Drawing:
    """What the page's `figure` macro takes."""

    def __init__(self, described: chart.Chart) -> None:
        shapes = [mark for mark in described.marks if isinstance(mark, chart.Shape)]
        self.description = described.about
        self.x = scale_of(described.x, [shape.x for shape in shapes])
        self.y = scale_of(described.y, [shape.y for shape in shapes])
        self.captions = [mark.text for mark in described.marks if isinstance(mark, chart.Beyond)]
        self.layers = [
            Layer(type(m).__name__.lower(), m.style.get("gid", ""), _css(m), m.label, path)
            for m in described.marks
            if (path := self._path(m))
        ]

    def places(self, x: ArrayLike) -> NDArray[Any]:
        return np.rint(SIZE * self.x.share(x)).astype(int)

    def heights(self, y: ArrayLike) -> NDArray[Any]:
        return np.rint(SIZE * (1 - self.y.share(y))).astype(int)

    def _path(self, mark: chart.Mark) -> str | None:
        match mark:
            case chart.Line(x, y):
                return "M" + " ".join(self._points(x, y))
            case chart.Points(x, y):
                return "".join(f"M{point}h.1" for point in self._points(x, y))
            case chart.Area(x, y, base):
                floor = np.broadcast_to(base, y.shape)
                outline = self._points(x, np.where(np.isnan(y), floor, y))
                return "M" + " ".join(outline + self._points(x, floor)[::-1]) + "Z"
            case chart.Stems(x, y):
                return "".join(f"M{point}V{SIZE}" for point in self._points(x, y))
            case chart.Bars(x, y):
                bars = zip(self.places(x), self.heights(y), self.places(x[1:]), strict=False)
                return "".join(f"M{left},{SIZE}V{top}H{right}V{SIZE}" for left, top, right in bars)
            case chart.Rule(None, float(level)):
                return f"M0,{self.heights(level)}H{SIZE}"
            case chart.Rule(x):
                return f"M{self.places(x)},0V{SIZE}"
        return None

    def _points(self, x: NDArray[Any], y: NDArray[Any]) -> list[str]:
        known = ~np.isnan(y)
        pairs = zip(self.places(x[known]).tolist(), self.heights(y[known]).tolist(), strict=True)
        return [f"{across},{down}" for across, down in dict.fromkeys(pairs)]


def _css(mark: chart.Mark) -> str:
    """What the mark's style changes in the style sheet's defaults."""
    style = mark.style
    width, dashes = style.get("markersize", style.get("linewidth")), style.get("linestyle", "-")
    lengths = dashes[1] if isinstance(dashes, tuple) else _DASHES.get(dashes, ())
    rules = {
        "color": style.get("color"),
        "stroke-width": width and f"{1.15 * width:.2g}",
        "stroke-dasharray": " ".join(f"{2 * length:g}" for length in lengths),
    }
    return ";".join(f"{name}:{value}" for name, value in rules.items() if value)
