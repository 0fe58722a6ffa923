"""What every parametric distribution has: its parameters, and how sure a fit is of them."""

import math
from abc import abstractmethod
from typing import Self

import numpy as np

from parzen._utils.typedefs import FloatArray
from parzen.distribution.contract import Distribution
from parzen.distribution.shifted import Shifted
from parzen.sample import Rows, Sample


class Formula(Distribution):
    """A distribution whose log density has a formula."""

    def _pdf(self, x: FloatArray) -> FloatArray:
        logs = self._logpdf(x)
        return np.exp(logs, out=logs)

    @property
    def label(self) -> str:
        return repr(self)


class Model(Formula):
    """A distribution given by a formula and a few parameters."""

    loc: float
    scale: float
    _observations: float | None = None  # The effective size of the sample that it was fitted to.
    _efficiencies: tuple[float, ...] | float = 1.0  # Of each estimate, beside maximum likelihood.

    @property
    @abstractmethod
    def params(self) -> dict[str, float]:
        """The parameters, by name."""

    @property
    def parameters(self) -> dict[str, float]:
        """The same as `params`."""
        return self.params

    @property
    @abstractmethod
    def standard_errors(self) -> dict[str, float]:
        """The standard error of each of `params`, or nothing if the model was not fitted.

        They come from the expected Fisher information, so they assume that the family is right
        and that the values are independent. An infinite `df` has an infinite one.
        """

    @abstractmethod
    def _caution(self) -> str | None:
        """Why the tails of a fit with these parameters should not be trusted, if there is cause."""

    def _fitted(self, sample: Sample, efficiencies: tuple[float, ...] | float = 1.0) -> Self:
        """Finish a new model, by recording what it was fitted to."""
        known = vars(self)
        known.update(name=sample.name, _observations=sample.effective_n, _efficiencies=efficiencies)
        if isinstance(sample, Rows):  # Enough for a rug.
            some, _ = sample.read(slice(None, None, math.ceil(sample.size / 2000)))
            extremes = sample.extremes if some.size < sample.size else ()
            known["_some_values"] = np.concatenate([some, extremes])
        return self


class Located(Model, Shifted):
    """A family's standard form, which only its shapes decide, moved by `loc` and `scale`."""

    @abstractmethod
    def _standard_form(self, **shapes: float) -> Distribution: ...

    @property
    def _shapes(self) -> dict[str, float]:
        return {name: value for name, value in self.params.items() if name not in ("loc", "scale")}

    @property
    def standard_errors(self) -> dict[str, float]:
        if (n := self._observations) is None:
            return {}
        # A fitted edge is known to within about one value, which limits the information there.
        least = (
            1 / (n + 1) if "loc" in self.params and math.isfinite(end) else 1e-6
            for end in self.standard.support()
        )
        lower, upper = (np.geomspace(share, 0.5, 150) for share in least)
        _, scores = self._cell_scores(self.standard._ppf(np.append(lower, 1 - upper[-2::-1])))
        sizes = np.linalg.norm(scores, axis=0)
        known, errors = sizes > 0, np.full(sizes.size, math.inf)
        inverse = np.linalg.pinv(scores[:, known] / sizes[known])
        errors[known] = np.linalg.norm(inverse, axis=1) / sizes[known]
        errors /= np.sqrt(np.multiply(n, self._efficiencies))
        return {
            name: error * (1 if name in self._shapes else self.scale)
            for name, error in zip(self.params, errors.tolist(), strict=True)
        }

    def _cell_scores(self, cuts: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The probability p of each cell between standardised `cuts`, and its slopes over √p.

        The slopes have a column for each parameter, where `loc` and `scale` count in scales.
        Their cross product is the Fisher information of one value, grouped in these cells.
        """
        below, density = self.standard._cdf(cuts), self.standard._pdf(cuts)
        with np.errstate(all="ignore"):
            slopes = {"loc": -density, "scale": -density * cuts}
            for name, value in self._shapes.items():
                step = 1e-6 * max(abs(value), 0.1)
                moved = self._standard_form(**self._shapes | {name: value + step})
                slopes[name] = (moved._cdf(cuts) - below) / step
            masses = np.diff(below, prepend=0, append=1).clip(0)
            changes = np.diff([slopes[name] for name in self.params], prepend=0, append=0)
            return masses, np.nan_to_num(changes / np.sqrt(masses), posinf=0, neginf=0).T

    def _caution(self) -> str | None:
        return None if math.isfinite(self.standard.var()) else "its variance is infinite"
