"""Read columns of numbers from CSV and its relatives, Excel and Parquet.

Data flows one way: `source` (bytes) → `delimited`, `workbook` or `parquet` (cells) → `cells`
(numbers and dates) → `table`. Reading a whole file is streaming it and joining the chunks.
"""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import TypedDict, Unpack

from parzen.data.series import Series
from parzen.reading import source
from parzen.reading.cells import Converter, Grid
from parzen.reading.delimited import Delimited
from parzen.reading.separators import NONE
from parzen.reading.table import Table, concatenate, stream_returns

__all__ = ["Options", "Table", "read", "read_table", "stream", "stream_returns"]

_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " ", "none": NONE}


class Options(TypedDict, total=False):
    """The keywords that settle what a file leaves open. See `read`."""

    date_column: str | int | None
    dayfirst: bool | None
    decimal: str | None
    separator: str | None
    sheet: str | int | None
    encoding: str | None


def read(
    path: str | os.PathLike[str], column: str | int | None = None, **options: Unpack[Options]
) -> Series:
    """Read one column of a file, oldest first.

    Parameters
    ----------
    path : str or path
        A local CSV or similar text file (gzipped or not), Excel workbook or Parquet file.
        ``"-"`` is standard input.
    column : str or int, optional
        A name in any letter case, a ticker from a second header row, or a position from 1.
        The default is the only numeric column, else the adjusted close, close, last or price.
    date_column : str or int, optional
        The column with the dates, or ``"none"`` to keep the file's order.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    decimal : "." or ",", optional
        The decimal mark.
    separator : str, optional
        One character, ``"tab"``, ``"space"``, or ``"none"`` for a single column.
    sheet : str or int, optional
        A workbook's sheet, by name or position from 1.
    encoding : str, optional
        For text that is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Series
        Named after the column taken. Missing cells are left out, and counted in `.dropped`.

    Raises
    ------
    ValueError
        For a bad cell, with its line and text; or for an ambiguity, with the option to give.
    """
    table = read_table(path, [column], **options)
    for note in table.notes:
        warnings.warn(note, stacklevel=2)
    return table.series()


def read_table(
    path: str | os.PathLike[str],
    columns: Sequence[str | int | None] | str | int | None = None,
    by: str | int | None = None,
    **options: Unpack[Options],
) -> Table:
    """Read several columns of a file, row by row, oldest first.

    Parameters
    ----------
    path, **options
        As in `read`.
    columns : sequence, optional
        Each as `column` in `read`. ``None`` stands for the default among those not named.
    by : str or int, optional
        A column to read as text, into `Table.labels`.
    """
    return concatenate(stream(path, columns, by, **options)).oldest_first()


def stream(
    path: str | os.PathLike[str],
    columns: Sequence[str | int | None] | str | int | None = None,
    by: str | int | None = None,
    **options: Unpack[Options],
) -> Iterator[Table]:
    """Yield what `read_table` reads in chunks, in the file's order and in bounded memory."""
    _check(options)
    wanted = (
        columns if isinstance(columns, Sequence) and not isinstance(columns, str) else [columns]
    )
    try:
        with source.opened(path) as file:
            grid = _grid(file, options)
            settings = options.get("date_column"), options.get("decimal"), options.get("dayfirst")
            yield from Converter(grid, wanted or [None], by, *settings).tables()
    except ValueError as error:
        name = "Standard input" if path == "-" else os.fspath(path)
        raise ValueError(f"{name}: {error}") from None


def _grid(file: source.Source, options: Options) -> Grid:
    decimal, separator = options.get("decimal"), options.get("separator")
    if file.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from parzen.reading.workbook import sheet_as_csv

        text = sheet_as_csv(file.whole(), options.get("sheet"), decimal)
        grid = Delimited([text], ",", decimal, lambda: 1.0)
        grid.place = "Row"
        return grid
    if options.get("sheet") is not None:
        raise ValueError("Only a workbook has sheets. Leave out sheet= (--sheet).")
    if file.head.startswith(b"PAR1") and b"\0" in file.head:
        from parzen.reading.parquet import Parquet

        return Parquet(file.whole())
    separator = separator and _SEPARATORS.get(separator.lower(), separator)
    return Delimited(
        source.blocks(file, options.get("encoding")), separator, decimal, file.progress
    )


def _check(options: Options) -> None:
    if unknown := sorted(set(options) - set(Options.__annotations__)):
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"Unknown option {unknown[0]!r}. Choose from: {known}.")
    if (decimal := options.get("decimal")) not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r:.40}.')
    if (dayfirst := options.get("dayfirst")) not in (None, True, False):
        raise TypeError(f"dayfirst must be True or False, not {dayfirst!r:.40}.")
    separator = str(options.get("separator") or ",")
    if separator.lower() not in _SEPARATORS and not re.fullmatch(r"[\t !#-/:-@\\^_`|~]", separator):
        raise ValueError(
            f'separator must be one sign, "tab", "space" or "none", not {separator!r:.40}.'
        )
    try:
        "".encode(options.get("encoding") or "ascii")
    except LookupError:
        raise ValueError(f"Unknown encoding {options['encoding']!r}. Try cp1251 or gbk.") from None
