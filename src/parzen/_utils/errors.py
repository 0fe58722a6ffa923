"""Errors that carry the options they name, for each interface to spell in its own way."""

from collections.abc import Callable
from typing import NamedTuple, Self


class Option(NamedTuple):
    """A keyword that a message names, and the value to give it if the message advises one."""

    name: str
    value: object = None
    bare: bool = False  # As the subject of a sentence, with no "=" after it.

    def __str__(self) -> str:
        if self.value is None:
            return self.name if self.bare else f"{self.name}="
        text = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"{self.name}={text}"


DATA = Option("x", bare=True)
Part = str | Option


class _InParts(Exception):
    """The message is its arguments in a row. Strings may quote the user, and never change."""

    @classmethod
    def about(cls, name: str, text: str) -> Self:
        """A sentence whose subject is the option `name`: `about("bw", "must be positive.")`."""
        return cls(Option(name, bare=True), " " + text)

    def __str__(self) -> str:
        return spelled(self, str)


class InputError(_InParts, ValueError):
    """For example, `InputError("Give ", Option("bw"), " or ", Option("h"), ", not both.")`."""


class InputTypeError(_InParts, TypeError):
    """The same, for a value of the wrong type."""


class InputWarning(_InParts, UserWarning):
    """A warning that names options, as `InputError` does."""


def parts(error: BaseException) -> tuple[Part, ...]:
    """Any error's message, in the form that `InputError` takes: for putting words around it."""
    return error.args if isinstance(error, _InParts) else (str(error),)


def spelled(error: BaseException, spell: Callable[[Option], str]) -> str:
    """Any error's message, with each option written by `spell`."""
    return "".join(part if isinstance(part, str) else spell(part) for part in parts(error))
