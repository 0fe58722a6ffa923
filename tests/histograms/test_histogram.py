"""Histograms against R's stored answers, against NumPy itself, and against the definitions."""

import json
import math
import pickle

import numpy as np
import pytest
import truth
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz

DATA = truth.DATA
R = np.array([-0.031, -0.012, -0.004, 0.0, 0.002, 0.005, 0.009, 0.021])
NUMPY_RULES = ["auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"]


def assert_like_numpy(x, **options):
    counts, edges = np.histogram(x, **options)
    found = pz.histogram(x, **options)
    assert_array_equal(found.edges, edges, err_msg=str(options))
    assert_array_equal(found.counts, counts, err_msg=str(options))
    assert found.below + counts.sum() + found.above == found.n == len(x)


def test_the_rules_are_the_newer_ones_with_any_numpy():
    assert pz.histogram(np.arange(1000) % 4, bins="sqrt").edges.tolist() == [0, 1, 2, 3]
    x = np.r_[np.linspace(0, 1, 399), 1e6]
    assert pz.histogram(x, bins="auto").counts.size == 2 * math.isqrt(400)


def test_edges_and_counts_equal_rs():
    stored = json.loads((DATA / "histograms.json").read_text())
    for case in stored["cases"]:
        closed = "right" if case["right"] else "left"
        found = pz.histogram(
            stored["samples"][case["sample"]], breaks=case["breaks"], closed=closed
        )
        assert found.counts.tolist() == case["counts"], case
        assert found.edges.tolist() == case["edges"], case


@pytest.mark.parametrize("name", ["sp500", "skewed_t"])
def test_the_bundled_samples_equal_rs(name):
    x = pz.log_returns(pz.datasets.sp500()) if name == "sp500" else pz.datasets.skewed_t()
    reference = json.loads((DATA / "reference.json").read_text())
    (stored,) = (value for key, value in reference.items() if key.startswith(name))
    for breaks, expected in stored["histogram"].items():
        found = pz.histogram(x, breaks="sturges" if breaks == "default" else int(breaks))
        assert found.counts.tolist() == expected["counts"]
        assert_allclose(found.edges, expected["edges"], rtol=1e-14)
    assert pz.histogram(x).counts.tolist() == stored["histogram"]["default"]["counts"]


@pytest.mark.filterwarnings("ignore:The number of bins estimated")  # NumPy's, about "stone".
@pytest.mark.parametrize("seed", range(12))
def test_edges_and_counts_equal_numpys(seed):
    rng = np.random.default_rng(seed)
    n = [2, 3, 8, 64, 100, 125, 256, 1000, 1024, 2500, 13_000, 20_000][seed]
    t = rng.standard_t(4, n)
    samples = [t, t.round(1), t * 1e-100, 1e9 + t, (t * 3).astype(np.int32), rng.lognormal(size=n)]
    for x in [*samples, t.astype(np.float32), t.round(1).astype(np.float32)]:
        inner = tuple(np.quantile(x.astype(float), [0.1, 0.8]).tolist())
        for bins in [1, 7, 10, 1000, *NUMPY_RULES]:
            changed = bins == "auto" or (bins in NUMPY_RULES and x.dtype.kind == "i")
            if changed and np.lib.NumpyVersion(np.__version__) < "2.3.0":
                continue  # parzen has the newer rules with any NumPy, as a test above shows.
            if x.min() < x.max() and (bins != "stone" or n == 100):
                assert_like_numpy(x, bins=bins)
                assert_like_numpy(x, bins=bins, range=inner)
        assert_like_numpy(x, bins=np.unique(np.r_[rng.choice(x, 20), x.max() + 1]))


@pytest.mark.parametrize("count", [1, 3, 100, 5000, 300_000])
@pytest.mark.parametrize("ends", [(-1, 1), (0.1, 0.7), (1e9, 1e9 + 1), (-1e300, 1e299)])
def test_values_on_and_beside_each_edge(count, ends):
    edges = np.linspace(*ends, count + 1)
    x = np.concatenate([edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)])
    assert_like_numpy(x, bins=count, range=ends)
    mirrored = pz.histogram(-x, bins=-edges[::-1], closed="right")
    assert_array_equal(mirrored.counts[::-1], np.histogram(x, edges)[0])
    assert (mirrored.below, mirrored.above) == (1, 1)


