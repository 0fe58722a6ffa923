"""The comparison's figures against their definitions, and its tables and plots."""

import json
import math
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz
from parzen.analysis.compare.history import History
from parzen.sample import as_sample

R = np.array([-0.031, -0.012, -0.004, 0.0, 0.002, 0.005, 0.009, 0.021])


@pytest.fixture(scope="module")
def returns():
    return pz.log_returns(pz.datasets.sp500())


@pytest.fixture(scope="module")
def study(returns):
    return pz.compare(returns)


def risk_by_definition(x, weights, level):
    order = x.argsort()
    shares = np.cumsum(weights[order]) / weights.sum()
    taken = np.diff(np.minimum(shares, 1 - level), prepend=0)
    return -x[order][np.argmax(shares > 1 - level - 1e-12)], -(taken @ x[order]) / (1 - level)


@pytest.mark.parametrize(
    ("x", "level", "var", "es"),
    [
        (R, 0.8, 0.012, 0.023875),
        (R, 0.999, 0.031, 0.031),
        (np.arange(-5, 5) / 100, 0.9, 0.05, 0.05),
        (np.arange(-50, 50), 0.95, 46, 48),
    ],
)
def test_historical_figures(x, level, var, es):
    (risk,) = pz.compare(x, [], levels=level).historical
    assert (risk.value_at_risk, risk.expected_shortfall) == pytest.approx((var, es), rel=1e-12)


def test_the_table_matches_direct_computation(study, returns):
    x, figures = np.asarray(returns), study.to_dict()
    t = stats.t(**study.models["t"].parameters)
    row = figures["models"]["t"]
    assert row["log_likelihood"] == pytest.approx(8500.56848433896, abs=1e-8)
    assert row["aic"] == pytest.approx(6 - 2 * 8500.56848433896)
    assert row["risk"][1]["value_at_risk"] == pytest.approx(-t.ppf(0.01))
    assert row["risk"][1]["beyond"] == (x < t.ppf(0.01)).sum()
    assert row["risk"][1]["expected_beyond"] == pytest.approx(26.1)
    assert study.best == figures["best"] == "t"
    assert figures["kde"]["aic"] is None
    for entry in study.entries:
        assert entry.ks_distance == pytest.approx(stats.kstest(x, entry.distribution.cdf).statistic)


def test_the_robust_normal_beats_the_normal_in_the_centre_but_understates_the_risk(study):
    normal, robust = study.entries[1:3]
    assert robust.ks_distance < normal.ks_distance / 2
    assert robust.risk[1].beyond > 2.5 * robust.risk[1].expected_beyond
    assert robust.risk[1].expected_shortfall < study.historical[1].expected_shortfall_interval[0]


@pytest.mark.parametrize("decimals", [1, 12])
@pytest.mark.parametrize("size", [2, 1025, 100_000])
def test_ks_distance_is_exact(size, decimals):
    x = np.random.default_rng(size).normal(size=size).round(decimals)
    for model in (pz.Normal(), pz.StudentT(9, 0.01)):
        truth = stats.kstest(x, model.cdf, method="asymp").statistic
        assert History(as_sample(x)).distance(model) == pytest.approx(truth, rel=1e-12)


def test_counts_equal_repeated_rows():
    rng = np.random.default_rng(1)
    x, counts = rng.standard_t(4, 300), rng.integers(0, 9, 300)
    counted, repeated = pz.compare(x, counts=counts), pz.compare(np.sort(np.repeat(x, counts)))
    assert (
        (counted.n, counted.block_length) == (repeated.n, repeated.block_length) == (sum(counts), 1)
    )
    assert counted.tables()[0] == repeated.tables()[0]
    assert counted.tables()[1] == repeated.tables()[1]
    for one, other in zip(counted.historical, repeated.historical, strict=True):
        assert one.expected_shortfall == pytest.approx(other.expected_shortfall)
        assert_allclose(one.expected_shortfall_interval, other.expected_shortfall_interval, 0.05)


