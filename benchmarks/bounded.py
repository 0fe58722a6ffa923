"""How close the default KDE comes to five bounded densities, when it is told their bounds.

A ratio is its mean integrated absolute error over that of the plain sum with `bw="auto"`.

Usage: python benchmarks/bounded.py [SAMPLES] [SEED]
"""

import sys

import numpy as np
from scipy import stats
from timing import print_table

import parzen as pz

SHAPES = {
    "Lognormal": stats.lognorm(1),
    "Exponential": stats.expon(),
    "Uniform": stats.uniform(),
    "Beta(0.5, 0.5)": stats.beta(0.5, 0.5),
    "Gamma(2)": stats.gamma(2),
}
SIZES = [200, 2000]


def error(kde: pz.Density, law) -> float:
    """Over 2,000 intervals of equal true mass, and the two beyond the bounds."""
    masses = np.diff(kde.cdf(law.ppf(np.linspace(0, 1, 2001))))
    return np.abs(masses - 1 / masses.size).sum() + 1 - masses.sum()


def ratio(law, n: int, samples: int, rng: np.random.Generator) -> float:
    errors = [
        [error(pz.density(x, bounds=law.support()), law), error(pz.density(x, "auto"), law)]
        for x in law.rvs((samples, n), random_state=rng)
    ]
    return np.divide(*np.mean(errors, axis=0))


def main(samples: int = 50, seed: int = 1985) -> None:
    rng = np.random.default_rng(seed)
    table = {name: [ratio(law, n, samples, rng) for n in SIZES] for name, law in SHAPES.items()}
    rows = ([name, *(f"{value:.2f}" for value in row)] for name, row in table.items())
    print_table(["Shape", *(f"n = {n:,}" for n in SIZES)], rows)
    print(f"\nGeometric mean: {stats.gmean(list(table.values()), axis=None):.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
