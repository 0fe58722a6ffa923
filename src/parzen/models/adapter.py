"""Any continuous distribution of `scipy.stats`, as a `Model`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils.threads import in_blocks
from parzen.models.model import Model

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray

# The double exponential rule of Takahasi and Mori (1974), for integrals from 0 to infinity.
_STEPS = np.arange(-3.5, 5.95, 1 / 32)
_DISTANCES = np.exp(math.pi / 2 * np.sinh(_STEPS))
_WIDTHS = _DISTANCES * math.pi / 2 * np.cosh(_STEPS) / 32


class ScipyModel(Model):
    """A fitted distribution of `scipy.stats`. `params` has SciPy's names for its parameters.

    Attributes
    ----------
    family : scipy.stats.rv_continuous
        SciPy's distribution, so that ``family(**params)`` is SciPy's own form of this one.
    loc, scale : float
        The shift and the unit. A family that starts at 0 has `loc` 0, and not among its `params`.
    """

    family: Any
    _title: str
    _params: dict[str, float]

    def __init__(
        self, family: Any, title: str, shapes: Sequence[float], loc: float | None, scale: float
    ) -> None:
        names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        named = zip(names, [*shapes, loc, scale], strict=True)
        params = {name: float(value) for name, value in named if value is not None}
        vars(self).update(family=family, _title=title, _params=params)
        vars(self).update(loc=params.get("loc", 0.0), scale=params["scale"])

    @property
    def params(self) -> dict[str, float]:
        """The parameters, by SciPy's names."""
        return dict(self._params)

    @property
    def label(self) -> str:
        """A short description, as legends show it."""
        shown = self._shapes or self._params
        return f"{self._title} ({', '.join(f'{key} {value:.3g}' for key, value in shown.items())})"

    def __repr__(self) -> str:
        return f"{self._title}({', '.join(f'{k}={v:.6g}' for k, v in self._params.items())})"

    def _standard_form(self, **shapes: float) -> ScipyModel:
        return ScipyModel(self.family, self._title, list(shapes.values()), 0, 1)

    def _ask(self, method: str, x: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return in_blocks(lambda x: getattr(self.family, method)(x, **self._params), x)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        # Some of SciPy's formulas give ∞ − ∞ far out, where the density is 0.
        logs = self._ask("logpdf", x)
        logs[np.isnan(logs) & ~np.isnan(x)] = -math.inf
        return logs

    def _pdf(self, x: FloatArray) -> FloatArray:
        return np.exp(self._logpdf(x))

    def _cdf(self, x: FloatArray) -> FloatArray:
        return self._ask("cdf", x)

    def _sf(self, x: FloatArray) -> FloatArray:
        return self._ask("sf", x)

    def _ppf(self, p: FloatArray) -> FloatArray:
        return self._ask("ppf", p)

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        return np.asarray(self.family.rvs(**self._params, size=count, random_state=rng), float)

    def _tail_mean(self, p: float) -> float:
        return self.loc + self.scale * self._standard_form(**self._shapes)._mean_beyond(p, -1)

    def _upper_tail_mean(self, p: float) -> float:
        return self.loc + self.scale * self._standard_form(**self._shapes)._mean_beyond(p, 1)

    @np.errstate(over="ignore")
    def _mean_beyond(self, p: float, side: int) -> float:
        """The mean of the outermost share `p`. SciPy's `expect` is slow, and misses divergence."""
        if p >= 1:
            return self.mean()
        quantile = "isf" if side > 0 else "ppf"
        if math.isfinite(self.support()[side > 0]):
            # The density may be infinite at an edge, but the quantiles are bounded.
            inner = np.flatnonzero(_DISTANCES < 30)[::4]
            shares = np.exp(-_DISTANCES[inner])
            values = self._ask(quantile, p * shares)
            return float(np.average(values, weights=shares * _WIDTHS[inner]))
        start, further = self._ask(quantile, np.array([p, p / 2]))
        step = further - start
        logs = self._logpdf(start + step * _DISTANCES) + np.log(_DISTANCES * _WIDTHS)
        terms = np.exp(logs[np.isfinite(logs)])
        # The last terms have died away unless the tail is too heavy to have a mean.
        if terms[-1] > 1e-4 * terms.sum() and not math.isfinite(self.mean()):
            return side * math.inf
        return float(start + step * (abs(step) * terms.sum() / p))

    @np.errstate(over="ignore")
    def mean(self) -> float:
        """The expected value. Where there is none, it is infinite or NaN."""
        return float(self.family.mean(**self._params))

    @np.errstate(over="ignore")
    def var(self) -> float:
        """The variance. Where there is none, it is infinite or NaN."""
        return float(self.family.var(**self._shapes)) * self.scale * self.scale

    def support(self) -> tuple[float, float]:
        """The smallest interval outside which the density is zero."""
        low, high = self.family.support(**self._params)
        return float(low), float(high)
