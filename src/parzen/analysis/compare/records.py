"""The figures that a comparison holds."""

from dataclasses import dataclass
from typing import NamedTuple

from parzen.distribution.contract import Distribution


@dataclass(frozen=True)
class Risk:
    """Losses at one level. None marks a figure that the input cannot give."""

    level: float
    value_at_risk: float
    expected_shortfall: float | None
    beyond: float | None  # Observations that lost more than the VaR.
    expected_beyond: float
    value_at_risk_interval: tuple[float, float] | None = None
    expected_shortfall_interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Entry:
    """The KDE or one model: its figures, or the reason why it could not be fitted."""

    name: str
    distribution: Distribution | None = None
    parameters: tuple[tuple[str, float], ...] = ()
    log_likelihood: float | None = None
    aic: float | None = None
    ks_distance: float | None = None
    risk: tuple[Risk, ...] = ()
    error: str | None = None

    @property
    def title(self) -> str:
        """The name as tables and legends show it."""
        return "KDE" if self.name == "kde" else self.name


class Table(NamedTuple):
    """Plain text in cells. The first column holds each row's name."""

    title: str
    header: list[str]
    rows: list[list[str]]
