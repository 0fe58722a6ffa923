"""The `auto` rule: its accuracy, and its conduct on ties."""

import numpy as np
import pytest
from scipy import stats

import parzen as pz

# Weights, means and standard deviations, from Marron and Wand (1992).
MIXTURES = {
    "gaussian": ([1.0], [0.0], [1.0]),
    "kurtotic": ([2 / 3, 1 / 3], [0, 0], [1, 0.1]),
    "claw": ([0.5] + [0.1] * 5, [0, -1, -0.5, 0, 0.5, 1], [1] + [0.1] * 5),
    "discrete comb": (
        [2 / 7] * 3 + [1 / 21] * 3,
        np.array([-15, -3, 9, 16, 18, 20]) / 7,
        [2 / 7] * 3 + [1 / 21] * 3,
    ),
}


def normal(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def with_ties(x, share, value=0.0):
    return np.r_[np.full(round(share * x.size), value), x[round(share * x.size) :]]


def error_ratio(weights, means, sds):
    """The mean integrated squared error of `auto`, over that of each sample's best bandwidth."""
    rng, grid = np.random.default_rng(11), np.linspace(-5, 5, 1001)
    truth = stats.norm.pdf(grid[:, None], means, sds) @ weights
    chosen = best = 0.0
    for _ in range(30):
        component = rng.choice(weights.size, 1000, p=weights)
        x = rng.normal(means[component], sds[component])
        errors = [
            ((pz.density(x, bw).pdf(grid) - truth) ** 2).sum()
            for bw in ["auto", *np.geomspace(0.025, 0.45, 25)]
        ]
        chosen, best = chosen + errors[0], best + min(errors)
    return chosen / best


def test_comes_close_to_the_best_bandwidth():
    ratios = [error_ratio(*map(np.array, mixture)) for mixture in MIXTURES.values()]
    assert stats.gmean(ratios) <= 1.12
    assert max(ratios) <= 1.6


@pytest.mark.parametrize("n", [100, 3000, 1_000_000])
@pytest.mark.parametrize("tick", [0.1, 0.5, 2])
def test_rounded_values_give_one_peak(n, tick):
    x = (stats.norm.ppf((np.arange(n) + 0.5) / n) / tick).round() * tick
    kde = pz.density(x, "auto")
    heights = kde.pdf(np.linspace(-2, 2, 801))
    assert np.count_nonzero(np.diff(np.sign(np.diff(heights)))) == 1
    assert kde.bw < max(0.76 * tick, 1.3 * n**-0.2)


@pytest.mark.parametrize("n", [100, 3000, 1_000_000])
@pytest.mark.parametrize("share", [0.03, 0.3, 0.49, 0.8])
def test_zeros_leave_the_rest_smooth(n, share):
    best_for_rest = 1.06 * (n * (1 - share)) ** -0.2
    assert 0.6 < pz.bandwidth(with_ties(normal(n), share), "auto") / best_for_rest < 1.4


@pytest.mark.parametrize("n", [50, 300])
def test_a_few_ties_do_not_pass_for_structure(n):
    found = [pz.bandwidth(with_ties(normal(n, seed), 0.7 / n**0.5), "auto") for seed in range(100)]
    assert min(found) > 0.25 * 1.06 * n**-0.2


def test_a_code_for_missing_values_is_not_a_tick():
    x = with_ties(normal(3000), 0.3, -999)
    assert pz.bandwidth(x, "auto") == pytest.approx(1.06 * 2100**-0.2, rel=0.2)


def test_an_outlier_among_mostly_zeros():
    x = with_ties(normal(3000), 0.6)
    assert pz.bandwidth(np.r_[x, 1e100], "auto") == pytest.approx(pz.bandwidth(x, "auto"), rel=0.05)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_changes_of_a_price_in_cents(dtype):
    prices = (20 + 0.01 * normal(5000).cumsum()).round(2).astype(dtype)
    assert pz.bandwidth(np.diff(prices), "auto") == pytest.approx(0.0075, rel=1e-2)
    returns = np.diff(np.log(prices.astype(float)))
    assert pz.bandwidth(returns, "auto") == pytest.approx(0.0075 / prices.max(), rel=2e-2)


def test_repeats_add_nothing_about_the_shape():
    x = normal(100)
    repeated = pz.bandwidth(x, "auto", counts=np.full(100, 1000))
    assert repeated == pytest.approx(pz.bandwidth(x, "auto"), rel=0.35)


def test_fine_rounding_hides_no_peaks():
    rng = np.random.default_rng(3)
    x = np.r_[rng.normal(size=1000), rng.normal(rng.integers(-2, 3, 1000) / 2, 0.1)]
    assert pz.bandwidth(x.round(2), "auto") == pytest.approx(pz.bandwidth(x, "auto"), rel=0.05)


@pytest.mark.parametrize("seed", range(60))
def test_always_answers_and_scales(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([2, 3, 5, 12, 60, 500])
    x = [
        rng.normal(size=n),
        np.r_[0, 1, rng.integers(0, 3, n - 2)],
        np.exp(6 * rng.normal(size=n)),
        with_ties(rng.normal(size=n), 0.5),
        np.r_[rng.normal(size=n - 1), 1e200],
    ][seed % 5]
    options = [{}, {"weights": rng.uniform(0.01, 1, n)}, {"counts": rng.integers(1, 9, n)}][
        seed % 3
    ]
    h = pz.bandwidth(x, "auto", **options)
    assert 0 < h < 2 * np.ptp(x)
    assert pz.bandwidth(3.7e-50 * x, "auto", **options) / 3.7e-50 == pytest.approx(h, rel=1e-5)
