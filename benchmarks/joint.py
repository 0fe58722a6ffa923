"""Two and more dimensions beside the peers. Run: python benchmarks/joint.py [PART...]

The parts are express, grid, pdf and histogram.

Each library gets its own default bandwidth, or Scott's where it has none, and its error is against
the defining sum at that bandwidth, as a share of the peak. The slow peers' times, marked *, are
measured on part of the work and scaled up.
"""

import sys
import time

import jax
import numpy as np
from fast_histogram import histogram2d
from fastkde import fastKDE
from KDEpy import FFTKDE
from KDExpress import fft_kde2d
from scipy.stats import gaussian_kde
from sklearn.neighbors import KernelDensity
from timing import RSCRIPT, best_time, ms, print_table, r_time

import parzen as pz

KS = "ks::kde(matrix(x, ncol = 2, byrow = TRUE), H = diag({}, 2), gridsize = c(256, 256))"


def draws(n, d=2):
    """t(5) columns of unit variance, each correlated 0.5 with the first."""
    x = np.random.default_rng(1).standard_t(5, (n, d)) * 0.6**0.5
    x[:, 1:] = 0.5 * x[:, :1] + 0.75**0.5 * x[:, 1:]
    return x


def once(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def defining_sum(x, covariance, points):
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    z = whiten @ x.T
    sums = [np.exp(-0.5 * ((z - at[:, None]) ** 2).sum(0)).mean() for at in points @ whiten.T]
    return np.array(sums) * whiten.diagonal().prod() / (2 * np.pi) ** (len(z) / 2)


def grid_error(x, covariance, across, up, values):
    """The largest error along the grid's row through its peak, at about 1e7 / n points."""
    i, j = np.unravel_index(values.argmax(), values.shape)
    near = np.argsort(abs(np.arange(256) - j))[: max(10**7 // len(x), 3)]
    truth = defining_sum(x, covariance, np.c_[np.full(near.size, across[i]), up[near]])
    return f"{abs(values[i, near] - truth).max() / truth.max():.0e}"


def grid_row(n):
    x, h = draws(n), n ** (-1 / 6)
    ours, kde = best_time(lambda: pz.density(x).grid(256)), pz.density(x)
    cells = [f"{n:,}", ms(ours), grid_error(x, kde.bw_matrix, *kde.grid(256))]

    def kdepy():
        return FFTKDE(bw=h).fit(x).evaluate((256, 256))

    took, (points, values) = once(kdepy)
    times = [best_time(kdepy) if n < 10**7 else took]
    found = points[::256, 0], points[:256, 1], values.reshape(256, 256)
    cells += [ms(times[0]), grid_error(x, h * h * np.eye(2), *found)]

    # Both take longer than KDEpy for each further row. fastkde chooses a kernel of its own.
    part = x[:1_000_000]
    scale, mark = n / len(part), "*" * (n > len(part))
    times += [scale * once(lambda: fastKDE.pdf(*part.T, num_points=257, use_xarray=False))[0]]
    cells += [ms(times[1]) + mark]
    if RSCRIPT:
        call = f"with({KS.format(h * h)}, c(unlist(eval.points), t(estimate)))"
        took, out = r_time(call, part.ravel())
        times += [scale * took]
        found = out[:256], out[256:512], out[512:].reshape(256, 256)
        cells += [ms(times[2]) + mark, grid_error(part, h * h * np.eye(2), *found)]
    return [*cells, *[""] * (8 - len(cells)), f"{min(times) / ours:.1f}"]


@jax.jit
def express(x):
    across, up = (jax.numpy.linspace(x[:, i].min(), x[:, i].max(), 256) for i in (0, 1))
    return across, up, fft_kde2d(across, up, x, jax.numpy.ones(len(x)))


def express_row(n, name):
    """KDExpress has Scott's rule with no tilt."""
    x = draws(n) if name == "t(5)" else np.random.default_rng(1).normal(size=(n, 2))
    express.clear_cache()
    first, found = once(lambda: jax.block_until_ready(express(x)))
    peer = best_time(lambda: jax.block_until_ready(express(x)))
    error = grid_error(x, np.diag(x.var(0) * n ** (-1 / 3)), *map(np.asarray, found))
    cells = [name, f"{n:,}", ms(first), ms(peer), error]
    for rule in "scott", "auto":
        ours, kde = best_time(lambda bw=rule: pz.density(x, bw).grid(256)), pz.density(x, rule)
        cells += [ms(ours), grid_error(x, kde.bw_matrix, *kde.grid(256)), f"{peer / ours:.1f}"]
    return cells


def pdf_row(n, d):
    x = draws(n, d)
    ours, kde = best_time(lambda: pz.density(x, "scott").pdf(x)), pz.density(x, "scott")
    some = x[: 4_000_000 // n]
    truth = defining_sum(x, kde.bw_matrix, some)
    error = abs(kde.pdf(some) - truth).max() / truth.max()
    peer = gaussian_kde(x.T)
    scipy = best_time(lambda: peer(some.T), 0) * n / len(some)
    # scikit-learn has round kernels only, so it gets the data in units of the same kernel.
    z = np.linalg.solve(np.linalg.cholesky(kde.bw_matrix), x.T).T
    tree = KernelDensity().fit(z)
    sklearn = best_time(lambda: tree.score_samples(z[: len(some)]), 0) * n / len(some)
    peers = [cell for took in (scipy, sklearn) for cell in (ms(took) + "*", f"{took / ours:,.0f}")]
    return [d, f"{n:,}", ms(ours), f"{error:.0e}", *peers]


def histogram_row(n, name, bins):
    x, y = draws(n).T.copy()
    span = None if np.ndim(bins) else ((-5, 5), (-5, 5))
    counts = pz.histogram2d(x, y, bins, range=span).counts
    wrong = np.count_nonzero(counts != np.histogram2d(x, y, bins, span)[0])
    ours = best_time(lambda: pz.histogram2d(x, y, bins, range=span), 0.1)
    numpy = best_time(lambda: np.histogram2d(x, y, bins, span), 0.1)
    cells = [name, f"{n:,}", ms(ours), wrong, ms(numpy), f"{numpy / ours:.1f}"]
    if span is None:
        return [*cells, "", ""]
    fast = best_time(lambda: histogram2d(x, y, bins, span), 0.1)
    return [*cells, ms(fast), f"{fast / ours:.1f}"]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["express", "grid", "pdf", "histogram"]
    if "express" in parts:
        jax.config.update("jax_enable_x64", True)
        header = ["To 256 × 256", "n", "KDExpress: first, ms", "Warm, ms", "Error"]
        header += ["scott, ms", "Error", "×", "auto, ms", "Error", "×"]
        sizes = 3000, 100_000, 1_000_000
        print_table(header, (express_row(n, name) for n in sizes for name in ("normal", "t(5)")))
    if "grid" in parts:
        header = ["n, to a 256 × 256 grid", "parzen, ms", "Error", "KDEpy, ms", "Error"]
        header += ["fastkde, ms", "ks, ms", "Error", "× the fastest"]
        print_table(header, (grid_row(10**power) for power in range(4, 8)))
    if "pdf" in parts:
        header = ["d", "n, pdf at each row", "parzen, ms", "Error", "SciPy, ms", "×"]
        cases = [(100_000, 2), (100_000, 3), (20_000, 5), (20_000, 8)]
        print_table([*header, "scikit-learn, ms", "×"], (pdf_row(*case) for case in cases))
    if "histogram" in parts:
        kinds = {"64 × 64 bins": 64, "Uneven bins": np.sinh(np.linspace(-3, 3, 65))}
        sizes = (50, 1_000, 10_000, 100_000, 1_000_000)
        rows = (histogram_row(n, *kind) for n in sizes for kind in kinds.items())
        header = ["histogram2d", "n", "parzen, ms", "Wrong", "NumPy, ms", "×"]
        print_table([*header, "fast-histogram, ms", "×"], rows)
    print("\n\\* Measured on part of the rows or points, and scaled up.")
