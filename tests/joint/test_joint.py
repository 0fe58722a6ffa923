"""Estimates of several columns against the defining sum."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import logsumexp

import parzen as pz


def cloud(n=3000, d=2, correlation=0.6, seed=0):
    x = np.random.default_rng(seed).standard_t(5, (n, d))
    x[:, 1:] = correlation * x[:, :1] + np.sqrt(1 - correlation**2) * x[:, 1:]
    return x


def log_sum(x, covariance, points, weights=None):
    sds = np.sqrt(np.diag(covariance))
    factor = np.linalg.cholesky(covariance / sds / sds[:, None])
    shares = np.ones(len(x)) / len(x) if weights is None else weights / weights.sum()
    with np.errstate(over="ignore"):
        squares = [(np.linalg.solve(factor, ((x - at) / sds).T) ** 2).sum(0) for at in points]
    peak = -np.log(np.sqrt(2 * np.pi) * sds * factor.diagonal()).sum()
    return logsumexp(np.log(shares) - np.array(squares) / 2, axis=1) + peak


X = cloud()
CLOUDS = {
    "plain": X,
    "few": X[:5],
    "many": cloud(140_000),
    "correlation 0.999": cloud(correlation=0.999),
    "units": X * [1e-9, 1e9],
    "offset": X + np.array([1e9, -1e6]),
    "outliers": np.r_[X, [[1e4, 0], [0, -1e12], [1e150, 1e150]]],
    "Cauchy": np.random.default_rng(1).standard_cauchy((20_000, 2)),
    "tied": X.round(),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", CLOUDS)
def test_two_columns_keep_the_promise(name, weighted):
    x, rng = CLOUDS[name], np.random.default_rng(2)
    weights = rng.exponential(size=len(x)) if weighted else None
    kde = pz.density(x, weights=weights)
    far = np.median(x, axis=0) + kde.bw * rng.normal(size=(10, 2)) * 30
    points = np.r_[kde.sample(40, rng), x[-3:], far]
    logs = log_sum(x, kde.bw_matrix, points, weights)
    assert_allclose(kde.pdf(points), np.exp(logs), rtol=0, atol=1e-4 * np.exp(logs.max()))
    assert_allclose(kde.logpdf(points), logs, rtol=1e-6, atol=0.01)


@pytest.mark.parametrize("d", [3, 5, 8])
def test_more_columns_are_exact(d):
    x, weights = np.r_[cloud(1500, d), np.full((1, d), 1e9)], np.linspace(1, 2, 1501)
    kde = pz.density(x, weights=weights)
    points = np.r_[x[-20:], 40 * x[:3]]
    assert_allclose(kde.logpdf(points), log_sum(x, kde.bw_matrix, points, weights), 1e-9, 1e-7)
    pair = kde.marginal([2, 0])
    assert_allclose(pair.bw_matrix, kde.bw_matrix[np.ix_([2, 0], [2, 0])])


def test_memory_does_not_grow_as_rows_times_points():
    kde, points = pz.density(cloud(4000, 3)), cloud(4000, 3, seed=1)
    kde.pdf(points[:1])
    tracemalloc.start()
    kde.pdf(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 / 10


def test_each_form_of_bandwidth():
    x = np.random.default_rng(3).multivariate_normal([0, 0], [[4, 1], [1, 1]], 2000)
    assert_allclose(pz.density(x).bw_matrix, stats.gaussian_kde(x.T).covariance)
    assert_allclose(pz.density(x, 0.5, adjust=2).bw_matrix, np.eye(2))
    assert_allclose(pz.density(x, [2, 3]).bw_matrix, np.diag([4, 9]))
    assert_allclose(pz.density(x, [[2, 1], [1, 2]]).bw_matrix, [[2, 1], [1, 2]])
    assert_allclose(pz.density(x, lambda rows: rows.std(0)).bw, x.std(0))
    assert_allclose(pz.density(np.r_[x, [[1e9, 0]]]).bw, pz.density(x).bw, rtol=1e-3)


def test_auto_is_near_the_best_for_a_normal_and_resolves_peaks():
    rng = np.random.default_rng(4)
    x = rng.normal(size=(5000, 2))
    assert_allclose(pz.density(x, "auto").bw, 5000 ** (-1 / 6), rtol=0.12)
    peaks = x + 10 * rng.integers(2, size=x.shape)  # Four normals of 1,250 rows each.
    assert_allclose(pz.density(peaks, "auto").bw, 1250 ** (-1 / 6), rtol=0.25)
    assert_allclose(
        pz.density(peaks * [1e-6, 1], "auto").bw, pz.density(peaks, "auto").bw * [1e-6, 1]
    )


def test_auto_does_not_collapse_on_rounded_rows():
    x = cloud(20_000)
    assert pz.density(x.round(), "auto").bw.min() >= 0.75
    stale = x * (np.arange(len(x)) % 3 > 0)[:, None]
    assert_allclose(pz.density(stale, "auto").bw, pz.density(x, "auto").bw, rtol=0.3)


def test_counts_equal_repeated_rows():
    counts = np.arange(200) % 4
    counted, repeated = pz.density(X[:200], counts=counts), pz.density(X[:200].repeat(counts, 0))
    assert counted.n == repeated.n
    assert_allclose(counted.pdf(X[:20]), repeated.pdf(X[:20]), atol=1e-5)


def test_the_grid_is_indexed_by_x_then_y():
    kde = pz.density(X)
    x, y, values = kde.grid((300, 200))
    assert values[140, 90] == kde.pdf([x[140], y[90]])
    assert np.trapezoid(np.trapezoid(values, y), x) == pytest.approx(1, abs=1e-3)


def test_marginals_and_conditionals_are_the_integrals_and_slices():
    kde, y = pz.density(pd.DataFrame(X, columns=["a", "b"])), np.linspace(-30, 30, 4001)
    cut = kde.pdf(np.c_[np.full(y.size, 1.5), y])
    marginal, conditional = kde.marginal("a"), kde.conditional("a", 1.5)
    assert (type(marginal), type(conditional)) == (pz.Density, pz.Density)
    assert (marginal.name, conditional.name) == ("a", "b")
    assert marginal.pdf(1.5) == pytest.approx(np.trapezoid(cut, y), rel=1e-4)
    assert_allclose(conditional.pdf(y), cut / marginal.pdf(1.5), atol=1e-4)


def test_draws_have_the_estimates_moments():
    kde = pz.density(X[:50], weights=np.arange(1, 51))
    draws = kde.sample(200_000, rng=1)
    expected = np.cov(X[:50].T, aweights=np.arange(1, 51), ddof=0) + kde.bw_matrix
    assert_allclose(np.cov(draws.T), expected, rtol=0.03)
    assert_allclose(draws.mean(0), kde.mean(), atol=0.02)
    assert_array_equal(kde.sample(3, rng=1), kde.sample(3, rng=1))


@pytest.mark.parametrize("name", ["plain", "correlation 0.999", "outliers"])
def test_drawn_contours_enclose_their_probabilities(name):
    kde = pz.density(CLOUDS[name])
    ax = kde.plot(Figure().gca(), levels=[0.5, 0.9])
    draws = kde.sample(20_000, rng=5)
    for path, mass in zip(ax.collections[0].get_paths(), [0.9, 0.5], strict=True):
        loops = [type(path)(loop).contains_points(draws) for loop in path.to_polygons()]
        assert np.mean(np.sum(loops, axis=0) % 2) == pytest.approx(mass, abs=0.012)
    assert len(ax.child_axes) == 2
    assert np.abs([ax.get_xlim(), ax.get_ylim()]).max() < 10


def test_frames_lists_and_missing_values():
    rows = np.r_[X[:99], [[np.nan, 1]]]
    expected = pz.density(X[:99]).pdf([0, 1])
    for table in rows.tolist(), pd.DataFrame(rows), pl.DataFrame(rows, ["a", "$b$"]).fill_nan(None):
        kde = pz.density(table, nan_policy="omit")
        assert (kde.pdf([0, 1]), kde.n, kde.dropped) == (expected, 99, 1)
    assert kde.pdf(pd.DataFrame({"$b$": [1], "a": [0]})) == [expected]
    assert kde.plot(Figure().gca()).get_ylabel() == r"\$b\$"
    assert "<img" in kde._repr_html_()


def test_threads_pickling_and_later_changes_move_no_bit():
    x = CLOUDS["many"].copy()
    one, many = pz.density(x, workers=1), pz.density(x)
    x[:] = 0
    assert_array_equal(one.pdf(X), pickle.loads(pickle.dumps(many)).pdf(X))


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"a": X[:, 0], "b": X[:, 1], "c": 2 * X[:, 0] + 1}, {}, "'a' and 'c' are collinear"),
        ({"a": X[:, 0], "b": 7.0}, {}, "constant in column 'b'"),
        ({"a": [1, 2, 3], "b": [1, np.inf, 2]}, {}, "Column 'b' has 1 of 3 .*infinite"),
        ({"a": [1, 2], "b": [3, 5]}, {}, "only 2 rows"),
        ({"a": X[:, 0], "b": X[:, 1]}, {"bw": [[1, 2], [2, 1]]}, "positive definite"),
        ({"a": X[:, 0], "b": X[:, 1]}, {"bw": [1, 2, 3]}, "2 columns"),
        ({"a": X[:, 0], "b": X[:, 1]}, {"kernel": "biweight"}, "no option kernel"),
    ],
)
def test_refusals(columns, options, message):
    with pytest.raises(ValueError, match=message):
        pz.density(pd.DataFrame(columns), **options)


@pytest.mark.parametrize("rows", [X, X.round(1), X.astype(np.float32), CLOUDS["many"]])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bins": (7, 30), "range": ((-1, 2), (-3, 0))},
        {"bins": [-5, -1, 0, 0.1, 4]},
    ],
)
def test_histogram_counts_equal_numpys(rows, options):
    counts, *edges = np.histogram2d(*rows.T, **options)
    found = pz.histogram2d(rows, **options)
    assert_array_equal(found.counts, counts)
    assert_array_equal(np.concatenate(found.edges), np.concatenate(edges))
    area = np.outer(*map(np.diff, found.edges))
    assert (found.density * area).sum() == pytest.approx(1 - found.outside / len(rows), rel=1e-5)
