"""Exact, fast density estimates: histograms, KDEs and fitted models, side by side."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parzen import datasets as datasets
    from parzen.comparison import Comparison as Comparison
    from parzen.comparison import compare as compare
    from parzen.diagnostics import plot_bandwidths as plot_bandwidths
    from parzen.diagnostics import plot_cross_validation as plot_cross_validation
    from parzen.distribution import Distribution as Distribution
    from parzen.estimate import density as density
    from parzen.fitting import fit as fit
    from parzen.groups import Groups as Groups
    from parzen.groups import densities as densities
    from parzen.histograms import Histogram as Histogram
    from parzen.histograms import histogram as histogram
    from parzen.joint import Histogram2D as Histogram2D
    from parzen.joint import JointDensity as JointDensity
    from parzen.joint import histogram2d as histogram2d
    from parzen.kde import Density as Density
    from parzen.models import Normal as Normal
    from parzen.models import SkewT as SkewT
    from parzen.models import StudentT as StudentT
    from parzen.reading import read as read
    from parzen.rules import bandwidth as bandwidth
    from parzen.series import Series as Series
    from parzen.series import log_returns as log_returns
    from parzen.series import simple_returns as simple_returns
    from parzen.sketch import Sketch as Sketch

__version__ = "0.1.0"

# Names load on first use, so that `parzen --help` pays for neither NumPy nor Numba.
_HOMES = {
    "Comparison": "comparison",
    "Density": "kde",
    "Distribution": "distribution",
    "Groups": "groups",
    "Histogram": "histograms",
    "Histogram2D": "joint",
    "JointDensity": "joint",
    "Normal": "models",
    "Series": "series",
    "Sketch": "sketch",
    "SkewT": "models",
    "StudentT": "models",
    "bandwidth": "rules",
    "compare": "comparison",
    "datasets": "datasets",
    "densities": "groups",
    "density": "estimate",
    "fit": "fitting",
    "histogram": "histograms",
    "histogram2d": "joint",
    "log_returns": "series",
    "plot_bandwidths": "diagnostics",
    "plot_cross_validation": "diagnostics",
    "read": "reading",
    "simple_returns": "series",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'parzen' has no attribute {name!r}")
    module = import_module(f"parzen.{_HOMES[name]}")
    globals()[name] = module if name == _HOMES[name] else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
