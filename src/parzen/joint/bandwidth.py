"""Choose the kernel's covariance, as its lower triangular (Cholesky) factor."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from parzen._engine.scatter import products
from parzen._utils import checks
from parzen._utils.threads import map_spans
from parzen._utils.typedefs import FloatArray
from parzen.joint.sums import JointSum, whitener
from parzen.joint.table import TRANSPOSE, Table, listed
from parzen.kde.rules.registry import apply_rule
from parzen.sample import Sample

_RULES = {"scott": "scott", "nrd": "scott", "silverman": "silverman", "nrd0": "silverman"}
_RULES["auto"] = "auto"
_OUTLYING = 9.0  # In standard deviations, beyond the typical distance from the centre.
_SINGULAR = 1e-13  # An eigenvalue of the correlation matrix that could be rounding alone.
_GIVE_BW = "or give the bandwidth yourself, as numbers in bw=."


def kernel_factor(bw: object, table: Table) -> tuple[FloatArray, str | None]:
    """The factor, and the name of the rule that chose it."""
    d = len(table.names)
    if callable(bw):
        rows = checks.written_out(table.columns.T, table.weights if table.counted else None)
        return _given(bw(rows), d), None
    if not (bw is None or isinstance(bw, str)):
        return _given(bw, d), None
    rule = _RULES[checks.choice("scott" if bw is None else bw, "rule for several columns", _RULES)]
    if rule == "auto" and d != 2:
        raise ValueError(f'bw="auto" is for one or two columns, not {d}. Use "scott".')
    spread, n = _spread(table), table.samples[0].effective_n
    if rule == "auto":
        return spread * max(_plug_in(table, spread, n), _least_for_ties(table, spread)), rule
    return spread * rule_of_thumb(rule, n, d), rule


def rule_of_thumb(rule: str, n: float, d: int) -> float:
    """The kernel's size over the data's: Scott (1992), Multivariate Density Estimation, 6.3."""
    return float((n if rule == "scott" else n * (d + 2) / 4) ** (-1 / (d + 4)))


def _given(bw: object, d: int) -> FloatArray:
    array = checks.real_array(bw, "bw")
    if array.shape in ((), (d,)):
        return np.diag([checks.positive(sd, "bw") for sd in np.broadcast_to(array, d).tolist()])
    if array.shape != (d, d):
        raise ValueError(
            f"bw has shape {array.shape}, but x has {d} columns. Give one number, "
            f"{d} standard deviations, or a {d} × {d} covariance matrix."
        )
    if np.isfinite(array).all() and (array.diagonal() > 0).all():
        sds = np.sqrt(array.diagonal(), dtype=np.float64)
        unit = array / sds / sds[:, None]
        if np.abs(unit - unit.T).max() < 1e-6 and np.linalg.eigvalsh(unit)[0] > 1e-15:
            return np.asarray(sds[:, None] * np.linalg.cholesky(unit))
    raise ValueError("A matrix as bw is a covariance: finite, symmetric and positive definite.")


class _Cloud(NamedTuple):
    """The moments of some rows, in units of the columns' scales."""

    weight: float
    mean: FloatArray
    factor: FloatArray | None  # None if the covariance is singular.
    flattest: FloatArray  # The columns' parts in the direction of least spread.


def _spread(table: Table) -> FloatArray:
    """The factor of the sample's covariance, leaving out gross outliers if there are any."""
    samples, d = table.samples, len(table.names)
    if samples[0].n <= d:
        raise ValueError(
            f"x has {d} columns but only {samples[0].n} rows, too few to choose a bandwidth from. "
            f"{TRANSPOSE} Otherwise add rows, {_GIVE_BW}"
        )
    if flat := [i for i, sample in enumerate(samples) if not sample.sd > 0]:
        raise ValueError(
            f"x is constant in column{'s' * (len(flat) > 1)} {listed(table.names, flat)}, so there "
            f"is no spread to choose a bandwidth from. Leave that out, {_GIVE_BW}"
        )
    # First by each column's quantiles, which no outlier can move; then by the covariance itself.
    centre, scales = np.array([_middle(sample) for sample in samples]).T
    radius, n = _OUTLYING + math.sqrt(d), samples[0].effective_n
    cloud = _cloud(table, centre, scales, np.eye(d), radius)
    if cloud.factor is None:  # The outlying rows may be all the spread there is.
        centre, scales = np.array([(sample.summary.mean, sample.sd) for sample in samples]).T
        cloud = _cloud(table, centre, scales, np.eye(d), math.inf)
    if cloud.factor is None:
        names = listed(table.names, np.flatnonzero(cloud.flattest > 1e-4 * cloud.flattest.max()))
        raise ValueError(
            f"Columns {names} are collinear: one follows from the rest, so the rows have no "
            f"density. Leave one of them out, {_GIVE_BW}"
        )
    factor = cloud.factor
    radius /= math.sqrt(1 + radius**2 / n)  # A row pulls the covariance towards itself.
    for _ in range(2 if n >= 10 * d else 0):
        centre, weight = centre + cloud.mean * scales, cloud.weight
        cloud = _cloud(table, centre, scales, whitener(factor), radius)
        if cloud.factor is None or cloud.weight == weight:
            break
        factor = cloud.factor
    return np.asarray(scales[:, None] * factor)


