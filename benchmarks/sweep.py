"""Every kind of input and of data, and every method, to find what is slow or grows too fast.

Usage: python benchmarks/sweep.py [SIZE ...]
"""

import pickle
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
from scipy import stats
from timing import best_time, ms, print_table

import parzen as pz

with warnings.catch_warnings(action="ignore"):
    import arviz
    from KDEpy import FFTKDE


def inputs(rng, n):
    """Each input, with the options that go with it."""
    x, far = rng.standard_t(5, n), min(10_000, n // 20)
    yield "list", x.tolist(), {}
    yield "float32", x.astype(np.float32), {}
    yield "integers", (1000 * x).astype(int), {}
    yield "strided", np.repeat(x, 2)[::2], {}
    yield "pandas", pd.Series(x), {}
    yield "pandas, nullable", pd.Series(x, dtype="Float64"), {}
    yield "Polars", pl.Series(x), {}
    yield "1 % missing", np.where(rng.random(n) < 0.01, np.nan, x), {"nan_policy": "omit"}
    yield "descending", np.sort(x)[::-1].copy(), {}
    yield "random walk", x.cumsum(), {}
    yield "half zeros", x * (rng.random(n) < 0.5), {}
    yield "scattered outliers", rng.permutation(np.r_[x[far:], 1e7 * rng.normal(size=far)]), {}
    yield "lognormal", rng.lognormal(sigma=3, size=n), {}
    yield "weighted", x, {"weights": rng.random(n)}
    yield "counts", x, {"counts": rng.integers(1, 10, n)}
    yield "bw = 1e-4", x, {"bw": 1e-4}
    yield "bw = 100", x, {"bw": 100.0}
    yield "Epanechnikov, weighted", x, {"kernel": "epanechnikov", "weights": rng.random(n)}


def peers(x, bw="silverman", kernel="gaussian", weights=None, counts=None, nan_policy=None):
    """The tools that can do this job, each with the conversion that it needs."""
    mass = counts if weights is None else weights

    def values():
        array = np.asarray(x, dtype=None if isinstance(x, np.ndarray) else float)
        return array[~np.isnan(array)] if nan_policy else array

    if mass is None:
        yield "ArviZ", lambda: arviz.kde(values(), bw=bw, grid_len=512, bound_correction=False)
    name = {"epanechnikov": "epa"}.get(kernel, kernel)
    yield "KDEpy", lambda: FFTKDE(name, bw).fit(values(), mass).evaluate(512)


def input_rows(n):
    for name, x, options in inputs(np.random.default_rng(n + 1), n):
        ours = best_time(
            lambda x=x, options=options: pz.density(x, **{"bw": "nrd0"} | options).grid()
        )
        with warnings.catch_warnings(action="ignore"):
            seconds, peer = min((best_time(call), peer) for peer, call in peers(x, **options))
        yield f"{n:,}", name, ms(ours), f"{peer} {ms(seconds)}", f"{seconds / ours:.1f}×"


def jobs(x):
    """Each job from the sample on, and its peer if it has one."""
    n, at = x.size, np.linspace(-4, 4, 200)
    prices = pd.Series(np.exp(1e-4 * x.cumsum()), pd.date_range("2000", periods=n, freq="min"))
    frame = pd.DataFrame({"x": x, "label": np.arange(n) % 10})
    t = pz.StudentT(4.5)
    yield "default grid", lambda: pz.density(x).grid(), lambda: arviz.kde(x)
    yield "curve", lambda: pz.density(x).curve(), None
    yield "modes", lambda: pz.density(x).modes(), None
    yield "hdr", lambda: pz.density(x).hdr(0.9), None
    yield "band", lambda: pz.density(x).band(at), None
    yield "expected_shortfall", lambda: pz.density(x).expected_shortfall(0.99), None
    yield "logpdf at the values", lambda: pz.density(x).logpdf(x), None
    yield "pickle", lambda: pickle.loads(pickle.dumps(pz.density(x))), None
    yield "compare", lambda: pz.compare(x), None
    yield "Sketch", lambda: pz.density(pz.Sketch().update(x)).grid(), None
    yield "fit normal", lambda: pz.fit(x, "normal"), lambda: stats.norm.fit(x)
    yield "fit robust", lambda: pz.fit(x, "robust-normal"), lambda: stats.median_abs_deviation(x)
    yield "StudentT.pdf", lambda: t.pdf(x), lambda: stats.t.pdf(x, 4.5)
    yield "StudentT.cdf", lambda: t.cdf(x), lambda: stats.t.cdf(x, 4.5)
    yield "StudentT.sample", lambda: t.sample(n), lambda: stats.t.rvs(4.5, size=n)
    yield "Normal.cdf", lambda: pz.Normal().cdf(x), lambda: stats.norm.cdf(x)
    yield "log_returns", lambda: pz.log_returns(prices), lambda: np.log(prices).diff().dropna()
    yield "differences", lambda: pz.densities(frame, "x", by="label").differences(), None
    yield "to_frame", lambda: pz.densities(frame, "x", by="label").to_frame(), None
    yield (
        "densities, 10 groups",
        lambda: pz.densities(frame, "x", by="label", bw="nrd0").grid(),
        lambda: [
            arviz.kde(part.to_numpy(), bw="silverman") for _, part in frame.groupby("label").x
        ],
    )


def job_rows(n):
    x = np.random.default_rng(n + 2).standard_t(4, n)
    read = best_time(x.sum)
    for name, job, peer in jobs(x):
        ours = best_time(job)
        against = f"{best_time(peer) / ours:.1f}× its peer" if peer else f"{ours / read:,.0f} reads"
        yield f"{n:,}", name, ms(ours), against


if __name__ == "__main__":
    sizes = [int(float(size)) for size in sys.argv[1:]] or [3_000, 300_000, 3_000_000]
    print("Milliseconds. The first table is sample → 512 points.")
    header = ["n", "Input", "parzen", "Fastest peer", "Ratio"]
    print_table(header, (row for n in sizes for row in input_rows(n)))
    print_table(["n", "Job", "parzen", "Against"], (row for n in sizes for row in job_rows(n)))
