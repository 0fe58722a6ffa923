"""Draw the picture of docs/fit.md, and the README's."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import parzen as pz

DOCS = Path(__file__).parents[1]

# A title; each part's share and distribution; the range to show; whether the y axis is a log.
SHAPES = [
    ("Heavy tails", [(1, stats.t(3))], (-14, 14), True),
    (
        "A narrow peak on a wide one",
        [(0.8, stats.norm()), (0.2, stats.norm(1, 0.08))],
        (-3, 3),
        False,
    ),
    ("Skewed and positive", [(1, stats.lognorm(1))], (-0.3, 6), False),
    ("Sharp edges", [(1, stats.uniform(2, 3))], (1.5, 5.5), False),
]


def beside_the_kde(name, layout, size, bw, label, n=1000):
    rng = np.random.default_rng(1)
    figure, axes = plt.subplots(*layout, figsize=size, layout="constrained")
    for ax, (title, parts, xlim, log) in zip(axes.flat, SHAPES, strict=False):
        x = np.concatenate([law.rvs(round(share * n), random_state=rng) for share, law in parts])
        at = np.linspace(*xlim, 2000)
        ax.plot(at, pz.density(x, bw).pdf(at), color="C1", linewidth=1, label=label)
        ax.plot(at, pz.fit(x).pdf(at), color="C0", linewidth=2, label="fit(x)")
        true = sum(share * law.pdf(at) for share, law in parts)
        ax.plot(at, true, "k--", linewidth=1, label="True density")
        ax.set(title=title, xlim=xlim, yscale="log" if log else "linear")
        ax.set_ylim(1e-5 if log else 0, 1 if log else None)
        ax.spines[["top", "right"]].set_visible(False)
    axes.flat[1].legend(frameon=False, loc="upper left")
    figure.supylabel("Density", fontsize="medium")
    figure.savefig(DOCS / "img" / f"{name}.png", dpi=100)


if __name__ == "__main__":
    beside_the_kde("fit", (2, 2), (9, 5.5), None, "density(x)")
    beside_the_kde("fit_and_kde", (1, 3), (11, 3), "nrd0", "The usual KDE")
