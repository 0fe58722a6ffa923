"""How a distribution shows itself: `plot`, and its picture in a notebook."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.text import TextTable, figure
from parzen._utils.typedefs import FloatArray
from parzen.plot import hidden, views
from parzen.plot.chart import (
    Area,
    Axis,
    Bars,
    Chart,
    Finish,
    Line,
    Mark,
    Rug,
    Shape,
    Span,
    Stems,
    Style,
)
from parzen.plot.pictured import card, show
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from parzen.distribution.contract import Distribution

_RUG_PLACES = 2000


class CurveOptions(Finish, total=False):
    """The keywords of `plot` that mean the same for numbers, times and groups."""

    log: bool
    log_x: bool | None
    cumulative: bool
    fill: bool | None


class PlotOptions(CurveOptions, Style, total=False):
    """The keywords that every distribution's `plot` takes."""

    xlim: Span | None
    rug: bool | ArrayLike
    label: str | None


class Plottable:
    """The pictures of a `Distribution`."""

    _some_values: FloatArray | None = None  # For the rug, where there is no `_observed`.

    def plot(self, ax: Axes | None = None, **options: Unpack[PlotOptions]) -> Axes:
        """Draw the density, over whatever the Axes already shows. Atoms are stems.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. The default is the current Axes.
        **options
            Matplotlib's `color`, `linestyle` and so on, and these:

            - `xlim=(low, high)`: the range to show. The default keeps limits that you have set.
              Else it leaves out only distant outliers, and says so at that edge.
            - `log=True`: put the density on a log scale, which shows the tails.
            - `log_x=True`: put the values on a log scale, and draw the density of their base-10
              logarithm, so that areas stay true. It is the default on an Axes with that scale.
            - `cumulative=True`: draw the cdf.
            - `fill=True`: shade the area under the curve. It is the default for a histogram.
            - `rug=True`: draw a tick for each value of the data. Or give the values.
            - `label`: the legend's text, in place of `self.label`. "" leaves the entry out.

        Returns
        -------
        Axes

        Examples
        --------
        >>> import parzen as pz
        >>> from matplotlib.figure import Figure
        >>> pz.Normal().plot(Figure().gca(), fill=True, color="teal").get_ylabel()
        'Density'
        """
        return show(self._chart, ax, **options)

    def _chart(
        self,
        window: Window = BLANK,
        *,
        xlim: Span | None = None,
        log: bool = False,
        log_x: bool | None = None,
        label: str | None = None,
        **options: Any,
    ) -> Chart:
        dist, window = self._dist, window._replace(coarse=window.coarse and not log)
        x = shared_axis([self], dist.name or "Value", window, xlim, log_x)
        marks = self._marks(x, dist.label if label is None else label, **options)
        y = Axis(self._heights(x, **options), log=log, from_zero=True)
        return overlaid([self], [marks], x, y, window)._replace(about=dist.label)

    def _marks(
        self,
        axis: Axis,
        label: str,
        *,
        cumulative: bool = False,
        fill: bool | None = None,
        rug: bool | ArrayLike = False,
        **options: Any,
    ) -> list[Mark]:
        """Everything that is drawn along `axis`, with the curve or the bars first."""
        curve, *others = self._layers(axis, label, cumulative, **options)
        assert isinstance(curve, Shape)
        if isinstance(curve, Bars) and fill is False:
            curve = curve.outline()
            if cumulative:  # It does not come down again.
                curve = replace(curve, x=curve.x[:-1], y=curve.y[:-1])
        elif isinstance(curve, Line) and fill:
            paint = {key: options.get(key) for key in ("facecolor", "edgecolor", "hatch", "alpha")}
            others.append(Area(curve.x, curve.y, style=paint))
        low, high = axis.span
        atoms = {at: share for at, share in self._dist.atoms.items() if low <= at <= high}
        if atoms and not cumulative:
            at, shares = np.array(sorted(atoms.items()), dtype=np.float64).T
            # One stem for 0.3 and 0.1 + 0.2.
            apart = np.flatnonzero(np.diff(at, prepend=-np.inf) > 1e-9 * (high - low))
            at, shares = at[apart], np.add.reduceat(shares, apart)
            others.append(Stems(at, shares, shares=shares))
        if rug is not False and rug is not None:
            others.append(self._rug(axis, rug))
        return _with_level_stems([curve, *(mark.in_color_of(curve) for mark in others)])

    def _layers(self, axis: Axis, label: str, cumulative: bool, **style: Any) -> list[Mark]:
        """The curve, and what a kind of estimate adds to it."""
        x, y = self._curve(*axis.span)
        if axis.log:
            x = np.union1d(x, np.geomspace(*axis.span, 600))
        if cumulative:
            atoms = np.clip(list(self._dist.atoms), *axis.span)
            x = np.unique(np.r_[x, atoms, np.nextafter(atoms, x[0])])
        if axis.log or cumulative:
            y = self._dist._cdf(x) if cumulative else stretch(axis, x) * self._dist._pdf(x)
        return [Line(x, np.where(np.isinf(y), np.nan, y), label=label, style=style)]

    def _rug(self, axis: Axis, rug: bool | ArrayLike) -> Rug:
        if not isinstance(rug, bool | np.bool_):
            values = checks.float_vector(rug, "rug")
        elif observed := self._observed():
            values = observed[0]
        elif self._some_values is not None:
            values = self._some_values
        else:
            raise InputError("This model has no data. Give ", Option("rug"), " the values to draw.")
        values = values[(values >= axis.span[0]) & (values <= axis.span[1])]
        if values.size > _RUG_PLACES:  # One tick for each place that the eye can tell apart.
            places = (np.geomspace if axis.log else np.linspace)(*axis.span, _RUG_PLACES)
            values = values[np.unique(places.searchsorted(values), return_index=True)[1]]
        return Rug(values)

    def _heights(self, axis: Axis, cumulative: bool = False, **others: Any) -> str:
        """The title of the y axis."""
        return "Cumulative probability" if cumulative else "Density" + " of log10" * axis.per_decade

    def _observed(self) -> tuple[FloatArray, FloatArray] | None:
        """The data's positions in order, and the observations at each. A formula has none.

        With weights, the second array holds shares, which sum to 1.
        """
        return None

    def _curve(self, low: float, high: float) -> tuple[FloatArray, FloatArray]:
        """Points from `low` to `high` whose straight joins show the density's true shape."""
        # Even steps cover the tails, quantiles a narrow peak, and close pairs a jump at a bound.
        peak = self._dist._ppf(np.linspace(0.002, 0.998, 251))
        ends = np.array([end for end in self._dist.support() if math.isfinite(end)])
        step = np.maximum(1e-3 * np.diff(peak[[62, 188]]), np.spacing(np.abs(ends)))
        jumps = np.nextafter(ends, -math.inf), np.nextafter(ends, math.inf)
        x = np.unique(np.concatenate([np.linspace(low, high, 601), peak, *jumps]))
        x = x[(x >= low) & (x <= high)]
        y = self._dist._pdf(x)
        # A density that is infinite at a bound would flatten the rest of the picture.
        close = (np.abs(x[:, None] - ends) < step).any(axis=1)
        keep = ~close | (y <= 1.5 * y.max(where=~close, initial=0))
        return x[keep], y[keep]

    def _needed(self, window: Window = BLANK) -> Span:
        """The x range that the default view holds."""
        return views.needed(self._dist, window)

    def _unshown(self, axis: Axis, upper: bool) -> hidden.Past | None:
        """The data that the picture does not show at one end of `axis`."""
        observed = self._observed()
        return observed and hidden.Past.of(*observed, axis.span[upper], upper)

    @property
    def _dist(self) -> Distribution:
        return cast("Distribution", self)

    def _facts(self, spell: hidden.Spell = figure) -> dict[str, str]:
        """What a notebook lists beside the picture."""
        if getattr(self, "period", None):
            return {}
        lower, median, upper = map(spell, self._dist._ppf(np.array([0.05, 0.5, 0.95])))
        sd = {"sd": figure(math.sqrt(self._dist.var()))} if spell is figure else {}
        middle = {"median": median, "central 90 %": f"{lower} to {upper}"}
        return {"mean": spell(self._dist.mean())} | sd | middle

    def _repr_html_(self) -> str:
        sizes = {key: getattr(self, key, None) for key in ("n", "bw", "step", "period")}
        given = sizes | getattr(self, "params", {})
        facts = {key: figure(value) for key, value in given.items() if value is not None}
        table = TextTable(self._dist.label, (), [*(facts | self._facts()).items()])
        return card(self._chart(), table)


