"""From the caller's arrays to `Rows`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.frames import library_of
from parzen._utils.typedefs import FloatArray
from parzen.sample.rows import Rows

MAX_WEIGHT = 1e100  # So that the squares of any number of weights can be summed.
_POLICIES = ("raise", "omit")
_WEIGHTS, _COUNTS = Option("weights", bare=True), Option("counts", bare=True)


def as_rows(x: object, weights: object, counts: object, nan_policy: str) -> Rows:
    """A whole sample, which must have a row that counts."""
    (values,), mass, dropped = usable_rows([checks.real_vector(x)], weights, counts, nan_policy)
    if not values.size:
        raise nothing_left(dropped, mass is not None)
    mass, unit = (mass, 1.0) if mass is None or counts is not None else _relative(mass)
    rows = _described(Rows(values, mass), x, dropped, counts is not None)
    rows.weight_unit = unit
    return rows


def as_part(x: object, weights: object, counts: object, nan_policy: str) -> Rows:
    """One part of many: it may be empty, and its weights keep their scale."""
    (values,), mass, dropped = usable_rows([checks.real_vector(x)], weights, counts, nan_policy)
    if mass is not None and mass.max(initial=0) > MAX_WEIGHT:
        raise InputError(
            _WEIGHTS, f" that come in parts must not exceed {MAX_WEIGHT:g}. Rescale them."
        )
    return _described(Rows(values, mass), x, dropped, counts is not None)


def is_dask(x: object) -> bool:
    return hasattr(type(x), "__dask_graph__") and hasattr(x, "to_delayed")


def nothing_left(dropped: int, weighted: bool) -> ValueError:
    """The error for a sample with no row to use."""
    if dropped:
        return InputError(f"All {dropped:,} values of ", DATA, " are missing (NaN).")
    cause = ", or its weights or counts are all zero" if weighted else ""
    return InputError(DATA, f" is empty{cause}. A density needs at least one value.")


def usable_rows(
    columns: Sequence[NDArray[Any]], weights: object, counts: object, nan_policy: str
) -> tuple[Sequence[NDArray[Any]], FloatArray | None, int]:
    """The columns and the weights of the rows that count, and the number left out as missing."""
    mass, dropped = _checked_weights(weights, counts, columns[0].size), 0
    if mass is not None and mass.min(initial=1) == 0:
        columns, mass = [column[mass > 0] for column in columns], mass[mass > 0]
    if nan_policy == "raise" or checks.choice(nan_policy, "nan_policy", _POLICIES) == "raise":
        return columns, mass, dropped
    # A minimum is NaN if any value is, and needs no array of flags.
    if gaps := [np.isnan(column) for column in columns if np.isnan(column.min(initial=0))]:
        kept = ~np.logical_or.reduce(gaps)
        dropped = kept.size - int(np.count_nonzero(kept))
        columns, mass = [column[kept] for column in columns], None if mass is None else mass[kept]
    return columns, mass, dropped


def _described(rows: Rows, x: object, dropped: int, counted: bool) -> Rows:
    rows.dropped, rows.counted = dropped, counted
    if not isinstance(x, np.ndarray):
        name, rows.library = getattr(x, "name", None), library_of(x)
        rows.name = name if isinstance(name, str) and name else None
        if rows.library is None:
            rows.dropped += earlier if isinstance(earlier := getattr(x, "dropped", 0), int) else 0
    return rows


def row_weights(weights: object, counts: object, size: int) -> FloatArray | None:
    """Check the weights or the counts, whichever were given, of a whole table's `size` rows."""
    mass = _checked_weights(weights, counts, size)
    if mass is not None and not mass.any():
        raise nothing_left(0, weighted=True)
    return mass


def not_both() -> ValueError:
    return InputError("Give ", _WEIGHTS, " or ", _COUNTS, ", not both.")


def _checked_weights(weights: object, counts: object, size: int) -> FloatArray | None:
    if weights is None and counts is None:
        return None
    if weights is not None and counts is not None:
        raise not_both()
    option, given = (_WEIGHTS, weights) if counts is None else (_COUNTS, counts)
    mass = checks.float_vector(given, option.name)
    if mass.size != size:
        raise InputError(
            DATA, f" has {size:,} values but ", option, f" has {mass.size:,}. Give one for each."
        )
    if not (mass.min(initial=0) >= 0 and (top := mass.max(initial=0)) < math.inf):
        where = np.argmin((mass >= 0) & (mass < math.inf))
        raise InputError(
            option, f" must be finite and not negative, but position {where} holds {mass[where]:g}."
        )
    if counts is not None and (top > 2**53 or (mass != np.floor(mass)).any()):
        raise InputError(
            _COUNTS, " must be whole numbers up to 2**53. For others, use ", Option("weights"), "."
        )
    return mass


def _relative(weights: FloatArray) -> tuple[FloatArray | None, float]:
    """Weights whose squares can be summed, or None if all are equal; and their unit."""
    top = float(weights.max())
    if weights[0] == top and weights.min() == top:
        return None, top
    if 1e-50 < top < 1e50:
        return weights, 1.0
    return np.maximum(weights / top, 5e-324), top
