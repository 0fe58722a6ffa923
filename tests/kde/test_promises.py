"""The accuracy promises, for every kernel, on data that breaks binned estimators."""

import numpy as np
import pytest
import truth
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from truth import KERNELS

import parzen as pz


def samples():
    rng = np.random.default_rng(1)
    normal = rng.normal(size=1000)
    return {
        "tiny": normal[:3],
        "normal": normal,
        "outlier": np.r_[normal, 1e4],
        "huge outliers": np.r_[normal, 1e300, -1e17, 3e15],
        "offset": normal + 1e9,
        "offset to the last bits": normal + 2e14,
        "small units": normal * 1e-150,
        "large units": normal * 1e150,
        "ties": np.round(rng.normal(size=15_000) * 2) / 4,
        "cauchy": rng.standard_cauchy(15_000),
        "lognormal": rng.lognormal(0, 2, 15_000),
        "sorted": np.sort(rng.standard_t(3, 15_000)),
        "far cluster": np.r_[rng.normal(size=13_000), rng.normal(1e7, 1, 2000), 1e300],
    }


SAMPLES = samples()


def probes(x, bw, count=60):
    rng = np.random.default_rng(2)
    near = np.r_[x.min(), x.max(), x[-3:], rng.choice(x, count)]
    return np.r_[np.median(x), near, near + bw * rng.uniform(-5, 5, near.size)]


def assert_keeps_promise(x, kde, weights=None, at=None):
    at = probes(x, kde.bw) if at is None else at
    expected = truth.pdf(x, at, kde.bw, kde.kernel, weights)
    assert_allclose(kde.pdf(at), expected, rtol=0, atol=1e-6 * expected.max())
    assert kde.pdf(at).min() >= 0
    below = truth.cdf(x, at, kde.bw, kde.kernel, weights)
    assert_allclose(kde.cdf(at), below, rtol=0, atol=1e-7)
    assert_allclose(kde.sf(at), 1 - below, rtol=0, atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", SAMPLES)
def test_pdf_and_cdf_match_the_defining_sum(name, kernel):
    assert_keeps_promise(SAMPLES[name], pz.density(SAMPLES[name], "nrd0", kernel=kernel))


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_exact_method_is_the_defining_sum(kernel):
    x = SAMPLES["outlier"]
    weights, kde = np.linspace(1, 5, x.size), {"kernel": kernel, "method": "exact"}
    kde, at = pz.density(x, 0.3, weights=weights, **kde), probes(x, 0.3)
    assert_allclose(kde.pdf(at), truth.pdf(x, at, 0.3, kernel, weights), rtol=1e-11, atol=1e-16)
    assert_allclose(kde.cdf(at), truth.cdf(x, at, 0.3, kernel, weights), rtol=0, atol=1e-12)


@pytest.mark.parametrize("kernel", ["gaussian", "tricube", "rectangular"])
@pytest.mark.parametrize("name", ["outlier", "cauchy"])
@pytest.mark.parametrize("adjust", [1e-6, 0.02, 1, 1e4])
def test_weights_and_extreme_bandwidths(name, kernel, adjust):
    x = SAMPLES[name]
    weights = np.random.default_rng(3).lognormal(0, 2, x.size)
    assert_keeps_promise(x, pz.density(x, kernel=kernel, adjust=adjust, weights=weights), weights)


@pytest.mark.parametrize("kernel", ["gaussian", "cosine"])
@pytest.mark.parametrize("weighted", [False, True])
def test_threads_change_no_bit_and_keep_the_promise(kernel, weighted):
    rng = np.random.default_rng(4)
    x = rng.standard_t(1.5, 1_100_000 if kernel == "cosine" else 600_000)
    weights = rng.random(x.size) if weighted else None
    one, three = (pz.density(x, kernel=kernel, weights=weights, workers=w) for w in (1, 3))
    assert one.bw == three.bw
    assert_array_equal(one.pdf(x[:300_000]), three.pdf(x[:300_000]))
    assert_keeps_promise(x, three, weights, at=np.array([0.01, -2.3, x.max()]))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    x=st.lists(st.floats(-1e6, 1e6) | st.integers(-3, 3), min_size=1, max_size=40),
    log_bw=st.floats(-4, 7),
    kernel=st.sampled_from(KERNELS),
)
def test_any_small_sample(x, log_bw, kernel):
    x = np.array(x, dtype=float)
    assert_keeps_promise(x, pz.density(x, 10**log_bw, kernel=kernel), at=probes(x, 10**log_bw, 5))


