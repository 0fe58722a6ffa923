"""Values against time."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils.typedefs import FloatArray
from parzen.plot.chart import COLUMNS, Axis, Chart, Line


def over_time(
    dates: NDArray[Any] | None,
    values: FloatArray,
    name: str | None = None,
    label: str | None = None,
    **style: Any,
) -> Chart:
    """Values against their dates, or else their positions from 1."""
    x, title = np.arange(1, values.size + 1), "Observation"
    if dates is not None and np.any(dates != dates[:1]):
        x, title = dates, "Date"
        if np.any(dates[1:] < dates[:-1]):
            order = dates.argsort(kind="stable")
            x, values = dates[order], values[order]
    kept = extremes(x, values)
    label = (name or "") if label is None else label
    line = Line(x[kept], values[kept], label=label, style={"linewidth": 0.7} | style)
    return Chart([line], Axis(title), Axis(name or "Value"), f"{name or 'Values'} over time")


def extremes(x: NDArray[Any], y: FloatArray, columns: int = COLUMNS) -> NDArray[np.intp]:
    """The positions that keep a long line's look: the ends of y in each column of rising x."""
    if y.size <= 4 * columns:
        return np.arange(y.size)
    along = x.view(np.int64) if x.dtype.kind == "M" else x
    cuts = np.linspace(along[0], along[-1], columns).astype(along.dtype)
    kept = [0, y.size - 1]
    for start, stop in pairwise(np.unique([0, *along.searchsorted(cuts), y.size]).tolist()):
        part = y[start:stop]
        lowest, highest = part.argmin(), part.argmax()
        if np.isnan(part[lowest]) and not np.isnan(part).all():
            lowest, highest = np.nanargmin(part), np.nanargmax(part)
        kept += [start + int(lowest), start + int(highest)]
    return np.unique(kept)
