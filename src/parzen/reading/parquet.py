"""Read the wanted columns of a Parquet file, batch by batch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from parzen.reading import arrow
from parzen.reading.arrow import Array
from parzen.reading.cells import Cells, Types
from parzen.reading.columns import Column

_BATCH_ROWS = 1 << 18


class Parquet:
    """A Parquet file, whose columns are chosen by the same rules as a CSV file's."""

    place = "Row"
    separator = ","

    def __init__(self, file: IO[bytes]) -> None:
        with _explained():
            # The buffer keeps a huge row group from being loaded whole.
            self._file = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            head = next(self._file.iter_batches(120, use_threads=False), None)
        if head is None:
            raise ValueError("The file is empty.")
        self._fields = head.schema.names
        self.columns = [
            Column(index, _names(name), _sample(_plain(head, index)))
            for index, name in enumerate(self._fields)
        ]

    def chunks(self, types: Types) -> Iterator[Cells]:
        wanted = {index: self._fields[index] for index in types()[0]}
        done = 0
        with _explained():
            for batch in self._file.iter_batches(_BATCH_ROWS, columns=list(wanted.values())):
                rows = range(done + 1, done + 1 + batch.num_rows)
                done += batch.num_rows
                arrays = {index: _plain(batch, name) for index, name in wanted.items()}
                yield Cells(arrays, rows, done / self._file.metadata.num_rows)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        raise ValueError(f"The Parquet file is cut short or damaged ({error}).") from None


def _plain(batch: Array, key: int | str) -> Array:
    """Take a column, turning the periods of pandas, which count from 1970, into dates."""
    array, field = batch.column(key), batch.field(key)
    about = (field.metadata or {}).get(b"ARROW:extension:metadata", b"")
    if isinstance(array, pa.ExtensionArray):
        array, about = array.storage, array.type.__arrow_ext_serialize__()
    if not (match := re.search(rb'"freq": "([DMQY])', about)):
        return array
    unit = match[1].decode().replace("Q", "3M")
    days = arrow.to_numpy(array, np.int64, np.iinfo(np.int64).min).view(f"M8[{unit}]")
    return arrow.from_texts(days.astype("M8[D]").astype(str).tolist())


def _names(name: str) -> tuple[str, ...]:
    """Split the "('Close', '^GSPC')" that pandas writes for two header rows."""
    match = re.fullmatch(r"\('(.*)', '(.*)'\)", name)
    return tuple(filter(None, match.groups() if match else [name]))


def _sample(array: Array) -> list[str]:
    try:
        return [text.strip() for text in arrow.as_text(array).to_pylist()]
    except pa.ArrowException:
        return [str(array.type)] * len(array)