def _middle(sample: Sample) -> tuple[float, float]:
    """The centre and the width of the narrowest central range that is more than a tie."""
    for tail in (0.25, 0.05, 0.01):
        low, high = sample.quantiles(tail, 1 - tail)
        wide = high - low > 1e-12 * sample.sd
        if wide or (sample.iqr if tail == 0.25 else high > low):
            return (low + high) / 2, high - low
    return sample.summary.mean, sample.sd


def _cloud(
    table: Table, centre: FloatArray, scales: FloatArray, whiten: FloatArray, radius: float
) -> _Cloud:
    d, size = table.columns.shape
    frame = centre.copy(), 1 / np.maximum(scales, 1e-308), whiten, radius

    def add(span: slice) -> FloatArray:
        return products(table.columns, table.weights, span.start, span.stop, *frame)

    sums = np.sum(map_spans(add, size), axis=0)
    with np.errstate(all="ignore"):
        weight, mean = sums[d, d], sums[d, :d] / sums[d, d]
        n = weight if table.counted else weight**2 / sums[d + 1, d]
        covariance = sums[:d, :d] / weight - np.outer(mean, mean)
        sds = np.sqrt(covariance.diagonal())
        correlation = covariance / sds / sds[:, None]
    if not (np.isfinite(correlation).all() and sds.min() > 1e-7):
        return _Cloud(weight, mean, None, np.ones(d))
    values, vectors = np.linalg.eigh(correlation)  # Like `cholesky`, it reads the lower triangle.
    factor = None
    if values[0] > _SINGULAR * d and n > 1:
        factor = math.sqrt(n / (n - 1)) * sds[:, None] * np.linalg.cholesky(correlation)
    return _Cloud(
        weight, mean, factor, np.abs(vectors[:, values <= max(values[0], _SINGULAR)]).max(1)
    )


def _least_for_ties(table: Table, spread: FloatArray) -> float:
    """Ties would pass for sharp peaks, so smooth a tied column at least as much as it is alone."""
    least, sds = 0.0, np.hypot.reduce(np.abs(spread), axis=1)
    for column, sample, sd in zip(table.columns, table.samples, sds, strict=True):
        commonest = np.bincount(np.unique(column, return_inverse=True)[1], table.shares).max()
        if commonest > max(0.01, 2.5 / sample.effective_n):
            least = max(least, apply_rule("auto", sample) / sd)
    return least


def _plug_in(table: Table, spread: FloatArray, n: float) -> float:
    """Sheather and Jones's (1991) equation for the scale h, on the sphered rows in two dimensions.

    The best h has h⁶ = 1/(2π·n·ψ₂), where ψᵣ = ∫f·(−Δ)ʳf, and the best pilot for ψ₂ has variance
    t⁴ = 16·h⁶·ψ₂/ψ₃. By the heat equation, ψᵣ is (−2)ʳ times the r-th derivative in t of the
    pilot's mean height at the rows. Differences along a ladder of pilots give those derivatives.
    """
    rows, first = table.columns.T.copy(), 1.7 * n**-0.25  # The best t for normal data.

    @cache
    def difference(rung: int, order: int) -> float:
        t: float = first * 2.0**rung
        if order:
            rise = difference(rung + 1, order - 1) - difference(rung, order - 1)
            return rise / (t * (2.0**order - 1))
        heights = JointSum(table, spread * math.sqrt(t), exact=False).heights(rows)
        return float(np.sum(heights * table.shares)) / (2 * math.pi * t)

    ratio = difference(-1, 2) / (-6 * difference(-1, 3))  # ψ₂/ψ₃

    def excess(rung: int) -> float:
        """The logarithm of h⁶ as the pilot implies it, over h⁶ as the pilot estimates it."""
        psi = 8 * difference(rung - 1, 2)
        return math.log((first * 2.0**rung) ** 4 / (16 * ratio) * 2 * math.pi * n * psi)

    rung, step = 0, -1 if excess(0) > 0 else 1
    while excess(rung + step) * step < 0:  # It rises at least as fast as log t, so this ends.
        rung += step
    root = rung + step * excess(rung) / (excess(rung) - excess(rung + step))
    return float(((first * 2**root) ** 4 / (16 * ratio)) ** (1 / 6))
