"""Frames and indexes: their dates, their returns and their groups."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen.data.frames import as_series
from parzen.data.groups import grouped
from parzen.reading import load

DAYS = pd.bdate_range("2019-11-01", periods=90)
WALKS = np.exp(np.random.default_rng(0).normal(0, 0.02, (90, 2)).cumsum(axis=0))
PRICES = pd.DataFrame(WALKS * [50, 200], DAYS, ["A", "B"]).rename_axis("Date")
LIBRARIES = {"pandas": lambda f: f, "polars": pl.from_pandas, "pyarrow": pa.Table.from_pandas}
libraries = pytest.mark.parametrize("library", LIBRARIES)


def each(groups):
    ends = zip(groups.labels, groups.offsets, groups.offsets[1:], strict=False)
    return {label: groups.values[start:end].tolist() for label, start, end in ends}


@pytest.mark.parametrize(
    "dates",
    [
        ["2020-08", "2020-07", "2020-06"],
        ["01/11/2020", "01/10/2020", "01/09/2020"],
        ["13/11/2020", "01/11/2020", "30/10/2020"],
        ["Aug 3, 2020", "Jul 31, 2020", "Dec 30, 2019"],
        ["03.01.2020", "02.01.2020", "12.12.2019"],
        ["2020Q1", "2019Q4", "2019Q3"],
        ["FY2020", "FY2019", "FY2018"],
        ["2020 H2", "2020 H1", "2019 H2"],
        ["2020-W02", "2020-W01", "2019-W52"],
        ["2020-01-13/2020-01-19", "2020-01-06/2020-01-12", "2019-12-30/2020-01-05"],
        ["2020-11-01 01:10-05:00", "2020-11-01 01:40-04:00", "2020-11-01 01:10-04:00"],
        [20200103, 20200102, 20191231],
        [2020, 2019, 2018],
        [1700000200, 1700000100, 1700000000],
        [dt.date(2020, 1, day) for day in (3, 2, 1)],
    ],
    ids=lambda dates: str(dates[0]),
)
@pytest.mark.filterwarnings("ignore:The rows' order is certain")
def test_dates_mean_the_same_everywhere(dates, tmp_path):
    prices = pd.Series([4.0, 2, 1], pd.Index(dates, dtype=object if dates[0] is dt.date else None))
    frame = prices.rename("x").rename_axis("date").reset_index()
    frame.to_csv(path := tmp_path / "x.csv", index=False)
    from_file = pz.simple_returns(pz.read(path))
    assert from_file.values.tolist() == [1, 1]
    assert_array_equal(pz.simple_returns(prices).dates, from_file.dates)
    assert pz.simple_returns(prices).values.tolist() == [1, 1]
    for convert in LIBRARIES.values():
        assert each(grouped(convert(frame), returns="simple")) == {"x": [1, 1]}


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (["01/02/2020", "02/01/2020", "03/01/2020"], "day or the month first"),
        (["3 Brumaire 2020", "2 Brumaire 2020", "1 Brumaire 2020"], "not a date"),
        (["09:32", "09:31", "09:30"], "not a date"),
        (["2020-01-03", "soon", "2020-01-01"], "position 1.*'soon'"),
        (pd.to_datetime(["2020-01-03", None, "2020-01-01"]), "position 1 is missing"),
    ],
)
def test_an_order_in_doubt_is_refused(index, message):
    with pytest.raises(ValueError, match=message):
        pz.log_returns(pd.Series([3.0, 2, 1], index))


@pytest.mark.parametrize(
    "index", [pd.to_timedelta([3, 2, 1], "h"), pd.RangeIndex(2020, 2017, -1, name="year")]
)
def test_durations_and_ranges_of_years_order_the_rows(index):
    assert pz.simple_returns(pd.Series([4.0, 2, 1], index)).values.tolist() == [1, 1]


@pytest.mark.parametrize("index", [list("cba"), [7, 5, 2], ["SP500", "N225", "X1"]])
def test_other_indexes_are_no_dates(index):
    returns = pz.simple_returns(pd.Series([1.0, 2, 4], index))
    assert (returns.values.tolist(), returns.dates) == ([1, 1], None)


@libraries
def test_a_column_called_year_wins(library, tmp_path):
    frame = pd.DataFrame({"date": DAYS[:4], "year": [2020, 2020, 2021, 2021], "x": [1.0, 2, 4, 8]})
    assert each(grouped(LIBRARIES[library](frame), "x", by="year")) == {2020: [1, 2], 2021: [4, 8]}
    returns = grouped(LIBRARIES[library](frame), "x", by="year", returns="simple")
    assert each(returns) == {2020: [1], 2021: [1, 1]}
    frame.to_csv(path := tmp_path / "x.csv", index=False)
    assert load(path, "x", by="year")["2021"].values.tolist() == [4, 8]


@libraries
def test_years_are_those_of_the_local_clock(library):
    times = pd.date_range("2019-12-31 22:00", periods=4, freq="h", tz="Asia/Tokyo")
    frame = LIBRARIES[library](pd.DataFrame({"t": times, "x": [1, 2, 3, 4]}))
    assert each(grouped(frame, by="year")) == {2019: [1, 2], 2020: [3, 4]}


@libraries
def test_flags_are_no_numbers(library):
    frame = pd.DataFrame({"x": [1.0, 2], "a": pd.array([True, None]), "b": [True, False]})
    assert grouped(LIBRARIES[library](frame)).labels == ["x"]


@libraries
@pytest.mark.parametrize("kind", ["log", "simple"])
def test_returns_of_a_frame_are_a_frame_of_its_kind(library, kind):
    frame = LIBRARIES[library](PRICES.reset_index()[::-1].reset_index(drop=True))
    returns = getattr(pz, f"{kind}_returns")(frame)
    assert type(returns) is type(frame)
    expected = (np.log(PRICES).diff() if kind == "log" else PRICES.pct_change())[1:]
    assert_allclose(np.asarray(returns["B"]), expected.B, atol=1e-15)
    assert_array_equal(np.asarray(returns["Date"]), DAYS[1:])


def test_returns_keep_an_index_a_mapping_or_an_array():
    prices = PRICES.tz_localize("Asia/Tokyo")
    expected = prices.pct_change()[1:]
    pd.testing.assert_frame_equal(pz.simple_returns(prices[::-1]), expected, check_freq=False)
    assert_allclose(pz.simple_returns(prices.to_numpy()), expected)
    assert_allclose(pz.simple_returns({"a": prices.A[:5], "b": prices.B})["b"].values, expected.B)
    assert isinstance(pz.log_returns(prices[["A"]]), pz.Series)


@pytest.mark.parametrize(("every", "rule"), [(None, None), ("week", "W"), ("month", "ME")])
def test_a_portfolio_on_the_shared_dates(every, rule, tmp_path):
    prices, weights = PRICES.copy(), {"B": 0.4, "A": 0.6}
    prices.iloc[[0, 5, 40], 0] = prices.iloc[[6, 42, 89], 1] = np.nan
    shared = prices.dropna() if rule is None else prices.dropna().resample(rule).last()
    expected = shared.pct_change()[1:] @ pd.Series(weights)
    prices.to_csv(path := tmp_path / "x.csv")
    options = {"portfolio": weights, "every": every}
    apart = {name: prices[name].dropna() for name in prices}
    for returns in (
        pz.simple_returns(prices, **options),
        pz.simple_returns(apart, **options),
        load(path, returns="simple", **options)[None],
    ):
        assert_allclose(returns.values, expected, atol=1e-15)
        assert (returns.kind, returns.dates[-1]) == ("simple", DAYS[-2])
    assert_allclose(pz.log_returns(prices, **options).values, np.log1p(expected), atol=1e-15)


def test_each_column_has_its_own_last_price_of_the_week():
    prices = PRICES.mask(np.random.default_rng(1).random(PRICES.shape) < 0.2)
    prices.iloc[0] = PRICES.iloc[0]
    returns = pz.log_returns(prices, every="week", nan_policy="omit")
    assert_allclose(returns, np.log(prices.resample("W").last()).diff()[1:], atol=1e-15)


@pytest.mark.parametrize(
    ("prices", "options", "message"),
    [
        (WALKS[:, 0], {"every": "week"}, "every= needs dates"),
        (PRICES, {"every": "day"}, "week, month"),
        (PRICES, {"portfolio": {"C": 1}}, "no column 'C'"),
        (PRICES, {"portfolio": {}}, "a weight"),
        (PRICES, {"portfolio": {"A": 60, "B": 40}}, "as 0.6"),
        (PRICES, {"portfolio": {"A": 500}}, "loses all"),
        (PRICES * [1, -1], {}, "of 'B' at 2019-11-01"),
        (PRICES.shift(), {}, "A has 1 of 90 values missing"),
        (PRICES.set_axis(["A", "A"], axis=1), {}, "the same name"),
        (pd.DataFrame({"Date": DAYS}), {}, "no column of values"),
        (pd.DataFrame({"a": DAYS, "b": DAYS, "x": WALKS[:, 0]}), {}, "Keep only one"),
        ({"A": PRICES.A, "B": WALKS[:, 1]}, {"portfolio": {"A": 1, "B": 1}}, "each needs dates"),
    ],
)
def test_bad_requests_for_returns(prices, options, message):
    with pytest.raises(ValueError, match=message):
        pz.log_returns(prices, **options)


def test_a_bad_price_outside_the_span_does_no_harm(tmp_path):
    prices = PRICES.A.copy()
    prices.iloc[[3, 42]] = -37.63, np.nan
    prices.to_csv(path := tmp_path / "x.csv")
    returns = load(path, returns="log", start="2020", end="2020-01")[None]
    assert_allclose(returns.values, np.log(prices[10:].dropna()).diff()["2020-01"], atol=1e-15)


def test_to_pandas_and_back():
    returns = pz.log_returns(PRICES.A)
    series = returns.to_pandas()
    assert (series.name, series.index.tolist()) == ("A log return", DAYS[1:].tolist())
    assert pd.Series(returns).tolist() == series.tolist() == returns.values.tolist()
    assert returns.kind == returns[5:].kind == as_series(returns).kind == "log"
    assert_array_equal(as_series(series[::-1]).dates, returns.dates)
    series.iloc[0] = 0
    assert returns[0] != 0


@libraries
def test_several_columns_of_labels(library, tmp_path):
    size = pd.Categorical(["big", "small", "big", None, "small"], ["small", "none", "big"], True)
    frame = pd.DataFrame({"size": size, "n": [10, 2, 2, 2, 2], "x": [1.0, 2, 3, 4, 5]})
    data = LIBRARIES[library](frame)
    if library == "polars":
        data = data.cast({"size": pl.Enum(["small", "none", "big"])})
    groups = grouped(data, by=["size", "n"])
    expected = [(("small", 2), [2, 5]), (("big", 2), [3]), (("big", 10), [1])]
    assert (list(each(groups).items()), groups.unlabelled, groups.library) == (expected, 1, library)
    frame.to_parquet(path := tmp_path / "x.parquet")
    assert list(load(path, "x", by=["size", "n"]).tables) == [(a, str(b)) for (a, b), _ in expected]


def test_the_columns_of_an_array_are_groups():
    groups = grouped(np.array([[1, 2], [3, np.nan], [5, 6]]), nan_policy="omit")
    assert (each(groups), groups.dropped.tolist()) == ({0: [1, 3, 5], 1: [2, 6]}, [0, 1])


def test_before_and_after_a_date(tmp_path):
    changes = PRICES.A.pct_change()[1:]
    groups = each(grouped(PRICES, "A", split="2020", returns="simple"))
    assert list(groups) == ["before 2020", "from 2020"]
    assert_allclose(groups["from 2020"], changes["2020":], atol=1e-15)
    PRICES.to_csv(path := tmp_path / "x.csv")
    before = load(path, "A", split="2020", returns="simple")["before 2020"]
    assert_allclose(before.values, changes[:"2019"], atol=1e-15)


def test_joint_columns_stay_in_their_rows():
    data = {"x": [1, 2, 3, 4], "y": [5, np.nan, 7, 8], "w": [1, 1, 0, 2], "g": list("abab")}
    groups = grouped(data, ["x", "y"], by="g", weights="w", joint=True, nan_policy="omit")
    assert each(groups) == {"a": [[1, 5]], "b": [[4, 8]]}
    assert (groups.weights.tolist(), groups.dropped.tolist()) == ([1, 2], [0, 1])


@libraries
def test_timestamps_and_durations_by_group(library):
    frame = pd.DataFrame({"t": DAYS[:3], "d": DAYS[:3] - DAYS[0], "g": list("aba")})
    for name in "td":
        groups = grouped(LIBRARIES[library](frame), name, by="g")
        assert_array_equal(groups.values, frame[name][[0, 2, 1]])


def test_returns_within_groups_agree_with_pandas():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"date": DAYS.repeat(7), "id": np.tile(list("abcdefg"), 90)})
    frame["x"] = np.where(rng.random(630) < 0.2, np.nan, rng.uniform(1, 2, 630))
    groups = grouped(
        frame.sample(frac=1, random_state=0), by="id", returns="simple", nan_policy="omit"
    )
    for at, (label, values) in enumerate(each(groups).items()):
        prices = frame.x[frame.id == label]
        assert_allclose(values, prices.dropna().pct_change()[1:], atol=1e-15)
        assert groups.dropped[at] == prices.isna().sum()


def test_a_year_and_a_month_order_the_rows_even_when_they_label_them():
    frame = {"year": [2021, 2021, 2020, 2020], "month": [2, 1, 12, 11], "x": [8.0, 4, 2, 1]}
    assert each(grouped(frame, by="year", returns="simple")) == {2020: [1], 2021: [1, 1]}


def test_a_dask_frame_is_loaded():
    dd = pytest.importorskip("dask.dataframe")
    assert each(grouped(dd.from_pandas(PRICES, 2))) == PRICES.to_dict("list")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (WALKS, {"columns": [0, 2]}, "no column 2"),
        (WALKS, {"by": [1, 2]}, "90 values but 2 labels"),
        (WALKS, {"weights": [1, 2]}, "90 values but 2 weights"),
        (WALKS, {"dates": DAYS[:2], "returns": "log"}, "90 values but 2 dates"),
        ({"a": [1, 2, 3], "b": [1, 2]}, {"joint": True}, "differ in length"),
        ({"a": DAYS, "b": WALKS[:, 0]}, {"columns": ["a", "b"]}, "all hold numbers"),
    ],
)
def test_bad_requests_for_groups(data, options, message):
    with pytest.raises(ValueError, match=message):
        grouped(data, **options)


@pytest.mark.parametrize("by", [None, np.arange(90) // 30, np.arange(90) % 3])
@pytest.mark.parametrize("order", ["C", "F"])
def test_groups_share_no_memory_with_the_caller(order, by):
    x = WALKS.copy(order)
    frame = pd.DataFrame(x, copy=False)
    for data in x, x[:, 0], x[:, :1], {"a": x[:, 1]}, frame, frame[1]:
        assert not np.shares_memory(grouped(data, by=by).values, x)
