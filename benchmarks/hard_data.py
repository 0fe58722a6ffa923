"""Bounded, transformed and adaptive estimates, bands, and the cost of using an estimate."""

import warnings

import numpy as np
from scipy import stats
from timing import RSCRIPT, best_time, ms, print_table, r_time

import parzen as pz

with warnings.catch_warnings(action="ignore"):
    import arviz
    from KDEpy import FFTKDE

rng = np.random.default_rng(11)


def arviz_kde(x, **options):
    return arviz.kde(x, bw="silverman", grid_len=512, **options)


def kdepy(x):
    return FFTKDE(bw="silverman").fit(x).evaluate(512)


def mirrored(x):
    points, values = FFTKDE(bw="silverman").fit(np.r_[-x, x]).evaluate(1024)
    return points[512:], 2 * values[512:]


def through_log(tool):
    def run(x):
        points, values = tool(np.log(x))
        return np.exp(points), values / np.exp(points)

    return run


LAYERS = [
    (
        {"bounds": (0, None)},
        stats.expon(),
        {"ArviZ": arviz_kde, "KDEpy": mirrored},
        "ks::kde.boundary(x, h=bw.nrd0(x), xmin=0, xmax=max(x), gridsize=512)$estimate",
    ),
    (
        {"transform": "log"},
        stats.lognorm(1),
        {"ArviZ": through_log(arviz_kde), "KDEpy": through_log(kdepy)},
        "ks::kde(x, h=bw.nrd0(log(x)), positive=TRUE, gridsize=512, compute.cont=FALSE)$estimate",
    ),
    ({"adaptive": True}, stats.t(3), {"ArviZ": lambda x: arviz_kde(x, adaptive=True)}, None),
]


def layer_row(n, option, law, peers, r_call):
    x = law.rvs(n, random_state=rng)
    ours = best_time(lambda: pz.density(x, "nrd0", **option).grid())
    plain = best_time(lambda: pz.density(x, "nrd0").grid())
    times = {name: best_time(lambda peer=peer: peer(x)) for name, peer in peers.items()}
    if RSCRIPT and r_call and n <= 10_000:
        times["ks"] = r_time(r_call, x)[0]
    fastest = min(times, key=times.get)
    error = "not run"
    if n <= 10_000:
        at = law.ppf(np.linspace(0.001, 0.999, 200))
        exact = pz.density(x, "nrd0", method="exact", **option)(at)
        error = f"{np.abs(pz.density(x, 'nrd0', **option)(at) - exact).max() / exact.max():.0e}"
    peer = f"{fastest} {ms(times[fastest])}", f"{times[fastest] / ours:.1f}×"
    return f"{n:,}", *option, ms(ours), error, f"{ours / plain:.2f}×", *peer


def use_rows():
    x, y, p = rng.standard_t(5, 100_000), rng.standard_t(5, 1_000_000), rng.random(1_000_000)
    for kernel in "gaussian", "epanechnikov":
        kde = pz.density(x, "nrd0", kernel=kernel)
        for name, theirs, argument in [
            ("pdf", stats.norm.pdf, y),
            ("cdf", stats.norm.cdf, y),
            ("ppf", stats.norm.ppf, p),
            ("sample", lambda size: stats.norm.rvs(size=size), y.size),
        ]:
            ours, peer = (
                best_time(lambda f=f, a=argument: f(a)) for f in (getattr(kde, name), theirs)
            )
            job = f"{kernel} `{name}`, 1e6 points"
            yield job, ms(ours), f"scipy.stats.norm {ms(peer)}", f"{peer / ours:.1f}×"

    scipy_kde = stats.gaussian_kde(x)
    ours = best_time(lambda: pz.density(x, "nrd0").pdf(y[:100_000]))
    peer = best_time(lambda: scipy_kde(y[:200])) * 500
    yield "1e5 values, `pdf` at 1e5 points", ms(ours), f"SciPy {ms(peer)}*", f"{peer / ours:,.0f}×"

    at = pz.density(x, "nrd0").grid()[0]
    ours = best_time(lambda: pz.density(x, "nrd0").band(at, simultaneous=True, rng=0))
    peer = best_time(lambda: kdepy(rng.choice(x, x.size))) * 1000
    yield (
        "1e5 values, band of 1,000 resamples",
        ms(ours),
        f"KDEpy {ms(peer)}*",
        f"{peer / ours:.0f}×",
    )


if __name__ == "__main__":
    print("Milliseconds. Errors are against method='exact'. * Scaled up from part of the job.")
    print_table(
        ["n", "Option", "parzen", "Error", "Cost over plain", "Fastest peer", "Ratio"],
        (layer_row(n, *layer) for n in (10**4, 10**5, 10**6, 10**7) for layer in LAYERS),
    )
    print_table(["Job", "parzen", "Peer", "Ratio"], use_rows())
