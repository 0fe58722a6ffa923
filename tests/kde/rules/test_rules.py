"""Each bandwidth rule against R, its definition over all pairs, and the laws it must obey."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
import truth
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import parzen as pz
from parzen.kde.rules.crossval import bcv_score, ucv_score
from parzen.kde.rules.pairs import Pairs
from parzen.kde.rules.registry import RULES
from parzen.sample import Rows, as_sample

DATA = truth.DATA
SEARCHES = ["sj", "sj-dpi", "ucv", "bcv", "isj", "auto"]

R = np.array([-0.031, -0.012, -0.004, 0.0, 0.002, 0.005, 0.009, 0.021])
T = 0.01 * stats.t.ppf((np.arange(500) + 0.5) / 500, 4)
SAMPLES = {
    "sp500": np.asarray(pz.log_returns(pz.datasets.sp500())),
    "skewed_t": np.asarray(pz.datasets.skewed_t()),
    "two_peaks": np.r_[
        stats.norm.ppf((np.arange(300) + 0.5) / 300),
        stats.norm.ppf((np.arange(100) + 0.5) / 100, 4, 0.3),
    ],
}


def draws(n, seed=0):
    return np.random.default_rng(seed).standard_t(5, n)


class Definition:
    """The rules' ingredients, summed over every pair."""

    def __init__(self, x, weights=None):
        w = np.ones(x.size) if weights is None else weights
        w = w / w.sum()
        self.n, self.gaps, self.products = 1 / (w @ w), x[:, None] - x, np.outer(w, w)
        self.others = self.products * (1 - np.eye(x.size))

    def psi(self, order, h, products=None):
        u = np.clip(self.gaps / h, -40, 40)
        terms = special.eval_hermitenorm(order, u) * np.exp(-u * u / 2) / math.sqrt(2 * math.pi)
        return np.vdot(self.products if products is None else products, terms) / h ** (order + 1)

    def ucv(self, h):
        return self.psi(0, math.sqrt(2) * h) - 2 * self.psi(0, h, self.others)

    def bcv(self, h):
        curvature = self.psi(4, math.sqrt(2) * h, self.others)
        return 1 / (2 * math.sqrt(math.pi) * self.n * h) + h**4 / 4 * curvature

    def isj(self, h):
        """The bandwidth that the chain of six pilots gives from `h`."""
        norm = -self.psi(14, math.sqrt(2) * h)
        for s in range(6, 1, -1):
            ratio = special.factorial2(2 * s - 1) / (self.n * math.sqrt(math.pi / 2) * norm)
            time = ((1 + 0.5 ** (s + 0.5)) / 3 * ratio) ** (2 / (3 + 2 * s))
            norm = (-1) ** s * self.psi(2 * s, math.sqrt(2 * time))
        return (2 * self.n * math.sqrt(math.pi) * norm) ** -0.2


@pytest.mark.parametrize(
    "x",
    [
        np.array([0.1, 0.73]),
        1.1 * draws(200).round(),
        5 * np.random.default_rng(1).standard_cauchy(300),
        np.r_[draws(100), 1e300, -1e17, 2.0**53, 2.0**53 + 2],
        np.arange(300) * 2.9,
    ],
    ids=["two", "ties", "cauchy", "far", "sparse"],
)
def test_pair_sums_match_their_definition(x):
    weights = np.random.default_rng(2).uniform(0.1, 1, x.size)
    pairs, exact = Pairs(as_sample(x, weights), 1.0, 0.1), Definition(x, weights)
    for h in (0.25, 0.3, 0.499, 1.7, 0.011, 0.06, 40):  # Then finer cells, and wider.
        for order, error in [(0, 1e-8), (4, 2e-7), (14, 2e-5)]:
            expected = exact.psi(order, h) * h ** (order + 1)
            assert pairs.sums(order, h)[0] == pytest.approx(expected, rel=error)


@pytest.mark.parametrize("name", ["sp500", "skewed_t"])
@pytest.mark.parametrize("rule", ["nrd0", "nrd", "sj", "sj-dpi"])
def test_matches_the_reference(name, rule):
    expected = json.loads((DATA / "reference.json").read_text())[name]["bandwidth"][rule]
    assert pz.bandwidth(SAMPLES[name], rule) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("name", SAMPLES)
