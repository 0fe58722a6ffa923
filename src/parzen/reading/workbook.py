"""Write a sheet of a workbook as CSV, so that one reader finds the table in both."""

import csv
import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from parzen.data.cells.numbers import marks
from parzen.reading.grid import UNCALCULATED
from parzen.reading.options import Options, choose

# A cell's column, row, attributes and stored result, if it has a formula.
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>/]*)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]*)</v>)?')


def sheet_as_csv(whole: str | bytes, options: Options) -> bytes:
    """Each row of the sheet becomes the line of the same number."""
    file = io.BytesIO(Path(whole).read_bytes() if isinstance(whole, str) else whole)
    try:
        book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if (wanted := options.get("sheet")) is not None:
            names = [book.sheet_names[choose(book.sheet_names, wanted, "sheet")]]
        sheets = {name: _rows(book, name, file) for name in names}
    except CalamineError as error:
        raise ValueError(
            f"This is not a workbook that can be read ({error}). If it is a zip archive, unpack it."
        ) from None
    if tables := [name for name, rows in sheets.items() if sum(map(_has_number, rows[:500])) > 1]:
        rows = sheets[tables[choose(tables, None, "sheet")]]
    else:
        rows = max(sheets.values(), key=len, default=[])
    # Numbers take the mark of those typed as text, so that a column has only one.
    typed = {marks(cell) for row in rows[:500] for cell in row if isinstance(cell, str)}
    mark = options.get("decimal") or ("," if "," in typed and "." not in typed else ".")
    text = io.StringIO()
    csv.writer(text).writerows([_spell(cell, mark) for cell in row] for row in rows)
    return text.getvalue().encode()


def _rows(book: Any, name: str, file: IO[bytes]) -> list[list[Any]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # As in OpenDocument files.
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if places := _uncalculated(file, name):
        height, width = (max(each) + 1 for each in zip(*places, strict=True))
        width = max(width, len(rows[0]) if rows else 0)
        rows = [row + [""] * (width - len(row)) for row in rows + [[]] * (height - len(rows))]
        for row, column in places:
            rows[row][column] = UNCALCULATED
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]):
            _unmerge(rows[top : bottom + 1], left, right + 1)
    return rows


def _unmerge(rows: list[list[Any]], left: int, right: int) -> None:
    """Give a merged label to each row or column that it covers. A title or a value stays one."""
    label = rows[0][left]
    for row in rows:
        if isinstance(label, str) and (left or any(cell != "" for cell in rows[0][right:])):
            row[left:right] = [label] * len(row[left:right])
        elif any(cell != "" for cell in row[right:]) or not isinstance(label, str | float):
            row[left] = label


def _uncalculated(file: IO[bytes], name: str) -> list[tuple[int, int]]:
    """The row and column of each formula that a program wrote and no spreadsheet has opened.

    Such programs store no result, or else 0 for all with a request to calculate on opening.
    Calamine does not tell formulas from values.
    """
    with (
        suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError),
        zipfile.ZipFile(file) as zipped,
    ):
        book, links = (zipped.read(f"xl/{n}") for n in ("workbook.xml", "_rels/workbook.xml.rels"))
        sheets = {
            s.get("name"): s.attrib for s in ElementTree.fromstring(book).iterfind("*/{*}sheet")
        }
        (link,) = (value for key, value in sheets[name].items() if key.endswith("}id"))
        target = {r.get("Id"): r.attrib["Target"] for r in ElementTree.fromstring(links)}[link]
        found = _FORMULA.findall(zipped.read(target[1:] if target[0] == "/" else f"xl/{target}"))
        zeros = b"fullCalcOnLoad" in book and all(result == b"0" for *_, result in found)
        return [
            (int(row) - 1, sum((sign - 64) * 26**at for at, sign in enumerate(column[::-1])) - 1)
            for column, row, attributes, result in found
            if zeros or not (result or b't="str"' in attributes)
        ]
    return []


def _has_number(row: list[Any]) -> bool:
    return any(marks(str(cell)) for cell in row)


def _spell(cell: object, mark: str) -> str:
    if not isinstance(cell, float):
        return " ".join(str(getattr(cell, "value", cell)).splitlines())  # #REF! has a value.
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from looking like a thousand.
    return (text + "0" * (text[-4:-3] == "." and "e" not in text)).replace(".", mark)
