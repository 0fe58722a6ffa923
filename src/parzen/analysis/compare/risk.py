"""The figures of one tail, for the sample and for a distribution."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from parzen._utils.typedefs import FloatArray, Tail
from parzen.analysis.compare import limits
from parzen.analysis.compare.history import History
from parzen.analysis.compare.records import Interval, Risk
from parzen.data.series import ReturnKind
from parzen.distribution.contract import Distribution


@dataclass(frozen=True)
class Exposure:
    """A sample, the tail in which its bad values lie, and the position that they are returns on."""

    history: History
    tail: Tail
    returns: ReturnKind | None
    value: float | None

    @property
    def sign(self) -> int:
        """What turns a value into a loss, and back."""
        return 1 if self.tail == "upper" else -1

    def historical(self, level: float, drift: limits.Drift | None) -> Risk:
        var, es = self.history.risk(level, self.tail)
        losses, shares = self.history.worst(1 - level, self.tail)
        lost = float(self._share(losses) @ shares) if self.returns == "log" else es
        ends = limits.intervals(self.history, drift, level, self.tail)
        return self._risk(level, var, es, lost, *ends)

    def modelled(self, dist: Distribution, levels: Sequence[float]) -> Iterator[Risk]:
        figures = dist.value_at_risk(levels, self.tail), dist.expected_shortfall(levels, self.tail)
        for level, (var, es) in zip(levels, np.transpose(figures).tolist(), strict=True):
            lost = self._mean_share(dist, var, 1 - level) if self.returns == "log" else es
            yield self._risk(level, var, es, lost)

    def _share(self, losses: FloatArray | float) -> FloatArray:
        """The share of the position that a loss in log returns takes."""
        with np.errstate(over="ignore"):
            return np.asarray(self.sign * np.expm1(self.sign * losses))

    def _mean_share(self, dist: Distribution, var: float, chance: float) -> float:
        """The mean share lost beyond the VaR, which is not the share at the mean log return."""
        further = np.geomspace(1e-7 * min(self.history.sample.sd or 1, 1), 40, 300)
        x = self.sign * (var + further)
        # Beyond the VaR, each further step costs its own share, with the chance of reaching it.
        chances = dist.sf(x) if self.sign > 0 else dist.cdf(x)
        terms = chances * np.exp(x.clip(max=700)) * further
        if terms[-1] > 1e-6 * terms.sum() and self.sign > 0:  # A short can lose without limit.
            return math.inf
        step = math.log(further[1] / further[0])
        return float(self._share(var)) + float(terms.sum()) * step / chance

    def _risk(
        self,
        level: float,
        var: float,
        es: float,
        es_share: float,
        var_limits: Interval | None = None,
        es_limits: Interval | None = None,
    ) -> Risk:
        var_share = float(self._share(var)) if self.returns == "log" else var
        return Risk(
            level,
            var,
            es,
            self.history.beyond(var, self.tail),
            (1 - level) * self.history.total,
            var_limits,
            es_limits,
            quantile=0 + self.sign * var,
            tail_mean=0 + self.sign * es,
            value_at_risk_share=var_share if self.returns else None,
            expected_shortfall_share=es_share if self.returns else None,
            value_at_risk_money=self.value and self.value * var_share,
            expected_shortfall_money=self.value and self.value * es_share,
        )

    def overreach(self, risks: tuple[Risk, ...]) -> str | None:
        """Say so if a model puts the mean of a tail that the sample shows far past all of it."""
        sample = self.history.sample
        worst, (median,) = sample.extremes[self.sign > 0], sample.quantiles(0.5)
        for risk in risks:
            if risk.expected_beyond >= 1 and abs(risk.tail_mean - median) > 2 * abs(worst - median):
                return "its mean lies far past the most extreme value"
        return None
