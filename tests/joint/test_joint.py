"""Estimates of several columns against the defining sum."""

import pickle
import threading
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
def test_small_jobs_in_more_columns_are_exact(d):
    x, weights = np.r_[cloud(1500, d), np.full((1, d), 1e9)], np.linspace(1, 2, 1501)
    kde = pz.density(x, weights=weights)
    points = np.r_[x[-20:], 40 * x[:3]]
    assert_allclose(kde.logpdf(points), log_sum(x, kde.bw_matrix, points, weights), 1e-9, 1e-7)
    pair = kde.marginal([2, 0])
    assert_allclose(pair.bw_matrix, kde.bw_matrix[np.ix_([2, 0], [2, 0])])


@pytest.mark.parametrize("name", ["weighted", "two groups", "Cauchy"])
def test_large_jobs_in_three_columns_keep_the_promise(name):
    x, rng = cloud(12_000, 3), np.random.default_rng(2)
    weights = rng.exponential(size=len(x)) if name == "weighted" else None
    x[::3] += 1e4 * (name == "two groups")
    x = rng.standard_cauchy(x.shape) if name == "Cauchy" else x
    x[:2] = [[1e150, 0, 0], [0, 3, -1e9]]
    kde, points = pz.density(x, weights=weights), np.r_[x[:30], 3 * x[30:60], x, [[np.nan, 0, 0]]]
    logs = log_sum(x, kde.bw_matrix, points[:60], weights)
    assert_allclose(kde.pdf(points)[:60], np.exp(logs), rtol=0, atol=1e-4 * np.exp(logs.max()))
    assert_allclose(kde.logpdf(points)[:60], logs, rtol=1e-6, atol=0.01)


