"""From a sample to its automatic estimate, on a line or on a circle."""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from parzen._engine.budget import FINEST
from parzen._utils.errors import DATA, InputError
from parzen.sample import Sample
from parzen.sample.domain import LEAK, Circle, Domain, Interval, candidate_bounds
from parzen.sample.piles import barely_differ
from parzen.sample.rounding import Rounding, rounding
from parzen.spline.groups import Binned, Group, binned, pilot_of
from parzen.spline.mixture import Mixture, log_sum
from parzen.spline.pieces import Pieces, View
from parzen.spline.result import CircularSplineDensity, SplineDensity
from parzen.spline.ties import ties_of, with_sample_mean

_LINE = -math.inf, math.inf
_PAST_A_PILE = 30  # The drop in the log density, which must stay finite.


def fit_spline(sample: Sample, domain: Domain | None = None) -> SplineDensity:
    """Estimate the density with no family assumed. With no `domain`, natural bounds apply."""
    sample = domain.admit(sample) if domain else sample
    if isinstance(domain, Interval):
        domain.check(sample)
    _require_spread(sample)
    step, rounded, atoms = ties_of(sample, domain.period if isinstance(domain, Circle) else None)
    facts: dict[str, object] = {
        "n": sample.n,
        "step": step,
        "dropped": sample.dropped,
        "name": sample.name,
        "_library": sample.library,
        "_weighted": sample.weighting == "weights",
    }
    with np.errstate(all="ignore"):  # Densities underflow, and a spline that overflows is dropped.
        if isinstance(domain, Circle):
            pieces, data, mixture, cut = _on_circle(sample, domain.period, rounded, atoms)
            pieces = _with_room(pieces, sample)
            facts |= {"period": domain.period, "bounds": None, "_cut": cut}
            return CircularSplineDensity(pieces, _data=data, _mixture=mixture, **facts)
        pieces, data, mixture = _on_line(sample, domain, rounded, atoms)
        pieces = _with_room(pieces, sample)
    facts["bounds"] = Interval(*pieces.support).bounds
    return SplineDensity(pieces, _data=data, _mixture=mixture, **facts)


def _require_spread(sample: Sample) -> None:
    low, high = sample.extremes
    if low == high:
        what = (DATA, " has a single value") if sample.n == 1 else ("The values are all equal",)
        raise InputError(*what, ", so there is no spread to estimate a density from.")
    if high - low < 1e-300:
        raise InputError("The values differ by less than 1e-300. Rescale ", DATA, ".")


def _with_room(pieces: Pieces, sample: Sample) -> Pieces:
    """Values that differ only in their last digits leave a curve no room, so each is an atom."""
    if not barely_differ(*sample.extremes):
        return pieces
    (_, values, moments), rest = sample.cells(FINEST, math.inf), pieces.without_atoms()
    shares = moments[:, 0] / sample.summary.weight * (1 - 1e-12)  # The rest keeps `logpdf` finite.
    atoms = dict(zip(values.tolist(), shares.tolist(), strict=True))
    nodes = np.union1d(rest.nodes, values)
    return Pieces(nodes, np.interp(nodes, rest.nodes, rest.logs), rest.support, rest.view, atoms)


def _on_line(
    sample: Sample, given: Interval | None, rounded: Rounding | None, atoms: Mapping[float, float]
) -> tuple[Pieces, Binned, Mixture]:
    low, high = sample.extremes
    limits = (given.low, given.high) if given else candidate_bounds(sample, rounded)
    walls = low if low in atoms else limits[0], high if high in atoms else limits[1]
    data = binned(sample, walls, rounded, atoms)

    def bound(end: int) -> float:
        if given:
            return limits[end]
        if walls[end] in atoms and walls[end] == candidate_bounds(sample)[end]:
            return walls[end]
        return limits[end] if _leak(data.groups, end, limits[end]) > LEAK else _LINE[end]

    support = bound(0), bound(-1)
    caps = [(way, wall) for way, wall in zip((-1, 1), walls, strict=True) if wall in atoms]
    mixture = Mixture(
        data, support, [*atoms, *(math.nextafter(at, way * math.inf) for way, at in caps)]
    )
    logs = mixture.logs - sum(_PAST_A_PILE * (way * (mixture.nodes - at) > 0) for way, at in caps)
    if rounded and not atoms:
        logs = with_sample_mean(mixture.nodes, logs, rounded.step, low, high)
    largest = max(data.groups, key=lambda group: group.size)
    view = View(low, high, largest.spread / max(largest.size, 1) ** 0.2)
    return Pieces(mixture.nodes, logs, support, view, atoms), data, mixture


