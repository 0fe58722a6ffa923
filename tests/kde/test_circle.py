"""Estimates on a circle, against the wrapped sum."""

import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz

RNG = np.random.default_rng(0)
WIND = np.degrees(np.r_[RNG.vonmises(0.05, 6, 600), RNG.vonmises(2.5, 20, 300)])


def wrapped(function, x, at, bw, kernel, weights=None):
    turns = 360 * np.arange(-25, 26)
    return sum(function(x, at + turn, bw, kernel, weights) for turn in turns)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "rectangular"])
@pytest.mark.parametrize("bw", [2, 40, 700])
def test_matches_the_wrapped_sum(kernel, bw):
    x, at = WIND[::9], np.array([0, 1e-9, 3.3, 100, 181, 350, 359.999])
    weights = np.linspace(1, 3, x.size)
    kde = pz.density(x, bw, period=360, kernel=kernel, weights=weights)
    heights = wrapped(truth.pdf, x, at, bw, kernel, weights)
    assert_allclose(kde.pdf(at), heights, rtol=0, atol=1e-6 * heights.max())
    assert_allclose(np.exp(kde.logpdf(at - 720)), heights, rtol=0, atol=1e-6 * heights.max())
    below = wrapped(truth.cdf, x, at, bw, kernel, weights)
    assert_allclose(kde.cdf(at), below - below[0], rtol=0, atol=1e-7)
    assert_allclose(kde.sf(at), 1 - below + below[0], rtol=0, atol=1e-7)


@pytest.mark.parametrize("rule", [None, "nrd0", "sj"])
@pytest.mark.parametrize(
    "x", [WIND, WIND.round(-1), RNG.uniform(0, 360, 500), np.r_[WIND, WIND + 180]], ids=range(4)
)
def test_the_estimate_turns_with_the_data(rule, x):
    kde, at = pz.density(x, rule, period=360), np.linspace(0, 360, 13)
    for turn in 17.3, 180, -1000:
        turned = pz.density(x + turn, rule, period=360)
        assert turned.bw == pytest.approx(kde.bw, rel=1e-5)
        assert_allclose(turned(at + turn), kde(at), rtol=0, atol=1e-6)


def test_a_peak_at_the_cut_is_one_peak():
    kde = pz.density(WIND, 12, period=360)
    assert_allclose(kde.modes(prominence=0.05), np.degrees([0.05, 2.5]), atol=5)
    (peak,) = pz.density([355, 5], 20, period=360).modes()
    assert min(peak, 360 - peak) < 1e-3
    region = kde.hdr(0.8)
    assert (region.shape, region[0, 0], region[-1, 1]) == ((3, 2), 0, 360)
    assert np.diff(kde.cdf(region)).sum() == pytest.approx(0.8, abs=1e-6)


def test_answers_lie_within_one_period():
    kde = pz.density(WIND, period=360)
    x, y = kde.curve()
    assert (x[0], x[-1]) == kde.support() == tuple(kde.grid()[0][[0, -1]]) == (0, 360)
    assert np.trapezoid(y, x) == pytest.approx(1, abs=1e-3)
    assert_allclose(kde.cdf(kde.ppf([0.01, 0.5, 0.99])), [0.01, 0.5, 0.99], atol=1e-9)
    draws = kde.sample(5000, rng=1)
    assert 0 <= draws.min() < draws.max() < 360
    assert stats.kstest(draws, kde.cdf).pvalue > 1e-3
    assert_allclose(kde.band([-10, 0]), kde.band([350, 360]))


def test_a_band_does_not_see_the_cut():
    here, there = (pz.density(WIND + turn, 10, period=360).band(turn + 1) for turn in (0, 90))
    assert_allclose(here, there, rtol=1e-3)


def test_figures_that_need_a_line_refuse():
    kde = pz.density(WIND, period=360)
    for call in (
        kde.mean,
        kde.var,
        lambda: kde.value_at_risk(0.9),
        lambda: kde.expected_shortfall(0.9),
    ):
        with pytest.raises(ValueError, match="no sense on a circle"):
            call()


@pytest.mark.parametrize("bw", [None, 200])
def test_one_faint_wave_is_one_peak(bw):
    kde = pz.density(np.degrees(np.random.default_rng(3).vonmises(2, 0.25, 1000)), bw, period=360)
    assert_allclose(kde.modes(prominence=0 if bw else 0.03), [np.degrees(2)], atol=30)
    assert bw or np.ptp(kde.grid()[1]) * 360 > 0.25