def test_very_uneven_edges():
    edges = np.r_[-1e300, -1, 0, np.geomspace(1e-200, 1e200, 300)]
    assert_like_numpy(np.r_[edges, edges * 1.5, np.nextafter(edges, -np.inf)], bins=edges)


def test_threads_change_nothing():
    rng = np.random.default_rng(0)
    x, w = rng.standard_t(3, 1_200_000), rng.random(1_200_000)
    assert_like_numpy(x[::2], bins=50, range=(-3, 3))
    one, four = (pz.histogram(x, 50, range=(-3, 3), weights=w, workers=k) for k in (1, 4))
    assert_array_equal(one.counts, four.counts)
    assert_allclose(one.counts, np.histogram(x, 50, (-3, 3), weights=w)[0], rtol=1e-11)
    x[-1] = np.nan
    with pytest.raises(ValueError, match=r"missing.*position 1199999"):
        pz.histogram(x, 50, range=(-3, 3))


@pytest.mark.parametrize("convention", ["bins", "breaks"])
def test_an_iqr_of_rounding_noise_gives_a_handful_of_bins(convention):
    x = [-0.02, 0, 0, 0, 1e-16, 1e-16, 1e-16, 0.03]
    assert 2 <= pz.histogram(x, **{convention: "fd"}).counts.size <= 15


def test_zooming_keeps_the_bars_height():
    zoomed = pz.histogram(R, bins=2, range=(-0.01, 0.01))
    assert_allclose(zoomed.density, [12.5, 50])
    assert (zoomed.below, zoomed.above, zoomed.n) == (2, 1, 8)
    assert_allclose(zoomed.cdf([-np.inf, -0.01, 0, 0.01, np.inf]), [0, 2 / 8, 3 / 8, 7 / 8, 1])
    assert_allclose(zoomed.sf([-0.01, 0.01]), [6 / 8, 1 / 8])
    assert_allclose(zoomed.ppf([2 / 8, 0.5, 7 / 8]), [-0.01, 0.0025, 0.01])
    assert "below" in zoomed._repr_html_()


def test_methods_that_need_the_values_outside_refuse():
    zoomed = pz.histogram(R, bins=2, range=(-0.01, 0.01))
    calls = [("mean",), ("var",), ("support",), ("sample", 1), ("ppf", 0.1), ("ppf", 0.9)]
    calls += [("cdf", -0.02), ("sf", 0.02), ("pdf", 0.02), ("expected_shortfall", 0.5)]
    for name, *arguments in calls:
        with pytest.raises(ValueError, match="outside this histogram's range"):
            getattr(zoomed, name)(*arguments)
    with pytest.raises(ValueError, match="outside this histogram's range"):
        pz.histogram(R, "fd", range=(1, 2)).ppf(0.5)
    lower_part = pz.histogram(R, bins=[-0.04, -0.02, 0])
    assert lower_part.expected_shortfall(7 / 8) == pytest.approx(0.03)
    assert lower_part.cdf(-1) == 0


def test_the_distribution_is_even_within_each_bin():
    found = pz.histogram([0.5, 2.5, 3, 3.5], bins=[-1, 0, 1, 2, 4, 5])
    assert found.support() == (0, 4)
    assert found.pdf([0, 1, 2, 4]).tolist() == [0.25, 0, 0.375, 0]
    assert found.ppf([0.125, 0.25, 0.625]).tolist() == [0.5, 1, 3]
    assert found.mean() == 2.375
    assert found.var() == pytest.approx(0.25 / 3 + 0.75 * 28 / 3 - 2.375**2)
    assert pz.histogram([0.5, 1.5, 1.6], breaks=[0, 1, 2]).pdf(1) == pytest.approx(1 / 3)


def test_bars_show_the_density_or_the_counts():
    found = pz.histogram(R, bins=[-0.04, -0.02, 0, 0.02, 0.04])
    as_density, as_counts = Figure().subplots(2)
    assert_allclose(found.plot(as_density).patches[0].get_data().values, [6.25, 12.5, 25, 6.25])
    assert found.plot(as_counts, counts=True).patches[0].get_data().values.tolist() == [1, 2, 4, 1]
    assert (as_density.get_ylabel(), as_counts.get_ylabel()) == ("Density", "Count")


