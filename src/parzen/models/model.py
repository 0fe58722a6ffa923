"""What every parametric distribution has: its parameters, and how sure a fit is of them."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from parzen.distribution.contract import Distribution

if TYPE_CHECKING:
    from parzen._utils.typedefs import FloatArray


class Model(Distribution):
    """A distribution given by a formula and a few parameters."""

    loc: float
    scale: float
    _observations: float | None = None  # The effective size of the sample that it was fitted to.
    _efficiencies: tuple[float, ...] | float = 1.0  # Of each estimate, beside maximum likelihood.

    @property
    @abstractmethod
    def params(self) -> dict[str, float]:
        """The parameters, by name."""

    @abstractmethod
    def _standard_form(self, **shapes: float) -> Model:
        """The family's member with these shapes, `loc` 0 and `scale` 1."""

    @property
    def parameters(self) -> dict[str, float]:
        """The same as `params`."""
        return self.params

    @property
    def standard_errors(self) -> dict[str, float]:
        """The standard error of each of `params`, or nothing if the model was not fitted.

        They come from the expected Fisher information, so they assume that the family is right
        and that the values are independent. An infinite `df` has an infinite one.
        """
        if (n := self._observations) is None:
            return {}
        standard = self._standard_form(**self._shapes)
        # A fitted edge is known to within about one value, which limits the information there.
        least = (
            1 / (n + 1) if "loc" in self.params and math.isfinite(end) else 1e-6
            for end in standard.support()
        )
        lower, upper = (np.geomspace(share, 0.5, 150) for share in least)
        cuts = standard._ppf(np.append(lower, 1 - upper[-2::-1]))
        _, scores = self._cell_scores(cuts)
        sizes = np.linalg.norm(scores, axis=0)
        known, errors = sizes > 0, np.full(sizes.size, math.inf)
        inverse = np.linalg.pinv(scores[:, known] / sizes[known])
        errors[known] = np.linalg.norm(inverse, axis=1) / sizes[known]
        errors /= np.sqrt(np.multiply(n, self._efficiencies))
        return {
            name: error * (1 if name in self._shapes else self.scale)
            for name, error in zip(self.params, errors.tolist(), strict=True)
        }

    @property
    def _shapes(self) -> dict[str, float]:
        return {name: value for name, value in self.params.items() if name not in ("loc", "scale")}

    def _cell_scores(self, cuts: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The probability p of each cell between standardised `cuts`, and its slopes over √p.

        The slopes have a column for each parameter, where `loc` and `scale` count in scales.
        Their cross product is the Fisher information of one value, grouped in these cells.
        """
        shapes = self._shapes
        standard = self._standard_form(**shapes)
        below, density = standard._cdf(cuts), standard._pdf(cuts)
        with np.errstate(all="ignore"):
            slopes = {"loc": -density, "scale": -density * cuts}
            for name, value in shapes.items():
                step = 1e-6 * max(abs(value), 0.1)
                moved = self._standard_form(**shapes | {name: value + step})
                slopes[name] = (moved._cdf(cuts) - below) / step
            masses = np.diff(below, prepend=0, append=1).clip(0)
            changes = np.diff([slopes[name] for name in self.params], prepend=0, append=0)
            return masses, np.nan_to_num(changes / np.sqrt(masses), posinf=0, neginf=0).T

    def _caution(self) -> str | None:
        """Why the tails of a fit with these parameters should not be trusted, if there is cause."""
        if math.isfinite(self._standard_form(**self._shapes).var()):
            return None
        return "its variance is infinite"
