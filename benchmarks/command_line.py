"""Whole processes, from start to exit, beside scripts that do the same job."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_table, run_process

import parzen as pz

PARZEN, PYTHON = [Path(sys.executable).with_name("parzen")], [sys.executable, "-c"]
RETURNS = """import sys, numpy as np, pandas as pd
prices = pd.read_csv(sys.argv[1], parse_dates=[0], index_col=0).sort_index().iloc[:, 0]
x = np.diff(np.log(prices.to_numpy()))
"""
VALUES = "import sys, pandas as pd\nx = pd.read_{}(sys.argv[1]).iloc[:, 0].to_numpy()\n"
DRAWS = "import numpy as np\nx = np.random.default_rng(0).normal(size=2610)\n"
SCIPY = "from scipy.stats import gaussian_kde\ngaussian_kde(x)(np.linspace(x.min(), x.max(), 512))"
KDEPY = "from KDEpy import FFTKDE\nFFTKDE(bw='silverman').fit(x).evaluate(512)"
OURS = "import parzen as pz\npz.density(x).curve()"
FITS = "from scipy import stats\nstats.norm.fit(x), stats.t.fit(x)\n"


def write_files(folder):
    rng, n = np.random.default_rng(0), 10_000_000
    shutil.copy(Path(pz.datasets.__file__).with_name("sp500.csv"), folder / "small.csv")
    values = pd.DataFrame({"value": rng.standard_t(5, n).round(6)})
    values.to_csv(folder / "values.csv", index=False)
    values.to_parquet(folder / "values.parquet")
    times = pd.date_range("2020", periods=n, freq="s", name="time")
    prices = 100 * np.exp(np.cumsum(1e-4 * values["value"].to_numpy()))
    pd.Series(prices.round(4), times, name="price").to_csv(folder / "prices.csv")


def jobs(folder):
    small, log = folder / "small.csv", ["--returns", "log"]
    yield "Import to first curve", [*PYTHON, DRAWS + OURS], "SciPy", [*PYTHON, DRAWS + SCIPY]
    yield "`--help`", [*PARZEN, "--help"], "imports", [*PYTHON, "import numpy, scipy.special"]
    density = [*PARZEN, "density", small, *log]
    yield "`density`, 2,611 prices", density, "pandas, SciPy", [*PYTHON, RETURNS + SCIPY, small]
    script = [*PYTHON, RETURNS + FITS + SCIPY, small]
    yield "`compare`, the same", [*PARZEN, "compare", small, *log], "pandas, SciPy", script
    report = [*PARZEN, "report", small, *log, "-o", folder / "report.html"]
    yield "`report`, the same", report, "`parzen density`", density
    for job, name, flags, reader in [
        ("1e7 prices in CSV", "prices.csv", log, RETURNS),
        ("1e7 values in CSV", "values.csv", [], VALUES.format("csv")),
        ("1e7 values in Parquet", "values.parquet", [], VALUES.format("parquet")),
    ]:
        ours, theirs = [*PARZEN, "density", folder / name, *flags], [reader + KDEPY, folder / name]
        yield f"`density`, {job}", ours, "pandas, KDEpy", PYTHON + theirs


def row(job, ours, peer, theirs):
    (seconds, peak), (their_seconds, their_peak) = run_process(*ours), run_process(*theirs)
    sizes = f"{seconds:.2f} s, {peak:.0f} MB", f"{peer}: {their_seconds:.2f} s, {their_peak:.0f} MB"
    return job, *sizes, f"{their_seconds / seconds:.1f}×"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name))
        print_table(["Job", "parzen", "Beside", "Ratio"], (row(*job) for job in jobs(folder)))
        for job, ours, _, _ in list(jobs(folder))[0:5:2]:
            cold = run_process(*ours, runs=1, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))[0]
            print(f"{job}, with nothing compiled: {cold:.1f} s")
