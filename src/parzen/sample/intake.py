"""From whatever the caller has to a `Sample`."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils import checks
from parzen._utils.typedefs import FloatArray
from parzen.sample.base import Sample
from parzen.sample.rows import Rows

MAX_WEIGHT = 1e100  # So that the squares of any number of weights can be summed.


def as_sample(
    x: object,
    weights: object = None,
    counts: object = None,
    nan_policy: str = "raise",
) -> Sample:
    """Check the input's form, and drop the rows that do not count.

    Values are checked for NaN and infinity by the first pass over them (`Sample.summary`).
    """
    if not isinstance(x, np.ndarray):
        if is_dask(x):
            from parzen.sample.partitions import Partitions

            return Partitions(x, weights, counts, nan_policy)
        if isinstance(x, Sample) or hasattr(x, "_snapshot"):
            if weights is not None or counts is not None:
                raise ValueError("A sketch carries its own weights. Leave out weights and counts.")
            return x if isinstance(x, Sample) else x._snapshot()

    values, mass, dropped = _usable(x, weights, counts, nan_policy)
    if not values.size:
        raise nothing_left(dropped, weights is not None or counts is not None)
    unit = 1.0
    if mass is not None and counts is None:
        mass, unit = _relative(mass)
    rows = _rows(x, values, mass, dropped)
    rows.counted, rows.weight_unit = counts is not None, unit
    return rows


def as_part(x: object, weights: object, counts: object, nan_policy: str) -> Rows:
    """Like `as_sample`, for one part of many: it may be empty, and weights keep their scale."""
    values, mass, dropped = _usable(x, weights, counts, nan_policy)
    if mass is not None and mass.max(initial=0) > MAX_WEIGHT:
        raise ValueError(
            f"weights that come in parts must not exceed {MAX_WEIGHT:g}. Rescale them."
        )
    rows = _rows(x, values, mass, dropped)
    rows.counted = counts is not None
    return rows


def is_dask(x: object) -> bool:
    return hasattr(type(x), "__dask_graph__") and hasattr(x, "to_delayed")


def nothing_left(dropped: int, weighted: bool) -> ValueError:
    """The error for a sample with no row to use."""
    if dropped:
        return ValueError(f"All {dropped:,} values of x are missing (NaN).")
    cause = "x is empty, or its weights or counts are all zero" if weighted else "x is empty"
    return ValueError(f"{cause}. A density needs at least one value.")


def _usable(
    x: object, weights: object, counts: object, nan_policy: str
) -> tuple[NDArray[Any], FloatArray | None, int]:
    """The values that count, their weights, and the number left out as missing."""
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    values = checks.real_vector(x)
    mass, dropped = _checked_weights(weights, counts, values.size), 0
    if mass is not None and mass.min(initial=1) == 0:
        values, mass = values[mass > 0], mass[mass > 0]
    # A minimum is NaN if any value is, and needs no array of flags.
    if omit and values.dtype.kind == "f" and np.isnan(values.min(initial=0)):
        kept = ~np.isnan(values)
        dropped = values.size - int(np.count_nonzero(kept))
        values, mass = values[kept], None if mass is None else mass[kept]
    return values, mass, dropped


def _rows(x: object, values: NDArray[Any], mass: FloatArray | None, dropped: int) -> Rows:
    rows = Rows(values, mass)
    rows.dropped = dropped
    if not isinstance(x, np.ndarray):
        name = getattr(x, "name", None)
        rows.name = name if isinstance(name, str) and name else None
        rows.dropped += earlier if isinstance(earlier := getattr(x, "dropped", 0), int) else 0
    return rows


def row_weights(weights: object, counts: object, size: int) -> FloatArray | None:
    """Check the weights or the counts, whichever were given, of a whole table's `size` rows."""
    mass = _checked_weights(weights, counts, size)
    if mass is not None and not mass.any():
        raise nothing_left(0, weighted=True)
    return mass


def _checked_weights(weights: object, counts: object, size: int) -> FloatArray | None:
    if weights is None and counts is None:
        return None
    if weights is not None and counts is not None:
        raise ValueError("Give weights or counts, not both.")
    name, given = ("weights", weights) if counts is None else ("counts", counts)
    mass = checks.float_vector(given, name)
    if mass.size != size:
        raise ValueError(f"x has {size:,} values but {name} has {mass.size:,}. Give one for each.")
    if not (mass.min(initial=0) >= 0 and (top := mass.max(initial=0)) < math.inf):
        where = np.argmin((mass >= 0) & (mass < math.inf))
        raise ValueError(
            f"{name} must be finite and not negative, but position {where} holds {mass[where]:g}."
        )
    if counts is not None and (top > 2**53 or (mass != np.floor(mass)).any()):
        raise ValueError("counts must be whole numbers up to 2**53. For others, use weights=.")
    return mass


def _relative(weights: FloatArray) -> tuple[FloatArray | None, float]:
    """Weights whose squares can be summed, or None if all are equal; and their unit."""
    top = float(weights.max())
    if weights[0] == top and weights.min() == top:
        return None, top
    if 1e-50 < top < 1e50:
        return weights, 1.0
    return np.maximum(weights / top, 5e-324), top
