"""Write a sheet of a workbook as CSV, so that one reader finds the table in both."""

import csv
import io
from typing import IO, Any

from parzen.reading.numbers import marks

_ASK = "Choose one with sheet= (--sheet), by its name or position."


def sheet_as_csv(file: IO[bytes], sheet: str | int | None, decimal: str | None) -> bytes:
    """Each row of the sheet becomes the line of the same number."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(file)
        if sheet is None:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        else:
            names = [_find(book.sheet_names, sheet)]
        sheets = {name: _rows(book, name) for name in names}
    except CalamineError as error:
        raise ValueError(
            f"This is not a workbook that can be read ({error}). If it is a zip archive, unpack it."
        ) from None
    tables = [name for name, rows in sheets.items() if sum(map(_has_number, rows[:500])) > 1]
    if len(tables) > 1:
        raise ValueError(f"Several sheets hold numbers: {', '.join(map(repr, tables))}. {_ASK}")
    rows = sheets[tables[0]] if tables else max(sheets.values(), key=len, default=[])
    # Numbers take the mark of those typed as text, so that a column has only one.
    typed = {marks(cell) for row in rows[:500] for cell in row if isinstance(cell, str)}
    mark = decimal or ("," if "," in typed and "." not in typed else ".")
    text = io.StringIO()
    csv.writer(text).writerows([_spell(cell, mark) for cell in row] for row in rows)
    return text.getvalue().encode()


def _rows(book: Any, name: str) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return rows


def _find(names: list[str], sheet: str | int) -> str:
    for name in names:
        if isinstance(sheet, str) and name.casefold() == sheet.casefold():
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise ValueError(f"There is no sheet {sheet!r} among {', '.join(map(repr, names))}. {_ASK}")


def _has_number(row: list[Any]) -> bool:
    return any(marks(str(cell)) for cell in row)


def _spell(cell: object, mark: str) -> str:
    if not isinstance(cell, float):
        return " ".join(str(getattr(cell, "value", cell)).splitlines())  # #REF! has a value.
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from looking like a thousand.
    return (text + "0" * (text[-4:-3] == "." and "e" not in text)).replace(".", mark)
