"""Turn what a caller passes into plain arrays and numbers, or say what is wrong with it."""

import math
import numbers
import struct
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils.errors import InputError, InputTypeError, Option
from parzen._utils.typedefs import FloatArray, Tail

_KINDS = {"c": "complex numbers", "M": "dates", "m": "time spans", "S": "text", "U": "text"}


def real_array(x: object, name: str = "x") -> NDArray[Any]:
    """View `x` as an array of some real dtype, with NaN for each missing value.

    A NumPy array comes back as it is: neither copied nor scanned.
    """
    if type(x) is list and x and type(x[0]) is float:
        with suppress(TypeError, ValueError, OverflowError):
            return _packed(x)
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise InputError.about(name, "must hold numbers in rows of equal length.") from error
    if isinstance(x, np.ma.MaskedArray) and x.mask.any() and array.dtype.kind in "fiubO":
        array = np.where(x.mask, np.nan, array)
    kind = array.dtype.kind
    if kind in "fiub":
        return array
    if kind == "O":
        return np.array([_real(item, name) for item in array.flat]).reshape(array.shape)
    raise InputTypeError.about(
        name,
        f"holds {_KINDS.get(kind, array.dtype)}, but must hold real numbers. Convert it first.",
    )


def _packed(items: list[Any]) -> FloatArray:
    """Convert Python's own numbers more quickly than NumPy does, and refuse anything else."""
    packed = np.empty(len(items))
    for start in range(0, len(items), 4096):
        some = items[start : start + 4096]
        if type(sum(some, 0.0)) is not float:  # `pack` would take a NumPy complex number or time.
            raise TypeError
        struct.pack_into(f"{len(some)}d", packed.data, 8 * start, *some)
    return packed


def _is_real(item: object) -> bool:
    # NumPy counts its durations among the integers.
    return isinstance(item, numbers.Real | Decimal) and not isinstance(item, np.timedelta64)


def _real(item: Any, name: str) -> float:
    if _is_real(item) or isinstance(item, np.bool_):
        try:
            return float(item)
        except OverflowError:
            raise InputError.about(name, "holds a number too large for float64.") from None
    if item is None or type(item).__name__ in ("NAType", "MaskedConstant"):
        return math.nan
    found = f"the text {item!r:.40}" if isinstance(item, str) else f"a {type(item).__name__}"
    raise InputTypeError.about(
        name, f"must be a list, array or column of real numbers, but found {found}."
    )


def real_vector(x: object, name: str = "x") -> NDArray[Any]:
    """Like `real_array`, for one column of values."""
    array = real_array(x, name)
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim == 0:
        raise InputError.about(name, "is a single number, but must be a list, array or column.")
    raise InputError.about(name, f"has shape {array.shape}, but must be one column of values.")


def float_vector(x: object, name: str = "x") -> FloatArray:
    """Like `real_vector`, as contiguous float64. It may share memory with `x`."""
    return np.ascontiguousarray(real_vector(x, name), dtype=np.float64)


def number(value: object, name: str) -> float:
    """Check for one real number, which may be infinite but not NaN."""
    if type(value) not in (float, int):
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if isinstance(value, bool) or not _is_real(value):
            raise InputTypeError.about(name, f"must be a number, not {value!r:.60}.")
    if math.isnan(result := float(value)):  # type: ignore[arg-type]
        raise InputError.about(name, "must be a number, not NaN.")
    return result


def positive(value: object, name: str) -> float:
    """Check for a finite number above zero."""
    if not 0 < (result := number(value, name)) < math.inf:
        raise InputError.about(name, f"must be positive and finite, not {result:g}.")
    return result


def share(value: object, name: str) -> float:
    """Check for a number strictly between 0 and 1."""
    if not 0 < (result := number(value, name)) < 1:
        raise InputError.about(
            name, f"must lie strictly between 0 and 1, such as 0.95, not {result:g}."
        )
    return result


def level(value: object, name: str = "level") -> float:
    """Check for a level of value at risk. Some tools spell 99 % as 0.01, which is refused."""
    if (result := share(value, name)) < 0.5:
        raise InputError.about(
            name, f"must be 0.5 or more. For the worst {100 * result:g} %, give {1 - result:.10g}."
        )
    return result


def tail(value: object) -> Tail:
    """Check for the name of a tail."""
    return "upper" if choice(value, "tail", ("lower", "upper")) == "upper" else "lower"


def bandwidth(size: float) -> None:
    """Check for a bandwidth whose reciprocal, and whose reach, float64 can hold."""
    if not 1e-300 <= size <= 1e300:
        raise ValueError(f"The bandwidth {size:g} is outside 1e-300 to 1e300. Rescale the data.")


def cut(value: object) -> float:
    """Check for the number of bandwidths by which a grid extends past the data."""
    if not 0 <= (result := number(value, "cut")) < math.inf:
        raise InputError.about(
            "cut", f"must be a finite number of bandwidths, 0 or more, not {result:g}."
        )
    return result


def whole(value: object, name: str, least: int, most: float = math.inf) -> int:
    """Check for a whole number from `least` to `most`."""
    if type(value) is not int:
        if not (real := number(value, name)).is_integer():
            raise InputError.about(name, f"must be a whole number, not {real:g}.")
        value = int(real)
    if value < least:
        raise InputError.about(name, f"must be at least {least}, not {value}.")
    if value > most:
        raise InputError.about(name, f"is {value:,}, above the limit of {most:,}. Ask for fewer.")
    return value


def interval(value: Any, name: str) -> tuple[float, float]:
    """Check for a finite pair (low, high), in that order."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise InputTypeError.about(
            name, f"must be a pair (low, high), not {value!r:.60}."
        ) from None
    low, high = number(first, name), number(second, name)
    if not 0 < high - low < math.inf:
        raise InputError.about(name, f"must be finite with low < high, not ({low:g}, {high:g}).")
    return low, high


def choice(value: object, name: str, options: Collection[str]) -> str:
    """Match `value` to one of `options`, in any letter case."""
    if isinstance(value, str) and (key := value.lower()) in options:
        return key
    raise InputError(
        "Unknown ", Option(name, bare=True), f" {value!r:.60}. Choose from: {', '.join(options)}."
    )


def written_out(rows: FloatArray, counts: FloatArray | None) -> FloatArray:
    """A copy for a function given as `bw`, with each row as often as it was counted."""
    if counts is None:
        return rows.copy()
    whole(counts.sum(), "The total of counts, for a function as bw,", 1, 100_000_000)
    return np.repeat(rows, counts.astype(np.int64), axis=0)
