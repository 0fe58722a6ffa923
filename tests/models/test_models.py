"""The three models against their definitions in mpmath, and against R."""

import json
import math

import mpmath as mp
import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose

import parzen as pz
from parzen._engine import student

REFERENCE = json.loads((truth.DATA / "reference.json").read_text())


@pytest.fixture(autouse=True)
def _forty_digits():
    with mp.workdps(40):
        yield


def t_pdf(u, df):
    u, df = mp.mpf(u), mp.mpf(df)
    if df == mp.inf:
        return mp.npdf(u)
    return (1 + u**2 / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5)


def t_tail(u, df):
    u, df = abs(mp.mpf(u)), mp.mpf(df)
    if df == mp.inf:
        return mp.ncdf(-u)
    return mp.betainc(df / 2, 0.5, 0, df / (df + u**2), regularized=True) / 2


def skewed_pdf(z, df, gamma):
    return 2 / (gamma + 1 / mp.mpf(gamma)) * t_pdf(z * gamma if z < 0 else z / gamma, df)


@pytest.mark.parametrize("df", [0.1, 1, 2.5, 59, 61, 1e4, 1e12, math.inf])
@pytest.mark.parametrize("gamma", [1, 0.4, 30])
def test_logpdf_matches_the_formula(df, gamma):
    z = [-1e150, -1e9, -30, -1, 0, 1e-9, 0.5, 7, 1e100]
    truth = [float(mp.log(skewed_pdf(mp.mpf(v), df, gamma) / 2)) for v in z]
    assert_allclose(pz.SkewT(df, gamma, 0, 2).logpdf(2 * np.array(z)), truth, rtol=1e-13)


def test_logpdf_is_finite_where_the_standardised_value_overflows():
    truth = mp.log(skewed_pdf(-(mp.mpf(10) ** 450), 3, 0.5) * mp.mpf(10) ** 150)
    assert pz.SkewT(3, 0.5, 0, 1e-150).logpdf(-1e300) == pytest.approx(float(truth), rel=1e-13)


@pytest.mark.parametrize("df", [0.1, 1, 2.5, 6, 100, math.inf])
def test_both_tails_keep_their_relative_precision(df):
    model = pz.SkewT(df, 0.5)  # Four fifths of the mass lie below 0.
    for u in [0.3, 5, 30] + [1e8, 1e40] * (df < 10) + [1e60, 1e250] * (df <= 1):
        tail = float(2 * t_tail(u, df))
        assert model.cdf(-2 * u) == pytest.approx(0.8 * tail, rel=1e-11, abs=0)
        assert model.sf(u / 2) == pytest.approx(0.2 * tail, rel=1e-11, abs=0)
        assert model.ppf(0.8 * tail) == pytest.approx(-2 * u, rel=1e-9)


@pytest.mark.parametrize("df", [1, 3, 10, 30, 59, 61, 200, 1e6])
def test_the_smallest_probabilities_have_quantiles(df):
    p = np.geomspace(1e-300, 0.5, 61)
    model = pz.StudentT(df)
    assert_allclose(model.cdf(model.ppf(p)), p, rtol=1e-8)


def test_quantiles_match_r():
    truth = REFERENCE["skewed_t"]["true_ppf"]
    assert_allclose(pz.SkewT(df=6, gamma=0.4).ppf(truth["p"]), truth["x"], rtol=1e-12)


@pytest.mark.parametrize(("df", "gamma"), [(1.5, 1), (2.5, 0.4), (math.inf, 3)])
def test_shortfall_and_mean_match_quadrature(df, gamma):
    model = pz.SkewT(df, gamma, 1, 2)

    def moment(upper):
        cuts = [-mp.inf, upper] if upper <= 0 else [-mp.inf, 0, upper]
        with mp.workdps(20):
            return float(mp.quad(lambda z: z * skewed_pdf(z, df, gamma), cuts))

    for level in (0.5, 0.99):
        truth = -1 - 2 * moment((model.ppf(1 - level) - 1) / 2) / (1 - level)
        assert model.expected_shortfall(level) == pytest.approx(truth, rel=1e-8)
        upper = (model.mean() - level * (1 + 2 * moment((model.ppf(level) - 1) / 2) / level)) / (
            1 - level
        )
        assert model.expected_shortfall(level, "upper") == pytest.approx(upper, rel=1e-7)
    assert model.mean() == pytest.approx(1 + 2 * moment(mp.inf), rel=1e-8)


def test_moments_that_do_not_exist():
    for df in (0.5, 1):
        model = pz.StudentT(df)
        assert model.expected_shortfall(0.99) == math.inf
        assert math.isnan(model.mean())
        assert math.isnan(model.var())
    assert pz.SkewT(2, 3).var() == math.inf
    assert pz.StudentT(3, 5, 2).var() == pytest.approx(12)


@pytest.mark.parametrize("df", [0.01, 1, 4, 29, 31, 1e6])
def test_derivatives_of_the_normalising_constant(df):
    truth = [mp.diff(lambda eta: mp.log(t_pdf(0, 1 / eta)), 1 / mp.mpf(df), k) for k in (1, 2)]
    assert_allclose(student.log_peak_slopes(df), np.array(truth, float), rtol=1e-8, atol=1e-9)


def test_seeded_draws_are_numpys():
    expected = 1 + 2 * np.random.default_rng(3).standard_t(5, 20)
    assert_allclose(pz.StudentT(5, 1, 2).sample(20, rng=3), expected, rtol=1e-15)


def test_models_are_values():
    assert repr(pz.StudentT(np.int64(4), scale=2)) == "StudentT(df=4.0, loc=0.0, scale=2.0)"
    assert {pz.Normal(), pz.Normal(0, 1)} == {pz.Normal(loc=0.0)}
    assert pz.SkewT(6, 0.4).parameters == {"df": 6, "gamma": 0.4, "loc": 0, "scale": 1}


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"df": 0}, ValueError, "df must be positive"),
        ({"df": math.nan}, ValueError, "df must be a number"),
        ({"df": "4"}, TypeError, "df must be a number"),
        ({"gamma": -1}, ValueError, "gamma must lie"),
        ({"loc": math.inf}, ValueError, "loc must be finite"),
        ({"loc": [0, 1]}, TypeError, "loc must be a number"),
        ({"scale": 0}, ValueError, "scale must be positive"),
    ],
)
def test_bad_parameters_are_named(change, error, message):
    with pytest.raises(error, match=message):
        pz.SkewT(**{"df": 4, "gamma": 1} | change)


def test_a_large_array_keeps_its_order_through_the_threads():
    x, t = np.random.default_rng(0).normal(size=100_000), pz.StudentT(2)
    below = 0.5 + x / (2 * np.sqrt(2 + x * x))
    assert_allclose(t.cdf(x), below, rtol=1e-12)
    assert_allclose(t.sf(-x), below, rtol=1e-12)
    assert_allclose(t.ppf(below), x, atol=1e-7)
