"""Each command gives what the library gives, and is right with no options."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz

pytestmark = pytest.mark.usefixtures("files")
PRICES = pz.datasets.sp500()
RETURNS = pz.log_returns(PRICES)


def write(**columns):
    pl.DataFrame(columns).write_csv("x.csv")


def test_far_apart_groups_keep_their_width(facts):
    write(x=np.random.default_rng(0).normal(size=2000) + np.repeat([0, 100], 1000))
    for command in "density", "fit":
        assert_allclose(
            facts(f"{command} x.csv --hdr 0.9")["hdr"], [[-1.7, 1.7], [98.3, 101.7]], atol=0.2
        )


def test_waits_start_at_zero_unless_told_otherwise(facts):
    write(wait=np.random.default_rng(0).exponential(size=2000))
    found = facts("density x.csv --hdr 0.9")
    assert (found["bounds"], found["hdr"][0][0]) == ([0, None], 0)
    assert facts("density x.csv --bounds none none")["x"][0] < 0


def test_counts_are_smooth_and_a_die_has_equal_bars(facts):
    write(k=np.random.default_rng(0).poisson(5, 3000), die=np.arange(3000) % 6 + 1)
    assert len(facts("density x.csv -c k --prominence 0.01")["modes"]) == 1
    assert facts("histogram x.csv -c die")["counts"] == [500] * 6


def test_fit_reports_a_point_mass(run, facts):
    rain = np.r_[np.zeros(700), np.random.default_rng(0).gamma(2, size=300)]
    write(rain=rain)
    found = facts("fit x.csv --band")
    assert found["atoms"] == [{"value": 0, "share": pytest.approx(0.7, abs=0.005)}]
    assert np.trapezoid(found["density"], found["x"]) == pytest.approx(0.3, abs=0.005)
    assert_allclose(found["upper"], pz.fit(rain).band(found["x"])[1])
    assert "% at 0" in run("fit x.csv").out


@pytest.mark.parametrize("name", ["gamma", "Logistic"])
def test_fit_takes_a_family_of_ours_or_scipys(name, run, facts):
    write(x=(x := np.random.default_rng(0).gamma(3, 2, 500)))
    true = stats.gamma.fit(x, floc=0) if name == "gamma" else stats.logistic.fit(x)
    assert facts(f"fit x.csv --family {name}")["params"]["scale"] == pytest.approx(true[-1], 1e-3)
    assert "±" in run(f"fit x.csv --family {name}").out


def test_a_circle(facts):
    write(degrees=np.random.default_rng(0).normal(0, 20, 1000) % 360)
    found = facts("density x.csv --period 360 --points 5")
    assert (found["x"], "mean" in found) == ([0, 90, 180, 270, 360], False)
    assert found["density"][0] == pytest.approx(stats.norm(0, 20).pdf(0), rel=0.1)


def test_a_column_of_timestamps(run, facts):
    minutes = np.random.default_rng(0).normal(13 * 60, 60, 500) + 1440 * np.arange(500)
    write(at=np.datetime64("2024-01-01", "us") + minutes.astype("m8[m]"), n=np.arange(500))
    assert facts("density x.csv -c at --bw 3d")["bw"] == 3 * 86_400
    assert facts("fit x.csv -c at")["min"].startswith("2024-01-01T13")
    assert sum(facts("histogram x.csv -c at")["counts"]) == 500
    noon = facts("density x.csv -c at --period 1d --prominence 0.2")["modes"]
    assert noon == [pytest.approx(13 * 3600, abs=1500)]
    assert "2024" in run("density x.csv -c at").out
    run("density x.csv -c at -o at.png")


@pytest.mark.parametrize("command", ["density", "fit"])
def test_a_group_of_timestamps_is_not_cut_off_at_midnight(facts, command):
    waits = (3600 * np.random.default_rng(1).exponential(size=300) + 1).astype("m8[s]")
    at = np.datetime64("2024-03-01", "us") + np.r_[-waits, waits, 2 * waits]
    write(at=at, side=np.repeat(["a", "b", "c"], 300))
    groups = facts(f"{command} x.csv -c at --by side")["groups"]
    assert [each["bounds"] for each in groups.values()] == [None] * 3


def test_a_bandwidth_on_the_log_scale_of_durations_is_a_number(facts):
    waits = (1 + np.random.default_rng(0).exponential(6e5, 300)).astype("m8[ms]")
    pl.DataFrame({"wait": waits}).write_parquet("x.parquet")
    assert facts("density x.parquet -c wait --transform log --bw 0.3")["bw"] == 0.3


def test_a_split_compares_before_with_after(run, facts):
    found = facts("density p.csv --returns log --split 1987-10-19")
    before = RETURNS.dates < np.datetime64("1987-10-19")
    test = stats.ks_2samp(RETURNS.values[before], RETURNS.values[~before])
    first, second = found["differences"]["groups"]
    assert (first["n"], second["p_value"]) == (before.sum(), pytest.approx(test.pvalue))
    for command in "fit", "histogram", "compare":
        assert "overlap" in run(f"{command} p.csv --returns log --split 1987-10-19").out


@pytest.mark.parametrize(
    "line",
    [
        "density two.csv -c close --fill --rug --log-x",
        "fit two.csv -c close --cumulative",
        "histogram two.csv -c close --log-x",
        "density two.csv -c close --by desk --by year --kind violin",
        "fit two.csv -c close -c other",
        "histogram two.csv -c close --by desk --kind facets",
        "density two.csv -c close -c other --by desk --joint",
    ],
)
def test_plot_flags_work_in_a_file_and_a_terminal(line, run):
    assert run(line).out
    run(f"{line} -o out.png")
    assert Path("out.png").stat().st_size > 10_000


def test_claims_get_the_upper_tail_in_neutral_words(run, facts):
    claims = np.random.default_rng(0).lognormal(size=800)
    write(date=np.datetime64("2020-01-01") + np.arange(800), claim=claims)
    text, notes = run("compare x.csv")
    assert not any(word in text + notes for word in ("VaR", "loss", "--returns"))
    found = facts("compare x.csv --tail upper --level 0.9,0.99")["historical"]
    assert [risk["value_at_risk"] for risk in found] == pytest.approx(
        np.quantile(claims, [0.9, 0.99]), 0.05
    )


def test_pooled_files_are_said_to_be_pooled(run):
    assert "2 files are pooled" in run("compare r.txt r.txt").err


@pytest.mark.parametrize(
    "line", ["compare --plot qq", "compare --plot tail", "backtest --plot cdf"]
)
def test_other_pictures(line, run):
    command, flags = line.split(" ", 1)
    run(f"{command} p.csv --returns log -o first.svg")
    run(f"{command} p.csv --returns log {flags} -o other.svg")
    assert Path("first.svg").stat().st_size != Path("other.svg").stat().st_size


def test_forecast(run, facts):
    (risk,) = facts("forecast p.csv --returns log --level 0.99 --horizon 10")["risk"]
    assert risk["value_at_risk"] == pytest.approx(
        pz.forecast(RETURNS, horizon=10).value_at_risk(0.99)
    )
    assert "after 1991-04-30" in run("forecast p.csv --returns log").out


def test_a_portfolio_in_money(facts):
    simple = [np.diff(p) / p[:-1] for p in (PRICES.values, PRICES.values[::-1])]
    found = facts("forecast two.csv --portfolio close=0.6,other=0.4 --value 1e6")["risk"][-1]
    expected = pz.forecast(0.6 * simple[0] + 0.4 * simple[1]).value_at_risk(0.99)
    assert found["value_at_risk"] == pytest.approx(1e6 * expected, rel=1e-4)
    assert facts("compare p.csv --every month")["n"] == 123


def test_backtest(run, facts):
    expected = pz.backtest(RETURNS, window=2000)
    assert facts("backtest p.csv --returns log --window 2000")["verdict"] == expected.verdict
    run("backtest p.csv --returns log --window 2000 -o days.csv")
    with Path("days.csv").open() as file:
        days = list(csv.DictReader(file))
    assert days[-1]["date"] == "1991-04-30"
    assert_allclose(
        [float(day["value_at_risk_0.99"]) for day in days], expected.value_at_risk(0.99)
    )


def test_a_picture_needs_no_notebook_backend():
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    line = [sys.executable, "-m", "parzen", "density", "r.txt", "-o", "x.png"]
    subprocess.run(line, env=environment, check=True, capture_output=True)
    assert Path("x.png").read_bytes().startswith(b"\x89PNG")
