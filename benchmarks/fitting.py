"""Time the t fit beside SciPy's, and the skewed t fit and the whole comparison on their own."""

import time

import numpy as np
from scipy import stats
from timing import best_time, ms, print_table

import parzen as pz

SHAPES = {
    "t(4)": lambda rng, n: 0.01 * rng.standard_t(4, n),
    "normal": lambda rng, n: rng.normal(size=n),
    "exponential": lambda rng, n: rng.exponential(size=n),
}


def scipy_fit(x):
    """SciPy's time and parameters. One run is enough where it takes seconds."""
    start = time.perf_counter()
    parameters = stats.t.fit(x)
    once = time.perf_counter() - start
    return once if once > 0.3 else best_time(lambda: stats.t.fit(x)), parameters


def beside_scipy():
    for n in (50, 2610, 100_000, 1_000_000):
        for name in list(SHAPES)[: 1 if n > 100_000 else None]:
            x = SHAPES[name](np.random.default_rng(n), n)
            ours = best_time(lambda x=x: pz.fit(x, "t"))
            theirs, parameters = scipy_fit(x)
            lead = pz.fit(x, "t").logpdf(x).sum() - pz.StudentT(*parameters).logpdf(x).sum()
            yield name, f"{n:,}", ms(ours), ms(theirs), f"{theirs / ours:.0f}×", f"{lead:+.1e}"


def alone():
    for n in (2610, 1_000_000, 10_000_000):
        for name in list(SHAPES)[: 1 if n > 1_000_000 else None]:
            x = SHAPES[name](np.random.default_rng(n), n)
            fits = [best_time(lambda x=x, m=m: pz.fit(x, m)) for m in ("t", "skew-t")]
            yield name, f"{n:,}", *map(ms, fits), ms(best_time(lambda x=x: pz.compare(x)))


if __name__ == "__main__":
    header = ["Data", "n", "t fit (ms)", "SciPy (ms)", "Speed-up", "Log-likelihood over SciPy's"]
    print_table(header, beside_scipy())
    print_table(["Data", "n", "t fit (ms)", "Skewed t fit (ms)", "compare (ms)"], alone())
