"""Timestamps and durations give what their seconds give."""

import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import parzen as pz

SECOND, START = np.timedelta64(1, "s"), np.datetime64("2024-03-01", "us")
SECONDS = np.random.default_rng(0).normal(0, 30 * 86_400, 400).round()
STAMPS = START + SECONDS.astype("m8[s]")
WAITS = (np.random.default_rng(0).gamma(3, 600e6, 2000)).astype("m8[us]")
TOKYO = pd.Series(STAMPS, name="when").dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
FORMS = {
    "NumPy": STAMPS,
    "nanoseconds": STAMPS.astype("M8[ns]"),
    "list": STAMPS.tolist(),
    "list of NumPy's": list(STAMPS),
    "pandas": TOKYO,
    "index": pd.DatetimeIndex(TOKYO),
    "objects": TOKYO.astype(object),
    "Polars": pl.from_pandas(TOKYO),
    "Arrow": pa.chunked_array([pa.array(TOKYO)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_timestamps_in_any_form_give_the_kde_of_their_seconds(form):
    timed, plain = pz.density(FORMS[form], "nrd0"), pz.density(SECONDS, "nrd0")
    assert timed.bw / SECOND == pytest.approx(plain.bw)
    for method in "pdf", "logpdf", "cdf", "sf", "standard_error":
        assert_allclose(getattr(timed, method)(STAMPS), getattr(plain, method)(SECONDS), rtol=1e-4)
    assert_allclose((timed.ppf([0.1, 0.9]) - START) / SECOND, plain.ppf([0.1, 0.9]), rtol=1e-6)
    assert_allclose((timed.hdr(0.9) - START) / SECOND, plain.hdr(0.9), rtol=1e-4)
    assert timed.cdf(timed.ppf(0.3)) == pytest.approx(0.3)


@pytest.mark.parametrize("estimator", [pz.density, pz.histogram, pz.fit, lambda x: pz.fit(x, "t")])
@pytest.mark.parametrize("x", [STAMPS, np.abs(STAMPS - START)], ids=["timestamps", "durations"])
def test_every_estimator_agrees_with_the_sample(estimator, x):
    made = pickle.loads(pickle.dumps(estimator(x)))
    assert isinstance(made, pz.Distribution)
    assert_allclose(made.cdf(np.sort(x)[[40, 200, 360]]), [0.1, 0.5, 0.9], atol=0.06)
    assert made.ppf(0.5).dtype.kind == made.sample(3, rng=0).dtype.kind == x.dtype.kind


@pytest.mark.parametrize("estimator", [pz.density, pz.fit])
def test_every_figure_of_durations_is_that_of_their_seconds(estimator):
    timed, plain = estimator(WAITS), estimator(WAITS / SECOND)
    for method, arguments in [
        ("mean", ()),
        ("modes", (0.2,)),
        ("value_at_risk", (0.9, "upper")),
        ("expected_shortfall", ([0.9, 0.99], "upper")),
    ]:
        found, expected = (getattr(each, method)(*arguments) for each in (timed, plain))
        assert_allclose(found / SECOND, expected, rtol=0.01)
    assert timed.var() == pytest.approx(plain.var(), rel=0.01)
    assert np.isnat(timed.support()[1])
    lower, upper = timed.band(WAITS[:9], rng=0)
    assert_allclose([lower, upper], plain.band(WAITS[:9] / SECOND, rng=0), rtol=0.05)
    x, y = timed.curve()
    assert np.trapezoid(y, x / SECOND) == pytest.approx(1, abs=1e-3)


def test_parameters_and_point_masses_are_times():
    timed, plain = pz.fit(WAITS, "gamma"), pz.fit(WAITS / SECOND, "gamma")
    for name in "params", "parameters", "standard_errors":
        found = getattr(timed, name)
        assert found | {"scale": found["scale"] / SECOND} == pytest.approx(getattr(plain, name))
    assert pz.fit(STAMPS, "t").standard_errors["loc"].dtype.kind == "m"
    assert pz.fit(WAITS, "gpd", threshold=3600 * SECOND).threshold == 3600 * SECOND
    assert pz.fit(np.r_[WAITS, 0 * WAITS]).atoms == {np.timedelta64(0, "us"): 0.5}
    assert pz.density(WAITS, 0.2, transform="log").bw == 0.2


def test_only_durations_have_a_natural_bound():
    waits = np.random.default_rng(0).exponential(600, 500).astype("m8[s]")
    assert pz.density(waits).cdf(np.timedelta64(-1, "s")) == 0
    assert pz.density(START + waits).bounds is None


def test_the_zone_holds_for_text_and_single_answers():
    kde = pz.density(TOKYO)
    assert kde.cdf("2024-03") == kde.cdf(START - np.timedelta64(9, "h"))
    assert kde.ppf(0.5).utcoffset() == dt.timedelta(hours=9)
    assert kde.name == "when"


@pytest.mark.parametrize("estimator", [pz.density, pz.histogram])
def test_a_frame_is_of_the_kind_and_the_zone_that_came_in(estimator):
    frame = (made := estimator(TOKYO)).to_frame()
    assert frame["when"].dt.tz == TOKYO.dt.tz
    assert_allclose(frame["density"], made.pdf(frame["when"]), atol=1e-15)
    assert estimator(FORMS["Polars"]).to_frame()["when"].dtype.time_zone == "Asia/Tokyo"


def test_options_are_times_too():
    kde = pz.density(STAMPS, dt.timedelta(days=3), bounds=("2023", None))
    assert (kde.bw, kde.bounds) == (np.timedelta64(3, "D"), (np.datetime64("2023-01-01"), None))
    assert kde.label.endswith("bounded at -414, bw = 3, in days from 2024-02-19")
    x, y = kde.grid(2000, range=("2023", "2025"))
    assert np.trapezoid(y, (x - START) / SECOND) == pytest.approx(1, abs=1e-4)
    bars = pz.histogram(STAMPS, breaks=["2023", "2024-03", "2025"])
    assert bars.counts.tolist() == [np.sum(SECONDS <= 0), np.sum(SECONDS > 0)]


def test_times_of_day_follow_the_local_clock():
    noise = np.random.default_rng(0).normal(0, 3600, 365)
    evenings = pd.date_range("2023-01-01 23:30", periods=365, tz="America/New_York")
    kde = pz.density(evenings + pd.to_timedelta(noise, "s"), period=dt.timedelta(days=1))
    assert kde.modes()[0] / SECOND == pytest.approx(23.5 * 3600, abs=1200)


def test_missing_times_and_wrong_kinds():
    gaps = np.r_[STAMPS, np.datetime64("NaT", "us")]
    assert pz.fit(gaps, nan_policy="omit").dropped == 1
    with pytest.raises(ValueError, match="missing"):
        pz.density(gaps)
    with pytest.raises(ValueError, match="bw must be a duration"):
        pz.density(STAMPS, 3)
    with pytest.raises(ValueError, match="must be a timestamp"):
        pz.density(STAMPS).cdf(0.5)
    with pytest.raises(TypeError, match="must be a pair"):
        pz.histogram(STAMPS, range="2024")
    with pytest.raises(ValueError, match="are in days from 2024"):
        pz.fit(STAMPS, bounds=("2024-03", None))
    with pytest.raises(TypeError, match="no loss"):
        pz.density(STAMPS).value_at_risk(0.99)
