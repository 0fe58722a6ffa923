"""The skewed t's log-likelihood, with its first two derivatives."""

import math
from typing import NamedTuple

import numpy as np

from parzen._engine import student
from parzen._engine.condense import UNWEIGHTED
from parzen._engine.jit import compiled_sum
from parzen._engine.student import FAR
from parzen._utils.threads import blocks, map_spans
from parzen._utils.typedefs import FloatArray

_BLOCK = 1 << 15


class Point(NamedTuple):
    """Parameters in which the log-likelihood is nearly quadratic, the normal included."""

    shift: float  # loc, from the data's origin: a large offset then costs no precision.
    log_scale: float
    eta: float  # 1 / df
    log_gamma: float


class Surface(NamedTuple):
    """A value with its derivatives in the order of `Point`, where `shift` counts in scales."""

    value: float
    gradient: FloatArray
    hessian: FloatArray


@compiled_sum
def _sums(
    deviations: FloatArray,
    weights: FloatArray,
    shift: float,
    scale: float,
    eta: float,
    gamma: float,
) -> tuple[float, ...]:
    """Add up the derivatives' terms, and replace each deviation by η·r², for r standardised."""
    total = v1 = v2 = signed_v1 = signed_v2 = y1 = yv = signed_yu = bend = 0.0
    unit, inverse = 1 / scale, 1 / gamma
    for i in range(deviations.size):
        w = weights[i] if weights.size else 1.0
        z = (deviations[i] - shift) * unit
        side = -1.0 if z < 0 else 1.0
        stretch = gamma if z < 0 else inverse
        size = abs(z) * stretch
        size = size if size < FAR else FAR
        square = size * size
        deviations[i] = eta * square if size < FAR else math.inf
        u = 1 / (1 + eta * square)
        v = square * u
        y = w * stretch * size * u
        total += w
        v1 += w * v
        v2 += w * v * v
        signed_v1 += side * w * v
        signed_v2 += side * w * v * v
        y1 += side * y
        yv += side * y * v
        signed_yu += y * u
        bend += w * stretch * stretch * u * (2 * u - 1)
    return total, v1, v2, signed_v1, signed_v2, y1, yv, signed_yu, bend


def surface(
    values: FloatArray,
    weights: FloatArray | None,
    origin: float,
    at: Point,
) -> Surface:
    """The log-likelihood per unit of weight, at a point with `eta` above zero."""
    shift, log_scale, eta, log_gamma = at
    scale, gamma = math.exp(log_scale), math.exp(log_gamma)

    def block_sums(block: slice) -> tuple[float, ...]:
        terms = values[block] - origin
        w = UNWEIGHTED if weights is None else weights[block]
        sums = _sums(terms, w, shift, scale, eta, gamma)
        np.log1p(terms, out=terms)  # NumPy's is vectorised, and Numba's is not.
        if terms.max() == math.inf:
            far = np.isinf(terms)
            gaps = values[block][far] - origin - shift
            logs = np.log(abs(gaps)) - log_scale - np.sign(gaps) * log_gamma
            terms[far] = 2 * logs + math.log(eta)
        if weights is not None:
            terms *= w
        return (*sums, terms.sum())

    spans = map_spans(lambda span: [block_sums(b) for b in blocks(span, _BLOCK)], values.size)
    total, *sums = map(math.fsum, zip(*(part for span in spans for part in span), strict=True))
    v1, v2, signed_v1, signed_v2, y1, yv, signed_yu, bend, logs = (s / total for s in sums)

    # One value adds log_peak − log_scale − log cosh(log_gamma) − m / (2η) · log(1 + η r²).
    m, tilt = 1 + eta, math.tanh(log_gamma)
    value = student.log_peak(1 / eta) - log_scale - math.log(math.cosh(log_gamma))
    slope, curve = student.log_peak_slopes(1 / eta)
    gradient = [m * y1, m * v1 - 1, slope + (logs / eta - m * v1) / (2 * eta), m * signed_v1 - tilt]
    # The second derivatives, by initial: (l)ocation, (s)cale, (e)ta and (g)amma.
    ls, le, lg = -2 * m * (y1 - eta * yv), y1 - m * yv, -2 * m * signed_yu
    ss, se, sg = -2 * m * (v1 - eta * v2), v1 - m * v2, -2 * m * (signed_v1 - eta * signed_v2)
    ee, eg = curve + ((v1 - logs / eta) / eta + m * v2 / 2) / eta, signed_v1 - m * signed_v2
    hessian = [
        [-m * bend, ls, le, lg],
        [ls, ss, se, sg],
        [le, se, ee, eg],
        [lg, sg, eg, ss + tilt**2 - 1],
    ]
    return Surface(value - m * logs / (2 * eta), np.array(gradient), np.array(hessian))
