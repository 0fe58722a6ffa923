"""How smooth estimates show themselves, and estimates of times."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, cast

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import TextTable, percent
from parzen._utils.typedefs import FloatArray
from parzen.distribution import shape
from parzen.plot import times
from parzen.plot.chart import Area, Axis, Chart, Line, Mark, Points, Shape, Style
from parzen.plot.pictured import card, show
from parzen.plot.plottable import CurveOptions, PlotOptions, Plottable, stretch
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.data.clock import Clock
    from parzen.distribution.contract import Distribution
    from parzen.distribution.estimate import Estimate
    from parzen.distribution.timed import Timed

Band = bool | float | Literal["pointwise", "simultaneous"]


class SharedOptions(CurveOptions, total=False):
    """What times and groups pass on to the `plot` of the estimates behind them."""

    band: Band
    hdr: float | None
    modes: bool | float
    counts: bool


class TimedOptions(SharedOptions, Style, total=False):
    xlim: tuple[object, object] | None
    rug: object
    label: str | None
    kernels: bool


class EstimatePictures(Plottable):
    """The pictures of an estimate that has `band`, `hdr` and `modes`."""

    def plot(
        self,
        ax: Axes | None = None,
        *,
        band: Band = False,
        hdr: float | None = None,
        modes: bool | float = False,
        kernels: bool = False,
        **options: Unpack[PlotOptions],
    ) -> Axes:
        """Draw the density, over whatever the Axes already shows.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        band : bool, float, "pointwise" or "simultaneous"
            Add a 95 % confidence band, or a pointwise one at the level given.
        hdr : float, optional
            Shade the highest-density region that holds this mass.
        modes : bool or float
            Mark the peaks: all of them, or those of at least this prominence.
        kernels : bool
            For a KDE of up to 200 values, draw each one's scaled kernel under their sum.
        **options
            As for `Distribution.plot`.

        Returns
        -------
        Axes
        """
        return show(self._chart, ax, band=band, hdr=hdr, modes=modes, kernels=kernels, **options)

    def _layers(
        self,
        axis: Axis,
        label: str,
        cumulative: bool,
        *,
        band: Band = False,
        hdr: float | None = None,
        modes: bool | float = False,
        kernels: bool = False,
        **style: Any,
    ) -> list[Mark]:
        banded = band is not False and band is not None
        if cumulative and (banded or kernels):
            refused = Option("band" if banded else "kernels")
            raise InputError(refused, " is for the density, not ", Option("cumulative", True), ".")
        (curve,) = super()._layers(axis, label, cumulative, **style)
        assert isinstance(curve, Line)
        x = curve.x
        added = self._kernels(x) if kernels else []
        added += [_band(self, x, band)] if banded else []
        marks: list[Mark] = [curve]
        marks += [m.scaled(stretch(axis, m.x)) if isinstance(m, Shape) else m for m in added]

        def height(at: FloatArray) -> FloatArray:
            return self._dist._cdf(at) if cumulative else stretch(axis, at) * self._dist._pdf(at)

        # The density of the logarithm has peaks and regions of its own.
        shown = _OfLogs(self._dist, x) if axis.per_decade else cast("Estimate", self)
        if hdr is not None:
            ends = shown.hdr(mass := checks.share(hdr, "hdr")).ravel()
            at = np.union1d(x, ends.clip(x[0], x[-1]))
            inside = (ends.searchsorted(at) % 2 == 1) | np.isin(at, ends)
            label = f"{percent(mass)} highest-density region"
            marks.append(Area(at, np.where(inside, height(at), np.nan), label=label))
        if modes:
            peaks = shown.modes(0 if modes is True else modes)
            peaks = peaks[(x[0] <= peaks) & (peaks <= x[-1])]
            marks.append(Points(peaks, height(peaks) if peaks.size else peaks, label="Modes"))
        return marks

    def _kernels(self, x: FloatArray) -> list[Mark]:
        raise InputError(Option("kernels", True), " is for a kernel density estimate.")


class TimedPictures:
    """The pictures of an estimate of timestamps or durations."""

    _numbers: Any
    _clock: Clock

    def plot(self, ax: Axes | None = None, **options: Unpack[TimedOptions]) -> Axes:
        """Draw the estimate on an axis of dates or durations.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        **options
            As for the same estimate of numbers, with `xlim` and `rug` as times.

        Returns
        -------
        Axes
        """
        return show(self._chart, ax, **options)

    def _chart(self, window: Window = BLANK, rug: Any = False, **options: Any) -> Chart:
        options["rug"] = rug if isinstance(rug, bool) else self._clock.numbers(rug, "rug")
        label = cast("Timed", self).label
        return times.on_clock(
            self._clock, self._numbers._chart, window, **{"label": label} | options
        )

    def _repr_html_(self) -> str:
        facts = self._numbers._facts(partial(times.spell, self._clock))
        return card(self._chart(), TextTable(cast("Timed", self).label, (), [*facts.items()]))


def _band(estimate: Any, x: FloatArray, band: Band) -> Area:
    named = isinstance(band, str)
    kind = checks.choice(band if named else "pointwise", "band", ("pointwise", "simultaneous"))
    level = 0.95 if named or band is True else checks.share(band, "band")
    x = np.union1d(x[:: 1 + x.size // 1000], np.clip(estimate.support(), x[0], x[-1]))
    together = {"simultaneous": True, "rng": 0} if kind == "simultaneous" else {}
    lower, upper = estimate.band(x, level, **together)
    return Area(x, upper, lower, label=f"{percent(level)} {kind} band")


class _OfLogs(NamedTuple):
    """The shape of the density of log x, among the points `x`. Places are in the units of x."""

    dist: Distribution
    x: FloatArray

    def _pdf(self, x: FloatArray) -> FloatArray:
        return x * self.dist._pdf(x)

    def modes(self, prominence: float) -> FloatArray:
        return shape.modes(self._pdf, self.x, prominence)

    def hdr(self, mass: float) -> FloatArray:
        x = self.x
        order = np.argsort(-self._pdf(x[:-1] / 2 + x[1:] / 2))
        masses = np.diff(self.dist._cdf(x))[order]
        inside = np.isin(np.arange(order.size), order[masses.cumsum() - masses / 2 < mass])
        return np.asarray(x[np.diff(inside, prepend=False, append=False)])
