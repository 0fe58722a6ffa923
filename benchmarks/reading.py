"""Reading files and taking returns, against pandas and Polars."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from timing import best_time, ms, print_table, run_process

import parzen as pz

SP500 = Path(pz.datasets.__file__).with_name("sp500.csv")
HEADER = ["Rows", "parzen (ms)", "pandas (ms)", "Polars (ms)", "Difference in sum"]
# Each file's writer, and the readers of pandas and Polars.
FILES = {
    "CSV, date and close": (
        lambda frame, path: frame.write_csv(path, datetime_format="%F %T"),
        lambda path: pd.read_csv(path, parse_dates=["Date"]),
        lambda path: pl.read_csv(path, schema_overrides={"Date": pl.Datetime("us")}),
    ),
    "CSV, one column": (
        lambda frame, path: frame.select("Close").write_csv(path),
        pd.read_csv,
        pl.read_csv,
    ),
    "Parquet, date and close": (pl.DataFrame.write_parquet, pd.read_parquet, pl.read_parquet),
    "JSON Lines, date and close": (
        pl.DataFrame.write_ndjson,
        lambda path: pd.read_json(path, lines=True),
        lambda path: pl.read_ndjson(path).with_columns(pl.col("Date").str.to_datetime()),
    ),
}


def prices(rows: int) -> pl.DataFrame:
    close = np.round(100 * np.exp(np.cumsum(np.random.default_rng(1).normal(0, 1e-4, rows))), 4)
    dates = np.datetime64("2020-01-01", "ms") + np.arange(rows) * np.timedelta64(1, "s")
    return pl.DataFrame({"Date": dates, "Close": close})


def row(job, rows, ours, with_pandas, with_polars):
    times = (ms(best_time(call)) for call in (ours, with_pandas, with_polars))
    return job, f"{rows:,}", *times, f"{abs(np.sum(ours()) / with_pandas().sum() - 1):.0e}"


def reading(job, frame, path):
    write, by_pandas, by_polars = FILES[job]
    frame = frame.head(1_000_000) if "JSON" in job else frame  # pandas needs gigabytes for more.
    write(frame, path)
    calls = lambda: pz.read(path).values, lambda: by_pandas(path).Close, lambda: by_polars(path)
    return row(job, len(frame), *calls)


def returns(frame):
    series = frame.to_pandas().set_index("Date").Close
    return row(
        "`log_returns` of a dated series",
        len(frame),
        lambda: pz.log_returns(series).values,
        lambda: np.log(series.sort_index()).diff().dropna(),
        lambda: frame.sort("Date").with_columns(pl.col("Close").log().diff())[1:],
    )


if __name__ == "__main__":
    scripts = {
        "parzen": f"import parzen; parzen.read({str(SP500)!r})",
        "pandas": f"import pandas; pandas.read_csv({str(SP500)!r}, parse_dates=['Date'])",
        "Polars": f"import polars; polars.read_csv({str(SP500)!r}, try_parse_dates=True)",
    }
    times = [ms(run_process(sys.executable, "-c", script)[0]) for script in scripts.values()]
    print_table(
        ["2,611 rows", *(f"{name} (ms)" for name in scripts)], [["A whole process", *times]]
    )
    with tempfile.TemporaryDirectory() as folder:
        for frame in map(prices, map(int, sys.argv[1:] or [2_500, 10_000_000])):
            rows = (reading(job, frame, Path(folder, "prices")) for job in FILES)
            print_table(["Job", *HEADER], [*rows, returns(frame)])
