"""The promises that every distribution keeps.

A new kind of distribution joins DISTRIBUTIONS. A new estimator also joins ESTIMATORS, which are
checked against the hard samples that they were given.
"""

import copy
import functools
import math
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from truth import KERNELS

import parzen as pz


def draws(law, *parameters, size=120):
    return getattr(np.random.default_rng(0), law)(*parameters, size=size)


# Each needs a finite variance, and features no narrower than about 1e-6 of its range.
DISTRIBUTIONS = {
    "normal": lambda: pz.Normal(0.001, 0.02),
    "histogram": lambda: pz.histogram(pz.log_returns(pz.datasets.sp500()), breaks=30),
    "weighted uneven histogram": lambda: pz.histogram(
        [0.5, 2.5, 3, 7], bins=[-1, 0, 1, 2, 4, 9, 10], weights=[1.1, 2, 0.3, 3]
    ),
    "t": lambda: pz.StudentT(4.5, -3, 2),
    "t with infinite df": lambda: pz.StudentT(math.inf),
    "skewed t, long left side": lambda: pz.SkewT(6, 0.4),
    "skewed t, long right side": lambda: pz.SkewT(math.inf, 5, 100, 0.01),
    "gamma": lambda: pz.fit(draws("gamma", 3), "gamma"),
    "Weibull": lambda: pz.fit(draws("weibull", 1.5), "weibull"),
    "lognormal": lambda: pz.fit(draws("lognormal", 0, 0.4), "lognormal"),
    "exponential": lambda: pz.fit(draws("exponential"), "exponential"),
    "SciPy's beta": lambda: pz.fit(draws("beta", 3, 4), stats.beta),
    "upper Pareto tail": lambda: pz.fit(draws("gamma", 2, size=2000), "gpd"),
    "lower Pareto tail": lambda: pz.fit(draws("laplace", size=2000), "gpd"),
    "forecast": lambda: pz.forecast(draws("standard_t", 5, size=300)),
    "forecast in money": lambda: pz.forecast(
        pz.log_returns(pz.datasets.sp500()), horizon=10, value=1e6
    ),
    "automatic fit": lambda: pz.fit(draws("gamma", 9, size=500) - 9),
    "bounded automatic fit": lambda: pz.fit(draws("beta", 1, 2, size=500)),
    "KDE of returns": lambda: pz.density(pz.log_returns(pz.datasets.sp500())),
    **{
        f"{kernel} KDE": functools.partial(pz.density, pz.datasets.skewed_t(), kernel=kernel)
        for kernel in KERNELS
    },
    "exact KDE": lambda: pz.density(draws("normal", size=15), method="exact"),
    "weighted KDE": lambda: pz.density(draws("standard_t", 3), weights=draws("exponential")),
    "weighted compact KDE": lambda: pz.density(
        draws("normal"), kernel="biweight", weights=draws("exponential")
    ),
    "KDE with one bound": lambda: pz.density(draws("exponential"), bounds=(0, None)),
    "KDE wider than its bounds": lambda: pz.density(draws("beta", 1, 2), 3, bounds=(0, 1)),
    "bounded compact KDE": lambda: pz.density(
        draws("random"), kernel="epanechnikov", bounds=(0, 1)
    ),
    "bounded adaptive KDE": lambda: pz.density(draws("beta", 1, 3), adaptive=True, bounds=(0, 1)),
    "KDE piled at its bound": lambda: pz.density(draws("normal").clip(0), bounds=(0, None)),
    "log KDE": lambda: pz.density(draws("lognormal", 0, 0.5), transform="log"),
    "logit KDE": lambda: pz.density(draws("beta", 2, 5), transform="logit"),
    "adaptive KDE": lambda: pz.density(draws("standard_t", 3), adaptive=True),
    "exact adaptive KDE": lambda: pz.density(
        draws("normal", size=15), adaptive=True, method="exact"
    ),
}

# Each takes values and their weights or None. The values are from 0 to 1 if its name starts with
# "bounded", and strictly between those if it starts with "log".
ESTIMATORS = {
    "KDE": lambda x, w: pz.density(x, weights=w),
    "compact KDE": lambda x, w: pz.density(x, weights=w, kernel="epanechnikov"),
    "adaptive KDE": lambda x, w: pz.density(x, weights=w, adaptive=True),
    "bounded KDE": lambda x, w: pz.density(x, weights=w, bounds=(0, 1)),
    "bounded KDE, nrd0": lambda x, w: pz.density(x, "nrd0", weights=w, bounds=(0, 1)),
    "bounded compact KDE": lambda x, w: pz.density(x, weights=w, bounds=(0, 1), kernel="biweight"),
    "log KDE": lambda x, w: pz.density(x, weights=w, transform="log"),
    "log adaptive KDE": lambda x, w: pz.density(x, weights=w, transform="log", adaptive=True),
    "fit": lambda x, w: pz.fit(x, weights=w),
    "bounded fit": lambda x, w: pz.fit(x, weights=w, bounds=(0, 1)),
    "logit KDE": lambda x, w: pz.density(x, weights=w, transform="logit"),
}


