"""What both conventions share: even edges, given edges, and their limits."""

import math

import numpy as np

from parzen._engine.bins import rising_edges
from parzen._engine.panels import even_points
from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.typedefs import FloatArray
from parzen.sample import Sample
from parzen.sample.rows import MAX_MAGNITUDE

MAX_BINS = 10_000_000
NARROWEST = 1 / MAX_MAGNITUDE  # So that every density is finite.

Span = tuple[float, float]
RANGE = Option("range")


def data_span(sample: Sample) -> Span:
    """The smallest and the largest value, which must differ."""
    low, high = sample.extremes
    if low == high:
        what = "There is a single value" if sample.n == 1 else "The values are all equal"
        fault = f"{what} ({low:g}), so there is no spread to lay bins over."
        raise InputError(fault, " Give ", RANGE, ", or the edges as ", Option("bins"), ".")
    return low, high


def bins_to_cover(span: Span, width: float, rule: str) -> int:
    """The number of bins of the width that a rule chose; one if that is 0."""
    count = (span[1] - span[0]) / width if width else 1
    if count > MAX_BINS:
        raise InputError(
            f"The rule {rule!r} asks for {count:.3g} bins from {span[0]:g} to {span[1]:g}, above "
            f"the limit of {MAX_BINS:,}. Give a number of bins, or leave outliers out with ",
            RANGE,
            ".",
        )
    return max(math.ceil(count), 1)


def even_edges(low: float, high: float, count: int) -> FloatArray:
    width, edges = (high - low) / count, even_points(low, high, count + 1)
    if width < NARROWEST or (width < 8 * math.ulp(max(-low, high)) and not rising(edges)):
        raise too_fine((low, high), count)
    return edges


def too_fine(span: Span, count: int) -> ValueError:
    fault = f"float64 cannot tell {count:,} bins apart between {span[0]!r} and {span[1]!r}."
    return InputError(fault, " Ask for fewer bins, or give a wider ", RANGE, ".")


def rising(edges: FloatArray) -> bool:
    """Whether the edges are finite, and each is above the last."""
    return rising_edges(edges, NARROWEST, MAX_MAGNITUDE)


def given_edges(given: object, name: str, span: Span | None, sort: bool = False) -> FloatArray:
    """Check and copy the caller's edges."""
    if span is not None:
        raise InputError(
            "The edges in ", Option(name), " already set the range. Leave out ", RANGE, "."
        )
    edges = checks.real_vector(given, name)
    if edges.size < 2:
        raise InputError.about(name, "must hold at least two edges, or be a number or a rule.")
    checks.whole(edges.size - 1, "The number of bins", 1, MAX_BINS)
    edges = edges.astype(np.float64)
    if sort:
        edges.sort()
    if rising(edges):
        return edges
    fault = " must be finite. Values beyond them are counted all the same, as below and above."
    if np.abs(edges).max() <= MAX_MAGNITUDE:
        at = np.argmin(np.diff(edges) >= NARROWEST) + 1
        fault = f" must increase, but {edges[at - 1]:g} is followed by {edges[at]:g}."
    raise InputError("The edges in ", Option(name), fault)
