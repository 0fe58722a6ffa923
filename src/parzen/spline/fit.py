"""From a sample to its automatic estimate, on a line or on a circle."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from parzen._utils.errors import DATA, InputError
from parzen._utils.typedefs import FloatArray
from parzen.sample import Sample
from parzen.sample.domain import LEAK, Circle, Domain, Interval, candidate_bounds
from parzen.sample.rounding import Rounding, piles, rounding
from parzen.spline import grid
from parzen.spline.grid import Group
from parzen.spline.mixture import Mixture, log_sum, nodes_for
from parzen.spline.pieces import Pieces
from parzen.spline.result import CircularSplineDensity, SplineDensity

_LINE = -math.inf, math.inf
_PAST_A_PILE = 30  # The drop in the log density, which must stay finite.


def fit_spline(sample: Sample, domain: Domain | None = None) -> SplineDensity:
    """Estimate the density with no family assumed. With no `domain`, natural bounds apply."""
    sample = domain.admit(sample) if domain else sample
    low, high = sample.summary.low, sample.summary.high
    if isinstance(domain, Interval):
        domain.check(sample)
    if low == high:
        raise InputError(
            "The values of ", DATA, f" are all equal ({low:g}). A density needs a spread."
        )
    rounded = rounding(sample)
    atoms = _atoms(sample, rounded)
    facts = {
        "n": sample.n,
        "step": rounded and rounded.step,
        "dropped": sample.dropped,
        "name": sample.name,
    }
    with np.errstate(all="ignore"):  # Densities underflow, and a spline that overflows is dropped.
        if isinstance(domain, Circle):
            return _on_circle(sample, domain.period, rounded, atoms, facts)
        return _on_line(sample, domain, rounded, atoms, facts)


def _atoms(sample: Sample, rounded: Rounding | None) -> dict[float, float]:
    """The piles, less what rounding puts on those that have neighbours on both sides."""
    atoms = piles(sample)
    if rounded and atoms:
        values, rows = grid.pilot(sample, {})
        for value in set(atoms) - set(sample.extremes):
            steps = np.rint(np.abs(values - value) / rounded.step)
            atoms[value] *= 1 - min(
                rows[steps == 1].sum() / 2 / rows[steps == 0].sum().clip(1), 0.5
            )
    return {value: float(share) for value, share in atoms.items()}


def _on_line(
    sample: Sample,
    given: Interval | None,
    rounded: Rounding | None,
    atoms: Mapping[float, float],
    facts: dict[str, Any],
) -> SplineDensity:
    limits = (given.low, given.high) if given else candidate_bounds(sample, rounded)
    extremes = sample.extremes
    # The rest does not pass a pile at either extreme, such as a cap.
    walls = [end if end in atoms else limit for end, limit in zip(extremes, limits, strict=True)]
    edges, groups = grid.binned(sample, (walls[0], walls[1]), rounded, atoms)
    support = list(limits)
    for side, way in enumerate((-1, 1)):
        if not given and walls[side] in atoms and walls[side] == candidate_bounds(sample)[side]:
            support[side] = walls[side]
        elif not given and _leak(groups, -side, limits[side]) <= LEAK:
            support[side] = way * math.inf
    domain = Interval(*support)
    capped = [(way, wall) for way, wall in zip((-1, 1), walls, strict=True) if wall in atoms]
    jumps = [math.nextafter(wall, way * math.inf) for way, wall in capped]
    mixture = Mixture(groups, nodes_for(edges, groups, (domain.low, domain.high), [*atoms, *jumps]))
    logs = mixture.logs - sum(
        _PAST_A_PILE * (way * (mixture.nodes - wall) > 0) for way, wall in capped
    )
    view = (
        *extremes,
        _spread(max(groups, key=lambda group: group.counts.sum())) / sample.effective_n**0.2,
    )
    pieces = Pieces(mixture.nodes, logs, (domain.low, domain.high), view, atoms)
    return SplineDensity(
        pieces,
        _mixture=mixture,
        _data=_observed(sample, groups, atoms),
        bounds=domain.bounds,
        **facts,
    )


def _spread(group: Group) -> float:
    """The standard deviation of a normal with the group's quartiles."""
    below = group.counts.cumsum()
    lower, upper = np.interp([below[-1] / 4, 3 * below[-1] / 4], np.append(0, below), group.edges)
    return float(upper - lower) / 1.349


