"""Read the wanted columns of a Parquet file, or of a folder of them, batch by batch."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from parzen.data.cells import arrow
from parzen.data.cells.arrow import Array
from parzen.data.cells.columns import Column
from parzen.reading.grid import Cells, Wanted

_BATCH_ROWS = 1 << 18


class Parquet:
    """Parquet files, whose columns are chosen by the same rules as a CSV file's.

    Each folder on the way to a file that is named like "year=2020" gives it a column.
    """

    place = "Row"
    separator = ","

    def __init__(self, files: Sequence[tuple[Path, Path | IO[bytes]]]) -> None:
        """`files` has each one's path, and what to open."""
        self._files = files
        heads = (batch for file in files for batch in _batches(*file, arrow.HEAD_ROWS))
        if not (head := next(heads, None)):
            raise ValueError("The file is empty.")
        self._fields, keys = list(head[0]), _partitions(files[0][0])
        self.columns = [
            Column(index, _names(name), arrow.head(arrow.plain(array)), name in keys)
            for index, (name, array) in enumerate(head[0].items())
        ]

    def chunks(self, wanted: Wanted) -> Iterator[Cells]:
        names, done = {index: self._fields[index] for index in wanted.types()[0]}, 0
        for at, file in enumerate(self._files):
            for arrays, share in _batches(*file, _BATCH_ROWS, list(names.values())):
                if lacking := set(names.values()) - set(arrays):
                    raise ValueError(f"{file[0].name} has no column {lacking.pop()!r}.")
                cells = {index: arrays[name] for index, name in names.items()}
                yield Cells(cells, (done + 1).__add__, (at + share) / len(self._files))
                done += len(next(iter(cells.values())))


def files_in(folder: Path) -> list[Path]:
    """A data set's files, with part 2 before part 10, and without those such as _SUCCESS."""

    def in_order(path: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))

    def is_part(path: Path) -> bool:
        if not path.is_file() or any(name[0] in "._" for name in path.relative_to(folder).parts):
            return False
        with path.open("rb") as file:
            return file.read(4) == b"PAR1" or path.suffix == ".parquet"

    if found := sorted(filter(is_part, folder.rglob("*")), key=in_order):
        return found
    raise ValueError("This folder holds no Parquet files. Name the files to read.")


def _batches(
    path: Path, file: Path | IO[bytes], rows: int, names: list[str] | None = None
) -> Iterator[tuple[dict[str, Array], float]]:
    """Yield columns by name, and the share of the file that is done."""
    keys, done = _partitions(path), 0
    # The buffer keeps a huge row group from being loaded whole.
    with (
        _explained(),
        pa.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False) as opened,
    ):
        for batch in opened.iter_batches(rows, columns=names, use_threads=names is not None):
            arrays = {field.name: _cells(batch, at) for at, field in enumerate(batch.schema)}
            for name in [n for n in keys if n not in arrays and (names is None or n in names)]:
                lengths = np.full(batch.num_rows, len(keys[name]))
                arrays[name] = arrow.from_bytes(keys[name] * batch.num_rows, lengths)
            done += batch.num_rows
            yield arrays, done / opened.metadata.num_rows


def _cells(batch: Array, index: int) -> Array:
    array, about = batch.column(index), batch.field(index).metadata or {}
    if getattr(array.type, "ordered", False):  # The order of the categories is their labels'.
        return array
    return arrow.plain(array, about.get(b"ARROW:extension:metadata", b""))


def _partitions(path: Path) -> dict[str, bytes]:
    pairs = (unquote(name).split("=", 1) for name in path.parent.parts if "=" in name)
    return {key: value.replace("__HIVE_DEFAULT_PARTITION__", "").encode() for key, value in pairs}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        raise ValueError(f"The Parquet file is cut short or damaged ({error}).") from None


def _names(name: str) -> tuple[str, ...]:
    """Split the "('Close', '^GSPC')" that pandas writes for two header rows."""
    match = re.fullmatch(r"\('(.*)', '(.*)'\)", name)
    return tuple(filter(None, match.groups() if match else [name]))
