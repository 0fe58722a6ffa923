"""Look up many quantiles in a table of cubics."""

import numpy as np

from parzen._engine.jit import compiled
from parzen._utils.typedefs import FloatArray


@compiled
def look_up(p: FloatArray, cubics: FloatArray, out: FloatArray) -> None:
    """Row j holds rising coefficients for the j-th of equal stretches of 0 < p < 1."""
    for i in range(p.size):
        place = p[i] * len(cubics)
        row = np.uint64(place)
        t = place - np.floor(place)
        out[i] = cubics[row, 0] + t * (cubics[row, 1] + t * (cubics[row, 2] + t * cubics[row, 3]))
