"""Histograms of two columns, whose counts equal NumPy's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parzen._engine.bins import count_rows, lay_out
from parzen._utils import checks
from parzen._utils.frames import as_frame, library_of
from parzen._utils.threads import takes_workers
from parzen._utils.typedefs import FloatArray, NanPolicy
from parzen.histograms import like_numpy, rounded
from parzen.histograms.edges import MAX_BINS, Span, data_span
from parzen.joint.pictures import TilePictures
from parzen.joint.rows import Names, checked_extremes, mesh_columns, pair, read_columns, spans
from parzen.sample import Rows
from parzen.sample.intake import nothing_left, usable_rows
from parzen.sample.rounding import rounding
from parzen.sample.rows import MAX_MAGNITUDE


@dataclass(frozen=True, eq=False, repr=False)
class Histogram2D(TilePictures):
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
        The columns' names, if they had any.
    """

    counts: NDArray[Any]
    edges: tuple[FloatArray, FloatArray]
    outside: float
    n: int
    dropped: int
    names: Names
    _library: str | None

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

    def to_frame(self) -> Any:
        """A row for each bin: its centre, "left", "right", "bottom", "top", "count" and "density".

        The frame is of the library that the data came from, as for `Histogram.to_frame`.
        """
        x, y = self.edges
        centres = mesh_columns(self.names, (x[:-1] + x[1:]) / 2, (y[:-1] + y[1:]) / 2)
        left, bottom = mesh_columns(("left", "bottom"), x[:-1], y[:-1])
        right, top = mesh_columns(("right", "top"), x[1:], y[1:])
        heights = ("count", self.counts.flatten()), ("density", self.density.ravel())
        return as_frame([*centres, left, right, bottom, top, *heights], self._library)

    def __repr__(self) -> str:
        return f"Histogram2D(n={self.n}, bins={self.counts.shape}, outside={self.outside:g})"


@takes_workers
def histogram2d(
    x: ArrayLike,
    y: ArrayLike | None = None,
    bins: ArrayLike | Sequence[ArrayLike] | None = None,
    *,
    range: tuple[Span | None, Span | None] | None = None,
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
    bins : int, array_like or a pair of them, optional
        The number of bins or their edges: once for both columns, or for each. The default is 10,
        or for a column of under 100 whole or rounded values, bins that each cover as many of them.
    range : ((float, float), (float, float)), optional
        What the bins of each column cover. Rows beyond them still count in `n`.
    weights : array_like, optional
        What each row adds to its bin, in place of 1.
    counts : array_like, optional
        How many times each row occurred.
    nan_policy : {"raise", "omit"}
        Whether rows with a missing value are an error, or are left out.
    workers : int, optional
        The most threads to use. The default is one for each core.

    Returns
    -------
    Histogram2D

    Examples
    --------
    >>> histogram2d([0, 1, 1, 2], [0, 0, 2, 2], bins=2).counts
    array([[1, 0],
           [1, 2]])
    """
    columns, names = _two_columns(x, y)
    columns, mass, dropped = usable_rows(columns, weights, counts, nan_policy)
    if not (size := columns[0].size):
        raise nothing_left(dropped, mass is not None)
    first, second = samples = Rows(columns[0], mass), Rows(columns[1])
    ranges = spans(range)
    if None in ranges:
        checked_extremes(samples, names)

    shared = np.iterable(bins) and len(bins) != 2
    wishes = (bins, bins) if shared else pair(bins, "bins")
    common = np.result_type(columns[0], columns[1])
    across, up = (_edges(*column, common) for column in zip(samples, wishes, ranges, strict=True))
    checks.whole((across.size - 1) * (up.size - 1), "The number of bins", 1, 10 * MAX_BINS)
    rows, beside = lay_out(across, False, 0.0), (second.read, lay_out(up, False, 0.0))
    if (tally := count_rows(first.read, size, rows, MAX_MAGNITUDE, beside)) is None:
        checked_extremes(samples, names)  # It raises, and names the value at fault.
    assert tally is not None

    slots = tally.slots.reshape(across.size + 1, -1)
    kind = np.int64 if weights is None else np.float64
    outside = kind(slots[:: across.size].sum() + slots[1:-1, :: up.size].sum()).item()
    n = size if counts is None else int(slots.sum())
    inside = slots[1:-1, 1:-1].astype(kind, copy=False)
    return Histogram2D(inside, (across, up), outside, n, dropped, names, library_of(x))


def _two_columns(x: object, y: object) -> tuple[Sequence[NDArray[Any]], Names]:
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
    return columns, names


def _edges(sample: Rows, bins: object, span: Span | None, common: np.dtype[Any]) -> FloatArray:
    if bins is None:
        bins, ends = 10, span or data_span(sample)
        if (found := rounding(sample)) and ends[1] - ends[0] < 100 * found.step:
            return rounded.choose_edges(found, sample.summary, ends, bins)
    # NumPy's edges have the precision of the data, unless a range is given.
    sample.dtype = common if span is None else np.dtype(np.float64)
    return like_numpy.choose_edges(sample, bins, span)
