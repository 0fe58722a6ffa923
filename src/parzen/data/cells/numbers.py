"""Read numbers as people write them.

A million cells have few shapes, such as ``$9,999.99``. Each shape is parsed once, in Python, and
yields a template that says which of a cell's bytes make up the plain number.
"""

# ruff: noqa: SIM905 - lists of words read best as text

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa

from parzen._utils.errors import Option
from parzen._utils.typedefs import FloatArray
from parzen.data.cells import arrow
from parzen.data.cells.arrow import Array, BadCell

MISSING = frozenset(
    r",.,..,...,-,--,---,–,—,−,na,n/a,n.a.,#n/a,#n/a n/a,#na,#nv,<na>,nd,\n,"
    "nan,-nan,nat,null,none,missing,*,**,***,****,*****,******,*******".split(",")
)
_CURRENCY = (
    r"[A-Z]{0,2}\$|[¢£¤¥₠-₿元円]|zł|Kč|Ft|S?Fr\.?|[Kk]r\.?|Rs\.?|GBp|"
    "AED|ARS|AUD|BGN|BRL|BTC|CAD|CHF|CLP|CNH|CNY|COP|CZK|DKK|EGP|ETH|EUR|GBP|GBX|HKD|HUF|IDR|ILS|"
    "INR|ISK|JPY|KRW|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|"
    "USD[CT]?|VND|ZAR"
)
_NUMBER = (
    r"(?P<before>(?:[-−–+(\s'=\"\u200e\u200f]|{currency})*)"
    r"(?P<digits>(?:[0-9]+|[1-9][0-9]{{0,2}}(?P<gap>[{group}'’\s])"
    r"(?:(?:[0-9]{{3}}(?P=gap))*|(?:[0-9]{{2}}(?P=gap))+)[0-9]{{3}}|(?=[{mark}][0-9]))"
    r"(?:[{mark}][0-9]*)?)(?P<exponent>[eE][-+−]?[0-9]+)?"
    r"(?P<after>(?:[-−%)\s\"]|{currency})*)"
)
_GRAMMARS = {
    mark: re.compile(_NUMBER.format(mark=mark, group=group, currency=_CURRENCY))
    for mark, group in (".,", ",.")
}
_NINES = bytes.maketrans(b"12345678", b"99999999")
_ADVICE = "pass ", Option("decimal", "."), " or ", Option("decimal", ","), "."
_OR_MISSING = " Correct it, or if it stands for no value, name it with ", Option("missing"), "."


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def marks(text: str) -> str:
    """List the decimal marks under which `text` is a number: none, either or both."""
    return _marks(text.encode().translate(_NINES)) if len(text) < 400 else ""


@lru_cache(maxsize=4096)
def _marks(shape: bytes) -> str:
    return "".join(mark for mark in ".," if _template(shape.decode(), mark))


def evidence(texts: Iterable[str]) -> list[str]:
    """List the mark of each cell that is a number under one mark only."""
    return [mark for mark in map(marks, texts) if len(mark) == 1]


def _template(shape: str, mark: str) -> tuple[bytes, int] | None:
    """Give the plain number, with NUL for each byte to drop, and what to divide it by."""
    if not (match := _GRAMMARS[mark].fullmatch(shape)):
        return None
    around = match["before"] + match["after"]
    signs = re.findall("[-−–+(]", around)
    if len(signs) > 1 or around.count("(") != around.count(")") or around.count("%") > 1:
        return None
    digits = (c if c.isdigit() else "." if c == mark else _blank(c) for c in match["digits"])
    exponent = (match["exponent"] or "").replace("−", "-\0\0")
    plain = _blank(match["before"]) + "".join(digits) + exponent + _blank(match["after"])
    return plain.encode(), (1 if signs in ([], ["+"]) else -1) * (100 if "%" in around else 1)


def _blank(text: str) -> str:
    return "\0" * len(text.encode())


