"""A compiled shortcut for large files whose cells are plain numbers and ISO dates.

It gives up on a block at the first cell of any other kind, and leaves that block to Arrow.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
from numba.core.types import CPointer, float64, uint64
from numba.extending import intrinsic

from parzen._engine.jit import compiled
from parzen.reading.arrow import Array

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic

_SKIP, _NUMBER, _DAY, _MOMENT = range(4)
_ROLES = {pa.float64(): _NUMBER, pa.date32(): _DAY, pa.timestamp("us"): _MOMENT}
_LF, _CR, _SPACE, _QUOTE, _HASH, _PLUS, _MINUS, _POINT, _ZERO, _COLON, _T, _E = b'\n\r "#+-.0:Te'
_TEN, _FULL, _EXACT_WHOLE = map(np.uint64, (10, 10**18, 2**53))
_GIVE_UP = -1

# Each power of ten as the sum of two floats, and the days from 1970 to each month's start.
_REACH = 64
_EXACT = [Fraction(10) ** power for power in range(-_REACH, _REACH + 1)]
_HIGH = np.array([float(power) for power in _EXACT])
_LOW = np.array([float(power - Fraction(float(power))) for power in _EXACT])
_MONTHS = np.arange("1800-01", "2300-02", dtype="M8[M]").astype("M8[D]").view(np.int64)


def scan(
    block: bytes, fields: int, separator: str, mark: str, types: dict[int, Array]
) -> dict[int, Array] | None:
    """Convert the wanted columns of `block`, which ends with a line feed, to their `types`."""
    if not all(kind in _ROLES and index < fields for index, kind in types.items()):
        return None
    roles = np.array([_ROLES[types[i]] if i in types else _SKIP for i in range(fields)])
    data = np.frombuffer(memoryview(block).toreadonly(), np.uint8)
    cells = np.empty((len(types), _count_lines(data)), np.int64)
    if not _scan(data, roles, ord(separator), ord(mark), cells, cells.view(np.float64)):
        return None
    arrays = {}
    for index, column in zip(sorted(types), cells, strict=True):
        buffer = pa.py_buffer(column.astype(np.int32) if roles[index] == _DAY else column)
        arrays[index] = pa.Array.from_buffers(types[index], column.size, [None, buffer])
    return arrays


@compiled
def _count_lines(data: Any) -> int:
    count = 0
    for at in range(data.size):
        count += data[at] == _LF
    return count


@_intrinsic
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Compute a·b + c with a single rounding."""
    return float64(a, b, c), lambda _, builder, __, arguments: builder.fma(*arguments)


@compiled
def _scaled(whole: Any, power: int) -> float:
    """Round whole · 10^power correctly, or give NaN."""
    if abs(power) > _REACH:
        return np.nan
    top, high = float64(whole), _HIGH[power + _REACH]
    rest = top * _LOW[power + _REACH] + np.int64(whole - uint64(top)) * high
    # The product is known to 30 digits: enough, if both ends of that range round alike.
    value: float = _fma(top, high, rest + top * high * 1e-29)
    return value if value == _fma(top, high, rest - top * high * 1e-29) else np.nan


@_intrinsic
def _pointer(_: Any, array: Any) -> Any:
    """Point at an array's data. Passing the array itself would count references on each call."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return CPointer(array.dtype)(array), build


# No loop below can pass the block's last line feed, for none of them accepts one.
# A cell's reader gives its value and its end, or _GIVE_UP.


@compiled
def _digit(text: Any, at: int) -> Any:
    return uint64(np.int64(text[at]) - _ZERO)


@compiled
def _pair(text: Any, at: int) -> Any:
    tens, ones = _digit(text, at), _digit(text, at + 1)
    return np.int64(tens * _TEN + ones) if (tens < _TEN) & (ones < _TEN) else 10_000


@compiled
def _number(text: Any, start: int, mark: int) -> tuple[float, int]:
    negative = text[start] == _MINUS
    at = first = start + negative
    whole, power = uint64(0), 0
    while _digit(text, at) < _TEN and whole < _FULL:
        whole, at = whole * _TEN + _digit(text, at), at + 1
    if at == first:
        return np.nan, start  # An empty cell, or else no separator will follow.
    if text[at] == mark:
        at += 1
        while _digit(text, at) < _TEN and whole < _FULL:
            whole, at, power = whole * _TEN + _digit(text, at), at + 1, power - 1
    if text[at] | 32 == _E:
        sign = -1 if text[at + 1] == _MINUS else 1
        at = first = at + 1 + (text[at + 1] == _PLUS or text[at + 1] == _MINUS)
        exponent = 0
        while _digit(text, at) < _TEN and exponent < 1000:
            exponent, at = 10 * exponent + text[at] - _ZERO, at + 1
        if at == first:
            return np.nan, _GIVE_UP
        power += sign * exponent
    if whole <= _EXACT_WHOLE and -22 <= power <= 0:  # Both operands are exact.
        value = np.int64(whole) / _HIGH[_REACH - power]
    else:
        value = _scaled(whole, power)
        at = _GIVE_UP if np.isnan(value) else at
    return value * (1 - 2 * negative), at


@compiled
def _day(text: Any, at: int, size: int) -> tuple[int, int]:
    if at + 10 >= size or text[at + 4] != _MINUS or text[at + 7] != _MINUS:
        return 0, _GIVE_UP
    year = 100 * _pair(text, at) + _pair(text, at + 2)
    month, day = _pair(text, at + 5), _pair(text, at + 8)
    if not (1800 <= year < 2300 and 1 <= month <= 12 and day >= 1):
        return 0, _GIVE_UP
    months = 12 * (year - 1800) + month - 1
    days = _MONTHS[months] + day - 1
    return days, at + 10 if days < _MONTHS[months + 1] else _GIVE_UP


@compiled
def _time(text: Any, at: int, size: int, days: int) -> tuple[int, int]:
    if at + 9 >= size or text[at + 3] != _COLON or text[at + 6] != _COLON:
        return 0, _GIVE_UP
    hour, minute, second = _pair(text, at + 1), _pair(text, at + 4), _pair(text, at + 7)
    if (hour > 23) | (minute > 59) | (second > 59):
        return 0, _GIVE_UP
    micros = (((days * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000
    at += 9
    if text[at] == _POINT and _digit(text, at + 1) < _TEN:
        at, scale = at + 1, 100_000
        while _digit(text, at) < _TEN and scale:
            micros += np.int64(_digit(text, at)) * scale
            at, scale = at + 1, scale // 10
    return micros, at


@compiled
def _scan(data: Any, roles: Any, separator: int, mark: int, ticks: Any, values: Any) -> bool:
    text, at = _pointer(data), 0
    for row in range(ticks.shape[1]):
        column = 0
        for field in range(roles.size):
            role = roles[field]
            if role == _NUMBER:
                values[column, row], at = _number(text, at, mark)
            elif role == _SKIP:
                while text[at] != separator and text[at] != _LF and text[at] != _CR:
                    if text[at] == _QUOTE or text[at] == _HASH:
                        return False
                    at += 1
            else:
                tick, at = _day(text, at, data.size)
                if role == _MOMENT and at != _GIVE_UP:
                    if text[at] == separator or (text[at] != _T and text[at] != _SPACE):
                        return False
                    tick, at = _time(text, at, data.size, tick)
                ticks[column, row] = tick
            if at == _GIVE_UP:
                return False
            column += role != _SKIP
            last = field == roles.size - 1
            if last and text[at] == _CR:
                at += 1
            if text[at] != (_LF if last else separator):
                return False
            at += 1
    return True
