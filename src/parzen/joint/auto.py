"""The default kernel for several columns: a plug-in rule for both its size and its shape.

In units where the kernel is the standard normal, the asymptotic error is least when the
curvature matrix ∫Δf·∇∇ᵀf is the identity over (4π)^(d/2)·n. Each round estimates that matrix with
a wider copy of the kernel as the pilot, and stretches the kernel to suit it.

Wand, M. P. and Jones, M. C. (1994). Multivariate plug-in bandwidth selection. Comput. Statist. 9.
"""

import math
from functools import cache, reduce
from typing import Any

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
    picks = rows.picks(4096)
    if not rows.counted:  # A row that is picked twice is no tie.
        picks = picks[np.diff(picks, prepend=-1) > 0]
    picked = rows.columns.take(picks, axis=1)
    firsts, times = _distinct(picked, None)
    # A pile is one of a few rows that come far more often than any other.
    top = np.argsort(-times)[:21]
    if (drops := np.flatnonzero(times[top[:-1]] > 3 * times[top[1:]] + 3)).size:
        piled = [(rows.columns == picked[:, [i]]).all(0) for i in firsts[top[: drops[-1] + 1]]]
        if (factor := _for_rest(rows, ~np.any(piled, axis=0))) is not None:
            return factor
    start = scott(rows)
    if rows.d > _MOST_COLUMNS:
        return start
    some = rows.thinned(1 << 18 if rows.d == 2 else 1024)
    thinning = (rows.effective_n / some.effective_n) ** (1 / (rows.d + 4))
    # Copies of a row tell no more of the shape than one heavier row. They often stand together.
    together = (picked == rows.columns.take(picks - 1, axis=1)).all(0).any()
    if together or rows.counted or times.size < picks.size:
        firsts, weights = _distinct(some.columns, some.shares)
        some = JointRows(some.columns[:, firsts], weights, False, some.names)
    factor = _plug_in(some, thinning, start, _floors(rows, start, picked))
    if _size(start) > 30 * _size(factor):
        heights = JointSum(some, factor * thinning, exact=False).left_out(slice(None))
        lone = heights * some.effective_n < 0.01
        wider = _for_rest(some, lone) if 0.2 < some.shares @ lone < 0.99 else None
        if wider is not None and _size(wider) > 30 * _size(factor):
            return np.asarray(wider / thinning)
    return _for_tails(some, thinning, start, factor)


def _for_rest(rows: JointRows, rest: NDArray[np.bool_]) -> FloatArray | None:
    try:
        return auto(rows.where(rest)) * max(math.sqrt(rows.shares @ rest), 2 / 3)
    except InputError:  # They have no spread of their own.
        return None


def _size(factor: FloatArray) -> float:
    """The geometric mean of the kernel's axes."""
    return math.exp(np.log(factor.diagonal()).mean())


def _distinct(
    columns: FloatArray, weights: FloatArray | None
) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """The position of each distinct row, and its total weight."""
    keys = np.zeros(columns.shape[1], np.uint64)
    for bits in (columns + 0.0).view(np.uint64):  # A hash. Adding 0 turns −0 into 0.
        keys = (keys ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    order = keys.argsort()
    starts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
    return order[starts], np.add.reduceat(
        np.ones(keys.size) if weights is None else weights[order], starts
    )


def _floors(rows: JointRows, start: FloatArray, picked: FloatArray) -> list[FloatArray]:
    """Factors of covariances, of any rank, that the kernel's must be at least as wide as.

    One hides the steps of rounded values; but two or three values are classes, and stay apart.
    The others keep a column's piles from passing for ridges, by smoothing it as it would be alone.
    """
    floors, steps = [], np.zeros(rows.d)
    for i, (sample, values) in enumerate(zip(rows.samples, map(np.unique, picked), strict=True)):
        if 1 < values.size <= 3:
            steps[i] = min(np.diff(values).min(), 2 * sample.sd) / 5
        elif 1 < values.size < picked.shape[1]:
            steps[i] = 0.76 * found.step if (found := rounding(sample)) else 0
            # A few common values with gaps between them are each like a pile.
            few = values.size < picked.shape[1] / 4 and np.median(np.diff(values)) > 2 * steps[i]
            if few or piles(sample):
                sd = math.hypot(*start[i])
                trend = start @ (start[i] / sd)  # How the other columns move with this one.
                floors.append(trend[:, None] * min(apply_rule("auto", sample) / sd, 1))
    return [*floors, np.diag(steps)] if steps.any() else floors


def _plug_in(
    rows: JointRows, thinning: float, start: FloatArray, floors: list[FloatArray]
) -> FloatArray:
    """Go down from `start` to the first kernel that is the best for the curvature that it sees.

    The `rows` may be a subsample, which needs a kernel `thinning` times as wide.
    """
    d, n = rows.d, rows.effective_n
    # The pilot whose smoothing makes up for each row's pair with itself, for normal data.
    pilot = max((16 * 2 ** (d / 2) / ((d + 4) * n)) ** (1 / (d + 6)) / normal_scale(n, d), 1.55)
    own = d * (d + 2) / (2 * math.pi) ** (d / 2) / n  # Those pairs' part of the curvature's trace.
    factor = reduce(_at_least, floors, start)
    for _ in range(100):
        whiten = whitener(factor)
        values, axes = np.linalg.eigh(_curvature(rows, whiten / (pilot * thinning)))
        logs = np.log(values := np.maximum(values, own / d / 4))
        logs -= logs.mean()
        chance = _NOISE * math.sqrt(own / values.sum())
        size = pilot * (d / ((4 * math.pi) ** (d / 2) * n * values.sum())) ** (1 / (d + 4))
        stretches = size * np.exp((logs.clip(-chance, chance) - logs) / 3)
        # No density with this covariance wants a kernel over 1.1 times Scott's (Terrell 1990).
        turns, lengths, _ = np.linalg.svd(whitener(start) @ factor @ axes * stretches)
        better = (
            factor @ axes * stretches if lengths[0] < 1.1 else start @ turns * lengths.clip(0, 1.1)
        )
        better = reduce(_at_least, floors, triangular(better))
        if (better.diagonal() < 5e-8 * np.abs(better).max(1)).any():  # Rows lie on a line.
            break
        factor = better
        if np.abs(whiten @ factor - np.eye(d)).max() < 0.02:
            break
    return factor


def _at_least(factor: FloatArray, floor: FloatArray) -> FloatArray:
    """The kernel, stretched in the directions where the floor is wider."""
    axes, lengths, _ = np.linalg.svd(whitener(factor) @ floor)
    stretches = np.ones(len(factor))
    stretches[: lengths.size] = np.maximum(lengths, 1)
    return triangular(factor @ axes * stretches)


def _for_tails(
    rows: JointRows, thinning: float, start: FloatArray, factor: FloatArray
) -> FloatArray:
    """Widen the kernel towards `start`, since the squared error heeds the peaks alone.

    A little always helps, the more so in more columns. It goes on while over one row in 20 has
    no close neighbour, for the estimate would have a bump on each.
    """
    factor = factor * min(max(_size(start) / _size(factor), 1), 0.96 + 0.07 * rows.d)
    axes, room, _ = np.linalg.svd(whitener(factor) @ start)
    probes, stretch, wider = rows.picks(1024), 1.0, factor
    while room[0] > 1.5 * stretch:
        heights = JointSum(rows, wider * thinning, exact=False).left_out(probes)
        if np.mean(heights * rows.effective_n < math.exp(-0.6 * rows.d)) < 0.05:
            break
        stretch *= 1.25
        wider = triangular(factor @ axes * room.clip(1, stretch))
    return wider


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
