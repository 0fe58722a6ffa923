"""Any continuous distribution of `scipy.stats`, as a `Model`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from parzen._utils.threads import in_blocks
from parzen._utils.typedefs import FloatArray
from parzen.models.model import Formula, Located

# The double exponential rule of Takahasi and Mori (1974), for integrals from 0 to infinity.
_STEPS = np.arange(-3.5, 5.95, 1 / 32)
_DISTANCES = np.exp(math.pi / 2 * np.sinh(_STEPS))
_WIDTHS = _DISTANCES * math.pi / 2 * np.cosh(_STEPS) / 32


@dataclass(frozen=True)
class _Standard(Formula):
    """One of SciPy's distributions, with `loc` 0 and `scale` 1."""

    family: Any
    shapes: dict[str, float]

    def ask(self, method: str, x: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return in_blocks(lambda x: getattr(self.family, method)(x, **self.shapes), x)

    def _logpdf(self, x: FloatArray) -> FloatArray:
        # Some of SciPy's formulas give ∞ − ∞ far out, where the density is 0.
        logs = self.ask("logpdf", x)
        logs[np.isnan(logs) & ~np.isnan(x)] = -math.inf
        return logs

    def _cdf(self, x: FloatArray) -> FloatArray:
        return self.ask("cdf", x)

    def _sf(self, x: FloatArray) -> FloatArray:
        return self.ask("sf", x)

    def _ppf(self, p: FloatArray) -> FloatArray:
        return self.ask("ppf", p)

    def _draw(self, count: int, rng: np.random.Generator) -> FloatArray:
        return np.asarray(self.family.rvs(**self.shapes, size=count, random_state=rng), float)

    @np.errstate(over="ignore")
    def _tail_mean(self, p: float, upper: bool) -> float:
        """SciPy's `expect` is slow, and misses divergence."""
        if p >= 1:
            return self.mean()
        quantile = "isf" if upper else "ppf"
        if math.isfinite(self.support()[upper]):
            # The density may be infinite at an edge, but the quantiles are bounded.
            inner = np.flatnonzero(_DISTANCES < 30)[::4]
            shares = np.exp(-_DISTANCES[inner])
            values = self.ask(quantile, p * shares)
            return float(np.average(values, weights=shares * _WIDTHS[inner]))
        start, further = self.ask(quantile, np.array([p, p / 2]))
        step = further - start
        logs = self._logpdf(start + step * _DISTANCES) + np.log(_DISTANCES * _WIDTHS)
        terms = np.exp(logs[np.isfinite(logs)])
        if (died := np.flatnonzero(terms < 1e-8 * terms.cumsum())).size:
            terms = terms[: died[0]]  # Further out, some of SciPy's densities are only noise.
        elif terms[-1] > 1e-4 * terms.sum() and not math.isfinite(self.mean()):
            return math.inf if upper else -math.inf
        return float(start + step * (abs(step) * terms.sum() / p))

    @np.errstate(over="ignore")
    def mean(self) -> float:
        return float(self.family.mean(**self.shapes))

    @np.errstate(over="ignore")
    def var(self) -> float:
        return float(self.family.var(**self.shapes))

    def support(self) -> tuple[float, float]:
        low, high = self.family.support(**self.shapes)
        return float(low), float(high)


class ScipyModel(Located):
    """A fitted distribution of `scipy.stats`. `params` has SciPy's names for its parameters.

    Attributes
    ----------
    family : scipy.stats.rv_continuous
        SciPy's distribution, so that ``family(**params)`` is SciPy's own form of this one.
    loc, scale : float
        The shift and the unit. A family that starts at 0 has `loc` 0, and not among its `params`.
    """

    standard: _Standard
    family: Any
    _title: str
    _place: dict[str, float]

    def __init__(
        self, family: Any, title: str, shapes: Iterable[float], loc: float | None, scale: float
    ) -> None:
        names = (family.shapes or "").replace(",", " ").split()
        standard = _Standard(family, dict(zip(names, map(float, shapes), strict=True)))
        place = ({} if loc is None else {"loc": float(loc)}) | {"scale": float(scale)}
        more = {"family": family, "_title": title, "_place": place}
        super().__init__(standard, place.get("loc", 0.0), place["scale"], **more)

    @property
    def params(self) -> dict[str, float]:
        """The parameters, by SciPy's names."""
        return self.standard.shapes | self._place

    @property
    def label(self) -> str:
        shown = self._shapes or self._place
        return f"{self._title} ({', '.join(f'{key} {value:.3g}' for key, value in shown.items())})"

    def __repr__(self) -> str:
        return f"{self._title}({', '.join(f'{k}={v:.6g}' for k, v in self.params.items())})"

    def _standard_form(self, **shapes: float) -> _Standard:
        return _Standard(self.family, shapes)
