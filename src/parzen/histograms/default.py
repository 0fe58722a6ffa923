"""The edges when the caller chooses none: R's, unless the values are whole or rounded."""

import math
from collections.abc import Sequence

import numpy as np

from parzen._engine.summary import combine
from parzen._utils.typedefs import FloatArray
from parzen.histograms import like_r, rounded
from parzen.histograms.edges import Span
from parzen.sample import Sample
from parzen.sample.repeats import repeats

_MOST_FOR_BULK = 500


def choose_edges(samples: Sequence[Sample], largest: Sample, span: Span) -> FloatArray:
    n, extent = largest.effective_n, span[1] - span[0]
    edges = like_r.round_edges(*span, hint := like_r.sturges(n))
    found = rounded.common_rounding(samples)
    if not found or edges[1] - edges[0] > rounded.MOST_STEPS * found.step:
        return edges
    values, rows, _ = repeats(largest, 1024)
    lower, upper = values[rows.cumsum().searchsorted(rows.sum() * np.array([0.25, 0.75]))].tolist()
    # A width that shows the bulk under a long tail: Freedman and Diaconis's, or half the IQR.
    bulk = max((upper - lower) * max(2 * n ** (-1 / 3), 0.5), extent / _MOST_FOR_BULK, found.step)
    hint = max(hint, math.ceil(extent / bulk))
    return rounded.choose_edges(found, combine([each.summary for each in samples]), span, hint)
