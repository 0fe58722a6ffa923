"""Default plots against seaborn's: from the data to the Axes, and on to a PNG in memory."""

import io
import time
import timeit

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from timing import ms, print_table

import parzen as pz

JOBS = {
    "Density": (
        lambda frame, ax: pz.density(frame["x"]).plot(ax),
        lambda frame, ax: sns.kdeplot(frame, x="x", ax=ax),
    ),
    "Histogram": (
        lambda frame, ax: pz.histogram(frame["x"]).plot(ax),
        lambda frame, ax: sns.histplot(frame, x="x", ax=ax),
    ),
    "Five groups": (
        lambda frame, ax: pz.densities(frame, "x", by="group").plot(ax),
        lambda frame, ax: sns.kdeplot(frame, x="x", hue="group", common_norm=False, ax=ax),
    ),
    "Five violins": (
        lambda frame, ax: pz.densities(frame, "x", by="group").plot(ax, kind="violin"),
        lambda frame, ax: sns.violinplot(frame, x="x", y="group", ax=ax),
    ),
    "Contours": (
        lambda frame, ax: pz.density(frame[["x", "y"]]).plot(ax, marginals=False),
        lambda frame, ax: sns.kdeplot(frame, x="x", y="y", fill=True, ax=ax),
    ),
}


def seconds(job, frame):
    """The CPU time to draw on a ready Axes, and the time from no figure to a PNG."""
    axes = [Figure().gca() for _ in range(3)]

    def whole():
        job(frame, ax := Figure().gca())
        ax.figure.savefig(io.BytesIO(), format="png")

    calls = (lambda: job(frame, axes.pop())), whole
    return [min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3)) for call in calls]


def rows():
    rng = np.random.default_rng(0)
    for n in (1000, 100_000):
        x, y = rng.normal(size=(2, n))
        frame = pd.DataFrame({"x": x, "y": x + y, "group": rng.choice(list("abcde"), n)})
        for name, jobs in JOBS.items():
            if name != "Contours" or n <= 1000:  # seaborn would take minutes.
                ours, theirs = (seconds(job, frame) for job in jobs)
                pairs = zip(ours, theirs, strict=True)
                yield [name, f"{n:,}", *(f"{ms(a)} / {ms(b)} ({b / a:.1f}×)" for a, b in pairs)]


if __name__ == "__main__":
    print_table(["Plot", "n", "Draw: parzen / seaborn, ms", "With the PNG"], rows())
