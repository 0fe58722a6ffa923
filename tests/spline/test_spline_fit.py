"""`fit(x)` against the distributions that its samples came from."""

import math

import dask.array as da
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import parzen as pz


def draw(law, n, seed=0):
    return law.rvs(n, random_state=np.random.default_rng(seed))


def l1(estimate, law):
    """The integrated absolute error, from the masses of cells between the true quantiles."""
    levels = np.linspace(0, 1, 501)
    edges = np.r_[-np.inf, law.ppf(levels[1:-1]), np.inf]
    return np.abs(np.diff(estimate.cdf(edges)) - np.diff(levels)).sum()


def mixture(rng, n, means, sds, shares=None):
    part = rng.choice(len(means), n, p=shares)
    return rng.normal(np.take(means, part), np.take(sds, part))


LAWS = {
    "normal": stats.norm(3, 2),
    "t": stats.t(3),
    "Cauchy": stats.cauchy(),
    "lognormal": stats.lognorm(2),
    "exponential": stats.expon(),
    "shifted exponential": stats.expon(-5),
    "gamma with a pole": stats.gamma(0.3),
    "uniform": stats.uniform(4, 3),
    "U": stats.beta(0.5, 0.5),
    "Pareto": stats.pareto(2),
}


@pytest.mark.parametrize("name", LAWS)
def test_it_is_closer_to_the_truth_than_the_kde(name):
    samples = [draw(LAWS[name], 1000, seed) for seed in range(6)]
    ours, kde = (sum(l1(f(x), LAWS[name]) for x in samples) for f in (pz.fit, pz.density))
    assert ours < 0.85 * kde


@pytest.mark.parametrize("name", LAWS)
def test_the_error_goes_on_falling_in_large_samples(name):
    assert l1(pz.fit(draw(LAWS[name], 300_000)), LAWS[name]) < 0.008


@pytest.mark.parametrize("n", [30, 200])
def test_normal_samples_rarely_show_a_second_mode(n):
    rng = np.random.default_rng(n)
    assert np.mean([pz.fit(rng.normal(size=n)).modes().size > 1 for _ in range(150)]) < 0.05


def test_a_chance_gap_in_a_large_sample_does_not_part_it():
    x = stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000)
    assert pz.fit(np.delete(x, np.r_[2980:2988, 3000:3014, 3026:3034])).modes().size == 1


def test_real_peaks_are_found():
    means = [0, -1, -0.5, 0, 0.5, 1]
    claw = mixture(np.random.default_rng(0), 3000, means, [1] + [0.1] * 5, [0.5] + [0.1] * 5)
    assert_allclose(np.sort(pz.fit(claw).modes()), means[1:], atol=0.05)


def test_the_tails_of_returns_have_no_bumps():
    assert pz.fit(pz.log_returns(pz.datasets.sp500())).modes().size == 1


def test_bands_cover_the_true_density():
    hits, together = [], []
    for law in LAWS.values():
        at = law.ppf(np.linspace(0.01, 0.99, 50))
        for seed in range(15):
            estimate = pz.fit(draw(law, 500, seed))
            for found, simultaneous in (hits, False), (together, True):
                lower, upper = estimate.band(at, simultaneous=simultaneous)
                found.append((lower <= law.pdf(at)) & (law.pdf(at) <= upper))
    assert 0.9 < np.mean(hits) < 0.98
    assert np.all(together, axis=1).mean() > 0.95


def test_a_band_keeps_its_shape_and_is_low_where_there_is_no_data():
    estimate = pz.fit(1 + draw(stats.expon(), 2000))
    lower, upper = estimate.band([[0.2, 0.6], [1.5, 2]])
    assert lower.shape == (2, 2)
    assert upper[0].max() < 0.01
    assert_allclose(upper[1] - lower[1], 3.92 * estimate.standard_error([1.5, 2]), rtol=0.01)
    with pytest.raises(ValueError, match="finite"):
        estimate.band([math.nan])


