"""Type aliases shared by every layer."""

import datetime
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]
Block: TypeAlias = tuple[FloatArray, FloatArray | None]  # Values, and their weights if any.
NanPolicy: TypeAlias = Literal["raise", "omit"]
Seed: TypeAlias = "int | np.random.Generator | None"
Tail: TypeAlias = Literal["lower", "upper"]  # Where the bad values are.
# Timestamps or durations, as far as a type checker can tell them from numbers.
Times: TypeAlias = (
    NDArray[np.datetime64]
    | NDArray[np.timedelta64]
    | Sequence[datetime.date | datetime.time | datetime.timedelta]
)
