"""Numbers out of groups: grids, frames and the table of differences."""

import json
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import truth
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import parzen as pz

RNG = np.random.default_rng(0)
AWKWARD = {
    "normal": RNG.normal(size=1000),
    "two": np.array([1.0, 2.0]),
    "Cauchy": RNG.standard_cauchy(3000),
    "outlier": np.r_[RNG.normal(size=99), 1e250],
    "mostly zero": RNG.normal(size=200) * (RNG.random(200) < 0.3),
    "noise for an IQR": np.r_[RNG.normal(size=20), 1e-17 * RNG.normal(size=80)],
    "offset": 1e12 + RNG.normal(size=50),
    "tiny": 1e-250 * RNG.normal(size=50),
    "whole": RNG.poisson(3, 400),
}
SIDE, SIZE = RNG.choice(["left", "right"], 900), RNG.choice([10, 20, 30], 900)
TABLE = {"x": RNG.normal(size=900) + (SIDE == "left"), "y": RNG.normal(size=900)}
TABLE |= {"side": SIDE, "size": SIZE}
LEFT = TABLE["x"][SIDE == "left"]


@pytest.mark.parametrize(
    "options",
    [{"bw": "nrd0"}, {"bw": "scott", "adjust": 2}, {"bw": 0.3}, {"h": 2}, {"bounds": (None, None)}],
)
@pytest.mark.parametrize("span", [None, (-2, 3)])
def test_each_row_of_a_grid_is_that_groups_own(options, span):
    groups = pz.densities(AWKWARD, **options)
    points, values = groups.grid(101, range=span)
    for label, at, heights in zip(groups, points, values, strict=True):
        kde = pz.density(AWKWARD[label], **options)
        assert groups[label].bw == kde.bw
        assert_allclose(at, kde.grid(101, range=span)[0], rtol=1e-13)
        assert_allclose(heights, kde.pdf(at), rtol=1e-9)
        expected = truth.pdf(1.0 * AWKWARD[label], at, kde.bw)
        assert_allclose(heights, expected, rtol=0, atol=1e-7 * kde.pdf(AWKWARD[label]).max())


def test_a_grid_leaves_out_skipped_groups_and_is_the_same_on_any_threads():
    table = RNG.standard_t(4, (300, 400))
    table[:, 7] = 1
    with pytest.warns(UserWarning, match="'7'.*all equal"):
        grids = [pz.densities(table, bw="nrd0", workers=k).grid() for k in (1, 3)]
    assert_array_equal(*grids)
    assert grids[0][1].shape == (399, 512)
    assert_allclose(np.array(grids[0])[:, 7], pz.density(table[:, 8], "nrd0").grid(), 1e-9, 1e-14)
    table[5, 9] = np.inf
    with pytest.raises(ValueError, match=r"In '9'.*infinite"):
        pz.densities(table, bw="nrd0")