@pytest.mark.parametrize("unit", [1e-250, 1e-7, -1, 1e250])
@pytest.mark.parametrize("name", ["t", "exponential"])
def test_units_do_not_matter(name, unit):
    x, at = draw(LAWS[name], 500), np.array([0.1, 1, 3])
    expected = pz.fit(x).pdf(at)
    assert_allclose(
        pz.fit(x * unit).pdf(at * unit) * abs(unit), expected, 0.03 if unit < 0 else 1e-5
    )


def test_the_order_and_the_threads_do_not_matter():
    x, at = draw(LAWS["t"], 600_000), np.linspace(-9, 9, 50)
    assert_array_equal(pz.fit(x).pdf(at), pz.fit(x, workers=1).pdf(at))
    assert_array_equal(pz.fit(x[:900]).pdf(at), pz.fit(np.sort(x[:900])).pdf(at))


@pytest.mark.parametrize("n", [300, 100_000])
@pytest.mark.parametrize("typos", [[1e12], [-1e12, 1e6], [1e100, 1e100]])
@pytest.mark.parametrize("name", ["normal", "lognormal"])
def test_typos_do_not_disturb_the_rest(name, typos, n):
    x = draw(LAWS[name], n)
    estimate = pz.fit(np.r_[x, typos])
    assert l1(estimate, LAWS[name]) < 2 * l1(pz.fit(x), LAWS[name]) + 6 / n + 0.003
    assert np.isfinite(estimate.logpdf(typos)).all()


@pytest.mark.parametrize("means", [[0, 100], [0, 1e9], [0, 1e7, 2e7, 3e7], np.arange(20) * 1e3])
def test_far_apart_groups_keep_their_shapes(means):
    estimate = pz.fit(mixture(np.random.default_rng(0), 1000 * len(means), means, np.ones(20)))
    assert estimate.step is None
    assert_allclose(estimate.hdr(0.9), np.add.outer(means, [-1.645, 1.645]), rtol=0, atol=0.25)


def test_rounding_is_undone():
    estimate = pz.fit(draw(stats.norm(), 50_000).round())
    assert (estimate.step, estimate.atoms) == (1, {})
    assert l1(estimate, stats.norm()) < 0.015
    assert estimate.var() == pytest.approx(1, abs=0.02)  # The sample's is 1.08.


@pytest.mark.parametrize(
    "shares", [[0.9, 0.09, 0.01], [0.4, 0.1, 0.05, 0.1, 0.35], [0.02, 0.96, 0.02], [1 / 6] * 6]
)
def test_each_whole_number_keeps_its_share(shares):
    x = np.random.default_rng(0).choice(len(shares), 20_000, p=shares) + 1
    assert_allclose(np.diff(pz.fit(x).cdf(np.arange(len(shares) + 1) + 0.5)), shares, atol=0.01)


@pytest.mark.parametrize(
    "counts", [[900, 100], [99_999, 1], [10, 990], [740, 220, 35, 5], [20, 180, 800]]
)
def test_crowded_whole_numbers_keep_their_mean(counts):
    values = np.arange(len(counts))
    estimate, shares = pz.fit(values, counts=counts), np.divide(counts, sum(counts))
    assert estimate.mean() == pytest.approx(shares @ values, abs=0.01)
    assert_allclose(estimate.cdf(values + 0.5), shares.cumsum(), atol=0.015)


@pytest.mark.parametrize("period", [None, 3.9, 4, 7.77])
def test_a_few_uneven_values_keep_their_shares(period):
    estimate = pz.fit(np.repeat([2, 3, 3.4], [49, 1, 950]), period=period)
    assert_allclose(estimate.cdf([1.5, 2.5, 3.2, 3.7]), [0, 0.049, 0.05, 1], atol=0.02)


def test_the_density_at_whole_numbers_is_their_share():
    law, at = stats.geom(0.3), np.arange(1, 7)
    assert_allclose(pz.fit(draw(law, 20_000)).pdf(at), law.pmf(at), rtol=0.05)


def test_a_common_value_does_not_spread_towards_a_far_one():
    x = np.r_[np.random.default_rng(0).geometric(0.4, 2000), -5000]
    assert pz.fit(x).cdf(0.5) < 0.01


