"""Average each group's splines, and add up the groups."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.spline.candidates import Candidate, candidates, log_density, shares
from parzen.spline.grid import FARTHEST, Group, T
from parzen.spline.pieces import areas

_PARTS = np.arange(8) / 8
_CLOSE = 2.0 ** -np.arange(4, 15)
_FAR = 2.0 ** np.arange(-5, 9, 0.5)


class Member(NamedTuple):
    """One part of the estimate."""

    share: float  # Of its group.
    logs: FloatArray  # Its log density at the nodes.
    candidate: Candidate | None


def nodes_for(
    edges: FloatArray, groups: Sequence[Group], support: tuple[float, float], more: Iterable[float]
) -> FloatArray:
    """Points so close that every spline is as good as straight between them."""
    widths = edges[1:] - edges[:-1]
    nodes = [(edges[:-1, None] + widths[:, None] * _PARTS).ravel(), edges[-1:], np.array([*more])]
    for group in groups:  # A spline that ends at the last value falls off steeply beyond it.
        e, first, last = group.edges, group.first, group.last
        nodes += [
            e[first] - (e[first + 1] - e[first]) * _CLOSE,
            e[last] + (e[last] - e[last - 1]) * _CLOSE,
        ]
    span = edges.item(-1) - edges.item(0)
    reach = np.minimum(_FAR, FARTHEST / span) * span
    nodes += [edges[0] - reach, edges[-1] + reach]
    return np.unique(
        np.concatenate(nodes).clip(max(support[0], -FARTHEST), min(support[1], FARTHEST))
    )


def broad(group: Group, nodes: FloatArray) -> FloatArray:
    """The log of a logistic density about as wide as the group, but for a constant."""
    low, high = group.edges[group.first], group.edges[group.last]
    weights, places = group.rows / group.rows.sum(), (group.values - low) / (high - low)
    mean = weights @ places
    unit = (high - low) * max(
        math.sqrt(weights @ (places - mean) ** 2), 0.25 / (group.last - group.first)
    )
    if group.values.size == 1:
        unit = max(unit, (group.edges[-1] - group.edges[0]) / 20)
    z = np.abs(nodes - (low + mean * (high - low))) / (0.7 * unit)
    return np.asarray(-z - 2 * np.log1p(np.exp(-z)) - math.log(0.7 * unit))


def log_sum(logs: FloatArray) -> FloatArray:
    top = logs.max(axis=0)
    return np.asarray(top + np.log(np.exp(np.maximum(logs - top, -50)).sum(axis=0)))


def members(group: Group, nodes: FloatArray) -> list[Member]:
    n = group.counts.sum()
    found = candidates(group) if np.count_nonzero(group.counts) > 1 and n > 2.5 else []
    spare = 1.0 if not found else 0.0 if group.turns > 1 else min(T[18] / n**1.5, 0.5)
    result = [Member(spare, broad(group, nodes), None)] if spare else []
    if found:
        weights = shares(found) * (1 - spare)
        result += [
            Member(w, log_density(c, group, nodes) - math.log(n), c)
            for w, c in zip(weights, found, strict=True)
            if w > 0.003
        ]
    return result


class Mixture:
    """The estimate's log density at `nodes`, but for a constant, and the doubt about it."""

    def __init__(self, groups: Sequence[Group], nodes: FloatArray) -> None:
        self.groups, self.nodes = groups, nodes
        self.members = [members(group, nodes) for group in groups]
        self.means = np.array(
            [
                log_sum(np.array([m.logs + math.log(m.share) for m in found]))
                for found in self.members
            ]
        )
        sizes = [
            group.counts.sum() / areas(nodes, mean).sum()
            for group, mean in zip(groups, self.means, strict=True)
        ]
        self.parts = self.means + np.log(sizes)[:, None]
        self.logs = log_sum(self.parts) if len(groups) > 1 else self.parts[0]

    @cached_property
    def freedom(self) -> float:
        """The effective number of parameters."""
        return (
            sum(
                m.share * (m.candidate.facts[1] if m.candidate else 3)
                for found in self.members
                for m in found
            )
            / self.groups[0].turns
        )

    @cached_property
    def variances(self) -> FloatArray:
        """Of the density over its estimate: within each spline, and from one to another."""
        total = np.zeros(self.nodes.size)
        n = sum(group.counts.sum() / group.turns for group in self.groups)
        for found, mean, part in zip(self.members, self.means, self.parts, strict=True):
            for share, logs, candidate in found:
                ratio, within = np.exp(logs - mean), np.ones(1)
                if candidate:
                    middles = candidate.edges[:-1] + np.diff(candidate.edges) / 2
                    # The size of the sample is known, though a Poisson count's is not.
                    within = np.maximum(
                        np.interp(self.nodes, middles, candidate.variances) - 1 / n, 0
                    )
                total += share * np.exp(part - self.logs) * (ratio * within + (ratio - 1) ** 2)
        return total
