import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz
from parzen.distribution.shifted import Shifted

LEVELS = np.array([0.5, 0.95, 0.999])


def test_each_tail_has_the_normals_closed_form():
    normal, z = pz.Normal(3, 2), stats.norm.ppf(LEVELS)
    beyond = stats.norm.pdf(z) / (1 - LEVELS)
    assert_allclose(normal.value_at_risk(LEVELS), 2 * z - 3)
    assert_allclose(normal.value_at_risk(LEVELS, tail="upper"), 2 * z + 3)
    assert_allclose(normal.expected_shortfall(LEVELS), 2 * beyond - 3)
    assert_allclose(normal.expected_shortfall(LEVELS, "upper"), 2 * beyond + 3)


@pytest.mark.parametrize("estimate", [lambda x: pz.density(x, 0.3), lambda x: pz.histogram(x, 9)])
def test_the_upper_tail_is_the_lower_tail_of_the_mirror_image(estimate):
    x = np.random.default_rng(0).gamma(2, size=300)
    upper, mirrored = estimate(x).expected_shortfall(LEVELS, "upper"), estimate(-x)
    assert_allclose(upper, mirrored.expected_shortfall(LEVELS), rtol=1e-6)


@pytest.mark.parametrize("method", ["value_at_risk", "expected_shortfall"])
def test_a_level_below_a_half_is_refused_with_the_one_to_give(method):
    with pytest.raises(ValueError, match=r"give 0\.99"):
        getattr(pz.Normal(0, 1), method)([0.95, 0.01])
    with pytest.raises(ValueError, match="lower, upper"):
        getattr(pz.Normal(0, 1), method)(0.99, "left")


def test_scipys_name_for_sampling_points_to_ours():
    with pytest.raises(AttributeError, match=r"\.sample\(size"):
        pz.Normal(0, 1).rvs(3)


def test_a_shifted_t_is_scipys():
    ours, true = Shifted(pz.StudentT(5), 3, 0.02), stats.t(5, 3, 0.02)
    x = true.ppf([0.001, 0.3, 0.9])
    for name in "pdf", "logpdf", "cdf", "sf":
        assert_allclose(getattr(ours, name)(x), getattr(true, name)(x))
    assert_allclose(ours.ppf([0.001, 0.3, 0.9]), x)
    assert_allclose([ours.mean(), ours.var()], true.stats())
    assert_allclose(ours.expected_shortfall(0.9, "upper"), true.expect(lb=x[2], conditional=True))
    assert stats.kstest(ours.sample(2000, rng=0), true.cdf).pvalue > 0.01
