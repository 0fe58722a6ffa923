"""How single observations add to a kernel estimate, from which its bands follow."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import Smoother


class Atoms(NamedTuple):
    """A few points, in order, that stand for the sample wherever a kernel looks at it."""

    positions: FloatArray
    shares: FloatArray  # Of the total weight.
    squares: FloatArray  # The sum of the squared shares of the observations behind each.


class Influence(NamedTuple):
    atoms: Atoms
    # For a stretch of atoms: the points it reaches, and the density there if an atom had it all.
    of: Callable[[slice], tuple[slice, FloatArray]]
    largest: FloatArray  # What an observation right at each point would add.


class KernelSmoother(Smoother):
    @abstractmethod
    def influence(self, at: FloatArray) -> Influence:
        """How single observations add to the density at finite points, given in order."""