def test_heaps_on_round_numbers_are_no_atoms():
    rng = np.random.default_rng(0)
    steps = rng.choice([1, 5, 10], 5000)
    assert not pz.fit((rng.gamma(9, 4, 5000) / steps).round() * steps).atoms


def tied_samples():
    rng = np.random.default_rng(0)
    smooth = rng.normal(500, 100, 5000)
    return {
        "counts": rng.poisson(6, 5000),
        "mostly whole": np.where(rng.random(5000) < 0.02, smooth / 30, (smooth / 30).round()),
        "heaped": np.where(rng.random(5000) < 0.5, smooth.round(-1), smooth.round()),
        "converted": ((smooth / 20).round() * 2.54).round(1),
        "resampled": rng.choice(smooth[:200], 2000),
        "roots of counts": np.sqrt(rng.poisson(20, 3000)),
        "returns in ticks": np.diff(
            np.log((20 * np.exp(rng.normal(0, 1e-3, 5000).cumsum())).round(2))
        ),
    }


@pytest.mark.parametrize("name", tied_samples())
def test_ties_make_no_comb(name):
    estimate = pz.fit(tied_samples()[name])
    assert estimate.modes(prominence=0.01).size == 1
    assert not estimate.atoms


def test_piles_become_atoms():
    x = draw(stats.norm(1), 5000).clip(0, 2.5)
    estimate, low, high = pz.fit(x), np.mean(x == 0), np.mean(x == 2.5)
    assert estimate.atoms == pytest.approx({0: low, 2.5: high})
    assert_allclose(estimate.pdf([0.1, 1, 2.4]), stats.norm(1).pdf([0.1, 1, 2.4]), rtol=0.1)
    assert_allclose(estimate.cdf([-1e-9, 0, 2.5 - 1e-9, 2.5]), [0, low, 1 - high, 1], atol=1e-8)
    assert_allclose(estimate.sf([0, 2.5]), [1 - low, 0], atol=1e-8)
    assert_array_equal(estimate.ppf([low / 2, estimate.cdf(0), 1 - high / 2]), [0, 0, 2.5])
    assert_allclose([estimate.mean(), estimate.var()], [x.mean(), x.var()], rtol=0.005)
    assert estimate.expected_shortfall(0.99, tail="upper") == pytest.approx(2.5)
    assert estimate.expected_shortfall(0.7) == pytest.approx(-np.sort(x)[:1500].mean(), abs=0.005)
    draws = estimate.sample(50_000, rng=0)
    assert_allclose([np.mean(draws == 0), np.mean(draws == 2.5)], [low, high], atol=0.006)
    assert draws.max() == 2.5
    assert estimate.hdr(0.1).tolist() == [[0, 0]]
    assert np.isfinite(estimate.logpdf(3.0))


def test_rain_is_an_atom_and_the_rest():
    rng = np.random.default_rng(0)
    x = (rng.gamma(0.8, 0.1, 50_000) * (rng.random(50_000) < 0.07)).round(2)
    estimate = pz.fit(x)
    assert (estimate.step, estimate.bounds) == (0.01, (0, None))
    assert estimate.atoms == pytest.approx({0: np.mean(x == 0)})
    assert estimate.sf(0.105) == pytest.approx(np.mean(x > 0.105), rel=0.05)


def test_natural_bounds_are_kept_only_where_values_come_near():
    waits = draw(stats.expon(), 1000)
    assert pz.fit(waits).support() == (0, math.inf)
    assert pz.fit(-waits).bounds == (None, 0)
    assert pz.fit(draw(stats.beta(1, 1), 1000)).bounds == (0, 1)
    assert pz.fit(waits, bounds=(None, None)).bounds is None
    assert pz.fit(draw(stats.norm(170, 10), 1000)).bounds is None
    assert pz.fit(waits).logpdf(-1e-9) == -math.inf


def test_given_bounds_hold_all_the_mass():
    law = stats.truncnorm(-1, 2, 50, 20)
    estimate = pz.fit(draw(law, 5000), bounds=(30, 90))
    assert_array_equal(estimate.cdf([30, 90]), [0, 1])
    assert_allclose(estimate.pdf([30, 90]), law.pdf([30, 90]), rtol=0.15)


