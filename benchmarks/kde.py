"""Sample → 512 points, rule-of-thumb bandwidth included, beside every peer, with each one's error.

The error is the largest at a tool's own points, against the defining sum at the tool's own
bandwidth, as a share of the true peak. Usage: python benchmarks/kde.py [SIZE ...]
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from timing import RSCRIPT, best_time, ms, print_table, r_time

import parzen as pz
from parzen.kde.kernels import kernel_named

with warnings.catch_warnings(action="ignore"):
    import arviz
    import jax
    import KDExpress
    from KDEpy import FFTKDE
    from scipy.stats import gaussian_kde
    from statsmodels.nonparametric.kde import KDEUnivariate

jax.config.update("jax_enable_x64", True)

RETURNS = np.array(pz.log_returns(pz.datasets.sp500()))
SIZES = [50, RETURNS.size, 20_000, 100_000, 1_000_000, 10_000_000]
SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "t(5)": lambda rng, n: rng.standard_t(5, n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
    "sorted": lambda rng, n: np.sort(rng.normal(size=n)),
    "tied": lambda rng, n: np.round(rng.normal(size=n), 1),
}


# Each tool gives (bandwidth, points, values).
def with_parzen(x, kernel="gaussian"):
    kde = pz.density(x, "nrd0", kernel=kernel)
    return kde.bw, *kde.grid()


def express(x, size=512):
    """Its default rule needs no quartiles, and its grid spans the data."""
    points = jax.numpy.linspace(x.min(), x.max(), size)
    return points, KDExpress.fft_kde1d(points, x)


EXPRESS = jax.jit(express, static_argnums=1)
EXPRESS_ALONG = [jax.jit(jax.vmap(express, axis)) for axis in (0, 1)]


def with_kdexpress(x, size=512):
    """With None for the bandwidth, which it does not return."""
    return None, *jax.block_until_ready(EXPRESS(x, size))


def with_kdepy(x, kernel="gaussian", size=512):
    kde = FFTKDE(kernel, bw="silverman").fit(x)
    points, values = kde.evaluate(size)
    return kde.bw, points, values


def with_statsmodels(x, size=512):
    kde = KDEUnivariate(x).fit(bw="silverman", gridsize=size)
    return kde.bw, kde.support, kde.density


def with_arviz(x, size=512):
    points, values, bw = arviz.kde(
        x, bw="silverman", grid_len=size, bound_correction=False, bw_return=True
    )
    return bw, points, values


def with_scipy(x):
    kde, points = gaussian_kde(x, "silverman"), np.linspace(x.min(), x.max(), 512)
    return kde.covariance.item() ** 0.5, points, kde(points)


PYTHON_PEERS = {
    "KDExpress": with_kdexpress,
    "KDEpy": with_kdepy,
    "statsmodels": with_statsmodels,
    "ArviZ": with_arviz,
    "SciPy": with_scipy,
}
R_PEERS = {
    "R density": "d <- density(x); c(d$bw, d$x, d$y)",
    "R bkde": "b <- bw.nrd0(x); "
    "c(b, unlist(KernSmooth::bkde(x, bandwidth=b, gridsize=512L), FALSE, FALSE))",
}


def error(ordered, bw, points, values, kernel="gaussian"):
    form, points, values = kernel_named(kernel), np.asarray(points), np.asarray(values)
    bw = bw or ordered.std() * ordered.size**-0.2
    h = bw / form.variance**0.5
    middle = ordered[ordered.size // 2]
    chosen = np.union1d(
        np.arange(0, len(points), len(points) // 32), np.argsort(np.abs(points - middle))[:8]
    )

    def defining_sum(y):
        low, high = ordered.searchsorted([y - 9 * bw, y + 9 * bw])
        return form.pdf((ordered[low:high] - y) / h).sum() / (ordered.size * h)

    truth = np.array([defining_sum(y) for y in [*points[chosen], middle]])
    return np.abs(values[chosen] - truth[:-1]).max() / truth.max()


def measure(tool, x, ordered, *kernel):
    return best_time(lambda: tool(x, *kernel)), error(ordered, *tool(x, *kernel), *kernel)


def measure_r(call, x, ordered):
    seconds, result = r_time(call, x)
    return seconds, error(ordered, result[0], *np.split(result[1:], 2))


def cell(result):
    return "not run" if result is None else f"{ms(result[0])} ({result[1]:.0e})"


def first_call(call):
    start = time.perf_counter()
    call()
    return ms(time.perf_counter() - start)


def express_rows(sizes):
    """KDExpress compiles for each new shape, in each process."""
    with_parzen(RETURNS), with_kdexpress(RETURNS[:9])
    for n in sizes:
        x = SHAPES["normal"](np.random.default_rng(n), n)
        firsts = [first_call(lambda x=x, f=f: f(x)) for f in (with_parzen, with_kdexpress)]
        ours, theirs = (measure(tool, x, np.sort(x)) for tool in (with_parzen, with_kdexpress))
        yield f"{n:,}", cell(ours), cell(theirs), f"{theirs[0] / ours[0]:.1f}×", *firsts


def many_rows():
    """Both sides get the same memory. The errors are the first sample's."""
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1000, 200))
    rows = np.ascontiguousarray(table.T)
    frame = pd.DataFrame({"label": rng.permutation(10**6) % 5000, "x": rng.normal(size=10**6)})

    first_group = frame.x[frame.label == 0]
    column_bw, group_bw = (pz.bandwidth(x, "nrd0") for x in (rows[0], first_group))

    def with_groups(bw, data, **options):
        return bw, *(each[0] for each in pz.densities(data, bw="nrd0", **options).grid())

    def under_vmap(array, axis):
        return None, *(np.asarray(each)[0] for each in EXPRESS_ALONG[axis](array))

    def in_a_loop():
        first, *_ = (with_arviz(x.to_numpy()) for _, x in frame.groupby("label").x)
        return first

    for job, peer, first, *calls in [
        (
            "200 columns of 1,000, stored row by row",
            "KDExpress under vmap",
            rows[0],
            lambda: with_groups(column_bw, table),
            lambda: under_vmap(table, 1),
        ),
        (
            "The same, stored column by column",
            "KDExpress under vmap",
            rows[0],
            lambda: with_groups(column_bw, rows.T),
            lambda: under_vmap(rows, 0),
        ),
        (
            "5,000 groups of 200",
            "ArviZ in a loop",
            first_group,
            lambda: with_groups(group_bw, frame, by="label"),
            in_a_loop,
        ),
    ]:
        ours, theirs = ((best_time(call), error(np.sort(first), *call())) for call in calls)
        yield job, cell(ours), peer, cell(theirs), f"{theirs[0] / ours[0]:.1f}×"


