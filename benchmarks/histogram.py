"""Histograms beside NumPy and fast-histogram. Run: python benchmarks/histogram.py"""

import numpy as np
from fast_histogram import histogram1d
from timing import best_time, ms, print_table

import parzen as pz

SIZES = (50, 1_000, 10_000, 100_000, 1_000_000, 10_000_000)
SPAN = (-8.0, 8.0)
UNEVEN = np.sinh(np.linspace(-3, 3, 65))


def row(name, x, **options):
    """One call with the same options in each library; `wrong` counts bins that differ."""
    counts = pz.histogram(x, **options).counts
    wrong = np.count_nonzero(counts != np.histogram(x, **options)[0])
    ours = best_time(lambda: pz.histogram(x, **options), 0.1)
    numpy = best_time(lambda: np.histogram(x, **options), 0.1)
    cells = [name, f"{x.size:,}", ms(ours), wrong, ms(numpy), f"{numpy / ours:.1f}"]
    if "range" not in options:
        return [*cells, "", ""]
    fast = best_time(lambda: histogram1d(x, **options), 0.1)
    return [*cells, ms(fast), f"{fast / ours:.1f}"]


def rows():
    draws = np.random.default_rng(1).standard_t(5, SIZES[-1])
    for x in (draws[:size] for size in SIZES):
        yield row("64 bins", x, bins=64)
        yield row("64 bins, range given", x, bins=64, range=SPAN)
        yield row("64 uneven bins", x, bins=UNEVEN)
        yield row('bins="fd"', x, bins="fd")
    x = draws[:2_000_000]
    yield row("sorted, range given", np.sort(x), bins=64, range=SPAN)
    yield row("tied on edges, range given", x.round(), bins=64, range=SPAN)
    yield row("100,000 bins, range given", x, bins=100_000, range=SPAN)


if __name__ == "__main__":
    header = ["Call", "n", "parzen, ms", "Wrong", "NumPy, ms", "×", "fast-histogram, ms", "×"]
    print_table(header, rows())
