"""What `densities` returns."""

from __future__ import annotations

import datetime
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast, overload

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.frames import as_frame
from parzen._utils.lazy import cached_property
from parzen._utils.threads import current_limit, limited
from parzen.analysis.groups.deferred import PlainDensities
from parzen.analysis.groups.differences import Differences, difference
from parzen.analysis.groups.pictures import GroupOptions, Kind, card_of, chart_of
from parzen.data.labels import title
from parzen.distribution.contract import Distribution
from parzen.distribution.estimate import MAX_GRID_POINTS, Estimate
from parzen.distribution.tabulated import resolved
from parzen.distribution.timed import Timed, to_numbers
from parzen.histograms.result import Histogram
from parzen.plot.pictured import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType, LineStyleType
    from numpy.typing import NDArray

    from parzen._utils.typedefs import FloatArray
    from parzen.data.clock import Clock
    from parzen.joint.density import JointDensity

    Columns = list[tuple[str, NDArray[Any]]]
    Span = tuple[Any, Any]

Member = TypeVar("Member", covariant=True)

_FRAME_ROWS = 4999  # Altair refuses more than 5,000.


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Mapping[Hashable, Member]):
    """An immutable mapping from each group's label to its estimate, which has area 1.

    Attributes
    ----------
    name : str or None
        What the values measure, if that is the same in every group.
    unlabelled : int
        The number of rows that were left out because their label is missing.
    """

    _estimates: Mapping[Hashable, Any]  # Of plain numbers, if there is a clock.
    _: KW_ONLY
    _samples: Mapping[Hashable, Any]  # What each estimate was made from.
    _skipped: Mapping[Hashable, str]
    unlabelled: int = 0
    name: str | None = None
    _columns: bool = False  # Whether the groups are, or are parts of, different columns.
    _by: Sequence[str] = ()  # What each part of a row's label is called.
    _returns: bool = False
    _library: str | None = None
    _clock: Clock | None = None
    _workers: int | None = field(default_factory=current_limit)

    @property
    def shares(self) -> Mapping[Hashable, float]:
        """Each group's share of all the groups' observations, or of their weight."""
        return MappingProxyType(self._areas)

    @property
    def skipped(self) -> Mapping[Hashable, str]:
        """The groups that were too small or constant to estimate, each with the reason."""
        return MappingProxyType(self._skipped)

    def __getitem__(self, label: Hashable) -> Member:
        estimate = self._estimates[label]
        return cast("Member", Timed(estimate, self._clock) if self._clock else estimate)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def __repr__(self) -> str:
        lines = [f"  {label!r}: {self[label]!r}," for label in list(self)[:50]]
        lines += [f"  # And {len(self) - 50:,} more."] * (len(self) > 50)
        lines += [f"  # {label!r} was left out: {why}." for label, why in self._skipped.items()]
        return "\n".join(["Groups({", *lines, "})"])

    @overload
    def grid(  # type: ignore[overload-overlap]
        self: Groups[JointDensity], n: int = 512, *, range: Span | None = None
    ) -> tuple[FloatArray, FloatArray, FloatArray]: ...
    @overload
    def grid(self, n: int = 512, *, range: Span | None = None) -> tuple[FloatArray, FloatArray]: ...
    def grid(self, n: int = 512, *, range: Span | None = None) -> tuple[NDArray[Any], ...]:
        """Each group's density at `n` even points, as `(points, values)` with a row for each.

        Joint densities give `(x, y, values)`, with `n` points along each axis.

        Parameters
        ----------
        n : int
            The number of points.
        range : (float, float), optional
            The first and the last point, for all groups. By default, each group's points cover its
            own values, as in its `grid`.

        Examples
        --------
        >>> import parzen as pz
        >>> points, values = pz.densities({"a": [1, 2, 4], "b": [3, 5, 6]}).grid(100)
        >>> values.shape
        (2, 100)
        """
        n = checks.whole(n, "n", 2)
        checks.whole(len(self) * n ** (1 + self._joint), "The number of points", 0, MAX_GRID_POINTS)
        if self._joint:
            grids = (each.grid(n, range=range) for each in self._estimates.values())
            return tuple(map(np.array, zip(*grids, strict=True)))
        points, heights = self._grid(n, self._span(range))
        return self._as_places(points), self._as_heights(heights)

    def to_frame(self, n: int | None = None, *, range: Span | None = None) -> Any:
        """The densities on one shared grid, as a long table for Altair, Plotly and the like.

        Its columns are the label's, the values' own name (or "value") and "density". Histograms
        have a row for each bin, with "left", "right" and "count" too.

        Parameters
        ----------
        n : int, optional
            The points for each group. The default is 512, or as few as 32 to stay under 5,000 rows.
        range : (float, float), optional
            The ends of an even grid. By default the grid covers every group, and where even points
            would step over a peak, it has more of them there.

        Returns
        -------
        data frame
            Of the library that the data came from; or else of pandas, Polars or Arrow, whichever
            is installed first in that order.

        Examples
        --------
        >>> import parzen as pz
        >>> pz.densities({"a": [1, 2, 4], "b": [3, 5, 6]}).to_frame().shape
        (1024, 3)
        """
        room = _FRAME_ROWS // len(self)
        counts: Columns = []
        if self._joint:
            places, heights = self._surfaces(max(math.isqrt(room), 16) if n is None else n, range)
        elif isinstance(self._first, Histogram) and n is None and range is None:
            left, right = self._first.edges[:-1], self._first.edges[1:]
            places = [(self.name or "value", (left + right) / 2), ("left", left), ("right", right)]
            counts = [("count", np.concatenate([each.counts for each in self._estimates.values()]))]
            heights = np.array([each.density for each in self._estimates.values()])
        else:
            places, heights = self._curves(min(max(room, 32), 512) if n is None else n, range)
        columns = [(name, labels.repeat(heights[0].size)) for name, labels in self._label_columns()]
        columns += [(name, np.tile(self._as_places(at), len(self))) for name, at in places]
        columns += [*counts, ("density", self._as_heights(heights).ravel())]
        return as_frame(columns, self._library, self._clock.zone if self._clock else None)

    def differences(self, tail: float = 0.05) -> Differences:
        """One table of how the groups differ, from each other and from the first.

        With several columns and labels, each column's groups are compared among themselves.

        Parameters
        ----------
        tail : float
            The share of each group that lies beyond each of its two tail quantiles.

        Returns
        -------
        Differences
            Print it, or look up a label's row.

        Examples
        --------
        >>> import parzen as pz
        >>> years = pz.densities(pz.datasets.sp500(), by="year", returns="log")
        >>> years.differences()[1987].n
        253
        """
        tail = min(checks.share(tail, "tail"), 1 - tail)
        if self._joint or getattr(self._first, "period", None):
            other = Option("joint", True) if self._joint else Option("period")
            raise InputError("Medians and tails need values on a line, so leave out ", other, ".")
        rows, firsts = {}, dict[Hashable, Any]()
        for label, estimate in self._estimates.items():
            sample = self._samples[label]
            column = cast("tuple[Any, Any]", label)[0] if self._paired else None
            with limited(self._workers):
                rows[label] = difference(sample, estimate, firsts.get(column), tail, self._clock)
            firsts.setdefault(column, (sample, estimate))
        return Differences(rows, self.name, tail)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Kind | None = None,
        ridgeline: bool = False,
        share: bool = False,
        color: ColorType | list[ColorType] | Mapping[Any, ColorType] | None = None,
        linestyle: LineStyleType | list[LineStyleType] | Mapping[Any, LineStyleType] | None = None,
        **options: Unpack[GroupOptions],
    ) -> Axes:
        """Draw every group.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes. Facets divide up its place.
        kind : {"overlay", "ridgeline", "violin", "facets"}, optional
            On one pair of axes; a row for each, on one vertical scale; the same mirrored, with
            the quartiles and the median; or a panel for each. The default is to overlay, but
            up to 48 different columns get facets, unless they are returns or you give `xlim` or
            `share`.
        ridgeline : bool
            Short for `kind="ridgeline"`.
        share : bool
            Make each area the group's share of the total. The default is 1 for each.
        color, linestyle : optional
            One for all the groups, a list with one for each, or a dict by label.
        **options
            What each group's `plot` takes, such as `xlim`, `log_x`, `fill` and `band`. The
            default view holds the central 98 % of every group or more, and marks the rest.

        Returns
        -------
        Axes
            With facets, the first panel. Its `figure.axes` has them all.
        """
        if kind is None and not ridgeline and getattr(ax, "has_data", bool)():
            kind = "overlay"
        looks = {"share": share, "color": color, "linestyle": linestyle}
        return show(self._chart, ax, kind=kind, ridgeline=ridgeline, **looks, **options)

    _chart = chart_of
    _repr_html_ = card_of

    @property
    def _paired(self) -> bool:
        """Whether each key is (column, label)."""
        return self._columns and bool(self._by)

    @cached_property
    def _areas(self) -> dict[Hashable, float]:
        pairs = [(each.summary.weight, each.weight_unit) for each in self._samples.values()]
        totals, units = np.array(pairs).T
        totals *= units / units.max()  # The weights themselves might add up to infinity.
        return dict(zip(self._samples, (totals / totals.sum()).tolist(), strict=True))

    @property
    def _first(self) -> Any:
        return next(iter(self._estimates.values()))

    @property
    def _joint(self) -> bool:
        return not (
            isinstance(self._estimates, PlainDensities) or isinstance(self._first, Distribution)
        )

    def _span(self, given: Span | None) -> tuple[float, float] | None:
        numbers = to_numbers(self._clock, "range", given) if self._clock else given
        return None if numbers is None else checks.interval(numbers, "range")

    def _as_places(self, numbers: FloatArray) -> NDArray[Any]:
        return np.asarray(self._clock.times(numbers)) if self._clock else numbers

    def _as_heights(self, heights: FloatArray) -> FloatArray:
        return heights / self._clock.seconds if self._clock else heights

    def _grid(self, n: int, span: tuple[float, float] | None) -> tuple[FloatArray, FloatArray]:
        if isinstance(self._estimates, PlainDensities):
            return self._estimates.grid(n, span)
        points, heights = np.empty((2, len(self), n))
        for row, each in enumerate(self._estimates.values()):
            if isinstance(each, Estimate):
                points[row], heights[row] = each.grid(n, range=span)
            else:
                binned = isinstance(each, Histogram)  # Or else a fitted family.
                low, high = span or (each.edges[[0, -1]] if binned else each.ppf([1e-4, 0.9999]))
                points[row] = np.linspace(low, high, n)
                heights[row] = each.pdf(points[row])
        return points, heights

    def _curves(self, n: int, given: Span | None) -> tuple[Columns, FloatArray]:
        n, span = checks.whole(n, "n", 2, MAX_GRID_POINTS // len(self)), self._span(given)
        ends = np.array(span) if span else self._grid(2, None)[0]
        (points, *_), heights = self._grid(n, (ends.min(), ends.max()))
        if span is None and not isinstance(self._first, Histogram):
            points, heights = resolved(points, heights, list(self._estimates.values()))
        return [(self.name or "value", points)], heights

    def _surfaces(self, n: int, given: Span | None) -> tuple[Columns, FloatArray]:
        from parzen.joint.rows import mesh_columns, spans

        self._first._need_two("to_frame")
        views = [kde._mesh(kde.levels(0.99), [None, None])[1] for kde in self._estimates.values()]
        ends = zip(spans(given), np.concatenate(views).T, strict=True)
        across, up = (span or (corners.min(), corners.max()) for span, corners in ends)
        x, y, heights = cast("Groups[JointDensity]", self).grid(n, range=(across, up))
        return mesh_columns(self._first.names, x[0], y[0]), heights

    def _label_columns(self) -> Columns:
        names, keys = [*["column"] * self._columns, *self._by] or ["group"], list[Any](self)
        if self._columns and len(self._by) > 1:
            keys = [(column, *label) for column, label in keys]
        parts = zip(*keys, strict=True) if len(names) > 1 else [keys]
        return list(zip(names, map(_as_array, parts), strict=True))


def _as_array(labels: Sequence[Hashable]) -> NDArray[Any]:
    """Numbers and dates without a zone as they are, and anything else as text."""
    if all(isinstance(label, int | float) for label in labels):
        return np.array(labels)
    dates = (isinstance(label, np.datetime64 | datetime.date) for label in labels)
    if all(dates) and not any(getattr(label, "tzinfo", None) for label in labels):
        return np.array(labels, "M8[us]")
    return np.array([title(label) for label in labels])
