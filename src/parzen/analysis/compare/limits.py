"""Limits for the historical VaR and ES that hold when volatility comes in spells.

They start from the limits for independent values, and widen by how much the sample's own scale
drifts between ten stretches of its rows. A bootstrap cannot do this: a calm sample has no wild
spell to resample. The multiples of the drift were set by simulation (benchmarks/calibration.py).
"""

import math
from typing import NamedTuple

import numpy as np

from parzen._utils.typedefs import FloatArray, Tail
from parzen.analysis.compare.history import History
from parzen.analysis.compare.records import Interval
from parzen.sample import Rows

CONFIDENCE = 0.95
FEWEST_IN_TAIL = 5
FEWEST_IN_ORDER = 1500  # A shorter history may lie wholly within one calm spell.
_Z = 1.96
_STRETCHES = 10


class Drift(NamedTuple):
    """How unsure the long-run scale is, as a share of it, and the rows in each stretch."""

    size: float
    length: int


def drift(history: History) -> Drift | None:
    """The drift, which is 0 for rows in no order of time, and None for a sketch."""
    rows = history.given
    if not isinstance(rows, Rows):
        return None
    values, (median,) = rows.values, history.sample.quantiles(0.5)
    # A frequency table, or a sorted column, says nothing about time.
    if rows.counted or rows.size < _STRETCHES or _is_sorted(values):
        return Drift(0.0, 1)
    unit = rows.summary.spread
    scales = np.array([abs(part - median).mean() for part in np.array_split(values, _STRETCHES)])
    scales = np.maximum(scales / unit, 0.01 * scales.mean() / unit)
    found = float(np.log(scales).std(ddof=1)) / math.sqrt(_STRETCHES)
    squares = 1 + ((rows.summary.mean - median) / unit) ** 2
    chance = math.sqrt(max(squares / scales.mean() ** 2 - 1, 0.01) / rows.size)
    # Drift beyond chance shows that spells last, and then ten stretches understate it.
    return Drift(found * min(max(found / chance, 1), 2), round(rows.size / _STRETCHES))


def _is_sorted(values: FloatArray) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def intervals(
    history: History, drift: Drift | None, level: float, tail: Tail
) -> tuple[Interval, Interval] | tuple[None, None]:
    """The limits of the VaR and of the ES, if the sample is long enough for them to hold."""
    n, share = history.total, 1 - level
    count = n * share
    if not drift or count < FEWEST_IN_TAIL - 1e-9 or (drift.length > 1 and n < FEWEST_IN_ORDER):
        return None, None
    var, es = history.risk(level, tail)
    median = history.sample.quantiles(0.5)[0] * (1 if tail == "upper" else -1)

    # Wild spells weigh more, the deeper the tail and the shorter the history.
    sway = drift.size * (math.log(share) / math.log(0.01) + 520 / n)

    # The number of values beyond the true VaR is binomial, so two order statistics enclose it.
    slack = _Z * math.sqrt(count * level)
    ranks = min(count + slack + 1, n), max(count - slack - 0.5, 0.5)
    low, high = (float(history.worst(rank / n, tail)[0][-1]) for rank in ranks)
    reach = abs(var - median)
    var_limits = (
        var - math.hypot(var - low, reach * math.expm1(-2 * sway)),
        var + math.hypot(high - var, reach * 5 * sway),
    )

    # The ES has a skewed error, whose size a sample that lacks a crash understates.
    losses, shares = history.worst(share, tail)
    reach = max(es - median, var - low)
    excesses = (losses - var) / (reach or 1)
    error = math.sqrt(max(shares @ excesses**2, (1.5 * shares @ excesses) ** 2) / count)
    down = math.hypot(2 * error, 2 * sway)
    up = math.hypot(math.expm1((2 + 5 / math.sqrt(count)) * error), 7 * sway)
    es_limits = min(es + reach * math.expm1(-down), es - var + var_limits[0]), es + reach * up
    return var_limits, (es_limits[0], max(es_limits[1], var_limits[1]))
