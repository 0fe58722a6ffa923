"""The default kernel for several columns: a plug-in rule for both its size and its shape.

In units where the kernel is the standard normal, the asymptotic error is least when the
curvature matrix ∫Δf·∇∇ᵀf is the identity over (4π)^(d/2)·n. Each round estimates that matrix with
a wider copy of the kernel as the pilot, and stretches the kernel to suit it.

Wand, M. P. and Jones, M. C. (1994). Multivariate plug-in bandwidth selection. Comput. Statist. 9.
"""

import math
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from parzen._engine import scatter
from parzen._utils.errors import InputError
from parzen._utils.typedefs import FloatArray
from parzen.joint.covariance import spread
from parzen.joint.factors import axes_of, stretching, triangular, whitener
from parzen.joint.rows import JointRows
from parzen.joint.sums import JointSum
from parzen.joint.ties import Ties, merged

_MOST_COLUMNS = 8  # In more, no sample shows curvature, and Scott's rule is used.
_CELLS = 3  # To a standard deviation of the pilot.
_WAVES = 42  # The pilot leaves nothing of the torus's higher frequencies.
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
    ties = Ties(rows)
    if (piled := ties.piled()) is not None and (factor := _for_rest(rows, ~piled)) is not None:
        return factor
    start = scott(rows)
    if rows.d > _MOST_COLUMNS:
        return start
    some = rows.thinned(1 << 18 if rows.d == 2 else 1024)
    thinning = (rows.effective_n / some.effective_n) ** (1 / (rows.d + 4))
    some = merged(some) if ties.copies() else some
    factor = _plug_in(some, thinning, start, ties.floors(start))
    if _size(start) > 30 * _size(factor):  # The rows may be nearly piled, but for some noise.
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
    return math.exp(sum(map(math.log, factor.diagonal().tolist())) / len(factor))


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
    factor, to_start = reduce(_at_least, floors, start), whitener(start)
    for _ in range(100):
        whiten = whitener(factor)
        values, axes = axes_of(_curvature(rows, whiten / (pilot * thinning)))
        logs = np.log(values := np.maximum(values, own / d / 4))
        logs -= logs.mean()
        chance = _NOISE * math.sqrt(own / values.sum())
        size = pilot * (d / ((4 * math.pi) ** (d / 2) * n * values.sum())) ** (1 / (d + 4))
        stretches = size * np.exp((logs.clip(-chance, chance) - logs) / 3)
        # No density with this covariance wants a kernel over 1.1 times Scott's (Terrell 1990).
        better = factor @ axes * stretches
        turns, lengths = stretching(to_start @ better)
        better = better if lengths[0] < 1.1 else start @ turns * lengths.clip(0, 1.1)
        better = reduce(_at_least, floors, triangular(better))
        if (better.diagonal() < 5e-8 * np.abs(better).max(1)).any():  # Rows lie on a line.
            break
        factor = better
        if np.abs(whiten @ factor - np.eye(d)).max() < 0.02:
            break
    return factor


def _at_least(factor: FloatArray, floor: FloatArray) -> FloatArray:
    """The kernel, stretched in the directions where the floor is wider."""
    axes, lengths = stretching(whitener(factor) @ floor)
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
    axes, room = stretching(whitener(factor) @ start)
    stretch, wider = 1.0, factor
    while room[0] > 1.5 * stretch:
        heights = JointSum(rows, wider * thinning, exact=False).left_out(rows.picks(1024))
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
    waves = np.fft.fft(np.fft.rfft(counts)[:, :_WAVES], axis=0).ravel()
    power = (waves.real**2 + waves.imag**2) / waves[0].real ** 2
    return np.reshape(_frequency_weights() @ power, (2, 2))


@cache
def _frequency_weights() -> FloatArray:
    """What turns a power spectrum into the curvature matrix, by Parseval's theorem."""
    side = scatter.TORUS
    cycles = np.meshgrid(np.fft.fftfreq(side), np.arange(_WAVES) / side, indexing="ij")
    omega = 2 * math.pi * _CELLS * np.reshape(cycles, (2, -1))
    squares, mirrored = (omega**2).sum(0), 1 + (omega[1] > 0)
    weights = squares * np.exp(-squares / 2) * mirrored * (_CELLS / side) ** 2
    return np.reshape(omega[:, None] * omega * weights, (4, -1))
