"""Arguments that take one item or several, such as the levels of a table's tail figures."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError


def one_or_several(given: Any) -> list[Any]:
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def as_levels(levels: float | Iterable[float]) -> tuple[float, ...]:
    """One level or several, each once, in the order given."""
    if not (checked := tuple(dict.fromkeys(map(checks.level, one_or_several(levels))))):
        raise InputError.about("levels", "is empty. Give one, such as 0.99.")
    return checked
