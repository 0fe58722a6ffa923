"""Two and more dimensions beside the peers. Run: python benchmarks/joint.py [grid|pdf|histogram]

Each library gets its own default bandwidth, or Scott's where it has none, and its error is against
the defining sum at that bandwidth, as a share of the peak. The slow peers' times, marked *, are
measured on part of the work and scaled up.
"""

import sys
import time

import numpy as np
from fastkde import fastKDE
from KDEpy import FFTKDE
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


def pdf_row(n, d):
    x = draws(n, d)
    ours, kde = best_time(lambda: pz.density(x).pdf(x)), pz.density(x)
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
    wrong = np.count_nonzero(pz.histogram2d(x, y, bins).counts != np.histogram2d(x, y, bins)[0])
    ours = best_time(lambda: pz.histogram2d(x, y, bins), 0.1)
    numpy = best_time(lambda: np.histogram2d(x, y, bins), 0.1)
    return [name, f"{n:,}", ms(ours), wrong, ms(numpy), f"{numpy / ours:.1f}"]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["grid", "pdf", "histogram"]
    if "grid" in parts:
        header = ["n, to a 256 × 256 grid", "parzen, ms", "Error", "KDEpy, ms", "Error"]
        header += ["fastkde, ms", "ks, ms", "Error", "× the fastest"]
        print_table(header, (grid_row(10**power) for power in range(4, 8)))
    if "pdf" in parts:
        header = ["d", "n, pdf at each row", "parzen, ms", "Error", "SciPy, ms", "×"]
        cases = [(100_000, 2), (20_000, 3), (20_000, 5), (20_000, 8)]
        print_table([*header, "scikit-learn, ms", "×"], (pdf_row(*case) for case in cases))
    if "histogram" in parts:
        kinds = {"64 × 64 bins": 64, "Uneven bins": np.sinh(np.linspace(-3, 3, 65))}
        sizes = (50, 1_000, 10_000, 1_000_000)
        rows = (histogram_row(n, *kind) for n in sizes for kind in kinds.items())
        print_table(["histogram2d", "n", "parzen, ms", "Wrong", "NumPy, ms", "×"], rows)
    print("\n\\* Measured on part of the rows or points, and scaled up.")
