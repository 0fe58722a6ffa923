"""Numbers as they look in print: 57,810, −0.00002 and 3×10⁻⁹."""

import re
from decimal import Decimal

from parzen._utils.text import figure

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WITH_POWER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)e([-+]\d+)\b")
_MINUS = re.compile(r"(?<![^\s(])-(?=\d)")  # Not the hyphens of a date.


def short(value: float) -> bool:
    """Whether the number is short enough to write out in full."""
    return value == 0 or 1e-7 <= abs(value) < 1e15


def number(value: float, digits: int = 4) -> str:
    """`figure`, but with small numbers written out. It is still ASCII."""
    text = figure(value, digits)
    return f"{Decimal(text):f}" if "e" in text and short(value) else text


def with_signs(text: str) -> str:
    """Give the numbers in `text` true minus signs and raised powers of ten."""

    def raised(found: re.Match[str]) -> str:
        return f"{found[1]}×" * (found[1] != "1") + "10" + str(int(found[2])).translate(_RAISED)

    return _MINUS.sub("−", _WITH_POWER.sub(raised, text))


def typeset(text: str) -> str:
    """A sentence or a cell that was written for a terminal, as the page shows it."""
    if text in ("inf", "-inf"):
        return text.replace("inf", "∞").replace("-", "−")
    return with_signs(_WITH_POWER.sub(lambda found: number(float(found[0]), 14), text))
