"""The two pictures that help to choose a bandwidth."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz

X = np.asarray(pz.datasets.skewed_t())
TIED = np.random.default_rng(0).normal(size=1000).round()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_draws_a_curve_for_each_rule():
    ax = pz.plot_bandwidths(X, ["nrd0", "SJ", 0.2], ax=Figure().gca(), kernel="biweight")
    assert legend(ax) == ["nrd0: 0.789", "sj: 0.571", "bw: 0.2"]
    for line, bw in zip(ax.lines, ["nrd0", "sj", 0.2], strict=True):
        at, values = line.get_data()
        assert_allclose(values, pz.density(X, bw, kernel="biweight").pdf(at), atol=1e-6)


def test_draws_the_criterion_and_marks_its_minimum():
    ax = pz.plot_cross_validation(X, rules="nrd0", ax=Figure().gca())
    curve, minimum, _ = ax.lines
    gaps = X[:, None] - X
    for h, value in curve.get_xydata()[::40]:
        left_out = stats.norm.pdf(gaps, scale=h).mean() - stats.norm.pdf(0, scale=h) / X.size
        assert value == pytest.approx(stats.norm.pdf(gaps, scale=2**0.5 * h).mean() - 2 * left_out)
    assert legend(ax) == ["ucv: 0.637", "nrd0: 0.789"]
    assert minimum.get_ydata()[0] == pytest.approx(curve.get_ydata().min(), rel=1e-5)


@pytest.mark.parametrize("draw", [pz.plot_bandwidths, pz.plot_cross_validation])
def test_a_rule_without_a_solution_is_listed(draw):
    ax = draw(TIED, ax=Figure().gca())
    assert {"auto: 0.75", "ucv: no solution"} <= set(legend(ax))
    ax.figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("draw", "x", "options", "message"),
    [
        (pz.plot_bandwidths, X, {"rules": []}, "rules is empty"),
        (pz.plot_bandwidths, X, {"rules": ["best"]}, "Unknown bandwidth rule"),
        (pz.plot_bandwidths, X, {"bw": 1}, "rules="),
        (pz.plot_bandwidths, TIED, {"rules": "ucv"}, "no solution"),
        (pz.plot_bandwidths, np.c_[X, X**2], {}, "one column"),
        (pz.plot_cross_validation, X, {"criterion": "sj"}, "ucv, bcv"),
        (pz.plot_cross_validation, [1, 1], {}, "no spread"),
    ],
)
def test_bad_input_draws_nothing(draw, x, options, message):
    ax = Figure().gca()
    with pytest.raises((TypeError, ValueError), match=message):
        draw(x, ax=ax, **options)
    assert not ax.lines
