"""Pass arrays between Arrow and NumPy by their buffers.

PyArrow's own `array`, `scalar` and `to_numpy` import pandas wherever it is installed, which
takes longer than reading most files.
"""

# ruff: noqa: SIM905 - lists of words read best as text

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from parzen._utils.errors import Part

Array: TypeAlias = Any

NAT = np.iinfo(np.int64).min
HEAD_ROWS = 120  # How many cells are looked at to tell what a column holds.
_WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split()
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_UNITS = {"min": "m", "T": "m", "H": "h", "S": "s", "L": "ms", "U": "us", "N": "ns"}


class BadCell(ValueError):
    """A cell that cannot be read. Whoever knows its line turns this into the user's message."""

    def __init__(self, cells: Array, bad: NDArray[np.bool_], problem: str, *advice: Part) -> None:
        self.row, self.advice = int(bad.argmax()), advice
        self.text = (cells.slice(self.row, 1).cast(pa.string())[0].as_py() or "").strip()
        super().__init__(f"{self.text!r:.60} {problem}")


def compute(function: str, *arguments: object, **options: object) -> Array:
    """Call a function of `pyarrow.compute`, which clean files never need to import."""
    import pyarrow.compute

    return getattr(pyarrow.compute, function)(*arguments, **options)


def to_numpy(array: Array, dtype: DTypeLike, missing: Any = 0) -> NDArray[Any]:
    """View a fixed-width array as `dtype`, with `missing` for each null."""
    validity, data = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data or b"", dtype, span.stop)[span]
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[span]
    return np.where(valid, values, missing)


def from_numpy(values: NDArray[Any], valid: NDArray[np.bool_] | None = None) -> Array:
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, values.size, [_bits(valid), pa.py_buffer(values)])


def from_bytes(data: Any, lengths: Any, valid: NDArray[np.bool_] | None = None) -> Array:
    """Cut UTF-8 `data` into strings of the given lengths."""
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    buffers = [_bits(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(lengths), buffers)


def _bits(valid: NDArray[np.bool_] | None) -> Any:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def to_bytes(strings: Array) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Give the bytes of strings without nulls, and the offsets at which they start and end."""
    _, offsets, data = strings.buffers()
    ends = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]], ends - ends[0]


def from_texts(texts: Sequence[str]) -> Array:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_bytes(b"".join(encoded), list(map(len, encoded)))


def as_text(array: Array) -> Array:
    """Spell out any array, with an empty string for each null."""
    array = array if array.type == pa.string() else array.cast(pa.string())
    return compute("coalesce", array, from_texts([""])[0]) if array.null_count else array


def distinct(array: Array) -> tuple[list[Any], NDArray[np.int32]]:
    """List the different values in order of appearance, and each row's place in that list."""
    encoded = array.dictionary_encode(null_encoding="encode")
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32)


def distinct_words(words: NDArray[np.str_]) -> tuple[list[str], NDArray[np.int32]]:
    """`distinct` for NumPy's text, each cell of which takes the same number of bytes."""
    buffers = [None, pa.py_buffer(words.view(np.uint8))]
    found, codes = distinct(pa.Array.from_buffers(pa.binary(words.itemsize), words.size, buffers))
    return np.frombuffer(b"".join(found), words.dtype).tolist(), codes


def from_column(column: Any) -> Array:
    """Take a column of any library. Python objects, such as dates, are spelt out."""
    if hasattr(getattr(column, "array", None), "__arrow_array__"):
        column = pa.array(column.array)
    elif str(getattr(column, "dtype", "")).startswith("datetime64"):
        column = pa.array(column)
    elif hasattr(column, "to_arrow"):
        column = column.to_arrow()
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if (array := np.asarray(column)).dtype.kind in "iuf":
        return from_numpy(np.ascontiguousarray(array))
    return from_texts(list(map(str, array.tolist())))


def plain(array: Array, about: bytes = b"") -> Array:
    """Turn categories into their values, decimals into floats and periods into timestamps.

    `about` is what a file says of an extension type, which only pandas makes known to Arrow.
    """
    if isinstance(array, pa.ExtensionArray):
        array, about = array.storage, getattr(array.type, "__arrow_ext_serialize__", bytes)()
    if period := re.search(rb'"freq": "\d*([A-Za-z]+)-?(\w*)"', about):
        return _period_starts(array, period[1].decode(), period[2].decode().title())
    if pa.types.is_decimal(array.type):  # Through text, which rounds once.
        return array.cast(pa.string()).cast(pa.float64())
    if array.type == pa.date64():
        return array.cast(pa.timestamp("ms"))
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def _period_starts(array: Array, unit: str, last: str) -> Array:
    """Periods of pandas count from 1970, in units that end with the weekday or month `last`."""
    count = to_numpy(array, np.int64, NAT)
    valid = count != NAT
    count = np.where(valid, count, 0)
    if unit == "B":
        starts = np.busday_offset(np.datetime64(0, "D"), count)
    elif unit == "W":  # Week 1 is the first to end from Sunday, 4 January 1970, on.
        starts = (7 * count - 10 + _WEEKDAYS.index(last)).view("M8[D]")
    elif unit in ("Q", "Y", "A"):
        starts = ((3 if unit == "Q" else 12) * count - 11 + _MONTHS.index(last)).view("M8[M]")
    else:
        starts = count.view(f"M8[{_UNITS.get(unit, unit)}]")
    return from_numpy(starts.astype(np.promote_types(starts.dtype, "M8[s]")), valid)


def head(array: Array) -> list[str]:
    """The first cells, as text."""
    array = array[:HEAD_ROWS]
    if pa.types.is_duration(array.type):  # Arrow spells these as bare numbers.
        return ["0:00:00"] * len(array)
    try:
        return [text.strip() for text in as_text(array).to_pylist()]
    except pa.ArrowException:
        return [str(array.type)] * len(array)
