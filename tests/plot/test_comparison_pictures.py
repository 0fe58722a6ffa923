"""The charts of `compare`, drawn and as text."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import parzen as pz
from parzen.cli.textplot import as_text

RNG = np.random.default_rng(3)
NORMAL = stats.norm.ppf(np.arange(0.5, 400) / 400)
CLAIMS = 1 + RNG.pareto(1.3, 800)
RETURNS = np.r_[0.01 * RNG.standard_t(5, 749), -0.5]


def lines(ax):
    return {line.get_label(): line for line in ax.lines}


def test_each_family_has_a_colour_of_its_own_in_every_chart():
    result = pz.compare(CLAIMS)
    charts = [
        lines(draw(Figure().gca())) for draw in (result.plot, result.plot_qq, result.plot_tail)
    ]
    colours = {(name, chart[name].get_color()) for chart in charts for name in result.models}
    assert len(colours) == len({colour for _, colour in colours}) == 8


def test_the_normal_shows_on_a_t_with_infinite_df():
    result = pz.compare(NORMAL)
    curves, dots = lines(result.plot(Figure().gca())), lines(result.plot_qq(Figure().gca()))
    assert result.models["t"].params["df"] > 100
    assert curves["normal"].is_dashed()
    assert curves["normal"].get_zorder() > curves["t"].get_zorder()
    assert dots["normal"].get_markersize() > dots["t"].get_markersize()


def test_the_envelope_holds_the_dots_of_a_true_model():
    ax = pz.compare(NORMAL, ["normal"]).plot_qq(Figure().gca())
    inside = ax.collections[0].get_paths()[0].contains_points
    dots = lines(ax)["normal"].get_xydata()[1:-1]
    assert inside(dots).all()
    assert not inside(dots + np.array([0, 1.5])).any()


@pytest.mark.parametrize(("x", "tail", "sign"), [(RETURNS, "lower", -1), (CLAIMS, "upper", 1)])
def test_the_tail_chart_reaches_the_worst_value_and_marks_var_and_es(x, tail, sign):
    result = pz.compare(x, tail=tail)
    ax, risk = result.plot_tail(Figure().gca()), result.historical[-1]
    assert ax.get_xlim()[0] < sign * np.max(sign * x) < ax.get_xlim()[1]
    assert ax.get_ylim()[0] < 0.5 / x.size
    assert lines(ax)["VaR 99 %"].get_xdata()[0] == sign * risk.value_at_risk
    assert lines(ax)["ES 99 %"].get_xdata()[0] == sign * risk.expected_shortfall


def test_other_data_gets_neutral_words():
    ax = pz.compare(CLAIMS).plot_tail(Figure().gca())
    assert ax.get_ylabel() == "Probability of a higher value"
    assert not any("VaR" in label for label in lines(ax))


def test_text_shows_the_shape_and_says_what_it_leaves_out():
    *rows, _, _, note = as_text(pz.density(np.r_[NORMAL, 500])._chart).splitlines()
    assert note == "Not shown: 1 value at 500"
    inked = [len(row.strip()) for row in rows]
    assert inked == sorted(inked)
    assert inked[0] < inked[-1] / 3


def test_a_hopeless_model_does_not_squeeze_the_qq_plot():
    x = np.random.default_rng(0).normal(70, 5, 300)
    low, high = pz.compare(x, ["normal", "exponential"]).plot_qq(Figure().gca()).get_xlim()
    assert 45 < low < high < 95