def test_crowds_that_come_after_many_scattered_rows():
    rng = np.random.default_rng(8)
    x = np.r_[rng.uniform(-1e4, 1e4, (500, 2)), X, X + 5e3]
    kde, points = pz.density(x, 0.2), x[::100]
    logs = log_sum(x, kde.bw_matrix, points)
    assert_allclose(kde.logpdf(points), logs, rtol=0, atol=1e-4)
    across, up, values = kde.grid(3, range=((x[0, 0], 1e5), (x[0, 1], 1e5)))
    assert_allclose(values.diagonal(), kde.pdf(np.c_[across, up]), rtol=1e-12)
    assert values[0, 0] == pytest.approx(np.exp(logs[0]), rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_promise_holds_around_a_single_point(seed):
    rng = np.random.default_rng(seed)
    row, points = rng.random((1, 2)), rng.uniform(-7, 7, (20_000, 2))
    kde = pz.density(np.r_[row, [[500, 500]], [[900, 900]]], 1.0, weights=[1, 1e-9, 1e-9])
    truth = stats.multivariate_normal(row[0])
    assert_allclose(kde.pdf(points), truth.pdf(points), rtol=0, atol=1e-4 / (2 * np.pi))
    assert_allclose(kde.logpdf(points), truth.logpdf(points), rtol=0, atol=0.01)


def test_the_promise_holds_wherever_a_pile_lies_on_the_lattice():
    rng = np.random.default_rng(9)
    for row in rng.uniform(-20, 20, (40, 2)):
        x, points = np.r_[np.zeros((3, 2)), [row]], row + rng.uniform(-7, 7, (500, 2))
        kde, truth = pz.density(x, 1.0, weights=[1e-40] * 3 + [1]), stats.multivariate_normal(row)
        assert_allclose(kde.pdf(points), truth.pdf(points), rtol=0, atol=3e-5 / (2 * np.pi))
        assert_allclose(kde.logpdf(points), truth.logpdf(points), rtol=0, atol=0.01)


def test_rows_that_are_spread_in_parts_keep_the_promise():
    x = cloud(530_000)
    one, many = (pz.density(x, 0.1, workers=workers).pdf(x[:8]) for workers in (1, 4))
    assert_array_equal(one, many)
    assert_allclose(many, np.exp(log_sum(x, 0.01 * np.eye(2), x[:8])), rtol=1e-4)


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
    assert_allclose(pz.density(x, "scott").bw_matrix, stats.gaussian_kde(x.T).covariance)
    theirs = stats.gaussian_kde(x.T, "silverman", weights=x[:, 0] ** 2)
    assert_allclose(pz.density(x, "silverman", weights=x[:, 0] ** 2).bw_matrix, theirs.covariance)
    assert_allclose(pz.density(x, 0.5, adjust=2).bw_matrix, np.eye(2))
    assert_allclose(pz.density(x, [2, 3]).bw_matrix, np.diag([4, 9]))
    assert_allclose(pz.density(x, [[2, 1], [1, 2]]).bw_matrix, [[2, 1], [1, 2]])
    assert_allclose(pz.density(x, lambda rows: rows.std(0)).bw, x.std(0))
    for rule in "scott", "auto":
        outlier = pz.density(np.r_[x, [[1e9, 0]]], rule)
        assert_allclose(outlier.bw, pz.density(x, rule).bw, rtol=1e-3)


def test_auto_is_near_the_best_for_a_normal_and_resolves_peaks():
    rng = np.random.default_rng(4)
    x = rng.normal(size=(5000, 2))
    assert_allclose(pz.density(x, "auto").bw, 5000 ** (-1 / 6), rtol=0.12)
    peaks = x + 10 * rng.integers(2, size=x.shape)  # Four normals of 1,250 rows each.
    assert_allclose(pz.density(peaks, "auto").bw, 1250 ** (-1 / 6), rtol=0.25)
    assert_allclose(
        pz.density(peaks * [1e-6, 1], "auto").bw, pz.density(peaks, "auto").bw * [1e-6, 1]
    )


@pytest.mark.parametrize("n", [3000, 5000, 30_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_auto_resolves_a_thin_ring(n, weighted):
    rng = np.random.default_rng(5)
    ring = rng.normal(1, 0.01, n) * np.exp(2j * np.pi * rng.random(n))
    kde = pz.density(np.c_[ring.real, ring.imag], weights=rng.random(n) if weighted else None)
    assert kde.bw.max() < 0.015


def test_auto_does_not_collapse_on_rounded_rows():
    x = cloud(20_000)
    assert pz.density(x.round(), "auto").bw.min() >= 0.75
    stale = x * (np.arange(len(x)) % 3 > 0)[:, None]
    assert_allclose(pz.density(stale, "auto").bw, pz.density(x, "auto").bw, rtol=0.3)


@pytest.mark.parametrize("rule", [None, "scott"])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.48, 0.49, 0.5, 0.51, 0.6, 0.75, 0.9, 0.99])
def test_ties_at_any_share(share, rule):
    x = np.random.default_rng(0).normal(size=(10_000, 2))
    x[: round(share * len(x))] = 0
    kde = pz.density(x, rule)
    if rule:
        assert_allclose(kde.bw_matrix, stats.gaussian_kde(x.T).covariance)
    else:
        assert_allclose(kde.bw, 0.2, rtol=0.25 if share <= 0.9 else 0.7)
        around = kde.pdf([[1, 1], [1, -1], [-1, 1], [-1, -1]]).mean()
        assert around == pytest.approx((1 - share) * stats.norm.pdf(1) ** 2, rel=0.3)


@pytest.mark.parametrize("kind", ["counts", "noise", "axis", "diagonal", "copies", "two piles"])
def test_other_ties_leave_the_rest_smooth(kind):
    rng, counts = np.random.default_rng(1), None
    x = rng.normal(size=(4000, 2))
    if kind == "counts":
        counts = np.r_[4000, np.ones(3999)]
    changed = {
        "noise": 1e-15 * x[:1600],
        "axis": x[:1600] * [0, 1],
        "diagonal": x[:1600, [0, 0]],
        "copies": x[:200].repeat(20, 0),
        "two piles": np.repeat([[0, 0], [-9999, 5]], 1000, 0),
    }.get(kind, x[:0])
    x[: len(changed)] = changed
    assert_allclose(np.linalg.eigvalsh(pz.density(x, counts=counts).bw_matrix) ** 0.5, 0.3, 0.65)


@pytest.mark.parametrize("form", ["together", "shuffled", "counts"])
def test_many_rows_that_each_come_several_times(form):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(20_000, 2))
    copies = rng.permutation(x.repeat(12, 0)) if form == "shuffled" else x.repeat(12, 0)
    kde = pz.density(x, counts=np.full(len(x), 12)) if form == "counts" else pz.density(copies)
    assert_allclose(kde.bw, len(x) ** (-1 / 6), rtol=0.4)


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize(("share", "jitter"), [(0.3, 0), (0.7, 0), (0.3, 1), (0.5, 1)])
@pytest.mark.parametrize("code", [-99999, 1e10])
def test_a_far_group_is_not_collinear(d, share, jitter, code):
    x = np.random.default_rng(0).normal(0, 0.01, (3000, d))
    far = slice(round(share * len(x)))
    x[far] = code + jitter * x[far]
    peak = (1 - share) * stats.norm.pdf(0, 0, 0.01) ** d
    assert pz.density(x).pdf(np.zeros(d)) == pytest.approx(peak, rel=0.4)
    assert pz.density(x, "scott").pdf(np.zeros(d)) > 0


