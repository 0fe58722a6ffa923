"""From whatever the caller has to a `Sample`."""

import math

import numpy as np

from parzen import checks
from parzen.sample.base import Sample
from parzen.sample.rows import Rows
from parzen.typedefs import FloatArray


def as_sample(
    x: object,
    weights: object = None,
    counts: object = None,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Sample:
    """Check the input's form, and drop the rows that do not count.

    Values are checked for NaN and infinity by the first pass over them (`Sample.summary`).
    """
    omit = checks.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    if workers is not None:
        workers = checks.whole(workers, "workers", 1)
    if isinstance(x, Sample):
        if weights is not None or counts is not None:
            raise ValueError("This input carries its own weights. Leave out weights and counts.")
        return x

    values = checks.real_vector(x)
    if not values.size:
        raise ValueError("x is empty. A density needs at least one value.")
    mass = row_weights(weights, counts, values.size)
    dropped = 0
    if mass is not None and mass.min() == 0:
        values, mass = values[mass > 0], mass[mass > 0]
    if (
        omit
        and values.dtype.kind == "f"
        and (dropped := np.count_nonzero(gaps := np.isnan(values)))
    ):
        if dropped == values.size:
            raise ValueError(f"All {dropped:,} values of x are missing (NaN).")
        values, mass = values[~gaps], None if mass is None else mass[~gaps]

    unit = 1.0
    if mass is not None and counts is None:
        mass, unit = _relative(mass)
    rows = Rows(values, mass, workers)
    rows.counted, rows.weight_unit = counts is not None, unit
    rows.dropped = int(dropped)
    if not isinstance(x, np.ndarray):
        name = getattr(x, "name", None)
        rows.name = name if isinstance(name, str) and name else None
        rows.dropped += earlier if isinstance(earlier := getattr(x, "dropped", 0), int) else 0
    return rows


def row_weights(weights: object, counts: object, size: int) -> FloatArray | None:
    """Check the weights or the counts, whichever were given, of `size` rows."""
    if weights is None and counts is None:
        return None
    if weights is not None and counts is not None:
        raise ValueError("Give weights or counts, not both.")
    name, given = ("weights", weights) if counts is None else ("counts", counts)
    mass = checks.float_vector(given, name)
    if mass.size != size:
        raise ValueError(f"x has {size:,} values but {name} has {mass.size:,}. Give one for each.")
    if not (mass.min() >= 0 and (top := mass.max()) < math.inf):
        where = np.argmin((mass >= 0) & (mass < math.inf))
        raise ValueError(
            f"{name} must be finite and not negative, but position {where} holds {mass[where]:g}."
        )
    if top == 0:
        raise ValueError(f"{name} are all zero. At least one must be positive.")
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