def _leak(groups: list[Group], end: int, bound: float) -> float:
    """The share that a rough kernel estimate would put past a bound at the low or the high end."""
    if math.isinf(bound):
        return 0.0
    group = groups[end]
    distances = np.abs((group.edges[1:] if end else group.edges[:-1]) - bound) / group.spread
    return float(group.counts @ (1 / (1 + np.exp(distances / 0.18)))) / sum(g.size for g in groups)


def _on_circle(
    sample: Sample, period: float, rounded: Rounding | None, atoms: Mapping[float, float]
) -> tuple[Pieces, Binned, Mixture, float]:
    """Cut the circle at its widest gap, fit on the line, and wind the result back on."""
    if rounded and abs(math.remainder(period, rounded.step)) > rounded.step / 100:
        rounded = None
    step, values = rounded.step if rounded else 0.0, pilot_of(sample, {}).values
    gaps = np.diff(values, append=values[0] + period)
    gap, cut = float(gaps.max()), float(values[gaps.argmax()] + gaps.max() / 2)
    if rounded:  # Halfway between two possible values.
        cut = rounded.origin + (math.floor((cut - rounded.origin) / step - 0.01) + 0.5) * step
    cut = cut % period - period  # So that values just above 0 keep their precision.
    opened = sample.rows().mapped(lambda x: np.where(x < cut + period, x, x - period))
    moved = {value - period * (value >= cut + period): share for value, share in atoms.items()}
    apart = gap > period / 8 and (gap - step) / period * sample.effective_n > 12
    apart |= gap > period * (1 - 1e-9)  # A turn away, float64 might not tell the values apart.
    if apart and not rounded:  # The steps need not go all the way round.
        rounded = rounding(opened)
    data = binned(opened, _LINE if apart else (cut, cut + period), rounded, moved, split=apart)
    mixture = Mixture(data if apart else _three_turns(data, period), _LINE, ())

    unwound = mixture.logs
    if apart and rounded and not atoms:
        unwound = with_sample_mean(mixture.nodes, unwound, rounded.step, *opened.extremes)
    kept = mixture.nodes[(cut <= mixture.nodes) & (mixture.nodes < cut + period)]
    nodes = np.unique(np.concatenate([kept % period, np.linspace(0, period, 65), list(atoms)]))
    # Float64 is coarser at the period than at 0, where a spike must not count a second time.
    images = np.minimum(nodes, math.nextafter(period, 0)) + period * np.arange(-3, 3)[:, None]
    logs = np.interp(images / period, mixture.nodes / period, unwound)
    if not apart:  # Fade from one turn into the next.
        logs += np.log(np.cos(np.pi / 2 * np.clip((images - cut) / period - 0.5, -1, 1)) ** 2)
    pieces = Pieces(nodes, log_sum(logs), (0.0, period), View(0.0, period, 0.0), atoms)
    return pieces, data, mixture, cut


def _three_turns(data: Binned, period: float) -> Binned:
    """With a copy of the data on each side, the splines run smoothly through the cut."""
    (group,), edges = data.groups, data.edges
    counts = np.tile(data.shares * (group.size / data.shares.sum()), 3)
    edges = np.concatenate([edges[:-1] - period, edges[:-1], edges + period])
    turns = dataclasses.replace(
        group, edges=edges, counts=counts, first=0, last=counts.size, turns=3
    )
    return data._replace(edges=edges, groups=[turns])
