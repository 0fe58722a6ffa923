"""The keywords that settle what a file leaves open."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypedDict

from parzen._utils.errors import InputError, Option

NONE = "\x1f"  # A separator that splits no text: for files of one column.
_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " ", "none": NONE}


class Options(TypedDict, total=False):
    """The keywords that settle what a file leaves open. See `read`."""

    date_column: str | int | None
    dayfirst: bool | None
    decimal: str | None
    missing: str | float | Iterable[str | float] | None
    separator: str | None
    sheet: str | int | None
    table: str | int | None
    encoding: str | None


@dataclass(frozen=True)
class Settings:
    """The same, checked."""

    date_column: str | int | None = None
    dayfirst: bool | None = None
    decimal: str | None = None
    missing: frozenset[str] = frozenset()
    separator: str | None = None
    sheet: str | int | None = None
    table: str | int | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, options: Options) -> Self:
        if unknown := sorted(set(options) - set(Options.__annotations__)):
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"Unknown option {unknown[0]!r}. Choose from: {known}.")
        if (dayfirst := options.get("dayfirst")) not in (None, True, False):
            raise TypeError(f"dayfirst must be True or False, not {dayfirst!r:.40}.")
        if (decimal := options.get("decimal")) not in (None, ".", ","):
            raise _refusal("decimal", '"." or ","', decimal)
        separator = options.get("separator") or None
        separator = _SEPARATORS.get(str(separator).lower(), separator) if separator else None
        if not re.fullmatch(r"[\t\x1f !#-/:-@\\^_`|~]", str(separator or ",")):
            raise _refusal("separator", 'one sign, "tab", "space" or "none"', separator)
        try:
            "".encode(options.get("encoding") or "ascii")
        except LookupError:
            raise _refusal("encoding", "a name such as cp1251", options["encoding"]) from None
        given = options.get("missing")
        several = isinstance(given, Iterable) and not isinstance(given, str)
        markers = given if several else [] if given is None else [given]
        missing = frozenset(str(marker).strip() for marker in markers)  # type: ignore[union-attr]
        return cls(**{**options, "missing": missing, "separator": separator})  # type: ignore[arg-type]

    def refuse(self, name: str, owner: str) -> None:
        """Refuse an option that only another format, `owner`, has."""
        if getattr(self, name) is not None:
            raise InputError(f"Only {owner} has {name}s. Leave out ", Option(name), ".")


def _refusal(name: str, wanted: str, value: object) -> InputError:
    return InputError(Option(name, bare=True), f" must be {wanted}, not {value!r:.40}.")


def choose(names: list[str], wanted: str | int | None, option: str) -> int:
    """Find a sheet or table by its name, by the start of that, or by its position from 1."""
    text = str(wanted).casefold()
    found = [at for at, name in enumerate(names) if name.casefold() == text]
    if not (found and isinstance(wanted, str)) and text.isdecimal() and 0 < int(text) <= len(names):
        return int(text) - 1
    found = found or [at for at, name in enumerate(names) if name.casefold().startswith(text)]
    if len(names) == 1 if wanted is None else len(found) == 1:
        return 0 if wanted is None else found[0]
    listed = ", ".join(f"{name!r:.60}" for name in names[:50])
    problem = f"There is no one {option} {wanted!r} among {listed}."
    raise ask(f"Several {option}s hold numbers: {listed}." if wanted is None else problem, option)


def ask(problem: str, option: str) -> InputError:
    return InputError(problem, " Choose one with ", Option(option), ", by its name or position.")
