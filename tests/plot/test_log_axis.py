"""On a log axis, an estimate shows the density of the logarithm, however many decades it spans."""

import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz


def drawn(estimate, **options):
    """The curve on an Axes that has a log scale already, as (log₁₀ x, heights)."""
    (ax := Figure().gca()).set_xscale("log")
    x, y = estimate.plot(ax, **options).lines[0].get_data()
    return np.log10(x), y


def decades(n, sd=1.3):
    return 10 ** np.random.default_rng(n).normal(2, sd, n)


@pytest.mark.parametrize(("n", "most"), [(500, 0.15), (10_000, 0.05), (300_000, 0.035)])
@pytest.mark.parametrize("sd", [0.5, 1.3])
def test_a_lognormal_sample_looks_normal(n, sd, most):
    z, y = drawn(pz.density(decades(n, sd)))
    assert np.trapezoid(y, z) == pytest.approx(1, abs=2e-3)
    assert np.trapezoid(np.abs(y - stats.norm.pdf(z, 2, sd)), z) < most


def test_so_does_a_sketch_a_table_of_counts_and_a_weighted_sample():
    x, even = decades(20_000, 0.7), np.linspace(-1, 5, 3000)
    heights = stats.norm.pdf(even, 2, 0.7)
    for kde in (
        pz.density(pz.Sketch().update(x)),
        pz.density(10**even, counts=np.rint(100 * heights)),
        pz.density(10**even, weights=heights),
    ):
        z, y = drawn(kde)
        assert np.trapezoid(np.abs(y - stats.norm.pdf(z, 2, 0.7)), z) < 0.07


@pytest.mark.parametrize("step", [1, 2.54])
def test_rounded_values_make_no_comb(step):
    x = (step * np.random.default_rng(0).negative_binomial(2, 0.2, 5000)).round()
    z, y = drawn(pz.density(x))
    assert np.abs(np.diff(y)).sum() < 2.5 * y.max()  # One hump would give 2.
    assert np.trapezoid(y, z) == pytest.approx(np.mean(x > 0), abs=3e-3)


def test_the_cdf_starts_from_the_share_of_zeros():
    x = np.r_[np.zeros(1000), decades(3000)]
    z, y = drawn(pz.density(x), cumulative=True)
    assert_allclose(y, np.mean(x[:, None] <= 10**z, axis=0), atol=0.015)


def test_zeros_in_a_large_sample_are_counted_roughly():
    ax = pz.density(np.r_[np.zeros(10_000), decades(90_000)]).plot(Figure().gca(), log_x=True)
    _, about, count, *rest = ax.texts[0].get_text().split()
    assert (about, rest[-2:]) == ("about", ["at", "0"])
    assert int(count.replace(",", "")) == pytest.approx(10_000, rel=0.02)


def test_a_few_negative_values_leave_the_rest_smooth():
    z, y = drawn(pz.density(np.r_[-5, -1, decades(10_000)]))
    assert np.trapezoid(np.abs(y - stats.norm.pdf(z, 2, 1.3)), z) < 0.05


@pytest.mark.parametrize(
    "x", [[1, 100], [0, 0, 5], [0, 1, 1, 50], [1] * 99 + [1e6], [1e-300, 1, 1e100], [0, 0.2, 1] * 9]
)
def test_odd_samples_have_a_picture(x):
    z, y = drawn(pz.density(x))
    assert 0.1 < np.trapezoid(y, z) < 1.001


def test_a_bandwidth_that_was_given_is_drawn_as_it_is():
    kde = pz.density(decades(300), bw=50)
    z, y = drawn(kde)
    assert_allclose(y, np.log(10) * 10**z * kde.pdf(10**z), rtol=1e-6, atol=1e-9)


def test_the_picture_outlives_the_data_and_a_pickle():
    kde = pz.density(x := decades(3000))
    expected = drawn(pz.density(x.copy()))
    x[:] = 1
    assert_allclose(drawn(pickle.loads(pickle.dumps(kde))), expected)


@pytest.mark.parametrize("estimator", [pz.density, pz.fit])
def test_modes_and_regions_are_those_of_the_curve_drawn(estimator):
    ax = estimator(decades(10_000)).plot(Figure().gca(), log_x=True, hdr=0.5, modes=0.1)
    assert_allclose(np.log10(ax.lines[1].get_xdata()), [2], atol=0.3)
    region = np.log10(ax.collections[0].get_paths()[0].vertices[:, 0])
    assert_allclose([region.min(), region.max()], stats.norm.interval(0.5, 2, 1.3), atol=0.1)
