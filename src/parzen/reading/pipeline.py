"""From files to each group's values: held in memory while they are few, and sketched beyond."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from parzen._utils.errors import InputError, InputWarning, Option
from parzen.data.dates import DateLike
from parzen.data.groups import arrange, no_labels, sample_of, weights_or_counts
from parzen.data.labels import in_order
from parzen.data.prices import Period, Steps, stream_returns
from parzen.data.series import ReturnKind, Series
from parzen.data.table import Table, all_missing, concatenate
from parzen.reading.choice import names_prices
from parzen.reading.files import By, Columns, PathLike, naming, stream
from parzen.reading.options import Options, listed
from parzen.reading.source import local

if TYPE_CHECKING:
    from parzen.sample import Sample
    from parzen.sample.sketch.sketch import Sketch

Chunks: TypeAlias = Iterator[Table]
Progress: TypeAlias = Callable[[float | None], object]

MOST_HELD = 20_000_000  # Values in memory, from which on they go into sketches if they may.


@dataclass
class Loaded:
    """Each group's values, by its label. Without groups, the one label is None.

    Attributes
    ----------
    tables : dict
        The groups that are held in memory.
    sketches : dict
        The others.
    counted : bool
        Whether the tables' weights are counts.
    unlabelled : int
        How many rows were left out for having no label.
    like_prices : bool
        Whether a column seems to hold prices, and yet no returns were taken.
    notes : list
        What the user should be told, such as the lines that were passed over.
    """

    counted: bool
    tables: dict[Hashable, Table] = field(default_factory=dict)
    sketches: dict[Hashable, Sketch] = field(default_factory=dict)
    unlabelled: int = 0
    like_prices: bool = False
    notes: list[str | InputWarning] = field(default_factory=list)

    def __getitem__(self, label: Hashable) -> Series | Sketch | Sample | None:
        """One group's values with any weights, in a form that `density` takes."""
        if label in self.sketches:
            return self.sketches[label]
        return self.series(label) if self.tables[label].weights is None else self.sample(label)

    def series(self, label: Hashable = None) -> Series:
        """The group `label`, if in memory: oldest first, without missing values or weights."""
        return self.tables[label].oldest_first().series()

    def sample(self, label: Hashable, column: int = 0) -> Sample | None:
        """One `column`, from 0, of the group `label`, if in memory, with its weights."""
        table = self.tables[label]
        return sample_of(table.series(column, keep_missing=True), table.weights, self.counted)

    def samples(self) -> dict[Hashable, Sample | None]:
        """Each group's values with their weights, or None if it has none."""
        from parzen.sample import as_sample

        found = {label: self.sample(label) for label in self.tables}
        return found | {label: as_sample(s) if s.n else None for label, s in self.sketches.items()}


def load(
    paths: PathLike | Sequence[PathLike],
    columns: Columns = None,
    *,
    by: By = None,
    split: DateLike | None = None,
    returns: ReturnKind | None = None,
    every: Period | None = None,
    portfolio: Mapping[str, float] | None = None,
    start: DateLike | None = None,
    end: DateLike | None = None,
    weights: str | int | None = None,
    counts: str | int | None = None,
    joint: bool = False,
    sketch: bool | None = None,
    resolution: float | None = None,
    progress: Progress = lambda share: None,
    **options: Unpack[Options],
) -> Loaded:
    """Read and pool files of any size, as the commands do.

    Parameters
    ----------
    paths : path or sequence of paths
        Files as in `read`, saved sketches, or patterns such as ``"prices/*.csv"``.
    columns, by, **options
        As in `read_table`. Each column, and each label, makes a group.
    split : date, optional
        Make one group of the rows before this date, and one of the rest.
    returns : "log" or "simple", optional
        The values are prices. Returns are taken within each file and label, but across years.
    every, portfolio
        As in `log_returns`.
    start, end : date, optional
        As in `Series.between`. The first return starts from the price before `start`.
    weights, counts : str or int, optional
        The column that has them.
    joint : bool
        Keep the columns side by side, in the rows that have them all.
    sketch : bool, optional
        Whether to keep sketches in place of rows. The default is to, from 20 million values on.
    resolution : float, optional
        As in `Sketch`. It implies sketches.
    progress : callable, optional
        Called with the share that has been read, or with None where that is not known.

    Returns
    -------
    Loaded

    Examples
    --------
    >>> import parzen as pz
    >>> from parzen.reading import load
    >>> kde = pz.density(load("ticks/*.csv.gz", returns="log")[None])  # doctest: +SKIP
    """
    steps = Steps(returns, every, portfolio, start, end, split)
    mass, asked = weights_or_counts(weights, counts, steps), listed(columns)
    if steps.portfolio and asked:
        advice = "Leave out ", Option("column"), "."
        raise InputError(Option("portfolio"), " names its columns. ", *advice)
    asked = list(steps.portfolio or asked)
    files, saved = find_files(paths)
    several = len(asked) > 1 and not (joint or steps.portfolio)
    if saved and (by is not None or split is not None or len(asked) > 1):
        raise ValueError("A sketch holds one column and no groups.")
    if not files and (steps != Steps() or asked or mass is not None):
        raise ValueError("A saved sketch has no columns, dates or prices to choose from.")
    if saved or resolution is not None:
        sketch = True
    elif joint:
        sketch = False
    pool = _Pool(Loaded(counts is not None), sketch, resolution, saved)
    if returns and len(files) > 1:
        pool.note("Returns are taken within each file.")

    for done, path in enumerate(files):
        wanted = [*(asked or [None]), *listed(mass)]
        with naming(path), closing(stream(path, wanted, by, **options)) as read:
            chunks = pool.noted(_with_progress(read, progress, done, len(files)), path, asked, mass)
            for table, rest in _batches(chunks, steps, sketch):
                pool.add(table, rest, joint, several)
    return pool.finished(steps)