def test_matches_r_run_to_convergence(name):
    answers = json.loads((DATA / "bandwidth.json").read_text())[name]["bandwidth"]
    assert {rule: pz.bandwidth(SAMPLES[name], rule) for rule in answers} == pytest.approx(
        answers, rel=5e-4
    )


def test_sheather_jones_on_t_quantiles():
    assert pz.bandwidth(T, "SJ") == pytest.approx(0.0033996, rel=5e-5)


@pytest.mark.parametrize(("rule", "score"), [("ucv", ucv_score), ("bcv", bcv_score)])
@pytest.mark.parametrize("weighted", [False, True])
def test_cross_validation_minimises_its_definition(rule, score, weighted):
    x = draws(200, 3)
    weights = np.random.default_rng(4).uniform(0.2, 1, x.size) if weighted else None
    criterion = getattr(Definition(x, weights), rule)
    pairs = Pairs(as_sample(x, weights), 1.0, 0.02)
    for h in np.geomspace(0.02, 3, 7):
        assert score(pairs, h) == pytest.approx(criterion(h), rel=1e-7)
    h = pz.bandwidth(x, rule, weights=weights)
    best = optimize.minimize_scalar(criterion, (0.9 * h, h, 1.1 * h), tol=1e-8).x
    assert h == pytest.approx(best, rel=1e-6)


def test_ucv_takes_the_lowest_of_several_minima():
    several = 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        x = np.r_[rng.normal(size=30), rng.normal(rng.integers(-2, 3, 30) / 2, 0.1)]
        criterion = Definition(x).ucv
        curve = np.array([criterion(h) for h in np.geomspace(0.06, 1.5, 40)])
        dips = curve[1:-1][(curve[1:-1] < curve[:-2]) & (curve[1:-1] < curve[2:])]
        several += dips.size > 1
        assert criterion(pz.bandwidth(x, "ucv")) <= dips.min() + 1e-9
    assert several >= 5


@pytest.mark.parametrize("x", [R, draws(150), SAMPLES["two_peaks"]], ids=["eight", "t", "peaks"])
def test_isj_is_a_stable_fixed_point(x):
    h, chain = pz.bandwidth(x, "isj"), Definition(x).isj
    assert chain(h) == pytest.approx(h, rel=1e-6)
    assert 0.9 * h < chain(0.9 * h) < chain(1.1 * h) < 1.1 * h


@pytest.mark.parametrize("factor", [100, 1e4])
def test_isj_scales_on_eight_values(factor):
    assert pz.bandwidth(factor * R, "isj") == pytest.approx(
        factor * pz.bandwidth(R, "isj"), rel=1e-6
    )


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("n", [300, 30_000])
def test_scales_and_shifts_with_the_data(rule, n):
    x = draws(n)
    h = pz.bandwidth(x, rule)
    for factor in (1e-150, 3e-7, -1.0, 17.3, 1e150):
        assert pz.bandwidth(factor * x, rule) / abs(factor) == pytest.approx(h, rel=1e-7)
    assert pz.bandwidth(x + 1e6, rule) == pytest.approx(h, rel=1e-7)


@pytest.mark.parametrize("rule", SEARCHES)
@pytest.mark.parametrize("n", [1000, 30_000])
def test_far_outliers_do_not_matter(rule, n):
    x = draws(n)
    near = pz.bandwidth(np.r_[x, 1e3], rule)
    for far in (1e9, 1e17, 1e300):
        assert pz.bandwidth(np.r_[x, far], rule) == pytest.approx(near, rel=1e-6)
    assert near == pytest.approx(pz.bandwidth(x, rule), rel=0.02)


@pytest.mark.parametrize("rule", ["ucv", "bcv", "isj", "auto"])
def test_finds_clusters_that_are_far_apart(rule):
    x = draws(1000)
    apart = x + 1e6 * (np.arange(x.size) % 2)
    assert pz.bandwidth(apart, rule) == pytest.approx(pz.bandwidth(x[::2], rule), rel=0.3)


