"""From files to samples: held in memory while they are small enough, and streamed beyond."""

from __future__ import annotations

import glob
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen.cli import terminal
from parzen.cli.options import Input, given, refuse
from parzen.data.series import ReturnKind, Series
from parzen.data.split import Column, members, split
from parzen.reading import Options, Table, stream, stream_returns
from parzen.reading.table import concatenate
from parzen.sample import Sample, as_sample

if TYPE_CHECKING:
    from parzen.sample.sketch.sketch import Sketch

MOST_HELD = 20_000_000  # Values in memory, from which on a command streams if it can.


@dataclass(frozen=True)
class Request:
    """The files to read, and what to take from them."""

    files: list[str]
    sketches: list[str]
    source: Input
    by: str | None = None
    resolution: float | None = None

    @classmethod
    def of(
        cls, names: list[str], source: Input, by: str | None = None, resolution: float | None = None
    ) -> Request:
        """Expand the patterns, and check that every flag applies."""
        from parzen.sample.sketch.saved import is_sketch

        paths = [path for name in names for path in _matches(name)]
        sketches = [path for path in paths if path != "-" and is_sketch(path)]
        request = cls([p for p in paths if p not in sketches], sketches, source, by, resolution)
        if source.counts and (request.returns or source.weights):
            refuse(["counts"], "goes with neither --returns nor --weights")
        if sketches and (by or len(source.column or ()) > 1):
            raise ValueError("A sketch holds one column and no groups, for --by or --column.")
        if not request.files:
            flags = given(replace(source, returns=request.returns))
            refuse([*flags, *["resolution"] * (resolution is not None)], "cannot change a sketch")
        # Faults in these must not wait until a large file has been read.
        Series([], []).between(*request.span)
        return request

    @property
    def returns(self) -> ReturnKind | None:
        return None if self.source.returns == "none" else self.source.returns

    @property
    def span(self) -> tuple[str | None, str | None]:
        return self.source.start, self.source.end

    @property
    def grouped(self) -> bool:
        return self.by is not None or len(self.source.column or ()) > 1

    @property
    def label_column(self) -> str | None:
        return None if self.by == "year" else self.by

    @property
    def weight_column(self) -> str | None:
        return self.source.counts or self.source.weights


def _matches(name: str) -> list[str]:
    path = Path(name).expanduser()
    if name == "-" or path.exists() or not glob.has_magic(name):
        return [name if name == "-" else str(path)]
    # Path.glob takes no absolute pattern.
    if found := sorted(filter(lambda p: Path(p).is_file(), glob.glob(str(path), recursive=True))):  # noqa: PTH207
        return found
    raise ValueError(f"No file matches {name!r}.")


@dataclass
class Reader:
    """One pass over the files, and what it learns about them."""

    request: Request
    streaming: bool  # Whether the command can do without the rows.
    paired: bool = False  # A row counts only if no column is missing.
    unlabelled: int = 0
    like_prices: bool = False
    notes: dict[str, None] = field(default_factory=dict)

    def parts(self) -> Iterator[tuple[Hashable, Column]]:
        """Each group's values, in as many parts as it takes."""
        request, files = self.request, self.request.files
        if request.returns and len(files) > 1:
            self.notes["Returns are taken within each file."] = None
        with terminal.progress("Reading") as advance:
            for index, path in enumerate(files):

                def watched(path: str = path, done: int = index) -> Iterator[Table]:
                    for chunk in self._chunks(path):
                        share = chunk.progress
                        advance(None if share is None else (done + share) / len(files))
                        yield chunk

                try:
                    yield from self._parts_of(watched())
                except ValueError as error:
                    named = len(files) == 1 or str(error).startswith(path)
                    raise ValueError(str(error) if named else f"{path}: {error}") from None

    def _chunks(self, path: str) -> Iterator[Table]:
        request, source = self.request, self.request.source
        options: Any = {k: v for k, v in given(source).items() if k in Options.__annotations__}
        chosen: list[str | None] = [*(source.column or ())] or [None]
        wanted = chosen + [request.weight_column] * bool(request.weight_column)
        for chunk in stream(path, wanted, request.label_column, **options):
            names = chunk.names[: len(chosen)]
            if len(set(names)) < len(names):
                raise ValueError("--column names the same column twice.")
            if chunk.dates is None and (request.by == "year" or any(request.span)):
                flag = "--by year" if request.by == "year" else "--from or --to"
                advice = " ".join(chunk.notes) or "Name their column with --date-column."
                raise ValueError(f"{flag} needs dates, and none were found. {advice}")
            if list(names) != source.column:
                taken = f"Took the column{'s' * (len(names) > 1)} {', '.join(map(repr, names))}."
                self.notes[taken] = None
            self.notes |= dict.fromkeys(chunk.notes)
            yield chunk

    def _parts_of(self, chunks: Iterator[Table]) -> Iterator[tuple[Hashable, Column]]:
        request, returns = self.request, self.request.returns
        # Returns stream along one series; those of several would each need their own order.
        one_series = not request.label_column and len(request.source.column or ()) <= 1
        if not (self.streaming and (one_series or not returns)):
            yield from self._split(concatenate(chunks), returns)
            return
        head = concatenate(_while_small(chunks))
        if (following := next(chunks, None)) is None:
            yield from self._split(head, returns)
            return
        tables: Iterable[Table] = chain(_slices(head), [following], chunks)
        del head
        for table in stream_returns(tables, returns) if returns else tables:
            yield from self._split(table, None)

    def _split(self, table: Table, kind: ReturnKind | None) -> Iterator[tuple[Hashable, Column]]:
        request = self.request
        values = list(table.columns)
        weights = values.pop() if request.weight_column else None
        if request.source.returns is None and (table.dates is not None or table.notes):
            self.like_prices |= any(np.fmin.reduce(column) > 0 for column in values)
        if self.paired:
            values = list(np.where(np.isnan(values).any(axis=0), np.nan, values))
        utc = None if table.instants is table.dates else table.instants
        columns = [
            Column(name, column, table.dates, utc, weights)
            for name, column in zip(table.names, values, strict=False)
        ]
        rows, unlabelled = (None, 0) if table.labels is None else members(table.labels)
        self.unlabelled += unlabelled
        return split(columns, rows, yearly=request.by == "year", returns=kind, span=request.span)


