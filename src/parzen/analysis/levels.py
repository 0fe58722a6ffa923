"""The levels at which a table gives its tail figures."""

from collections.abc import Iterable

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option


def as_levels(levels: float | Iterable[float]) -> tuple[float, ...]:
    """One level or several, each once, in the order given."""
    given = levels if np.iterable(levels) and not isinstance(levels, str) else [levels]
    if not (checked := tuple(dict.fromkeys(map(checks.level, given)))):
        raise InputError(Option("levels", bare=True), " is empty. Give one, such as 0.99.")
    return checked