def find_files(paths: PathLike | Sequence[PathLike]) -> tuple[list[str], list[str]]:
    """Expand the patterns, and tell the files of rows from the saved sketches."""
    from parzen.sample.sketch.saved import is_sketch

    found = []
    for name in map(os.fspath, listed(paths)):
        path = name if name == "-" else str(local(name))
        if not glob.has_magic(name) or os.path.lexists(path):
            found.append(path)
        # Path.glob takes no absolute pattern.
        elif matches := sorted(filter(os.path.isfile, glob.glob(path, recursive=True))):  # noqa: PTH207
            found += matches
        else:
            raise ValueError(f"No file matches {name!r}.")
    saved = [path for path in found if path != "-" and is_sketch(path)]
    return [path for path in found if path not in saved], saved


def _with_progress(chunks: Chunks, progress: Progress, done: int, files: int) -> Chunks:
    for chunk in chunks:
        progress(None if chunk.progress is None else (done + chunk.progress) / files)
        yield chunk


def _like_prices(table: Table) -> bool:
    """Tell positive values, one for each date, that have the name or the walk of a price."""
    prices = table[: 1 << 16]
    prices = prices[~np.isnan(prices.columns[0])]
    x, times = prices.columns[0], prices.instants
    if times is None or x.dtype.kind != "f" or x.size < 2 or x.min() <= 0:
        return False
    if (times[1:] == times[:-1]).any():
        return False
    # The ratio of these two is about 2 for independent values, and 6 / n for a random walk.
    step, spread = np.mean(np.diff(np.log(x)) ** 2), np.var(np.log(x))
    return names_prices(prices.names[0] or "") or bool(step < min(1, 80 / x.size) * spread)


def _batches(chunks: Chunks, steps: Steps, sketch: bool | None) -> Iterator[tuple[Table, Steps]]:
    """Yield the whole file if it is small or must be, else its parts; and the steps left."""
    head = concatenate(chunks if sketch is False else _while_small(chunks, steps))
    if (following := next(chunks, None)) is None:
        yield head, steps
        return
    # In slices, so that the steps' copies stay small, and the head is freed after its last.
    slices = [head[start : start + (1 << 20)] for start in range(0, len(head), 1 << 20)]
    tables: Iterable[Table] = chain(iter(slices), [following], chunks)
    del head, slices
    for table in stream_returns(tables, steps.returns) if steps.returns else tables:
        yield table, replace(steps, returns=None)


def _while_small(chunks: Chunks, steps: Steps) -> Chunks:
    values = 0
    for chunk in chunks:
        yield chunk
        values += len(chunk) * len(chunk.columns)
        # Large already; or, to judge by the share read so far, sure to become so.
        large = values > MOST_HELD or values > 2 * MOST_HELD * (chunk.progress or 1)
        # Returns stream along one series; those of several would each need their own order.
        one = len(chunk.columns) == 1 and all(key.periods for key in chunk.keys)
        if large and (not steps.returns or (one and not (steps.every or steps.portfolio))):
            return


def _pooled(parts: list[Table]) -> Table:
    if len({tuple(column.dtype.kind for column in part.columns) for part in parts}) > 1:
        raise ValueError("The files must all hold numbers, all timestamps or all durations.")
    if parts[1:] and any(part.dates is None for part in parts):
        parts = [replace(part, dates=None, instants=None) for part in parts]
    return replace(concatenate(parts), names=parts[0].names) if parts[1:] else parts[0]