class NumberReader:
    """Converts one column, chunk by chunk, and learns its decimal mark on the way.

    While `ambiguity` is set, results are provisional: nothing yet tells 1,234 from 1.234.
    """

    type = pa.float64()  # What Arrow's CSV parser may convert the column to.

    def __init__(
        self,
        mark: str | None,
        nearby: str | None = None,
        point_is_usual: bool = True,
        missing: Collection[str] = (),
    ) -> None:
        """`nearby` is the mark of the other columns, and `missing` the user's own markers."""
        self.mark = mark
        self.ambiguity: BadCell | None = None
        self._nearby, self._point_is_usual, self._missing = nearby, point_is_usual, missing

    def settle(self) -> None:
        """End the ambiguity, if the rest of the file can."""
        if self.ambiguity and (self._nearby or self._point_is_usual):
            self.mark, self.ambiguity = self._nearby or ".", None

    def __call__(self, cells: Array) -> FloatArray:
        if not len(cells):
            return np.empty(0)
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            plain = cells if cells.type == self.type else cells.cast(self.type, safe=False)
            values = arrow.to_numpy(plain, np.float64, np.nan)
        else:
            values = self._parse(self._without_markers(arrow.as_text(cells)))
        for marker in self._missing:  # The code -99.9 may be written -99.90, or be a float32.
            if found := marks(marker):
                code = NumberReader(found[0])(arrow.from_texts([marker]))
                code = code.astype(np.float32) if cells.type == pa.float32() else code
                values = np.where(values == code, np.nan, values)
        if (infinite := np.isinf(values)).any():
            raise BadCell(cells, infinite, "is not a finite number.", *_OR_MISSING)
        return values

    def _without_markers(self, cells: Array) -> Array:
        if not self._missing:
            return cells
        trimmed = arrow.compute("utf8_trim_whitespace", cells)
        marked = arrow.compute("is_in", trimmed, arrow.from_texts(list(self._missing)))
        return arrow.compute("if_else", marked, arrow.from_texts([""])[0], cells)

    def _parse(self, cells: Array) -> FloatArray:
        data, offsets = arrow.to_bytes(cells)
        lengths = np.diff(offsets)
        shapes, codes = arrow.distinct(arrow.from_bytes(_shapes(data, offsets), lengths))
        if self.mark is None:
            self._learn(cells, shapes, codes)
        parsed = [_template(shape, self.mark or ".") if marks(shape) else None for shape in shapes]
        bad = [not (found or is_missing(s)) for s, found in zip(shapes, parsed, strict=True)]
        if any(bad):
            rows = np.array(bad)[codes]
            if marks(shapes[bad.index(True)]):
                problem = f"does not fit the decimal mark {self.mark!r}."
                raise BadCell(cells, rows, problem, " Correct it, or ", *_ADVICE)
            raise BadCell(cells, rows, "is not a number.", *_OR_MISSING)
        filled = [p or (_blank(s).encode(), 0) for s, p in zip(shapes, parsed, strict=True)]
        templates, divisors = zip(*filled, strict=True)
        starts = np.cumsum([0, *map(len, templates)], dtype=np.int32)
        places = np.repeat(starts[codes] - offsets[:-1], lengths)
        places += np.arange(data.size, dtype=np.int32)
        template = np.frombuffer(b"".join(templates), np.uint8).take(places)
        plain = np.where(template == ord("9"), data, template)[template != 0]
        kept = np.array([len(t) - t.count(0) for t in templates], np.int32)[codes]
        numbers = arrow.from_bytes(plain, kept, kept > 0).cast(pa.float64())
        values: FloatArray = arrow.to_numpy(numbers, np.float64, np.nan) / np.array(divisors)[codes]
        return values

    def _learn(self, cells: Array, shapes: list[str], codes: Array) -> None:
        if found := evidence(shapes):
            self.mark, self.ambiguity = found[0], None
            return
        unclear = np.array([_template(s, ".") != _template(s, ",") for s in shapes])
        self._point_is_usual &= not any("," in shape for shape in shapes)
        if unclear.any() and not self.ambiguity:
            problem = "may hold a decimal mark or a thousands mark."
            self.ambiguity = BadCell(cells, unclear[codes], problem, " To say which, ", *_ADVICE)


def _shapes(data: Array, offsets: Array) -> Array:
    """Turn digits into nines, but for a lone zero: 0,123 has no thousands mark."""
    digit = data - np.uint8(ord("0")) < 10
    follows = np.append(False, digit)
    follows[offsets] = False
    lone_zero = (data == ord("0")) & ~follows[:-1] & ~np.append(digit, False)[1:]
    return np.where(digit & ~lone_zero, np.uint8(ord("9")), data)
