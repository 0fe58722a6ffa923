"""Bounds, transforms, adaptive kernels, modes and regions."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose
from scipy import special, stats
from truth import KERNELS

import parzen as pz

METHODS = ["fast", "exact"]
FAITHFUL = np.loadtxt(truth.DATA / "old_faithful.txt")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("bw", [0.03, 0.3, 30])
def test_a_bounded_estimate_has_mass_one_inside_and_matches_the_exact_method(kernel, bw):
    x = np.random.default_rng(1).beta(1, 1.5, 150)
    kde, exact = (pz.density(x, bw, kernel=kernel, bounds=(0, 1), method=m) for m in METHODS)
    at = np.array([0, 0.013, 0.5, 0.97, 1])
    assert_allclose(kde(at), exact(at), rtol=1e-6)
    points, values = kde.grid(4001, range=(0, 1))
    assert np.trapezoid(values, points) == pytest.approx(
        1, abs=1e-3 if kernel == "rectangular" else 1e-5
    )
    assert kde([-1e-9, 1 + 1e-9]).tolist() == [0, 0]
    assert kde.cdf([-1, 0, 1, 2]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(40))
def test_a_bound_moves_no_mass_by_a_bandwidth(seed):
    rng = np.random.default_rng(seed)
    x = rng.choice([0, 1, *rng.random(4)], rng.integers(1, 6))
    bw, kernel = 10 ** rng.uniform(-1.7, 0.3), rng.choice(["gaussian", "epanechnikov"])
    kde, at = pz.density(x, bw, kernel=kernel, bounds=(0, 1)), np.linspace(0, 1, 401)
    images = (np.r_[x, -x] + 2 * np.arange(-12, 13)[:, None]).ravel()

    def mirrored(y):
        below = truth.cdf(images, np.r_[0, y.clip(0, 1)], bw, kernel) * images.size / x.size
        return below[1:] - below[0]

    assert np.diff(kde.cdf(at)).min() > -1e-12
    assert (mirrored(at - 0.8 * bw) - 1e-7 < kde.cdf(at)).all()
    assert (mirrored(at + 0.8 * bw) + 1e-7 > kde.cdf(at)).all()


@pytest.mark.parametrize("bw", ["nrd0", None])
def test_a_pile_at_the_bound_takes_no_mass_from_afar(bw):
    x = np.r_[np.zeros(500), np.linspace(5, 10, 500)]
    assert pz.density(x, bw, bounds=(0, None)).sf(2.5) == pytest.approx(0.5, abs=0.005)
    x = np.random.default_rng(0).beta(0.3, 0.3, 5000)
    inside = np.diff(pz.density(x, bw, bounds=(0, 1)).cdf([0.2, 0.8]))
    assert inside == pytest.approx(np.mean((x > 0.2) & (x < 0.8)), abs=0.01)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "rectangular"])
@pytest.mark.parametrize("law", [stats.expon(), stats.beta(1, 2), stats.truncnorm(-1, 9)])
def test_a_sloping_edge_is_followed(kernel, law):
    x, (low, _) = law.ppf((np.arange(20_000) + 0.5) / 20_000), law.support()
    bw = 0.1 * law.std()
    at = low + bw * np.linspace(0, 6, 25)
    kde = pz.density(x, bw, kernel=kernel, bounds=(low, None))
    assert_allclose(kde(at), law.pdf(at), atol=0.01 * law.pdf(at).max())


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
    assert_allclose(pz.density(x, bounds=(-1e300, 1e17))(at), pz.density(x, "auto")(at), rtol=1e-12)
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
    assert kde.bw == pytest.approx(pz.bandwidth(forward(x), "auto", weights=weights))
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


@pytest.mark.parametrize(
    ("x", "options"),
    [
        ([12, 300, 4500, 8e4, 2e6], {"transform": "log"}),
        ([1e-12, 1, 1e15], {"transform": "log", "bw": 9}),
        ([1e-30, 1, 1e30], {"transform": "log", "bw": 0.1}),
        ([12, 300, 4500, 8e4, 2e6], {"transform": "log", "kernel": "biweight"}),
        ([1e-9, 1e-4, 0.3, 0.9999], {"transform": "logit", "bw": 4}),
    ],
)
def test_curves_and_regions_over_many_orders_of_magnitude(x, options):
    kde = pz.density(x, **options)
    points, values = kde.curve()
    assert np.trapezoid(values, points) == pytest.approx(1, abs=1e-3)
    assert np.diff(kde.cdf(kde.hdr(0.9))).sum() == pytest.approx(0.9, abs=1e-4)


def test_adaptive_kernels_on_the_log_scale_stay_narrow_enough_for_a_mean():
    rng, options = np.random.default_rng(0), {"transform": "log", "adaptive": True}
    assert pz.density(rng.exponential(size=100_000), **options).mean() == pytest.approx(1, abs=0.03)
    x = rng.lognormal(0, 3, 100_000)
    (low, high), *_ = pz.density(x, **options).hdr(0.9)
    assert np.mean((low <= x) & (x <= high)) == pytest.approx(0.9, abs=0.01)


def test_the_log_scale_suits_lognormal_data():
    law = stats.lognorm(2)
    x = law.rvs(10_000, random_state=5)
    at = law.ppf((np.arange(20_000) + 0.5) / 20_000)
    errors = [
        np.mean(np.abs(pz.density(x, "nrd0", transform=t)(at) / law.pdf(at) - 1))
        for t in ("log", None)
    ]
    assert errors[0] < 0.04 < 0.2 < errors[1]


def test_bounds_combine_with_a_transform():
    x = np.exp(np.random.default_rng(6).random(20_000))
    kde = pz.density(x, transform="log", bounds=(1, np.e))
    assert_allclose(kde([1, np.e]), [1, 1 / np.e], rtol=0.1)
    assert kde.support() == pytest.approx((1, np.e))


def abramson(x, at, bw, weights):
    pilot = truth.pdf(x, x, bw, weights=weights)
    sds = bw * np.sqrt(np.exp(np.average(np.log(pilot), weights=weights)) / pilot).clip(max=30)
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
    kde = pz.density(FAITHFUL, "nrd0")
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


def test_prominence_leaves_out_outliers_and_shoulders():
    kde = pz.density([0, 2.2, 10, 30], 1, counts=[100, 90, 40, 1])
    assert kde.modes().size == 4
    assert_allclose(kde.modes(prominence=0.05), kde.modes()[[0, 2]])
    assert_allclose(kde.modes(prominence=1), kde.modes()[:1])
    with pytest.raises(ValueError, match="share of the highest peak"):
        kde.modes(prominence=5)
