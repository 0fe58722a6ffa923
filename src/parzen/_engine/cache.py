# mypy: allow-untyped-calls
"""Numba's cache on disk, changed so that it loads sooner and a fault in it costs only time.

All of parzen's use of Numba's private names is here. `jit` does without this module if it fails.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps


class _Checksummed(CompileResultCacheImpl):
    """Damaged machine code would crash the process, so it is stored with zlib's checksum."""

    def reduce(self, result: Any) -> bytes:
        return zlib.compress(dumps(super().reduce(result)), level=0)

    def rebuild(self, target_context: Any, payload: bytes) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class _Cache(FunctionCache):
    _impl_class = _Checksummed

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba would first import its whole compiler, which is a third of a short run.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:
            with suppress(Exception):
                self.flush()  # A broken index would also stop the new code from being saved.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def attach(loop: Any, function: Callable[..., Any]) -> None:
    """Keep the compiled forms of `loop` on disk. Raises if no folder is writable."""
    loop._cache = _Cache(function)
