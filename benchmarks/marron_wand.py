"""How close each bandwidth rule comes to the best bandwidth for each sample.

The densities are the 15 normal mixtures of Marron and Wand (1992), Exact mean integrated squared
error, Ann. Statist. 20(2), and four heavy-tailed or skewed shapes. A ratio is a rule's mean
integrated squared error over that of the best bandwidths, for one density and sample size.

Usage: python benchmarks/marron_wand.py [SAMPLES] [SEED]
"""

import sys
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import optimize, stats
from timing import print_table

import parzen as pz

RULES = ["nrd0", "nrd", "sj", "sj-dpi", "ucv", "bcv", "isj", "auto"]
SIZES = [100, 1_000, 10_000]

# Each component is (weight, mean, standard deviation).
MIXTURES = {
    "Gaussian": [(1, 0, 1)],
    "Skewed unimodal": [(1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)],
    "Strongly skewed": [(1 / 8, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8)],
    "Kurtotic unimodal": [(2 / 3, 0, 1), (1 / 3, 0, 1 / 10)],
    "Outlier": [(1 / 10, 0, 1), (9 / 10, 0, 1 / 10)],
    "Bimodal": [(1 / 2, -1, 2 / 3), (1 / 2, 1, 2 / 3)],
    "Separated bimodal": [(1 / 2, -3 / 2, 1 / 2), (1 / 2, 3 / 2, 1 / 2)],
    "Skewed bimodal": [(3 / 4, 0, 1), (1 / 4, 3 / 2, 1 / 3)],
    "Trimodal": [(9 / 20, -6 / 5, 3 / 5), (9 / 20, 6 / 5, 3 / 5), (1 / 10, 0, 1 / 4)],
    "Claw": [(1 / 2, 0, 1)] + [(1 / 10, k / 2 - 1, 1 / 10) for k in range(5)],
    "Double claw": [(49 / 100, -1, 2 / 3), (49 / 100, 1, 2 / 3)]
    + [(1 / 350, (k - 3) / 2, 1 / 100) for k in range(7)],
    "Asymmetric claw": [(1 / 2, 0, 1)]
    + [(2 ** (1 - k) / 31, k + 1 / 2, 2**-k / 10) for k in range(-2, 3)],
    "Asymmetric double claw": [(46 / 100, 2 * k - 1, 2 / 3) for k in range(2)]
    + [(1 / 300, -k / 2, 1 / 100) for k in range(1, 4)]
    + [(7 / 300, k / 2, 7 / 100) for k in range(1, 4)],
    "Smooth comb": [(2 ** (5 - k) / 63, (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6)],
    "Discrete comb": [(2 / 7, (12 * k - 15) / 7, 2 / 7) for k in range(3)]
    + [(1 / 21, 2 * k / 7, 1 / 21) for k in range(8, 11)],
}


class Truth:
    """A density that can be sampled, on a grid from −`reach` to `reach` that is much finer than it.

    The error is integrated in the Fourier domain, and shares no code with parzen's pair sums.
    """

    def __init__(self, pdf: Callable, draw: Callable, reach: float, nodes: int) -> None:
        self.pdf, self.draw, self.reach, self.nodes = pdf, draw, reach, nodes
        self.step = 2 * reach / nodes
        self.frequencies = 2 * np.pi * np.fft.rfftfreq(nodes, self.step)

    @cached_property
    def spectrum(self) -> np.ndarray:
        return np.fft.rfft(self.pdf(np.arange(self.nodes) * self.step - self.reach)) * self.step

    def error(self, x: np.ndarray) -> Callable[[float], float]:
        """The integrated squared error of the sample's Gaussian estimate, for any bandwidth."""
        cell, part = np.divmod((x + self.reach) / self.step, 1)
        cell = cell.astype(int)  # The few values beyond the grid wrap around, into empty tails.
        masses = np.bincount(np.r_[cell, cell + 1] % self.nodes, np.r_[1 - part, part], self.nodes)
        binning = np.sinc(self.frequencies * self.step / (2 * np.pi)) ** 2
        spectrum = np.fft.rfft(masses / x.size) / binning
        power, cross = abs(spectrum) ** 2, (spectrum * self.spectrum.conj()).real
        whole = (abs(self.spectrum[1:]) ** 2).sum()

        def at(h: float) -> float:
            kept = slice(1, int(7 / h / self.frequencies[1]))
            kernel = np.exp(-0.5 * (h * self.frequencies[kept]) ** 2)
            return (kernel @ (kernel * power[kept] - 2 * cross[kept]) + whole) / self.reach

        return at


def mixture(components: list[tuple[float, float, float]]) -> Truth:
    weights, means, sds = np.array(components).T

    def draw(n: int, rng: np.random.Generator) -> np.ndarray:
        chosen = rng.choice(weights.size, n, p=weights)
        return rng.normal(means[chosen], sds[chosen])

    return Truth(lambda x: stats.norm.pdf(x[:, None], means, sds) @ weights, draw, 8, 2**14)


def other_shapes() -> dict[str, Truth]:
    skewed, lognormal = pz.SkewT(6, 0.4), stats.lognorm(1)
    shapes = {
        "t, df 3": (stats.t(3).pdf, lambda n, rng: rng.standard_t(3, n)),
        "t, df 5": (stats.t(5).pdf, lambda n, rng: rng.standard_t(5, n)),
        "Skewed t, df 6, γ 0.4": (skewed.pdf, skewed.sample),
        "Lognormal": (lognormal.pdf, lambda n, rng: rng.lognormal(size=n)),
    }
    return {name: Truth(*shape, 64, 2**15) for name, shape in shapes.items()}


def least(error: Callable[[float], float]) -> float:
    grid = np.geomspace(0.004, 2, 50)
    best = int(np.argmin([error(h) for h in grid]))
    return optimize.minimize_scalar(error, bounds=grid[[best - 1, best + 1]], method="bounded").fun


def ratios(truth: Truth, n: int, samples: int, seed: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's ratio, over the samples for which it has a solution, and how many have none."""
    rng = np.random.default_rng(seed)
    errors, best = np.full((samples, len(RULES)), np.nan), np.empty((samples, 1))
    for i in range(samples):
        x = truth.draw(n, rng)
        error = truth.error(x)
        best[i] = least(error)
        for j, rule in enumerate(RULES):
            try:
                errors[i, j] = error(pz.bandwidth(x, rule))
            except ValueError as refusal:
                if "no solution" not in str(refusal):
                    raise
    solved = ~np.isnan(errors)
    with np.errstate(invalid="ignore"):
        return np.nansum(errors, axis=0) / (best * solved).sum(axis=0), (~solved).sum(axis=0)


def main(samples: int = 50, seed: int = 1992) -> None:
    cases = [(name, n) for name in MIXTURES for n in SIZES]
    results = [
        ratios(mixture(MIXTURES[name]), n, samples, [seed, i]) for i, (name, n) in enumerate(cases)
    ]
    table, unsolved = np.array(results).transpose(1, 2, 0)
    print(f"{len(cases)} cases, {samples} samples each, seed {seed}")
    print_table(
        ["Rule", "Mean", "Worst", "Worst case", "No solution"],
        (
            [
                f"`{rule}`",
                f"{np.exp(np.nanmean(np.log(row))):.3f}",
                f"{np.nanmax(row):.2f}",
                "{}, n = {:,}".format(*cases[np.nanargmax(row)]),
                f"{missed.sum() / (samples * len(cases)):.1%}",
            ]
            for rule, row, missed in zip(RULES, table, unsolved, strict=True)
        ),
    )

    def against_sj(truth: Truth, n: int) -> str:
        ratio = dict(zip(RULES, ratios(truth, n, samples, [seed, n])[0], strict=True))
        return f"{ratio['auto'] / ratio['sj']:.2f}"

    print_table(
        ["Error of `auto` over that of `sj`", *(f"n = {n:,}" for n in SIZES)],
        ([name, *(against_sj(truth, n) for n in SIZES)] for name, truth in other_shapes().items()),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
