"""`histogram`: check the options, choose the edges, and count."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from parzen._engine.bins import lay_out
from parzen._utils import checks
from parzen._utils.errors import InputError, Option
from parzen._utils.threads import takes_workers
from parzen._utils.typedefs import NanPolicy, Times
from parzen.distribution.timed import Timed, takes_times
from parzen.histograms import default, like_numpy, like_r
from parzen.histograms.edges import Span, data_span
from parzen.histograms.kept import keep
from parzen.histograms.result import Histogram, Source
from parzen.sample import Sample, as_sample
from parzen.sample.rows import MAX_MAGNITUDE
from parzen.sample.sketch.sketch import Sketch


class HistogramOptions(TypedDict, total=False):
    closed: Literal["left", "right"] | None
    weights: ArrayLike | None
    counts: ArrayLike | None
    nan_policy: NanPolicy
    workers: int | None


@overload
def histogram(
    x: Times,
    bins: object = None,
    *,
    breaks: object = None,
    range: tuple[object, object] | None = None,
    **options: Unpack[HistogramOptions],
) -> Timed: ...
@overload
def histogram(
    x: ArrayLike | Sketch | Sample,
    bins: int | str | ArrayLike | None = None,
    *,
    breaks: int | str | ArrayLike | None = None,
    range: Span | None = None,
    **options: Unpack[HistogramOptions],
) -> Histogram: ...
@takes_workers
@takes_times
def histogram(
    x: Any,
    bins: Any = None,
    *,
    breaks: Any = None,
    range: Any = None,
    closed: Literal["left", "right"] | None = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Histogram | Timed:
    """Count a sample into bins, as R does (`breaks`) or as NumPy does (`bins`).

    With neither, the bins are R's default, unless the values are whole or rounded. Then the edges
    lie halfway between the possible values, and each bin covers as many of them.

    Parameters
    ----------
    x : array_like, Sketch, or Dask array or series
        The values: numbers, timestamps or durations.
    bins : int, str or array_like, optional
        As in NumPy: the exact number of equal bins; one of the rules "auto", "doane", "fd",
        "rice", "scott", "sqrt", "stone" and "sturges"; or the edges.
    breaks : int, str or array_like, optional
        As in R: about this many bins, with round edges; one of the rules "sturges" (R's
        default), "scott" and "fd"; or the edges. A value within 1e-7 bin widths of an edge
        counts as lying on it.
    range : (float, float), optional
        What the bins must cover, in place of the data's range. Values beyond the bins still
        count in `n`, so zooming never makes a bar taller.
    closed : "left" or "right", optional
        Which of its edges a bin includes: by default the left with `bins`, otherwise the right.
        Both outer edges are always included.
    weights : array_like, optional
        What each value adds to its bin, in place of 1.
    counts : array_like, optional
        How many times each value occurred.
    nan_policy : {"raise", "omit"}
        Whether missing values are an error, or are left out.
    workers : int, optional
        The most threads to use. The default is one for each core.

    Returns
    -------
    Histogram

    Examples
    --------
    >>> histogram([1, 2, 2, 3, 5], bins=[0, 2, 4, 6]).counts
    array([1, 3, 1])
    >>> histogram([1, 2, 2, 3, 5], breaks=[0, 2, 4, 6]).counts
    array([3, 1, 1])
    >>> histogram([1, 2, 2, 3, 5]).edges
    array([0.5, 1.5, 2.5, 3.5, 4.5, 5.5])
    """
    sample = as_sample(x, weights, counts, nan_policy)
    return shared_histograms([sample], bins, breaks=breaks, range=range, closed=closed)[0]


def shared_histograms(
    samples: Sequence[Sample],
    bins: int | str | ArrayLike | None = None,
    *,
    breaks: int | str | ArrayLike | None = None,
    range: Span | None = None,
    closed: str | None = None,
) -> list[Histogram]:
    """Count each sample into the bins that the largest would get over the range of them all."""
    if bins is not None and breaks is not None:
        both = Option("bins"), " (NumPy's convention) or ", Option("breaks"), " (R's)"
        raise InputError("Give ", *both, ", not both.")
    side = "right" if bins is None else "left"
    if closed is not None:
        side = checks.choice(closed, "side for closed", ("left", "right"))
    span = None if range is None else checks.interval(range, "range")
    if span is not None and max(-span[0], span[1]) > MAX_MAGNITUDE:
        raise InputError.about("range", f"must lie within ±{MAX_MAGNITUDE:g}. Rescale the data.")

    given = breaks if bins is None else bins
    as_edges = not isinstance(given, str | int | None) and np.iterable(given)
    largest, covered = samples[0], span
    if len(samples) > 1 and not as_edges:
        lows, highs = zip(*(sample.extremes for sample in samples), strict=True)
        largest = max(samples, key=lambda sample: sample.n)
        covered = span or ((min(lows), max(highs)) if min(lows) < max(highs) else None)
    if bins is not None:
        edges = like_numpy.choose_edges(largest, bins, covered)
    elif breaks is not None:
        edges = like_r.choose_edges(largest, breaks, covered)
    else:
        edges = default.choose_edges(samples, largest, covered or data_span(largest))
    layout = lay_out(edges, side == "right", like_r.fuzz(largest, edges) if bins is None else 0.0)
    tallies = [sample.tally(layout) for sample in samples]
    kept = keep(samples, span, edges.size - 1, recount=not as_edges)
    sources = [Source(s.name, s.library, s.dropped, s.weighting, s.weight_unit) for s in samples]
    return [Histogram(edges, side, *parts) for parts in zip(tallies, sources, kept, strict=True)]