@pytest.mark.parametrize(
    "options", [{}, {"bw": "nrd0"}, {"kernel": "biweight"}, {"estimator": "fit"}]
)
def test_one_worker_starts_no_thread_now_or_later(options, monkeypatch):
    x = RNG.normal(size=700_000)
    data = {"large": x, **{i: x[i : i + 50] for i in range(400 * ("bw" in options) + 1)}}
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("A thread started."))
    groups = pz.densities(data, workers=1, **options)
    groups.grid(), groups.to_frame(), groups["large"].pdf(x), groups[0].cdf(x)
    assert groups.differences()["large"].n == x.size


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_is_long_small_and_of_the_kind_that_came_in(frame):
    groups = pz.densities(frame(TABLE), "x", by=["side", "size"])
    long = groups.to_frame()
    assert type(long) is type(frame(TABLE))
    long = long if frame is pd.DataFrame else pa.table(long).to_pandas()
    assert list(long) == ["side", "size", "x", "density"]
    for label, rows in long.groupby(["side", "size"]):
        assert_array_equal(rows.x, long.x[:512])
        assert_allclose(rows.density, groups[label].pdf(rows.x))
    both = pz.densities(frame(TABLE), ["x", "y"], by=["side", "size"]).to_frame()
    assert both.shape == (12 * (4999 // 12), 5)


def test_a_frames_grid_does_not_step_over_peaks_unless_it_is_given():
    data = {"grams": RNG.normal(4000, 800, 300), "mm": RNG.normal(17, 2, 300)}
    for _, rows in pz.densities(data).to_frame().groupby("column"):
        assert np.trapezoid(rows.density, rows.value) == pytest.approx(1, abs=0.02)
    groups = pz.densities(data | {"wild": RNG.standard_cauchy(5000)})
    peaks = [kde.curve()[1].max() for kde in groups.values()]
    assert_allclose(groups.to_frame().groupby("column").density.max(), peaks, rtol=0.02)
    assert groups.to_frame(3, range=(0, 2)).value.tolist() == [0, 1, 2] * 3


def test_a_frames_names_do_not_collide():
    data = pd.DataFrame({"density": TABLE["x"], "side": SIDE})
    assert list(pz.densities(data, by="side").to_frame()) == ["side", "density", "density_"]


def test_histograms_share_their_bins():
    groups = pz.densities(pd.DataFrame(TABLE), "x", by="side", estimator="histogram", bins=12)
    edges = np.linspace(TABLE["x"].min(), TABLE["x"].max(), 13)
    for bars in groups.values():
        assert_allclose(bars.edges, edges)
    rows = groups.to_frame().query("side == 'left'")
    assert_array_equal(rows["count"], np.histogram(LEFT, edges)[0])
    assert rows.density @ (rows.right - rows.left) == pytest.approx(1)
    shares = [bars.counts / bars.n for bars in groups.values()]
    assert list(groups.differences().values())[1].overlap == pytest.approx(
        np.minimum(*shares).sum()
    )


def test_groups_can_use_the_automatic_estimate():
    groups = pz.densities(TABLE, "x", by="side", estimator="fit")
    assert_array_equal(np.array(groups.grid())[:, list(groups).index("left")], pz.fit(LEFT).grid())


def test_joint_densities_can_be_grouped():
    data = pd.DataFrame(TABLE)
    data.loc[0, "y"], data.loc[[1, 2], "side"] = np.nan, "few"
    with pytest.warns(UserWarning, match="'few': it has only 2 values"):
        groups = pz.densities(data, ["x", "y"], by="side", joint=True, nan_policy="omit")
    kde, own = groups[SIDE[0]], data[data.side == SIDE[0]][["x", "y"]].dropna()
    assert (kde.names, kde.dropped) == (("x", "y"), 1)
    assert kde.pdf([0.5, 0]) == pz.density(own).pdf([0.5, 0])
    assert groups.grid(20)[2].shape == (2, 20, 20)
    rows = groups.to_frame().query(f"side == '{SIDE[0]}'")
    assert len(rows) == 49 * 49
    assert_allclose(rows.density, kde.pdf(rows[["x", "y"]]), atol=1e-4)


def test_joint_columns_with_no_labels_are_one_group_named_after_them_all():
    assert list(pz.densities(TABLE, ["x", "y"], joint=True)) == [("x", "y")]


def test_times_go_in_and_come_out():
    start = np.datetime64("2024-03-01T00:00:00")
    data = pd.DataFrame({"when": start + (3600 * TABLE["x"]).astype("m8[s]"), "side": SIDE})
    groups = pz.densities(data, "when", by="side", bw=np.timedelta64(20, "m"))
    points, values = groups.grid(range=("2024-02-29 16:00", "2024-03-01 08:00"))
    assert_allclose(np.trapezoid(values, (points - start) / np.timedelta64(1, "s")), 1, 1e-6)
    assert groups.to_frame().when.dtype.kind == "M"
    table = groups.differences()
    assert abs(table["left"].median - data.when[SIDE == "left"].median()) < pd.Timedelta("1s")
    assert "2024-03-01" in repr(table)


def test_differences_are_numpys_and_scipys():
    a, b = RNG.normal(size=4000), RNG.normal(1, 1, 3000)
    groups = pz.densities({"a": a, "b": b, "near": a[:500] + 0.1, "far": a + 100}, bw=0.2)
    table = groups.differences(0.01)
    low, q1, median, q3, high = np.quantile(b, [0.01, 0.25, 0.5, 0.75, 0.99])
    assert table["b"][:6] == pytest.approx((3000, median, b.std(ddof=1), q3 - q1, low, high))
    at = np.linspace(-7, 8, 3001)
    shared = np.trapezoid(np.minimum(truth.pdf(a, at, 0.2), truth.pdf(b, at, 0.2)), at)
    assert table["b"].overlap == pytest.approx(shared, abs=1e-4)
    assert shared == pytest.approx(2 * stats.norm.sf(0.5 / 1.04**0.5), abs=0.03)
    assert table["far"].overlap < 1e-8
    assert table["near"].p_value == stats.ks_2samp(a, a[:500] + 0.1).pvalue
    assert table["a"][-2:] == (None, None)
    assert json.loads(json.dumps(table.to_dict()))["groups"][1]["n"] == 3000
    assert max(map(len, repr(table).splitlines())) <= 80


@pytest.mark.parametrize("most", [3, 60])
def test_counts_differ_as_the_repeated_rows_would(most):
    counts = RNG.integers(1, most, 900)
    data = {"y": TABLE["y"].round(1), "side": SIDE}
    first, second = pz.densities(data, by="side", counts=counts).differences().values()
    samples = [data["y"][side == SIDE].repeat(counts[side == SIDE]) for side in dict.fromkeys(SIDE)]
    assert (first.n, first.median) == (samples[0].size, pytest.approx(np.median(samples[0])))
    assert second.p_value == pytest.approx(stats.ks_2samp(*samples).pvalue, rel=1e-6, abs=0)


def test_each_column_is_compared_with_its_own_first_group_and_labels_stay_text():
    table = pz.densities(TABLE, ["x", "y"], by=np.where(SIDE == "left", "<b>", "c")).differences()
    assert [row.overlap is None for row in table.values()] == [True, False, True, False]
    assert [row.p_value < 0.001 for row in list(table.values())[1::2]] == [True, False]
    assert "<b>" not in table._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pz.densities(TABLE, "x", estimator="spline"), "Unknown estimator"),
        (lambda: pz.densities(TABLE, "x", joint=True), "two or more columns"),
        (lambda: pz.densities(TABLE, joint=True, estimator="fit"), "does not go with"),
        (lambda: pz.densities(TABLE, "x", period=5).differences(), "leave out period"),
        (lambda: pz.densities(TABLE, "x", bw="nrd0").grid(10**9), "above the limit"),
        (lambda: pz.densities(TABLE, "x", bw=1e-310), "Rescale"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_timestamps_keep_their_zone_across_a_change_of_the_clocks(convert):
    start = pd.Timestamp("2024-03-10 03:00", tz="America/New_York")
    data = pd.DataFrame({"when": start + pd.to_timedelta(TABLE["x"].round(3), "h"), "side": SIDE})
    left, hour = data.when[SIDE == "left"], pd.Timedelta("1h")
    groups = pz.densities(convert(data), "when", by="side", bw=hour / 3)
    assert groups["left"].cdf(start) == pytest.approx(truth.cdf(LEFT, [0.0], 1 / 3)[0], abs=1e-4)
    assert pa.table(groups.to_frame())["when"].type.tz == "America/New_York"
    table = groups.differences()
    assert abs(table["left"].median - left.median()) < pd.Timedelta("1s")
    assert "-04:00" in repr(table)
    assert "-04:00" in json.dumps(table.to_dict())
    daily = pz.densities(convert(data), "when", by="side", bw=hour, period=24 * hour)
    alone = pz.density(left, hour, period=24 * hour)
    assert daily["left"].pdf(3 * hour) == pytest.approx(alone.pdf(3 * hour))


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_dates_as_labels_stay_dates_in_a_frame(convert):
    data = pd.DataFrame({"x": TABLE["x"], "day": np.datetime64("2024-01-01", "us") + SIZE * 10**9})
    days = pa.table(pz.densities(convert(data), "x", by="day").to_frame(2))["day"]
    assert_array_equal(days.to_numpy(), np.unique(data.day).repeat(2))


def test_habits_from_other_libraries_get_the_way_that_works():
    data = pd.DataFrame(TABLE)
    with pytest.raises(TypeError, match='by="species"'):
        pz.densities(data, x="x", hue="side")
    with pytest.raises(TypeError, match='by="species"'):
        pz.densities(data.groupby("side").x)
    with pytest.raises(TypeError, match="Name the samples"):
        pz.densities([LEFT, data.x])


def test_a_frame_of_joint_densities_does_not_step_over_them_to_reach_an_outlier():
    data = pd.DataFrame(TABLE)
    data.loc[0, ["x", "y"]] = 1e4
    groups = pz.densities(data, ["x", "y"], by="side", joint=True)
    long = groups.to_frame()
    cell = np.diff(long.x.unique())[0] * np.diff(long.y.unique())[0]
    assert_allclose(cell * long.groupby("side").density.sum(), 1, atol=0.01)
    given = groups.to_frame(2, range=np.array([[0, 1], [2, 3]]))
    assert given[["x", "y"]].to_numpy().tolist() == [[0, 2], [0, 3], [1, 2], [1, 3]] * 2


def test_a_grid_of_histograms_runs_from_the_first_edge_to_the_last():
    data = {"a": [0.5, 0.5, 0.5, 1.5], "b": [1.5, 2.5]}
    groups = pz.densities(data, estimator="histogram", bins=[0, 1, 2, 3])
    points, values = groups.grid(3)
    assert_allclose(points, [[0, 1.5, 3]] * 2)
    assert_allclose(values, [[0.75, 0.25, 0], [0, 0.5, 0.5]])
    assert_allclose(groups.grid(2, range=(1.5, 4))[1], [[0.25, 0], [0.5, 0]])


@pytest.mark.parametrize("options", [{"columns": "x"}, {"columns": ["x", "y"], "joint": True}])
def test_shares_are_those_of_the_weights_however_large(options):
    weights = np.random.default_rng(1).random(900)
    shares = pz.densities(TABLE, by="side", weights=1e308 * weights, **options).shares
    assert shares == pytest.approx({k: weights[k == SIDE].sum() / weights.sum() for k in set(SIDE)})


def test_printing_lists_fifty_groups_and_says_which_had_no_values():
    table = np.random.default_rng(1).normal(size=(20, 61))
    table[:, 3] = np.nan
    with pytest.warns(UserWarning, match="Left out '3': it has no values"):
        groups = pz.densities(table, bw="nrd0", nan_policy="omit")
    lines = repr(groups).splitlines()
    assert lines[:2] == ["Groups({", f"  0: {groups[0]!r},"]
    assert lines[51:] == ["  # And 10 more.", "  # 3 was left out: it has no values.", "})"]


@pytest.mark.parametrize("estimator", ["kde", "fit"])
def test_a_group_of_timestamps_has_no_natural_bound_at_midnight(estimator):
    waits = (3600 * np.random.default_rng(1).exponential(size=300) + 1).astype("m8[s]")
    midnight = np.datetime64("2024-03-01T00:00:00")
    data = {"before": midnight - waits, "after": midnight + waits, "late": midnight + 2 * waits}
    groups = pz.densities(data, estimator=estimator)
    assert groups._clock.origin == midnight
    assert [each.bounds for each in groups.values()] == [None] * 3
    durations = pz.densities({"waits": waits}, estimator=estimator)["waits"]
    assert durations.cdf(np.timedelta64(-1, "s")) == 0


def test_a_grid_of_fitted_families_holds_all_but_their_far_tails():
    groups = pz.densities({"left": LEFT}, estimator="fit", family="normal")
    (points,), (values,) = groups.grid(5)
    normal = stats.norm(LEFT.mean(), LEFT.std())
    assert_allclose(points, np.linspace(*normal.interval(0.9998), 5))
    assert_allclose(values, normal.pdf(points))
