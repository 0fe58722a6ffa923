import datetime as dt
import pickle

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz

DAYS = ["2020-01-30", "2020-01-31", "2020-02-01"]


def test_a_series_is_immutable_and_pickles():
    values, dates = np.array([1.0, 2, 3]), np.array(DAYS, "M8[D]")
    series = pz.Series(values, dates, "x", 2)
    values[0], dates[0] = 9, dates[1]
    for each in series, pickle.loads(pickle.dumps(series)):
        assert repr(each) == "Series('x', n=3, 2020-01-30 to 2020-02-01, 2 dropped: [1., 2., 3.])"
        for array in np.asarray(each), each.dates:
            with pytest.raises(ValueError, match="read-only"):
                array[0] = array[1]
        with pytest.raises(AttributeError):
            each.name = "y"
    assert list(series) == [1, 2, 3]


@pytest.mark.parametrize("dates", [DAYS[:2], [1, 2, 3], ["a", "b", "c"], [*DAYS[:2], None]])
def test_bad_dates(dates):
    with pytest.raises((ValueError, TypeError), match="date"):
        pz.Series([1, 2, 3], dates)


@pytest.mark.parametrize(
    ("start", "end", "kept"),
    [
        (None, "2020-01-31", [1, 2]),
        ("2020-01-31", dt.date(2020, 1, 31), [2]),
        ("2020-01-31 16:00", None, [2, 3]),
        (None, "2020-01-31 15:59", [1]),
        (None, "2020-01", [1, 2]),
        (2020, 2020, [1, 2, 3]),
        ("2021", None, []),
    ],
)
def test_between(start, end, kept):
    series = pz.Series([1, 2, 3], [f"{day} 16:00" for day in DAYS])
    assert series.between(start, end).values.tolist() == kept


def test_between_refuses():
    with pytest.raises(ValueError, match="no dates"):
        pz.Series([1]).between("2020")
    with pytest.raises(ValueError, match="not a date"):
        pz.datasets.sp500().between("01/02/1987")
    with pytest.raises(ValueError, match="Swap"):
        pz.datasets.sp500().between("1988", "1987")


def test_plot():
    ax = Figure().subplots()
    assert pz.Series([1, 2, 3], DAYS, "x").plot(ax) is ax
    assert_array_equal(ax.lines[0].get_ydata(), [1, 2, 3])


@pytest.mark.parametrize(
    "index",
    [
        pd.DatetimeIndex(DAYS),
        pd.DatetimeIndex(DAYS, tz="Asia/Tokyo"),
        pd.PeriodIndex(DAYS, freq="D"),
        pd.DatetimeIndex(DAYS).date,
        DAYS,
        pd.MultiIndex.from_product([["A"], pd.DatetimeIndex(DAYS)]),
    ],
)
@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 2, 0]])
def test_dated_prices_are_put_in_order(index, order):
    returns = pz.simple_returns(pd.Series([4, 5, 10], index, name="Close").iloc[order])
    assert (returns.values.tolist(), returns.name) == ([0.25, 1], "Close simple return")
    assert_array_equal(returns.dates, np.array(DAYS[1:], "M8[D]"))


def test_the_repeated_hour_of_autumn_is_no_duplicate():
    index = pd.date_range("2020-11-01", periods=6, freq="30min", tz="America/New_York")
    assert pz.simple_returns(pd.Series(2 ** np.arange(6), index)).values.tolist() == [1] * 5


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series, pz.Series])
def test_a_missing_price_is_no_loss(wrap):
    prices = wrap([100.0, 102.0, None, 99.0, 101.0])
    with pytest.raises(ValueError, match=r"position 2.*omit"):
        pz.simple_returns(prices)
    returns = pz.simple_returns(prices, nan_policy="omit")
    assert_allclose(returns.values, [0.02, -0.02941176, 0.02020202], atol=1e-8)
    assert (returns.dropped, returns.dates) == (1, None)


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        ([1, 2, 0], "position 2 is 0"),
        ([1, -2, 3], "position 1 is -2"),
        ([1, np.inf], "position 1 is inf"),
        ([1], "at least 2"),
        ([], "at least 2"),
        (pz.Series([1, 2, 3], [*DAYS[:2], DAYS[0]]), "2020-01-30 occurs more than once"),
    ],
)
def test_refusals(prices, message):
    with pytest.raises(ValueError, match=message):
        pz.log_returns(prices)


@pytest.mark.parametrize(
    ("a", "b"), [(1e9 + 0.1, 1e9 + 0.1000002), (3, 2.9), (7, 1e-14), (1e-300, 1e300)]
)
def test_returns_keep_their_precision(a, b):
    with mpmath.workdps(50):
        ratio = mpmath.mpf(b) / a
        assert_allclose(pz.log_returns([a, b]).values, float(mpmath.log(ratio)), rtol=1e-15)
        assert_allclose(pz.simple_returns([a, b]).values, float(ratio - 1), rtol=1e-15)


def test_datasets():
    returns = pz.log_returns(pz.datasets.sp500())
    assert len(returns) == 2610
    assert str(returns.dates[returns.values.argmin()]) == "1987-10-19"
    assert (len(pz.datasets.skewed_t()), pz.datasets.skewed_t()[0]) == (50, -1.7372681862616994)


def test_durations_are_printed_with_their_units():
    assert repr(pz.Series(np.array([90, 1500], "m8[m]"))).endswith("[1:30:00, 1 day, 1:00:00])")
