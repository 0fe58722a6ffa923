"""Show a result's chart, which its `_chart` describes, on an Axes or in a notebook."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING, Any

from parzen._utils.text import TextTable
from parzen.plot.chart import Chart
from parzen.plot.views import Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Describe = Callable[[Window], Chart]  # Such as `partial(result._chart, log=True)`.


def show(describe: Callable[..., Chart], ax: Axes | None, /, **options: Any) -> Axes:
    """Draw the chart that suits what `ax` shows already. Bad options leave nothing drawn."""
    from parzen.plot import drawing

    return drawing.draw(describe(drawing.window(drawing.current(ax)), **options), ax)


def card(chart: Chart, table: TextTable, zoom: float = 0.6) -> str:
    """A small picture beside a table, as HTML for a notebook."""
    from parzen.plot.drawing import picture

    if len({mark.label for mark in chart.marks} - {""}) == 1 and not chart.key:
        # The table's title says it.
        chart = chart._replace(marks=[replace(mark, label="") for mark in chart.marks])
    width, height = (zoom * side for side in chart.size)
    png = b64encode(picture(lambda _: chart._replace(size=(width, height)), "png")).decode()
    attributes = f'alt="{escape(chart.about)}" width="{75 * width:.0f}"'
    image = f'<img src="data:image/png;base64,{png}" {attributes}>'
    layout = "display:flex;flex-wrap:wrap;align-items:center;gap:1em"
    return f'<div style="{layout}">{image}{table._repr_html_()}</div>'
