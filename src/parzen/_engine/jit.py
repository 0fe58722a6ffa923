"""How the engine's loops are compiled, and the one array layout they take."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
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


def _compiler(*fastmath: str) -> Callable[[Loop], Loop]:
    def decorate(function: Loop) -> Loop:
        loop = numba.njit(**_OPTIONS, fastmath=set(fastmath))(function)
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
# May reorder a sum, which lets it use vector instructions.
compiled_sum = _compiler("contract", "reassoc", "nsz")


def helper(function: Loop) -> Loop:
    """Like `compiled`, but quicker to compile. Called from Python, it runs as plain Python."""
    return register_jitable(**_OPTIONS, fastmath={"contract"})(function)


def frozen(array: NDArray[Any]) -> FloatArray:
    """View `array` as contiguous, read-only float64, copying only if it must.

    Numba compiles anew for each layout and flag, so callers' arrays all enter in this form.
    """
    view = np.ascontiguousarray(array, np.float64).view()
    view.setflags(write=False)
    return view
