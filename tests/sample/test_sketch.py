"""A sketch against the same values in memory, however they are ordered, split or stored."""

import contextlib
import itertools
import pickle
import sys

import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen._engine import table
from parzen.sample.sketch import state, store
from parzen.sample.sketch.sketch import contents_of

N = 300_000
SHAPES = {
    "t(5)": lambda rng: rng.standard_t(5, N),
    "Cauchy": lambda rng: rng.standard_cauchy(N),
    "offset": lambda rng: 1e9 + rng.normal(size=N),
    "tiny": lambda rng: 1e-150 * rng.normal(size=N),
    "outliers": lambda rng: np.r_[rng.normal(size=N), 1e300, -1e200, 1e20],
    "rounded": lambda rng: rng.normal(size=N).round(2),
    "some zeros": lambda rng: rng.normal(size=N) * (rng.random(N) < 0.7),
    "mostly zeros": lambda rng: rng.normal(size=N) * (rng.random(N) < 0.4),
}
ORDERS = {
    "as drawn": lambda x: x,
    "sorted": np.sort,
    "tails first": lambda x: x[np.argsort(-np.abs(x - np.median(x)))],
}


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    """So that samples of this size coarsen, and pass through every stage of the store."""
    monkeypatch.setattr(store, "MOST_CELLS", 1 << 15)
    monkeypatch.setattr(store, "MOST_LOOSE", 1 << 13)


def sketch_of(x, parts=1, **options):
    sketch = pz.Sketch(**options)
    for chunk in np.array_split(x, parts):
        sketch.update(chunk)
    return sketch


