"""Histograms of two columns, whose counts equal NumPy's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen import plot
from parzen._engine.jit import frozen
from parzen._engine.scatter import count_pairs
from parzen._utils import checks
from parzen._utils.threads import BLOCK, map_spans, takes_workers
from parzen.histograms.edges import MAX_BINS
from parzen.histograms.like_numpy import choose_edges
from parzen.joint.table import check_finite, pair, read_columns, spans, usable_rows
from parzen.sample import Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike, NDArray

    from parzen._utils.typedefs import FloatArray, NanPolicy


@dataclass(frozen=True, eq=False, repr=False)
class Histogram2D:
    """Counts in a grid of bins. `parzen.histogram2d` makes one.

    Attributes
    ----------
    counts : ndarray
        `counts[i, j]` is the number of rows, or their weight, in bin i of x and bin j of y.
    edges : (ndarray, ndarray)
        Of x and of y.
    outside : float
        The same for the rows beyond the edges.
    n, dropped : int
        The number of observations used, and of rows left out for a missing value.
    names : (str or None, str or None)
    """

    counts: NDArray[Any]
    edges: tuple[FloatArray, FloatArray]
    outside: float
    n: int
    dropped: int
    names: tuple[str | None, ...]

    def __post_init__(self) -> None:
        for array in (self.counts, *self.edges):
            array.setflags(write=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Histogram2D, tuple(vars(self).values())

    @property
    def density(self) -> FloatArray:
        """Each bin's share of all the rows, over its area. Zooming never raises it."""
        shares = self.counts / (self.counts.sum() + self.outside)
        return np.asarray(shares / np.diff(self.edges[0])[:, None] / np.diff(self.edges[1]))

    def plot(self, ax: Axes | None = None, *, log: bool = False, **style: Any) -> Axes:
        """Colour the bins by density, on a `log` scale if asked, and return the Axes.

        `style` is for Matplotlib's `pcolormesh`, such as `cmap`.
        """
        return plot.tiles(plot.axes(ax), self.edges, self.density, self.names, log, **style)

    def __repr__(self) -> str:
        return f"Histogram2D(n={self.n}, bins={self.counts.shape}, outside={self.outside:g})"

    def _repr_html_(self) -> str:
        return plot.thumbnail(lambda ax: self.plot(ax, colorbar=False), repr(self))


@takes_workers
def histogram2d(
    x: Any,
    y: ArrayLike | None = None,
    bins: Any = 10,
    *,
    range: Any = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Histogram2D:
    """Count pairs of values into a grid of bins, as `numpy.histogram2d` does.

    Parameters
    ----------
    x, y : array_like
        The two columns; or both in `x`, as an (n, 2) array or a data frame.
    bins : int, array_like or a pair of them
        The number of bins or their edges: once for both columns, or for each.
    range : ((float, float), (float, float)), optional
        What the bins of each column cover. Rows beyond them still count in `n`.
    weights, counts, nan_policy, workers
        As for `histogram`.

    Returns
    -------
    Histogram2D

    Examples
    --------
    >>> histogram2d([0, 1, 1, 2], [0, 0, 2, 2], bins=2).counts
    array([[1, 0],
           [1, 2]])
    """
    if y is None:
        columns, names = read_columns(x)
    else:
        columns = checks.real_vector(x), checks.real_vector(y, "y")
        labels = getattr(x, "name", None), getattr(y, "name", None)
        names = tuple(label if isinstance(label, str) else None for label in labels)
    if len(columns) != 2:
        raise ValueError(f"x has {len(columns):,} columns, but histogram2d takes two.")
    if (size := columns[0].size) != columns[1].size:
        raise ValueError(f"x has {size:,} values but y has {columns[1].size:,}. Give one for each.")
    columns, mass, dropped = usable_rows(columns, weights, counts, nan_policy)
    samples = [Rows(column) for column in columns]
    check_finite(samples, names)

    shared = np.iterable(bins) and len(bins) != 2  # type: ignore[arg-type]
    edges, common = [], np.result_type(columns[0], columns[1])
    wishes = (bins, bins) if shared else pair(bins, "bins")
    for sample, wish, span in zip(samples, wishes, spans(range), strict=True):
        # NumPy's edges have the precision of the data, unless a range is given.
        sample.dtype = common if span is None else np.dtype(np.float64)
        edges.append(choose_edges(sample, wish, span))
    shape = edges[0].size - 1, edges[1].size - 1
    cells = checks.whole(shape[0] * shape[1], "The number of bins", 1, 10 * MAX_BINS)

    def count(span: slice) -> FloatArray:
        part = None if mass is None else frozen(mass[span])
        return count_pairs(frozen(columns[0][span]), frozen(columns[1][span]), part, *edges)

    slots, *others = map_spans(count, samples[0].size, max(BLOCK, 8 * cells))
    for more in others:
        slots += more
    tally = slots.astype(np.int64) if weights is None else slots
    n = samples[0].size if counts is None else int(tally.sum())
    inside = tally[:-1].reshape(shape)
    return Histogram2D(inside, (edges[0], edges[1]), tally[-1].item(), n, dropped, names)
