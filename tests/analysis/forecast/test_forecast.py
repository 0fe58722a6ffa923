"""`forecast` against its definition, against known processes, and on awkward input."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from arch import arch_model
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, optimize, signal, stats

import parzen as pz
from parzen.analysis.forecast import volatility

SP500 = pz.log_returns(pz.datasets.sp500())
CALM = np.random.default_rng(1).standard_t(5, 1000) / 100


def gjr(shocks, variance=1.0):
    """Returns of a GJR-GARCH process, with each one's true sd and the next one's."""
    returns, sds = [], [np.sqrt(variance)]
    for shock in shocks:
        returns.append(sds[-1] * shock)
        sds.append(
            np.sqrt(0.02 + (0.03 + 0.12 * (shock < 0)) * returns[-1] ** 2 + 0.89 * sds[-1] ** 2)
        )
    return np.array(returns), np.array(sds)


def terms_by_definition(x):
    def average(values, rate, start):
        return np.r_[
            start, signal.lfilter([rate], [1, rate - 1], values, zi=[(1 - rate) * start])[0]
        ]

    losses, start = 2 * np.maximum(-x, 0), abs(x[:50]).mean()
    averages = [
        np.ones(x.size + 1),
        average(losses, 0.3, start),
        average(losses, 0.07, start),
        average(abs(x), 0.15, start),
        average(abs(x), 0.02, start),
        average(x, 0.03, 0) * np.sqrt(1.97 / 0.03),
    ]
    return np.square(averages)


@pytest.mark.parametrize(
    "returns",
    [
        SP500.values[-1000:],
        SP500.between(end="1987-10-19").values[-1000:],
        CALM[:100],
        np.random.default_rng(2).standard_cauchy(1000),
        np.r_[CALM[:500], 4.6, -4.6, CALM[500:]],
        CALM * np.exp(np.arange(1000) / 100),
    ],
    ids=["real", "crash", "short", "cauchy", "bad tick", "growing"],
)
def test_the_filter_reaches_the_top_of_its_posterior(returns):
    fitted, x = volatility.fit_filter(returns), returns / abs(returns).mean()
    terms = terms_by_definition(x)
    assert_allclose(fitted.scales**2, fitted.weights @ terms, rtol=1e-10)

    def cost(logs):
        likelihood = stats.t.logpdf(x, 8, scale=np.sqrt(np.exp(logs) @ terms[:, :-1])).sum()
        shapes = 1 + 10 * np.array(volatility.USUAL_WEIGHTS)
        return -likelihood - stats.gamma.logpdf(np.exp(logs), shapes, scale=0.1).sum()

    top = optimize.minimize(cost, np.log(volatility.USUAL_WEIGHTS))
    assert cost(np.log(fitted.weights)) < top.fun + 0.005


def test_the_forecast_is_the_defining_sum():
    fitted = volatility.fit_filter(SP500.values[-1000:])
    y, share = np.arcsinh(fitted.residuals), 1000**-0.2
    bumps = stats.norm(y.mean() + (y - y.mean()) * np.sqrt(1 - share**2), share * y.std())
    scale, at = fitted.unit * fitted.scales[-1], np.linspace(-0.08, 0.05, 27)
    result = pz.forecast(SP500)
    assert_allclose(result.cdf(at), bumps.cdf(np.arcsinh(at / scale)[:, None]).mean(1), atol=1e-7)
    edge = result.ppf(0.025)
    below, _ = integrate.quad(lambda x: x * result.pdf(x), -1, edge, points=[-0.2, -0.1, -0.05])
    assert result.expected_shortfall(0.975) == pytest.approx(-below / 0.025, rel=1e-6)


def test_it_follows_the_true_volatility_and_risk_of_a_garch_process():
    rng, ratios, unit = np.random.default_rng(3), [], np.sqrt(4 / 6)
    for _ in range(40):
        returns, sds = gjr(rng.standard_t(6, 1000) * unit)
        result = pz.forecast(returns)
        assert np.corrcoef(result.volatility, sds[:-1])[0, 1] > 0.85
        ratios.append(result.value_at_risk(0.99) / (sds[-1] * unit * stats.t.ppf(0.99, 6)))
    assert np.mean(ratios) == pytest.approx(1, abs=0.05)
    assert np.std(ratios) < 0.13


def test_its_volatility_is_close_to_that_of_arch():
    recent = SP500[-1000:]
    peer = arch_model(100 * recent.values, o=1, dist="t").fit(disp="off").conditional_volatility
    result = pz.forecast(SP500)
    assert_array_equal(result.volatility.dates, recent.dates)
    assert np.corrcoef(result.volatility, peer)[0, 1] > 0.9
    assert np.median(100 * result.volatility.values / peer) == pytest.approx(1, abs=0.1)
    assert result.next_volatility == pytest.approx(np.sqrt(result.var()), rel=0.05)


def test_a_crash_on_the_last_day_widens_the_forecast():
    before, after = (pz.forecast(SP500.between(end=f"1987-10-{day}")) for day in (16, 19))
    assert 3 * before.value_at_risk(0.99) < after.value_at_risk(0.99) < 0.3
    assert after.expected_shortfall(0.99) < 0.5
    assert before.logpdf(-0.229) > -12  # The crash itself was unlikely, and not impossible.


@pytest.mark.parametrize("crash", [0.3, 0.7, 2.3])
def test_a_crash_out_of_calm_is_not_counted_twice(crash):
    result = pz.forecast(np.r_[CALM[:999] / 2, -crash])
    assert crash / 5 < result.value_at_risk(0.99) < result.expected_shortfall(0.99) < crash


def test_the_rug_shows_past_returns_at_todays_scale():
    result = pz.forecast(SP500, value=1e6)
    ticks = result.plot(Figure().gca(), rug=True).lines[-1].get_xdata()
    assert stats.kstest(ticks, result.cdf).pvalue > 0.05


@pytest.mark.parametrize("unit", [1e-200, 1e-3, 100, 1e200])
@pytest.mark.parametrize("horizon", [1, 5])
def test_units_do_not_matter(unit, horizon):
    plain, scaled = (pz.forecast(x, horizon=horizon) for x in (CALM, CALM * unit))
    assert scaled.value_at_risk(0.99) / unit == pytest.approx(plain.value_at_risk(0.99), 1e-7)
    assert scaled.next_volatility / unit == pytest.approx(plain.next_volatility, 1e-9)


@pytest.mark.parametrize("at", [0, 400, 699, 700])
@pytest.mark.parametrize("noise", [0, 1e-15])
def test_a_halt_in_trading_leaves_the_risk_as_it_was(at, noise):
    halted = np.insert(CALM[:700], at, noise * CALM[700:] * 100)
    result = pz.forecast(halted)
    expected = pz.forecast(CALM[:700]).value_at_risk(0.99)
    assert result.value_at_risk(0.99) == pytest.approx(expected, rel=0.15)
    assert len(result.volatility) == 1000
    assert np.ptp(result.volatility.values[at + 3 : at + 300]) == 0


def test_a_thinly_traded_series_keeps_its_share_of_exceedances():
    rng = np.random.default_rng(4)
    returns = rng.standard_t(5, 11_000) * (rng.random(11_000) < 0.5)
    assert 70 <= len(pz.backtest(returns).exceedances(0.99)) <= 125


def test_only_the_window_counts():
    changed = np.r_[CALM * 50, CALM[-500:]]
    assert pz.forecast(changed, window=500).ppf(0.01) == pz.forecast(CALM[-500:]).ppf(0.01)


def test_a_horizon_matches_paths_that_are_simulated_from_the_definition():
    returns = SP500.between(end="1987-10-26").values[-1000:]
    fitted, one = volatility.fit_filter(returns), pz.forecast(returns)
    shocks = one.sample((10, 200_000), rng=0) / (fitted.unit * fitted.scales[-1])
    averages, sums = np.array(fitted.averages)[:, None], 0
    rates = np.array(volatility.RATES)[:, None]
    for day in shocks - shocks.mean():
        x = day * np.sqrt(fitted.weights[0] + fitted.weights[1:] @ averages**2)
        x += returns.mean() / fitted.unit
        news = [abs(x) - x, abs(x) - x, abs(x), abs(x), x * np.sqrt(1.97 / 0.03)]
        averages, sums = averages + rates * (news - averages), sums + x * fitted.unit
    ten, p = pz.forecast(returns, horizon=10), [0.01, 0.025, 0.1, 0.9, 0.99]
    assert_allclose(ten.ppf(p), np.quantile(sums, p), rtol=0.03)
    assert ten.ppf(0.01) == pz.forecast(returns, horizon=10).ppf(0.01)
    assert ten.var() < 0.9 * 10 * one.var()  # The storm is expected to pass.


def test_a_crash_does_not_raise_the_drift():
    returns = SP500.between(end="1987-10-19")[-1000:]
    expected = 60 * returns.values.mean()
    assert pz.forecast(returns, horizon=60).mean() == pytest.approx(expected, abs=0.005)


def test_ten_independent_normal_returns_have_the_normal_risk():
    rng = np.random.default_rng(5)
    result = pz.forecast(rng.standard_normal(20_000), window=20_000, horizon=10)
    assert result.value_at_risk(0.99) == pytest.approx(2.326 * np.sqrt(10), rel=0.04)


def test_money_is_the_share_lost():
    plain, money = pz.forecast(SP500), pz.forecast(SP500, value=1e6)
    assert money.value_at_risk(0.99) == pytest.approx(-1e6 * np.expm1(plain.ppf(0.01)))
    tail = np.expm1(plain.ppf((np.arange(10_000) + 0.5) / 1e6))
    assert money.expected_shortfall(0.99) == pytest.approx(-1e6 * tail.mean(), rel=1e-4)
    assert (money.support()[0], money.cdf(-2e6), money.pdf(-1e6)) == (-1e6, 0, 0)
    simple = pz.simple_returns(pz.datasets.sp500())
    expected = 1e6 * pz.forecast(simple).expected_shortfall(0.99)
    assert pz.forecast(simple, value=1e6).expected_shortfall(0.99) == pytest.approx(expected)


def test_dated_returns_are_put_in_order_and_gaps_may_be_left_out():
    dated = pd.Series(SP500.values, index=SP500.dates)
    assert pz.forecast(dated[::-1]).ppf(0.01) == pz.forecast(SP500).ppf(0.01)
    dated.iloc[0] = np.nan
    with pytest.raises(ValueError, match=r'missing \(the first is at 1981-01-05.*"omit"'):
        pz.forecast(dated)
    assert pz.forecast(dated, nan_policy="omit").to_dict()["dropped"] == 1


@pytest.mark.parametrize(
    ("returns", "options", "message"),
    [
        (CALM[:99], {}, "at least 100 returns, but there are 99"),
        ([], {}, "at least 100 returns"),
        (pz.datasets.sp500(), {}, "look like prices"),
        (1 + CALM, {}, "look like prices"),
        (CALM.cumsum(), {}, "look like prices"),
        (np.zeros(500), {}, "all but 0 are zero"),
        (np.r_[CALM, np.zeros(990)], {}, "all but 10 are zero"),
        (np.r_[CALM, -np.inf], {}, "position 1000 is infinite"),
        (CALM, {"window": 50}, "window must be at least 100"),
        (CALM, {"horizon": 0}, "horizon must be at least 1"),
        (CALM, {"horizon": 10**9}, "above the limit"),
        (CALM, {"value": -1}, "value must be positive"),
    ],
)
def test_bad_input_is_named(returns, options, message):
    with pytest.raises(ValueError, match=message):
        pz.forecast(returns, **options)


def test_returns_that_are_known_to_be_returns_may_all_be_gains():
    gains = np.random.default_rng(6).uniform(1e-4, 2e-4, 1000)
    result = pz.forecast(pz.log_returns(np.exp(gains.cumsum())))
    assert_allclose(result.ppf([0.1, 0.5, 0.9]), [1.1e-4, 1.5e-4, 1.9e-4], rtol=0.1)


@pytest.mark.parametrize("value", [None, 1e6])
def test_it_prints_pickles_and_gives_json(value):
    result = pz.forecast(SP500, value=value)
    figures, loss = json.loads(json.dumps(result.to_dict())), result.value_at_risk(0.99)
    assert (figures["last_date"], figures["returns"]) == ("1991-04-30", "log")
    assert figures["risk"][1]["value_at_risk"] == loss
    shown = f"{loss:,.0f}" if value else f"{100 * loss:.2f} %"
    assert shown in str(result)
    assert shown in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).value_at_risk(0.99) == loss