def assert_keeps_the_promise(sketch, x, bw, weights=None):
    at = np.quantile(x, np.linspace(0.001, 0.999, 15)) + bw / 3
    kde, heights = pz.density(sketch, bw), truth.pdf(x, at, bw, weights=weights)
    assert_allclose(kde.pdf(at), heights, rtol=0, atol=1e-6 * heights.max())
    assert_allclose(kde.cdf(at), truth.cdf(x, at, bw, weights=weights), rtol=0, atol=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
def test_order_and_grouping_do_not_matter(shape):
    x = SHAPES[shape](np.random.default_rng(1))
    sketches = [sketch_of(order(x), 7) for order in ORDERS.values()]
    sketches += [sketch_of(x), sum(map(sketch_of, np.array_split(np.sort(x), 5)))]
    assert {(sketch.n, sketch.width) for sketch in sketches} == {(x.size, sketches[0].width)}
    for sketch in sketches:
        assert pz.bandwidth(sketch) == pytest.approx(pz.bandwidth(x), rel=1e-3)
    for sketch in sketches[1::2]:
        assert_keeps_the_promise(sketch, x, pz.bandwidth(x))


@pytest.mark.parametrize("rule", ["nrd", "sj", "sj-dpi", "ucv", "bcv", "isj", "auto"])
def test_every_rule(rule):
    x = SHAPES["t(5)"](np.random.default_rng(2))
    assert pz.bandwidth(sketch_of(x, 3), rule) == pytest.approx(pz.bandwidth(x, rule), rel=1e-3)


def test_the_finest_bandwidth_that_is_not_refused_keeps_the_promise():
    # A tie on a cell's edge is the hardest case for its moments.
    x = np.r_[np.random.default_rng(3).normal(size=N), np.zeros(N)]
    sketch = sketch_of(x, resolution=2**-6)
    assert sketch.width <= 2**-6
    assert_keeps_the_promise(sketch, x, 2.5 * sketch.width)
    at = np.linspace(-8, 8, 33) * sketch.width
    kde = pz.density(sketch, 2.5 * sketch.width)
    assert_allclose(kde.cdf(at), truth.cdf(x, at, kde.bw), rtol=0, atol=1e-7)
    with pytest.raises(ValueError, match="resolution="):
        pz.density(sketch, 2.4 * sketch.width)


def test_a_small_sketch_is_exact():
    sketch = sketch_of(truth.R, 3)
    assert (sketch.width, pz.bandwidth(sketch, "nrd0")) == (0, pytest.approx(0.00531742, rel=1e-6))
    assert pz.density(sketch, "nrd0").pdf(0) == pytest.approx(34.188079)
    bars = pz.histogram(sketch, bins=[-0.04, -0.02, 0, 0.02, 0.04])
    assert (bars.counts.tolist(), bars.error) == ([1, 2, 4, 1], 0)


@pytest.mark.parametrize("shape", ["t(5)", "Cauchy", "some zeros"])
def test_a_histogram_states_its_error(shape):
    x = SHAPES[shape](np.random.default_rng(4))
    edges = np.linspace(-3, 3, 61)
    found, exact = pz.histogram(sketch_of(x, 4), edges), pz.histogram(x, edges)
    assert found.below + found.counts.sum() + found.above == x.size
    assert np.abs(found.counts - exact.counts).max() <= found.error < 0.01 * x.size
    assert "error=" in repr(found)


def test_weights_and_counts():
    rng = np.random.default_rng(5)
    x, weights = rng.normal(size=N), rng.exponential(size=N)
    weights[:1000] = 1
    sketch = pz.Sketch().update(x[:1000]).update(x[1000:], weights[1000:])
    assert pz.bandwidth(sketch) == pytest.approx(pz.bandwidth(x, weights=weights), rel=1e-3)
    assert_keeps_the_promise(sketch, x, 0.05, weights)
    counted = pz.Sketch().update([1.0, 2.0], counts=[3, 2]) + pz.Sketch().update([5.0])
    assert counted.n == 6
    assert pz.bandwidth(counted) == pytest.approx(pz.bandwidth([1, 1, 1, 2, 2, 5]))
    with pytest.raises(ValueError, match="weights or counts"):
        counted + sketch


def test_threads_change_no_bit():
    x = np.random.default_rng(6).standard_t(3, 2 * N)
    store.MOST_LOOSE = N  # The fixture puts it back.
    one, many = (pz.Sketch().update(x, workers=w).update(x / 2, workers=w) for w in (1, None))
    assert pickle.dumps(one) == pickle.dumps(many)


def test_the_normal_models():
    x = SHAPES["t(5)"](np.random.default_rng(7))
    found, exact = pz.compare(sketch_of(x, 3)), pz.compare(x, models=["normal", "robust-normal"])
    assert list(found.models) == list(exact.models)
    for name, model in exact.models.items():
        assert found.models[name].scale == pytest.approx(model.scale, rel=1e-3)
        assert found.models[name].loc == pytest.approx(model.loc, abs=1e-3)
    assert "sketch" in repr(found)


@pytest.mark.parametrize(
    "options",
    [{"kernel": "biweight"}, {"transform": "log"}, {"adaptive": True}, {"method": "exact"}],
)
def test_options_that_need_the_rows_are_refused(options):
    with pytest.raises(ValueError, match=r"values themselves.*resolution="):
        pz.density(sketch_of([1.0, 2.0, 4.0]), **options)


@pytest.mark.parametrize("size", [3, N])
@pytest.mark.parametrize(
    ("last", "options"),
    [(np.nan, {}), (np.inf, {"nan_policy": "omit"}), (1.0, {"weights": [1.0]}), ("a", {})],
)
def test_a_failed_update_changes_nothing(size, last, options):
    sketch = sketch_of(truth.R)
    before = pickle.dumps(sketch)
    with pytest.raises((ValueError, TypeError), match=r"NaN|infinite|weights|text"):
        sketch.update(np.append(np.ones(size), last), **options)
    assert pickle.dumps(sketch) == before


def test_empty_and_missing_chunks():
    sketch = pz.Sketch().update([]).update([np.nan], nan_policy="omit").update([1.0], [0])
    with pytest.raises(ValueError, match="empty"):
        pz.density(sketch)
    sketch += sketch_of(truth.R)
    assert (sketch.n, pz.density(sketch).dropped) == (8, 1)


def test_later_changes_reach_neither_sketch_nor_estimate():
    x = truth.R.copy()
    sketch = pz.Sketch().update(x)
    x[:] = 0
    kde, total = pz.density(sketch, "nrd0"), sketch + pz.Sketch()
    sketch.update([5.0])
    assert kde.pdf(0) == pz.density(total, "nrd0").pdf(0) == pytest.approx(34.188079)


@pytest.mark.parametrize("size", [0, 8, N])
def test_saving_and_pickling_lose_nothing(size, tmp_path):
    sketch = sketch_of(np.random.default_rng(8).standard_cauchy(size))
    sketch.save(path := tmp_path / "a.sketch")
    for copy in pz.Sketch.load(path), pickle.loads(pickle.dumps(sketch)):
        assert (copy.n, copy.width) == (size, sketch.width)
        if size:
            assert_array_equal(pz.density(copy).grid(), pz.density(sketch).grid())


def test_a_file_of_version_1():
    """It holds the S&P returns with weights 1, 2, 1, 2, ..., and one missing value."""
    sketch = pz.Sketch.load(truth.DATA / "version_1.sketch")
    x = pz.log_returns(pz.datasets.sp500()).values
    weights = 1 + np.arange(x.size) % 2
    assert (sketch.n, sketch.dropped, sketch.resolution) == (x.size, 1, 0.0005)
    assert pz.density(sketch, 0.002).name == "S&P 500"
    assert_keeps_the_promise(sketch, x, 0.002, weights)
    assert_keeps_the_promise(sketch.update([0.5]), np.r_[x, 0.5], 0.002, np.r_[weights, 1])


def test_a_file_that_was_saved_with_nan_moments():
    """Release 0.1.0 wrote it, from the quarters up to 10 and then 50 zeros as one counted row."""
    x = np.r_[np.arange(1, 41) / 4, np.zeros(50)]
    again = pz.Sketch().update(x[:40], counts=np.ones(40)).update([0.0], counts=[50])
    for sketch in pz.Sketch.load(truth.DATA / "nan_moments.sketch"), again:
        kde = pz.density(sketch, 1.0)
        assert (kde.n, kde.mean(), kde.var()) == pytest.approx((90, x.mean(), x.var() + 1))


def test_damaged_foreign_and_newer_files(tmp_path):
    sketch_of(truth.R).save(path := tmp_path / "a.sketch")
    whole = path.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 16]) + whole[i + 1 :] for i in range(14, 200, 7)]
    cases = {
        "not a saved sketch": [b"", b"Date,Close\n", pickle.dumps([1])],
        "truncated or damaged": [
            *(whole[:i] for i in range(1, len(whole))),
            whole + b"x",
            *flipped,
        ],
        "version 2.*Upgrade": [whole[:8] + b"\2" + whole[9:]],
    }
    for message, contents in cases.items():
        for content in contents:
            path.write_bytes(content)
            with pytest.raises(ValueError, match=message):
                pz.Sketch.load(path)


