"""What every format gives the converter: columns, and the cells of the chosen ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from parzen._utils.threads import allowed
from parzen.data.cells.arrow import Array
from parzen.data.cells.columns import Column

Row: TypeAlias = list[str]
_Result = TypeVar("_Result")

# A workbook's formula that has no result. It counts as a number until its column is converted.
UNCALCULATED = "9e9999"


class Wanted(NamedTuple):
    """The chosen columns, by their index."""

    values: list[int]
    date: int | None
    # Gives the type to try for each column, and the decimal mark if it is known by now.
    types: Callable[[], tuple[dict[int, Array], str | None]]


class Cells(NamedTuple):
    """Some rows of the wanted columns, as text or already converted."""

    arrays: Mapping[int, Array]
    line: Callable[[int], int]  # From a row here to its number in the file.
    progress: float | None
    passed_over: tuple[int, ...] = ()
    # For rows that were taken on trust: the same again, without those that are no data.
    sifted: Callable[[], Cells] | None = None
    # "sum" or "mean", if the first row's label says that these rows sum up all those above.
    summary: str | None = None


class Grid(Protocol):
    """A file's rows and columns, in any format."""

    place: str  # What a message calls a row.
    separator: str
    columns: list[Column]

    def chunks(self, wanted: Wanted) -> Iterator[Cells]: ...


def in_threads(work: Callable[..., _Result], jobs: Iterator[Any]) -> Iterator[tuple[Any, _Result]]:
    """Yield each job's arguments with its result, in order, working a few jobs ahead."""
    first = list(islice(jobs, 2))
    if len(first) < 2 or (workers := min(allowed(), 8)) == 1:
        yield from ((job, work(*job)) for job in chain(first, jobs))
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(workers) as pool:
        started = ((job, pool.submit(work, *job)) for job in chain(first, jobs))
        ahead = deque(islice(started, workers + 1))
        while ahead:
            ahead.extend(islice(started, 1))
            job, future = ahead.popleft()
            yield job, future.result()