def gaussian_rows(sizes):
    for n in sizes:
        samples = {shape: draw(np.random.default_rng(n), n) for shape, draw in SHAPES.items()}
        if n == RETURNS.size:
            samples["S&P 500"] = RETURNS
        for shape, x in samples.items():
            ordered = np.sort(x)
            ours = measure(with_parzen, x, ordered)
            python = [
                None if name == "SciPy" and n > 20_000 else measure(tool, x, ordered)
                for name, tool in PYTHON_PEERS.items()
            ]
            r = [measure_r(call, x, ordered) if RSCRIPT else None for call in R_PEERS.values()]
            ratios = [
                f"{min(times) / ours[0]:.1f}×" if (times := [p[0] for p in group if p]) else ""
                for group in (python, r)
            ]
            yield f"{n:,}", shape, *map(cell, [ours, *python, *r]), *ratios


def compact_rows(sizes):
    for n in sizes:
        x = SHAPES["t(5)"](np.random.default_rng(n), n)
        ordered = np.sort(x)
        for kernel, theirs in ("epanechnikov", "epa"), ("tricube", "tricube"):
            ours = measure(with_parzen, x, ordered, kernel)
            peer = measure(lambda x, _, name=theirs: with_kdepy(x, name), x, ordered, kernel)
            yield f"{n:,}", kernel, cell(ours), cell(peer), f"{peer[0] / ours[0]:.1f}×"


if __name__ == "__main__":
    sizes = [int(float(size)) for size in sys.argv[1:]] or SIZES
    print("Milliseconds (error).")
    header = ["n", "parzen", "KDExpress", "Ratio", "First call: parzen", "KDExpress"]
    print_table(header, express_rows(sizes))
    print_table(["Job", "parzen", "Peer", "Its time", "Ratio"], many_rows())
    header = ["n", "Data", "parzen", *PYTHON_PEERS, *R_PEERS, "Against Python", "Against R"]
    print_table(header, gaussian_rows(sizes))
    print_table(["n", "Kernel", "parzen", "KDEpy", "Ratio"], compact_rows(sizes))