@pytest.mark.parametrize("seed", range(40))
def test_auto_answers_wherever_scott_does(seed):
    rng = np.random.default_rng(seed)
    d = rng.choice([2, 2, 2, 3, 6, 10])
    x = rng.standard_t(rng.choice([0.5, 3]), (d + rng.choice([1, 2, 5, 30, 300]), d))
    x = [x, x.round(), x > 0, x.clip(0), x.cumsum(0), x * 10.0 ** rng.integers(-99, 99, d)][
        seed % 6
    ]
    weights = rng.lognormal(0, 3, len(x)) if seed % 5 == 0 else None
    try:
        pz.density(x, "scott", weights=weights)
    except ValueError:
        x = x + rng.normal(size=x.shape)
    assert np.isfinite(pz.density(x, weights=weights).logpdf(x)).all()


def test_auto_shapes_the_kernel_to_the_peaks_and_keeps_classes_apart():
    rng = np.random.default_rng(6)
    x, group = rng.normal(size=(4000, 3)), rng.integers(2, size=(4000, 1))
    for d in 2, 3:
        kde = pz.density(x[:, :d] + 100 * group)
        axes = np.linalg.eigvalsh(kde.bw_matrix) ** 0.5
        assert stats.gmean(axes) == pytest.approx(2000 ** (-1 / (d + 4)), rel=0.15)
        assert axes[-1] < 1.5 * axes[0]  # The sample's covariance is 70 times as long as wide.
    kde = pz.density(np.c_[group, x[:, :1] + 2 * group])
    assert kde.conditional(0, 1).mean() == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("rule", [None, "scott"])
@pytest.mark.parametrize("weighted", [False, True])
def test_levels_hold_their_share_of_new_draws_on_a_thin_curve(rule, weighted):
    def draw(n, centre=0):
        t = rng.normal(centre, size=n)
        return np.c_[t, t**2 + rng.normal(0, 0.05, n)]

    rng, masses = np.random.default_rng(7), [0.5, 0.68, 0.95]
    x = draw(8000, 0.5 * weighted)
    kde = pz.density(x, rule, weights=np.exp(-0.5 * x[:, 0]) if weighted else None)
    assert_allclose((kde.pdf(draw(20_000))[:, None] >= kde.levels(masses)).mean(0), masses, 0, 0.02)


def test_a_conditional_counts_its_rows_and_refuses_where_they_run_out():
    kde = pz.density(pd.DataFrame(X, columns=["a", "b"]))
    weights = stats.norm.pdf(X[:, 0], 2, kde.bw[0])
    assert kde.conditional("a", 2).n == round(weights.sum() ** 2 / (weights**2).sum())
    for value in X[:, 0].min(), 2 * X[:, 0].max(), 1e300:
        with pytest.raises(ValueError, match=f"column 'a' ends at {X[:, 0].min():.4g} and"):
            kde.conditional("a", value)
    with pytest.raises(ValueError, match="No row lies near 5"):  # Many rows tie at the end.
        pz.density(X.clip(-1, 1)).conditional(0, 5)
    counts = np.arange(200) % 7
    counted, repeated = (
        pz.density(X[:200], 1, counts=counts),
        pz.density(X[:200].repeat(counts, 0), 1),
    )
    assert counted.conditional(0, 1).n == repeated.conditional(0, 1).n


