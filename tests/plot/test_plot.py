"""Views, overlays, labels and thinning."""

import io
import subprocess
import sys

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import parzen as pz
from parzen.plot.chart import COLORS, Area, Axis, Bars, Chart, Line, Points, Rug, Stems
from parzen.plot.drawing import draw
from parzen.plot.timeline import over_time

X = np.array([0.0, 1.0])


@pytest.fixture
def ax():
    return Figure().add_subplot()


def drawn_text(ax):
    picture = io.StringIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture, format="svg")
    return picture.getvalue()


def test_matplotlib_loads_on_first_use():
    code = "import sys, parzen.plot, parzen.models.bells; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_calls_overlay_on_the_current_axes_and_change_no_settings():
    plt.switch_backend("agg")
    settings = dict(mpl.rcParams)
    try:
        ax = pz.Normal().plot()
        assert pz.Normal(20).plot(label="far", lw=3) is ax
        pz.Normal()._repr_html_()
        assert len(plt.get_fignums()) == 1
    finally:
        plt.close("all")
    assert dict(mpl.rcParams) == settings
    assert [line.get_color() for line in ax.lines] == list(COLORS[:2])
    assert ax.lines[1].get_linewidth() == 3
    assert ax.get_xlim()[0] < -3 < 22 < ax.get_xlim()[1]
    assert ax.get_ylim()[0] == 0


def test_a_model_spans_the_existing_view_without_widening_it(ax):
    draw(Chart([Bars(np.array([-4.0, 0, 4]), np.array([0.1, 0.15]))]), ax)
    view = ax.get_xlim()
    for _ in range(3):
        pz.StudentT(3).plot(ax)
    assert ax.get_xlim() == view
    assert tuple(ax.lines[-1].get_xdata()[[0, -1]]) == view


def test_limits_that_the_user_set_stay(ax):
    ax.set(xlim=(1, -1), ylim=(0.01, 9))
    pz.Normal(0, 50).plot(ax, log=True)
    assert (ax.get_xlim(), ax.get_ylim()) == ((1, -1), (0.01, 9))


def test_a_log_axis_has_a_floor_under_later_curves_too(ax):
    pz.StudentT(3).plot(ax, xlim=(-40, 40), log=True)
    pz.Normal(0, 0.1).plot(ax)
    bottom, top = ax.get_ylim()
    assert 1e-6 < bottom < 1e-3
    assert 4 < top < 10


def test_a_narrow_peak_shows_in_a_wide_view(ax):
    pz.Normal(0.123, 1e-6).plot(ax, xlim=(-1, 1))
    assert ax.lines[0].get_ydata().max() == pytest.approx(398942, rel=1e-3)


def test_the_default_view_holds_ordinary_data_whole_and_the_bulk_of_wild_data():
    def view(dist):
        return dist.plot(Figure().add_subplot()).get_xlim()

    returns = np.asarray(pz.log_returns(pz.datasets.sp500()))
    low, high = view(pz.density(returns))
    assert -0.3 < low < returns.min() < returns.max() < high < 0.15
    cauchy = np.random.default_rng(0).standard_cauchy(5000)
    for dist in (pz.StudentT(1), pz.density(cauchy), pz.density([*np.linspace(-4, 4, 41), 1e300])):
        low, high = view(dist)
        assert -70 < low < -4 < 4 < high < 70


@pytest.mark.parametrize("text", ["$ per $", "_hidden", r"$\nonsense{$", r"a\$b"])
def test_text_is_shown_as_written(ax, text):
    draw(Chart([Line(X, X, label=text)], Axis(text)), ax)
    assert drawn_text(ax).count(text + "</text>") == 2


def test_a_long_series_is_thinned_but_keeps_its_extremes(ax):
    values = np.random.default_rng(0).normal(size=1_000_003)
    values[[12_345, 12_346, 999_999]] = 50, np.nan, -60
    dates = np.arange(values.size).astype("datetime64[m]")
    assert draw(over_time(dates, values, "price"), ax) is ax
    x, y = ax.lines[0].get_data()
    assert y.size < 10_000
    assert (x[0], x[y.argmax()], x[y.argmin()], x[-1]) == tuple(dates[[0, 12_345, 999_999, -1]])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Date", "price")


def test_a_million_bars_are_one_shape_that_keeps_its_spike(ax):
    heights = np.zeros(1_000_000)
    heights[777_777] = 5
    draw(Chart([Bars(np.arange(1_000_001.0), heights)]), ax)
    tops, edges, _ = ax.patches[0].get_data()
    assert tops.size < 100_000
    assert edges[tops.argmax()] <= 777_777 < edges[tops.argmax() + 1]
    assert ax.get_ylim()[1] >= 5


def test_every_labelled_mark_joins_the_legend_once(ax):
    marks = [kind(X, X, label=kind.__name__) for kind in (Area, Points, Stems, Points)]
    draw(Chart([*marks, Rug(X, label="Rug"), Line(X, X)]), ax)
    assert [t.get_text() for t in ax.get_legend().get_texts()] == ["Area", "Points", "Stems", "Rug"]


def test_marks_without_a_colour_share_the_next_one(ax):
    for _ in range(2):
        draw(Chart([Line(X, X), Line(X, X, style={"c": "red"}), Points(X, X)]), ax)
    expected = [COLORS[0], "red", COLORS[0], COLORS[1], "red", COLORS[1]]
    assert [line.get_color() for line in ax.lines] == expected


def test_bad_arguments_are_named(ax):
    with pytest.raises(TypeError, match="one Matplotlib Axes"):
        pz.Normal().plot((-1, 1))
    with pytest.raises(ValueError, match="xlim must be finite with low < high"):
        pz.Normal().plot(ax, xlim=(1, -1))


@pytest.mark.parametrize("step", [1, -1])
def test_a_long_line_keeps_every_point_of_a_stretch_where_dates_are_sparse(ax, step):
    seconds = np.r_[86_400 * np.arange(-500, 0), np.arange(100_000)]
    values = np.random.default_rng(0).normal(size=seconds.size)
    draw(over_time(seconds.astype("M8[s]")[::step], values[::step]), ax)
    y = ax.lines[0].get_ydata()
    assert y.size < 1000
    assert y[:500].tolist() == values[:500].tolist()