@pytest.mark.parametrize("name", ["normal", "uniform", "shifted exponential"])
def test_the_log_density_is_finite_everywhere(name):
    estimate = pz.fit(draw(LAWS[name], 1000) - 5)
    assert np.isfinite(estimate.logpdf([-1e308, -1e9, -50, 50, 1e9, 1e308])).all()


@pytest.mark.parametrize("concentration", [0.5, 4, 400])
def test_a_circle_has_no_seam(concentration):
    law, at = stats.vonmises(concentration), np.linspace(-math.pi, math.pi, 2001)
    estimate = pz.fit(draw(law, 3000), period=2 * math.pi)
    assert np.trapezoid(np.abs(estimate.pdf(at) - law.pdf(at)), at) < 0.06
    assert estimate.pdf(1e-9) == pytest.approx(estimate.pdf(-1e-9), rel=1e-6)
    lower, upper = estimate.band([-0.01, 0.01])
    assert (lower < law.pdf(0.01)).all()
    assert (law.pdf(0.01) < upper).all()


def test_hours_of_the_day_have_one_peak():
    estimate = pz.fit(draw(stats.norm(23, 3), 5000).round() % 24, period=24)
    assert estimate.step == 1
    assert_allclose(estimate.modes(), [23], atol=0.3)


@pytest.mark.parametrize("law", [stats.gamma(0.02), stats.lognorm(8, scale=1e-20)])
def test_a_spike_just_above_zero_stays_on_its_side_of_a_circle(law):
    x = draw(law, 1000)
    assert pz.fit(x, period=50 * x.max()).cdf(x.max()) > 0.95


@pytest.mark.parametrize("period", [24, 24.3, 1e8 + 0.51])
def test_counts_on_a_circle_keep_their_mean_whatever_the_period(period):
    x = np.random.default_rng(0).poisson(0.5, 2000)
    estimate = pz.fit(x, period=period)
    quantiles = estimate.ppf((np.arange(2000) + 0.5) / 2000)
    unwound = np.where(quantiles > period / 2, quantiles - period, quantiles)
    assert unwound.mean() == pytest.approx(x.mean(), abs=0.01)
    assert estimate.cdf(2.5) - estimate.cdf(0.5) == pytest.approx(np.mean(x % 3 > 0), abs=0.01)


def test_calm_among_wind_directions_is_an_atom():
    rng = np.random.default_rng(0)
    directions = np.degrees(rng.vonmises(4, 0.3, 20_000)).round(-1)
    assert not pz.fit(directions, period=360).atoms
    calm = np.where(rng.random(20_000) < 0.04, 0, directions)
    assert pz.fit(calm, period=360).atoms == pytest.approx({0: 0.04}, abs=0.006)


def test_a_plot_says_when_its_count_of_hidden_values_is_approximate():
    def note(n):
        axes = pz.fit(draw(stats.lognorm(2), n)).plot(Figure().subplots())
        return next(text.get_text() for text in axes.texts if "values" in text.get_text())

    assert "about" in note(100_000)
    assert "about" not in note(5000)


def test_counts_are_repeats_and_weights_reshape():
    x, at = draw(stats.gamma(4), 3000).round(1), np.linspace(0.5, 12, 20)
    values, counts = np.unique(x, return_counts=True)
    assert_allclose(pz.fit(values, counts=counts).pdf(at), pz.fit(x).pdf(at), rtol=1e-9)
    wide = draw(stats.norm(0, 2), 5000)
    weights = stats.norm(1).pdf(wide) / stats.norm(0, 2).pdf(wide)
    assert l1(pz.fit(wide, weights=weights * 1e-80), stats.norm(1)) < 0.04


@pytest.mark.parametrize("source", ["sketch", "coarse sketch", "dask"])
@pytest.mark.parametrize("cap", [3, math.inf])
def test_sketches_and_dask_agree_with_rows(source, cap):
    x, at = draw(stats.t(4), 100_000).clip(max=cap), np.linspace(-5, 5, 41)
    data = {
        "sketch": lambda: pz.Sketch().update(x),
        "coarse sketch": lambda: pz.Sketch(resolution=0.02).update(x),
        "dask": lambda: da.from_array(x, chunks=30_000),
    }[source]()
    estimate, expected = pz.fit(data), pz.fit(x)
    assert estimate.atoms == pytest.approx(expected.atoms, abs=2e-4)
    assert_allclose(estimate.cdf(at), expected.cdf(at), atol=1e-3)


