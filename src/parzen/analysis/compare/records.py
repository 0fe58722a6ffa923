"""The figures that a comparison holds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from parzen.distribution.contract import Distribution

Interval: TypeAlias = tuple[float, float]
Place: TypeAlias = Literal["lower tail", "centre", "upper tail"]

_TITLES = {"kde": "KDE", "fit": "fit(x)"}


@dataclass(frozen=True)
class Risk:
    """One tail at one level. None marks a figure that the input cannot give.

    A loss is the value itself in the upper tail, and minus the value in the lower.
    """

    level: float
    value_at_risk: float
    expected_shortfall: float
    beyond: float  # Observations that lost more than the VaR.
    expected_beyond: float
    value_at_risk_interval: Interval | None
    expected_shortfall_interval: Interval | None
    # The VaR and the ES as values of the sample, whichever the tail.
    quantile: float
    tail_mean: float
    # For returns, as shares of the position; and then in money, if its value is known.
    value_at_risk_share: float | None
    expected_shortfall_share: float | None
    value_at_risk_money: float | None
    expected_shortfall_money: float | None


@dataclass(frozen=True)
class Entry:
    """An estimate or a model: its figures, or the reason why it could not be fitted."""

    name: str
    slot: int | None = None  # A model's fixed place among the colours. An estimate has none.
    distribution: Distribution | None = None
    parameters: tuple[tuple[str, float], ...] = ()
    log_likelihood: float | None = None
    aic: float | None = None
    ks_distance: float | None = None
    risk: tuple[Risk, ...] = ()
    error: str | None = None
    caution: str | None = None  # Why the data does not support this model's tail.

    @property
    def title(self) -> str:
        """The name as tables and legends show it."""
        return _TITLES.get(self.name, self.name)


@dataclass(frozen=True)
class Adequacy:
    """The test of whether the best model could have given the sample."""

    model: str | None
    # "flawed" is a model that is rejected but close, and "none" one that is far off.
    outcome: Literal["adequate", "flawed", "none", "untested"]
    statistic: float | None = None  # Anderson and Darling's A².
    p_value: float | None = None
    where: tuple[Place, ...] = ()
    outliers: tuple[Place, ...] = ()  # Where an adequate model hardly expects the extreme value.


@dataclass(frozen=True)
class Description:
    """The sample in a few figures. A date is ISO text, or None if there is no single one."""

    mean: float
    sd: float
    skewness: float
    kurtosis: float  # In excess of the normal's 3.
    lowest: float
    lower_quartile: float
    median: float
    upper_quartile: float
    highest: float
    peaks: tuple[float, ...]  # Those that stand out clearly.
    piles: dict[float, float]  # Values that repeat far more than their neighbours, with shares.
    step: float | None  # What the values are rounded to.
    first_date: str | None = None
    last_date: str | None = None
    lowest_date: str | None = None
    highest_date: str | None = None