def _while_small(chunks: Iterator[Table]) -> Iterator[Table]:
    rows = 0
    for chunk in chunks:
        yield chunk
        rows += len(chunk) * len(chunk.columns)
        if rows > MOST_HELD or rows > 2 * MOST_HELD * (chunk.progress or 1):
            return


def _slices(table: Table, size: int = 1 << 20) -> Iterator[Table]:
    return (table[start : start + size] for start in range(0, len(table), size))


@dataclass(frozen=True)
class Data:
    """Each group's values: as a column in memory, or else as a sketch."""

    reader: Reader
    columns: dict[Hashable, Column]
    sketches: dict[Hashable, Sketch]

    def samples(self) -> dict[Hashable, Sample | None]:
        counted = self.reader.request.source.counts is not None
        found = {label: column.sample(counted) for label, column in self.columns.items()}
        found |= {label: as_sample(s) if s.n else None for label, s in self.sketches.items()}
        if not any(found.values()):
            if self.reader.unlabelled and not found:
                raise ValueError("No row has a label. Give --by another column.")
            span = " from --from to --to" * any(self.reader.request.span)
            need = " Returns need at least 2 prices." * bool(self.reader.request.returns)
            raise ValueError(f"There are no values to use{span}.{need}")
        return found


def load(
    request: Request, *, streaming: bool, sketched: bool = False, paired: bool = False
) -> Data:
    """Read and pool the files. `sketched` asks for sketches however little data there is."""
    reader = Reader(request, streaming or sketched or request.resolution is not None, paired)
    sketched |= bool(request.sketches) or request.resolution is not None
    held: dict[Hashable, list[Column]] = {}
    sketches: dict[Hashable, Sketch] = {}
    if request.sketches:
        from parzen.sample.sketch.sketch import Sketch

        saved = map(Sketch.load, request.sketches)
        sketches[None] = sum(saved, Sketch(request.resolution))
    size = 0
    for label, part in reader.parts():
        held.setdefault(label, []).append(replace(part, dates=None) if reader.streaming else part)
        size += part.values.size
        if sketched or (reader.streaming and size > MOST_HELD):
            _pour(held, sketches, request)
    return Data(reader, {label: _joined(held.pop(label)) for label in list(held)}, sketches)


def _pour(
    held: dict[Hashable, list[Column]], into: dict[Hashable, Sketch], request: Request
) -> None:
    from parzen.sample.sketch.sketch import Sketch

    for label in list(held):
        sketch = (
            into[label] if label in into else into.setdefault(label, Sketch(request.resolution))
        )
        for part in map(Column.weighed, held.pop(label)):
            mass: Any = {"counts" if request.source.counts else "weights": part.weights}
            sketch.update(part.series(), nan_policy="omit", **mass)


def _joined(parts: list[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]

    def join(name: str) -> Any:
        arrays = [getattr(part, name) for part in parts]
        return None if any(array is None for array in arrays) else np.concatenate(arrays)

    return Column(
        parts[0].name, join("values"), join("dates"), None, join("weights")
    ).oldest_first()
