"""The rows' covariance without gross outliers, as its lower triangular (Cholesky) factor."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from parzen._engine.quantiles import means_between
from parzen._engine.scatter import products
from parzen._engine.thumb import NOISE
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.threads import map_spans
from parzen._utils.typedefs import FloatArray
from parzen.joint.factors import axes_of, cholesky, whitener
from parzen.joint.rows import TRANSPOSE, JointRows, listed
from parzen.sample import Sample

_OUTLYING = 9.0  # In standard deviations, beyond the typical distance from the centre.
_SINGULAR = 1e-13  # An eigenvalue of the correlation matrix that could be rounding alone.
_GIVE_BW = "or give the bandwidth yourself, as numbers in ", Option("bw"), "."


class _Moments(NamedTuple):
    """Of some rows, in units of the columns' scales."""

    weight: float
    mean: FloatArray
    factor: FloatArray | None  # None if the covariance is singular.
    flattest: FloatArray  # If so, the columns' parts in the directions that have no spread.
    furthest: float  # How far any row, kept or not, lay from the centre.


def spread(rows: JointRows) -> FloatArray:
    """The factor, or an error that says why the rows have none."""
    d, n = rows.d, rows.effective_n
    if rows.n <= d:
        count = f" has {d} columns but only {rows.n} rows, too few to choose a bandwidth from."
        raise InputError(DATA, f"{count} {TRANSPOSE} Otherwise add rows, ", *_GIVE_BW)
    if flat := [i for i, sample in enumerate(rows.samples) if not sample.sd > 0]:
        which = f" is constant in column{'s' * (len(flat) > 1)} {listed(rows.names, flat)}"
        advice = ", so there is no spread to choose a bandwidth from. Leave that out, "
        raise InputError(DATA, which, advice, *_GIVE_BW)

    # First by each column's quartiles, which no outlier can move; then by the covariance itself.
    some = rows.columns.take(rows.picks(4096 if rows.size <= 4096 else 1024), axis=1)
    radius = _OUTLYING + math.sqrt(d)
    centre, scales, untied = np.array([*map(_middle, np.sort(some), rows.samples)]).T
    found = _moments(rows, centre, scales, np.eye(d), radius)
    if found.factor is None:  # The outlying rows may be all the spread there is.
        centre, scales = np.array([(sample.summary.mean, sample.sd) for sample in rows.samples]).T
        found = _moments(rows, centre, scales, np.eye(d), math.inf)
    if found.factor is None:  # Groups that lie very far apart look like points on a line.
        centre, scales = _one_group(some, scales)
        found = _moments(rows, centre, scales, np.eye(d), radius)
    if (factor := found.factor) is None:
        names = listed(rows.names, np.flatnonzero(found.flattest > 1e-4 * found.flattest.max()))
        fault = f"Columns {names} are collinear: one follows from the rest, so the rows have no"
        raise InputError(f"{fault} density. Leave one of them out, ", *_GIVE_BW)
    # An outlier draws the covariance towards itself, and a large tie shrinks it.
    radius /= math.sqrt((1 + radius**2 / n) * untied.min())
    whiten = whitener(factor)
    reach = (found.furthest + math.hypot(*found.mean)) * math.hypot(*whiten.flat)  # At most.
    settled = n < 10 * d or max(reach, found.furthest) < radius
    for _ in range(0 if settled else 2):
        centre, weight = centre + found.mean * scales, found.weight
        found = _moments(rows, centre, scales, whiten, radius)
        if found.factor is None or found.weight == weight:
            break
        factor, whiten = found.factor, whitener(found.factor)
    return np.asarray(scales[:, None] * factor)


def _middle(values: FloatArray, sample: Sample) -> tuple[float, float, float]:
    """The centre and the IQR of sorted values, and the share of them that these rest on.

    A value that holds over a quarter of them would decide the quartiles, so it is set apart.
    """
    size = values.size
    quartiles = values.take([size // 4, size // 2, 3 * size // 4])
    noise = NOISE * (values.item(-1 - size // 100) - values.item(size // 100))
    firsts = values.searchsorted(quartiles - noise).tolist()
    ends = values.searchsorted(quartiles + noise, "right").tolist()
    k = max(range(3), key=lambda k: ends[k] - firsts[k])
    if tied := ends[k] - firsts[k] > size / 4:
        values = np.delete(values, slice(firsts[k], ends[k]))
    if not values.size:
        return sample.summary.mean, math.sqrt(size) * sample.sd, 1 / sample.effective_n
    starts = (values.size - 1) * 0.25, (values.size - 1) * 0.75
    low, high = means_between(values, None, *((start, start + 1) for start in starts))
    centre = (low + high) / 2
    width = max(high - low, tied * abs(centre - quartiles[k])) or sample.sd
    return centre, width, values.size / size


def _one_group(some: FloatArray, scales: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A central row, and how far the nearest quarter of the distinct rows reach from it."""
    distinct = np.unique(some, axis=1)
    centre = distinct[:, distinct.shape[1] // 2]
    gaps = np.abs(distinct.T - centre)
    reach = gaps[(gaps / scales).max(1).argsort()[: len(gaps) // 4 + centre.size + 1]].max(0)
    return centre, np.where(reach > 0, 4 * reach, scales)


def _moments(
    rows: JointRows, centre: FloatArray, scales: FloatArray, whiten: FloatArray, radius: float
) -> _Moments:
    """Of the rows within `radius` of the centre, once they are scaled and whitened."""
    d, frame = rows.d, (centre.copy(), 1 / np.maximum(scales, 1e-308), whiten, radius)

    def add(span: slice) -> tuple[FloatArray, float]:
        return products(rows.columns, rows.weights, span.start, span.stop, *frame)

    parts, distances = zip(*map_spans(add, rows.size), strict=True)
    sums, furthest = reduce(np.add, parts), float(reduce(np.maximum, distances))
    with np.errstate(all="ignore"):
        weight, mean = sums[d, d], sums[d, :d] / sums[d, d]
        n = weight if rows.counted else weight**2 / sums[d + 1, d]
        covariance = sums[:d, :d] / weight - mean * mean[:, None]
        sds = np.sqrt(covariance.diagonal())
        correlation = covariance / sds / sds[:, None]
    if not (np.isfinite(correlation).all() and sds.min() > 1e-7):
        return _Moments(weight, mean, None, np.ones(d), furthest)
    values, vectors = axes_of(correlation)
    if values[0] > _SINGULAR * d and n > 1:
        factor = math.sqrt(n / (n - 1)) * sds[:, None] * cholesky(correlation)
        return _Moments(weight, mean, factor, np.ones(d), furthest)
    flattest = np.abs(vectors[:, values <= max(values[0], _SINGULAR)]).max(1)
    return _Moments(weight, mean, None, flattest, furthest)
