"""Numbers, tables and JSON as people read them. Nothing here loads NumPy."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

WIDTH = 80


def figure(value: object, digits: int = 4) -> str:
    """A number as people write it, such as 57,810 or 0.02483, to at least `digits` digits.

    None gives an empty cell, and anything else that is no number gives its own text.
    """
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if 10 ** (digits - 1) - 0.5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:z,.{digits}g}"


def aligned(value: float | None, unit: float) -> str:
    """Round to four significant digits of `unit`, so that the points in a column line up."""
    decimals = max(3 - math.floor(math.log10(unit)), 0)
    if value is None or decimals > 8 or not abs(value) < 1e15:
        return figure(value)
    return f"{value:z,.{decimals}f}"


def percent(share: float, digits: int = 10) -> str:
    """A share, such as 97.5 %. The default suits a level; give fewer digits for a result."""
    return f"{figure(100.0 * share, digits)} %"


def printable(text: str) -> str:
    """Spell out line breaks, escapes and other invisible signs."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def html_text(text: str) -> str:
    """Escape `text` so that a notebook shows it as written."""
    # An element of its own for each $ keeps Jupyter from typesetting "$ to $" as a formula.
    return escape(text).replace("$", "<span>$</span>")


class TextTable(NamedTuple):
    """Plain text in cells, for a terminal or a notebook. The first column names each row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __repr__(self) -> str:
        header, *rows = ([*map(printable, row)] for row in [self.header, *self.rows])
        widths = [max(map(_width, column)) for column in zip(header, *rows, strict=True)]

        def line(cells: list[str]) -> str:
            pads = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
            return "  ".join([cells[0] + pads[0], *map(str.__add__, pads[1:], cells[1:])]).rstrip()

        rule = ["-" * width for width in widths]
        return "\n".join([printable(self.title), *map(line, [header, rule, *rows])])

    def _repr_html_(self) -> str:
        def cell(tag: str, text: str, side: str = "right") -> str:
            return f'<{tag} style="text-align:{side};padding:0.2em 0.6em">{html_text(text)}</{tag}>'

        def row(cells: Sequence[str], tag: str) -> str:
            rest = "".join(cell(tag, text) for text in cells[1:])
            return f"<tr>{cell('th', cells[0], 'left')}{rest}</tr>"

        head = f"<thead>{row(self.header, 'th')}</thead>" if self.header else ""
        body = "".join(row(cells, "td") for cells in self.rows)
        return f"<table>{cell('caption', self.title, 'left')}{head}<tbody>{body}</tbody></table>"


def _width(text: str) -> int:
    """The columns that `text` takes in a terminal, where some signs take two and some none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def as_text(tables: Iterable[TextTable], notes: Iterable[str] = ()) -> str:
    """Tables, and sentences under them: what a result's `repr` shows."""
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    wrapped = (wrapper.fill(printable(note)) for note in notes)
    return "\n\n".join([*map(repr, tables), "\n".join(wrapped)]).rstrip()


def as_html(tables: Iterable[TextTable], notes: Iterable[str] = ()) -> str:
    """The same as `as_text`, for a notebook."""
    shown = "".join(table._repr_html_() for table in tables)
    return f"<div>{shown}<p>{'<br>'.join(map(html_text, notes))}</p></div>"


def for_json(value: Any) -> Any:
    """Only what JSON can hold: None for NaN, ISO text for a date, and seconds for a duration.

    An infinity becomes the text "Infinity" or "-Infinity", which Python's `float` and
    JavaScript's `Number` both read.
    """
    if isinstance(value, float):
        infinities = {math.inf: "Infinity", -math.inf: "-Infinity"}
        return float(value) if math.isfinite(value) else infinities.get(value)
    if isinstance(value, Mapping):
        return {key: for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(for_json, value))
    if hasattr(value, "dtype"):
        if value.dtype.kind == "m":
            value = value / value.dtype.type(1, "s")
        return for_json((value.astype(str) if value.dtype.kind == "M" else value).tolist())
    return value.isoformat() if hasattr(value, "isoformat") else value
