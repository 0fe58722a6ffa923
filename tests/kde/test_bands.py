"""Confidence bands: their closed forms, and their coverage by simulation."""

import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from truth import R

import parzen as pz


def test_bands_are_never_negative_and_keep_a_width_where_there_is_no_data():
    kde = pz.density(R, 0.005)
    assert kde.standard_error(0) == pytest.approx(11.149, abs=5e-4)
    lower, upper = kde.band([0, -0.08])
    assert 0 < lower[0] < kde(0) < upper[0]
    assert 0 <= lower[1] < 1e-15
    # With no value in sight: Jeffreys's limit for a count of 0, times one value's peak.
    assert upper[1] == pytest.approx(stats.gamma.ppf(0.975, 0.5) * stats.norm.pdf(0, 0, 0.005) / 8)


@pytest.mark.parametrize("kernel", ["gaussian", "biweight"])
@pytest.mark.parametrize("size", [300, 20_000])
def test_weighted_standard_errors_follow_each_rows_own_weight(kernel, size):
    x = np.random.default_rng(1).normal(size=size) * 1e-140
    weights, at = np.exp(x * 1e140), np.array([-2e-140, 0, 2e-140])
    kde = pz.density(x, kernel=kernel, weights=weights)
    heights = truth.kernel_pdf(kernel, (x - at[:, None]) / kde.h)
    shares = weights / weights.sum()
    expected = np.sqrt((heights - (heights @ shares)[:, None]) ** 2 @ shares**2) / kde.h
    assert_allclose(kde.standard_error(at), expected, rtol=0.02)


def test_coverage_of_the_smoothed_density():
    rng, n, bw = np.random.default_rng(2), 1000, 0.2
    at = np.linspace(-4.5, 4.5, 37)
    smoothed = stats.norm.pdf(at, scale=np.hypot(1, bw))
    dense = n * (stats.norm.cdf(at + bw) - stats.norm.cdf(at - bw)) >= 30
    each, together = [], []
    for _ in range(1200):
        kde = pz.density(rng.normal(size=n), bw)
        lower, upper = kde.band(at)
        each.append((lower <= smoothed) & (smoothed <= upper))
        lower, upper = kde.band(at[dense], simultaneous=True, resamples=150, rng=rng)
        together.append(((lower <= smoothed[dense]) & (smoothed[dense] <= upper)).all())
    coverage = np.mean(each, axis=0)
    assert coverage.min() >= 0.93
    assert coverage[dense].max() <= 0.97
    assert 0.93 <= np.mean(together) <= 0.97


@pytest.mark.parametrize(
    "options", [{"bounds": (0, None)}, {"transform": "log"}, {"adaptive": True}], ids=str
)
def test_layers_report_their_own_spread(options):
    rng, at = np.random.default_rng(3), np.array([0.02, 1, 3])
    estimates = [pz.density(rng.exponential(size=2000), 0.15, **options) for _ in range(300)]
    claimed = np.mean([kde.standard_error(at) for kde in estimates[:20]], axis=0)
    # An adaptive band holds the local bandwidths fixed, though they too vary with the sample.
    tolerance = 0.3 if "adaptive" in options else 0.15
    assert_allclose(claimed, np.std([kde(at) for kde in estimates], axis=0), rtol=tolerance)
    if "adaptive" not in options:
        assert estimates[0].band(-1) == (0, 0)


def test_a_simultaneous_band_is_wider_reproducible_and_in_the_shape_asked_for():
    kde, at = pz.density(R), np.array([[0.01, -0.02], [0.0, 0.01]])
    lower, upper = kde.band(at, simultaneous=True, rng=1)
    assert_array_equal((lower, upper), kde.band(at, simultaneous=True, rng=1))
    assert (lower < kde.band(at)[0]).all()
    assert (upper > kde.band(at)[1]).all()
    assert (lower[1, 1], upper[1, 1]) == (lower[0, 0], upper[0, 0])
    assert kde.band([], simultaneous=True)[0].shape == (0,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": [np.nan]}, "finite"),
        ({"at": 0, "level": 95}, "between 0 and 1"),
        ({"at": np.arange(60_000), "simultaneous": True}, "limit"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        pz.density(R).band(**options)
