"""`density`'s options and errors, against R and the definitions."""

import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import truth
from numpy.testing import assert_allclose, assert_array_equal
from truth import KERNELS, REFERENCE, R

import parzen as pz

SAMPLES = {
    "sp500": np.asarray(pz.log_returns(pz.datasets.sp500())),
    "skewed_t": np.asarray(pz.datasets.skewed_t()),
}


def assert_close_to_peak(values, expected):
    assert_allclose(values, expected, rtol=0, atol=1e-6 * max(expected))


@pytest.mark.parametrize("name", SAMPLES)
def test_results_match_r(name):
    x, r = SAMPLES[name], REFERENCE[name]
    for rule, alias in ("nrd0", "Silverman"), ("nrd", "scott"):
        assert pz.density(x, rule).bw == pytest.approx(r["bandwidth"][rule], rel=1e-12)
        assert pz.density(x, alias).rule == rule
    for kernel, expected in r["pdf"].items():
        assert_close_to_peak(pz.density(x, "nrd0", kernel=kernel.upper())(r["at"]), expected)
    for adjust, key in (1 / 3, "1/3"), (3, "3"):
        assert_close_to_peak(pz.density(x, "nrd0", adjust=adjust)(r["at"]), r["pdf_adjust"][key])
    assert_allclose(pz.density(x, "nrd0").cdf(r["at"]), r["cdf"], rtol=0, atol=1e-7)
    assert_allclose(pz.density(x, "nrd0").grid()[0], np.linspace(*r["grid_ends"], 512), atol=1e-13)


@pytest.mark.parametrize("method", ["fast", "exact"])
def test_h_is_the_textbook_scale(method):
    r = REFERENCE["skewed_t"]
    for kernel, expected in r["pdf_h_0.8"].items():
        kde = pz.density(SAMPLES["skewed_t"], h=0.8, kernel=kernel, method=method)
        assert_close_to_peak(kde(r["at"]), expected)
        assert kde.h == 0.8
        assert "h = 0.8" in kde.label


@pytest.mark.parametrize("kernel", KERNELS)
def test_bw_is_every_kernels_standard_deviation(kernel):
    kde = pz.density([0], 2, kernel=kernel)
    points, values = kde.grid(20_001, cut=8)
    assert np.trapezoid(points**2 * values, points) == pytest.approx(4, rel=1e-3)
    assert kde.var() == pytest.approx(4)
    assert kde.h == pytest.approx(truth.half_width(kernel, 2))


def test_the_rectangular_kernel_is_open_at_its_ends():
    kde = pz.density([0], h=1, kernel="rectangular")
    assert kde([-1, np.nextafter(-1, 0), np.nextafter(1, 0), 1]).tolist() == [0, 0.5, 0.5, 0]


def test_bw_may_be_a_function_that_spoils_its_argument():
    def half_range(values):
        values.sort()
        values -= values[0]
        return values[-1] / 2

    x = R[::-1].copy()
    kde = pz.density(x, half_range, adjust=2)
    assert kde.bw == pytest.approx(0.052)
    assert kde.mean() == pytest.approx(R.mean())
    assert pz.density([1, 2], len, counts=[3, 4]).bw == 7


def test_faults_reported_in_other_tools():
    assert pz.density(R, "nrd0").bw == pytest.approx(0.00531742, abs=5e-9)
    assert pz.density(100 * R, "nrd0").bw == pytest.approx(0.531742, abs=5e-7)
    assert pz.density(R, "nrd0").pdf(0) == pytest.approx(34.188079, abs=1e-6)
    ignored = pz.density(np.r_[R, -0.2, 0.3], weights=[1] * 8 + [0, 0])
    assert (ignored.bw, ignored.n) == (pz.density(R).bw, 8)
    assert pz.density(R, 0.004).grid(101, range=(-2, 2))[1][50] == pytest.approx(37.868729)
    kde = pz.density(R, 0.005)
    assert kde.grid()[1][0] == pytest.approx(0.11079621) == kde.pdf(-0.046)
    assert kde.ppf(0.05) == pytest.approx(-0.03226706, abs=5e-9)
    assert kde.expected_shortfall(0.95) == pytest.approx(0.03582935, abs=5e-9)
    assert pz.density([0.01] * 5, 0.005).pdf(0.01) == pytest.approx(79.788456)
    stale = [-0.02, 0, 0, 0, 1e-16, 1e-16, 1e-16, 0.03]
    assert pz.density(stale, "nrd0").bw == pytest.approx(0.00805, abs=5e-6)
    gappy = pz.density(np.r_[R, [np.nan] * 4], nan_policy="omit")
    assert (gappy.n, gappy.dropped, gappy.bw) == (8, 4, pz.density(R).bw)


