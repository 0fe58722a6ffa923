"""Histograms whose counts equal R's or NumPy's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from parzen._engine.bins import lay_out
from parzen._utils import checks
from parzen._utils.threads import takes_workers
from parzen.histograms import like_numpy, like_r
from parzen.histograms.result import Histogram
from parzen.sample import as_sample
from parzen.sample.rows import MAX_MAGNITUDE

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from parzen._utils.typedefs import NanPolicy
    from parzen.sample import Sample
    from parzen.sample.sketch.sketch import Sketch


@takes_workers
def histogram(
    x: ArrayLike | Sketch | Sample,
    bins: int | str | ArrayLike | None = None,
    *,
    breaks: int | str | ArrayLike | None = None,
    range: tuple[float, float] | None = None,
    closed: Literal["left", "right"] | None = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Histogram:
    """Count a sample into bins, as R does (`breaks`, and the default) or as NumPy does (`bins`).

    Parameters
    ----------
    x : array_like, Sketch, or Dask array or series
        The values.
    bins : int, str or array_like, optional
        As in NumPy: the exact number of equal bins; one of the rules "auto", "doane", "fd",
        "rice", "scott", "sqrt", "stone" and "sturges"; or the edges.
    breaks : int, str or array_like, optional
        As in R: about this many bins, with round edges; one of the rules "sturges" (the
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
    """
    if bins is not None and breaks is not None:
        raise ValueError("Give bins (NumPy's convention) or breaks (R's), not both.")
    side = "right" if bins is None else "left"
    if closed is not None:
        side = checks.choice(closed, "side for closed", ("left", "right"))
    span = None if range is None else checks.interval(range, "range")
    if span is not None and max(-span[0], span[1]) > MAX_MAGNITUDE:
        raise ValueError(f"range must lie within ±{MAX_MAGNITUDE:g}. Rescale the data.")
    sample = as_sample(x, weights, counts, nan_policy)

    if bins is None:
        edges = like_r.choose_edges(sample, "sturges" if breaks is None else breaks, span)
        fuzz = like_r.fuzz(sample, edges)
    else:
        edges, fuzz = like_numpy.choose_edges(sample, bins, span), 0.0
    return Histogram(edges, side, sample.tally(lay_out(edges, side == "right", fuzz)), sample)
