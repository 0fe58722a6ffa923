"""Matplotlib on plain arrays. It loads on first use, and its global settings are left alone.

Every `label`, `name` and axis title given to these functions is shown as plain text.
"""

from parzen.plot.canvas import COLORS, INK, axes, finish, literal, view
from parzen.plot.layers import band, bars, line, marks, rug, series, shade
from parzen.plot.notebook import html_table, html_text, thumbnail
from parzen.plot.plane import contours, frame, margin, tiles
from parzen.plot.ridges import palette, ridgeline, short_legend

__all__ = [
    "COLORS",
    "INK",
    "axes",
    "band",
    "bars",
    "contours",
    "finish",
    "frame",
    "html_table",
    "html_text",
    "line",
    "literal",
    "margin",
    "marks",
    "palette",
    "ridgeline",
    "rug",
    "series",
    "shade",
    "short_legend",
    "thumbnail",
    "tiles",
    "view",
]