@pytest.mark.parametrize("size", [40, 13_000])
@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_counts_equal_repeated_rows(size, kernel):
    rng = np.random.default_rng(size)
    x, counts = rng.standard_t(3, size), rng.integers(0, 5, size)
    short, long = (
        pz.density(x, counts=counts, kernel=kernel),
        pz.density(x.repeat(counts), kernel=kernel),
    )
    assert (short.n, short.bw) == (long.n, pytest.approx(long.bw, rel=1e-12))
    assert_allclose(short(x[:9]), long(x[:9]), rtol=1e-9)
    assert_allclose(short.band(x[:9]), long.band(x[:9]), rtol=1e-6)


@pytest.mark.parametrize("unit", [1e-300, 0.1, 1e300])
def test_only_the_ratios_of_weights_matter(unit):
    weights = np.arange(1.0, 9)
    assert pz.density(R, weights=np.full(8, unit)).bw == pz.density(R).bw
    scaled, plain = pz.density(R, weights=weights * unit), pz.density(R, weights=weights)
    assert_allclose([scaled.bw, scaled(0)], [plain.bw, plain(0)], rtol=1e-12)


def test_weighted_rules_use_the_weighted_sd_and_kishs_n():
    x, weights = np.r_[-np.ones(10), np.ones(10)], np.arange(1.0, 21) % 4 + 1
    n = weights.sum() ** 2 / (weights @ weights)
    expected = 0.9 * np.sqrt(np.cov(x, aweights=weights)) * n**-0.2
    assert pz.density(x, "nrd0", weights=weights).bw == pytest.approx(expected, rel=1e-12)


WHOLE = [3, 1, 4, 1, 5, 9, 2, 6]


@pytest.mark.parametrize(
    "x",
    [
        tuple(WHOLE),
        [decimal.Decimal(value) for value in WHOLE],
        *(np.array(WHOLE, dtype) for dtype in ("u1", "i8", "f2", "f4", ">f8", "g", "O")),
        np.repeat(WHOLE, 2)[::2],
        np.broadcast_to(np.array(WHOLE, float), 8),
        np.array(WHOLE)[:, None],
        np.ma.masked_equal([*WHOLE, -99], -99),
        [*WHOLE, None],
        pd.Series([*WHOLE, None], dtype="Int64"),
        pd.DataFrame({"x": WHOLE}),
        pl.Series([*WHOLE, None]),
        pa.chunked_array([WHOLE, [None]], pa.int32()),
        pz.Series(WHOLE),
    ],
    ids=lambda x: type(x).__name__,
)
def test_every_kind_of_column_gives_the_same_estimate(x):
    assert_array_equal(pz.density(x, nan_policy="omit").grid(), pz.density(WHOLE).grid())


