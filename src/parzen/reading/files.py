"""From a path to a series, a table, or a stream of tables."""

import os
import re
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TypeAlias, Unpack

from parzen._utils.errors import InputError, parts
from parzen.data.series import Series
from parzen.data.table import Table, concatenate
from parzen.reading import source
from parzen.reading.converter import Converter
from parzen.reading.delimited import Delimited
from parzen.reading.grid import Grid
from parzen.reading.options import Options, check, listed, refuse

PathLike: TypeAlias = str | os.PathLike[str]
Columns: TypeAlias = Sequence[str | int | None] | str | int | None
By: TypeAlias = Sequence[str | int] | str | int | None

_JSON = re.compile(
    rb'(?:(?:```|//|#).*\n)?\s*(\{\s*"|\[\s*[\[{]|\[[\s\d"n-][^\]]*(\]\s*(\[|\Z)|\Z))'
)


def read(path: PathLike, column: str | int | None = None, **options: Unpack[Options]) -> Series:
    """Read one column of a file, oldest first.

    Parameters
    ----------
    path : str or path
        A local file, gzipped or not: CSV or similar text, an Excel workbook, Parquet, JSON or
        JSON Lines. Or a folder of Parquet files, or ``"-"`` for standard input.
    column : str or int, optional
        A name in any letter case, a ticker from a second header row, or a position from 1.
        The default is the only numeric column, else the adjusted close, close, last or price.
        A column of timestamps or durations gives such values.
    **options
        The keywords below, which settle what a file leaves open.

    Other Parameters
    ----------------
    date_column : str or int, optional
        The column with the dates, or ``"none"`` to keep the file's order.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    decimal : "." or ",", optional
        The decimal mark.
    missing : str, float or a list of them, optional
        Cells that stand for a missing value, besides the usual ones: ``-99.99``, say.
    separator : str, optional
        One character, ``"tab"``, ``"space"``, or ``"none"`` for a single column.
    sheet : str or int, optional
        A workbook's sheet, by name or position from 1.
    table : str or int, optional
        One of several tables in the file, by its title, JSON key or position from 1.
    encoding : str, optional
        For text that is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Series
        Named after the column taken. Missing cells are left out, and counted in `.dropped`.
        Lines that hold a number but are no data, such as a total, are in `.passed_over`.

    Raises
    ------
    ValueError
        For a bad cell, with its line and text; or for an ambiguity, with the option to give.

    Examples
    --------
    >>> import parzen as pz
    >>> prices = pz.read("prices.csv", "Close")  # doctest: +SKIP
    """
    return _whole(stream(path, [column], **options)).series()


def read_table(
    path: PathLike, columns: Columns = None, by: By = None, **options: Unpack[Options]
) -> Table:
    """Read several columns of a file, row by row, oldest first.

    Parameters
    ----------
    path, **options
        As in `read`.
    columns : sequence, optional
        Each as `column` in `read`. ``None`` stands for the default among those not named.
    by : str, int or a sequence of them, optional
        Columns to read as text, into `Table.labels`. In a file without a column of that name,
        ``"year"`` is the year of the dates.
    """
    return _whole(stream(path, columns, by, **options))


def _whole(chunks: Iterator[Table]) -> Table:
    table = concatenate(chunks).oldest_first()
    for note in table.notes:
        if isinstance(note, Warning):
            warnings.warn(note, stacklevel=3)
    return table


def stream(
    path: PathLike, columns: Columns = None, by: By = None, **options: Unpack[Options]
) -> Generator[Table, None, None]:
    """Yield what `read_table` reads in chunks, in the file's order and in bounded memory.

    Parameters
    ----------
    path, columns, by, **options
        As in `read_table`.
    """
    check(options)
    wanted = listed(columns) or [None]
    asked = [name for name in wanted if isinstance(name, str)]
    with naming(path), _grid(path, options, asked) as grid:
        yield from Converter(grid, wanted, listed(by), options).tables()


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Start the message of an error with the file's name, unless it does."""
    name = "Standard input: " if path == "-" else f"{os.fspath(path)}: "
    try:
        yield
    except ValueError as error:
        raise InputError(name, *(part for part in parts(error) if part != name)) from None


@contextmanager
def _grid(path: PathLike, options: Options, asked: list[str]) -> Iterator[Grid]:
    """Tell the format by the first bytes. Each one's library is imported only if it is needed."""
    if path != "-" and (folder := source.local(path)).is_dir():
        from parzen.reading.parquet import Parquet, files_in

        yield Parquet({part: str(part) for part in files_in(folder)})
        return
    with source.opened(path) as file:
        if file.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from parzen.reading.workbook import sheet_as_csv

            text = sheet_as_csv(file.whole(), options)
            yield Delimited([text], options | {"separator": ","}, asked, lambda: 1.0, "Row")
            return
        refuse(options, "sheet", "a workbook")
        if file.head.startswith(b"PAR1") and b"\0" in file.head:
            from parzen.reading.parquet import Parquet

            refuse(options, "table", "a text or a workbook")
            yield Parquet({source.local(path): file.whole()})
            return
        pieces = file.text(options.get("encoding"))
        first = next(pieces, b"")
        if _JSON.match(first) and not options.get("separator"):
            from parzen.reading.documents import Json

            yield Json(chain([first], pieces), options, file.progress)
        else:
            yield Delimited(chain([first], pieces), options, asked, file.progress)
