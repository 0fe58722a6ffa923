"""Read the wanted columns of a Parquet file, or of a folder of them, batch by batch."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from parzen.data.cells import arrow
from parzen.data.cells.arrow import Array
from parzen.data.cells.columns import Column
from parzen.reading.grid import Cells, Wanted, in_threads

_BATCH_ROWS = 1 << 18


class _RowGroup(NamedTuple):
    path: Path
    whole: str | bytes
    metadata: Any  # The file's.
    place: int

    def batches(self, names: list[str] | None, rows: int) -> Iterator[dict[str, Array]]:
        """Yield some rows of the named columns at a time."""
        keys = {k: v for k, v in _partitions(self.path).items() if names is None or k in names}
        # The buffer keeps a huge row group from being loaded whole.
        options = {"metadata": self.metadata, "buffer_size": 1 << 20, "pre_buffer": False}
        with pyarrow.parquet.ParquetFile(_opened(self.whole), **options) as file:
            for batch in file.iter_batches(rows, [self.place], names, use_threads=False):
                arrays = {field.name: _cells(batch, at) for at, field in enumerate(batch.schema)}
                for name in [name for name in keys if name not in arrays]:
                    lengths = np.full(batch.num_rows, len(keys[name]))
                    arrays[name] = arrow.from_bytes(keys[name] * batch.num_rows, lengths)
                if lacking := set(names or ()) - set(arrays):
                    raise ValueError(f"{self.path.name} has no column {lacking.pop()!r}.")
                yield arrays


class Parquet:
    """Parquet files, whose columns are chosen by the same rules as a CSV file's.

    Each folder on the way to a file that is named like "year=2020" gives it a column.
    """

    place = "Row"
    separator = ","

    def __init__(self, files: Mapping[Path, str | bytes]) -> None:
        """`files` has what to open for each path: its name, or its contents."""
        self._groups, self._rows = list[_RowGroup](), 0
        with _explained():
            for path, whole in files.items():
                about = pyarrow.parquet.read_metadata(_opened(whole))
                self._groups += [
                    _RowGroup(path, whole, about, i) for i in range(about.num_row_groups)
                ]
                self._rows += about.num_rows
            heads = (b for group in self._groups for b in group.batches(None, arrow.HEAD_ROWS))
            if not (head := next(heads, None)):
                raise ValueError("The file is empty.")
        self._fields, keys = list(head), _partitions(next(iter(files)))
        self.columns = [
            Column(index, _names(name), arrow.head(arrow.plain(array)), name in keys)
            for index, (name, array) in enumerate(head.items())
        ]

    def chunks(self, wanted: Wanted) -> Iterator[Cells]:
        names = {index: self._fields[index] for index in wanted.types()[0]}

        def batches(group: _RowGroup) -> Iterable[dict[str, Array]]:
            found = group.batches(list(names.values()), _BATCH_ROWS)
            small = group.metadata.row_group(group.place).num_rows <= 8 * _BATCH_ROWS
            return list(found) if small else found  # Only a small one is read ahead.

        done = 0
        with _explained():
            for _, found in in_threads(batches, zip(self._groups)):
                for batch in found:
                    arrays = {index: batch[name] for index, name in names.items()}
                    first, done = done + 1, done + len(arrays[wanted.values[0]])
                    yield Cells(arrays, first.__add__, done / self._rows)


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
