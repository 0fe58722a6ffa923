"""Read the wanted columns of a Parquet file, or of a folder of them, batch by batch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from parzen.data.cells import arrow
from parzen.data.cells.arrow import Array
from parzen.data.cells.columns import Column
from parzen.reading.grid import Cells, Wanted, in_threads

_BATCH_ROWS = 1 << 18


class Parquet:
    """Parquet files, whose columns are chosen by the same rules as a CSV file's.

    Each folder on the way to a file that is named like "year=2020" gives it a column.
    """

    place = "Row"
    separator = ","

    def __init__(self, files: Mapping[Path, str | bytes]) -> None:
        """`files` has what to open for each path: its name, or its contents."""
        self._files = files
        heads = (batch for part in self._parts() for batch in part(None, arrow.HEAD_ROWS))
        with _explained():
            if not (head := next(heads, None)):
                raise ValueError("The file is empty.")
        self._fields, keys = list(head), _partitions(next(iter(files)))
        self.columns = [
            Column(index, _names(name), arrow.head(arrow.plain(array)), name in keys)
            for index, (name, array) in enumerate(head.items())
        ]

    def _parts(self) -> Iterator[_RowGroup]:
        for at, (path, whole) in enumerate(self._files.items()):
            about, done = pyarrow.parquet.read_metadata(_opened(whole)), 0
            for index in range(about.num_row_groups):
                done += (rows := about.row_group(index).num_rows)
                progress = (at + done / max(about.num_rows, 1)) / len(self._files)
                yield _RowGroup(path, whole, about, index, rows, progress)

    def chunks(self, wanted: Wanted) -> Iterator[Cells]:
        names = {index: self._fields[index] for index in wanted.types()[0]}

        def batches(part: _RowGroup) -> Iterable[dict[str, Array]]:
            found = part(list(names.values()), _BATCH_ROWS)
            return list(found) if part.rows <= 8 * _BATCH_ROWS else found  # Ahead, if it is small.

        done, before = 0, 0.0
        with _explained():
            for (part,), found in in_threads(batches, zip(self._parts())):
                start = done
                for arrays in found:
                    if lacking := set(names.values()) - set(arrays):
                        raise ValueError(f"{part.path.name} has no column {lacking.pop()!r}.")
                    first, done = done + 1, done + len(next(iter(arrays.values())))
                    progress = before + (part.progress - before) * (done - start) / part.rows
                    yield Cells({i: arrays[n] for i, n in names.items()}, first.__add__, progress)
                before = part.progress


@dataclass(frozen=True)
class _RowGroup:
    path: Path
    whole: str | bytes
    metadata: Any
    index: int
    rows: int
    progress: float  # At its end.

    def __call__(self, names: list[str] | None, rows: int) -> Iterator[dict[str, Array]]:
        """Yield some rows of the named columns at a time."""
        keys = {k: v for k, v in _partitions(self.path).items() if names is None or k in names}
        # The buffer keeps a huge row group from being loaded whole.
        options = {"metadata": self.metadata, "buffer_size": 1 << 20, "pre_buffer": False}
        with pyarrow.parquet.ParquetFile(_opened(self.whole), **options) as file:
            for batch in file.iter_batches(rows, [self.index], names, use_threads=False):
                arrays = {field.name: _cells(batch, at) for at, field in enumerate(batch.schema)}
                for name in [name for name in keys if name not in arrays]:
                    lengths = np.full(batch.num_rows, len(keys[name]))
                    arrays[name] = arrow.from_bytes(keys[name] * batch.num_rows, lengths)
                yield arrays


def _opened(whole: str | bytes) -> Any:
    # Given a mere name, Arrow would take one such as "s3://x" for an address.
    return pa.OSFile(whole) if isinstance(whole, str) else pa.BufferReader(whole)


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
