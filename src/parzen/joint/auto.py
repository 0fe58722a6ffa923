"""The default kernel for several columns: a plug-in rule for both its size and its shape.

In units where the kernel is the standard normal, the asymptotic error is least when the
curvature matrix ∫Δf·∇∇ᵀf is the identity over (4π)^(d/2)·n. Each round estimates that matrix with
a wider copy of the kernel as the pilot, and stretches the kernel to suit it.

Wand, M. P. and Jones, M. C. (1994). Multivariate plug-in bandwidth selection. Comput. Statist. 9.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from parzen._engine import scatter
from parzen._utils.errors import InputError
from parzen._utils.typedefs import FloatArray
from parzen.joint.covariance import spread
from parzen.joint.rows import JointRows
from parzen.joint.sums import JointSum, triangular, whitener
from parzen.kde.rules.registry import apply_rule
from parzen.sample.rounding import piles, rounding

_MOST_COLUMNS = 8  # In more, no sample shows curvature, and Scott's rule is used.
_CELLS = 3  # To a standard deviation of the pilot.
_NOISE = 0.15  # Scales the departures from a round curvature that are put down to chance.


def normal_scale(n: float, d: int) -> float:
    """The best kernel for normal data, as a share of their spread (Silverman 1986, 4.3.2)."""
    return float((n * (d + 2) / 4) ** (-1 / (d + 4)))


def scott(rows: JointRows) -> FloatArray:
    """Scott (1992), Multivariate Density Estimation, section 6.3."""
    return np.asarray(spread(rows) * rows.effective_n ** (-1 / (rows.d + 4)))


def auto(rows: JointRows) -> FloatArray:
    """The kernel's factor.

    Rows that are piled on a point or a line would shrink it to nothing, so it is chosen for the
    rest, and then narrowed a little for the pile's sake.
    """
    factor = None
    if (piled := _piled(rows)) is not None:
        factor = _for_rest(rows, ~piled)
    if factor is not None:
        return factor
    start = scott(rows)
    if rows.d > _MOST_COLUMNS:
        return start
    some = rows.thinned(1 << 18 if rows.d == 2 else 1024)
    factor = _plug_in(some, rows, start)
    if _size(start) > 30 * _size(factor):
        lone = JointSum(rows, factor, exact=False).left_out(slice(None)) < 0.01 / rows.effective_n
        wider = _for_rest(rows, lone) if 0.2 < rows.shares @ lone < 0.99 else None
        if wider is not None and _size(wider) > 30 * _size(factor):
            return wider
    return factor


def _for_rest(rows: JointRows, rest: NDArray[np.bool_]) -> FloatArray | None:
    try:
        return auto(rows.where(rest)) * max(math.sqrt(rows.shares @ rest), 2 / 3)
    except InputError:  # They have no spread of their own.
        return None


def _size(factor: FloatArray) -> float:
    """The geometric mean of the kernel's axes."""
    return math.exp(np.log(factor.diagonal()).mean())


def _repeats(rows: JointRows) -> tuple[FloatArray, NDArray[np.intp]]:
    """The distinct rows of a subsample, the commonest first, and how often each comes."""
    some = rows.columns[:, rows.picks(4096)] + 0.0  # Turns −0 into 0.
    keys = np.random.default_rng(0).integers(1 << 62, size=rows.d) * 2 + 1
    bits = some.view(np.int64)
    _, firsts, times = np.unique(
        keys @ (bits ^ (bits >> 32)), return_index=True, return_counts=True
    )
    order = np.argsort(-times)
    return some[:, firsts[order]], times[order]


def _piled(rows: JointRows) -> NDArray[np.bool_] | None:
    """Which rows equal one of a few that come far more often than any other."""
    distinct, times = _repeats(rows)
    top = times[:21]
    if not (steps := np.flatnonzero(top[:-1] > 3 * top[1:] + 3)).size:
        return None
    points = distinct.T[: steps[-1] + 1, :, None]
    return np.asarray(np.any([(rows.columns == point).all(0) for point in points], axis=0))


