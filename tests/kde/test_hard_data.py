"""Bounds, transforms, adaptive kernels, modes and regions."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose
from scipy import integrate, special, stats
from truth import KERNELS

import parzen as pz

FAITHFUL = np.loadtxt(truth.DATA / "old_faithful.txt")


def jones_foster(x, y, bw, kernel, low, high):
    """The estimate at one point before scaling to mass 1, with its moments by quadrature."""
    h, reach = truth.half_width(kernel, bw), 12 if kernel == "gaussian" else 1
    ends = max((low - y) / h, -reach), min((high - y) / h, reach)
    a0, a1, a2 = (
        integrate.quad(lambda u, k=k: u**k * truth.kernel_pdf(kernel, u), *ends, points=[0])[0]
        for k in range(3)
    )
    u = (x - y) / h
    flat = np.mean(truth.kernel_pdf(kernel, u)) / (h * a0)
    linear = np.mean((a2 - a1 * u) * truth.kernel_pdf(kernel, u)) / (h * (a0 * a2 - a1**2))
    return flat * np.exp(linear / flat - 1)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("bw", [0.03, 0.3, 30])
@pytest.mark.parametrize("method", ["fast", "exact"])
def test_bounded_is_jones_and_fosters_estimate_with_mass_one(kernel, bw, method):
    x = np.random.default_rng(1).beta(1, 1.5, 150)
    kde = pz.density(x, bw, kernel=kernel, bounds=(0, 1), method=method)
    at = np.array([0, 0.013, 0.5, 0.97, 1])
    ratios = kde(at) / [jones_foster(x, y, bw, kernel, 0, 1) for y in at]
    assert_allclose(ratios, ratios[0], rtol=1e-6)
    points, values = kde.grid(4001, range=(0, 1))
    assert np.trapezoid(values, points) == pytest.approx(
        1, abs=1e-3 if kernel == "rectangular" else 1e-5
    )
    assert kde([-1e-9, 1 + 1e-9]).tolist() == [0, 0]
    assert kde.cdf([-1, 0, 1, 2]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("draw", "bounds"), [("uniform", (0, 1)), ("exponential", (0, None))])
def test_no_bias_at_the_bound(draw, bounds):
    rng = np.random.default_rng(2)
    heights = [pz.density(getattr(rng, draw)(size=100_000), bounds=bounds)(0) for _ in range(20)]
    assert np.mean(heights) == pytest.approx(1, abs=0.02)


def test_bounds_mirror_and_survive_any_width():
    x = np.random.default_rng(3).exponential(size=300)
    at = np.linspace(0, 5, 21)
    assert_allclose(
        pz.density(-x, bounds=(None, 0))(-at), pz.density(x, bounds=(0, None))(at), 1e-8
    )
    assert_allclose(pz.density(x, bounds=(-1e300, 1e17))(at), pz.density(x)(at), rtol=1e-12)
    wide, endless = (pz.density(x, bw, bounds=(0, 20))(at) for bw in (2e4, 1e200))
    assert_allclose(endless, wide, rtol=1e-4)


def test_logpdf_at_a_bound_far_from_the_data_is_the_exact_one():
    fast, exact = (pz.density([5, 6], 0.3, bounds=(0, None), method=m) for m in ("fast", "exact"))
    at = np.linspace(0, 5, 51)
    assert_allclose(fast.logpdf(at), exact.logpdf(at), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("transform", "forward", "slope"),
    [("log", np.log, lambda y: 1 / y), ("logit", special.logit, lambda y: 1 / (y * (1 - y)))],
)
@pytest.mark.parametrize("kernel", ["gaussian", "triangular"])
def test_transforms_smooth_on_their_scale(transform, forward, slope, kernel):
    x, weights = np.random.default_rng(4).beta(0.5, 2, (2, 500))
    kde = pz.density(x, transform=transform, kernel=kernel, weights=weights)
    assert kde.bw == pytest.approx(pz.bandwidth(forward(x), weights=weights))
    at = x[:40]
    expected = truth.pdf(forward(x), forward(at), kde.bw, kernel, weights) * slope(at)
    assert_allclose(kde(at), expected, rtol=1e-7)
    assert kde([-1, 0]).tolist() == kde.cdf([-1, 0]).tolist() == [0, 0]


@pytest.mark.parametrize("bw", [0.1, 3])
def test_log_scale_moments_are_the_lognormal_mixtures(bw):
    x = np.array([0.5, 2, 30])
    kde = pz.density(x, bw, transform="log")
    mean, square = x.mean() * np.exp(bw**2 / 2), np.mean(x**2) * np.exp(2 * bw**2)
    assert_allclose([kde.mean(), kde.var()], [mean, square - mean**2], rtol=1e-6)


def test_the_log_scale_suits_lognormal_data():
    law = stats.lognorm(2)
    x = law.rvs(10_000, random_state=5)
    at = law.ppf((np.arange(20_000) + 0.5) / 20_000)
    errors = [
        np.mean(np.abs(pz.density(x, transform=t)(at) / law.pdf(at) - 1)) for t in ("log", None)
    ]
    assert errors[0] < 0.04 < 0.2 < errors[1]


def test_bounds_combine_with_a_transform():
    x = np.exp(np.random.default_rng(6).random(20_000))
    kde = pz.density(x, transform="log", bounds=(1, np.e))
    assert_allclose(kde([1, np.e]), [1, 1 / np.e], rtol=0.1)
    assert kde.support() == pytest.approx((1, np.e))


def abramson(x, at, bw, weights):
    pilot = truth.pdf(x, x, bw, weights=weights)
    sds = bw * np.sqrt(np.exp(np.average(np.log(pilot), weights=weights)) / pilot)
    return [
        np.average(function(at[:, None], x, sds), axis=1, weights=weights)
        for function in (stats.norm.pdf, stats.norm.cdf, stats.norm.logpdf)
    ][:2]


@pytest.mark.parametrize("method", ["fast", "exact"])
@pytest.mark.parametrize("shape", ["t", "lognormal", "spike", "ticks", "outlier"])
@pytest.mark.parametrize("weighted", [False, True])
def test_adaptive_is_abramsons_estimate(shape, weighted, method):
    rng = np.random.default_rng(7)
    x = {
        "t": rng.standard_t(3, 800),
        "lognormal": rng.lognormal(0, 2, 800),
        "spike": np.r_[rng.normal(0, 0.05, 200), rng.uniform(-300, 300, 600)],
        "ticks": np.round(rng.normal(size=800) * 30) / 30,
        "outlier": np.r_[rng.normal(size=799), 1e9],
    }[shape]
    weights = rng.lognormal(size=800) if weighted else None
    kde = pz.density(x, 0.3, adaptive=True, weights=weights, method=method)
    at = np.r_[x[:150], x[-50:] + 1]
    heights, below = abramson(x, at, 0.3, weights)
    assert_allclose(kde(at), heights, rtol=0, atol=1e-4 * heights.max())
    assert_allclose(kde.cdf(at), below, rtol=0, atol=1e-5)
    assert_allclose(kde.sf(at), 1 - below, rtol=0, atol=1e-5)


def test_adaptive_tails_are_smooth_and_finite():
    rng = np.random.default_rng(8)
    errors = []
    for _ in range(10):
        x, fresh = rng.standard_t(3, (2, 2000))
        errors.append(
            np.abs(pz.density(x, adaptive=True).logpdf(fresh) - stats.t.logpdf(fresh, 3)).mean()
        )
    assert np.median(errors) < 0.07
    far = np.array([-1e100, -300, 60, 1e4])
    fast, exact = (pz.density(x, adaptive=True, method=m).logpdf(far) for m in ("fast", "exact"))
    assert_allclose(fast, exact, rtol=1e-4)


def test_old_faithful_has_two_modes_and_a_two_part_region():
    kde = pz.density(FAITHFUL)
    points = np.linspace(1, 6, 5001)
    values = truth.pdf(FAITHFUL, points, kde.bw)
    peaks = [points[values.argmax()], points[values[:2000].argmax()]]
    assert_allclose(kde.modes(), peaks, atol=1e-3)
    region = kde.hdr(0.9)
    assert region.shape == (2, 2)
    assert np.diff(kde.cdf(region)).sum() == pytest.approx(0.9, abs=1e-9)
    assert_allclose(kde(region), kde(region[0, 0]), rtol=1e-6)


def test_modes_and_regions_in_closed_form():
    assert_allclose(pz.density([3], 2).hdr(0.95), [stats.norm(3, 2).interval(0.95)], rtol=1e-7)
    assert_allclose(pz.density([-1, 1], 1.01).modes(), [0], atol=1e-4)
    assert pz.density([-1, 1], 0.99).modes().size == 2
    assert_allclose(pz.density([0, 1, 9], h=2, kernel="rectangular").modes(), [0.5, 9], atol=1e-6)
    assert_allclose(pz.density([0, 0, 1], h=1.5, kernel="triangular").modes(), [0], atol=1e-9)
    falling = pz.density(stats.expon.ppf(np.arange(0.5, 500) / 500), 0.5, bounds=(0, None))
    assert falling.modes()[0] == pytest.approx(0, abs=1e-9)
    assert_allclose(falling.hdr(0.5), [[0, falling.ppf(0.5)]], atol=1e-9)


def test_a_region_on_a_flat_top_holds_just_its_mass():
    kde = pz.density([0, 1], h=2, kernel="rectangular")
    for mass in 0.3, 0.9:
        assert np.diff(kde.cdf(kde.hdr(mass))).sum() == pytest.approx(mass, abs=1e-6)


def test_plot_draws_what_is_asked_for():
    ax = plt.figure().gca()
    kde = pz.density(FAITHFUL[:100])
    kde.plot(ax, band="simultaneous", hdr=0.9, modes=True, kernels=True, xlim=(1, 6))
    legend = {text.get_text() for text in ax.get_legend().get_texts()}
    assert legend >= {kde.label, "95 % simultaneous band", "90 % highest-density region", "Modes"}
    curve, *bumps = (line.get_ydata() for line in ax.lines[:101])
    assert_allclose(np.sum(bumps, axis=0), curve, atol=1e-9)
    assert ax.get_xlim() == (1, 6)
    with pytest.raises(ValueError, match="up to 200 values"):
        pz.density(FAITHFUL).plot(ax, kernels=True)
    plt.close(ax.figure)


@pytest.mark.parametrize("method", ["fast", "exact"])
@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_a_bound_that_no_kernel_reaches_changes_nothing(kernel, method):
    kde = pz.density([4.0, 6.0], 0.1, kernel=kernel, bounds=(0, None), method=method)
    assert (kde.cdf(5), kde.sf(6), kde.ppf(0.25)) == pytest.approx((0.5, 0.25, 4))
