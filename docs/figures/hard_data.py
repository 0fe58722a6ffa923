"""Draw the pictures of docs/hard-data.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import parzen as pz

DOCS = Path(__file__).parents[1]


def before_and_after(name, law, size, xlim, log=False, **option):
    x = law.rvs(size, random_state=4)
    figure, axes = plt.subplots(1, 2, figsize=(9, 3), layout="constrained", sharey=True)
    ((key, value),) = option.items()
    for ax, title, options in zip(
        axes, ['bw="nrd0"', f"{key}={value!r}"], [{"bw": "nrd0"}, option], strict=True
    ):
        pz.density(x, **options).plot(ax, xlim=xlim, log=log, label="KDE")
        points = np.linspace(*xlim, 2000)
        ax.plot(points, law.pdf(points), "k--", linewidth=1, label="True density")
        ax.legend(frameon=False, loc="upper right")
        ax.set_title(title)
        ax.set_ylim((1e-6, 1) if log else (0, 1.15 * law.pdf(points).max()))
    figure.savefig(DOCS / "img" / f"{name}.png", dpi=100)


def uncertainty():
    kde = pz.density(np.loadtxt(DOCS.parent / "tests" / "fixtures" / "old_faithful.txt"), "sj")
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3), layout="constrained", sharey=True)
    kde.plot(left, band=True)
    kde.plot(right, hdr=0.9, modes=True)
    for ax in left, right:
        ax.set(xlabel="Old Faithful's eruptions, minutes", ylim=(0, 0.95))
    figure.savefig(DOCS / "img" / "band_and_region.png", dpi=100)


if __name__ == "__main__":
    before_and_after("bounds", stats.expon(), 2000, (-0.7, 4), bounds=(0, None))
    before_and_after("transform", stats.lognorm(2), 10_000, (-1, 4), transform="log")
    before_and_after("adaptive", stats.t(3), 2000, (-20, 20), log=True, adaptive=True)
    uncertainty()