def test_one_worker_starts_no_thread(monkeypatch):
    x = cloud(600_000, 3)
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("A thread started."))
    kde = pickle.loads(pickle.dumps(pz.density(x[:30_000], workers=1)))
    assert kde.pdf(x[:30_000]).min() > 0
    kde = pz.density(x, workers=1)
    pair = kde.marginal([0, 1])
    assert pair.levels(0.5) < pair.grid()[2].max()
    for line in kde.marginal(0), pair.conditional(0, 0.0):
        assert line.pdf(x[:, 0]).max() > 0.3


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
    draws = cloud(20_000, correlation=0.999 if "0.999" in name else 0.6, seed=5)
    for path, mass in zip(ax.collections[0].get_paths(), [0.9, 0.5], strict=True):
        loops = [type(path)(loop).contains_points(draws) for loop in path.to_polygons()]
        error = np.sqrt(mass * (1 - mass) * (1 / kde.n + 1 / len(draws)))
        assert np.mean(np.sum(loops, axis=0) % 2) == pytest.approx(mass, abs=3 * error)
    assert len(ax.child_axes) == 2
    assert np.abs([ax.get_xlim(), ax.get_ylim()]).max() < 10


def test_the_mesh_holds_the_contour_around_a_lone_row():
    kde = pz.density(np.r_[X[:60], [[9, -3]]])
    level = kde.levels(0.95)
    assert kde.pdf([9, -3]) > level
    values = kde.pdf(kde._mesh(level, [None, None])[0])
    assert max(values[[0, -1]].max(), values[:, [0, -1]].max()) < level
    assert kde.plot(Figure().gca()).get_xlim()[1] > 9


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


def test_default_bins_of_whole_numbers_are_even():
    dice = np.array([(a, b) for a in range(1, 7) for b in range(20)] * 5)
    found = pz.histogram2d(dice)
    assert_array_equal(found.edges[0], np.arange(7) + 0.5)
    assert np.ptp(found.counts) == 0


def test_a_missing_value_is_named_when_the_range_is_given():
    with pytest.raises(ValueError, match=r"Column 1 has 1 of 2 .*missing"):
        pz.histogram2d([0, 1], [0, np.nan], range=((0, 1), (0, 1)))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_results_as_frames_of_the_kind_that_came_in(kind):
    x = np.r_[X, [[1e9, 0]]]
    kde = pz.density(kind({"a": x[:, 0], "b": x[:, 1]}))
    grid = kde.to_frame()
    assert (type(grid), list(grid.columns), len(grid)) == (kind, ["a", "b", "density"], 4096)
    assert_allclose(grid["density"], kde.pdf(grid))
    cell = np.ptp(grid["a"].to_numpy()) * np.ptp(grid["b"].to_numpy()) / 63**2
    assert grid["density"].sum() * cell == pytest.approx(1, abs=0.01)

    tiles = pz.histogram2d(kind({"a": X[:, 0], "b": X[:, 1]}), bins=(3, 4)).to_frame()
    assert type(tiles) is kind
    a, b, left, right, bottom, top, count, _ = tiles.to_numpy()[6]
    assert ((left + right) / 2, (bottom + top) / 2) == (a, b)
    assert count == (((left, bottom) <= X) & ((right, top) > X)).all(1).sum()

    bars = pz.histogram(kind({"a": [1, 1, 2, 4]})["a"], bins=[0, 2, 6]).to_frame()
    assert (type(bars), list(bars.columns)) == (kind, ["a", "left", "right", "count", "density"])
    assert bars.to_numpy().tolist() == [[1, 0, 2, 2, 0.25], [4, 2, 6, 2, 0.125]]
