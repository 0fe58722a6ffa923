"""Add cells of any widths, on the finest lattice that keeps their number within a budget.

A wider lattice never has more occupied cells, and more values never have fewer. So the width
that results depends on the values alone, not on their order or on how they were split.
"""

import bisect
import math
from collections.abc import Sequence

import numpy as np

from parzen.engine.cells import Cells, coarsen, merge
from parzen.typedefs import FloatArray

# So narrow that a cell holds one float, yet the ratio of two widths is rarely subnormal (slow).
FINEST = 2.0**-900
WIDEST = 2.0**1019


def occupied(places: FloatArray, width: float) -> int:
    """The number of cells that sorted `places` fall in."""
    with np.errstate(all="ignore"):  # After an overflow the difference is NaN, and counts.
        floors = np.floor(places / width)
        steps = (floors[1:] - floors[:-1] != 0) & (places[1:] > places[:-1])
    return 1 + int(np.count_nonzero(steps))


def fitting_width(places: Sequence[FloatArray], width: float, budget: int, widest: float) -> float:
    """The first of `width`, twice that, ... that puts all `places` in `budget` cells or fewer."""
    if width >= widest or sum(part.size for part in places) <= budget:
        return width
    union = np.concatenate(places)
    union.sort(kind="stable")  # Which merges the sorted runs.

    def fits(exponent: int) -> bool:
        return occupied(union, 2.0**exponent) <= budget

    first, last = (math.frexp(end)[1] - 1 for end in (width, widest))
    if fits(first):
        return width
    # Cells narrower than the gap that `budget` pairs of neighbours exceed are surely too many.
    gaps = np.diff(union)
    gaps.partition(gaps.size - budget)
    if gap := gaps[gaps.size - budget]:
        first = max(first, math.frexp(gap)[1] - 1)
    exponents = range(min(first + 1, last), last)
    near = next((exponent for exponent in exponents[:3] if fits(exponent)), None)
    if near is None:
        near = exponents.start + bisect.bisect_left(exponents, True, key=fits)
    return 2.0**near


def with_squares(cells: Cells) -> Cells:
    """The same cells in weighted form."""
    return cells._replace(moments=np.column_stack([cells.moments, cells.moments[:, 0]]))


def merge_any(parts: Sequence[Cells], width: float = 0.0) -> Cells:
    """Add cells, weighted or not, on the widest of their lattices and that of `width`."""
    width = max(width, *(part.width for part in parts))
    columns = max(part.moments.shape[1] for part in parts)
    wide = (coarsen(part, width) for part in parts)
    return merge(
        [part if part.moments.shape[1] == columns else with_squares(part) for part in wide]
    )