def _leak(groups: list[Group], which: int, bound: float) -> float:
    """The share that a rough kernel estimate of one group would put past a bound."""
    if math.isinf(bound):
        return 0.0
    group = groups[which]
    distances = np.abs(group.edges[:-1] + np.diff(group.edges) / 2 - bound) / (
        0.18 * _spread(group)
    )
    return float(group.counts @ (1 / (1 + np.exp(distances))) / sum(g.counts.sum() for g in groups))


def _on_circle(
    sample: Sample,
    period: float,
    rounded: Rounding | None,
    atoms: Mapping[float, float],
    facts: dict[str, Any],
) -> SplineDensity:
    """Open the circle at its widest gap, fit on the line, and wind the result back on."""
    if rounded and abs(math.remainder(period, rounded.step)) > rounded.step / 100:
        rounded = None
    values = grid.pilot(sample, {})[0]
    gaps = np.diff(values, append=values[0] + period)
    gap = gaps.max()
    half = (
        (
            math.floor(gap / rounded.step / 2 + 0.01)
            - 0.5 * (gap > 1.5 * rounded.step)
            + 0.5 * (gap <= 1.5 * rounded.step)
        )
        * rounded.step
        if rounded
        else gap / 2
    )
    cut = float(values[gaps.argmax()] + half) % period
    opened = sample.rows().mapped(lambda x: np.where(x < cut, x + period, x))
    moved = {value + period * (value < cut): share for value, share in atoms.items()}
    apart = (
        gap > period / 8
        and (gap - (rounded.step if rounded else 0)) / period * sample.effective_n > 12
    )
    edges, groups = grid.binned(
        opened, _LINE if apart else (cut, cut + period), rounded, moved, split=apart
    )
    if not apart:  # With a copy on each side, the spline runs smoothly through the cut.
        (group,) = groups
        counts = np.zeros(edges.size - 1)
        start = edges.searchsorted(group.edges[0])
        counts[start : start + group.counts.size] = group.counts
        edges = np.concatenate([edges[:-1] - period, edges[:-1], edges + period])
        groups = [
            group._replace(
                edges=edges, counts=np.tile(counts, 3), first=0, last=3 * counts.size, turns=3
            )
        ]
    mixture = Mixture(groups, nodes_for(edges, groups, _LINE, ()))

    kept = mixture.nodes[(cut <= mixture.nodes) & (mixture.nodes < cut + period)]
    nodes = np.unique(np.concatenate([kept % period, np.linspace(0, period, 65), list(atoms)]))
    images = nodes + period * np.arange(-2, 4)[:, None]
    logs = np.interp(images, mixture.nodes, mixture.logs)
    if not apart:  # Fade from one copy to the next.
        logs += np.log(np.cos(np.pi / 2 * np.clip((images - cut) / period - 0.5, -1, 1)) ** 2)
    pieces = Pieces(nodes, log_sum(logs), (0.0, period), (0.0, period, 0.0), atoms)
    data = _observed(sample, [], atoms)
    return CircularSplineDensity(
        pieces, _mixture=mixture, _data=data, _cut=cut, bounds=None, period=period, **facts
    )


def _observed(
    sample: Sample, groups: list[Group], atoms: Mapping[float, float]
) -> tuple[FloatArray, FloatArray]:
    """Positions that stand for the data in plots, and the observations or the weight at each."""
    values, rows = grid.pilot(sample, {})
    return values, rows * ((1 if sample.weighting == "weights" else sample.n) / rows.sum())