def test_weights_are_relative(returns, study):
    x = np.asarray(returns)
    padded = pz.compare(
        [*x, -9, math.nan], weights=[2] * x.size + [0, 2], nan_policy="omit", returns="log"
    )
    assert padded.historical == study.historical
    assert "Missing values left out: 1." in padded.notes()
    weights = 0.999 ** np.arange(x.size)
    recent = pz.compare(x, weights=weights)
    assert str(recent) == str(pz.compare(x, weights=weights * 1e9))
    risk = recent.historical[0]
    assert_allclose(
        [risk.value_at_risk, risk.expected_shortfall], risk_by_definition(x, weights, 0.95)
    )


def test_a_model_that_cannot_be_fitted_is_listed():
    result = pz.compare([*R, *[0] * 12])
    assert (list(result.models), result.best) == (["normal"], "normal")
    assert "65 % of the sample" in result.to_dict()["models"]["t"]["error"]
    assert str(result).count("not fitted") == 5


@pytest.mark.parametrize("unit", [1e-150, 1e-5, 1, 1e9, 1e150])
def test_text_fits_a_terminal_in_any_units(returns, unit):
    result = pz.compare(np.asarray(returns) * unit, levels=[0.9, 0.95, 0.975], tail="lower")
    assert max(map(len, str(result).splitlines())) <= (80 if unit == 1 else 100)
    _, first, second = result.tables()
    assert second.header[1] == "VaR 97.5 %"
    assert float(first.rows[0][4].replace(",", "")) == pytest.approx(
        result.historical[1].value_at_risk, rel=0.005
    )


def test_infinite_figures_survive_json():
    def through_json(x):
        return json.loads(json.dumps(pz.compare(x).to_dict(), allow_nan=False))["models"]

    assert float(through_json(np.arange(11))["t"]["parameters"]["df"]) == math.inf
    wild = through_json([*np.random.default_rng(0).normal(size=200), -1e300])
    assert wild["t"]["risk"][0]["expected_shortfall"] == "Infinity"
    assert wild["robust-normal"]["log_likelihood"] == "-Infinity"


def test_html_is_escaped():
    html = pz.compare(pz.Series(R, name="<script>"))._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


def test_a_comparison_pickles_and_cannot_be_changed(study):
    assert pickle.loads(pickle.dumps(study)).to_dict() == study.to_dict()
    with pytest.raises(AttributeError):
        study.n = 1


def test_each_model_keeps_its_colour_and_large_samples_are_thinned():
    x = pz.StudentT(4).sample(100_000, rng=0)
    result, colours = pz.compare(x), set()
    axes = Figure().subplots(1, 4)
    result.plot(axes[0], log=True)
    result.plot_qq(axes[1])
    result.plot_tail(axes[2])
    result.plot_tail(axes[3], side="upper")
    for ax in axes:
        assert ax.get_xlabel()
        assert ax.get_ylabel()
        assert max(len(line.get_xdata()) for line in ax.lines) < 10_000
        colours |= {
            (a.get_label(), a.get_color()) for a in ax.lines if a.get_label() in result.models
        }
    assert len(colours) == len({colour for _, colour in colours}) == 4
    model, sample = axes[1].lines[2].get_data()
    assert (sample[0], sample[-1]) == (x.min(), x.max())
    assert model[0] == pytest.approx(result.models["t"].ppf(0.5 / x.size))


def test_options_reach_the_density_and_bad_ones_are_named():
    result = pz.compare(R, "Normal", bw=0.005)
    assert list(result.models) == ["normal"]
    assert result.entries[0].risk[0].expected_shortfall == pytest.approx(0.03582935, abs=1e-7)
    with pytest.raises(ValueError, match="Unknown model 'cauchy'"):
        pz.compare(R, ["t", "cauchy"])
    with pytest.raises(ValueError, match="level must lie"):
        pz.compare(R, levels=[95])
