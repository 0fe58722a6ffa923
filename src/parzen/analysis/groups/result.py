"""What `densities` returns."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from parzen import plot
from parzen._utils import checks
from parzen.data.split import title
from parzen.kde.density import Density

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen.distribution.contract import Distribution
    from parzen.sample import Sample

MAX_DRAWN = 200


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Mapping[Hashable, Density]):
    """An immutable mapping from each group's label to its `Density`, which has area 1.

    Attributes
    ----------
    unlabelled : int
        The number of rows that were left out because their label is missing.
    """

    _densities: dict[Hashable, Density]
    _shares: dict[Hashable, float]
    _skipped: dict[Hashable, str]
    unlabelled: int = 0

    @property
    def shares(self) -> Mapping[Hashable, float]:
        """Each group's share of all the groups' observations, or of their weight."""
        return MappingProxyType(self._shares)

    @property
    def skipped(self) -> Mapping[Hashable, str]:
        """The groups that were too small or constant to estimate, each with the reason."""
        return MappingProxyType(self._skipped)

    def __getitem__(self, label: Hashable) -> Density:
        return self._densities[label]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._densities)

    def __len__(self) -> int:
        return len(self._densities)

    def __repr__(self) -> str:
        lines = [f"  {label!r}: {kde!r}," for label, kde in self.items()]
        lines += [f"  # {label!r} was left out: {why}." for label, why in self._skipped.items()]
        return "\n".join(["Groups({", *lines, "})"])

    def plot(
        self,
        ax: Axes | None = None,
        *,
        ridgeline: bool = False,
        share: bool = False,
        xlim: tuple[float, float] | None = None,
        log: bool = False,
        **options: Any,
    ) -> Axes:
        """Draw every group's density, and return the Axes.

        Parameters
        ----------
        ax : Axes, optional
        ridgeline : bool
            Give each group a row of its own, on one vertical scale. The default is to overlay.
        share : bool
            Make each area the group's share of the total. The default is 1 for each.
        xlim : (float, float), optional
            The range to show. The default holds the central 98 % of every group, or more.
        log : bool
            Put overlaid densities on a log scale.
        **options
            For overlaid curves of area 1, what `Density.plot` takes, such as `band`.
        """
        checks.whole(len(self), "The number of groups to draw", 1, MAX_DRAWN)
        if extra := [*(options if share or ridgeline else ()), *["log"] * (log and ridgeline)]:
            other = "ridgeline" if ridgeline else "share"
            raise ValueError(f"{extra[0]}= cannot be drawn with {other}=True. Leave out either.")
        xlim = None if xlim is None else checks.interval(xlim, "xlim")
        ax = plot.axes(ax)
        names = {kde.name for kde in self.values()}
        xlabel = (names.pop() if len(names) == 1 else _common_ending(names)) or "Value"
        with plot.view(ax, xlim or central_view(self.values(), log), xlim) as (low, high):
            curves = []
            for label, kde in self.items():
                x, y = kde._curve(low, high)
                curves.append((title(label), x, y * (self._shares[label] if share else 1)))
            if ridgeline:
                return plot.ridgeline(ax, curves, xlabel)
            plot.finish(ax, xlabel, "Density × share of the total" if share else "Density")
            colors = plot.palette(len(self))
            for kde, (text, x, y), color in zip(self.values(), curves, colors, strict=True):
                if options:
                    looks: dict[str, Any] = {"xlim": (low, high), "label": "", "color": color}
                    kde.plot(ax, **looks | options)
                    ax.plot([], [], color=options.get("color", color), label=plot.literal(text))
                else:
                    ax.plot(x, y, color=color, linewidth=1.6, label=plot.literal(text))
        ax.set_ylim(bottom=None if log else 0, auto=None)
        plot.finish(ax, log=log)
        plot.short_legend(ax)
        return ax


def shares_of(samples: Mapping[Hashable, Sample | None]) -> dict[Hashable, float]:
    """Each sample's share of the weight of them all."""
    weights = {key: s.summary.weight * s.weight_unit for key, s in samples.items() if s}
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


def central_view(estimates: Iterable[Distribution], tails: bool = False) -> tuple[float, float]:
    """An x range that holds the bulk of every estimate and, on request, its tails."""
    lows, highs = [], []
    for estimate in estimates:
        (low, high), (inner, outer) = estimate._view(), estimate.ppf([0.01, 0.99])
        margin = float("inf") if tails else (outer - inner) / 4
        lows.append(max(low, inner - margin))
        highs.append(min(high, outer + margin))
    return float(min(lows)), float(max(highs))


def _common_ending(names: set[str | None]) -> str | None:
    for ending in ("log return", "simple return"):
        if all(name and name.endswith(ending) for name in names):
            return ending.capitalize()
    return None