def test_queries_match_quadrature_of_the_density():
    estimate, p = pz.fit(draw(stats.t(5), 500)), np.random.default_rng(0).random(40_000)
    x = np.linspace(*estimate.ppf([1e-15, 1 - 1e-15]), 400_001)
    below = integrate.cumulative_simpson(estimate.pdf(x), x=x, initial=0)
    assert_allclose(estimate.cdf(x), below, atol=1e-8)
    assert_allclose(estimate.cdf(estimate.ppf(p)), p, rtol=1e-12)
    assert_array_equal(estimate.pdf(x)[::10_000], estimate.pdf(x[::10_000]))


def awkward_sample(rng):
    n = rng.choice([2, 3, 4, 7, 20, 200])
    x = rng.permutation(
        [
            rng.standard_cauchy(n),
            rng.lognormal(0, 8, n),
            rng.beta(0.05, 0.05, n),
            rng.poisson(0.3, n),
            rng.choice(rng.normal(size=3), n),
            rng.normal(size=n) * 10.0 ** rng.integers(-8, 2, n),
            np.where(rng.random(n) < 0.7, -999, rng.normal(size=n)),
        ]
    )[0]
    x = (x + rng.choice([0, 0, 1e9, 1e15])) * rng.choice([1, -1, 1e-200, 1e200])
    options = [
        {},
        {"weights": rng.lognormal(0, 5, n)},
        {"counts": rng.integers(1, 10**10, n)},
        {"bounds": (x.min(), x.max())},
        {"period": 1.3 * np.ptp(x)},
    ]
    return x, options[rng.integers(5)]


def test_it_never_fails_on_data_with_a_spread():
    rng, p = np.random.default_rng(0), np.array([1e-9, 0.1, 0.5, 0.9, 1 - 1e-9])
    for x, options in (awkward_sample(rng) for _ in range(400)):
        if np.ptp(x) > 1e-290:
            estimate = pz.fit(x, **options)
            quantiles = estimate.ppf(p)
            assert np.isfinite([*estimate.logpdf(x), *estimate.band(x)[1], *quantiles]).all()
            assert (estimate.cdf(np.nextafter(quantiles, math.inf)) > p - 1e-9).all()
            assert (estimate.cdf(np.nextafter(quantiles, -math.inf)) < p + 1e-9).all()


@pytest.mark.parametrize("offset", [1.0, -1e9, 1e9 + 0.1, 1.7e18])
@pytest.mark.parametrize(("law", "floats"), [("uniform", 20), ("exponential", 5), ("normal", 5)])
def test_a_bulk_that_is_a_few_floats_wide_keeps_its_cdf(offset, law, floats):
    steps = np.rint(floats * getattr(np.random.default_rng(0), law)(size=2000))
    x = np.sort(offset + abs(np.spacing(offset)) * np.append(steps, 200))
    below, through = (x.searchsorted(x, side) / x.size for side in ("left", "right"))
    found = pz.fit(x).cdf(x)
    assert (below - 0.05 < found).all()
    assert (found < through + 0.05).all()


@pytest.mark.parametrize("period", [None, 1e16])
@pytest.mark.parametrize(
    "x", [[0.3, 0.1 + 0.2, 0.3] * 50, 1e15 + np.arange(90.0) % 7, [1, 1 + 2e-16]]
)
def test_values_that_differ_only_in_their_last_digits_are_atoms(x, period):
    values, counts = np.unique(x, return_counts=True)
    for estimate in pz.fit(x, period=period), pz.fit(pz.Sketch().update(x)):
        assert list(estimate.atoms) == values.tolist()
        assert_allclose(estimate.cdf(values), counts.cumsum() / len(x), rtol=0, atol=1e-9)
        assert np.isfinite(estimate.logpdf(values)).all()


