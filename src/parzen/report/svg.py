"""A chart as SVG paths and labels, which the page lays out at any width.

The paths stretch with the page while the labels stay HTML text, so a phone can read them.
"""

from __future__ import annotations

import colorsys
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from parzen._utils.text import percent
from parzen.plot import chart
from parzen.plot.timeline import extremes
from parzen.report.numerals import with_signs
from parzen.report.scales import scale_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

SIZE = 4000  # The side of the square that the paths are drawn in.
_DASHES = {"--": (4, 2), "-.": (5, 1.5, 1, 1.5), ":": (1, 1.5)}
# In pixels: a figure's least width on a phone and elsewhere, a digit, and the page's margin.
_NARROW, _WIDE, _DIGIT, _MARGIN = 268, 490, 7.5, 28


class Layer(NamedTuple):
    kind: str  # The mark's type, as a class in the style sheet.
    name: str  # For a script to find it by.
    css: str
    label: str
    path: str
    depth: float  # The highest is drawn on top.


class Drawing:
    """What the page's `figure` macro takes."""

    def __init__(self, described: chart.Chart) -> None:
        shapes = [mark for mark in described.marks if isinstance(mark, chart.Shape)]
        self.description = described.about
        self.x = scale_of(described.x, [shape.x for shape in shapes])
        self.y = scale_of(described.y, [shape.y for shape in shapes])
        marks = [self._thinned(m) if isinstance(m, chart.Line) else m for m in described.marks]
        self.x_ticks, self.y_ticks = (
            [(at, with_signs(text)) for at, text in scale.ticks] for scale in (self.x, self.y)
        )
        taken = _DIGIT * max((len(text) for _, text in self.y_ticks), default=0)
        self.narrow_ticks = _spaced(self.x_ticks, _NARROW - taken)
        self.wide_ticks = _spaced(self.x_ticks, _WIDE - taken)
        densities = shapes if self.y.low == 0 else []
        self.too_high = [s.label for s in densities if s.label and np.any(s.y > self.y.high)]
        self.beyond = [mark for mark in marks if isinstance(mark, chart.Beyond)]
        self.shares = self._shares([mark for mark in marks if isinstance(mark, chart.Stems)])
        self.layers = [self._layer(mark, path) for mark in marks if (path := self._path(mark))]
        self.tips = [*filter(None, (self._tips(m) for m in marks if isinstance(m, chart.Shape)))]

    def places(self, x: ArrayLike) -> NDArray[Any]:
        return np.rint(SIZE * self.x.share(x)).astype(int)

    def heights(self, y: ArrayLike) -> NDArray[Any]:
        return np.rint(SIZE * (1 - self.y.share(y))).astype(int)

    def _layer(self, mark: chart.Mark, path: str) -> Layer:
        kind, label = type(mark).__name__.lower(), mark.label
        if isinstance(mark, chart.Rule) and mark.x is not None and label:
            kind, label = "upright", f"{label} at {self.x.spell(np.array([mark.x]))[0]}"
        depth = mark.style.get("zorder", 1 if kind in ("area", "bars", "rule") else 2)
        return Layer(kind, mark.style.get("gid", ""), _css(mark), label, path, depth)

    def _path(self, mark: chart.Mark) -> str | None:
        match mark:
            case chart.Line(x, y):
                return "M" + " ".join(self._points(x, y))
            case chart.Points(x, y):
                kept = self._apart(x, y, 4)
                return "".join(f"M{point}h.1" for point in self._points(x[kept], y[kept]))
            case chart.Area(x, y, base):
                floor = np.broadcast_to(base, y.shape)
                outline = self._points(x, np.where(np.isnan(y), floor, y))
                return "M" + " ".join(outline + self._points(x, floor)[::-1]) + "Z"
            case chart.Stems(x, y):
                return "".join(f"M{point}V{SIZE}" for point in self._points(x, y))
            case chart.Bars(x, y):
                bars = zip(self.places(x), self.heights(y), self.places(x[1:]), strict=False)
                return "".join(f"M{left},{SIZE}V{top}H{right}V{SIZE}" for left, top, right in bars)
            case chart.Rule(None, level) if level is not None:
                return f"M0,{self.heights(level)}H{SIZE}"
            case chart.Rule(x):
                return f"M{self.places(x)},0V{SIZE}"
        return None

    def _points(self, x: NDArray[Any], y: NDArray[Any]) -> list[str]:
        known = ~np.isnan(y)
        pairs = zip(self.places(x[known]).tolist(), self.heights(y[known]).tolist(), strict=True)
        return [f"{across},{down}" for across, down in dict.fromkeys(pairs)]

    def _thinned(self, line: chart.Line) -> chart.Line:
        kept = extremes(self.x.share(line.x), line.y, SIZE // 4)  # Columns of about a pixel.
        return replace(line, x=line.x[kept], y=line.y[kept])

    def _apart(self, x: NDArray[Any], y: NDArray[Any], cell: int) -> NDArray[np.intp]:
        """The positions of the points in view, with one for each square of side `cell`."""
        places = np.array([self.places(x), self.heights(np.nan_to_num(y))])
        seen = np.flatnonzero(((places >= 0) & (places <= SIZE)).all(axis=0) & ~np.isnan(y))
        across, down = places[:, seen] // cell
        return np.sort(seen[np.unique(across * 2 * SIZE + down, return_index=True)[1]])

    def _tips(self, shape: chart.Shape) -> dict[str, Any] | None:
        """What pointing at the shape shows."""
        x, y, y_title = shape.x, shape.y, self.y.title
        match shape:
            case chart.Bars():
                texts = [*map(" to ".join, pairwise(self.x.spell(x)))], self.y.spell(y)
                x = x[:-1] / 2 + x[1:] / 2
            case chart.Stems():
                texts, y_title = (self.x.spell(x), [percent(s, 3) for s in shape.shares]), "Share"
            case chart.Line() | chart.Points():
                kept = self._apart(x, y, 1 if x.dtype.kind == "M" else 40)
                x, y = x[kept], y[kept]
                texts = self.x.spell(x), self.y.spell(y)
            case _:
                return None
        points = zip(self.places(x).tolist(), self.heights(y).tolist(), *texts, strict=True)
        return {"label": shape.label, "titles": [self.x.title, y_title], "points": list(points)}

    def _shares(self, marks: list[chart.Stems]) -> list[tuple[float, float, str]]:
        """Labels for the largest stems that have room, each after its place in percent."""
        labels: list[tuple[float, float, str]] = []
        stems = (each for mark in marks for each in zip(mark.shares, mark.x, mark.y, strict=True))
        for share, x, y in sorted(stems, reverse=True):
            left, up = round(100 * float(self.x.share(x)), 2), round(100 * float(self.y.share(y)))
            up = min(max(up, 0), 92)  # A stem may run off the chart.
            if all(abs(left - other[0]) > 25 or abs(up - other[1]) > 10 for other in labels):
                labels.append((left, up, percent(share, 3)))
        return labels


def _spaced(ticks: list[tuple[float, str]], width: float) -> list[tuple[float, str]]:
    """The most ticks, at even steps, whose labels fit side by side under a chart so wide."""

    def span(tick: tuple[float, str]) -> tuple[float, float]:
        middle, half = width * tick[0] / 100, _DIGIT * (len(tick[1]) + 1) / 2
        return middle - half, middle + half

    ticks = [tick for tick in ticks if span(tick)[0] > -2 * _MARGIN]
    ticks = [tick for tick in ticks if span(tick)[1] < width + _MARGIN]
    choices = (ticks[first::step] for step in range(1, len(ticks) + 1) for first in range(step))
    clear = (some for some in choices if all(span(a)[1] <= span(b)[0] for a, b in pairwise(some)))
    return max(clear, key=lambda some: len(some) + 1.5 * ("0" in dict(some).values()), default=[])


def _css(mark: chart.Mark) -> str:
    """What the mark's style changes in the style sheet's defaults."""
    style = mark.style
    width, dashes = style.get("markersize", style.get("linewidth")), style.get("linestyle", "-")
    lengths = dashes[1] if isinstance(dashes, tuple) else _DASHES.get(dashes, ())
    rules = {
        "--light": style.get("color"),
        "--dark": "color" in style and _on_dark(style["color"]),
        "opacity": style.get("alpha"),
        "stroke-width": width and f"{1.15 * width:.2g}",
        "stroke-dasharray": " ".join(f"{2 * length:g}" for length in lengths),
    }
    return ";".join(f"{name}:{value}" for name, value in rules.items() if value)


def _on_dark(color: str) -> str:
    """The counterpart of "#rrggbb" on a dark page: a grey is mirrored, and a hue is lightened."""
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(color[1:])))
    light = 1 - 0.78 * light if saturation < 0.2 else max(light, 0.58)
    return f"hsl({360 * hue:.0f} {min(saturation, 0.7):.0%} {light:.0%})"
