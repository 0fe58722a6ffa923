"""The B-spline of degree 7, which spreads a value over eight nodes of a lattice.

Its weights are polynomials in the value's place, so a cell's eight moments give them exactly.
Spreading blurs the sample by a known amount, which a smooth kernel can make up for. What remains
is aliasing, about 1e-9 for a Gaussian four cells wide and 3e-8 for three (Unser, Aldroubi and Eden
1993, B-spline signal processing, IEEE Trans. Signal Process. 41).
"""

import math
from typing import Any

import numpy as np

from parzen._engine.jit import inlined
from parzen._engine.simd import LANES, load, repeat
from parzen._utils.typedefs import FloatArray

_DEGREE = LANES - 1
VARIANCE = 2 * LANES / 12  # Of the blur of spreading and reading back, in cells squared.


def _coefficient(k: int, node: int) -> float:
    knots = range(LANES - node)
    terms = (math.comb(LANES, i) * (_DEGREE - node - i + 0.5) ** (_DEGREE - k) for i in knots)
    alternating = sum(term * (-1) ** i for i, term in enumerate(terms))
    return math.comb(_DEGREE, k) * alternating / math.factorial(_DEGREE)


def _remainder() -> FloatArray:
    """Undo that blur, but for its variance: the factor of each even derivative, from the 0th on.

    The blur's cumulants are 16·Bₖ/k, with Bₖ the Bernoulli numbers.
    """
    bernoulli = {2: -1 / 30, 3: 1 / 42, 4: -1 / 30, 5: 5 / 66, 6: -691 / 2730}
    logs = {k: -LANES * b / (k * math.factorial(2 * k)) for k, b in bernoulli.items()}
    series = [1.0]
    for n in range(1, 7):  # The exponential of a power series.
        series.append(sum(k * log * series[n - k] for k, log in logs.items() if k <= n) / n)
    return np.array(series)


# Entry [k, j] is the factor of tᵏ in the weight that a value, t from its cell's centre, gives the
# node j − 3.5 from there.
WEIGHTS = np.array([[_coefficient(k, j) for j in range(LANES)] for k in range(LANES)])
REMAINDER = _remainder()


@inlined
def of_cell(moments: FloatArray, cell: int) -> Any:
    """What a cell's values give its eight nodes."""
    nodes = repeat(0.0)
    for k in range(LANES):
        nodes = nodes + load(WEIGHTS, k * LANES) * moments[np.uint64(cell), k]
    return nodes


@inlined
def read(nodes: Any, t: Any) -> Any:
    """The spline through eight `nodes`, at t from their cell's centre. All are lanes of points."""
    square, up, down = t * t, t + 0.5, t * -1.0 + 0.5
    # The outermost weights fall to zero, which only a product can do without noise.
    rising, falling = up * up * up, down * down * down
    height = (rising * rising * up * nodes[7] + falling * falling * down * nodes[0]) * WEIGHTS[7, 7]
    for j in range(1, LANES // 2):  # The others come in pairs that mirror each other.
        even, odd = repeat(WEIGHTS[6, j]), repeat(WEIGHTS[7, j])
        for k in range(4, -1, -2):
            even, odd = even * square + WEIGHTS[k, j], odd * square + WEIGHTS[k + 1, j]
        height = height + (even + odd * t) * nodes[j] + (even - odd * t) * nodes[7 - j]
    return height
