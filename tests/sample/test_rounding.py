"""The rounding step and the piles, from rows, counts, sketches and Dask."""

import dask.array as da
import numpy as np
import pytest

import parzen as pz
from parzen.sample import as_sample
from parzen.sample.piles import piles
from parzen.sample.repeats import has_ties
from parzen.sample.rounding import rounding


def counted(x):
    values, counts = np.unique(x, return_counts=True)
    return as_sample(values, counts=counts)


SOURCES = {
    "rows": as_sample,
    "weights": lambda x: as_sample(x, weights=np.random.default_rng(1).uniform(1, 1.01, x.size)),
    "counts": counted,
    "sketch": lambda x: as_sample(pz.Sketch().update(x)),
    "dask": lambda x: as_sample(da.from_array(x, chunks=x.size // 2 + 1)),
}


def partly_rounded(rng, n):
    x = rng.normal(20, 3, n)
    return np.where(rng.random(n) < 0.02, x, x.round())


ROUNDED = {
    "counts": (lambda rng, n: rng.poisson(4, n), 1),
    "two values": (lambda rng, n: rng.integers(0, 2, n), 1),
    "tenths": (lambda rng, n: rng.normal(50, 3, n).round(1), 0.1),
    "float32": (lambda rng, n: rng.normal(50, 3, n).round(1).astype(np.float32), 0.1),
    "hundredths": (lambda rng, n: rng.standard_t(3, n).round(2), 0.01),
    "differences": (lambda rng, n: np.diff(rng.normal(500, 0.1, n + 1).round(2)), 0.01),
    "halves, shifted": (lambda rng, n: rng.poisson(9, n) / 2 + 0.13, 0.5),
    "tiny units": (lambda rng, n: rng.poisson(9, n) * 1e-200, 1e-200),
    "a typo": (lambda rng, n: np.r_[rng.poisson(30, n - 1) * 5, 1e12], 5),
    "2 % unrounded": (partly_rounded, 1),
    "mostly zeros": (lambda rng, n: rng.gamma(2, 0.1, n).round(2) * (rng.random(n) < 0.2), 0.01),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("kind", ROUNDED)
@pytest.mark.parametrize("n", [60, 2000, 50_000])
def test_the_step_is_found(kind, n, source):
    draw, step = ROUNDED[kind]
    x = draw(np.random.default_rng(n), n)
    found = rounding(SOURCES[source](x))
    assert found.step == step
    places = (x - found.origin) / step
    assert np.mean(abs(places - places.round()) < 0.01) > 0.9


@pytest.mark.parametrize("seed", range(10))
def test_tiny_values_are_not_taken_for_rounded_zeros(seed):
    rng = np.random.default_rng(seed)
    x = np.r_[10 ** rng.uniform(-40, -4, 250), rng.integers(1, 900, 25) / 10]
    assert rounding(as_sample(x)) is None


def test_a_step_needs_neither_ties_nor_decimals():
    rng = np.random.default_rng(0)
    assert rounding(as_sample(rng.normal(size=40).round(3))) == (0.001, 0)
    assert rounding(as_sample(rng.poisson(60, 500) / 1.8)).step == pytest.approx(1 / 1.8, 1e-12)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 8, 30, 1000, 20_000])
def test_continuous_values_have_no_step_and_no_pile(n):
    rng = np.random.default_rng(n)
    for _ in range(100):
        sample = as_sample(rng.standard_t(3, n))
        assert (rounding(sample), piles(sample), has_ties(sample)) == (None, {}, False)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("n", [300, 50_000])
@pytest.mark.parametrize("digits", [2, 15])
def test_piles_at_zero_and_at_a_cap(source, n, digits):
    x = np.random.default_rng(0).normal(1, 1, n).clip(0, 2.3).round(digits)
    sample = SOURCES[source](x)
    assert piles(sample) == pytest.approx({0: np.mean(x == 0), 2.3: np.mean(x == 2.3)}, abs=1e-3)
    assert rounding(sample) == ((0.01, 0) if digits == 2 else None)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("places", [[998, 999], [-99, -9], [0.01, 0.0101], [5, 6, 7]])
def test_piles_side_by_side_do_not_hide_each_other(source, places):
    x = np.r_[np.random.default_rng(0).normal(size=1000), np.repeat(places, 200)]
    shares = dict.fromkeys(places, 200 / x.size)  # But for the weights, which differ a little.
    assert piles(SOURCES[source](x)) == pytest.approx(shares, abs=1e-3)


@pytest.mark.parametrize("n", [50, 1000, 100_000])
def test_ties_that_rounding_explains_are_no_piles(n):
    rng = np.random.default_rng(n)
    smooth = rng.normal(size=n)
    for x in (
        *(smooth.round(digits) for digits in range(4)),
        rng.poisson(0.1, n),
        np.r_[rng.integers(3, size=n), rng.integers(-500, 500, 20)],
        rng.geometric(0.8, n),
        rng.choice(smooth, n),
        np.log1p(rng.poisson(5, n)),
    ):
        assert piles(as_sample(x)) == {}


def test_a_liking_for_round_numbers_makes_no_piles():
    rng = np.random.default_rng(0)
    x = rng.normal(500, 100, 5000)
    assert piles(as_sample(np.where(rng.random(5000) < 0.5, x.round(-1), x.round()))) == {}
