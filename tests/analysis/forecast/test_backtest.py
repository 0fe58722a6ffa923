"""`backtest`: no look ahead, the same figures as each method gives, and the tests' arithmetic."""

import json
import pickle
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from sklearn.metrics import mean_pinball_loss

import parzen as pz
from parzen.analysis.forecast import bumps, rolling, scores, wording

SP500 = pz.log_returns(pz.datasets.sp500())
LEVELS = np.array([0.5, 0.975, 0.99, 0.9999])


@pytest.fixture(scope="module")
def result():
    return pz.backtest(SP500)


def awkward():
    """Heavy tails, ties, a halt in trading and a bad tick."""
    x = np.random.default_rng(0).standard_t(3, 500).round(1) / 100
    x[150:180], x[300] = 0, -4.6
    return x


def every_method(returns, window):
    ours, _ = rolling.forecasts(returns, window, LEVELS)
    others = rolling.unfiltered(returns, window, LEVELS)
    return np.array([ours, *others.values(), rolling.student(returns, window, LEVELS)])


@pytest.mark.parametrize("day", [0, 1, 140, 333])
def test_changing_the_future_changes_no_figure_of_the_past(day):
    returns = SP500.values[:1400]
    changed = np.r_[returns[: 1000 + day], -5 * returns[1000 + day :] - 0.01]
    for level in (0.975, 0.95):
        for figures in (pz.Backtest.value_at_risk, pz.Backtest.expected_shortfall):
            before, after = (figures(pz.backtest(x), level).values for x in (returns, changed))
            assert_array_equal(before[: day + 1], after[: day + 1])
            assert before[day + 1] != after[day + 1]
    before, after = every_method(returns, 1000), every_method(changed, 1000)
    assert_array_equal(before[..., : day + 1], after[..., : day + 1])