def hard_samples(n=4000):
    """Values, weights, and places where they are so sparse that smoothing moves little across."""
    rng = np.random.default_rng(1)
    upper, even = rng.uniform(0.6, 0.9, n // 2), rng.random(n)
    return {
        "piled at zero": (np.r_[np.zeros(n // 2), upper], None, [0.3]),
        "piled at both ends": (rng.normal(0.5, 0.7, n).clip(0, 1), None, [0.3, 0.7]),
        "piled inside": (np.r_[np.full(n // 2, 0.1), upper], None, [0.35]),
        "U-shaped": (rng.beta(0.3, 0.3, n).clip(1e-9, 1 - 1e-9), None, [0.25, 0.35]),
        "zero-inflated": (rng.beta(1, 8, n) * (even < 0.3), None, [0.1, 0.3]),
        "widely spread": (rng.lognormal(-14, 3, n), None, [1e-5, 1e-3]),
        "heavily weighted": (
            rng.beta(2, 9, n) / 20 + (even < 0.4) * 0.9,
            rng.lognormal(0, 1.5, n),
            [0.3],
        ),
    }


HARD = hard_samples()
FUNCTIONS = ["pdf", "logpdf", "cdf", "sf", "ppf"]
PROBABILITIES = np.concatenate([[1e-4, 1e-3], np.linspace(0.0101, 0.9899, 97), [0.999, 0.9999]])
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(5)


@functools.cache
def made(name):
    return DISTRIBUTIONS[name]()


@pytest.fixture(scope="module", params=DISTRIBUTIONS)
def dist(request):
    return made(request.param)


@pytest.fixture(
    scope="module",
    params=[
        (estimator, name)
        for estimator in ESTIMATORS
        for name, (x, _, _) in HARD.items()
        if x.min() > 0 or not estimator.startswith("log")
    ],
    ids=": ".join,
)
def estimated(request):
    estimator, name = request.param
    x, weights, sparse = HARD[name]
    return ESTIMATORS[estimator](x, weights), x, weights, sparse


def landmarks(dist):
    """Sorted points over the whole distribution: dense where the mass is, and across its gaps."""
    tails = np.geomspace(1e-13, 0.005, 40)
    x = dist.ppf(np.concatenate([tails, np.linspace(0.005, 0.995, 199), 1 - tails]))
    return np.unique(np.append(x, np.linspace(*dist.ppf([1e-4, 1 - 1e-4]), 1001)))


@functools.cache
def quadrature(dist, parts=1):
    """Cells, with Gauss nodes and their masses, from `pdf` alone. Cells halve around a jump."""

    def rule(low, high):
        half = (high - low)[:, None] / 2
        x = low[:, None] + half * (1 + NODES)
        return x, half * NODE_WEIGHTS * dist.pdf(x)

    edges = np.union1d(landmarks(dist), dist.ppf([0.01, 0.05, 0.7]))
    edges = np.unique(np.linspace(edges[:-1], edges[1:], parts + 1))
    low, high, done = edges[:-1], edges[1:], []
    for rounds_left in range(24, -1, -1):
        x, mass = rule(low, high)
        # Simpson's rule looks at the cell's ends, so no jump can hide beyond the outer nodes.
        middle = (low + high) / 2
        simpson = dist.pdf(np.column_stack([low, middle, high])) @ [1, 4, 1] * (high - low) / 6
        rough = (abs(mass.sum(axis=1) - simpson) > 1e-9) & (rounds_left > 0)
        if parts == 1 and rough.sum() > (2 * edges.size if rounds_left > 18 else 50):
            return quadrature(dist, 32)  # Among so many jumps, a pair can hide between nodes.
        done.append((high[~rough], x[~rough], mass[~rough]))
        low, high = np.append(low[rough], middle[rough]), np.append(middle[rough], high[rough])
    ends, x, mass = map(np.concatenate, zip(*done, strict=True))
    order = ends.argsort()
    return ends[order], x[order], mass[order]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_shapes_scalars_and_missing_values(dist, name):
    function = getattr(dist, name)
    p = np.array([[0.9, 0.11, 0.52], [0.31, 0.52, 0.73]])
    x = p if name == "ppf" else dist.ppf(p)
    x.setflags(write=False)
    values = function(x)
    assert (values.shape, values.dtype) == (x.shape, np.float64)
    assert_allclose(function(x.T), values.T, rtol=1e-6)
    assert_allclose(function(x.tolist()), values, rtol=1e-6)
    assert type(function(x[0, 0])) is float
    assert function(x[0, 0]) == pytest.approx(values[0, 0], rel=1e-6)
    assert function(1) == function(1.0)
    assert function([]).shape == (0,)
    assert function(np.empty((0, 3))).shape == (0, 3)
    assert math.isnan(function(math.nan))
    assert_allclose(function([math.nan, x[0, 1]]), [math.nan, values[0, 1]], rtol=1e-6)
    with pytest.raises(TypeError, match="text"):
        function(["0.5"])


def test_calling_gives_the_density(dist):
    x = dist.ppf(PROBABILITIES)
    assert_array_equal(dist(x), dist.pdf(x))


def test_limits_at_infinity(dist):
    x = [-math.inf, -1e308, 1e308, math.inf]
    assert_array_equal(dist.pdf(x), 0)
    assert_array_equal(dist.logpdf([-math.inf, math.inf]), -math.inf)
    assert_allclose(dist.cdf(x), [0, 0, 1, 1], rtol=0, atol=1e-12)
    assert_allclose(dist.sf(x), [1, 1, 0, 0], rtol=0, atol=1e-12)


def test_pdf_integrates_to_the_cdf(dist):
    ends, _, mass = quadrature(dist)
    assert mass.min() >= 0
    assert mass.sum() == pytest.approx(1, abs=2e-6)
    assert_allclose(mass.sum(axis=1).cumsum(), dist.cdf(ends), rtol=0, atol=2e-6)


def test_cdf_rises_and_sf_is_its_complement(dist):
    x = landmarks(dist)
    cdf, sf = dist.cdf(x), dist.sf(x)
    assert 0 <= min(cdf.min(), sf.min()) <= max(cdf.max(), sf.max()) <= 1
    assert np.diff(cdf).min() >= -1e-15
    assert np.diff(sf).max() <= 1e-15
    assert_allclose(cdf + sf, 1, rtol=0, atol=1e-9)


def test_cdf_undoes_ppf(dist):
    x = dist.ppf(PROBABILITIES)
    assert (np.diff(x) > 0).all()
    assert_allclose(dist.cdf(x), PROBABILITIES, rtol=0, atol=1e-9)
    for p in (-0.1, 1.1, [0.5, math.inf]):
        with pytest.raises(ValueError, match="probability from 0 to 1"):
            dist.ppf(p)


def test_logpdf_is_the_log_of_pdf(dist):
    x = landmarks(dist)
    pdf = dist.pdf(x)
    assert_allclose(np.exp(dist.logpdf(x)), pdf, rtol=1e-6, atol=2e-6 * pdf.max())


def test_support_holds_all_the_mass_and_no_more(dist):
    low, high = dist.support()
    assert dist.ppf([0, 1]).tolist() == [low, high]
    x = landmarks(dist)
    assert low <= x[0] < x[-1] <= high
    step = 1e-3 * (dist.ppf(0.9) - dist.ppf(0.1))
    assert_array_equal(dist.pdf([low - step, high + step]), 0)
    assert_allclose([dist.cdf(low), dist.sf(high)], 0, atol=1e-12)


def test_moments_match_quadrature(dist):
    _, x, mass = quadrature(dist)
    mean = np.average(x, weights=mass)
    var = np.average((x - mean) ** 2, weights=mass)
    assert dist.mean() == pytest.approx(mean, rel=0, abs=1e-5 * var**0.5)
    assert dist.var() == pytest.approx(var, rel=1e-4, abs=0)


@pytest.mark.parametrize("level", [0.6, 0.95, 0.99])
def test_risk_figures_match_quadrature(dist, level):
    _, x, mass = quadrature(dist)
    quantile = -dist.value_at_risk(level)
    assert mass[x < quantile].sum() == pytest.approx(1 - level, abs=2e-6)
    excess = (mass * np.maximum(quantile - x, 0)).sum() / (1 - level)
    assert dist.expected_shortfall(level) + quantile == pytest.approx(excess, rel=1e-4, abs=0)


def test_a_level_is_a_share(dist):
    for level in (0, 1, 95):
        for figure in (dist.value_at_risk, dist.expected_shortfall):
            with pytest.raises(ValueError, match="level must lie strictly between 0 and 1"):
                figure(level)


def test_samples_follow_the_cdf(dist):
    draws = dist.sample(20_000, rng=1)
    low, high = dist.support()
    assert low <= draws.min() < draws.max() <= high
    assert stats.kstest(draws, dist.cdf).pvalue > 1e-4
    assert abs(stats.spearmanr(draws[1:], draws[:-1]).statistic) < 0.03
    _, (slope, _, _) = stats.probplot(draws[:2000], dist=dist)
    assert slope == pytest.approx(1, abs=0.5)


def test_samples_are_reproducible(dist):
    draws = dist.sample((2, 3), rng=7)
    assert draws.shape == (2, 3)
    assert_array_equal(draws, dist.sample((2, 3), rng=np.random.default_rng(7)))
    assert not np.array_equal(draws, dist.sample((2, 3), rng=8))
    assert dist.sample(0).shape == (0,)
    with pytest.raises(ValueError, match="size must be at least 0"):
        dist.sample(-1)


def test_copies_give_the_same_answers(dist):
    x = dist.ppf(PROBABILITIES)
    for twin in (pickle.loads(pickle.dumps(dist)), copy.deepcopy(dist)):
        assert repr(twin) == repr(dist)
        assert_array_equal(twin.pdf(x), dist.pdf(x))
        assert_array_equal(twin.cdf(x), dist.cdf(x))


def test_nothing_can_be_changed(dist):
    for name in [*vars(dist), "label", "something_new"]:
        with pytest.raises(AttributeError):
            setattr(dist, name, 1)
        with pytest.raises(AttributeError):
            delattr(dist, name)
    for name, value in vars(dist).items():
        if isinstance(value, np.ndarray) and not name.startswith("_"):
            assert not value.flags.writeable, name


def test_repr_is_short_and_readable(dist):
    text = repr(dist)
    assert len(text) < 200
    assert "(" in text
    assert " at 0x" not in text
    assert "np.float64" not in text


def test_plot_labels_itself_and_shows_the_bulk(dist):
    ax = Figure().add_subplot()
    assert dist.plot(ax) is ax
    assert ax.get_xlabel()
    assert ax.get_ylabel()
    assert dist.label in [text.get_text() for text in ax.get_legend().get_texts()]
    low, high = ax.get_xlim()
    assert dist.cdf(high) - dist.cdf(low) > 0.9
    xlim = tuple(dist.ppf([0.2, 0.6]))
    assert dist.plot(ax, xlim=xlim).get_xlim() == xlim


# Pictures are slow to encode, and all KDEs are drawn alike.
@pytest.mark.parametrize(
    "name",
    [name for name in DISTRIBUTIONS if "KDE" not in name] + ["KDE with one bound", "log KDE"],
)
def test_notebooks_get_a_picture_and_a_table(name):
    html = made(name)._repr_html_()
    assert '<img src="data:image/png;base64,' in html
    assert "<table>" in html
    assert len(html) < 100_000


def test_mass_stays_where_the_sample_has_it(estimated):
    dist, x, weights, sparse = estimated
    below = [np.average(x <= at, weights=weights) for at in sparse]
    assert_allclose(dist.cdf(sparse), below, rtol=0, atol=0.015)


def test_moments_are_near_the_samples(estimated):
    dist, x, weights, _ = estimated
    mean = np.average(x, weights=weights)
    sd = np.average((x - mean) ** 2, weights=weights) ** 0.5
    assert dist.mean() == pytest.approx(mean, abs=0.25 * sd)
    assert 0.5 * sd < dist.var() ** 0.5 < 2 * sd


@pytest.mark.parametrize("mass", [0.5, 0.9])
def test_a_region_holds_its_mass(estimated, mass):
    dist, *_ = estimated
    low, high = dist.hdr(mass).T
    held = (dist.cdf(high) - dist.cdf(np.nextafter(low, -np.inf))).sum()
    assert mass - 1e-3 < held < mass + 1e-3 + sum(dist.atoms.values())


def test_a_curve_has_all_the_area(estimated):
    dist, *_ = estimated
    x, y = dist.curve()
    assert np.trapezoid(y, x) + sum(dist.atoms.values()) == pytest.approx(1, abs=1e-3)
