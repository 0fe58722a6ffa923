"""The options that every estimate's plot takes; atoms, circles and times."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import dates
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz

RNG = np.random.default_rng(1)
X = RNG.lognormal(3, 1, 150)
CURVES = {
    "kde": lambda: pz.density(X),
    "kde of logs": lambda: pz.density(X, transform="log"),
    "fit": lambda: pz.fit(X),
    "lognormal": lambda: pz.fit(X, "lognormal"),
}


@pytest.fixture(params=CURVES)
def dist(request):
    return CURVES[request.param]()


@pytest.fixture
def ax():
    return Figure().add_subplot()


def tick_texts(ax):
    ax.figure.draw_without_rendering()
    return [text.get_text() for text in ax.get_xticklabels()]


def test_log_x_keeps_areas_true(dist, ax):
    x, y = dist.plot(ax, log_x=True).lines[0].get_data()
    assert ax.get_xscale() == "log"
    if isinstance(dist, pz.Density):  # Either way, it is the logarithms that are smoothed.
        dist = CURVES["kde of logs"]()
    assert np.trapezoid(y, np.log10(x)) == pytest.approx(np.ptp(dist.cdf(x)), abs=1e-3)
    assert np.ptp(dist.cdf(x)) > 0.98


def test_a_lognormal_is_a_normal_on_log_x_and_later_curves_follow(ax):
    model = pz.fit(X, "lognormal")
    pz.histogram(X).plot(ax, log_x=True)
    x, y = model.plot(ax).lines[0].get_data()
    assert_allclose(y, stats.norm.pdf(np.log10(x), np.log10(X).mean(), np.log10(X).std()))
    x, y = model.plot(ax, log_x=False).lines[1].get_data()
    assert_allclose(y, model.pdf(x))


def test_log_x_gives_a_histogram_log_bins(ax):
    heights, edges, _ = pz.histogram(X).plot(ax, log_x=True).patches[0].get_data()
    assert_allclose(np.diff(np.log(edges)), np.log(edges[1] / edges[0]))
    assert_allclose(heights, np.histogram(np.log10(X), np.log10(edges), density=True)[0])


@pytest.mark.parametrize("estimator", [pz.density, pz.histogram])
def test_log_x_marks_zeros_and_refuses_negative_values(estimator, ax):
    estimator(np.r_[X, 0, 0, 0]).plot(ax, log_x=True)
    assert [text.get_text() for text in ax.texts] == ["← 3 values (2 %)\nat 0"]
    with pytest.raises(ValueError, match="log_x=True needs values of 0 or more"):
        estimator(X - 20).plot(Figure().gca(), log_x=True)


def test_cumulative_fill_and_style(dist, ax):
    (line,) = dist.plot(ax, cumulative=True, fill=True, color="teal", ls=":").lines
    assert_allclose(line.get_ydata(), dist.cdf(line.get_xdata()))
    assert (line.get_color(), line.get_linestyle()) == ("teal", ":")
    assert same_color(ax.collections[0].get_facecolor()[0, :3], "teal")
    assert ax.get_ylabel() == "Cumulative probability"


def test_patch_styles_go_to_the_fill_and_line_styles_to_the_line(dist, ax):
    dist.plot(ax, fill=True, color="teal", facecolor="gold", hatch="/", marker="o")
    assert (ax.lines[0].get_color(), ax.lines[0].get_marker()) == ("teal", "o")
    assert same_color(ax.collections[0].get_facecolor()[0, :3], "gold")
    assert ax.collections[0].get_hatch() == "/"


def test_two_columns_refuse_what_is_for_one(ax):
    with pytest.raises(ValueError, match="log_x= is for one column"):
        pz.density(X.reshape(-1, 2)).plot(ax, log_x=True)


def test_a_histogram_adds_up_and_can_be_an_outline(ax):
    bars = pz.histogram([1, 2, 2, 3, 9], bins=[1.5, 2.5, 3.5])
    assert_allclose(bars.plot(ax, cumulative=True).patches[0].get_data().values, [0.6, 0.8])
    outline = bars.plot(Figure().gca(), counts=True, fill=False, color="red", hatch="/")
    assert outline.lines[0].get_ydata().tolist() == [0, 2, 2, 1, 1, 0]
    assert not outline.patches
    rising = bars.plot(Figure().gca(), counts=True, cumulative=True, fill=False)
    assert rising.lines[0].get_ydata().tolist() == [0, 3, 3, 4, 4]


@pytest.mark.parametrize("estimator", [pz.density, pz.histogram, pz.fit])
def test_the_rug_shows_the_data(estimator, ax):
    ticks = estimator(X).plot(ax, rug=True).lines[-1].get_xdata()
    assert np.abs(ticks[:, None] - X).min(0).max() < 0.002 * np.ptp(X)
    assert np.abs(ticks[:, None] - X).min(1).max() < 0.002 * np.ptp(X)


@pytest.mark.parametrize("options", [{}, {"period": 50}])
def test_kernels_add_up_to_the_curve_at_a_bound_and_on_a_circle(options, ax):
    curve, *bumps, _ = pz.density(X[:20], **options).plot(ax, kernels=True).lines
    assert_allclose(sum(bump.get_ydata() for bump in bumps), curve.get_ydata(), atol=1e-7)


def test_a_fitted_model_has_its_values_as_a_rug(ax):
    ticks = pz.fit(X, "lognormal").plot(ax, rug=True, xlim=(0, X.max())).lines[-1].get_xdata()
    assert set(ticks) == set(X)


def test_a_model_takes_the_values_for_its_rug(ax):
    with pytest.raises(ValueError, match="Give rug= the values"):
        pz.Normal().plot(ax, rug=True)
    assert not ax.lines
    assert pz.Normal().plot(ax, rug=[0, 1]).lines[-1].get_xdata().tolist() == [0, 1]


def test_atoms_are_stems_with_their_shares(ax):
    x = np.r_[np.zeros(600), RNG.uniform(1, 10, 300), np.full(100, 10)]
    pz.fit(x).plot(ax, band=True)
    curve, stems = ax.lines
    assert_allclose(
        stems.get_xydata() / [1, 1.15 * curve.get_ydata().max()], [[0, 1], [10, 1 / 6]], 0.02
    )
    assert [text.get_text() for text in ax.texts] == ["60 %", "10 %"]
    assert "95 % pointwise band" in [text.get_text() for text in ax.get_legend().texts]
    at, heights = pz.fit(x).plot(Figure().gca(), cumulative=True).lines[0].get_data()
    assert_allclose(heights[at.searchsorted(0) - 1 :][:2], [0, 0.6], atol=0.005)


def test_atoms_that_differ_in_their_last_digits_share_a_stem(ax):
    pz.fit(np.r_[np.linspace(-1, 1, 500), [0.3, 0.1 + 0.2] * 250]).plot(ax)
    assert [text.get_text() for text in ax.texts] == ["50 %"]


@pytest.mark.parametrize("estimator", [pz.density, pz.fit])
def test_a_circle_is_drawn_on_one_period(estimator, ax):
    wind = estimator(RNG.normal(0, 30, 300), period=360)
    x, y = wind.plot(ax, rug=True).lines[0].get_data()
    assert ax.get_xlim() == (x[0], x[-1]) == (0, 360)
    assert np.trapezoid(y, x) == pytest.approx(1, abs=1e-3)
    assert tick_texts(ax)[::2] == ["0", "90", "180", "270", "360"]
    assert "<img" in wind._repr_html_()


def test_timestamps_overlay_on_an_axis_of_dates(ax):
    days = np.datetime64("2024-03-01") + RNG.normal(0, 20 * 86_400, 300).astype("m8[s]")
    hours = np.datetime64("2024-03-20") + RNG.normal(0, 40_000, 300).astype("m8[s]")
    pz.histogram(days).plot(ax)
    for times in days, hours:
        x, y = pz.density(times).plot(ax, rug=True).lines[-2].get_data()
        assert np.trapezoid(y, dates.date2num(x)) == pytest.approx(1, abs=2e-3)
    assert "Mar" in tick_texts(ax)
    assert ax.get_ylabel() == "Density per day"
    pz.density(days).plot(ax, xlim=("2024-02-01", "2024-03-01"))
    assert ax.get_xlim() == tuple(dates.date2num(np.array(["2024-02-01", "2024-03-01"], "M8[D]")))
    assert "2024-0" in pz.density(days)._repr_html_()


def test_durations_and_times_of_day_have_round_ticks(ax):
    waits = pd.Series(pd.to_timedelta(np.r_[np.linspace(5, 55, 99), 4320], "min"), name="wait")
    pz.density(waits).plot(ax)
    assert {"30 min", "60 min"} <= set(tick_texts(ax))
    assert ax.texts[0].get_text() == "1 value →\nat 3 d"
    clock = pz.density(pd.Timestamp("2024-01-01") + waits, period=np.timedelta64(1, "D"))
    assert tick_texts(clock.plot(Figure().gca()))[:2] == ["00:00", "04:00"]
