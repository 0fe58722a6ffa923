"""Invert a smoother's cdf."""

import numpy as np

from parzen._engine.jit import compiled, frozen
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import Smoother, quadrature

_STRETCHES = 1 << 14  # A power of two, so that p < 1 never rounds up past the table's end.
_FEW = 20_000  # So few quantiles cost less to solve for than the table does.
_TOLERANCE = 1e-10  # On cdf(ppf(p)) − p, for the table. Newton's method reaches rounding level.


class Inverse:
    def __init__(self, smoother: Smoother) -> None:
        self.smoother = smoother
        self.knots = smoother.knots
        self.levels = np.maximum.accumulate(smoother.cdf(self.knots))

    def __call__(self, p: FloatArray) -> FloatArray:
        if p.size < _FEW:
            return self._solve(p)
        checked, unchecked = self._cubics
        quantiles = _look_up(frozen(p), checked)
        if (missed := np.isnan(quantiles).nonzero()[0]).size:
            rest = frozen(p[missed])
            quantiles[missed] = self._solve(rest, _look_up(rest, unchecked))
        return quantiles

    def tail_mean(self, p: float, upper: bool) -> float:
        """By parts, the mean below a quantile q is q − ∫ cdf / p, and above it q + ∫ sf / p."""
        (quantile,) = self._solve(np.array([1 - p if upper else p]))
        side, beyond = (1, self.smoother.sf) if upper else (-1, self.smoother.cdf)
        outer = self.knots[side * self.knots > side * quantile]
        nodes, weights = quadrature(np.union1d(outer, quantile))
        return float(quantile + side * (weights.ravel() @ beyond(nodes.ravel())) / p)

    def _solve(self, p: FloatArray, guess: FloatArray | None = None) -> FloatArray:
        """Newton's method between two knots, halving the bracket whenever a step leaves it."""
        above = self.levels.searchsorted(p).clip(1, self.knots.size - 1)
        low, high = self.knots[above - 1], self.knots[above]
        quantiles, unsolved = np.full(p.size, np.nan), np.arange(p.size)
        with np.errstate(all="ignore"):
            along = (p - self.levels[above - 1]) / (self.levels[above] - self.levels[above - 1])
            x = low + np.nan_to_num(along).clip(0, 1) * (high - low)
            if guess is not None:
                x = np.where((low < guess) & (guess < high), guess, x)
            for _ in range(100):
                excess = self.smoother.cdf(x) - p
                tolerance = 1e-12 * np.minimum(p, 1 - p) + 4e-16 * p
                (going,) = np.nonzero((np.abs(excess) > tolerance) & (x != quantiles[unsolved]))
                quantiles[unsolved] = x
                if not going.size:
                    break
                unsolved, p, x, excess = unsolved[going], p[going], x[going], excess[going]
                short = excess < 0
                low, high = np.where(short, x, low[going]), np.where(short, high[going], x)
                step = x - excess / self.smoother.pdf(x)
                middle = low / 2 + high / 2
                usable = (step == x) | ((low < step) & (step < high))
                # Once no float is left in the bracket, x stays, and that ends its search.
                x = np.where(usable, step, np.where((low < middle) & (middle < high), middle, x))
        return quantiles

    @cached_property
    def _cubics(self) -> tuple[FloatArray, FloatArray]:
        """Hermite cubics through solved quantiles: those that pass a check, and all of them."""
        cubics = np.full((_STRETCHES, 4), np.nan)
        nodes = self._solve(np.arange(1, _STRETCHES) / _STRETCHES)
        with np.errstate(all="ignore"):
            slopes = 1 / (_STRETCHES * self.smoother.pdf(nodes))
            rise, first, last = np.diff(nodes), slopes[:-1], slopes[1:]
            bends = 3 * rise - 2 * first - last, first + last - 2 * rise
            cubics[1:-1] = np.stack([nodes[:-1], first, *bends], axis=1)
        probes = (np.arange(_STRETCHES)[:, None] + [0.25, 0.5, 0.75]).ravel() / _STRETCHES
        errors = np.abs(self.smoother.cdf(_look_up(frozen(probes), cubics)) - probes)
        passed = (errors < _TOLERANCE).reshape(_STRETCHES, -1).all(axis=1, keepdims=True)
        return np.where(passed, cubics, np.nan), cubics


@compiled
def _look_up(p: FloatArray, cubics: FloatArray) -> FloatArray:
    """Row j holds rising coefficients for the j-th of equal stretches of 0 < p < 1."""
    x = np.empty(p.size)
    for i in range(p.size):
        place = p[i] * len(cubics)
        row, t = np.uint64(place), place - np.floor(place)
        x[i] = cubics[row, 0] + t * (cubics[row, 1] + t * (cubics[row, 2] + t * cubics[row, 3]))
    return x
