"""Results as a data frame of the library that the data came from."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from numpy.typing import NDArray

LIBRARIES = "pandas", "polars", "pyarrow"


def library_of(data: object) -> str | None:
    """The library whose frame or series `data` is."""
    package = type(data).__module__.partition(".")[0]
    return package if package in LIBRARIES else None


def as_frame(columns: Iterable[tuple[str, NDArray[Any]]], library: str | None) -> Any:
    """A frame of `library`, or of the first that is installed. A repeated name gets a "_"."""
    import narwhals as nw

    named: dict[str, NDArray[Any]] = {}
    for name, values in columns:
        while name in named:
            name += "_"
        named[name] = values
    backend: Any = library or next(filter(find_spec, LIBRARIES))
    return nw.from_dict(named, backend=backend).to_native()
