"""Average each group's splines, add up the groups, and say how far off the result may be."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from parzen._utils.lazy import cached_property
from parzen._utils.typedefs import FloatArray
from parzen.spline.candidates import Spline, best_splines
from parzen.spline.edges import FARTHEST
from parzen.spline.groups import Binned, Group
from parzen.spline.pieces import areas

# Where nodes go, in bins: within each, and just past a group's ends.
_WITHIN = np.arange(8) / 8
_CLOSE = 2.0 ** -np.arange(4, 15)


class Member(NamedTuple):
    share: float  # Of its group.
    logs: FloatArray  # Its log density at the nodes.
    spline: Spline | None  # None for the broad curve.


class Mixture:
    """The log of the expected count in a unit of x, at nodes between which it is straight."""

    def __init__(
        self, data: Binned, support: tuple[float, float], more_nodes: Iterable[float]
    ) -> None:
        self.groups, self.nodes = data.groups, _nodes(data, support, more_nodes)
        self._members = [_members(group, self.nodes) for group in self.groups]
        self._means = [
            log_sum(np.array([logs + math.log(share) for share, logs, _ in found]))
            for found in self._members
        ]
        self._parts = [
            mean + np.log(group.size * group.turns / areas(self.nodes, mean).sum())
            for group, mean in zip(self.groups, self._means, strict=True)
        ]
        self.logs = log_sum(np.array(self._parts))

    @cached_property
    def freedom(self) -> float:
        """The effective number of parameters."""
        members = (member for found in self._members for member in found)
        return (
            sum(share * (spline.freedom if spline else 3) for share, _, spline in members)
            / self.groups[0].turns
        )

    @cached_property
    @np.errstate(all="ignore")
    def variances(self) -> FloatArray:
        """Of the density over its estimate: within each spline, and from one to another."""
        total, n = np.zeros(self.nodes.size), sum(group.size for group in self.groups)
        for found, mean, part in zip(self._members, self._means, self._parts, strict=True):
            for share, logs, spline in found:
                ratio, within = np.exp(logs - mean), np.ones(1)
                if spline:
                    middles = spline.edges[:-1] + np.diff(spline.edges) / 2
                    # The size of the sample is known, though a Poisson count's is not.
                    own = np.log(spline.variances.clip(1 / n))
                    within = (np.exp(np.interp(self.nodes, middles, own)) - 1 / n).clip(0)
                    within *= 1.35 - 1.5 / max(spline.freedom, 3)  # Its stiffness was fitted too.
                total += share * np.exp(part - self.logs) * (ratio * within + (ratio - 1) ** 2)
        # Far from all values, the empty stretch itself limits the density.
        held = [
            group.edges[k : k + group.counts.size][group.counts > 0]
            for group in self.groups
            for k in (0, 1)
        ]
        ends = np.sort(np.concatenate([[-math.inf, math.inf], *held]))
        j = ends.searchsorted(self.nodes, "right")
        distances = np.minimum(ends[j] - self.nodes, self.nodes - ends[j - 1]) * (j % 2)
        distances = np.maximum(distances, 4 * np.gradient(self.nodes))
        return np.asarray(np.fmin(total, np.exp(np.minimum(-self.logs - np.log(distances), 600))))


def log_sum(logs: FloatArray) -> FloatArray:
    """The log of the sum of the rows' exponentials."""
    if len(logs) == 1:
        return np.asarray(logs[0])
    top = logs.max(axis=0)
    return np.asarray(top + np.log(np.exp(np.maximum(logs - top, -50)).sum(axis=0)))


def _nodes(data: Binned, support: tuple[float, float], more: Iterable[float]) -> FloatArray:
    edges, span = data.edges, data.edges.item(-1) - data.edges.item(0)
    within = (
        edges[:-1, None] + (edges[1:] - edges[:-1])[:, None] * _WITHIN[:: 1 + (edges.size > 250)]
    )
    nodes = [within.ravel(), edges[-1:], np.array([*more])]
    for end, inward in (0, 1), (-1, -2):  # Until every tail has underflowed.
        width = edges.item(end) - edges.item(inward)
        powers = np.arange(math.log2(abs(width)) - 8, min(math.log2(span) + 9, 1023), 0.75)
        nodes.append(edges[end] + np.copysign(np.exp2(powers), width))
    for group in data.groups:  # A spline that ends at the last value falls off steeply beyond it.
        for end, inward in (group.first, 1), (group.last, -1):
            nodes.append(group.edges[end] + (group.edges[end] - group.edges[end + inward]) * _CLOSE)
    ordered = np.concatenate(nodes).clip(max(support[0], -FARTHEST), min(support[1], FARTHEST))
    ordered.sort()
    return ordered.compress(np.concatenate([[True], ordered[1:] > ordered[:-1]]))


def _members(group: Group, nodes: FloatArray) -> list[Member]:
    """The best splines and, as insurance against what few values cannot show, a broad curve."""
    n = group.size
    found = best_splines(group) if n > 2.5 and np.count_nonzero(group.counts) > 1 else []
    broad = 1.0 if not found else 0.0 if group.turns > 1 else min(4 / n**1.5, 0.5)
    members = [
        Member(share * (1 - broad), spline.log_counts(nodes) - math.log(n), spline)
        for share, spline in found
    ]
    return [*members, Member(broad, _broad(group, nodes), None)] if broad else members


def _broad(group: Group, nodes: FloatArray) -> FloatArray:
    """The log of a logistic density a little wider than the group."""
    (values, rows), low = group.pilot, group.edges[group.first]
    span = group.edges[group.last] - low
    weights, places = rows / rows.sum(), (values - low) / span
    mean = weights @ places
    scale = (
        0.7
        * span
        * max(math.sqrt(weights @ (places - mean) ** 2), 0.25 / (group.last - group.first))
    )
    z = np.minimum(np.abs(nodes - (low + mean * span)) / scale, 1e300)
    return np.asarray(-z - 2 * np.log1p(np.exp(-np.minimum(z, 40))) - math.log(scale))
