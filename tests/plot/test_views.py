"""A picture never hides data silently, and its words cover nothing."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import parzen as pz

RNG = np.random.default_rng(0)
LOGNORMAL = RNG.lognormal(0, 2, 1500)
RAIN = np.where(RNG.random(20_000) < 0.93, 0, RNG.exponential(0.07, 20_000).round(2) + 0.01)
ESTIMATORS = [pz.density, pz.histogram, pz.fit]


def axes(**figure):
    return Figure(layout="constrained", **figure).add_subplot()


def share_in_view(ax, values):
    low, high = ax.get_xlim()
    return np.mean((values >= low) & (values <= high))


def words(ax):
    return [" ".join(text.get_text().split()) for text in ax.texts]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_where_most_values_tie_the_rest_is_in_view(estimator):
    assert share_in_view(estimator(RAIN).plot(axes()), RAIN) == 1


def test_a_spike_of_ties_is_cut_off_with_a_note():
    kde = pz.density(RAIN, 0.004)
    ax = kde.plot(axes())
    assert kde.pdf(0.03) < ax.get_ylim()[1] < 10 * kde.pdf(0.03)
    assert words(ax) == [f"↑ {100 * np.mean(RAIN == 0):.1f} % at 0; the peak is {kde.pdf(0):.3g}"]
    for options in ({"log": True}, {"xlim": (-1, 1)}):
        assert kde.plot(axes(), **options).get_ylim()[1] > kde.pdf(0)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_axes_with_log_x_shows_all_the_data(estimator):
    (ax := axes()).set_xscale("log")
    estimator(LOGNORMAL).plot(ax)
    assert share_in_view(ax, LOGNORMAL) == 1
    assert np.ptp(np.log(ax.get_xlim())) < 1.5 * np.ptp(np.log(LOGNORMAL))


@pytest.mark.parametrize("estimator", [pz.density, pz.fit])
def test_each_edge_says_how_many_values_lie_past_it_and_how_far(estimator):
    ax = estimator(np.r_[np.linspace(-2, 2, 500), -900, 2000, 3000, 57_810]).plot(axes())
    assert words(ax) == ["← 1 value at -900", "3 values (0.6 %) → from 2,000 to 57,810"]
    assert np.abs(ax.get_xlim()).max() < 10


@pytest.mark.parametrize("seed", range(6))
def test_every_value_is_in_view_or_counted(seed):
    rng = np.random.default_rng(seed)
    x = 10.0 ** rng.integers(-9, 9) * (rng.standard_t(rng.uniform(0.7, 3), 1000) + 1e4 * (seed % 2))
    ax = pz.density(x).plot(axes())
    counted = sum(int(re.search(r"\d+", text)[0]) for text in words(ax))
    assert counted == pytest.approx(x.size * (1 - share_in_view(ax, x)), abs=1)
    assert counted <= 100


def test_a_far_group_is_no_outlier():
    x = np.r_[RNG.normal(size=900), RNG.normal(150, size=100)]
    assert share_in_view(pz.density(x).plot(axes()), x) > 0.97


def test_values_outside_a_histogram_are_marked():
    ax = pz.histogram([1, 2, 3, 4, 4.05, 70], bins=3, range=(1, 4)).plot(axes())
    assert words(ax) == ["2 values (33 %) → from 4.05 to 70"]


@pytest.mark.parametrize("n", [2000, 200_000])  # A histogram keeps the values of only the first.
def test_a_histogram_of_many_bins_leaves_out_its_outliers(n):
    ax = pz.histogram(np.r_[RNG.random(n), 40.2, 99.97], np.arange(1001) / 10).plot(axes())
    assert words(ax) == ["2 values → from 40.2 to 100"]
    assert 1 <= ax.get_xlim()[1] < 3


def test_bars_that_are_too_low_to_see_are_marked():
    ax = pz.histogram(np.r_[RNG.random(5000), 77], bins=10).plot(axes())
    assert words(ax) == ["1 value → at 77"]


def test_two_columns_mark_what_they_leave_out():
    rows = np.r_[RNG.normal(size=(99, 2)), [[0, 800]]]
    assert words(pz.density(rows).plot(axes())) == ["↑ 1 value at 800"]
    tiles = pz.histogram2d(rows, range=((-9, 9), (-9, 9)))
    assert words(tiles.plot(axes())) == ["1 % of the data → is outside the bins"]


def test_weights_are_not_counted_as_values():
    x, weights = np.r_[np.linspace(0, 1, 99), 1e4], np.r_[np.ones(99), 2]
    assert words(pz.density(x, weights=weights).plot(axes())) == ["2 % of the weight → at 10,000"]


def test_a_mark_goes_once_a_later_chart_shows_those_values():
    x = np.r_[np.linspace(0, 1, 99), 500]
    ax = pz.density(x).plot(axes())
    pz.density(x).plot(ax)
    assert len(words(ax)) == 1
    assert not words(pz.histogram(x, bins=5).plot(ax))


@pytest.mark.parametrize("size", [(6.4, 4.8), (4, 2.6)])
@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: pz.density(np.linspace(0, 1, 500), bounds=(0, 1)).plot(ax, band=True),
        lambda ax: pz.histogram(np.repeat(np.arange(6), 10)).plot(ax),
        lambda ax: pz.density(np.linspace(0, 360, 99), period=360).plot(ax, fill=True),
        lambda ax: pz.density(np.linspace(0, 1, 500)).plot(ax.set_ylim(0, 1.05) and ax, fill=True),
        lambda ax: pz.densities(RNG.random(1200), by=np.arange(1200) % 12).plot(ax),
    ],
)
def test_the_legend_covers_nothing(draw, size):
    ax = draw(axes(figsize=size))
    assert_legend_is_clear(ax, [ax])


@pytest.mark.parametrize("log", [False, True])
def test_legends_stay_clear_as_shared_axes_change(log):
    panels = Figure((9, 3)).subplots(1, 3, sharex=True, sharey=True)
    for ax, high in zip([*panels, *panels], [1, 1.1, 1.2, 1.3, 1.2, 1.1], strict=True):
        pz.density(np.linspace(0, high, 200), bounds=(0, high)).plot(ax, log=log, label=f"{high}")
    for ax in panels:
        assert_legend_is_clear(ax, [ax])
        assert ax.get_ylim()[1] > 1


def test_the_legend_avoids_a_twin_and_keeps_its_room_under_a_later_plot():
    ax = axes()
    pz.density(RNG.beta(8, 2, 500)).plot(ax, label="")
    twin = pz.density(RNG.beta(2, 8, 500)).plot(ax.twinx())
    twin.plot([0.5], [0.1])
    assert_legend_is_clear(twin, [ax, twin])


def assert_legend_is_clear(owner, all_axes):
    owner.figure.draw_without_rendering()
    for ax in all_axes:
        box = owner.get_legend().get_window_extent().transformed(ax.transData.inverted())
        filled = [patch.get_path() for patch in ax.patches]
        filled += [path for area in ax.collections for path in area.get_paths()]
        assert not any(path.intersects_bbox(box) for path in filled)
        assert not any(line.get_path().intersects_bbox(box, filled=False) for line in ax.lines)
