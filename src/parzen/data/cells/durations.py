"""Read a column of spans such as "2 days 01:30:00". A time of day is the span since midnight."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parzen.data.cells import arrow, spelling
from parzen.data.cells.arrow import NAT, Array, BadCell, compute
from parzen.data.cells.numbers import NumberReader, is_missing


class DurationReader:
    type = pa.string()
    ambiguity = None

    def __call__(self, cells: Array) -> NDArray[np.timedelta64]:
        if pa.types.is_duration(cells.type):
            return arrow.to_numpy(cells, np.int64, NAT).view(f"m8[{cells.type.unit}]")
        cells = compute("utf8_trim_whitespace", arrow.as_text(cells))
        fields = compute("extract_regex", cells, spelling.DURATION)
        days, sign, hour, minute, second, half = map(arrow.as_text, fields.flatten())
        day, hours, minutes, seconds = map(NumberReader("."), (days, hour, minute, second))
        empty = np.isnan(day) & np.isnan(hours)
        texts, codes = arrow.distinct(cells.take(arrow.from_numpy(np.flatnonzero(empty))))
        if not all(map(is_missing, texts)):
            empty[empty] = ~np.array(list(map(is_missing, texts)))[codes]
            raise BadCell(cells, empty, "is not a span of time. Write it as in 1:30:00.")
        hours = np.where(_among(half, "AaPp"), hours % 12 + 12 * _among(half, "Pp"), hours)
        clock = np.nan_to_num(3600 * hours + 60 * minutes) + np.nan_to_num(seconds)
        span = 86400 * np.nan_to_num(day) + np.where(_among(sign, "-"), -clock, clock)
        return np.where(empty, np.nan, np.round(span * 1e6)).astype("m8[us]")


def _among(cells: Array, signs: str) -> NDArray[np.bool_]:
    texts, codes = arrow.distinct(cells)
    return np.isin(texts, list(signs))[codes]
