"""The Gaussian sum where it is hardest: lopsided cells that are as wide as they may be."""

import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen._engine import gauss
from parzen._engine.gauss import WIDTHS
from parzen.sample.base import LEAST_WIDTHS


@pytest.mark.parametrize("decades", [1, 4, 16])
def test_the_widest_cells_keep_the_promises(decades):
    rng, bw = np.random.default_rng(decades), float(WIDTHS)
    far = np.r_[np.linspace(0, 12, 60), np.geomspace(12, 1e4, 60)] * bw
    at = np.r_[-far, far]
    for size in rng.integers(1, 7, 60):
        x, weights = rng.beta(0.3, 0.3, size), 10 ** -rng.uniform(0, decades, size)
        kde, heights = pz.density(x, bw, weights=weights), truth.pdf(x, at, bw, weights=weights)
        assert_allclose(kde.pdf(at), heights, rtol=0, atol=1e-7 * heights.max())
        assert_allclose(kde.cdf(at), truth.cdf(x, at, bw, weights=weights), rtol=0, atol=1e-8)
        logs = truth.log_height(x, at, bw, weights)
        assert_allclose(kde.logpdf(at) + np.log(bw), logs, rtol=0.01, atol=0.01)


def test_the_coarsest_cells_that_a_sketch_may_give_keep_the_promises(monkeypatch):
    monkeypatch.setattr(gauss, "WIDTHS", LEAST_WIDTHS)
    rng, at = np.random.default_rng(0), np.linspace(-30, 30, 601)
    for size in rng.integers(1, 5, 40):
        x = rng.beta(0.3, 0.3, size)
        kde, heights = pz.density(x, LEAST_WIDTHS), truth.pdf(x, at, LEAST_WIDTHS)
        assert_allclose(kde.pdf(at), heights, rtol=0, atol=1e-6 * heights.max())
        assert_allclose(kde.cdf(at), truth.cdf(x, at, LEAST_WIDTHS), rtol=0, atol=1e-7)
        logs = truth.log_height(x, at, LEAST_WIDTHS, None)
        assert_allclose(kde.logpdf(at) + np.log(LEAST_WIDTHS), logs, rtol=0.01, atol=0.01)


@pytest.mark.parametrize("offset", [2.0**44, 2.0**50, -(2.0**51), 2.0**52 - 40])
def test_panels_meet_where_floats_are_nearly_as_sparse_as_cells(offset):
    x, at = offset + np.array([0.0, 7, 19]), offset + np.arange(-60, 80, 0.5)
    heights = truth.pdf(x - offset, at - offset, WIDTHS)
    assert_allclose(pz.density(x, WIDTHS).pdf(at), heights, rtol=0, atol=1e-7 * heights.max())


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("stray", [0.0, np.nan, -np.inf, 1e300])
def test_a_value_does_not_depend_on_the_other_points(stray, adaptive):
    x = np.random.default_rng(0).normal(size=5003)
    kde, at = pz.density(x[:300], 0.3, adaptive=adaptive), np.r_[x, stray]
    for function in kde.pdf, kde.cdf:
        assert_array_equal(function(at)[-20:], [function(point) for point in at[-20:]])
