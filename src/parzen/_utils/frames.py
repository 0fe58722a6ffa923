"""Results as a data frame of the library that the data came from."""

from collections.abc import Iterable
from datetime import tzinfo
from importlib.util import find_spec
from typing import Any

from numpy.typing import NDArray

LIBRARIES = "pandas", "polars", "pyarrow"


def library_of(data: object) -> str | None:
    """The library whose frame or series `data` is."""
    package = type(data).__module__.partition(".")[0]
    return package if package in LIBRARIES else None


def as_frame(
    columns: Iterable[tuple[str, NDArray[Any]]], library: str | None, zone: tzinfo | None = None
) -> Any:
    """A frame of `library`, or of the first that is installed. A repeated name gets a "_".

    With a `zone`, timestamps are in UTC, and the frame shows them in that zone.
    """
    import narwhals as nw

    named: dict[str, NDArray[Any]] = {}
    for name, values in columns:
        while name in named:
            name += "_"
        named[name] = values
    backend: Any = library or next(filter(find_spec, LIBRARIES))
    if zone is None:
        return nw.from_dict(named, backend=backend).to_native()
    import pyarrow as pa

    table = pa.table(named)
    kinds = (
        pa.timestamp(k.unit, zone) if pa.types.is_timestamp(k) else k for k in table.schema.types
    )
    zoned = table.cast(pa.schema(zip(named, kinds, strict=True)))
    return nw.from_arrow(zoned, backend=backend).to_native()