def shared_axis(
    dists: Sequence[Plottable], title: str, window: Window, xlim: Span | None, log_x: bool | None
) -> Axis:
    """An x axis that suits all of these distributions."""
    if period := getattr(dists[0], "period", None):
        if window.log or log_x:
            raise InputError("A circle has no log scale. Leave out ", Option("log_x"), ".")
        if xlim is None:
            ticks = np.linspace(0, period, 9).tolist() if period % 8 == 0 else []
            return Axis(title, (0, period), fixed=True, ticks={at: figure(at) for at in ticks})
    for dist in dists if log_x else ():
        if (observed := dist._observed()) and observed[0][0] < 0:
            lowest = f" needs values of 0 or more, but the lowest is {figure(observed[0][0])}."
            raise InputError(Option("log_x", True), lowest)
    return window.axis(title, lambda w: views.union(d._needed(w) for d in dists), xlim, log_x)


def overlaid(
    samples: Sequence[Plottable], layers: Sequence[list[Mark]], x: Axis, y: Axis, window: Window
) -> Chart:
    """Lay sets of `_marks` over one another, and say what the view leaves out of `samples`.

    The first sets are those of the samples, in the same order.
    """
    marks = _with_level_stems([mark for layer in layers for mark in layer])
    if not (x.fixed or y.log or y.title.startswith("Cumulative")):
        curves = [layer[0] for layer in layers[: len(samples)]]
        y, marks = hidden.under_ceiling(samples, curves, y, marks, window)
    return Chart([*marks, *hidden.left_out(samples, x, spell=window.spell)], x, y)


def stretch(axis: Axis, x: FloatArray) -> FloatArray | float:
    """What turns heights of the pdf at `x` into those that `axis` calls for."""
    return math.log(10) * x if axis.per_decade else 1.0


def _with_level_stems(marks: list[Mark]) -> list[Mark]:
    """Put the stems of atoms on one scale, on which a large one stands above the curves."""
    shares = [mark.shares.max() for mark in marks if isinstance(mark, Stems)]
    if not shares:
        return marks
    peak = max(np.nanmax(mark.y) for mark in marks if isinstance(mark, Line | Bars))
    unit = 1.15 * peak / max(*shares, 0.2) or 1
    return [replace(m, y=unit * m.shares) if isinstance(m, Stems) else m for m in marks]
