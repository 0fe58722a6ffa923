"""Sketches, a streamed file and Dask, at sizes that need not fit in memory."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import best_time, ms, print_table, run_process

import parzen as pz

CHUNK = 1_000_000
SHAPES = {
    "t(5)": lambda rng, n: rng.standard_t(5, n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
}


def fill(shape, n, resolution, path):
    """Sketch fresh draws, and save the sketch beside the seconds that it took without them."""
    rng, sketch, spent = np.random.default_rng(0), pz.Sketch(float(resolution) or None), 0.0
    for _ in range(int(n) // CHUNK):
        chunk, start = SHAPES[shape](rng, CHUNK), time.perf_counter()
        sketch.update(chunk)
        spent += time.perf_counter() - start
    start = time.perf_counter()
    pz.density(sketch).grid()
    Path(f"{path}.time").write_text(str(spent + time.perf_counter() - start))
    sketch.save(path)


def sketch_row(folder, shape, n, resolution):
    path = folder / "sketch"
    _, peak = run_process(sys.executable, __file__, shape, n, resolution, path, runs=1)
    sketch, each = pz.Sketch.load(path), float(Path(f"{path}.time").read_text()) / n
    return (
        f"{n:.0e} {shape}".replace("e+0", "e"),
        resolution or "none",
        f"{each * 1e9:.1f} ns",
        f"{peak:.0f} MB",
        f"{path.stat().st_size / 1e6:.2f} MB",
        *(f"{ms(best_time(job))} ms" for job in sketch_jobs(sketch, path)),
    )


def sketch_jobs(sketch, path):
    return lambda: pz.Sketch.load(path), lambda: sketch + sketch


def parquet_file(folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    rng, path = np.random.default_rng(2), folder / "values.parquet"
    with pq.ParquetWriter(path, pa.schema({"value": pa.float64()})) as writer:
        for _ in range(100):
            writer.write_table(pa.table({"value": rng.standard_t(5, CHUNK)}))
    seconds, peak = run_process(Path(sys.executable).with_name("parzen"), "density", path, runs=2)
    print(f"\n`parzen density` on 1e8 rows of Parquet: {seconds:.1f} s, {peak:.0f} MB")


def dask_times(workers):
    import dask
    import dask.array as da
    from distributed import Client, wait

    # Dask's default has its workers return freed memory at once, which makes NumPy's
    # histogram up to five times slower from one run to the next.
    dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None})
    with Client(n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"):
        x = da.random.default_rng(3).standard_t(5, size=200_000_000, chunks=5_000_000).persist()
        wait(x)
        return (
            best_time(lambda: pz.density(x).grid()),
            best_time(lambda: pz.histogram(x, bins=512, range=(-10, 10))),
            best_time(lambda: da.histogram(x, bins=512, range=(-10, 10))[0].compute()),
        )


if __name__ == "__main__" and len(sys.argv) > 1:
    fill(*sys.argv[1:])
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        cases = ("t(5)", 10**9, 0), ("Cauchy", 10**9, 0), ("t(5)", 10**9, 0.001)
        header = ["Values", "`resolution`", "A value", "Peak", "File", "Load", "Merge"]
        print_table(header, (sketch_row(Path(name), *case) for case in cases))
        parquet_file(Path(name))
    print_table(
        ["Workers, on 2e8 values", "`density`", "`histogram`", "`dask.array.histogram`"],
        ((count, *(f"{seconds:.2f} s" for seconds in dask_times(count))) for count in (1, 2)),
    )
