"""What only a kernel density estimate can show."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from parzen._utils.errors import InputError, Option
from parzen.distribution.pictures import EstimatePictures
from parzen.kde.folded import Folded
from parzen.kde.sums import MAX_KEPT_ROWS, KernelSum, scaled
from parzen.plot.chart import INK, Line, Mark, Rug

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray
    from parzen.kde.density import Density


class DensityPictures(EstimatePictures):
    def _kernels(self, x: FloatArray) -> list[Mark]:
        kde = cast("Density", self)
        total = kde._smoother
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
        return [
            *lines,
            Rug(
                values % kde.period if kde.period else values, label="Values", style={"color": INK}
            ),
        ]
