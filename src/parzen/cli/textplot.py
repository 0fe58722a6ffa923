"""Small pictures made of characters."""

import shutil
from dataclasses import replace

import numpy as np

from parzen._utils.text import figure, percent, printable
from parzen._utils.typedefs import FloatArray
from parzen.cli.terminal import can_show
from parzen.plot.chart import LOG_DEPTH, Bars, Beyond, Chart, Contours, Line, Notes, Stems, Tiles
from parzen.plot.pictured import Describe
from parzen.plot.views import Window
from parzen.report.scales import Scale, linear, scale_of

_MAP_ROWS = 20
_MOST_ATOMS = 5


def as_text(describe: Describe) -> str:
    """Draw a chart's curves and bars each in rows of its own, or its surface as a shaded map."""
    chart = describe(Window(coarse=True))
    panels = [panel for row in chart.panels for panel in row]
    titled = (f"{printable(panel.about or panel.x.title)}\n{_panel(panel)}" for panel in panels)
    return "\n\n".join(titled) or _panel(chart)


def _panel(chart: Chart) -> str:
    first = chart.marks[0]
    lines = _map(chart, first) if isinstance(first, Contours | Tiles) else _profiles(chart)
    for mark in chart.marks:
        if isinstance(mark, Beyond):
            lines.append(f"Not shown: {' '.join(mark.text.split())}")
        elif isinstance(mark, Stems):
            largest = sorted(zip(mark.shares, mark.x, strict=True), reverse=True)[:_MOST_ATOMS]
            lines.append(", ".join(f"{percent(share, 3)} at {figure(at)}" for share, at in largest))
        elif isinstance(mark, Notes):
            lines += [text.replace("↑", "Cut off:") for text in mark.texts]
    return "\n".join(line.rstrip() for line in lines)


def _profiles(chart: Chart) -> list[str]:
    curves = [mark for mark in chart.marks if isinstance(mark, Line | Bars)]
    curves = [curve for curve in curves if curve.label] or curves[:1]
    labels = [printable(curve.label)[:20] + " " if len(curves) > 1 else "" for curve in curves]
    margin, scale = max(map(len, labels)), scale_of(chart.x, [curve.x for curve in curves])
    scale = replace(scale, labels=dict(chart.x.ticks)) if chart.x.ticks else scale
    width = _width(margin)
    heights = np.array([_column_means(curve, scale, width) for curve in curves])
    ceiling = chart.y.limits[1] / width if chart.y.limits else np.inf
    heights = np.minimum(heights / (min(heights.max(), ceiling) or 1), 1)
    if chart.y.log:
        heights = _on_log_scale(heights)
    signs = " ▁▂▃▄▅▆▇█" if can_show("▁") else " __..ooo#"
    rows, lines = max(8 // len(labels), 2), []
    for label, eighths in zip(labels, np.rint(8 * rows * heights).astype(int), strict=True):
        for row in reversed(range(rows)):
            bars = "".join(signs[k] for k in (eighths - 8 * row).clip(0, 8))
            lines.append(("" if row else label).ljust(margin) + bars)
    return lines + _ruler(scale, margin, width)


def _on_log_scale(heights: FloatArray) -> FloatArray:
    return np.asarray(1 - np.log(np.maximum(heights, LOG_DEPTH)) / np.log(LOG_DEPTH))


def _column_means(curve: Line | Bars, scale: Scale, width: int) -> FloatArray:
    """Each column gets the area above it, so that no narrow peak is stepped over."""
    x, y = scale.share(curve.x), np.nan_to_num(curve.y - curve.base)
    areas = np.diff(x) * (y if isinstance(curve, Bars) else y[:-1] / 2 + y[1:] / 2)
    return np.diff(np.interp(np.linspace(0, 1, width + 1), x, np.r_[0, areas.cumsum()]))


def _map(chart: Chart, mark: Contours | Tiles) -> list[str]:
    if isinstance(mark, Tiles):
        across, up = (linear("", edges[0], edges[-1]) for edges in (mark.x, mark.y))
    else:
        across, up = linear("", *chart.x.span), linear("", *chart.y.span)
    top, bottom = (f"{figure(float(end), 3)} " for end in (up.high, up.low))
    labels = [top, *[""] * (_MAP_ROWS - 2), bottom]
    margin = max(map(len, labels))
    x, y = np.linspace(0, 1, _width(margin) + 1), np.linspace(0, 1, _MAP_ROWS + 1)
    if isinstance(mark, Tiles):
        cells = _overlaps(x, across.share(mark.x)) @ mark.values @ _overlaps(y, up.share(mark.y)).T
    else:
        points = mark.mesh.reshape(-1, 2)
        places = across.share(points[:, 0]), up.share(points[:, 1])
        cells = np.histogram2d(*places, (x, y), weights=mark.values.ravel())[0]
    heights = cells / (cells.max() or 1)
    heights = _on_log_scale(heights) if isinstance(mark, Tiles) and mark.log else np.sqrt(heights)
    shades = np.rint(9 * heights).astype(int).T[::-1]
    rows = ("".join(" .:-=+*#%@"[k] for k in row) for row in shades)
    lines = [label.rjust(margin) + row for label, row in zip(labels, rows, strict=True)]
    return lines + _ruler(across, margin, x.size - 1)


def _overlaps(cells: FloatArray, bins: FloatArray) -> FloatArray:
    """The length that each cell shares with each bin, given the edges of both."""
    return np.diff(np.clip(cells[:, None], bins[:-1], bins[1:]), axis=0)


def _ruler(scale: Scale, margin: int, width: int) -> list[str]:
    line, corner = "─┬" if can_show("┬") else "-+"
    rule, texts = [line] * width, ""
    for along, text in sorted(scale.ticks):
        place = min(int(along / 100 * width), width - 1)
        start = max(min(place - len(text) // 2, width - len(text)), 0)
        if start > len(texts) or not texts:
            rule[place], texts = corner, texts.ljust(start) + text.replace("−", "-")
    return [" " * margin + "".join(rule), " " * margin + texts]


def _width(margin: int) -> int:
    return max(min(shutil.get_terminal_size().columns - 1, 72) - margin, 30)
