"""How close joint estimates come to the truth. Run: python benchmarks/joint_accuracy.py

The error is the integrated absolute error, 2·E[max(1 − estimate/truth, 0)] over new draws, as the
mean of four samples. "Best" is Scott's kernel at the best scale, found by knowing the truth.
"""

import numpy as np
from scipy import stats
from timing import print_table

import parzen as pz


def mixture(*parts):
    """From (weight, mean, covariance) of each normal part, a way to draw and the density."""
    weights = np.array([part[0] for part in parts]) / sum(part[0] for part in parts)
    normals = [stats.multivariate_normal(*part[1:]) for part in parts]

    def draw(n, rng):
        counts = rng.multinomial(n, weights)
        return np.vstack([f.rvs(k, rng) for f, k in zip(normals, counts, strict=True) if k])

    return draw, lambda x: weights @ [f.pdf(x) for f in normals]


def independent(*laws):
    def draw(n, rng):
        return np.column_stack([law.rvs(n, random_state=rng) for law in laws])

    return draw, lambda x: np.prod([law.pdf(c) for law, c in zip(laws, x.T, strict=True)], 0)


def curved(along, curve, noise):
    draw, pdf = independent(along, stats.norm(0, noise))

    def bend(x, sign):
        return np.c_[x[:, 0], x[:, 1] + sign * curve(x[:, 0])]

    return lambda n, rng: bend(draw(n, rng), 1), lambda x: pdf(bend(x, -1))


def student(d, df):
    law = stats.multivariate_t(np.zeros(d), 0.5 + 0.5 * np.eye(d), df)
    return law.rvs, law.pdf


def groups(d, gap):
    return mixture((1, np.zeros(d), 1), (1, gap * np.eye(d)[0], 1), (1, np.full(d, gap / 2), 0.5))


def tilted(r):
    return [[1, r], [r, 1]]


SHAPES = {
    "normal": mixture((1, [0, 0], tilted(0.7))),
    "t(3)": student(2, 3),
    "skewed": independent(stats.gamma(2), stats.lognorm(0.6)),
    "lognormal": independent(stats.lognorm(1), stats.lognorm(1)),
    "uniform": independent(stats.uniform(), stats.uniform()),
    "two peaks": mixture((1, [0, 0], 1), (1, [5, 0], 1)),
    "two far peaks": mixture((1, [0, 0], 1), (1, [100, 100], 1)),
    "three peaks": groups(2, 7),
    "opposite tilts": mixture((1, [0, 0], tilted(0.9)), (1, [1, 0], tilted(-0.9))),
    "peak on a hill": mixture((2, [0, 0], 1), (1, [0, 0], 0.04)),
    "banana": curved(stats.norm(), np.square, 0.4),
    "thin wave": curved(stats.uniform(0, 9), np.sin, 0.05),
    "3 columns, normal": mixture((1, np.zeros(3), 1)),
    "3 columns, t(4)": student(3, 4),
    "3 columns, peaks": groups(3, 10),
    "5 columns, normal": mixture((1, np.zeros(5), 1)),
    "5 columns, t(4)": student(5, 4),
    "5 columns, peaks": groups(5, 10),
}


def row(name, n):
    (draw, pdf), errors, held = SHAPES[name], [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x, new = draw(n, rng), draw(2000, rng)
        fits = [pz.density(x), *(pz.density(x, "scott", adjust=0.7**k) for k in range(-1, 6))]
        truth = pdf(new)
        errors.append([2 * np.maximum(1 - fit.pdf(new) / truth, 0).mean() for fit in fits])
        if x.shape[1] == 2:
            held.append((fits[0].pdf(new)[:, None] >= fits[0].levels([0.5, 0.95])).mean(0))
    auto, *scaled = np.mean(errors, 0)
    shares = "{:.3f}, {:.3f}".format(*np.mean(held, 0)) if held else ""
    return [name, f"{n:,}", f"{auto:.3f}", auto / scaled[1], auto / min(scaled), shares]


if __name__ == "__main__":
    rows = [row(name, n) for name in SHAPES for n in (200, 3000)]
    for part in rows[:24], rows[24:]:
        rows.append(["Geometric mean", "", "", *stats.gmean([r[3:5] for r in part]), ""])
    header = ["Shape", "n", "Error of auto", "÷ scott", "÷ best", "Held by 50 and 95 % contours"]
    print_table(header, ([*r[:3], f"{r[3]:.2f}", f"{r[4]:.2f}", r[5]] for r in rows))
