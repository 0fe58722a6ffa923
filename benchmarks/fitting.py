"""Time each fit beside SciPy's, with the likelihood that each reaches; and `compare` on its own."""

import time
from functools import partial

import numpy as np
from scipy import stats
from timing import best_time, ms, print_table

import parzen as pz

# Our family, the distribution that gives the data, and what SciPy's fit must hold fixed.
CASES = [
    ("normal", stats.norm(0, 0.01), {}),
    ("t", stats.t(4, 0, 0.01), {}),
    ("lognormal", stats.lognorm(0.8), {"floc": 0}),
    ("gamma", stats.gamma(2.5), {"floc": 0}),
    ("weibull", stats.weibull_min(1.5), {"floc": 0}),
    ("exponential", stats.expon(), {"floc": 0}),
    ("gpd", stats.genpareto(0.3), {"floc": 0}),
    (stats.genextreme, stats.genextreme(-0.2), {}),
    (stats.gamma, stats.gamma(3, 5), {}),
    (stats.johnsonsu, stats.johnsonsu(-1, 1.5), {}),
    (stats.logistic, stats.logistic(), {}),
]
SIZES = 100, 2000, 100_000


def timed(call):
    """The result and its time. One run is enough where it is long."""
    start = time.perf_counter()
    result = call()
    once = time.perf_counter() - start
    return result, once if once > 0.1 else best_time(call, 0.02)


def beside_scipy():
    for family, truth, fixed in CASES:
        cells, leads = [], []
        for n in SIZES:
            x = truth.rvs(n, random_state=n)
            ours = partial(pz.fit, x, family, **{"threshold": 0} if family == "gpd" else {})
            model, our_time = ours(), best_time(ours, 0.02)
            parameters, their_time = timed(partial(truth.dist.fit, x, **fixed))
            cells.append(f"{ms(our_time)} ms, {their_time / our_time:.1f}×")
            leads.append(model.logpdf(x).sum() - truth.dist.logpdf(x, *parameters).sum())
        name = f'"{family}"' if isinstance(family, str) else f"stats.{family.name}"
        yield f"`{name}`", *cells, f"{min(leads):+.0e}"


def alone():
    for name, truth in (("t(4)", stats.t(4)), ("gamma(2.5)", stats.gamma(2.5))):
        for n in (2610, 1_000_000, 10_000_000):
            x = truth.rvs(n, random_state=np.random.default_rng(n))
            calls = partial(pz.fit, x, "skew-t"), partial(pz.compare, x)
            yield name, f"{n:,}", *(ms(best_time(call, 0.05)) for call in calls)


if __name__ == "__main__":
    header = ["Family", *(f"n = {n:,}" for n in SIZES), "Least log-likelihood over SciPy's"]
    print_table(header, beside_scipy())
    print_table(["Data", "n", "Skewed t fit (ms)", "compare (ms)"], alone())
