"""Draw time against error for docs/performance.md, giving each peer ever more bins."""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from kde import measure, with_arviz, with_kdepy, with_kdexpress, with_parzen, with_statsmodels

GRIDS = [2**9, 2**11, 2**13, 2**15, 2**17]

if __name__ == "__main__":
    x = np.random.default_rng(0).standard_t(3, 1_000_000)
    ordered = np.sort(x)
    figure, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
    for name, tool in (
        ("KDExpress", with_kdexpress),
        ("KDEpy", with_kdepy),
        ("statsmodels", with_statsmodels),
        ("ArviZ", with_arviz),
    ):
        seconds, errors = np.transpose([measure(partial(tool, size=n), x, ordered) for n in GRIDS])
        ax.plot(1e3 * seconds, errors, "o-", markersize=4, label=name)
    seconds, error = measure(with_parzen, x, ordered)
    ax.plot(1e3 * seconds, error, "k*", markersize=12, label="parzen")
    ax.axhline(1e-6, color="grey", linestyle=":", label="parzen's promise")
    ax.set(
        xlim=(0, None), yscale="log", xlabel="Milliseconds", ylabel="Error, as a share of the peak"
    )
    ax.set_title("A million t(3) values; peers with 512 to 131,072 bins")
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower center", ncols=3)
    figure.savefig(Path(__file__).parents[1] / "docs" / "img" / "time_and_error.png", dpi=100)
