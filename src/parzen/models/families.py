"""The families that have a name. Tables, colours, flags and pages all derive from these records.

Nothing here loads NumPy, because the command line's help lists the names.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from scipy.stats import rv_continuous


@dataclass(frozen=True, slots=True)
class Family:
    """A family of distributions, and how to fit it.

    Attributes
    ----------
    name : str
        What users call it.
    scipy : str or rv_continuous, optional
        Its distribution in `scipy.stats`, or the name of that.
    covers : {"any", "positive", "non-negative", "tail"}
        The values that it describes. A positive or non-negative family starts at 0, and has no
        `loc`. `compare` tries by default every family that covers all the values.
    fitter : str
        The function of (sample, family) that gives the `Model`, as "module:function" in this
        package. The default searches for the highest likelihood of `scipy`.
    efficiencies : float or tuple of float
        The share of the Fisher information that the fitter's estimate of each parameter uses.
    """

    name: str
    scipy: str | rv_continuous | None = None
    covers: Literal["any", "positive", "non-negative", "tail"] = "any"
    fitter: str = "scipy_fits:maximum_likelihood"
    efficiencies: tuple[float, ...] | float = 1.0

    def admits(self, lowest: float) -> bool:
        """Whether a sample with this smallest value lies in the family's support."""
        return {"positive": lowest > 0, "non-negative": lowest >= 0}.get(self.covers, True)


FAMILIES = {
    family.name: family
    for family in (
        Family("normal", fitter="bell_fits:normal"),
        Family("robust-normal", fitter="bell_fits:robust_normal", efficiencies=(0.6366, 0.3675)),
        Family("t", fitter="bell_fits:student_t"),
        Family("skew-t", fitter="bell_fits:skewed_t"),
        Family("lognormal", "lognorm", "positive", "scipy_fits:lognormal"),
        Family("gamma", "gamma", "positive", "scipy_fits:gamma"),
        Family("weibull", "weibull_min", "positive"),
        Family("exponential", "expon", "non-negative", "scipy_fits:exponential"),
        Family("gpd", "genpareto", "tail", "pareto:pareto_tail"),
    )
}
