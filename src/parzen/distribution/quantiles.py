"""Invert a smoother's cdf."""

import numpy as np

from parzen._engine.inverse import look_up
from parzen._engine.jit import frozen
from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.distribution.smoother import Smoother, integrals

_STRETCHES = 4096  # A power of two, so that p < 1 never rounds up past the table's end.
_TOLERANCE = 1e-10  # On cdf(ppf(p)) − p, for the table. Newton's method reaches rounding level.


class Inverse:
    def __init__(self, smoother: Smoother) -> None:
        self.smoother = smoother
        self.knots = smoother.knots
        self.levels = np.maximum.accumulate(smoother.cdf(self.knots))

    def __call__(self, p: FloatArray) -> FloatArray:
        if p.size < 5 * _STRETCHES:
            return self._solve(p)
        sound, rough = self._cubics
        quantiles = self._look_up(p, sound)
        missed = np.isnan(quantiles).nonzero()[0]
        if missed.size:
            quantiles[missed] = self._solve(p[missed], self._look_up(p[missed], rough))
        return quantiles

    def tail_mean(self, p: float) -> float:
        """The mean below the quantile q, which by parts is q − (∫ cdf up to q) / p."""
        (quantile,) = self._solve(np.array([p]))
        edges = np.r_[self.knots[self.knots < quantile], quantile]
        return float(quantile - integrals(self.smoother.cdf, edges[:-1], edges[1:]).sum() / p)

    def upper_tail_mean(self, p: float) -> float:
        """The mean above the quantile q, which is q + (∫ sf from q on) / p."""
        (quantile,) = self._solve(np.array([1 - p]))
        edges = np.r_[quantile, self.knots[self.knots > quantile]]
        return float(quantile + integrals(self.smoother.sf, edges[:-1], edges[1:]).sum() / p)

    def _solve(self, p: FloatArray, guess: FloatArray | None = None) -> FloatArray:
        """Newton's method between two knots, halving the bracket whenever a step leaves it."""
        above = self.levels.searchsorted(p).clip(1, self.knots.size - 1)
        low, high = self.knots[above - 1], self.knots[above]
        quantiles, open_ = np.empty(p.size), np.arange(p.size)
        with np.errstate(all="ignore"):
            along = (p - self.levels[above - 1]) / (self.levels[above] - self.levels[above - 1])
            x = low + np.nan_to_num(along).clip(0, 1) * (high - low)
            if guess is not None:
                x = np.where((low < guess) & (guess < high), guess, x)
            for _ in range(100):
                quantiles[open_] = x
                excess = self.smoother.cdf(x) - p
                low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
                step = x - excess / self.smoother.pdf(x)
                x = np.where((low < step) & (step < high), step, low / 2 + high / 2)
                tolerance = 1e-12 * np.minimum(p, 1 - p) + 4e-16 * p
                going = (
                    (np.abs(excess) > tolerance)
                    & (step != quantiles[open_])
                    & (low < x)
                    & (x < high)
                )
                if not going.any():
                    break
                open_, p, x, low, high = (array[going] for array in (open_, p, x, low, high))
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
        errors = np.abs(self.smoother.cdf(self._look_up(probes, cubics)) - probes)
        passed = (errors < _TOLERANCE).reshape(_STRETCHES, -1).all(axis=1, keepdims=True)
        return np.where(passed, cubics, np.nan), cubics

    @staticmethod
    def _look_up(p: FloatArray, cubics: FloatArray) -> FloatArray:
        quantiles = np.empty(p.size)
        look_up(frozen(p), cubics, quantiles)
        return quantiles
