"""The passes over a sample, against NumPy."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen._engine import cells, quantiles
from parzen._engine.jit import frozen
from parzen._engine.sorting import by_code, sort
from parzen._utils.threads import BLOCK, limited
from parzen.sample import as_sample

PROBABILITIES = [0, 0.01, 0.25, 0.5, 0.75, 1]
SHAPES = {
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "sorted": lambda rng, n: np.sort(rng.normal(size=n)),
    "periodic": lambda rng, n: np.arange(n) % 30 + rng.random(n),
    "few values": lambda rng, n: rng.integers(0, 4, n).astype(float),
    "mostly zero": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.5),
    "tiny": lambda rng, n: rng.normal(size=n) * 1e-140,
    "offset": lambda rng, n: rng.normal(size=n) + 1e12,
}


@pytest.mark.parametrize("size", [2, 7, 33, 900, 12_001, 530_001])
@pytest.mark.parametrize("shape", SHAPES)
def test_quantiles_and_moments_are_numpys(shape, size):
    rng = np.random.default_rng(size)
    x, counts = SHAPES[shape](rng, size), rng.integers(1, 4, size)
    for sample, rows in (as_sample(x), x), (as_sample(x, counts=counts), x.repeat(counts)):
        assert_allclose(sample.quantiles(*PROBABILITIES), np.quantile(rows, PROBABILITIES), 1e-12)
        assert sample.sd == pytest.approx(np.std(rows - rows[0], ddof=1), rel=1e-7, abs=0)
        assert sample.mad() == pytest.approx(np.median(abs(rows - np.median(rows))), abs=0)


def test_a_pilot_that_misleads_costs_only_time(monkeypatch):
    x = np.random.default_rng(0).normal(size=600_000)
    monkeypatch.setattr(quantiles, "cuts", lambda *_: (2.0, 3.0))
    assert_allclose(as_sample(x).quantiles(0.25, 0.9999), np.quantile(x, [0.25, 0.9999]), 1e-12)


def test_weighted_quantiles_average_over_one_effective_observation():
    # n = 16/6, so the window is 1.5 long and starts at 1.25: 0.75 on each of 2 and 4.
    assert as_sample([1, 2, 4], weights=[1, 1, 2]).quantiles(0.5) == [pytest.approx(3)]


@pytest.mark.parametrize("size", [500, 20_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_cells_hold_the_moments_and_coarsen_exactly(size, weighted):
    rng = np.random.default_rng(1)
    x = rng.standard_cauchy(size)
    weights = rng.random(size) if weighted else np.ones(size)
    sample = as_sample(x, weights)
    for width in 2.0**-6, 2.0**-5, 4.0:
        lefts, cell = np.unique(np.floor(x / width), return_inverse=True)
        t = x / width - lefts[cell] - 0.5
        terms = [weights * t**k for k in range(cells.MOMENTS)] + [weights**2] * weighted
        found = sample.cells(width)
        assert_array_equal(found.lefts, lefts * width)
        assert_allclose(found.moments.T, [np.bincount(cell, term) for term in terms], atol=1e-9)


@pytest.mark.parametrize(("kernel", "limit"), [("gaussian", 0.25), ("tricube", 1.5)])
def test_extra_memory_is_a_small_share_of_the_input(kernel, limit):
    x = np.random.default_rng(2).standard_t(5, 5_000_000)
    x[0] = 1e300
    pz.density(
        x[:600_000], "nrd0", kernel=kernel
    ).grid()  # Loading the loops is not the job's memory.
    tracemalloc.start()
    pz.density(x, "nrd0", kernel=kernel, workers=2).grid()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < limit * x.nbytes


@pytest.mark.parametrize("offset", [0, 1e11])
@pytest.mark.parametrize("workers", [1, 2, 5])
def test_large_samples_sort_with_their_weights(offset, workers):
    rng = np.random.default_rng(0)
    x = np.r_[offset + rng.normal(size=600_000), np.zeros(50), -np.zeros(50), -1e300, 5e-324]
    rng.shuffle(x)
    with limited(workers):
        values, positions = sort(x, np.arange(x.size, dtype=float))
        unweighted, _ = sort(x, None)
    np.testing.assert_array_equal(values, np.sort(x))
    np.testing.assert_array_equal(x[positions.astype(int)], values)
    np.testing.assert_array_equal(np.sort(positions), np.arange(x.size))
    np.testing.assert_array_equal(unweighted, values)


def test_a_quantile_reaches_into_ties_at_the_brackets_end(monkeypatch):
    x = np.random.default_rng(0).permutation(np.repeat([0.0, 1, 2, 3], 150_000))
    monkeypatch.setattr(quantiles, "cuts", lambda *_: (1.0, 2.0))
    sample = as_sample(x)
    assert sample.quantiles(0.5, 0.7) == [1.5, 2]
    assert "ordered" not in vars(sample)


def test_selection_finds_every_rank_among_any_ties():
    rng = np.random.default_rng(0)
    for _ in range(300):
        size, distinct = (int(np.exp(rng.uniform(0, 7))) for _ in range(2))
        x = rng.geometric(1 / distinct, size) * rng.choice([-1.0, 1.0])
        x = frozen(np.sort(x) if rng.random() < 0.2 else x)
        places = np.arange(0, size - 0.9, 0.5)
        expected = np.interp(places, np.arange(size), np.sort(x))
        found = [quantiles.select(x, at, size - 1.0)[1:] for at in places]
        assert_array_equal(found, [(value, x.max()) for value in expected])


HARD_TO_SELECT = {
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 3,
    "600 powers of ten": lambda rng, n: rng.choice([-1, 1], n) * 10 ** rng.uniform(-300, 300, n),
    "subnormal": lambda rng, n: rng.integers(-n, n, n) * 5e-324,
    "neighbouring floats": lambda rng, n: 1 + rng.integers(0, 40, n) * 2.0**-52,
    "three values": lambda rng, n: rng.integers(0, 3, n) * 1.0,
    "half zero": lambda rng, n: rng.normal(size=n).clip(0),
    "a pile within": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.4),
    "a sawtooth": lambda rng, n: np.arange(n) % 64 + rng.random(n),
    "falling": lambda rng, n: -np.sort(rng.normal(size=n)),
}


@pytest.mark.parametrize("shape", HARD_TO_SELECT)
@pytest.mark.parametrize("size", [37, 2049, 30_001, 4 * BLOCK + 3])
def test_two_quantiles_are_those_that_sorting_gives(shape, size):
    rng = np.random.default_rng(size)
    x = HARD_TO_SELECT[shape](rng, size)
    ordered = np.sort(x)
    pairs = [(0.25, 0.75), (0, 1), (0.5, 0.5), (0.499, 0.501), (0.9, 0.1), *rng.random((4, 2))]
    for pair in pairs:
        ranks, parts = np.divmod(np.multiply(pair, size - 1), 1)
        low, high = (ordered[np.minimum(ranks + k, size - 1).astype(int)] for k in (0, 1))
        found = as_sample(x).quantiles(*pair)
        assert (
            abs(found - (low + parts * (high - low))) <= 1e-9 * (high - low) + abs(np.spacing(low))
        ).all()


@pytest.mark.parametrize("size", [5, 3001, 4 * BLOCK + 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_summary_is_the_same_whether_or_not_quantiles_come_first(size, weighted):
    rng = np.random.default_rng(0)
    x, weights = rng.standard_t(3, size), rng.random(size) if weighted else None
    first = as_sample(x, weights)
    first.quantiles(0.25, 0.75)
    assert first.summary == as_sample(x, weights).summary


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_a_far_first_value_costs_the_moments_no_precision(unit):
    x, weights = np.r_[1e15, 1, 2, 3], np.r_[1e-45, 1, 1, 1]
    summary = as_sample(x * unit, weights).summary
    assert (summary.mean / unit, summary.spread / unit) == pytest.approx((2, (2 / 3) ** 0.5), 1e-13)


def test_a_value_beyond_the_lattice_has_a_cell_of_its_own():
    assert as_sample([0.0, 1e300]).cells(2.0**-100).lefts.tolist() == [0, 1e300]


@pytest.mark.parametrize("span", [0.0, 5e-324, 1e-300, 1e-280, 1.0, 1e300])
@pytest.mark.parametrize("option", [{"counts": 18}, {"counts": 2**50}, {"weights": 1e49}])
@pytest.mark.parametrize("size", [2, 100])
def test_heavy_weights_on_any_range_give_the_moments(span, option, size):
    ((name, scale),) = option.items()
    x, mass = np.resize([0.0, span], size), np.resize([3.0, 1.0], size) * scale
    summary = as_sample(x, **{name: mass}).summary
    expected = span / 4, span * 3**0.5 / 4
    assert (summary.mean, summary.spread) == pytest.approx(expected, rel=1e-12, abs=1e-323)


def test_one_value_that_is_counted_many_times():
    assert pz.density([5.0], bw=1, counts=[18]).mean() == 5


@pytest.mark.parametrize("dtype", ["f8", "i2", "M8[s]"])
def test_rows_move_to_their_code_in_their_given_order(dtype):
    codes, array = np.random.default_rng(0).integers(0, 9, 500) * 2, np.arange(500).astype(dtype)
    moved = by_code(array, codes, np.r_[0, np.bincount(codes).cumsum()])
    assert_array_equal(moved, array[codes.argsort(kind="stable")], strict=True)


def test_ties_on_both_sides_of_a_quartile_may_fill_the_room_for_its_bracket():
    x = np.random.default_rng(0).permutation(np.repeat([0.0, 1.0], [150_000, 450_000]))
    assert as_sample(x).quantiles(0.25, 0.75) == [0.75, 1]