@pytest.mark.parametrize("piled", [[0.3, 0.1 + 0.2], [0, 2.2e-16], [0, 1e-4], [4, 5, 6]])
def test_neighbouring_piles_keep_their_mass(piled):
    x = np.r_[np.random.default_rng(0).normal(size=1000), np.repeat(piled, 300)]
    estimate, at = pz.fit(x), np.r_[np.linspace(-3, 7, 101), piled]
    assert estimate.atoms == pytest.approx(dict.fromkeys(piled, 300 / x.size))
    truth = 1000 * stats.norm.cdf(at) + 300 * (at[:, None] >= piled).sum(1)
    assert_allclose(estimate.cdf(at), truth / x.size, atol=0.02)


def test_the_returns_of_a_fixed_rate_are_atoms_despite_their_last_digits():
    steady = np.diff(np.log(100 * 1.003 ** np.arange(1001)))
    atoms = pz.fit(np.r_[steady, np.random.default_rng(0).normal(0, 0.01, 1000)]).atoms
    assert_allclose([*atoms], math.log(1.003), rtol=1e-9)
    assert sum(atoms.values()) == pytest.approx(0.5)


@pytest.mark.parametrize("sd", [40, 100, 300])
def test_p_values_that_underflow_keep_their_distribution(sd):
    x = 2 * stats.norm.sf(abs(draw(stats.norm(0, sd), 100_000)))
    at = np.array([1e-300, 1e-200, 1e-100, 1e-10, 0.05, 0.5])
    assert_allclose(pz.fit(x).cdf(at), 2 * stats.norm.sf(stats.norm.isf(at / 2) / sd), atol=0.01)


@pytest.mark.parametrize("decades", [20, 200, 320])
def test_values_of_either_sign_over_hundreds_of_powers_of_ten(decades):
    rng = np.random.default_rng(0)
    x = 10 ** rng.uniform(-decades, 0, 5000) * rng.choice([-1, 1], 5000)
    shares = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
    assert_allclose(pz.fit(x).sf(10 ** (-decades * shares)), shares / 2, atol=0.03)


def test_a_bulk_among_the_smallest_floats_is_fitted_or_refused_by_name():
    bulk = 5e-324 * np.arange(3).repeat(1000)
    assert pz.fit(np.r_[bulk, 1, 2, 4]).cdf(1e-300) == pytest.approx(0.999, abs=1e-3)
    with pytest.raises(ValueError, match="Rescale"):
        pz.density(bulk[:2000])


def test_a_spike_a_few_floats_wide_keeps_its_mass_among_other_values():
    rng = np.random.default_rng(1)
    for _ in range(300):
        at, floats = rng.choice([1, 0.3, 1e9, -5, 1e-7]), rng.choice([1, 2, 5, 30, 100])
        spike = at + np.spacing(at) * rng.integers(floats + 1, size=200)
        x = np.r_[spike, at + rng.normal(size=rng.choice([2, 10, 50])) * rng.choice([1, at])]
        around = at + abs(np.spacing(at)) * np.array([-1, 1]) * (10 * floats + 20)
        assert_allclose(pz.fit(x).cdf(around), (x < around[:, None]).mean(1), atol=0.08)


def test_a_curve_ends_where_the_mass_does():
    estimate = pz.fit(np.random.default_rng(0).normal(size=500))
    x, _ = estimate.curve()
    assert -100 < x[0] < x[-1] < 100
    assert estimate.cdf(x[0]) + estimate.sf(x[-1]) < 1e-16


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "empty"),
        ([3.0], {}, "single value"),
        ([2, 2, 2], {}, "all equal"),
        ([0, 1e-320], {}, "Rescale"),
        ([1, 2, math.nan], {}, "missing"),
        ([1, 2, math.inf], {}, "infinite"),
        ([1, 2, 3], {"bounds": (1.5, None)}, "outside"),
        ([1, 2, 3], {"bounds": (0, 9), "period": 9}, "does not go with"),
    ],
)
def test_bad_input_is_refused(x, options, message):
    with pytest.raises(ValueError, match=message):
        pz.fit(x, **options)
