"""How estimates of two columns show themselves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import TextTable, figure, percent
from parzen.plot import hidden
from parzen.plot.chart import Axis, Beyond, Chart, Contours, Margin, Mark, Span, Style, Tiles
from parzen.plot.pictured import card, show
from parzen.plot.views import BLANK, Window, padded, union

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap, Normalize
    from matplotlib.typing import ColorType, LineStyleType

    from parzen.joint.density import JointDensity
    from parzen.joint.histogram import Histogram2D

LEVELS = 0.5, 0.8, 0.95


class ContourStyle(Style, total=False):
    linewidths: float | Sequence[float]
    linestyles: LineStyleType | Sequence[LineStyleType]


class TileStyle(TypedDict, total=False):
    cmap: str | Colormap
    norm: str | Normalize
    vmin: float
    vmax: float
    alpha: float
    edgecolors: ColorType
    linewidth: float
    rasterized: bool


class JointPictures:
    def plot(
        self,
        ax: Axes | None = None,
        *,
        levels: ArrayLike = LEVELS,
        marginals: bool = True,
        fill: bool = True,
        xlim: Span | None = None,
        ylim: Span | None = None,
        label: str | None = None,
        **style: Unpack[ContourStyle],
    ) -> Axes:
        """Draw contours of two columns, over whatever the Axes already shows.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        levels : array_like
            The probability that each contour encloses.
        marginals : bool
            Draw each column's own density along the top and the right.
        fill : bool
            Shade the contours.
        xlim, ylim : (float, float), optional
            The ranges to show. The default holds the contours, except around distant outliers.
        label : str, optional
            A name for this estimate in the legend. An empty one leaves the entry out.
        **style
            `color`, `linestyle` and `linewidth`, or what Matplotlib's `contour` takes.

        Returns
        -------
        Axes
        """
        options = {"levels": levels, "marginals": marginals, "fill": fill, "label": label}
        return show(self._chart, ax, xlim=xlim, ylim=ylim, **options, **style)

    def _chart(
        self,
        window: Window = BLANK,
        *,
        levels: ArrayLike = LEVELS,
        marginals: bool = True,
        fill: bool = True,
        xlim: Span | None = None,
        ylim: Span | None = None,
        label: str | None = None,
        **style: Any,
    ) -> Chart:
        kde = cast("JointDensity", self)
        kde._need_two("plot")
        for name in "rug", "cumulative", "log", "log_x", "band", "hdr", "modes":
            if style.pop(name, False):
                raise InputError(Option(name), " is for one column, such as a `marginal`.")
        masses = np.unique(checks.real_array(levels, "levels"))[::-1]
        if not (masses.size and masses[-1] > 0 and masses[0] < 1):
            advice = "must list probabilities between 0 and 1, such as [0.5, 0.95]."
            raise InputError.about("levels", advice)
        given = {"xlim": xlim, "ylim": ylim}
        limits = [None if span is None else checks.interval(span, k) for k, span in given.items()]
        heights, firsts = np.unique(kde.levels(masses), return_index=True)
        mesh, corners = kde._mesh(heights[0], limits)
        listed = ", ".join(f"{100 * mass:g}" for mass in masses[firsts][::-1]) + " %"
        text = listed if label is None else label and f"{label}: {listed}"
        contours = Contours(mesh, kde.pdf(mesh), heights, fill, label=text, style=style)
        marks: list[Mark] = [contours]
        axes = []
        for i, (title, span) in enumerate(zip(_titles(kde.names), limits, strict=True)):
            column = kde.marginal(i)
            needed = union([corners[:, i], column._needed(Window(coarse=True))])
            axes.append(axis := Axis(title, span or padded(needed), fixed=bool(span)))
            marks += hidden.left_out([column], axis, hidden.SIDES[i])
            if marginals:
                marks.append(Margin(i, *column._curve(*axis.span)).in_color_of(contours))
        return Chart(marks, axes[0], axes[1], kde.label, (8, 7))

    def _repr_html_(self) -> str:
        kde = cast("JointDensity", self)
        first = kde if kde.d == 2 else kde.marginal([0, 1])
        figures = map(figure, kde.mean()), map(figure, kde.bw)
        rows = list(zip(_titles(kde.names), *figures, strict=True))
        table = TextTable(f"Joint Gaussian KDE, n = {kde.n:,}", ("", "mean", "bw"), rows)
        return card(first._chart(marginals=False), table)


class TilePictures:
    def plot(
        self,
        ax: Axes | None = None,
        *,
        log: bool = False,
        colorbar: bool = True,
        **style: Unpack[TileStyle],
    ) -> Axes:
        """Colour the bins by density.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        log : bool
            Put the colours on a log scale, which shows the rare bins.
        colorbar : bool
            Show the scale of colours.
        **style
            For Matplotlib's `pcolormesh`, such as `cmap`.

        Returns
        -------
        Axes
        """
        return show(self._chart, ax, log=log, colorbar=colorbar, **style)

    def _chart(
        self, window: Window = BLANK, *, log: bool = False, colorbar: bool = True, **style: Any
    ) -> Chart:
        bins = cast("Histogram2D", self)
        x, y = map(Axis, _titles(bins.names))
        marks: list[Mark] = [Tiles(*bins.edges, bins.density, log, colorbar, style=style)]
        if bins.outside:
            share = percent(bins.outside / (bins.outside + bins.counts.sum()), 2)
            marks.append(Beyond("right", f"{share} of the data\nis outside the bins", np.inf))
        return Chart(marks, x, y, repr(bins), (8, 6.5))

    def _repr_html_(self) -> str:
        bins = cast("Histogram2D", self)
        title = "Histogram of {} × {} bins".format(*bins.counts.shape)
        rows = [("n", figure(bins.n)), ("outside", figure(bins.outside))]
        return card(self._chart(), TextTable(title, (), rows))


def _titles(names: Sequence[str | None]) -> list[str]:
    return [name or f"Column {i}" for i, name in enumerate(names)]
