"""A result that has a chart."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

from parzen.plot.chart import Chart
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.text import TextTable


Describe = Callable[[Window], Chart]  # Such as `partial(result._chart, log=True)`.


class Pictured:
    """A result describes its chart in `_chart`, which takes the options of its `plot`."""

    def _chart(self, window: Window = BLANK) -> Chart:
        raise NotImplementedError

    def _plot(self, ax: Axes | None, **options: Any) -> Axes:
        return show(lambda window: self._chart(window, **options), ax)


def show(describe: Describe, ax: Axes | None) -> Axes:
    """Draw the chart that suits what `ax` shows already. Bad options leave nothing drawn."""
    from parzen.plot import drawing

    return drawing.draw(describe(drawing.window(drawing.current(ax))), ax)


def card(chart: Chart, table: TextTable, zoom: float = 0.6) -> str:
    """A small picture beside a table, as HTML for a notebook."""
    from matplotlib.figure import Figure

    from parzen.plot import drawing

    width, height = (zoom * side for side in chart.size)
    figure, file = Figure(figsize=(width, height), layout="constrained"), io.BytesIO()
    ax = drawing.draw(chart, figure.subplots())
    if (legend := ax.get_legend()) and len(legend.texts) == 1:  # The table's title says it.
        legend.remove()
    figure.savefig(file, format="png", dpi=130)
    source = "data:image/png;base64," + b64encode(file.getvalue()).decode()
    picture = f'<img src="{source}" alt="{escape(chart.about)}" width="{75 * width:.0f}">'
    layout = "display:flex;flex-wrap:wrap;align-items:center;gap:1em"
    return f'<div style="{layout}">{picture}{table._repr_html_()}</div>'