@pytest.mark.parametrize("name", SAMPLES)
def test_logpdf_is_precise_far_from_the_data(name):
    x = SAMPLES[name]
    kde = pz.density(x, "nrd0")
    far = np.r_[np.linspace(0, 120, 81), 1e3, 1e10, 1e150] * kde.bw
    at = np.r_[np.sort(x)[-2] + far, x.min() - far]
    expected = truth.log_height(x, at, kde.bw)
    assert_allclose(kde.logpdf(at) + np.log(kde.bw), expected, rtol=0.01, atol=0.01)


@pytest.mark.parametrize("light", [1, 1e-2, 1e-4, 1e-9, 1e-200])
def test_logpdf_sees_a_light_value_at_the_near_edge_of_a_heavy_cell(light):
    x, weights = np.array([0, 0.2499]), np.array([1, light])
    at = np.linspace(-150, 150, 1201)
    kde = pz.density(x, 1.0, weights=weights)
    assert_allclose(kde.logpdf(at), truth.log_height(x, at, 1.0, weights), rtol=0.01, atol=0.01)


def test_pdf_keeps_its_relative_precision_in_the_tails():
    at = np.linspace(-0.2, 0.2, 801)
    expected = truth.pdf(truth.R, at, 0.005)
    assert_allclose(pz.density(truth.R, 0.005).pdf(at), expected, rtol=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_cdf_never_falls(kernel):
    x = np.r_[SAMPLES["normal"][:200], 8, 8, -6.5]
    kde, at = pz.density(x, kernel=kernel), np.linspace(-12, 14, 100_001)
    assert np.diff(kde.cdf(at)).min() >= 0
    assert np.diff(kde.sf(at)).max() <= 0
    assert kde.cdf([-np.inf, -12, 14, np.inf]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "rectangular"])
@pytest.mark.parametrize("name", [name for name in SAMPLES if "last bits" not in name])
def test_curve_has_the_true_shape_and_area(name, kernel):
    x = SAMPLES[name]
    kde = pz.density(x, kernel=kernel)
    points, values = kde.curve()
    resolved = np.mean(np.abs(x - np.median(x)) < 1e14 * kde.bw)
    assert np.trapezoid(values, points) == pytest.approx(resolved, abs=1e-3)
    at = kde.ppf(np.random.default_rng(5).uniform(0.01, 0.99, 2000))
    # Between two points, a rectangular sum still steps by one value's share at a time.
    tolerance = (5e-3 if kernel == "rectangular" else 1e-3) * values.max()
    assert_allclose(np.interp(at, points, values), kde.pdf(at), rtol=0, atol=tolerance)


@pytest.mark.parametrize("kernel", ["gaussian", "biweight"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-150, 0), (1e150, 0), (3, 1e6), (-0.7, 5)])
def test_the_estimate_moves_with_the_data(kernel, scale, shift):
    x = SAMPLES["sorted"]
    base, moved = pz.density(x, kernel=kernel), pz.density(x * scale + shift, kernel=kernel)
    at = np.linspace(-4, 4, 33)
    assert moved.bw == pytest.approx(base.bw * abs(scale), rel=1e-9)
    assert_allclose(moved.pdf(at * scale + shift) * abs(scale), base.pdf(at), rtol=0, atol=1e-8)


@pytest.mark.parametrize("size", [50, 20_000])
@pytest.mark.parametrize(
    "options", [{}, {"kernel": "triangular"}, {"method": "exact"}, {"transform": "log"}], ids=str
)
def test_changing_the_array_afterwards_changes_nothing(size, options):
    x, weights = np.random.default_rng(6).uniform(1, 2, (2, size))
    kde, twin = (pz.density(v, weights=w, **options) for v, w in [(x, weights), (+x, +weights)])
    x[:], weights[:] = 0, 0
    at = [1.2, 1.9]
    for method in "pdf", "cdf", "standard_error":
        assert_array_equal(getattr(kde, method)(at), getattr(twin, method)(at))


def test_a_value_does_not_depend_on_the_other_points_asked_for():
    kde = pz.density(SAMPLES["cauchy"])
    at = np.random.default_rng(7).standard_cauchy(200_000)
    assert_array_equal(kde.pdf(at)[:50], [kde.pdf(point) for point in at[:50]])


def test_the_far_tail_counts_more_than_the_nearest_value():
    x, at = np.array([-0.9, -0.5, 0]), np.array([7.0, 8, 9])
    assert_allclose(pz.density(x, 1)(at), truth.pdf(x, at, 1, "gaussian", None), rtol=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("weights", [None, np.array([1.0, 3])])
def test_draws_have_the_kernels_shape_about_each_value(kernel, weights):
    x = np.array([0.0, 10])
    draws = pz.density(x, 0.7, kernel=kernel, weights=weights).sample(30_000, rng=0)
    at = np.add.outer(x, np.linspace(-2, 2, 21)).ravel()
    below = truth.cdf(x, at, 0.7, kernel, weights)
    assert_allclose((draws <= at[:, None]).mean(axis=1), below, atol=0.01)
