"""Fits against R, a general optimiser, and the invariances of maximum likelihood."""

import json
import math

import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose
from scipy import optimize, stats

import parzen as pz
from parzen._engine.jit import frozen
from parzen._engine.likelihood import Point, surface

MODELS = ("normal", "robust-normal", "t", "skew-t")
REFERENCE = json.loads((truth.DATA / "reference.json").read_text())
SAMPLES = {
    "sp500": lambda: np.asarray(pz.log_returns(pz.datasets.sp500())),
    "skewed_t": lambda: np.asarray(pz.datasets.skewed_t()),
}
R = np.array([-0.031, -0.012, -0.004, 0.0, 0.002, 0.005, 0.009, 0.021])
T = 0.01 * stats.t.ppf((np.arange(500) + 0.5) / 500, 4)


def assert_same(model, other, rel=1e-6):
    assert model.parameters == pytest.approx(other.parameters, rel=rel)


@pytest.mark.parametrize("name", SAMPLES)
def test_fits_match_r(name):
    x, truth = SAMPLES[name](), REFERENCE[name]
    sd = truth["sd"] * math.sqrt(1 - 1 / x.size)
    assert_same(pz.fit(x, "normal"), pz.Normal(truth["mean"], sd), 1e-12)
    assert_same(pz.fit(x, "robust-normal"), pz.Normal(truth["median"], truth["mad"]), 1e-11)
    *parameters, likelihood = truth["t_fit"].values()
    assert_same(pz.fit(x, "T"), pz.StudentT(*parameters), 1e-5)
    assert stats.t.logpdf(x, **pz.fit(x, "t").parameters).sum() >= likelihood - 1e-10


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("unit", "offset"), [(1e-150, 0), (1e150, 0), (-3, 0), (1, 2.0**30)])
def test_fits_follow_the_units(model, unit, offset):
    x = np.round(SAMPLES["skewed_t"]() * 2**20) / 2**20  # So that the offset adds exactly.
    expected = pz.fit(x, model).parameters
    expected["scale"] *= abs(unit)
    if "gamma" in expected and unit < 0:
        expected["gamma"] **= -1
    found = pz.fit(x * unit + offset, model).parameters
    found["loc"] = (found["loc"] - offset) / unit
    assert found == pytest.approx(expected, rel=2e-6, abs=0)


def test_small_units_do_not_stop_the_fit_short():
    assert pz.fit(T / 100, "t").df == pytest.approx(4.093, abs=5e-4)


def test_light_tails_have_infinite_df():
    x = np.arange(-5, 6) / 100
    assert pz.fit(x, "t").parameters == pytest.approx(
        {"df": math.inf, "loc": 0, "scale": 0.0316228}, abs=1e-7
    )
    assert pz.fit(x, "skew-t").df == math.inf


def test_var_and_es_come_from_one_normal():
    model = pz.fit(R, "normal")
    assert model.value_at_risk(0.99) == pytest.approx(0.0347557, abs=1e-7)
    assert model.expected_shortfall(0.99) == pytest.approx(0.0396363, abs=1e-7)


