"""What `densities` returns."""

from __future__ import annotations

import datetime
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast, overload

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.frames import as_frame
from parzen._utils.threads import current_limit, limited
from parzen.analysis.groups.deferred import PlainDensities
from parzen.analysis.groups.differences import Differences, difference
from parzen.analysis.groups.pictures import GroupPictures
from parzen.data.labels import title
from parzen.distribution.contract import Distribution
from parzen.distribution.estimate import MAX_GRID_POINTS, Estimate
from parzen.distribution.tabulated import resolved
from parzen.distribution.timed import Timed, to_numbers
from parzen.histograms.result import Histogram

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from parzen._utils.typedefs import FloatArray
    from parzen.data.clock import Clock
    from parzen.joint.density import JointDensity
    from parzen.sample import Sample

    Columns = list[tuple[str, NDArray[Any]]]
    Span = tuple[Any, Any]

Member = TypeVar("Member", covariant=True)

_FRAME_ROWS = 4999  # Altair refuses more than 5,000.


@dataclass(frozen=True, eq=False, repr=False)
class Groups(GroupPictures, Mapping[Hashable, Member]):
    """An immutable mapping from each group's label to its estimate, which has area 1.

    Attributes
    ----------
    name : str or None
        What the values measure, if that is the same in every group.
    unlabelled : int
        The number of rows that were left out because their label is missing.
    """

    _estimates: Mapping[Hashable, Any]  # Of plain numbers, if there is a clock.
    _shares: Mapping[Hashable, float]
    _skipped: Mapping[Hashable, str]
    unlabelled: int = 0
    _: KW_ONLY
    name: str | None = None
    _samples: Mapping[Hashable, Sample | None] = field(default_factory=dict)
    _columns: bool | Literal["both"] = False  # Whether labels are columns, or (column, label).
    _by: Sequence[str] = ()  # What each part of a label is called.
    _returns: bool = False
    _library: str | None = None
    _clock: Clock | None = None
    _workers: int | None = field(default_factory=current_limit)

    @property
    def shares(self) -> Mapping[Hashable, float]:
        """Each group's share of all the groups' observations, or of their weight."""
        return MappingProxyType(self._shares)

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
        if self._joint:
            columns = self._surfaces(max(math.isqrt(room), 16) if n is None else n, range)
        elif isinstance(self._first, Histogram) and n is None and range is None:
            columns = self._bins()
        else:
            columns = self._curves(min(max(room, 32), 512) if n is None else n, self._span(range))
        rows = columns[0][1].size // len(self)
        labels = [(name, column.repeat(rows)) for name, column in self._label_columns()]
        return as_frame(labels + columns, self._library, self._clock.zone if self._clock else None)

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
            sample = cast("Sample", self._samples[label])
            column = cast("tuple[Any, Any]", label)[0] if self._columns == "both" else None
            with limited(self._workers):
                rows[label] = difference(sample, estimate, firsts.get(column), tail, self._clock)
            firsts.setdefault(column, (sample, estimate))
        return Differences(rows, self.name, tail)

    @property
    def _first(self) -> Any:
        return next(iter(self._estimates.values()))

    @property
    def _joint(self) -> bool:
        return not (
            isinstance(self._estimates, PlainDensities) or isinstance(self._first, Distribution)
        )

    def _span(self, given: Span | None) -> tuple[float, float] | None:
        if given is None:
            return None
        return checks.interval(
            to_numbers(self._clock, "range", given) if self._clock else given, "range"
        )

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
                low, high = span or _extent(each)
                points[row] = np.linspace(low, high, n)
                heights[row] = each.pdf(points[row])
        return points, heights

    def _curves(self, n: int, span: tuple[float, float] | None) -> Columns:
        n = checks.whole(n, "n", 2, MAX_GRID_POINTS // len(self))
        ends = np.array(span) if span else self._grid(2, None)[0]
        (points, *_), heights = self._grid(n, (ends.min(), ends.max()))
        if span is None and not isinstance(self._first, Histogram):
            points, heights = resolved(points, heights, list(self._estimates.values()))
        places = np.tile(self._as_places(points), len(self))
        return [(self.name or "value", places), ("density", self._as_heights(heights).ravel())]

    def _bins(self) -> Columns:
        left, right, bars = self._first.edges[:-1], self._first.edges[1:], self._estimates.values()
        places = (self.name or "value", (left + right) / 2), ("left", left), ("right", right)
        return [
            *((name, np.tile(self._as_places(each), len(self))) for name, each in places),
            ("count", np.concatenate([each.counts for each in bars])),
            ("density", self._as_heights(np.concatenate([each.density for each in bars]))),
        ]

    def _surfaces(self, n: int, spans: Span | None) -> Columns:
        own: Any = self.grid(2)
        x, y = ((axis.min(), axis.max()) for axis in own[:2])
        grids: Any = self.grid(n, range=(spans[0] or x, spans[1] or y) if spans else (x, y))
        mesh = np.meshgrid(grids[0][0], grids[1][0], indexing="ij")
        names = [name or axis for name, axis in zip(self._first.names, "xy", strict=True)]
        places = [
            (name, np.tile(axis.ravel(), len(self))) for name, axis in zip(names, mesh, strict=True)
        ]
        return [*places, ("density", grids[2].ravel())]

    def _label_columns(self) -> Columns:
        rows: list[Any] = list(self)
        if self._columns == "both":
            rows = [
                (column, *rest) if len(self._by) > 2 else (column, rest) for column, rest in rows
            ]
        parts = zip(*rows, strict=True) if len(self._by) > 1 else [rows]
        return [
            (name, _as_array(part)) for name, part in zip(self._by or ["group"], parts, strict=True)
        ]


def _extent(estimate: Distribution) -> list[float]:
    ends = (
        estimate.edges[[0, -1]] if isinstance(estimate, Histogram) else estimate.ppf([1e-4, 0.9999])
    )
    return list(ends)


def _as_array(labels: Sequence[Hashable]) -> NDArray[Any]:
    """Numbers and dates without a zone as they are, and anything else as text."""
    if all(isinstance(label, int | float) for label in labels):
        return np.array(labels)
    dates = (isinstance(label, np.datetime64 | datetime.date) for label in labels)
    if all(dates) and not any(getattr(label, "tzinfo", None) for label in labels):
        return np.array(labels, "M8[us]")
    return np.array([title(label) for label in labels])
