"""Matplotlib on plain arrays. It loads on first use, and its global settings are left alone.

Every `label`, `name` and axis title given to these functions is shown as plain text.
"""

from parzen.plot.canvas import COLORS, INK, axes, finish, literal, view
from parzen.plot.layers import band, bars, line, marks, rug, series, shade
from parzen.plot.notebook import html_table, html_text, thumbnail

__all__ = [
    "COLORS",
    "INK",
    "axes",
    "band",
    "bars",
    "finish",
    "html_table",
    "html_text",
    "line",
    "literal",
    "marks",
    "rug",
    "series",
    "shade",
    "thumbnail",
    "view",
]