SHAPES = {
    "normal": lambda rng: rng.normal(size=300),
    "Cauchy": lambda rng: rng.standard_cauchy(100),
    "uniform": lambda rng: rng.random(100),
    "one-sided": lambda rng: rng.exponential(size=200),
    "lognormal": lambda rng: -rng.lognormal(0, 2, 200),
    "rounded": lambda rng: np.round(2 * rng.standard_t(4, 300)),
    "outlier": lambda rng: np.append(rng.normal(size=300), 1e300),
    "tiny units and an outlier": lambda rng: np.append(1e-150 * rng.normal(size=900), -1e300),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_general_optimiser_finds_nothing_better(shape):
    x = SHAPES[shape](np.random.default_rng(4))
    heights = []
    for model in (pz.fit(x, "normal"), pz.fit(x, "t"), pz.fit(x, "skew-t")):
        heights.append(model.logpdf(x).sum())
        if isinstance(model, pz.Normal):
            continue

        def depth(p, model=model):
            moved = {"df": 1 / max(abs(1 / model.df + p[0]), 1e-99)}
            moved |= {"loc": model.loc + p[1] * model.scale, "scale": model.scale * math.exp(p[2])}
            if isinstance(model, pz.SkewT):
                moved["gamma"] = np.clip(model.gamma * math.exp(p[3]), 0.01, 100)
            return -type(model)(**moved).logpdf(x).sum()

        options = {"maxfev": 200, "initial_simplex": 0.003 * np.eye(5, 4, -1)}
        found = optimize.minimize(depth, np.zeros(4), method="Nelder-Mead", options=options)
        assert -found.fun <= heights[-1] + 1e-8
    assert np.diff(heights).min() >= -1e-9


def test_one_sided_data_gives_a_half_t():
    x = 5 + abs(np.random.default_rng(1).standard_t(5, 5000))
    model = pz.fit(x, "skew-t")
    assert model.gamma > 20
    assert model.cdf(5) < 1e-3
    assert stats.kstest(x, model.cdf).pvalue > 0.05


def test_a_large_sample_recovers_its_parameters():
    truth = pz.SkewT(5, 0.7, 10, 2)
    assert_same(pz.fit(truth.sample(600_000, rng=1), "skew-t"), truth, 0.02)


@pytest.mark.parametrize("model", MODELS)
def test_weights_and_counts(model):
    rng = np.random.default_rng(2)
    x, counts = pz.SkewT(4, 0.8).sample(400, rng), rng.integers(0, 200, 400)
    repeated = pz.fit(np.repeat(x, counts), model)
    assert_same(pz.fit(x, model, counts=counts), repeated)
    if model != "robust-normal":
        assert_same(pz.fit(x, model, weights=counts * 1e-200), repeated)
    padded = pz.fit([*x, 1e9, math.nan], model, weights=[3] * 400 + [0, 3], nan_policy="omit")
    assert_same(padded, pz.fit(x, model))


@pytest.mark.parametrize("eta", [1e-6, 0.25, 5])
def test_derivatives_match_finite_differences(eta):
    rng = np.random.default_rng(0)
    x, weights = frozen(rng.standard_t(9, 50)), frozen(rng.random(50))
    at = np.array([0.1, 0, eta, -0.3])
    here = surface(x, weights, 0.2, Point(*at))
    model = pz.SkewT(1 / eta, math.exp(-0.3), 0.3, 1)
    assert here.value == pytest.approx(np.average(model.logpdf(x), weights=weights), rel=1e-13)
    for i, step in enumerate(9e-7 * np.eye(4)):
        up, down = (surface(x, weights, 0.2, Point(*(at + s))) for s in (step, -step))
        assert here.gradient[i] == pytest.approx((up.value - down.value) / 18e-7, abs=1e-7)
        slopes = (up.gradient - down.gradient) / 18e-7
        slopes[0] -= here.gradient[0] * (i == 1)  # The shift's unit moves with the scale.
        assert_allclose(here.hessian[i], slopes, atol=1e-6 if eta > 0.1 else 0.02)


@pytest.mark.parametrize("model", ["t", "skew-t"])
@pytest.mark.parametrize(
    ("noise", "zeros", "share"),
    [(0, 500, "50 %"), (0, 49_500, "99 %"), (1e-18, 500, "50 %"), (1e-18, 2000, "80 %")],
)
def test_a_collapse_names_the_tied_share(model, noise, zeros, share):
    x = np.append(T, noise * np.random.default_rng(0).integers(-2, 3, zeros))
    with pytest.raises(ValueError, match=f"collapses, as {share} of the sample"):
        pz.fit(x, model)


def test_a_few_ties_do_no_harm():
    assert 2 < pz.fit(np.append(T, np.zeros(50)), "t").df < 4


def test_the_robust_normal_ignores_an_outlier_but_needs_a_spread():
    assert pz.fit([*R, 1e300], "robust-normal").scale == pytest.approx(1.4826 * 0.007)
    for x in ([0, 0, 0, 1, 2], [-0.02, 0, 0, 0, 1e-16, 1e-16, 1e-16, 0.03]):
        with pytest.raises(ValueError, match="Half or more of the values tie"):
            pz.fit(x, "robust-normal")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([], "empty"),
        ([0.01] * 5, "no spread"),
        ([1, math.nan], "omit"),
        ([1, math.inf], "infinite"),
    ],
)
def test_bad_samples_are_refused(model, x, message):
    with pytest.raises(ValueError, match=message):
        pz.fit(x, model)


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(ValueError, match="normal, robust-normal, t, skew-t"):
        pz.fit(R, "cauchy")


SEVERAL_PEAKS = {
    "uniform": lambda rng: rng.random(1000),
    "large uniform": lambda rng: rng.random(20_000),
    "U-shaped": lambda rng: rng.beta(0.5, 0.5, 200),
    "two groups": lambda rng: rng.normal(size=300) + 5 * (rng.random(300) < 0.45),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SEVERAL_PEAKS)
def test_the_skewed_t_finds_the_highest_of_several_peaks(shape, seed):
    """With normal tails, the best scales of the two sides have a closed form at every mode."""
    x = np.sort(SEVERAL_PEAKS[shape](np.random.default_rng(seed)))
    heights = []
    for mode in np.r_[x[:5], x[:: x.size // 100], x[-5:]]:
        left, right = (np.sum((side - mode) ** 2) for side in (x[x < mode], x[x >= mode]))
        gamma = np.clip(((right + 1e-99) / (left + 1e-99)) ** (1 / 6), 0.01, 100)
        scale = math.sqrt((left * gamma**2 + right / gamma**2) / x.size)
        heights.append(pz.SkewT(math.inf, gamma, mode, scale).logpdf(x).sum())
    assert pz.fit(x, "skew-t").logpdf(x).sum() >= max(heights) - 1e-6
