"""Exact, fast density estimates: histograms, KDEs and fitted models, side by side."""

import lazy_loader

__version__ = "0.1.0"

# The stub's names load on first use, so that `parzen --help` pays for neither NumPy nor Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
