"""The estimate of several columns that users hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from parzen._engine.jit import frozen
from parzen._engine.panels import even_points
from parzen._utils import checks
from parzen._utils.frames import as_frame, library_of
from parzen._utils.lazy import cached_property
from parzen._utils.threads import limited
from parzen._utils.typedefs import FloatArray, NanPolicy, Seed
from parzen.distribution.contract import MAX_DRAWS
from parzen.distribution.estimate import MAX_GRID_POINTS
from parzen.histograms.edges import Span
from parzen.joint import contours
from parzen.joint.bandwidth import kernel_factor
from parzen.joint.conditional import conditioned
from parzen.joint.factors import deviations, triangular
from parzen.joint.pictures import JointPictures
from parzen.joint.rows import (
    JointRows,
    as_rows,
    listed,
    mesh_columns,
    pair,
    read_columns,
    spans,
)
from parzen.joint.sums import JointSum
from parzen.kde.density import Density
from parzen.kde.gaussian import GaussianSum
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import ExactSum

Column = int | str
Columns = list[int] | list[str] | list[Column] | tuple[Column, ...]


def joint_density(
    x: object,
    bw: object = None,
    *,
    adjust: float = 1.0,
    weights: object = None,
    counts: object = None,
    exact: bool = False,
    nan_policy: NanPolicy = "raise",
) -> JointDensity:
    """What `parzen.density` does with several columns."""
    rows, dropped = as_rows(x, weights, counts, nan_policy)
    factor, rule = kernel_factor(bw, rows)
    for size in factor.diagonal().tolist():
        checks.bandwidth(size * adjust)
    return JointDensity(
        JointSum(rows, factor * adjust, exact), rows.n, rule, dropped, library_of(x)
    )


@dataclass(frozen=True, eq=False, repr=False)
class JointDensity(JointPictures):
    """A Gaussian kernel density estimate of several columns. `parzen.density` makes one.

    Methods take a column by its position or by its name.

    Attributes
    ----------
    n : int
        The number of observations used; for a conditional, the effective number.
    rule : str or None
        The rule that chose the bandwidth, if one did.
    dropped : int
        The number of rows left out for a missing value.
    """

    _sum: JointSum
    n: int
    rule: str | None = None
    dropped: int = 0
    _library: str | None = None
    kernel = "gaussian"

    @property
    def d(self) -> int:
        """The number of columns."""
        return len(self.names)

    @property
    def names(self) -> tuple[str | None, ...]:
        """The columns' names, if they came from a data frame."""
        return self._sum.rows.names

    @property
    def bw(self) -> FloatArray:
        """The kernel's standard deviation along each column."""
        return frozen(deviations(self._sum.factor))

    @property
    def bw_matrix(self) -> FloatArray:
        """The kernel's covariance matrix. Passed as `bw`, it gives this estimate again."""
        return frozen(self._sum.factor @ self._sum.factor.T)

    @overload
    def pdf(self, points: Sequence[float]) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def pdf(self, points: ArrayLike) -> FloatArray: ...
    def pdf(self, points: ArrayLike) -> float | FloatArray:
        """The density, to within 1e-4 of its peak. Calling the estimate does the same.

        It may be 0 from about seven bandwidths beyond the data, where `logpdf` still answers.

        Parameters
        ----------
        points : array_like of shape (d,) or (..., d), or a data frame
            One point, or a point in each row. A frame's columns are matched by name.
        """
        return self._at(self._sum.pdf, points, 0.0)

    __call__ = pdf

    @overload
    def logpdf(self, points: Sequence[float]) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def logpdf(self, points: ArrayLike) -> FloatArray: ...
    def logpdf(self, points: ArrayLike) -> float | FloatArray:
        """The logarithm of the density: finite, and within 0.01, however far from the data.

        Parameters
        ----------
        points : array_like or a data frame
            As for `pdf`.
        """
        return self._at(self._sum.logpdf, points, -math.inf)

    def grid(
        self,
        n: int | tuple[int, int] = 256,
        *,
        range: tuple[Span | None, Span | None] | None = None,
        cut: float = 3,
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The density of two columns on an even grid, as `(x, y, values)`.

        `values[i, j]` is the density at `(x[i], y[j])`, so Matplotlib wants `values.T`. With
        outliers an even grid can step over the peak; `plot` cannot.

        Parameters
        ----------
        n : int or (int, int)
            The number of points along each axis.
        range : ((float, float), (float, float)), optional
            Each axis's ends. Either pair may be None.
        cut : float
            Where no ends are given, how many bandwidths the axis extends past the data.
        """
        self._need_two("grid")
        sizes = [checks.whole(size, "n", 2) for size in pair(n, "n")]
        checks.whole(math.prod(sizes), "The number of grid points", 4, MAX_GRID_POINTS)
        cut = checks.cut(cut)
        columns = zip(spans(range), self._sum.rows.extremes, cut * self.bw, strict=True)
        ends = [span or (low - margin, high + margin) for span, (low, high), margin in columns]
        x, y = (even_points(low, high, size) for (low, high), size in zip(ends, sizes, strict=True))
        return x, y, self._sum.on_grid(x, y)

    def to_frame(
        self, n: int | tuple[int, int] = 64, *, range: tuple[Span | None, Span | None] | None = None
    ) -> Any:
        """The density of two columns on an even grid, with a row for each point.

        The frame is of the library that the data came from; or else of pandas, Polars or Arrow,
        whichever is installed first. Its last column is "density".

        Parameters
        ----------
        n : int or (int, int)
            The number of points along each axis. The default is within Altair's limit.
        range : ((float, float), (float, float)), optional
            Each axis's ends. By default they hold the 99 % contour, except around far outliers.
        """
        self._need_two("to_frame")
        given, view = spans(range), self._mesh(self.levels(0.99), [None, None])[1]
        x, y, values = self.grid(
            n, range=(given[0] or tuple(view[:, 0]), given[1] or tuple(view[:, 1]))
        )
        return as_frame(
            [*mesh_columns(self.names, x, y), ("density", values.ravel())], self._library
        )

    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> FloatArray:
        """Draw random rows.

        Parameters
        ----------
        size : int or tuple of int
            The shape of the result, before its last axis of `d` columns.
        rng : int or Generator, optional
            A seed, for draws that can be repeated.
        """
        shape = [checks.whole(length, "size", 0) for length in np.ravel(size).tolist()]
        count = checks.whole(math.prod(shape), "size", 0, MAX_DRAWS // self.d)
        generator, rows = np.random.default_rng(rng), self._sum.rows
        shares = None if rows.weights is None else rows.shares
        draws = rows.columns.T[generator.choice(rows.size, count, p=shares)]
        draws += generator.standard_normal(draws.shape) @ self._sum.factor.T
        return draws.reshape(*shape, self.d)

    def mean(self) -> FloatArray:
        """The expected value of each column."""
        return np.array([sample.summary.mean for sample in self._sum.rows.samples])

    @overload
    def marginal(self, column: Column) -> Density: ...
    @overload
    def marginal(self, column: Columns) -> JointDensity: ...
    def marginal(self, column: Column | Columns) -> Density | JointDensity:
        """The estimate with the other columns integrated out, which keeps this bandwidth.

        Parameters
        ----------
        column : int or str, or a list of them
            One column gives a `Density`, and several a `JointDensity`.
        """
        rows = self._sum.rows
        kept = rows.positions(column)
        with limited(self._sum.workers):
            names = tuple(rows.names[i] for i in kept)
            part = JointRows(rows.columns[kept], rows.weights, rows.counted, names)
            return self._derived(part, triangular(self._sum.factor[kept]), self.n)

    @overload
    def conditional(self, given: Column, value: float) -> Density: ...
    @overload
    def conditional(self, given: Columns, value: ArrayLike) -> Density | JointDensity: ...
    def conditional(self, given: Column | Columns, value: ArrayLike) -> Density | JointDensity:
        """The density of the other columns, where the `given` ones have this `value`.

        The result is a `Density` if one column remains, and otherwise a `JointDensity`. Its `n`
        is the effective number of rows near the value. With under 10, the call refuses.

        Parameters
        ----------
        given : int or str, or a list of them
            The columns to hold fixed.
        value : float or array_like
            One number for each of them.
        """
        fixed, values = self._sum.rows.positions(given), checks.real_array(value, "value").ravel()
        with limited(self._sum.workers):
            return self._derived(*conditioned(self._sum, fixed, values))

    @overload
    def levels(self, mass: float) -> float: ...
    @overload
    def levels(self, mass: ArrayLike) -> FloatArray: ...
    def levels(self, mass: ArrayLike) -> float | FloatArray:
        """The density whose contour holds a given share of new observations.

        Parameters
        ----------
        mass : float or array_like
            The share, between 0 and 1.
        """
        self._need_two("levels")
        masses = checks.real_array(mass, "mass")
        tails = [1 - checks.share(share, "mass") for share in masses.ravel().tolist()]
        # By this definition, a new value falls below the p quantile with probability p.
        found = np.quantile(self._left_out[1], tails, method="weibull")
        return found.reshape(masses.shape)[()]

    @property
    def label(self) -> str:
        """A short description."""
        sizes = ", ".join(f"{size:.3g}" for size in self.bw)
        return f"Gaussian KDE, bw = {sizes}" + (f" ({self.rule})" if self.rule else "")

    def __repr__(self) -> str:
        columns = f"names={self.names}" if any(self.names) else f"d={self.d}"
        sizes = ", ".join(f"{size:.6g}" for size in self.bw)
        rule = f", rule={self.rule!r}" if self.rule else ""
        return f"JointDensity(n={self.n}, {columns}, bw=({sizes}){rule})"

    @cached_property
    def _left_out(self) -> tuple[FloatArray, FloatArray]:
        return contours.left_out(self._sum)

    def _mesh(self, level: float, limits: Sequence[Span | None]) -> tuple[FloatArray, FloatArray]:
        points = self._left_out[0]
        return contours.mesh(self._sum, points[self._sum.pdf(points) >= level], level, limits)

    def _at(
        self, function: Callable[[FloatArray], FloatArray], points: Any, far: float
    ) -> float | FloatArray:
        if hasattr(points, "columns"):
            columns, names = read_columns(points, "points")
            if all(self.names) and all(names):
                if missing := [i for i, name in enumerate(self.names) if name not in names]:
                    raise ValueError(f"points has no column {listed(self.names, missing)}.")
                columns = [columns[names.index(name)] for name in self.names]
            points = np.transpose(columns)
        array = checks.real_array(points, "points")
        if array.shape[-1:] != (self.d,):
            raise ValueError(
                f"points has shape {array.shape}, but each point needs {self.d} coordinates "
                f"along the last axis, as in shape (m, {self.d})."
            )
        rows = frozen(array).reshape(-1, self.d)
        values = function(rows)
        if not np.isfinite(rows).all():
            values[np.isinf(rows).any(1)] = far
            values[np.isnan(rows).any(1)] = math.nan
        return values.reshape(array.shape[:-1]) if array.ndim > 1 else float(values[0])

    def _derived(self, rows: JointRows, factor: FloatArray, n: int) -> Density | JointDensity:
        exact = self._sum.exact
        if rows.d > 1:
            return replace(self, _sum=JointSum(rows, factor, exact), n=n, rule=None)
        (sample,), size = rows.samples, factor.item()
        total = ExactSum(sample.rows(""), GAUSSIAN, size) if exact else GaussianSum(sample, size)
        return Density(
            total,
            bw=size,
            h=size,
            n=n,
            kernel=self.kernel,
            dropped=self.dropped,
            name=rows.names[0],
            _library=self._library,
        )

    def _need_two(self, method: str) -> None:
        if self.d != 2:
            raise ValueError(
                f"{method} is for two columns, not {self.d}. Pick two: marginal([0, 1]).{method}."
            )
