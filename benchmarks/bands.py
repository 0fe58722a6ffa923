"""How often 95 % bands cover the smoothed density, by simulation."""

import numpy as np
from scipy import stats
from timing import print_table

import parzen as pz

SAMPLES = 4000
CASES = [("Normal", stats.norm(), 1000, 0.2), ("t(3)", stats.t(3), 2500, 0.2)]


def row(name, law, n, bw):
    rng, at = np.random.default_rng(5), np.linspace(-6, 6, 49)
    u, weights = np.polynomial.hermite_e.hermegauss(60)
    smoothed = law.pdf(at[:, None] + bw * u) @ weights / weights.sum()
    dense = n * (law.cdf(at + bw) - law.cdf(at - bw)) >= 30
    each, together = [], []
    for _ in range(SAMPLES):
        kde = pz.density(law.rvs(n, random_state=rng), bw)
        lower, upper = kde.band(at)
        each.append((lower <= smoothed) & (smoothed <= upper))
        lower, upper = kde.band(at[dense], simultaneous=True, rng=rng)
        together.append(((lower <= smoothed[dense]) & (smoothed[dense] <= upper)).all())
    shares = 100 * np.mean(each, axis=0)
    return (
        f"{name}, n = {n:,}",
        f"{shares[dense].min():.1f} to {shares[dense].max():.1f} %",
        f"{shares[~dense].min():.1f} % or more",
        f"{100 * np.mean(together):.1f} %",
    )


if __name__ == "__main__":
    print(f"{SAMPLES:,} samples each. Dense points have 30 or more values within a bandwidth.")
    header = ["Data", "Each dense point", "Each point in the tails", "All dense points together"]
    print_table(header, (row(*case) for case in CASES))
