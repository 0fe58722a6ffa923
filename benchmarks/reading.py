"""Reading files, against pandas. Each read runs in a fresh process, for its peak memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import ms, print_table, run_process

ROWS = 10_000_000
SP500 = Path(__file__).parents[1] / "src/parzen/datasets/sp500.csv"
PROBE = """
import time
{setup}
best = 1e9
for _ in range({repeats}):
    x = None
    start = time.perf_counter(); x = {call}; best = min(best, time.perf_counter() - start)
peak = next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]
print(best, peak, x.sum())
"""


def probe(setup: str, call: str, repeats: int = 2) -> list[float]:
    """Give the seconds, the peak memory in kB (Linux only) and the sum of the values."""
    code = PROBE.format(setup=setup, call=call, repeats=repeats)
    return [float(word) for word in subprocess.check_output([sys.executable, "-c", code]).split()]


def large_files(folder: Path):
    close = np.round(100 * np.exp(np.cumsum(np.random.default_rng(1).normal(0, 1e-4, ROWS))), 4)
    dates = np.datetime64("2020-01-01", "ms") + np.arange(ROWS) * np.timedelta64(1, "s")
    frame = pl.DataFrame({"Date": dates, "Close": close})
    frame.write_csv(folder / "dated.csv", datetime_format="%F %T")
    frame.select("Close").write_csv(folder / "single.csv")
    frame.write_parquet(folder / "dated.parquet")
    for job, name, peer in [
        ("CSV, date and close", "dated.csv", "read_csv({}, parse_dates=['Date'])"),
        ("the same; pandas leaves dates as text", "dated.csv", "read_csv({})"),
        ("CSV, one column", "single.csv", "read_csv({})"),
        ("Parquet, date and close", "dated.parquet", "read_parquet({})"),
    ]:
        path = repr(str(folder / name))
        ours = probe("from parzen import read", f"read({path}).values")
        theirs = probe("import pandas", f"pandas.{peer.format(path)}['Close']")
        times = ms(ours[0]), ms(theirs[0]), f"{theirs[0] / ours[0]:.1f}×"
        memory = (f"{kilobytes / 1e3:.0f}" for kilobytes in (ours[1], theirs[1]))
        yield job, *times, *memory, f"{abs(ours[2] / theirs[2] - 1):.0e}"


if __name__ == "__main__":
    ours = run_process(sys.executable, "-c", f"import parzen; parzen.read({str(SP500)!r})")[0]
    script = f"import pandas; pandas.read_csv({str(SP500)!r}, parse_dates=['Date'])"
    theirs = run_process(sys.executable, "-c", script)[0]
    print_table(
        ["2,611 rows", "parzen (ms)", "pandas (ms)", "Speed-up"],
        [["A whole process, imports included", ms(ours), ms(theirs), f"{theirs / ours:.1f}×"]],
    )
    with tempfile.TemporaryDirectory() as name:
        header = ["parzen (ms)", "pandas (ms)", "Speed-up", "parzen (MB)", "pandas (MB)"]
        print_table([f"{ROWS:,} rows", *header, "Difference in sum"], large_files(Path(name)))
