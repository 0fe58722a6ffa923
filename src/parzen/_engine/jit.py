"""How the engine's loops are compiled, and the one array layout they take."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

from parzen._utils.typedefs import FloatArray

Loop = TypeVar("Loop", bound=Callable[..., Any])


class _Cache(FunctionCache):
    """Numba's cache on disk, except that it loads sooner, and a full disk costs only the cache."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which is a third of a short run.
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def _compiler(*fastmath: str) -> Callable[[Loop], Loop]:
    def decorate(function: Loop) -> Loop:
        loop: Any = numba.njit(nogil=True, error_model="numpy", fastmath=set(fastmath))(function)
        # With no writable folder, each process compiles for itself.
        with suppress(RuntimeError):
            loop._cache = _Cache(function)  # type: ignore[no-untyped-call]
        return cast("Loop", loop)

    return decorate


# Keeps the order of operations and every NaN check.
compiled = _compiler("contract")
# May reorder a sum, which lets it use vector instructions.
compiled_sum = _compiler("contract", "reassoc", "nsz")


def frozen(array: NDArray[Any]) -> FloatArray:
    """View `array` as contiguous, read-only float64, copying only if it must.

    Numba compiles anew for each layout and flag, so callers' arrays all enter in this form.
    """
    view = np.ascontiguousarray(array, np.float64).view()
    view.setflags(write=False)
    return view