@pytest.mark.parametrize("rule", RULES)
def test_weights_and_counts(rule):
    x = draws(400)
    h = pz.bandwidth(x, rule)
    assert pz.bandwidth(x, rule, weights=np.full(x.size, 0.3)) == h
    assert pz.bandwidth(np.r_[x, -9, 30], rule, weights=np.r_[np.ones(x.size), 0, 0]) == h
    weights = np.exp(-x * x / 8)
    weighted = pz.bandwidth(x, rule, weights=weights)
    assert weighted != pytest.approx(h, rel=1e-3)
    assert pz.bandwidth(x, rule, weights=1e40 * weights) == pytest.approx(weighted, rel=1e-9)
    counts = 1 + (np.arange(x.size) % 10 == 0)
    repeated = pz.bandwidth(np.repeat(x, counts), rule)
    assert pz.bandwidth(x, rule, counts=counts) == pytest.approx(repeated, rel=1e-9)


@pytest.mark.parametrize("rule", SEARCHES)
def test_suits_any_kernel(rule):
    h = pz.bandwidth(T, rule)
    for kernel in ("gaussian", "epanechnikov", "rectangular"):
        kde = pz.density(T, rule, kernel=kernel)
        assert (kde.bw, kde.rule) == (pytest.approx(h, rel=1e-9), rule)


def test_threads_give_the_same_bits():
    x = draws(600_000)
    assert pz.bandwidth(x, "auto", workers=1) == pz.bandwidth(x, "auto", workers=2)


@pytest.mark.parametrize(
    ("rule", "x", "cause"),
    [
        ("ucv", draws(2000).round(), "tied"),
        ("ucv", np.r_[draws(2000), np.zeros(400)], "tied"),
        ("bcv", R, "keeps falling as the bandwidth grows"),
        ("isj", draws(2000).round(), "no stable root"),
    ],
)
def test_says_why_there_is_no_solution(rule, x, cause):
    with pytest.raises(ValueError, match=f'{rule} rule has no solution.*{cause}.*"auto"'):
        pz.bandwidth(x, rule)
    assert pz.bandwidth(x, "auto") > 0


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("x", [[0.01] * 5, [3.0]])
def test_refuses_data_without_spread(rule, x):
    with pytest.raises(ValueError, match="no spread"):
        pz.bandwidth(x, rule)


def test_lists_the_rules_when_given_an_unknown_one():
    with pytest.raises(ValueError, match=r"sj-dpi.*auto"):
        pz.bandwidth(R, "plugin")


class Coarse(Rows):
    """A sample that, like a sketch, has no cells below some width."""

    least = 0.0

    def cells(self, width, widest=0):
        if max(width, widest) < self.least:
            raise ValueError("too coarse")
        return super().cells(max(width, self.least))


@pytest.mark.parametrize("rule", SEARCHES)
def test_needs_no_finer_cells_than_the_answer_does(rule):
    x = draws(3000)
    h, sample = pz.bandwidth(x, rule), Coarse(x)
    sample.least = 2.0 ** math.floor(math.log2(h / 8))
    assert_allclose(pz.bandwidth(sample, rule), h, rtol=1e-9)
    sample.least = 2.0 ** math.ceil(math.log2(h))
    with pytest.raises(ValueError, match="too coarse"):
        pz.bandwidth(sample, rule)


def test_the_default_rule_does_not_wait_for_scipy():
    code = "import sys, parzen as pz; pz.density([0.1, 0.3, 2]).grid(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy.optimize", "scipy.special", "scipy.stats"} & set(loaded)


@pytest.mark.parametrize("rule", ["auto", "sj", "ucv"])
def test_a_rule_takes_any_scale_but_that_of_the_smallest_floats(rule):
    x = np.random.default_rng(0).normal(size=500)
    for scale in 2.0**-1010, 2.0**1010:
        assert pz.bandwidth(x * scale, rule) / scale == pytest.approx(pz.bandwidth(x, rule))
    with pytest.raises(ValueError, match="Rescale"):
        pz.bandwidth(5e-324 * np.arange(2).repeat(1000), rule)