def _floors(rows: JointRows) -> tuple[FloatArray, FloatArray]:
    """For each column, the least width of the kernel: along any slice, and in all.

    The first hides the step of rounded values. The second keeps ties from passing for peaks, by
    smoothing as much as the column would be alone. Two or three values are classes: kept apart.
    """
    times = _repeats(rows)[1]
    repeated = times.size < 0.99 * times.sum()
    steps, widths = np.zeros((2, rows.d))
    for i, sample in enumerate(rows.samples):
        values = np.unique(some := rows.columns[i, rows.picks(4096)])
        if 1 < values.size <= 3:
            steps[i] = min(np.diff(values).min(), 2 * sample.sd) / 5
        elif values.size < some.size:
            steps[i] = 0.75 * found.step if (found := rounding(sample)) else 0
            widths[i] = apply_rule("auto", sample) if repeated or piles(sample) else 0
    return steps, widths


def _plug_in(some: JointRows, rows: JointRows, start: FloatArray) -> FloatArray:
    """Go down from `start` to the first kernel that is the best for the curvature that it sees."""
    d, n, (steps, widths) = rows.d, some.effective_n, _floors(rows)
    # The pilot whose smoothing makes up for each row's pair with itself, for normal data.
    pilot = max((16 * 2 ** (d / 2) / ((d + 4) * n)) ** (1 / (d + 6)) / normal_scale(n, d), 1.55)
    own = d * (d + 2) / (2 * math.pi) ** (d / 2) / n  # Those pairs' part of the curvature's trace.
    thinning = normal_scale(n, d) / normal_scale(rows.effective_n, d)
    factor = _widened(start, steps, widths)
    for _ in range(100):
        values, axes = np.linalg.eigh(_curvature(some, whitener(factor * pilot * thinning)))
        logs = np.log(values := np.maximum(values, own / d / 4))
        logs -= logs.mean()
        chance = _NOISE * math.sqrt(own / values.sum())
        size = pilot * (d / ((4 * math.pi) ** (d / 2) * n * values.sum())) ** (1 / (d + 4))
        size = min(size, 1.1 * _size(start) / _size(factor))  # None is smoother (Terrell 1990).
        stretches = size * np.exp((logs.clip(-chance, chance) - logs) / 3)
        factor, last = _widened(triangular(factor @ axes * stretches), steps, widths), factor
        if (factor.diagonal() < 5e-8 * np.abs(factor).max(1)).any():  # Rows lie on a line.
            return last
        if np.abs(whitener(last) @ factor - np.eye(d)).max() < 0.02:
            break
    # The squared error heeds the peaks, and the tails want more, the more so with more columns.
    return factor * min(max(_size(start) / _size(factor), 1), 0.96 + 0.07 * d)


def _widened(factor: FloatArray, steps: FloatArray, widths: FloatArray) -> FloatArray:
    if widths.any():
        factor = factor * np.maximum(widths / np.hypot.reduce(np.abs(factor), axis=1), 1)[:, None]
    if steps.any():
        axes, lengths, _ = np.linalg.svd(whitener(factor) * steps)
        factor = triangular(factor @ axes * np.maximum(lengths, 1))
    return factor


def _curvature(rows: JointRows, whiten: FloatArray) -> FloatArray:
    """The curvature matrix, in units where the pilot is the standard normal."""
    if rows.d > 2:
        sums = scatter.pair_curvature(rows.columns, rows.shares, whiten)
        return np.asarray(sums / (2 * math.pi) ** (rows.d / 2))
    # Counts on a torus have the same Fourier transform as the rows, at fewer frequencies.
    counts = scatter.wrapped_counts(rows.columns, rows.weights, rows.centre, _CELLS * whiten)
    waves = np.fft.rfft2(counts).ravel()
    power = (waves.real**2 + waves.imag**2) / waves[0].real ** 2
    return np.reshape(_frequency_weights() @ power, (2, 2))


@cache
def _frequency_weights() -> FloatArray:
    """What turns a power spectrum into the curvature matrix, by Parseval's theorem."""
    side = scatter.TORUS
    cycles = np.meshgrid(np.fft.fftfreq(side), np.fft.rfftfreq(side), indexing="ij")
    omega = 2 * math.pi * _CELLS * np.reshape(cycles, (2, -1))
    squares, mirrored = (omega**2).sum(0), 1 + (omega[1] > 0)
    weights = squares * np.exp(-squares / 2) * mirrored * (_CELLS / side) ** 2
    return np.reshape(omega[:, None] * omega * weights, (4, -1))
