"""The step to which a sample's values were rounded."""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine.jit import compiled, helper
from parzen._utils.typedefs import FloatArray
from parzen.sample.base import Sample
from parzen.sample.repeats import (
    FEW_ROWS,
    MANY_ROWS,
    UNDERFLOWED,
    VARIANT,
    Repeats,
    repeats,
    shortest,
)

_SLACK = 0.01  # How far, in steps, a rounded value may lie from its multiple.
_UNROUNDED = 0.2  # The share of rows that may lie anywhere.
_FINEST = 1e-4  # Of the gaps between values. A finer step has no effect on any estimate.


class Rounding(NamedTuple):
    """At least four values in five are `origin + k * step` for some whole k."""

    step: float
    origin: float  # 0 if the values are multiples of the step, and else one of the values.


def rounding(sample: Sample, seen: Repeats | None = None) -> Rounding | None:
    """The largest step to which nearly all values are rounded, or None for continuous data.

    It reads a subsample, unless its `repeats` are `seen` already, and does not check that the
    values are finite.
    """
    if seen is None:
        seen = repeats(sample, MANY_ROWS if sample.counted else FEW_ROWS)
        # A few common values may hide the others.
        if seen.values.size < FEW_ROWS // 4 and not sample.counted:
            seen = repeats(sample)
    values, rows, error = seen
    step, anchor, length, misfit = _largest_step(values, rows)
    if step < VARIANT * math.ulp(abs(anchor) + UNDERFLOWED):  # Or it is float64's own.
        return None
    precision = 2.0**-23 if sample.dtype == np.float32 else 2.0**-52
    noise = 2 * misfit + error + min(precision * (abs(anchor) + length), _SLACK * step)
    short = shortest(step, (noise / length + 1e-11) * step)
    step = short if short == float(f"{short:.5e}") else step  # Such as 0.1, but not 1/3.
    return Rounding(step, 0.0 if abs(math.remainder(anchor, step)) < _SLACK * step else anchor)


@compiled
def _largest_step(values: FloatArray, rows: FloatArray) -> tuple[float, float, float, float]:
    """Try the common divisor of the gaps in a few places, and keep the largest that fits all over.

    Returns the step or 0, a value that fits it, the range of those that do, and their misfit.
    """
    best, size = (0.0, 0.0, 0.0, 0.0), values.size
    total = repeated = first = second = 0.0
    for count in rows:
        total, repeated = total + count, repeated + count * (count > 1.5)
        if count > second:  # Here and below, `max`, `min` and `**` would be slow to compile.
            first, second = (count, first) if count > first else (first, count)
    # Any two values fit some step, so the two commonest are no evidence.
    rest = total - first - second
    # Where most rows repeat, the lone values may be the unrounded ones.
    least = 1.5 if repeated - first - second > rest / 2 else 0.0
    noise = 1e-7 * (values[3 * size // 4] - values[(size - 1) // 4])
    spare = _UNROUNDED * rest - 2 if _UNROUNDED * rest > 2 else 0.0
    places = size - 1 if size <= 12 else 12
    for place in range(places):
        start = place * (size - 1) // places
        while start < size - 1 and rows[start] < least:
            start += 1
        step, last, gaps = 0.0, values[start], 0
        for i in range(start + 1, size):
            if rows[i] >= least and values[i] - last > noise:
                step = _divisor(values[i] - last, step) if gaps else values[i] - last
                last, gaps = values[i], gaps + 1
                if gaps == 3 or not step:
                    break
        if step > 1.1 * best[0]:
            fit = _follow(values, rows, start, step, least, spare)
            if fit[0] and total > 2:
                best = fit
    return best


@helper
def _divisor(a: float, b: float) -> float:
    """Euclid's greatest common divisor, allowing for noise; or 0 if there is none."""
    least = _FINEST * a
    while b > least:
        a, b = b, abs(a - np.rint(a / b) * b)
        if b < _SLACK * a:
            return a
    return 0.0


@helper
def _follow(
    values: FloatArray, rows: FloatArray, start: int, step: float, least: float, spare: float
) -> tuple[float, float, float, float]:
    """Walk both ways from `start`, and give up once `spare` rows have missed the step.

    Each value with at least `least` rows that fits the step makes it more precise.
    """
    length = steps = misfit = variants = run = 0.0
    chance = 1.0  # That continuous values would fit as closely.
    for direction in (1, -1):
        last = values[start]
        for i in range(start + direction, values.size if direction > 0 else -1, direction):
            gap = abs(values[i] - last)
            count = np.rint(gap / step)
            miss = abs(gap - count * step)
            if not miss < _SLACK * step:
                spare -= rows[i]
                if spare < 0:
                    return 0.0, 0.0, 0.0, 0.0
            elif rows[i] >= least and not count:
                variants, run = variants + 1, run + 1
                if run > 16 and run > values.size / 8:  # As where values span many powers of ten.
                    return 0.0, 0.0, 0.0, 0.0
            elif rows[i] >= least and count * _FINEST * _FINEST < 1:
                chance *= miss / step if steps else 1.0
                length, steps = length + gap, steps + count
                misfit = miss if miss > misfit else misfit
                step, last, run = length / steps, values[i], 0.0
    # Arithmetic leaves a few variants of each multiple. Many are a cluster of unrounded values.
    sure = (chance * steps * steps < 1e-5 and variants < 4 * (steps + 1)) or values.size == 2
    return step if sure and steps else 0.0, values[start], length, misfit
