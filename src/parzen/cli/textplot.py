"""Small pictures made of characters."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from parzen.cli.terminal import can_show, printable

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.distribution.contract import Distribution

_LOG_DEPTH = 1e-5


def densities(
    estimates: Mapping[str, Distribution],
    view: tuple[float, float],
    log: bool = False,
    areas: list[float] | None = None,
    known: tuple[float, float] = (-np.inf, np.inf),
) -> str:
    """Each estimate's mass in each column of text, on one scale. Beyond `known` it is 0."""
    labels = [printable(label)[:20] for label in estimates]
    margin = max(map(len, labels)) + 1 if any(labels) else 0
    edges = np.linspace(*view, _width(margin) + 1).clip(*known)
    masses = np.array([np.diff(estimate.cdf(edges)) for estimate in estimates.values()])
    masses *= np.array(areas or [1.0])[:, None]
    heights = masses / (masses.max() or 1)
    if log:
        heights = 1 - np.log(np.maximum(heights, _LOG_DEPTH)) / np.log(_LOG_DEPTH)
    signs = " ▁▂▃▄▅▆▇█" if can_show("▁") else " __..ooo#"
    rows, lines = max(8 // len(labels), 2), []
    for label, eighths in zip(labels, np.rint(8 * rows * heights).astype(int), strict=True):
        for row in reversed(range(rows)):
            bars = "".join(signs[k] for k in (eighths - 8 * row).clip(0, 8))
            lines.append((("" if row else label).ljust(margin) + bars).rstrip())
    return "\n".join([*lines, *(" " * margin + line for line in _axis(view, edges.size - 1))])


def surface(x: FloatArray, y: FloatArray, values: FloatArray) -> str:
    """A shaded map of `values[i, j]` at `(x[i], y[j])`."""
    signs = " .:-=+*#%@"
    labels = [f"{y[-1]:.3g} ", *[""] * (y.size - 2), f"{y[0]:.3g} "]
    margin, width = max(map(len, labels)), max(x.size, 60)
    shades = np.rint(9 * np.sqrt(values / (values.max() or 1))).astype(int)
    shades = shades[np.arange(width) * x.size // width].T[::-1]
    lines = [
        (label.rjust(margin) + "".join(signs[k] for k in row)).rstrip()
        for label, row in zip(labels, shades, strict=False)
    ]
    return "\n".join([*lines, *(" " * margin + line for line in _axis((x[0], x[-1]), width))])


def _width(margin: int) -> int:
    return max(min(shutil.get_terminal_size().columns - 1, 72) - margin, 30)


def _axis(view: tuple[float, float], width: int) -> list[str]:
    from parzen.report.chart import linear

    line, corner = "─┬" if can_show("┬") else "-+"
    rule, texts = [line] * width, ""
    for percent, text in linear("", *view).ticks:
        place = min(int(percent / 100 * width), width - 1)
        start = max(min(place - len(text) // 2, width - len(text)), 0)
        if start > len(texts) or not texts:
            rule[place], texts = corner, texts.ljust(start) + text.replace("−", "-")
    return ["".join(rule), texts]
