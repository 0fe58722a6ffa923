"""Kernel density estimates: a `Density` is the public face of a `Smoother`."""

from parzen.kde.density import Density

__all__ = ["Density"]
