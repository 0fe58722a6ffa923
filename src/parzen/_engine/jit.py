"""How the engine's loops are compiled, and the one array layout they take."""

import gc
import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from parzen._utils.typedefs import FloatArray

Loop = TypeVar("Loop", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_ENGINE = Path(__file__).parent


@cache
def _stamp(package: Path) -> str:
    """A digest of all the source that a loop in `package` may be compiled from."""
    digest = hashlib.sha256(b"" if package == _ENGINE else _stamp(_ENGINE).encode())
    for path in sorted(package.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class _WhileCompiling(event.Listener):
    """Tell a terminal why it waits; and pause garbage collection, which is a tenth of the wait."""

    told, paused_for = False, None

    def on_start(self, event: Any) -> None:
        loop = event.data["dispatcher"]
        if not str(loop.py_func.__module__).startswith("parzen."):
            return
        if gc.isenabled():
            self.paused_for = loop
            gc.disable()
        with suppress(AttributeError, ValueError, OSError):  # stderr may be None, or closed.
            if not self.told and sys.stderr.isatty():
                self.told = True
                print("parzen: compiling for this machine, on first use.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        if event.data["dispatcher"] is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _WhileCompiling())


def _compiler(*fastmath: str, **options: Any) -> Callable[[Loop], Loop]:
    def decorate(function: Loop) -> Loop:
        loop = numba.njit(**_OPTIONS, **options, fastmath=set(fastmath))(function)
        with suppress(Exception):  # Without a cache, each process compiles for itself.
            from parzen._engine.cache import attach

            # Numba notices a change to the function's own file, but not to what it calls. It
            # names its files after the function, so a stamp in that name keeps old code out.
            function.__qualname__ += "_" + _stamp(Path(function.__code__.co_filename).parent)
            attach(loop, function)
        return cast("Loop", loop)

    return decorate


# Keeps the order of operations and every NaN check.
compiled = _compiler("contract")
# Rounds each step as NumPy does, for results that must have its bits.
compiled_exactly = _compiler()
# May reorder a sum, which lets it use vector instructions.
compiled_sum = _compiler("contract", "reassoc", "nsz")
# Becomes part of the loop that calls it, which spares compiling a long function twice.
inlined = _compiler("contract", inline="always")


def helper(function: Loop) -> Loop:
    """Like `compiled`, but quicker to compile. Called from Python, it runs as plain Python."""
    return register_jitable(**_OPTIONS, fastmath={"contract"})(function)


def frozen(array: NDArray[Any]) -> FloatArray:
    """View `array` as contiguous, read-only float64, copying only if it must.

    Numba compiles anew for each layout and flag, so callers' arrays all enter in this form.
    """
    view = np.ascontiguousarray(array, np.float64).view()
    view.setflags(False)  # type: ignore[call-arg]  # By keyword, `write` costs twice as much.
    return view