def _passed_over(path: str, lines: list[int]) -> str:
    if len(lines) == 1:
        return f"Passed over 1 line of {path} that holds a number but is no data: line {lines[0]}."
    shown = ", ".join(map(str, sorted(lines)[:20])) + " and others" * (len(lines) > 20)
    what = f"{len(lines):,} lines of {path} that hold numbers but are no data"
    return f"Passed over {what}: lines {shown}."


class _Pool:
    """Gathers the parts of each group, and moves them into sketches when it should."""

    def __init__(
        self, loaded: Loaded, sketch: bool | None, resolution: float | None, saved: list[str]
    ) -> None:
        self.loaded, self._sketch, self._resolution = loaded, sketch, resolution
        self._parts: dict[Hashable, list[Table]] = {}
        self._size = self._batches = 0
        self._judged = 0  # How many parts were looked at for being prices.
        if saved:
            empty = self._new_sketch()
            loaded.sketches[None] = sum(map(empty.load, saved), empty)

    def _new_sketch(self) -> Sketch:
        from parzen.sample.sketch.sketch import Sketch

        return Sketch(self._resolution)

    def note(self, note: str | InputWarning) -> None:
        if str(note) not in map(str, self.loaded.notes):
            self.loaded.notes.append(note)

    def noted(self, chunks: Chunks, path: str, asked: object, mass: object) -> Chunks:
        """Set any column of weights apart, and note what the user should know of a file."""
        lines: list[int] = []
        for chunk in chunks:
            if mass is not None:
                *columns, weights = chunk.columns
                if weights.dtype.kind != "f":
                    raise ValueError(f"The column {chunk.names[-1]!r} must hold numbers.")
                chunk = replace(chunk, names=chunk.names[:-1], columns=columns, weights=weights)
            if len(set(chunk.names)) < len(chunk.names):
                raise InputError(Option("column"), " names the same column twice.")
            if list(names := chunk.names) != asked:
                self.note(f"Took the column{'s' * (len(names) > 1)} {', '.join(map(repr, names))}.")
            for note in chunk.notes:
                self.note(note)
            lines += chunk.passed_over
            yield replace(chunk, passed_over=())
        if lines:
            self.note(_passed_over(path, lines))

    def add(self, table: Table, steps: Steps, joint: bool, several: bool) -> None:
        table, labels, offsets, unlabelled = arrange(table, steps, joint)
        self.loaded.unlabelled += unlabelled
        self._batches += 1
        self._size += len(table) * len(table.columns)
        for part in [table] if joint else map(table.column, range(len(table.columns))):
            for group, rows in zip(labels, pairwise(offsets), strict=True):
                name = part.names[0]
                label = group if not several else name if group is None else (name, group)
                self._parts.setdefault(label, []).append(values := part[slice(*rows)])
                if not table.kind and self._judged < 20:
                    self.loaded.like_prices |= _like_prices(values)
                    self._judged += 1
        numbers = table.columns[0].dtype.kind == "f"  # A sketch takes no timestamps.
        if self._sketch or (self._sketch is None and numbers and self._size > MOST_HELD):
            self._pour()

    def _pour(self) -> None:
        sketches = self.loaded.sketches
        for label in list(self._parts):
            if label not in sketches:
                sketches[label] = self._new_sketch()
            for part in self._parts.pop(label):
                mass: Any = {"counts" if self.loaded.counted else "weights": part.weights}
                sketches[label].update(part.series(keep_missing=True), nan_policy="omit", **mass)

    def finished(self, steps: Steps) -> Loaded:
        loaded = self.loaded
        # Labels come in order from one batch, but a later one may bring earlier years.
        ordered = in_order if self._batches > 1 else list
        loaded.sketches = {label: loaded.sketches[label] for label in ordered(loaded.sketches)}
        loaded.tables = {label: _pooled(self._parts.pop(label)) for label in ordered(self._parts)}
        held = any(not all_missing(table.columns[0]) for table in loaded.tables.values())
        if held or any(sketch.n for sketch in loaded.sketches.values()):
            return loaded
        if loaded.unlabelled and not loaded.tables:
            raise no_labels()
        span = (
            (" from ", Option("start"), " to ", Option("end")) if steps.start or steps.end else ()
        )
        need = " Returns need at least 2 prices." if steps.returns else ""
        raise InputError("There are no values to use", *span, f".{need}")
