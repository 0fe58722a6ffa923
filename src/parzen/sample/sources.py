"""From whatever the caller has to a `Sample`."""

import numpy as np

from parzen._utils.errors import InputError, Option
from parzen.sample.base import Sample
from parzen.sample.intake import as_rows, is_dask
from parzen.sample.sketch.sketch import Sketch, contents_of
from parzen.sample.sketch.snapshot import Snapshot


def as_sample(
    x: object, weights: object = None, counts: object = None, nan_policy: str = "raise"
) -> Sample:
    """Check the input's form, and drop the rows that do not count.

    NaN and infinite values are refused later, by the first pass over the values.
    """
    if not isinstance(x, np.ndarray):
        if isinstance(x, Sample | Sketch):
            if weights is not None or counts is not None:
                given = Option("counts" if weights is None else "weights")
                raise InputError("A sketch carries its own weights. Leave out ", given, ".")
            return x if isinstance(x, Sample) else Snapshot(contents_of(x))
        if is_dask(x):
            from parzen.sample.partitions import Partitions  # Dask is optional.

            return Partitions(x, weights, counts, nan_policy)
    return as_rows(x, weights, counts, nan_policy)
