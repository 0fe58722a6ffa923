"""What a smooth estimate's `plot` can add to its curve."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import percent
from parzen.plot.chart import Area, Axis, Line, Mark, Points
from parzen.plot.plottable import PlotOptions, Plottable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen._utils.typedefs import FloatArray

Band = bool | float | Literal["pointwise", "simultaneous"]


class EstimatePictures(Plottable):
    """The pictures of an estimate that has `band`, `hdr` and `modes`."""

    def plot(
        self,
        ax: Axes | None = None,
        *,
        band: Band = False,
        hdr: float | None = None,
        modes: bool = False,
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
        modes : bool
            Mark the peaks.
        kernels : bool
            For a KDE of up to 200 values, draw each one's scaled kernel under their sum.
        **options
            As for `Distribution.plot`.

        Returns
        -------
        Axes
        """
        return self._plot(ax, band=band, hdr=hdr, modes=modes, kernels=kernels, **options)

    def _marks(
        self,
        axis: Axis,
        label: str,
        band: Band = False,
        hdr: float | None = None,
        modes: bool = False,
        kernels: bool = False,
        **style: Any,
    ) -> list[Mark]:
        (curve, *_) = marks = super()._marks(axis, label, **style)
        assert isinstance(curve, Line)
        added = self._kernels(curve.x) if kernels else []
        if band is not False and band is not None:
            added.append(_band(self, curve.x, band))
        if hdr is not None:
            added.append(_region(self, curve.x, checks.share(hdr, "hdr")))
        if modes:
            added.append(_peaks(self, curve.x))
        return marks + [mark.in_color_of(curve) for mark in added]

    def _kernels(self, x: FloatArray) -> list[Mark]:
        raise InputError(Option("kernels", True), " is for a kernel density estimate.")


def _band(estimate: Any, x: FloatArray, band: Band) -> Area:
    named = isinstance(band, str)
    kind = checks.choice(band if named else "pointwise", "band", ("pointwise", "simultaneous"))
    level = 0.95 if named or band is True else checks.share(band, "band")
    x = np.union1d(x[:: 1 + x.size // 1000], np.clip(estimate.support(), x[0], x[-1]))
    together = {"simultaneous": True, "rng": 0} if kind == "simultaneous" else {}
    lower, upper = estimate.band(x, level, **together)
    return Area(x, upper, lower, label=f"{percent(level)} {kind} band")


def _region(estimate: Any, x: FloatArray, mass: float) -> Area:
    ends = estimate.hdr(mass).ravel()
    x = np.union1d(x, ends.clip(x[0], x[-1]))
    inside = (ends.searchsorted(x) % 2 == 1) | np.isin(x, ends)
    label = f"{percent(mass)} highest-density region"
    return Area(x, np.where(inside, estimate.pdf(x), np.nan), label=label)


def _peaks(estimate: Any, x: FloatArray) -> Points:
    peaks = estimate.modes()
    peaks = peaks[(x[0] <= peaks) & (peaks <= x[-1])]
    return Points(peaks, estimate.pdf(peaks), label="Modes")
