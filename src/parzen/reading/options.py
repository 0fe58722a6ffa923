"""The keywords that settle what a file leaves open."""

import re
from collections.abc import Collection, Iterable
from typing import Any, TypedDict

from parzen._utils.errors import InputError, Option

NONE = "\x1f"  # A separator that splits no text: for files of one column.
_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " ", "none": NONE}


class Options(TypedDict, total=False):
    """The keywords that settle what a file leaves open. See `read`."""

    date_column: str | int | None
    dayfirst: bool | None
    decimal: str | None
    missing: str | float | Collection[str | float] | None
    separator: str | None
    sheet: str | int | None
    table: str | int | None
    encoding: str | None


def check(options: Options) -> None:
    if unknown := sorted(set(options) - set(Options.__annotations__)):
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"Unknown option {unknown[0]!r}. Choose from: {known}.")
    if (dayfirst := options.get("dayfirst")) not in (None, True, False):
        raise TypeError(f"dayfirst must be True or False, not {dayfirst!r:.40}.")
    if (decimal := options.get("decimal")) not in (None, ".", ","):
        raise _refusal("decimal", '"." or ","', decimal)
    if not re.fullmatch(r"[\t\x1f !#-/:-@\\^_`|~]?", separator_of(options)):
        raise _refusal("separator", 'one sign, "tab", "space" or "none"', options["separator"])
    try:
        "".encode(options.get("encoding") or "ascii")
    except LookupError:
        raise _refusal("encoding", "a name such as cp1251", options["encoding"]) from None


def _refusal(name: str, wanted: str, value: object) -> InputError:
    return InputError.about(name, f"must be {wanted}, not {value!r:.40}.")


def separator_of(options: Options) -> str:
    """The sign that was given or named, or else an empty string."""
    given = str(options.get("separator") or "")
    return _SEPARATORS.get(given.lower(), given)


def markers_of(options: Options) -> frozenset[str]:
    """The user's own markers of a missing value, as text."""
    return frozenset(str(marker).strip() for marker in listed(options.get("missing")))


def listed(items: object) -> list[Any]:
    """One item, several or none, as a list."""
    if isinstance(items, Iterable) and not isinstance(items, str):
        return list(items)
    return [] if items is None else [items]


def refuse(options: Options, name: str, owner: str) -> None:
    """Refuse an option that only another format, `owner`, has."""
    if options.get(name) is not None:
        raise InputError(f"Only {owner} has {name}s. Leave out ", Option(name), ".")


def choose(names: list[str], wanted: str | int | None, option: str) -> int:
    """Find a sheet or table by its name, by the start of that, or by its position from 1."""
    listing = ", ".join(f"{name!r:.60}" for name in names[:50])
    if wanted is None:
        if len(names) > 1:
            raise ask(f"Several {option}s hold numbers: {listing}.", option)
        return 0
    text = str(wanted).casefold()
    found = [at for at, name in enumerate(names) if name.casefold() == text]
    if not (found and isinstance(wanted, str)) and text.isdecimal() and 0 < int(text) <= len(names):
        return int(text) - 1
    found = found or [at for at, name in enumerate(names) if name.casefold().startswith(text)]
    if len(found) != 1:
        raise ask(f"There is no one {option} {wanted!r} among {listing}.", option)
    return found[0]


def ask(problem: str, option: str) -> InputError:
    return InputError(problem, " Choose one with ", Option(option), ", by its name or position.")
