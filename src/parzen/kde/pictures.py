"""What only a kernel density estimate can show."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from parzen._utils.errors import InputError, Option
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.distribution.pictures import EstimatePictures
from parzen.kde.folded import Folded
from parzen.kde.sums import MAX_KEPT_ROWS, KernelSum, scaled
from parzen.plot.chart import INK, Axis, Line, Mark, Rug, Span
from parzen.plot.hidden import Past
from parzen.plot.views import BLANK, Window

if TYPE_CHECKING:
    from parzen.kde.density import Density
    from parzen.kde.logscale import LogScale


_BLURRED = 4  # Within so many bandwidths of 0, cells are too wide to place a value on a log axis.


class DensityPictures(EstimatePictures):
    _log_scale: LogScale | None = None

    @property
    def _kde(self) -> Density:
        return cast("Density", self)

    @cached_property
    def _of_logs(self) -> tuple[Density, float] | None:
        """What a log axis shows in place of this estimate, and the share of the data in it."""
        return self._log_scale.smoothed(self._kde) if self._log_scale else None

    def _observed(self) -> tuple[FloatArray, FloatArray]:
        kde = self._kde
        positions, shares = kde._smoother.observed()
        if kept := self._log_scale and self._log_scale.rows():
            if self._log_scale.complete:
                positions, shares = kept
            elif (small := kept[0] < _BLURRED * kde.bw).any():
                large = positions >= _BLURRED * kde.bw
                finer = kept[1][small] * shares[~large].sum() / kept[1][small].sum()
                positions = np.r_[kept[0][small], positions[large]]
                shares = np.r_[finer, shares[large]]
        return positions, shares * (1 if kde._weighted else kde.n)

    def _needed(self, window: Window = BLANK) -> Span:
        if window.log and self._of_logs:
            return self._of_logs[0]._needed(window)
        return super()._needed(window)

    def _unshown(self, axis: Axis, upper: bool) -> Past | None:
        past = super()._unshown(axis, upper)
        selected = bool(self._log_scale and not self._log_scale.complete)
        return past and past._replace(rough=selected and axis.span[upper] < _BLURRED * self._kde.bw)

    def _layers(
        self, axis: Axis, label: str, cumulative: bool, *, as_it_is: bool = False, **options: Any
    ) -> list[Mark]:
        if as_it_is or options.get("kernels") or not (axis.per_decade and self._of_logs):
            return super()._layers(axis, label, cumulative, **options)
        logs, share = self._of_logs
        label = logs.label if label == self._kde.label else label
        marks = logs._layers(axis, label, cumulative, **options)
        return [mark.scaled(share, (1 - share) * cumulative) for mark in marks]

    def _kernels(self, x: FloatArray) -> list[Mark]:
        kde, total = self._kde, self._kde._smoother
        plain = total.plain if isinstance(total, Folded) else total
        if not isinstance(plain, KernelSum) or plain.few_rows is None or kde.adaptive:
            raise InputError(
                Option("kernels", True),
                f" draws each of up to {MAX_KEPT_ROWS} values, and needs an estimate without "
                "transform or adaptive.",
            )
        values, weights = plain.few_rows
        shares = (1 if weights is None else weights) / plain.summary.weight

        def terms(y: FloatArray) -> FloatArray:
            return shares * plain.kernel.pdf(scaled(values, y[:, None], plain.h)) / plain.h

        bumps = total.folded(terms, x) if isinstance(total, Folded) else terms(x)
        style = {"linewidth": 0.9, "linestyle": "--", "alpha": 0.7}
        label = "Each value's scaled kernel"
        lines = [Line(x, y, label=label, style=style) for y in bumps.T]
        places = values % kde.period if kde.period else values
        return [*lines, Rug(places, label="Values", style={"color": INK})]
