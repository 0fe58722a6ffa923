"""What both conventions share: even edges, given edges, and their limits."""

import math

import numpy as np

from parzen._utils import checks
from parzen._utils.typedefs import FloatArray
from parzen.sample import Sample
from parzen.sample.rows import MAX_MAGNITUDE

MAX_BINS = 10_000_000
NARROWEST = 1 / MAX_MAGNITUDE  # So that every density is finite.

Span = tuple[float, float]


def data_span(sample: Sample) -> Span:
    """The smallest and the largest value, which must differ."""
    low, high = sample.extremes
    if low == high:
        what = "x has a single value" if sample.n == 1 else "The values of x are all equal"
        raise ValueError(
            f"{what} ({low:g}), so there is no spread to lay bins over. "
            "Give range=, or the edges as bins=."
        )
    return low, high


def bins_to_cover(span: Span, width: float, rule: str) -> int:
    """The number of bins of the width that a rule chose; one if that is 0."""
    count = (span[1] - span[0]) / width if width else 1
    if count > MAX_BINS:
        raise ValueError(
            f"The rule {rule!r} asks for {count:.3g} bins from {span[0]:g} to {span[1]:g}, above "
            f"the limit of {MAX_BINS:,}. Give a number of bins, or leave outliers out with range=."
        )
    return max(math.ceil(count), 1)


def even_edges(low: float, high: float, count: int) -> FloatArray:
    """What `numpy.linspace` gives, in a fraction of its time."""
    width = (high - low) / count
    edges = np.arange(count + 1.0)
    edges *= width
    edges += low
    edges[-1] = high
    if width < NARROWEST or (width < 8 * math.ulp(max(-low, high)) and not rising(edges)):
        raise too_fine((low, high), count)
    return edges


def too_fine(span: Span, count: int) -> ValueError:
    return ValueError(
        f"float64 cannot tell {count:,} bins apart between {span[0]!r} and {span[1]!r}. "
        "Ask for fewer bins, or give a wider range=."
    )


def rising(edges: FloatArray) -> bool:
    return int(np.count_nonzero(edges[1:] - edges[:-1] >= NARROWEST)) == edges.size - 1


def given_edges(given: object, name: str, span: Span | None, sort: bool = False) -> FloatArray:
    """Check and copy the caller's edges."""
    if span is not None:
        raise ValueError(f"The edges in {name}= already set the range. Leave out range=.")
    edges = checks.real_vector(given, name)
    if edges.size < 2:
        raise ValueError(f"{name} must hold at least two edges, or be a number or a rule's name.")
    checks.whole(edges.size - 1, "The number of bins", 1, MAX_BINS)
    edges = edges.astype(np.float64)
    if sort:
        edges.sort()
    if np.count_nonzero(np.abs(edges) <= MAX_MAGNITUDE) < edges.size:
        raise ValueError(
            f"The edges in {name}= must be finite. Values beyond them are counted all the same, "
            "in .below and .above."
        )
    if not rising(edges):
        where = np.argmin(np.diff(edges) >= NARROWEST)
        raise ValueError(
            f"The edges in {name}= must increase, but {edges[where]:g} is followed by "
            f"{edges[where + 1]:g}."
        )
    return edges
