"""Pass arrays between Arrow and NumPy by their buffers.

PyArrow's own `array`, `scalar` and `to_numpy` import pandas wherever it is installed, which
takes longer than reading most files.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = Any


class BadCell(ValueError):
    """A cell that cannot be read. Whoever knows its line turns this into the user's message."""

    def __init__(self, cells: Array, bad: NDArray[np.bool_], problem: str) -> None:
        self.row = int(bad.argmax())
        text = cells.slice(self.row, 1).cast(pa.string())[0].as_py() or ""
        super().__init__(f"{text.strip()!r:.60} {problem}")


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


def from_bytes(data: Any, lengths: Any, valid: NDArray[np.bool_] | None = None) -> Array:
    """Cut UTF-8 `data` into strings of the given lengths."""
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    validity = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(lengths), buffers)


def to_bytes(strings: Array) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Give the bytes of strings without nulls, and the offsets at which they start and end."""
    _, offsets, data = strings.buffers()
    ends = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]], ends - ends[0]


def from_texts(texts: Sequence[str]) -> Array:
    encoded = [text.encode() for text in texts]
    return from_bytes(b"".join(encoded), list(map(len, encoded)))


def as_text(array: Array) -> Array:
    """Spell out any array, with an empty string for each null."""
    array = array if array.type == pa.string() else array.cast(pa.string())
    return compute("coalesce", array, from_texts([""])[0]) if array.null_count else array


def distinct(strings: Array) -> tuple[list[str], NDArray[np.int32]]:
    """List the different strings in order of appearance, and each row's place in that list."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32)
