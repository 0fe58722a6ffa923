"""Values against time."""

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
    kept = extremes(values)
    x, title = kept + 1, "Observation"
    if dates is not None and np.any(dates != dates[:1]):
        x, title = dates[kept], "Date"
    label = (name or "") if label is None else label
    line = Line(x, values[kept], label=label, style={"linewidth": 0.7} | style)
    return Chart([line], Axis(title), Axis(name or "Value"), f"{name or 'Values'} over time")


def extremes(values: FloatArray) -> NDArray[np.intp]:
    """The positions that keep a long line's look: the lowest and highest of each short run."""
    if (run := values.size // COLUMNS) < 8:
        return np.arange(values.size)
    kept = [0, values.size - 1]
    for start in range(0, values.size, run):
        part = values[start : start + run]
        lowest, highest = part.argmin(), part.argmax()
        if np.isnan(part[lowest]) and not np.isnan(part).all():
            lowest, highest = np.nanargmin(part), np.nanargmax(part)
        kept += [start + int(lowest), start + int(highest)]
    return np.unique(kept)
