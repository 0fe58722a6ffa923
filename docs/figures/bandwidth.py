"""Draw the pictures of docs/bandwidth.md."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import parzen as pz

IMAGES = Path(__file__).parents[1] / "img"


def claw() -> np.ndarray:
    rng = np.random.default_rng(1)
    return np.r_[rng.normal(size=500), rng.normal(rng.integers(-2, 3, 500) / 2, 0.1)]


def rules() -> Figure:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    pz.plot_bandwidths(claw(), ["auto", "nrd0", "sj"], ax=figure.gca(), xlim=(-3, 3))
    return figure


def cross_validation() -> Figure:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    pz.plot_cross_validation(claw(), ax=figure.gca())
    return figure


if __name__ == "__main__":
    rules().savefig(IMAGES / "bandwidth_rules.png", dpi=110)
    cross_validation().savefig(IMAGES / "bandwidth_cross_validation.png", dpi=110)
