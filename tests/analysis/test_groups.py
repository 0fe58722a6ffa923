"""One density for each group, from frames, mappings and series."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import parzen as pz

R = np.array([-0.031, -0.012, -0.004, 0.0, 0.002, 0.005, 0.009, 0.021])
AT = np.linspace(-0.04, 0.04, 9)
DAYS = np.arange("2019-12-27", "2020-01-05", dtype="M8[D]")
PRICES = {"A": 10 * np.exp(np.r_[0, R].cumsum()), "B": 500 * np.exp(np.r_[0, -2 * R].cumsum())}
FRAMES = [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame]


def long_prices():
    order = np.random.default_rng(0).permutation(18)
    return {
        "when": np.tile(DAYS, 2)[order],
        "ticker": np.repeat(["A", "B"], 9)[order],
        "price": np.r_[PRICES["A"], PRICES["B"]][order],
    }


def assert_estimates(kde, values, **options):
    truth = pz.density(values, method="exact", **options)
    assert kde.n == truth.n
    assert_allclose(kde.pdf(AT), truth.pdf(AT), atol=1e-4)


def areas(ax):
    return [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in ax.lines]


@pytest.mark.parametrize("frame", FRAMES)
def test_returns_are_taken_within_each_group_in_date_order(frame):
    groups = pz.densities(frame(long_prices()), by="ticker", returns="log")
    assert set(groups) == {"A", "B"}
    assert_estimates(groups["A"], R)
    assert_estimates(groups["B"], -2 * R)


@pytest.mark.parametrize(
    "prices",
    [
        pz.Series(PRICES["A"][::-1], DAYS[::-1]),
        pd.Series(PRICES["A"], DAYS)[::-1],
        pd.DataFrame({"A": PRICES["A"]}, DAYS)[::-1],
        pd.DataFrame({"Day": DAYS.astype(str), "A": PRICES["A"]})[::-1],
        pl.DataFrame({"t": DAYS.astype("M8[us]"), "A": PRICES["A"]}).with_columns(
            pl.col("t").dt.replace_time_zone("Asia/Tokyo")  # In UTC, New Year is in 2019.
        ),
    ],
)
def test_returns_are_taken_before_splitting_by_year(prices):
    years = pz.densities(prices, by="year", returns="log")
    assert list(years) == [2019, 2020]
    assert_estimates(years[2019], R[:4])
    assert_estimates(years[2020], R[4:])


def test_a_missing_price_is_spanned_and_counted_in_its_own_year():
    prices = PRICES["A"].copy()
    prices[6] = np.nan
    years = pz.densities(pz.Series(prices, DAYS), by="year", returns="log", nan_policy="omit")
    assert [kde.dropped for kde in years.values()] == [0, 1]
    assert_estimates(years[2020], [R[4], R[5] + R[6], R[7]])
    with pytest.raises(ValueError, match="nan_policy"):
        pz.densities(pz.Series(prices, DAYS), by="year", returns="log")


def test_several_columns_alone_and_with_groups():
    frame = pd.DataFrame({"a": R, "b": 2 * R, "side": list("xyxyxyxy"), "w": np.arange(1, 9)})
    assert list(pz.densities(frame, weights="w")) == ["a", "b"]
    both = pz.densities(frame, ["a", "b"], by="side", weights="w", kernel="triangular")
    assert list(both) == [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")]
    assert_estimates(both["b", "y"], 2 * R[1::2], weights=[2, 4, 6, 8], kernel="triangular")
    assert both.shares["b", "y"] == pytest.approx(20 / 72)
    assert list(pz.densities(pd.DataFrame(np.c_[R, R]))) == [0, 1]


def test_each_group_has_area_one_or_its_share():
    groups = pz.densities({"few": R, "many": np.tile(R, 9)})
    assert_allclose(areas(groups.plot(Figure().gca(), xlim=(-0.1, 0.1))), [1, 1], atol=2e-3)
    shared = groups.plot(Figure().gca(), xlim=(-0.1, 0.1), share=True)
    assert_allclose(areas(shared), [0.1, 0.9], atol=2e-3)


def test_ridges_share_one_scale_and_keep_labels_as_text():
    ax = pz.densities({"$a$": R, "b": 2 * R}).plot(Figure().gca(), ridgeline=True, xlim=(-1, 1))
    top, bottom = (line.get_ydata() - row for line, row in zip(ax.lines, (1, 0), strict=True))
    assert top.max() == pytest.approx(2 * bottom.max(), rel=0.01)
    assert {text.get_position()[1]: text.get_text() for text in ax.get_yticklabels()} == {
        1: r"\$a\$",
        0: "b",
    }


def test_bands_are_drawn_on_overlays():
    ax = pz.densities({"a": R, "b": 2 * R}).plot(Figure().gca(), band=True)
    assert len(ax.collections) == 2
    assert {text.get_text() for text in ax.get_legend().texts} == {"a", "b", "95 % pointwise band"}


@pytest.mark.parametrize("frame", FRAMES)
def test_what_cannot_be_estimated_is_reported(frame):
    data = frame({"x": [*R, 1, 2, 2, 3, 4], "g": [10] * 8 + [2, 3, 3, None, None]})
    with pytest.warns(UserWarning, match="'2': it has one value.*all equal.*2 rows with no"):
        groups = pz.densities(data, by="g")
    assert (list(groups), list(groups.skipped), groups.unlabelled) == ([10], [2, 3], 2)
    with pytest.warns(UserWarning, match="no group label"):
        assert list(pz.densities(data, by="g", bw=1)) == [2, 3, 10]


def test_the_result_is_immutable_and_leaves_the_input_alone():
    values = R.copy()
    groups, deferred = pz.densities({"a": values}), pz.densities({"a": values}, bw="nrd0")
    values[0] = 5
    assert_estimates(pickle.loads(pickle.dumps(groups))["a"], R)
    assert_estimates(pickle.loads(pickle.dumps(deferred))["a"], R, bw="nrd0")
    with pytest.raises(TypeError):
        groups["b"] = groups["a"]
    with pytest.raises(TypeError):
        groups.shares["a"] = 2


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"a": R}, {"by": "b"}, "no column 'b'"),
        ({"a": R}, {"by": [1, 2]}, "8 values but 2 labels"),
        ({"a": R}, {"by": "year"}, "needs dates"),
        ({"a": R}, {"by": [None] * 8}, "No row has a label"),
        ({"a": R}, {"kernel": "square"}, "Unknown kernel"),
        ({"a": R, "b": [1, np.nan, 2]}, {}, "In 'b'.*missing"),
        ({"a": [1, 1]}, {}, "all equal"),
        ({"a": np.arange(20_000)}, {"by": np.arange(20_000)}, "above the limit"),
        (long_prices(), {"returns": "log"}, "more than once"),
        ({"Date": ["1/2/20", "2/1/20"], "a": [1, 2]}, {"returns": "log"}, "day or the month"),
    ],
)
def test_bad_input_is_explained(data, options, message):
    with pytest.raises(ValueError, match=message):
        pz.densities(data, **options)


def test_whole_number_labels_may_have_gaps_and_fill_their_type():
    groups = pz.densities(R, by=np.array([127, -128, 3, 127, -128, 3, 127, 3], np.int8))
    assert list(groups) == [-128, 3, 127]
    assert groups.unlabelled == 0
    assert_estimates(groups[3], R[[2, 5, 7]])
