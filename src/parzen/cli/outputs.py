"""Deliver a command's result: as text, JSON, CSV or a picture."""

from __future__ import annotations

import csv
import io
import json
import math
import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parzen._utils import checks
from parzen._utils.files import atomic_write
from parzen._utils.text import for_json
from parzen.cli import messages, terminal
from parzen.cli.options import Output, refuse

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from parzen.cli.inputs import Request

PICTURES = ".png", ".svg", ".pdf"


@dataclass(frozen=True)
class Result:
    """Every form of a result. Only those that are asked for are computed."""

    notes: list[str]
    summary: Callable[[], str]
    text_plot: Callable[[], str]
    facts: Callable[[], dict[str, Any]]
    rows: Callable[[], Iterable[Sequence[object]]]  # For CSV, from the header on.
    draw: Callable[[Axes], object]
    height: float = 4.5  # Of the picture, in inches.


def suffix(show: Output) -> str:
    return show.output.suffix.lower() if show.output else ""


def draws(show: Output) -> bool:
    """Whether there will be a picture, in a file or in the terminal."""
    return suffix(show) in PICTURES if show.output else not show.json


def deliver(request: Request, show: Output, work: Callable[[], Result]) -> None:
    if show.output:
        check_target(show.output, request, (*PICTURES, ".csv", ".json"))
    if show.xlim:
        checks.interval(show.xlim, "xlim")
    if show.log and not draws(show):
        refuse(["log"], "applies only to a picture")
    result = work()
    text = as_json(result.facts()) if show.json else result.summary()
    if not (show.output or show.json):
        text += "\n\n" + result.text_plot()
    if show.output:
        write(show.output, _contents(result, suffix(show)))
    finish(result.notes, show.output, text)


def finish(notes: Iterable[str], written: Path | None, text: str) -> None:
    for note in notes:
        terminal.note(messages.flagged(note))
    if written:
        terminal.note(f"Wrote {written}")
    if text:
        print(text)


def check_target(path: Path, request: Request, suffixes: Collection[str] = ()) -> None:
    """Refuse a path that cannot take the result, before any work is done."""
    if path.is_dir():
        raise ValueError(f"-o {path} is a folder. Name a file.")
    for source in (*request.files, *request.sketches):
        with suppress(OSError, ValueError):
            held = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
            if os.path.samestat(held, path.stat()):
                break
    else:
        if suffixes and path.suffix.lower() not in suffixes:
            raise ValueError(f"-o {path} must end in one of: {', '.join(suffixes)}.")
        if not path.parent.is_dir():
            raise ValueError(f"-o {path} lies in a folder that does not exist.")
        return
    raise ValueError(f"-o {path} is one of the inputs, and would be overwritten. Name another.")


def write(path: Path, contents: bytes) -> None:
    try:
        with atomic_write(path) as file:
            file.write(contents)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _contents(result: Result, kind: str) -> bytes:
    if kind == ".json":
        return (as_json(result.facts()) + "\n").encode()
    if kind == ".csv":
        rows = (map(_inert, row) for row in result.rows())
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        return text.getvalue().encode()
    return picture(lambda figure: result.draw(figure.subplots()), (8, result.height), kind)[0]


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    if not isinstance(cell, str):
        return cell
    with suppress(ValueError):
        if math.isfinite(float(cell)):
            return cell.strip()
    # Where ; separates cells, what follows one starts a cell too.
    parts = terminal.printable(cell).split(";")
    return ";".join("'" * part.lstrip(' "').startswith(tuple("=+-@")) + part for part in parts)


def picture(
    draw: Callable[[Figure], Any], size: tuple[float, float], kind: str
) -> tuple[bytes, Any]:
    """The file's contents, and what `draw` returned."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, layout="constrained")
    drawn, file = draw(figure), io.BytesIO()
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        figure.savefig(file, format=kind[1:], dpi=150)
    if complaints:  # Such as one for every letter that the font lacks.
        terminal.note(str(complaints[0].message))
    return file.getvalue(), drawn


def as_json(value: object) -> str:
    return json.dumps(for_json(value), allow_nan=False)