LONG = np.linspace(0, 1, 20_000)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "empty"),
        ([1, np.nan, 2], {}, "1 of 3.*NaN.*position 1.*omit"),
        (np.r_[LONG, -np.nan], {}, "NaN.*position 20000"),
        (np.r_[LONG, np.nan], {"bw": 1, "kernel": "cosine"}, "NaN"),
        (np.r_[LONG, np.nan], {"bw": 1, "method": "exact"}, "NaN"),
        ([np.nan], {"nan_policy": "omit"}, "missing"),
        (np.r_[LONG, -np.inf], {"nan_policy": "omit"}, "infinite"),
        ([0, 1.7e308], {}, "beyond"),
        ([0.01] * 5, {}, "all equal.*bw="),
        (np.full(300_000, 0.1), {}, "all equal"),
        ([1], {}, "single value"),
        (["1", "2"], {}, "text"),
        (pd.Series(["a", "b"]), {}, "text"),
        ([1j, 2], {}, "complex"),
        (np.zeros((2, 2, 2)), {}, "shape"),
        (3.0, {}, "single number"),
        ({1, 2}, {}, "set"),
        (R, {"weights": -np.ones(8)}, "negative"),
        (R, {"weights": np.zeros(8)}, "all zero"),
        (R, {"weights": [1, 2]}, "8 values but weights has 2"),
        (R, {"counts": np.full(8, 0.5)}, "whole"),
        (R, {"counts": np.ones(8), "weights": np.ones(8)}, "not both"),
        (R, {"bw": 0}, "positive"),
        (R, {"bw": np.nan}, "NaN"),
        (R, {"bw": True}, "number"),
        (R, {"bw": 1e-320}, "Rescale"),
        (R, {"bw": lambda x: -1}, r"bw\(x\) must be positive"),
        (R, {"h": -1}, "h must be positive"),
        (R, {"bw": 1, "h": 1}, "not both"),
        (R, {"adjust": 0}, "adjust"),
        (R, {"bw": "best"}, "nrd0, nrd"),
        (R, {"kernel": "box"}, "gaussian, epanechnikov"),
        (R, {"method": "fft"}, "fast, exact"),
        (R, {"nan_policy": "skip"}, "raise, omit"),
        (R, {"workers": 0}, "workers"),
        (R, {"bounds": (0, None)}, "-0.031, below the lower"),
        (R, {"bounds": (None, 0)}, "0.021, above the upper"),
        (R, {"bounds": (1, -1)}, "low < high"),
        (R, {"bounds": 0}, "pair"),
        (R, {"transform": "log"}, "4 outside"),
        ([0.5, 1], {"transform": "logit"}, "strictly between 0 and 1"),
        ([1, 2, np.nan], {"transform": "log"}, "NaN"),
        (R, {"transform": "sqrt"}, "log, logit"),
        (R, {"adaptive": True, "kernel": "cosine"}, "Gaussian"),
        (R, {"period": 0}, "period must be positive"),
        (R, {"period": 1, "bounds": (0, 1)}, "bounds= does not go with period="),
        (R, {"period": 1, "adaptive": True}, "adaptive= does not go"),
        (R, {"period": 1, "bw": 50}, "over 10 times period=1"),
        ([1, np.inf], {"period": 1}, "infinite"),
        (R, {"bw_adjust": 2}, "Use adjust="),
        (R, {"hue": "kind"}, r"Use densities\(x, by="),
        (R, {"bandwidth": 2}, "Use bw="),
        (R, {"kernal": "cosine"}, "unexpected keyword argument 'kernal'"),
        (pd.DataFrame({"price": R, "kind": "a"}), {"bw": "price"}, r"density\(x\['price'\]\)"),
        (pl.DataFrame({"price": R}), {"bw": "price"}, r"density\(x\['price'\]\)"),
        (pa.table({"price": R, "size": R}), {"bw": "price"}, r"density\(x\['price'\]\)"),
        (LONG.reshape(4, -1), {}, r"chains × draws.*np.ravel\(x\)"),
        (np.c_[R, R**2], {"kernel": "cosine"}, "no option kernel"),
    ],
)
def test_bad_input_is_refused_by_name(x, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pz.density(x, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 10**8 + 1}, "limit"),
        ({"n": 1}, "at least 2"),
        ({"cut": -1}, "cut"),
        ({"range": (1, 0)}, "low < high"),
    ],
)
def test_bad_grids_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        pz.density(R).grid(**options)


@pytest.mark.parametrize("kernel", ["gaussian", "rectangular", "tricube"])
def test_many_quantiles_at_once_invert_the_cdf(kernel):
    rng = np.random.default_rng(1)
    kde = pz.density(np.r_[rng.standard_cauchy(500), rng.normal(1e3, 1, 100)], kernel=kernel)
    p = np.r_[1e-12, np.sort(rng.random(30_000)), 1 - 1e-12]
    quantiles = kde.ppf(p)
    assert_allclose(kde.cdf(quantiles), p, rtol=0, atol=1e-9)
    assert np.diff(quantiles).min() >= 0


def test_a_bump_that_floats_cannot_resolve_keeps_its_mass():
    kde = pz.density(np.r_[np.linspace(-1, 1, 99), -1e300])
    assert kde.ppf(0.005) == pytest.approx(-1e300)
    assert kde.expected_shortfall(0.98) == pytest.approx(0.5e300)
    assert kde.mean() == pytest.approx(-1e298)
    assert kde.modes().size == 1


def test_a_curve_of_many_bumps_keeps_its_area_and_too_many_are_refused():
    x, y = pz.density(np.arange(5000.0), 0.001).curve()
    assert (np.diff(x) > 0).all()
    assert np.trapezoid(y, x) == pytest.approx(1, abs=1e-3)
    with pytest.raises(ValueError, match="bumps, above the limit"):
        pz.density(np.arange(600_000.0), 0.001).curve()


@pytest.mark.parametrize(
    ("x", "kind", "name"),
    [
        (pd.Series(R, name="price"), pd.DataFrame, "price"),
        (pl.Series("price", R), pl.DataFrame, "price"),
        (pa.array(R), pa.Table, "value"),
        (np.r_[R, 1e4], pd.DataFrame, "value"),
    ],
)
def test_a_frame_is_of_the_kind_that_came_in_and_holds_the_area(x, kind, name):
    kde = pz.density(x)
    frame = kde.to_frame()
    points, values = np.asarray(frame[name]), np.asarray(frame["density"])
    assert (type(frame), frame.shape[1]) == (kind, 2)
    assert 400 < points.size <= 512
    assert_allclose(values, kde(points))
    assert np.trapezoid(values, points) == pytest.approx(1, abs=0.02)
