"""What every format gives the converter: columns, and the cells of the chosen ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from parzen.data.cells.arrow import Array
from parzen.data.cells.columns import Column

# A workbook's formula that has no result. It counts as a number until its column is converted.
UNCALCULATED = "9e9999"


@dataclass(frozen=True)
class Wanted:
    """The chosen columns, by their index."""

    values: list[int]
    date: int | None
    # Gives the type to try for each column, and the decimal mark if it is known by now.
    types: Callable[[], tuple[dict[int, Array], str | None]]


@dataclass(frozen=True)
class Cells:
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


Row: TypeAlias = list[str]
