"""Add cells of any widths, on the finest lattice that keeps their number within a budget.

A wider lattice never has more occupied cells, and more values never have fewer. So the width
that results depends on the values alone, not on their order or on how they were split.
"""

import bisect
import math
from collections.abc import Sequence

import numpy as np

from parzen._engine.cells import Cells, count_cells
from parzen._engine.jit import frozen
from parzen._utils.typedefs import FloatArray

# So narrow that a cell holds one float, yet the ratio of two widths is rarely subnormal (slow).
FINEST = 2.0**-900
WIDEST = 2.0**1019


def fitting_width(places: Sequence[FloatArray], width: float, budget: int, widest: float) -> float:
    """The first of `width`, twice that, ... that puts all `places` in `budget` cells or fewer."""
    if width >= widest or sum(part.size for part in places) <= budget:
        return width
    union = np.concatenate(places)
    union.sort(kind="stable")  # Which merges the sorted runs.

    def fits(exponent: int) -> bool:
        return count_cells(frozen(union), 2.0**exponent, None) <= budget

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


def alike(parts: Sequence[Cells]) -> list[Cells]:
    """The same cells, all in weighted form if any is."""
    columns = max((part.moments.shape[1] for part in parts), default=0)
    return [part if part.moments.shape[1] == columns else with_squares(part) for part in parts]
