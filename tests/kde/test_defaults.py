"""What `density` does with no options: its rule, and natural bounds."""

import dask.array as da
import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz


def draws(law, *parameters, size=2000):
    return getattr(np.random.default_rng(0), law)(*parameters, size=size)


Z = draws("normal")


@pytest.mark.parametrize("offset", [0, 5])
def test_far_apart_groups_keep_their_own_width(offset):
    region = pz.density(Z + offset + 100 * (np.arange(Z.size) % 2)).hdr(0.9)
    assert_allclose(region - offset, [[-1.7, 1.7], [98.3, 101.7]], atol=0.15)


def test_a_far_group_is_seen_beside_one_at_the_bound():
    kde = pz.density(np.r_[draws("exponential"), 1000 + Z[:750]])
    assert (kde.bounds, kde.bw < 0.6) == ((0, None), True)


@pytest.mark.parametrize("size", [500, 100_000])
def test_counts_and_hours_are_smooth(size):
    assert pz.density(draws("poisson", 4, size=size)).modes(prominence=0.01).size == 1
    hours = np.r_[draws("normal", 8, 1.5, size=size), draws("normal", 17, 2, size=size)]
    assert pz.density(hours.round() % 24).modes(prominence=0.01).size == 2


@pytest.mark.parametrize("size", [1000, 100_000])
@pytest.mark.parametrize("sd", [1, 4])
@pytest.mark.parametrize("unrounded", [0.001, 0.02, 0.15, 0.4])
def test_mostly_whole_numbers_make_no_comb(size, sd, unrounded):
    x = draws("normal", 0, sd, size=size)
    x = np.where(np.arange(size) < unrounded * size, x, x.round())
    for source in x, pz.Sketch().update(x), da.from_array(x, size // 2):
        kde = pz.density(source)
        assert kde.bw >= 0.749
        assert kde.modes(prominence=0.01).size == 1


@pytest.mark.parametrize(
    ("x", "bounds"),
    [
        (draws("exponential"), (0, None)),
        (-draws("exponential"), (None, 0)),
        (draws("random"), (0, 1)),
        (draws("beta", 1, 9), (0, None)),
        (draws("beta", 9, 1), (None, 1)),
        (draws("poisson", 2), (-0.5, None)),
        (draws("random").round(1), (-0.05, 1.05)),
        (draws("poisson", 2) + 0.5, (0, None)),
        (Z.clip(0), (0, None)),
        (Z, None),
        (Z + 10, None),
        (draws("exponential") + 5, None),
        (draws("uniform", 0, 7), (0, None)),
    ],
    ids=lambda value: "" if isinstance(value, np.ndarray) else str(value),
)
def test_natural_bounds(x, bounds):
    for source in x, pz.Sketch().update(x), da.from_array(x, 700):
        kde = pz.density(source)
        assert (kde.rule, kde.bounds, "bounded" in kde.label) == ("auto", bounds, bool(bounds))
        assert kde.bw == pytest.approx(pz.bandwidth(x), rel=1e-3)
    if not bounds:
        assert kde.bw == pytest.approx(pz.bandwidth(x, "auto"), rel=1e-3)


def test_waits_start_at_zero():
    kde = pz.density(draws("exponential"))
    assert kde.cdf(0) == 0
    assert_allclose(kde.hdr(0.9), [[0, np.log(10)]], rtol=0.05, atol=1e-9)


@pytest.mark.parametrize(
    "options", [{"bw": "nrd0"}, {"bw": "auto"}, {"bw": 0.2}, {"h": 0.2}, {"bounds": (None, None)}]
)
def test_a_given_bandwidth_gives_the_plain_sum(options):
    x, at = draws("exponential"), np.linspace(-1, 3, 9)
    kde = pz.density(x, **options)
    assert kde.bounds is None
    assert_allclose(kde(at), truth.pdf(x, at, kde.bw), rtol=0, atol=1e-6)


@pytest.mark.parametrize("size", [1000, 1_000_000])
@pytest.mark.parametrize("law", ["exponential", "random", "half", "pole"])
def test_an_edge_is_not_taken_for_detail(law, size):
    x = {
        "half": lambda: abs(draws("normal", size=size)),
        "pole": lambda: draws("gamma", 0.4, size=size),
    }
    x = x[law]() if law in x else draws(law, size=size)
    assert pz.bandwidth(x) > (0.4 if law == "pole" else 0.8) * pz.bandwidth(x, "nrd0")


def test_detail_within_bounds_is_still_seen():
    rng = np.random.default_rng(1)
    claws = np.r_[rng.uniform(0, 3, 2000), rng.normal(rng.integers(1, 6, 2000) / 2, 0.05)]
    kde = pz.density(claws)
    assert kde.bounds == (0, None)
    assert_allclose(np.sort(kde.modes(prominence=0.3)), np.arange(1, 6) / 2, atol=0.02)


def test_bounded_shapes_are_far_closer_to_the_truth():
    rng, ratios = np.random.default_rng(2), []
    for law in (
        stats.lognorm(1),
        stats.expon(),
        stats.uniform(),
        stats.beta(0.5, 0.5),
        stats.gamma(2),
    ):
        edges = law.ppf(np.linspace(0, 1, 401))
        for size in 200, 2000:
            samples = law.rvs((5, size), random_state=rng)
            masses = [
                [np.diff(pz.density(x, bw).cdf(edges)) for x in samples] for bw in (None, "auto")
            ]
            masses = np.array(masses)
            errors = abs(masses - 1 / 400).sum(axis=2) + 1 - masses.sum(axis=2)
            ratios.append(np.divide(*errors.mean(axis=1)))
    assert stats.gmean(ratios) < 0.55


@pytest.mark.parametrize("law", ["exponential", "random"])
def test_the_bounded_rule_scales_with_the_data(law):
    x = draws(law)
    h = pz.bandwidth(x, bounds=(0, 1 if law == "random" else None))
    for scale in 1e-150, 3.7, 1e150:
        bounds = (7 * scale, 8 * scale if law == "random" else None)
        assert pz.bandwidth((x + 7) * scale, bounds=bounds) / scale == pytest.approx(h, rel=1e-5)


@pytest.mark.parametrize("seed", range(120))
def test_it_answers_wherever_nrd0_does(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([2, 3, 7, 40, 600, 20_000])
    x = [
        rng.random(n),
        rng.gamma(0.05, size=n),
        rng.exponential(size=n) * (rng.random(n) < 0.1),
        rng.choice(rng.random(4), n),
        np.exp(8 * rng.normal(size=n)).round(),
        np.r_[rng.exponential(size=n - 1), 1e200],
        rng.normal(0.5, 2, n).clip(0, 1),
        1e15 + rng.integers(0, 4, n),
    ][seed % 8] * rng.choice([1, -1, 1e-200])
    options = [{}, {"weights": rng.pareto(0.5, n)}, {"counts": rng.integers(1, 10**6, n)}][seed % 3]
    if np.ptp(x) == 0:
        x[0] += 1
    coarse = pz.Sketch(resolution=pz.bandwidth(x, "nrd0", **options) / 3)
    for source, given in (x, options), (coarse.update(x, **options), {}):
        try:
            pz.density(source, "nrd0", **given)
        except ValueError:
            continue
        kde = pz.density(source, **given)
        assert np.isfinite(kde.pdf(x[:50])).all()
        assert kde.cdf(2 * abs(x).max() + 50 * kde.bw) == pytest.approx(1)


def test_a_gentle_slope_between_two_bounds_is_not_flattened():
    p = (np.arange(1000) + 0.5) / 1000
    x = (np.sqrt(0.49 + 1.2 * p) - 0.7) / 0.6  # Quantiles of the density 0.7 + 0.6 x.
    assert_allclose(pz.density(x)([0, 0.5, 1]), [0.7, 1, 1.3], atol=0.07)


def test_a_small_pile_is_seen_in_any_order():
    x = draws("normal", size=100_000)
    x[:1000] = 0
    found = [pz.bandwidth(np.random.default_rng(seed).permutation(x)) for seed in range(8)]
    assert_allclose(found, pz.bandwidth(pz.Sketch().update(x)), rtol=1e-3)
