"""Dask input against the same values in memory, on threads and on a real cluster."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import truth
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz

N = 200_000
RNG = np.random.default_rng(0)
T = RNG.standard_t(3, N)
SAMPLES = {
    "t(3)": T,
    "few": T[:500],
    "sorted Cauchy": np.sort(RNG.standard_cauchy(N)),
    "rounded": T.round(1),
    "mostly zeros": T * (RNG.random(N) < 0.4),
    "two scales": np.r_[1e-6 * T[:150_000], 1e6 * T[150_000:]],
    "outlier": np.r_[T, 1e300],
    "whole": (100 * T).astype(np.int32),
}


def in_parts(x, parts=10):
    return da.from_array(x, chunks=-(-len(x) // parts))


def assert_same_density(lazy, x, **options):
    kde = pz.density(lazy, **options)
    weights = options.get("weights")
    assert kde.bw == pytest.approx(pz.bandwidth(x, weights=weights), rel=1e-3)
    at = np.quantile(x, np.linspace(0.01, 0.99, 9))
    heights = truth.pdf(x, at, kde.bw, weights=weights)
    assert_allclose(kde.pdf(at), heights, rtol=0, atol=1e-6 * heights.max())
    return kde


@pytest.mark.parametrize("name", SAMPLES)
def test_densities_keep_the_promise_and_histograms_are_exact(name):
    x = SAMPLES[name]
    assert_same_density(in_parts(x), x)
    tame = name in ("t(3)", "few", "rounded", "whole")
    for options in [{}, {"bins": 50, "range": (-2, 2)}, *[{"bins": "fd"}, {"breaks": "fd"}] * tame]:
        found, exact = pz.histogram(in_parts(x), **options), pz.histogram(x, **options)
        assert_array_equal(found.edges, exact.edges)
        assert_array_equal(found.counts, exact.counts)
        assert (found.n, found.below, found.error) == (x.size, exact.below, 0)


@pytest.mark.parametrize("rule", ["sj", "ucv", "isj", "auto"])
def test_rules(rule):
    assert pz.bandwidth(in_parts(T), rule) == pytest.approx(pz.bandwidth(T, rule), rel=1e-3)


def test_a_bandwidth_finer_than_the_first_pass():
    at = np.linspace(-1, 1, 7)
    assert_allclose(pz.density(in_parts(T), 1e-4).pdf(at), truth.pdf(T, at, 1e-4), atol=1e-6)


def test_weights_and_counts():
    weights = RNG.exponential(size=N) * (np.arange(N) > N / 5)
    assert_same_density(in_parts(T), T, weights=weights)
    counts = RNG.integers(4, size=N)
    found = pz.histogram(in_parts(T), 20, counts=in_parts(counts, 3))
    assert_array_equal(found.counts, np.histogram(np.repeat(T, counts), 20)[0])
    with pytest.raises(ValueError, match="one value for each"):
        pz.density(in_parts(T), weights=weights[1:])


def test_weights_from_other_columns_of_a_parquet_folder(tmp_path):
    frame = pd.DataFrame(RNG.random((1200, 8)), columns=["price", "qty", *"abcdef"])
    dd.from_pandas(frame, npartitions=12).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path)
    for q, rows in (lazy, frame), (lazy[lazy.a > 0.5], frame[frame.a > 0.5]):
        found = pz.density(q.price, 0.05, weights=q.price * q.qty * q.b)
        heights = truth.pdf(rows.price.values, [0.3], 0.05, weights=rows.price * rows.qty * rows.b)
        assert found.pdf(0.3) == pytest.approx(heights[0], rel=1e-7)


def test_a_default_density_reads_once():
    reads = []
    lazy = in_parts(T, 4).map_blocks(lambda x: reads.append(x.size) or x, meta=T[:0])
    pz.density(lazy)
    assert sum(reads) == N


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (np.r_[T[:99], np.nan], {}, "partition 9.*NaN"),
        (np.full(20, np.nan), {"nan_policy": "omit"}, "All 20 values"),
        (T[:100], {"kernel": "biweight"}, "never gathers"),
        (T[:100].reshape(50, 2), {}, "Dask table"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(ValueError, match=message):
        pz.density(in_parts(x), **options)


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


# Dask's own warnings, about its shutdown and its ports.
on_a_cluster = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:::distributed")


@on_a_cluster
def test_a_series_with_empty_and_missing_partitions(client):
    parts = [T[:1000], [], [np.nan] * 5, T[1000:50_000], [], [None, 0.5]]
    frames = [pd.Series(part, dtype="Float64", name="Gain") for part in parts]
    series = dd.from_delayed([dask.delayed(frame) for frame in frames], meta=frames[1])
    x = np.r_[T[:50_000], 0.5]
    kde = assert_same_density(series, x, nan_policy="omit")
    bars = pz.histogram(series, 9, range=(-1, 1), nan_policy="omit")
    assert_array_equal(bars.counts, np.histogram(x, 9, (-1, 1))[0])
    assert (
        (kde.name, kde.n, kde.dropped) == (bars.name, bars.n, bars.dropped) == ("Gain", x.size, 6)
    )


@on_a_cluster
def test_a_worker_that_dies_midway_changes_nothing(client, tmp_path):
    marker, parent = tmp_path / "killed", os.getpid()

    def fatal_once(x, block_id=None):
        if block_id == (6,) and not marker.exists() and os.getpid() != parent:
            marker.touch()
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        return x

    kde = assert_same_density(in_parts(T).map_blocks(fatal_once, meta=T[:0]), T)
    assert marker.exists()
    assert kde.n == N
