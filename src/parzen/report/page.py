"""Fill in the page's template with a comparison's sentences, tables and charts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import numpy as np

from parzen import __version__
from parzen._utils.text import TextTable, figure
from parzen.plot.timeline import over_time
from parzen.plot.views import padded
from parzen.report import figures
from parzen.report.numerals import typeset
from parzen.report.outlook import look_ahead
from parzen.report.svg import SIZE, Drawing

if TYPE_CHECKING:
    from parzen.analysis.compare.result import Comparison
    from parzen.data.series import Series
    from parzen.plot.chart import Chart
    from parzen.sample import Sample


def render(
    series: Series,
    sample: Sample,
    comparison: Comparison,
    source: str,
    *,
    notes: Iterable[str] = (),
    xlim: tuple[float, float] | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> bytes:
    """Write the page, as UTF-8.

    Parameters
    ----------
    series, sample, comparison
        The same values: in time order with none missing, checked with their weights, and compared.
    source : str
        Where they came from, such as a file's name.
    notes : iterable of str
        What the reader should know about how they were read.
    xlim : (float, float), optional
        The range of the histogram and the models. The default is the centre.
    progress : callable
        Gets the share of the work that is done.
    """
    # The rows of a table of counts are no history, whatever their dates.
    if series.dates is None or sample.weighting == "counts" or series.dates[0] == series.dates[-1]:
        series = series._with(dates=None)
    outlook, models = look_ahead(series, comparison), comparison._chart(xlim=xlim)
    axis, tail = models.x._replace(fixed=False), comparison._tail_chart()
    bars = figures.bars_along(axis, sample)
    charts = {
        "estimate": figures.estimate(comparison, axis, bars),
        "models": models,
        "log_models": _far_out(comparison, tail.x.log and sample.extremes[0] > 0),
        "tail": tail,
    }
    if series.dates is not None:
        charts["series"] = over_time(series.dates, series.values, series.name, label="")
    if comparison.models:
        charts["qq"] = comparison._qq_chart()
    if outlook.backtest:
        charts["backtest"] = outlook.backtest._chart()
    slider, curves = figures.slider(sample, comparison.kde, axis, bars, progress)
    page = _template().render(
        title=series.name or "Values",
        source=source,
        reading_notes=list(notes),
        comparison=comparison,
        outlook=outlook,
        charts={name: Drawing(chart) for name, chart in charts.items()} | {"slider": slider},
        curves=curves,
        step=figures.ADJUSTMENTS.index(1),
    )
    return page.encode(errors="replace")


def _far_out(comparison: Comparison, log_x: bool) -> Chart:
    """The densities on a log scale, out to both extremes."""
    span = padded((comparison.summary.lowest, comparison.summary.highest), log_x)
    chart = comparison._chart(xlim=span, log=True, log_x=log_x)
    if not (log_x and comparison.yardstick.distribution):
        return chart
    # Across decades the KDE is a spike for each large value, which would hide the other curves.
    kde = comparison.entries[0].title
    return chart._replace(marks=[mark for mark in chart.marks if mark.label != kde])


def _template() -> jinja2.Template:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    pages.filters |= {"figure": figure, "split": _split, "typeset": typeset}
    pages.globals |= {"size": SIZE, "version": __version__}
    return pages.get_template("page.html")


def _split(table: TextTable, room: int, gap: int, most: int) -> list[TextTable]:
    """Cut a table into parts, `room` digits wide, with `most` columns of figures or fewer."""
    widths = np.max([[*map(_width, row)] for row in table.rows], axis=0).clip(6) + gap

    def cut(columns: range, count: int) -> list[range]:
        # The larger parts go last, where the columns come in threes.
        ends = [k * len(columns) // count for k in range(count + 1)]
        parts = []
        for part in (columns[start:end] for start, end in pairwise(ends)):
            fits = len(part) == 1 or widths[0] + widths[part].sum() <= room
            parts += [part] if fits else cut(part, 2)
        return parts

    columns = range(1, len(table.header))
    parts = cut(columns, math.ceil(len(columns) / most))
    tables = []
    for part in parts:
        header, *rows = ([row[i] for i in (0, *part)] for row in [table.header, *table.rows])
        tables.append(TextTable(table.title, header, [row for row in rows if any(row[1:])]))
    return [table for table in tables if table.rows]


def _width(cell: str) -> float:
    """In digits, of which a narrow sign takes a half."""
    return sum(0.5 if sign in " ,.-filt" else 1 for sign in typeset(cell))