@pytest.mark.parametrize(("returns", "window"), [(SP500.values, 1000), (awkward(), 200)])
def test_each_days_figures_are_those_of_forecast(returns, window):
    tested = pz.backtest(returns, window=window, levels=LEVELS)
    for day in range(0, len(tested.returns), window // 25):
        alone = pz.forecast(returns[: window + day], window=window)
        close = {"rel": 1e-5, "abs": 1e-6 * alone.value_at_risk(0.9)}
        for level in LEVELS:
            var, es = tested.value_at_risk(level)[day], tested.expected_shortfall(level)[day]
            assert var == pytest.approx(alone.value_at_risk(level), **close)
            assert es == pytest.approx(alone.expected_shortfall(level), **close)
        assert tested.cdf_values[day] == pytest.approx(alone.cdf(tested.returns[day]), abs=1e-6)


@pytest.mark.parametrize(("returns", "window"), [(SP500.values, 1000), (awkward(), 230)])
def test_the_other_methods_give_their_own_figures(returns, window):
    _, kde, historical, normal, t = every_method(returns, window)
    for day in range(0, returns.size - window, 3 * rolling.T_REFIT):
        x = returns[day : day + window]
        for figures, alone in [
            (kde, pz.density(x, bw="nrd0")),
            (normal, pz.fit(x, "normal")),
            (t, pz.fit(x, "t")),
        ]:
            expected = alone.value_at_risk(LEVELS), alone.expected_shortfall(LEVELS)
            assert_allclose(figures[..., day], expected, rtol=1e-4, atol=1e-8)
        var = -np.quantile(x, (1 - LEVELS).round(10), method="inverted_cdf")
        es = var + np.maximum(-x - var[:, None], 0).mean(axis=1) / (1 - LEVELS)
        assert_allclose(historical[..., day], [var, es], rtol=1e-9)


def test_threads_and_units_change_nothing(result):
    assert_array_equal(
        pz.backtest(SP500, workers=1).value_at_risk(0.99), result.value_at_risk(0.99)
    )
    for ours, scaled in zip(result.scores, pz.backtest(SP500.values * 1e160).scores, strict=True):
        assert scaled.exceedances == ours.exceedances
        assert scaled.fz0 - np.log(1e160) == pytest.approx(ours.fz0, abs=1e-5)


def test_the_forecast_survives_1987_and_the_others_do_not(result):
    ours, *others = (each for each in result.scores if each.level == 0.99)
    assert [each.method for each in others] == ["kde", "historical", "normal", "t"]
    assert 0.008 < ours.exceedances / len(result.returns) < 0.0135
    assert result.passed
    assert all(not each.passed and each.fz0 > ours.fz0 + 0.3 for each in others)
    assert stats.kstest(result.cdf_values.values, "uniform").pvalue > 0.05
    assert "1987-10-19" in result.exceedances(0.99).dates.astype("M8[D]").astype(str)
    assert result.verdict.startswith("The forecast passes")
    assert " ".join(repr(result).split()).endswith(result.verdict)


def scored(beyond, level=0.99, method="forecast"):
    beyond = np.asarray(beyond, dtype=float)
    return scores.score(method, level, -2 * beyond, np.ones(beyond.size), np.full(beyond.size, 1.5))


@pytest.mark.parametrize(("days", "fewest", "most"), [(510, 2, 10), (1000, 5, 16)])
def test_kupiec_has_the_published_regions_of_acceptance(days, fewest, most):
    # Kupiec (1995), at 99 %: 1 < N < 11 in 510 days, and 4 < N < 17 in 1,000.
    accepted = [n for n in range(30) if scored(np.arange(days) < n).kupiec >= 0.05]
    assert accepted == list(range(fewest, most + 1))


@pytest.mark.parametrize("seed", range(5))
def test_the_p_values_are_those_of_scipys_g_tests(seed):
    draws = np.random.default_rng(seed).random(800)
    beyond = (draws < 0.05) | (np.roll(draws, 1) < 0.005 * seed)
    ours, g = scored(beyond, 0.95), {"lambda_": "log-likelihood"}
    count = stats.power_divergence([beyond.sum(), (~beyond).sum()], [40, 760], **g)
    pairs = stats.contingency.crosstab(beyond[:-1], beyond[1:]).count
    runs = stats.chi2_contingency(pairs, correction=False, **g)
    both = stats.chi2.sf(count.statistic + runs.statistic, 2)
    found = ours.kupiec, ours.independence, ours.conditional_coverage
    assert_allclose(found, [count.pvalue, runs.pvalue, both], rtol=1e-8)
    assert ours.repeats == pairs[1, 1]


@pytest.mark.parametrize("beyond", [[0] * 300, [1] * 300, [0], [1]])
def test_nothing_to_count_gives_no_evidence_of_runs(beyond):
    assert scored(beyond).independence == 1


def test_the_traffic_light_has_basels_zones():
    lights = [scored(np.arange(250) < n).light for n in range(12)]
    assert lights == ["green"] * 5 + ["yellow"] * 5 + ["red"] * 2
    early = scored(np.arange(253) < 10)
    assert (early.recent, early.light, early.worst, early.worst_light) == (7, "yellow", 10, "red")
    assert scored([0, 0]).light == "green"


def test_the_losses_match_their_definitions():
    rng = np.random.default_rng(0)
    y, var = rng.standard_t(4, 500), rng.uniform(1, 3, 500)
    ours, v, e = scores.score("", 0.975, y, var, 1.3 * var), -var, -1.3 * var
    assert ours.pinball == pytest.approx(mean_pinball_loss(y, v, alpha=0.025))
    published = -((y <= v) * (v - y)) / (0.025 * e) + v / e + np.log(-e) - 1
    assert ours.fz0 == pytest.approx(published.mean())
    assert np.isnan(scores.score("", 0.975, y, -var, -var).fz0)


def test_the_true_risk_has_the_lowest_fz0_loss():
    y = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    best = optimize.minimize(
        lambda at: scores.fz0(y, at[:1], at[1:], 0.025), [1.5, 3], method="Nelder-Mead"
    )
    assert_allclose(best.x, [1.95996, 2.33780], atol=2e-3)


@pytest.mark.parametrize(
    ("beyond", "words"),
    [
        (np.arange(1000) % 100 == 0, "passes at 99 %: its VaR was exceeded on 10 of 1,000 days"),
        (np.arange(1000) % 40 == 0, "fails at 99 %, with too many exceedances:"),
        (np.arange(1000) == 0, "fails at 99 %, with too few exceedances:"),
        (np.arange(1000) % 200 < 2, "fails at 99 %, with exceedances that come in runs:"),
        (np.arange(1000) < 30, "fails at 99 %, with too many exceedances that come in runs:"),
        (np.arange(100) == 50, "too soon to judge .* needs 250 days"),
    ],
)
def test_the_verdict_names_the_fault(beyond, words):
    both = [scored(beyond), scored(beyond, method="normal")]
    assert re.search(words, wording.verdict(both, beyond.size, "day"))


def test_a_t_with_no_fit_is_left_out_with_a_note():
    rng = np.random.default_rng(0)
    thin = pz.backtest(rng.standard_normal(400) * (rng.random(400) < 0.3), window=300)
    assert "t" not in {each.method for each in thin.scores}
    assert "The t is left out" in repr(thin)


def test_money_changes_the_figures_and_not_the_verdict(result):
    money = pz.backtest(SP500, value=1e6)
    assert money.scores == result.scores
    last = pz.forecast(SP500[:-1], value=1e6)
    assert money.value_at_risk(0.99)[-1] == pytest.approx(last.value_at_risk(0.99))
    assert money.expected_shortfall(0.99)[-1] == pytest.approx(last.expected_shortfall(0.99), 0.01)
    columns = money.columns()
    beyond = columns["profit"] < -columns["value_at_risk_0.99"]
    assert_array_equal(columns["date"][beyond], result.exceedances(0.99).dates)


def test_json_and_pickles(result):
    figures = json.loads(json.dumps(result.to_dict(daily=True), allow_nan=False))
    assert (figures["first_date"], figures["n"], len(figures["scores"])) == ("1984-12-14", 1610, 10)
    assert figures["daily"]["value_at_risk_0.99"] == result.value_at_risk(0.99).values.tolist()
    assert pickle.loads(pickle.dumps(result)).verdict == result.verdict


def test_the_plots_show_the_figures(result):
    over_time, histogram = Figure().subplots(2)
    returns, limit, dots = result.plot(over_time, level=0.975).lines
    assert_array_equal(returns.get_ydata(), result.returns)
    assert_array_equal(limit.get_ydata(), -result.value_at_risk(0.975).values)
    assert_array_equal(dots.get_ydata(), result.exceedances(0.975))
    assert result.plot_cdf_values(histogram).get_xlim() == (0, 1)
    counts = np.bincount((result.cdf_values.values * 20).astype(int))
    assert_allclose(result._cdf_chart().marks[0].y, counts / counts.mean())


def test_one_day_is_enough_to_run_and_too_few_to_judge():
    single = pz.backtest(SP500[:1001])
    assert single.passed is None
    assert "too soon" in repr(single)


@pytest.mark.parametrize(
    ("returns", "options", "message"),
    [
        (SP500[:1000], {}, "none is left to test on.*shorter window"),
        (pz.datasets.sp500(), {}, "look like prices"),
        (np.r_[SP500[:300], np.zeros(300)], {"window": 200}, "up to position 480, all but 19"),
        (SP500, {"levels": []}, "levels is empty"),
        (SP500, {"levels": 0.01}, "give 0.99"),
        (np.tile(SP500, 100), {"window": 100_000}, "above the limit"),
    ],
)
def test_bad_input_is_named(returns, options, message):
    with pytest.raises(ValueError, match=message):
        pz.backtest(returns, **options)


@pytest.mark.parametrize("at", [-9, -5, -1, 0, 0.3, 4])
def test_one_bump_is_the_normal_far_into_its_tail(at):
    found = bumps.cdf_and_pdf(np.zeros(1), 1.0, float(at))
    assert_allclose(found, [stats.norm.cdf(at), stats.norm.pdf(at)], rtol=1e-9 if at > -6 else 1e-6)
