"""Text for the terminal. Whatever a file holds is shown as text, and controls nothing."""

from __future__ import annotations

import codecs
import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from parzen._utils.text import printable

_PLAIN = {"−": "-", "–": "-", "×": "x", "±": "+/-", "γ": "gamma", "…": "..."}
_PATIENCE = 0.5  # Seconds of work before a progress bar appears.


def tolerate_any_encoding() -> None:
    def spell(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = "".join(_PLAIN.get(sign, sign) for sign in error.object[error.start : error.end])
        return text.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("parzen", spell)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="parzen")


def can_show(signs: str) -> bool:
    return signs.encode(getattr(sys.stdout, "encoding", None) or "utf-8", "ignore") != b""


def note(text: str) -> None:
    if sys.stderr:
        print(f"parzen: {printable(text)}", file=sys.stderr)


@contextmanager
def progress(description: str) -> Iterator[Callable[[float | None], None]]:
    """Yield a function that takes the share done, and shows it on a terminal if work is slow."""
    start, bars = time.monotonic(), None

    def advance(share: float | None) -> None:
        nonlocal bars
        slow = time.monotonic() - start >= _PATIENCE
        if slow and not bars and sys.stderr and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bars.add_task(description, total=None if share is None else 1)
            stack.enter_context(bars)
        if bars and share is not None:
            bars.update(bars.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield advance
