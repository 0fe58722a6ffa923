"""The bins that nobody chose: for rounded values, for several samples, and for a log axis."""

import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen.histograms.histogram import shared_histograms
from parzen.sample import as_sample

RNG = np.random.default_rng(0)
SOURCES = {
    "array": lambda x: x,
    "sketch": lambda x: pz.Sketch().update(x),
    "Dask": lambda x: da.from_array(x, chunks=x.size // 3),
}


@pytest.mark.parametrize(
    ("first", "last", "step"),
    [
        (1, 6, 1),
        (0, 1, 1),
        (0, 23, 1),
        (1, 31, 1),
        (1, 100, 1),
        (0, 100, 0.01),
        (1, 365, 1),
        (-7, 52, 0.25),
        (1950, 2024, 1),
        (2, 10, 0.5),
        (0, 999, 10),
    ],
)
def test_equally_common_values_give_equal_bars(first, last, step):
    found = pz.histogram(np.arange(first, last + 1).repeat(10) * step)
    assert np.ptp(found.counts) == 0
    assert_allclose(found.edges[[0, -1]], [(first - 0.5) * step, (last + 0.5) * step])


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("step", "sd"), [(1, 1.5), (1, 40), (0.1, 1), (0.25, 3), (5, 12), (1 / 3, 2)]
)
def test_edges_lie_halfway_and_leave_no_false_gap(source, step, sd):
    x = np.round(RNG.normal(20, sd, 30_000) / step) * step
    found = pz.histogram(SOURCES[source](x))
    assert_allclose(found.edges / step % 1, 0.5, atol=1e-3)
    assert_allclose(np.diff(found.edges), np.diff(found.edges)[0])
    assert_array_equal(found.counts, np.histogram(x, found.edges)[0])
    assert found.counts[np.abs(found.edges[1:] - 20) < 2 * sd].all()
    assert (found.below, found.above) == (0, 0)


def test_a_few_unrounded_values_a_range_and_weights():
    x = RNG.poisson(4, 5000).astype(float)
    mixed = np.r_[x, RNG.uniform(-0.3, 9, 80)]
    assert_array_equal(pz.histogram(mixed).edges, np.arange(x.max() + 2) - 0.5)
    assert_array_equal(pz.histogram(x, weights=RNG.random(5000)).edges, pz.histogram(x).edges)
    assert_array_equal(pz.histogram(x, range=(2, 5)).counts, np.bincount(x.astype(int))[2:6])


@pytest.mark.parametrize("step", [1, 0.1])
@pytest.mark.parametrize(("first", "last"), [(1, 6), (2, 5), (0, 3)])
def test_a_range_that_ends_halfway_between_values_is_kept(first, last, step):
    x, edges = np.arange(9).repeat(10) * step, (np.arange(first, last + 2) - 0.5) * step
    span = edges[0], edges[-1]
    assert_allclose(pz.histogram(x, range=span).edges, edges)
    assert_allclose(pz.histogram2d(x, x, range=(span, None)).edges[0], edges)


def test_sturges_by_name_is_rs_on_whole_numbers():
    die = np.arange(1, 7).repeat(10)
    assert pz.histogram(die, breaks="sturges").counts.tolist() == [20, 10, 10, 10, 10]


@pytest.mark.parametrize("options", [{}, {"bins": 12}, {"breaks": "fd"}, {"bins": [0, 1, 5]}])
def test_samples_share_their_bins(options):
    groups = [RNG.lognormal(size=500), RNG.lognormal(2, size=70_000), np.array([3.001])]
    found = shared_histograms([*map(as_sample, groups)], **options)
    for each in found, [bars._log_binned() for bars in found]:
        for x, bars in zip(groups, each, strict=True):
            assert_array_equal(bars.edges, each[0].edges)
            assert_array_equal(bars.counts, np.histogram(x, bars.edges)[0])


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("n", [900, 200_000])
def test_log_bins_have_true_counts(source, n):
    x = np.r_[0, 0, RNG.lognormal(0, 2, n)]
    given = x.copy()
    found = pz.histogram(SOURCES[source](given), bins=30)
    if source != "Dask":
        given[:] = 1
    logs = found._log_binned()
    assert_allclose(np.diff(np.log(logs.edges)), np.log(logs.edges[-1] / logs.edges[0]) / 30, 0.01)
    assert_allclose(logs.counts, np.histogram(x, logs.edges)[0], rtol=0, atol=logs.error)
    assert (logs.n, logs.above) == (x.size, 0)
    assert logs.below == pytest.approx((x < logs.edges[0]).sum(), abs=logs.error)
    assert logs.below == 2 if source == "array" else logs.below < 2 + n / 1000
    assert len(pickle.dumps(found)) < 3000


@pytest.mark.parametrize("n", [5000, 100_000])
def test_log_bins_of_whole_numbers_have_no_false_gap(n):
    x, weights = RNG.geometric(0.02, n), RNG.random(n)
    logs = pz.histogram(x, bins=50, weights=weights)._log_binned()
    assert logs.counts[:-3].all()
    assert_allclose(logs.counts, np.histogram(x, logs.edges, weights=weights)[0])


def test_a_log_axis_keeps_given_edges_and_refuses_negative_values():
    logs = pz.histogram([0.5, 2, 3, 50], bins=[0, 1, 10, 100])._log_binned()
    assert (logs.edges.tolist(), logs.counts.tolist(), logs.below) == ([1, 10, 100], [2, 1], 1)
    with pytest.raises(ValueError, match="positive values"):
        pz.histogram(RNG.normal(size=99))._log_binned()


def test_the_upper_shortfall_ignores_what_lies_below_the_bins():
    found = pz.histogram([-9, 0.5, 1.5, 1.6], bins=[0, 1, 2])
    assert found.expected_shortfall(0.75, "upper") == pytest.approx(1.75)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("decimals", [0, 1])
def test_a_long_tail_does_not_leave_most_rounded_values_in_one_bar(source, decimals):
    x = np.r_[RNG.normal(50, 8, 5000).round(decimals), 2000]
    found = pz.histogram(SOURCES[source](x))
    assert found.counts.max() < 0.3 * found.counts.sum() == 0.3 * x.size


@pytest.mark.parametrize("n", [20, 1000, 100_000])
def test_continuous_values_keep_rs_bins(n):
    for x in RNG.normal(size=n), RNG.lognormal(0, 2, n), np.r_[RNG.standard_t(5, n), 1e6]:
        assert_array_equal(pz.histogram(x).edges, pz.histogram(x, breaks="sturges").edges)


@pytest.mark.parametrize("seed", range(60))
def test_default_bins_hold_every_value(seed):
    rng = np.random.default_rng(seed)
    step, n = rng.choice([1, 0.1, 0.25, 7, 1e-4, 1e6]), rng.choice([2, 3, 9, 80, 5000])
    whole = np.r_[0, 1, rng.standard_t(rng.choice([0.7, 9]), n) * 10 ** rng.uniform(0, 4)].round()
    x = ((whole + rng.choice([0, 0.5, 1e5])) * step).astype(rng.choice(["f4", "f8"]))
    counts = rng.integers(1, 10**6, x.size) if seed % 4 == 0 else None
    found = pz.histogram(x, counts=counts)
    assert (found.below, found.above) == (0, 0)
    assert found.counts.size < 1100
