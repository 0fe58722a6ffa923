"""The estimate of several columns that users hold."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._engine.jit import frozen
from parzen._utils import checks
from parzen._utils.lazy import cached_property
from parzen.distribution.contract import MAX_DRAWS
from parzen.distribution.estimate import MAX_GRID_POINTS
from parzen.joint import contours
from parzen.joint.bandwidth import kernel_factor
from parzen.joint.sums import JointSum, whitener
from parzen.joint.table import Table, as_table, listed, pair, read_columns, spans
from parzen.kde.density import Density
from parzen.kde.gaussian import GaussianSum
from parzen.kde.kernels import GAUSSIAN
from parzen.kde.sums import ExactSum

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import FloatArray, NanPolicy, Seed

    Columns = int | str | Sequence[int | str]
    Span = tuple[float, float]

_FURTHEST_GIVEN = 1e6  # In bandwidths. Beyond it, rounding would decide the rows' weights.


def joint_density(
    x: Any,
    bw: Any = None,
    *,
    adjust: float = 1.0,
    weights: Any = None,
    counts: Any = None,
    exact: bool = False,
    nan_policy: NanPolicy = "raise",
) -> JointDensity:
    """What `parzen.density` does with several columns."""
    table, dropped = as_table(x, weights, counts, nan_policy)
    factor, rule = kernel_factor(bw, table)
    for size in factor.diagonal().tolist():
        checks.bandwidth(size * adjust)
    total = JointSum(table, factor * adjust, exact)
    return JointDensity(total, exact, table.samples[0].n, rule, dropped)


@dataclass(frozen=True, eq=False, repr=False)
class JointDensity:
    """A Gaussian kernel density estimate of several columns. `parzen.density` makes one.

    Methods take a column by its position or by its name.

    Attributes
    ----------
    n : int
        The number of observations used.
    rule : str or None
        The rule that chose the bandwidth, if one did.
    dropped : int
        The number of rows left out for a missing value.
    """

    _sum: JointSum
    _exact: bool
    n: int
    rule: str | None = None
    dropped: int = 0
    kernel = "gaussian"

    @property
    def d(self) -> int:
        """The number of columns."""
        return len(self.names)

    @property
    def names(self) -> tuple[str | None, ...]:
        """The columns' names, if they came from a data frame."""
        return self._sum.table.names

    @property
    def bw(self) -> FloatArray:
        """The kernel's standard deviation along each column."""
        return frozen(np.hypot.reduce(self._sum.factor, axis=1))

    @property
    def bw_matrix(self) -> FloatArray:
        """The kernel's covariance matrix. Passed as `bw`, it gives this estimate again."""
        return frozen(self._sum.factor @ self._sum.factor.T)

    def pdf(self, points: ArrayLike) -> Any:
        """The density at one point, or at each row of an array or a data frame.

        In two dimensions it is within 1e-4 of the peak, and is 0 from about seven bandwidths
        beyond the data. In more it is exact. Calling the estimate does the same.
        """
        return self._at(self._sum.pdf, points, 0.0)

    def __call__(self, points: ArrayLike) -> Any:
        return self.pdf(points)

    def logpdf(self, points: ArrayLike) -> Any:
        """The logarithm of the density: finite, and within 0.01, however far from the data."""
        return self._at(self._sum.logpdf, points, -math.inf)

    def grid(
        self,
        n: int | tuple[int, int] = 256,
        *,
        range: tuple[Span | None, Span | None] | None = None,
        cut: float = 3,
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The density of two columns on an even grid, as `(x, y, values)`.

        `values[i, j]` is the density at `(x[i], y[j])`, so Matplotlib wants `values.T`. Each axis
        has `n` points, from `cut` bandwidths below the data to as far above, unless `range`
        gives its ends. With outliers an even grid can step over the peak; `plot` cannot.
        """
        self._need_two("grid")
        sizes = [checks.whole(size, "n", 2) for size in pair(n, "n")]
        checks.whole(math.prod(sizes), "The number of grid points", 4, MAX_GRID_POINTS)
        cut = checks.cut(cut)
        lows, highs = np.array([sample.extremes for sample in self._sum.table.samples]).T
        widest = zip(lows - cut * self.bw, highs + cut * self.bw, strict=True)
        x, y = (
            np.linspace((span or ends)[0], (span or ends)[1], size)
            for span, ends, size in zip(spans(range), widest, sizes, strict=True)
        )
        points = np.empty((*sizes, 2))
        points[..., 0], points[..., 1] = x[:, None], y
        return x, y, self._sum.pdf(points.reshape(-1, 2)).reshape(sizes)

    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> FloatArray:
        """Draw random rows. `rng` is a seed or a NumPy `Generator`."""
        shape = [checks.whole(length, "size", 0) for length in np.ravel(size).tolist()]
        count = checks.whole(math.prod(shape), "size", 0, MAX_DRAWS // self.d)
        generator, table = np.random.default_rng(rng), self._sum.table
        shares = None if table.weights is None else table.shares
        rows = table.columns.T[generator.choice(table.columns.shape[1], count, p=shares)]
        rows += generator.standard_normal(rows.shape) @ self._sum.factor.T
        return rows.reshape(*shape, self.d)

    def mean(self) -> FloatArray:
        """The expected value of each column."""
        return np.array([sample.summary.mean for sample in self._sum.table.samples])

    def marginal(self, column: Columns) -> Any:
        """The `Density` of one column, or the `JointDensity` of a list of them.

        It integrates the others out of this estimate, so it keeps this bandwidth.
        """
        kept, table = self._positions(column), self._sum.table
        names = tuple(table.names[i] for i in kept)
        return self._derived(
            replace(table, columns=table.columns[kept], names=names), self._factor(kept)
        )

    def conditional(self, given: Columns, value: ArrayLike) -> Any:
        """The density of what remains when the column `given` equals `value`.

        `given` and `value` may be lists. The result is a `Density` if one column remains, and
        otherwise a `JointDensity`. Far from the data, it rests on the nearest few rows.
        """
        fixed, values = self._positions(given), checks.real_array(value, "value").reshape(-1, 1)
        free, k, table = [i for i in range(self.d) if i not in fixed], len(fixed), self._sum.table
        if not free:
            raise ValueError("given holds every column. Leave one free to have a density.")
        if values.size != k or not np.isfinite(values).all():
            raise ValueError(f"value must hold one finite number for each of the {k} given.")
        factor = self._factor(fixed + free)
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = whitener(factor[:k, :k]) @ (values - table.columns[fixed])
            logs = np.log(table.shares) - np.fmin((gaps * gaps).sum(0), math.inf) / 2
        if logs.max() < -(_FURTHEST_GIVEN**2) / 2:
            raise ValueError(
                f"value is over a million bandwidths from every row of column "
                f"{listed(self.names, fixed)}, too far to condition on. Check its units."
            )
        near = logs - logs.max() > -690
        # Each row's kernel, sliced there, is a Gaussian whose mean has moved along the tilt.
        means = table.columns[free][:, near] + factor[k:, :k] @ gaps[:, near]
        names, weights = tuple(self.names[i] for i in free), np.exp(logs[near] - logs.max())
        return self._derived(Table(means, weights, False, names), factor[k:, k:])

    def levels(self, mass: ArrayLike) -> Any:
        """The density whose contour encloses probability `mass`, to within about 0.002."""
        self._need_two("levels")
        masses = checks.real_array(mass, "mass")
        tails = [1 - checks.share(share, "mass") for share in masses.ravel().tolist()]
        return np.quantile(self._probes[1], tails).reshape(masses.shape)[()]

    def plot(
        self,
        ax: Axes | None = None,
        *,
        levels: ArrayLike = (0.5, 0.8, 0.95),
        marginals: bool = True,
        fill: bool = True,
        xlim: Span | None = None,
        ylim: Span | None = None,
        label: str | None = None,
        color: Any = None,
        **style: Any,
    ) -> Axes:
        """Draw contours of two columns, over whatever the Axes already shows, and return it.

        Parameters
        ----------
        ax : Axes, optional
        levels : array_like
            The probability that each contour encloses.
        marginals : bool
            Draw each column's own density along the top and the right.
        fill : bool
            Shade the contours.
        xlim, ylim : (float, float), optional
            The ranges to show. The default holds the contours, except around distant outliers.
        label : str, optional
            A name for this estimate in the legend.
        color, **style
            For Matplotlib's `contour`, such as `linewidths` and `linestyles`.
        """
        self._need_two("plot")
        masses = np.unique(checks.real_array(levels, "levels"))[::-1]
        if not (masses.size and masses[-1] > 0 and masses[0] < 1):
            raise ValueError("levels must list probabilities between 0 and 1, such as [0.5, 0.95].")
        limits = [
            checks.interval(v, k) if v is not None else v
            for k, v in (("xlim", xlim), ("ylim", ylim))
        ]
        heights, ax = self.levels(masses), plot.axes(ax)
        draws, densities = self._probes
        mesh, view = contours.mesh(self._sum, draws[densities >= heights[0]], limits)
        color = plot.contours(
            ax, mesh, self.pdf(mesh), heights, masses, fill, label, color, **style
        )
        plot.frame(ax, view, limits, self.names)
        if marginals:
            for axis, ends in enumerate((ax.get_xlim(), ax.get_ylim())):
                along, across = self.marginal(axis)._curve(*sorted(ends))
                plot.margin(ax, axis, along, across, color)
        return ax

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

    def _repr_html_(self) -> str:
        first = self if self.d == 2 else self.marginal([0, 1])
        picture = plot.thumbnail(lambda ax: first.plot(ax, marginals=False), self.label)
        rows = [
            (name or f"Column {i}", f"{mean:.4g}", f"{size:.4g}")
            for i, (name, mean, size) in enumerate(
                zip(self.names, self.mean(), self.bw, strict=True)
            )
        ]
        table = plot.html_table(f"Joint Gaussian KDE, n = {self.n:,}", ("", "mean", "bw"), rows)
        return f'<div style="display:flex;flex-wrap:wrap;align-items:center">{picture}{table}</div>'

    @cached_property
    def _probes(self) -> tuple[FloatArray, FloatArray]:
        draws = contours.even_draws(self._sum)
        return draws, self._sum.pdf(draws)

    def _at(self, function: Callable[[FloatArray], FloatArray], points: Any, far: float) -> Any:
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

    def _positions(self, columns: Any) -> list[int]:
        found = [self._sum.table.position(c) for c in (columns if np.ndim(columns) else [columns])]
        if not 0 < len(found) == len(set(found)):
            raise ValueError(f"Name at least one column, and each only once, not {columns!r:.60}.")
        return found

    def _factor(self, order: list[int]) -> FloatArray:
        """The triangular factor of the kernel for these columns, in this order."""
        lower = np.linalg.qr(self._sum.factor[order].T).R.T
        return np.ascontiguousarray(lower * np.sign(lower.diagonal()))

    def _derived(self, table: Table, factor: FloatArray) -> Density | JointDensity:
        if len(factor) > 1:
            return replace(self, _sum=JointSum(table, factor, self._exact), rule=None)
        (sample,), size = table.samples, factor.item()
        total = (
            ExactSum(sample.rows(""), GAUSSIAN, size) if self._exact else GaussianSum(sample, size)
        )
        return Density(
            total,
            bw=size,
            h=size,
            n=self.n,
            kernel=self.kernel,
            dropped=self.dropped,
            name=table.names[0],
        )

    def _need_two(self, method: str) -> None:
        if self.d != 2:
            raise ValueError(
                f"{method} is for two columns, not {self.d}. Pick two: marginal([0, 1]).{method}."
            )
