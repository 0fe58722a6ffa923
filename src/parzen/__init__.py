"""Density estimates that are right with no options: KDEs, fitted models and forecasts."""

import lazy_loader

__version__ = "0.2.0"

# The stub's names load on first use, so that `parzen --help` pays for neither NumPy nor Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
