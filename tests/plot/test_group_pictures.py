"""Groups overlaid, in rows and in panels."""

import io
import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import parzen as pz

RNG = np.random.default_rng(2)
NAMES = ["$a$ <b>", "_b", "c"]
FRAME = pd.DataFrame(
    {
        "mm": RNG.normal(np.repeat([40, 45, 50], [100, 200, 300]), 3),
        "grams": RNG.normal(4000, 500, 600),
        "kind": np.repeat(NAMES, [100, 200, 300]),
    }
)
GROUPS = pz.densities(FRAME, "mm", by="kind")
KINDS = ["overlay", "ridgeline", "violin", "facets"]


def drawn(groups=GROUPS, **options):
    return groups.plot(Figure().gca(), **options).figure.axes


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options",
    [{"fill": True, "rug": True}, {"cumulative": True, "share": True}, {"log_x": True, "hdr": 0.5}],
)
def test_every_kind_takes_the_vocabulary_and_shows_labels_as_text(kind, options):
    axes = drawn(kind=kind, color="teal", linestyle="--", **options)
    assert (axes[-1].lines[0].get_color(), axes[-1].lines[0].get_linestyle()) == ("teal", "--")
    assert axes[-1].get_xlabel() == "mm"
    with mpl.rc_context({"svg.fonttype": "none"}):
        axes[0].figure.savefig(picture := io.StringIO(), format="svg")
    for text in ("$a$ &lt;b&gt;", "_b"):
        assert picture.getvalue().count(text + "</text>") == 1


def test_colours_come_as_a_list_or_by_label():
    for color in (
        ["red", "green", "blue"],
        dict(zip(NAMES[::-1], ["blue", "green", "red"], strict=True)),
    ):
        (ax,) = drawn(color=color)
        assert same_color([line.get_color() for line in ax.lines], ["red", "green", "blue"])
    with pytest.raises(ValueError, match="color= lists 1 for 3 groups"):
        drawn(color=["red"])


def test_a_violin_mirrors_the_density_around_its_quartiles():
    (ax,) = drawn(kind="violin")
    upper, lower, bar, median = ax.lines[-4:]
    x, y = upper.get_data()
    assert_allclose(lower.get_ydata(), -y)
    assert_allclose(y / y.max(), GROUPS["c"].pdf(x) / GROUPS["c"].pdf(x).max(), atol=1e-9)
    assert_allclose(bar.get_xdata(), FRAME.mm[300:].quantile([0.25, 0.5, 0.75]), atol=0.1)
    assert median.get_xdata() == bar.get_xdata()[1]


def test_different_columns_get_panels_but_returns_share_an_axis():
    columns = pz.densities(FRAME, ["mm", "grams"])
    mm, grams = drawn(columns)
    assert (mm.get_xlabel(), grams.get_xlabel()) == ("mm", "grams")
    assert mm.get_xlim()[1] < 100 < 1000 < grams.get_xlim()[0]
    assert [ax.get_xlabel() for ax in drawn(columns, kind="overlay")] == ["Value"]
    assert [len(ax.lines) for ax in drawn(pz.densities(FRAME, by="kind"))] == [3, 3]
    assert len(drawn(pz.densities(FRAME[["mm", "grams"]], returns="log"))) == 1


def test_facets_of_one_column_share_their_scales_within_the_place_given():
    left, right = Figure().subplots(1, 2)
    assert GROUPS.plot(right, kind="facets") is right
    _, *panels = left.figure.axes
    assert len({(ax.get_xlim(), ax.get_ylim()) for ax in panels}) == 1
    assert min(ax.get_position().x0 for ax in panels) > left.get_position().x1


def test_one_mark_counts_what_all_the_groups_leave_out():
    frame = FRAME.assign(mm=np.r_[500, FRAME.mm[1:-1], 900])
    (ax,) = drawn(pz.densities(frame, "mm", by="kind"), kind="violin")
    assert ax.texts[-1].get_text() == "2 values (0.33 %) →\nfrom 500 to 900"


def test_the_legend_or_the_rows_say_what_the_labels_are():
    assert drawn()[0].get_legend().get_title().get_text() == "kind"
    assert drawn(kind="ridgeline")[0].get_ylabel() == "kind"


@pytest.mark.parametrize("kind", KINDS)
def test_histograms_and_durations_take_every_kind(kind):
    frame = FRAME.assign(mm=pd.to_timedelta(FRAME.mm, "min"))
    ax = drawn(pz.densities(frame, "mm", by="kind", estimator="histogram"), kind=kind)[-1]
    assert "40 min" in [text.get_text() for text in ax.get_xticklabels()]
    assert 1200 < ax.get_xlim()[0] < frame.mm.min().total_seconds()


def test_joint_densities_get_contours_in_their_own_colours():
    groups = pz.densities(FRAME, ["mm", "grams"], by="kind", joint=True)
    (ax,) = drawn(groups, levels=[0.9], fill=False, color=["red", "green", "blue"])
    assert same_color(
        [each.get_edgecolor()[0] for each in ax.collections], ["red", "green", "blue"]
    )
    assert [ax.get_ylabel() for ax in drawn(groups, kind="facets")] == ["grams", "", ""]
    with pytest.raises(ValueError, match='kind="violin" is for groups of one column'):
        drawn(groups, kind="violin")


def test_a_notebook_gets_a_picture():
    html = GROUPS._repr_html_()
    assert "<img" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("joint", "options", "message"),
    [
        (False, {"kind": "violin", "ridgeline": True}, "kind= or ridgeline=True, not both"),
        (False, {"kind": "violin", "log": True}, "log= cannot be drawn with violin rows"),
        (False, {"ridgeline": True, "band": True}, "band= cannot be drawn with ridgeline rows"),
        (True, {"levels": [50, 95]}, "probabilities between 0 and 1"),
        (True, {"log": True}, "log= is for one column"),
    ],
)
def test_options_that_do_not_go_together_leave_nothing_drawn(joint, options, message):
    x, y = np.random.default_rng(0).normal(size=(2, 60))
    groups = pz.densities({"x": x, "y": y}, by=["a", "b"] * 30, joint=joint)
    with pytest.raises(ValueError, match=message):
        groups.plot(ax := Figure().gca(), **options)
    assert not ax.has_data()


def test_a_notebook_shows_tiles_and_counts_the_rows_outside_them():
    rows = [[0.5, 0.5], [0.5, 1.5], [1.5, 2.5], [9, 9]]
    page = pz.histogram2d(rows, bins=(2, 3), range=((0, 2), (0, 3)))._repr_html_()
    assert "data:image/png" in page
    text = " ".join(re.sub("<[^>]*>", " ", page).split())
    assert text == "Histogram of 2 × 3 bins n 4 outside 1"


def test_more_columns_than_facets_are_overlaid_by_default():
    groups = pz.densities(np.random.default_rng(0).normal(size=(20, 49)), bw="nrd0")
    ax = groups.plot(Figure().gca())
    assert (len(ax.figure.axes), len(ax.lines)) == (1, 49)
