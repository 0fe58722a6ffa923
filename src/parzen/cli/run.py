"""Run a command, and turn whatever stops it into a message and an exit status."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    if arguments is None:
        # The process is ours. Searching the imported modules for garbage, as they load and again
        # at exit, would be a third of a short run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    finally:
        try:
            print(end="", flush=True)
        except OSError:  # Python would try again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(arguments: Sequence[str]) -> int:
    import warnings

    from cyclopts import CycloptsError

    from parzen._utils.errors import InputTypeError
    from parzen.cli import messages, terminal
    from parzen.cli.app import app

    terminal.tolerate_any_encoding()
    # Pictures go to files, and Jupyter exports a backend that this environment may lack.
    os.environ["MPLBACKEND"] = "agg"
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: terminal.note(messages.flagged(text))
            app(arguments)
        print(end="", flush=True)  # A full disk must be reported like any other error.
    except BrokenPipeError:
        raise
    except (CycloptsError, ValueError, InputTypeError, OSError, MemoryError) as error:
        with suppress(OSError):
            terminal.note(f"error: {messages.explain(error)}")
        return 2
    return 0
