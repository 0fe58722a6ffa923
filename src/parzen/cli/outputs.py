"""Deliver a command's result: as text, JSON, CSV or a picture."""

from __future__ import annotations

import csv
import io
import json
import math
import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils.files import atomic_write
from parzen._utils.text import for_json, printable
from parzen.cli import messages, terminal, textplot
from parzen.cli.options import Output, refuse

if TYPE_CHECKING:
    from parzen.cli.inputs import Request
    from parzen.plot.pictured import Describe

PICTURES = ".png", ".svg", ".pdf"
Notes = Iterable[str | Warning]


@dataclass(frozen=True)
class Result:
    """Every form of a result. Only those that are asked for are computed."""

    notes: Notes
    summary: Callable[[], str]
    facts: Callable[[], dict[str, Any]]
    rows: Callable[[], Iterable[Sequence[object]]]  # For CSV, from the header on.
    chart: Describe
    text_chart: bool = True  # Whether characters can draw the chart too.


def is_picture(show: Output) -> bool:
    return show.output is not None and show.output.suffix.lower() in PICTURES


def is_data(show: Output) -> bool:
    """Whether numbers are written, as CSV or JSON."""
    return show.json or (show.output is not None and not is_picture(show))


def check(request: Request, show: Output, looks: Iterable[str] = ()) -> None:
    """Before any work, refuse a bad target, and flags about a picture that nobody will see."""
    if show.output:
        check_target(show.output, request, (*PICTURES, ".csv", ".json"))
    if is_data(show) and not is_picture(show):
        refuse(looks, "applies only to a picture")


def need_picture(show: Output, plot: str) -> None:
    """Refuse a choice of `--plot` that has no file to go to."""
    if not is_picture(show):
        raise ValueError(f"--plot {plot} needs a picture to write, such as -o {plot}.png.")


def deliver(result: Result, show: Output) -> None:
    text = as_json(result.facts()) if show.json else result.summary()
    if show.output:
        write(show.output, _contents(result, show.output.suffix.lower()))
    elif result.text_chart and not show.json:
        text += "\n\n" + textplot.as_text(result.chart)
    finish(result.notes, show.output, text)


def finish(notes: Notes, written: Path | None, text: str) -> None:
    for note in notes:
        terminal.note(messages.flagged(note))
    if written:
        terminal.note(f"Wrote {written}")
    if text:
        print(text)


def check_target(path: Path, request: Request, suffixes: Collection[str] = ()) -> None:
    """Refuse a path that cannot take the result."""
    if path.is_dir():
        raise ValueError(f"-o {path} is a folder. Name a file.")
    if any(_holds(source, path) for source in (*request.files, *request.sketches)):
        raise ValueError(f"-o {path} is one of the inputs, and would be overwritten. Name another.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise ValueError(f"-o {path} must end in one of: {', '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise ValueError(f"-o {path} lies in a folder that does not exist.")


def _holds(source: str, path: Path) -> bool:
    """Whether `path` is the source, or one of the Parquet files in it."""
    with suppress(OSError, ValueError, AttributeError):
        held = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        within = path.resolve().is_relative_to(Path(source).resolve())
        return os.path.samestat(held, path.stat()) or (within and path.suffix == ".parquet")
    return False


def write(path: Path, contents: bytes) -> None:
    with atomic_write(path) as file:
        file.write(contents)


def _contents(result: Result, kind: str) -> bytes:
    if kind == ".json":
        return (as_json(result.facts()) + "\n").encode()
    if kind == ".csv":
        rows = (map(_inert, row) for row in result.rows())
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        return text.getvalue().encode()
    from parzen.plot.drawing import picture

    with first_complaint():
        return picture(result.chart, kind[1:])


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(cell, np.timedelta64):
        return for_json(cell)
    if not isinstance(cell, str):
        return cell
    with suppress(ValueError):
        if math.isfinite(float(cell)):
            return cell.strip()
    # Where ; separates cells, what follows one starts a cell too.
    parts = printable(cell).split(";")
    return ";".join("'" * part.lstrip(' "').startswith(tuple("=+-@")) + part for part in parts)


@contextmanager
def first_complaint() -> Iterator[None]:
    """Pass on one warning only. Matplotlib has one for every letter that its font lacks."""
    with warnings.catch_warnings(record=True, action="always") as complaints:
        yield
    if complaints:
        terminal.note(messages.flagged(complaints[0].message))


def as_json(value: object) -> str:
    return json.dumps(for_json(value), allow_nan=False)