@pytest.mark.parametrize("weighted", [False, True])
def test_ctrl_c_at_any_line_leaves_a_chunk_whole_or_absent(weighted, monkeypatch):
    monkeypatch.setattr(state, "_LEAST_BATCH", 1 << 12)
    monkeypatch.setattr(table, "allowed", lambda: 2)
    rng = np.random.default_rng(0)
    first, x = rng.normal(size=(2, 20_000)).round(2)
    weights, outcomes = np.full(x.size, 2.0) if weighted else None, set()

    def interrupt(frame, event, _):
        nonlocal lines
        if not frame.f_code.co_filename.endswith(("state.py", "store.py", "table.py")):
            return None
        if (lines := lines - 1) == 0:
            raise KeyboardInterrupt
        return interrupt

    for stop in itertools.count(1, 3):
        sketch, lines, chunk, tracer = pz.Sketch(0.1).update(first), stop, x.copy(), sys.gettrace()
        sys.settrace(interrupt)
        with contextlib.suppress(KeyboardInterrupt):
            sketch.update(chunk, weights)
        sys.settrace(tracer)
        chunk[:] = 0
        outcomes.add(added := sketch.n > first.size)
        mass = np.r_[np.ones(first.size), np.full(x.size, added * (1.0 + weighted))]
        cells = contents_of(sketch).cells
        place = cells.lefts.searchsorted(np.r_[first, x][mass > 0], "right") - 1
        assert_array_equal(cells.moments[:, 0], np.bincount(place, mass[mass > 0]))
        if lines > 0:
            break
    assert outcomes == {False, True}


def test_threads_lose_no_value_at_their_border_and_keep_squared_weights(monkeypatch):
    monkeypatch.setattr(table, "allowed", lambda: 3)
    rng = np.random.default_rng(1)
    sketch, weights = pz.Sketch().update(rng.normal(size=N), rng.random(N)), rng.random(N)
    before = contents_of(sketch).cells
    sketch.update(np.resize(before.lefts, N), weights)  # Every cell's edge, so each border too.
    added = contents_of(sketch).cells.moments.sum(axis=0) - before.moments.sum(axis=0)
    assert_allclose(added[[0, -1]], [weights.sum(), weights @ weights], rtol=1e-10)