def test_counts_are_sums_of_the_callers_weights():
    found = pz.histogram([-0.01, 0.01], bins=[-0.02, 0, 0.03], weights=[1, 1e-19])
    assert found.counts.tolist() == [1, 1e-19]
    assert found.sf(0) == 1e-19
    for unit in (1e-200, 0.5, 1e200):
        for weights in (np.full(8, unit), unit * np.arange(1, 9)):
            found = pz.histogram(R, 3, range=(-0.02, 0.03), weights=weights)
            assert_allclose(found.counts, np.histogram(R, 3, (-0.02, 0.03), weights=weights)[0])
            assert (found.below, found.n) == (pytest.approx(unit, rel=1e-15, abs=0), 8)


@pytest.mark.parametrize(
    "options",
    [{}, {"breaks": "scott"}, {"breaks": "fd"}, *({"bins": rule} for rule in NUMPY_RULES)],
    ids=str,
)
def test_counts_equal_repeating_the_rows(options):
    rng = np.random.default_rng(5)
    x, repeats = rng.lognormal(size=70), rng.integers(0, 9, 70)
    found, expected = (
        pz.histogram(x, counts=repeats, **options),
        pz.histogram(x.repeat(repeats), **options),
    )
    assert_array_equal(found.edges, expected.edges)
    assert_array_equal(found.counts, expected.counts, strict=True)
    assert found.n == repeats.sum()


def test_missing_values_can_be_left_out():
    found = pz.histogram([*R, math.nan, None], nan_policy="omit")
    assert (found.n, found.dropped) == (8, 2)


def test_constant_data_needs_a_range():
    for options in ({}, {"bins": 5}, {"bins": "fd"}, {"breaks": 5}):
        with pytest.raises(ValueError, match=r"all equal.*range="):
            pz.histogram([0.01] * 5, **options)
        assert pz.histogram([0.01] * 5, range=(0, 1), **options).counts[0] == 5


def test_a_huge_outlier():
    x = np.r_[R, 1e300]
    assert pz.histogram(x).counts[[0, -1]].tolist() == [8, 1]
    assert pz.histogram(x, bins="scott").counts[[0, -1]].tolist() == [8, 1]
    assert pz.histogram(x, bins="doane").counts[[0, -1]].tolist() == [8, 1]
    assert pz.histogram(x, breaks=[-1, 0, 1]).counts.tolist() == [4, 4]
    assert pz.histogram(x, breaks="fd", range=(-0.04, 0.04)).above == 1
    assert pz.histogram(x).var() == math.inf
    for convention in ("bins", "breaks"):
        with pytest.raises(ValueError, match=r"above the limit of 10,000,000.*range="):
            pz.histogram(np.r_[R.repeat(9), 1e300], **{convention: "fd"})


def test_the_result_owns_its_arrays():
    edges = np.array([-1.0, 0, 1])
    found = pz.histogram(R, edges)
    edges[0] = -2
    assert found.edges[0] == -1
    assert found.density.tolist() == [3 / 8, 5 / 8]
    twin = pickle.loads(pickle.dumps(found, protocol=4))
    assert not any(array.flags.writeable for array in (twin.edges, twin.counts, twin.density))


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "empty"),
        ([1, math.nan], {}, "nan_policy"),
        ([1, math.nan], {"bins": [0, 1]}, "nan_policy"),
        ([1, -math.inf], {"bins": 3, "range": (0, 1)}, "infinite"),
        ([1, 1e308], {"bins": 3, "range": (0, 1)}, "beyond"),
        ([0.3, 0.1 + 0.2], {}, "cannot tell"),
        ([0.3, 0.1 + 0.2], {"bins": 4}, "cannot tell"),
        (R, {"bins": 10**7 + 1}, "limit of 10,000,000"),
        (R, {"breaks": 1e12}, "limit of 10,000,000"),
        (R, {"bins": 0}, "at least 1"),
        (R, {"bins": 2.5}, "whole number"),
        (R, {"bins": "best"}, "auto, doane"),
        (R, {"breaks": "rice"}, "sturges, scott"),
        (R, {"bins": 3, "breaks": 3}, "not both"),
        (R, {"bins": [1]}, "two edges"),
        (R, {"bins": [0, 2, 1]}, "2 is followed by 1"),
        (R, {"breaks": [0, 1, 1]}, "must increase"),
        (R, {"bins": [0, math.inf]}, "finite"),
        (R, {"bins": [0, math.nan, 1]}, "finite"),
        (R, {"bins": [0, 1], "range": (0, 1)}, "Leave out range"),
        (R, {"range": (1, 0)}, "low < high"),
        (R, {"closed": "both"}, "left, right"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(ValueError, match=message):
        pz.histogram(x, **options)
