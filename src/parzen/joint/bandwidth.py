"""From `bw` to the kernel's covariance, as its lower triangular (Cholesky) factor."""

from collections.abc import Callable

import numpy as np

from parzen._utils import checks
from parzen._utils.errors import DATA, InputError, Option
from parzen._utils.typedefs import FloatArray
from parzen.joint.auto import auto, normal_scale, scott
from parzen.joint.covariance import spread
from parzen.joint.factors import axes_of, cholesky
from parzen.joint.rows import JointRows

_ALIASES = {"nrd": "scott", "nrd0": "silverman"}
_RULES: dict[str, Callable[[JointRows], FloatArray]] = {
    "auto": auto,
    "scott": scott,
    "silverman": lambda rows: spread(rows) * normal_scale(rows.effective_n, rows.d),
}


def kernel_factor(bw: object, rows: JointRows) -> tuple[FloatArray, str | None]:
    """The factor, and the name of the rule that chose it."""
    if callable(bw):
        bw = bw(checks.written_out(rows.columns.T, rows.weights if rows.counted else None))
    elif bw is None or isinstance(bw, str):
        name = "auto" if bw is None else bw
        rule = checks.choice(name, "rule for several columns", [*_RULES, *_ALIASES])
        rule = _ALIASES.get(rule, rule)
        return _RULES[rule](rows), rule
    return _given(checks.real_array(bw, "bw"), rows.d), None


def _given(bw: FloatArray, d: int) -> FloatArray:
    name = Option("bw", bare=True)
    if bw.shape in ((), (d,)):
        return np.diag([checks.positive(sd, "bw") for sd in np.broadcast_to(bw, d).tolist()])
    if bw.shape != (d, d):
        advice = f"Give one number, {d} standard deviations, or a {d} × {d} covariance matrix."
        raise InputError(name, f" has shape {bw.shape}, but ", DATA, f" has {d} columns. {advice}")
    if np.isfinite(bw).all() and (bw.diagonal() > 0).all():
        sds = np.sqrt(bw.diagonal(), dtype=np.float64)
        unit = bw / sds / sds[:, None]
        if np.abs(unit - unit.T).max() < 1e-6 and axes_of(unit)[0][0] > 1e-15:
            return np.asarray(sds[:, None] * cholesky(unit))
    raise InputError(
        "A matrix as ", name, " is a covariance: finite, symmetric and positive definite."
    )
