"""The stand-ins against the classes that they replace, on the same calls."""

import pickle

import numpy as np
import pytest
import sklearn.neighbors
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import parzen as pz
from parzen.compat import gaussian_kde
from parzen.sklearn import KernelDensity

RNG = np.random.default_rng(0)
DATA = np.cumsum(RNG.standard_t(5, (3, 400)), axis=0)
WEIGHTS = RNG.exponential(size=400)
METHODS = [None, "silverman", 0.3, lambda kde: kde.n**-0.3]


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["equal", "weighted"])
@pytest.mark.parametrize("method", METHODS, ids=["scott", "silverman", "number", "function"])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_gaussian_kde_answers_as_scipys_does(d, method, weights):
    data = DATA[:d].squeeze()
    ours, theirs = (kind(data, method, weights) for kind in (gaussian_kde, stats.gaussian_kde))
    points, centre = 3 * data[..., :60], np.zeros(d)
    calls = {
        **dict.fromkeys(["evaluate", "__call__", "pdf", "logpdf"], (points,)),
        **dict.fromkeys(["scotts_factor", "silverman_factor", "covariance_factor"], ()),
        "integrate_gaussian": (centre, np.eye(d)),
        "resample": (5, 1),
    }
    for name, arguments in calls.items():
        found, expected = (getattr(kde, name)(*arguments) for kde in (ours, theirs))
        assert_allclose(found, expected, rtol=1e-7, strict=True, err_msg=name)
    for name in "dataset d n neff weights factor covariance inv_cov".split():  # noqa: SIM905
        assert_allclose(getattr(ours, name), getattr(theirs, name), strict=True, err_msg=name)
    assert_allclose(ours(centre), theirs(centre), strict=True)
    assert_allclose(ours.integrate_kde(ours), theirs.integrate_kde(theirs))
    assert_allclose(ours.marginal(-1)([0, 1]), theirs.marginal(-1)([0, 1]))
    ours.set_bandwidth(ours.factor / 2)
    theirs.set_bandwidth(theirs.factor / 2)
    assert_allclose(ours(points), theirs(points), rtol=1e-7)


def test_gaussian_kde_has_every_public_name_of_scipys():
    names = (set(dir(kind(DATA))) for kind in (stats.gaussian_kde, gaussian_kde))
    assert not {name for name in set.difference(*names) if not name.startswith("_")}


@pytest.mark.parametrize("n", [999, 1000, 1001, 3000])
def test_resample_gives_as_many_draws_as_observations(n):
    assert gaussian_kde(RNG.normal(size=n)).resample().shape == (1, n)


@pytest.mark.parametrize(("d", "bound"), [(1, 1e-6), (2, 1e-4), (3, 1e-4)])
def test_large_jobs_keep_the_promise(d, bound):
    data = np.random.default_rng(1).standard_t(3, (d, 20_000))
    found = pickle.loads(pickle.dumps(gaussian_kde(data, 0.2)))(data)[:100]
    expected = stats.gaussian_kde(data, 0.2)(data[:, :100])
    assert_allclose(found, expected, rtol=0, atol=bound * expected.max())


@pytest.mark.parametrize(
    ("data", "error"),
    [([1.0], ValueError), ([2.0] * 3, np.linalg.LinAlgError), (DATA.T, ValueError)],
)
def test_gaussian_kde_raises_what_scipys_does(data, error):
    for kind in gaussian_kde, stats.gaussian_kde:
        with pytest.raises(error):
            kind(data)


@parametrize_with_checks([KernelDensity()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("bandwidth", [0.7, "scott", "silverman"])
@pytest.mark.parametrize(
    ("kernel", "d"),
    [
        *((k, 1) for k in ("gaussian", "tophat", "epanechnikov", "linear", "cosine")),
        ("gaussian", 3),
    ],
)
def test_kernel_density_scores_as_scikit_learns_does(kernel, d, bandwidth):
    ours, theirs = (
        kind(bandwidth=bandwidth, kernel=kernel).fit(DATA.T[:, :d], sample_weight=WEIGHTS)
        for kind in (KernelDensity, sklearn.neighbors.KernelDensity)
    )
    points = DATA.T[:60, :d] + 0.01
    assert_allclose(ours.score_samples(points), theirs.score_samples(points), atol=1e-6)
    assert_allclose(np.ravel(ours.density_.logpdf(points)), ours.score_samples(points), atol=1e-4)


def test_a_grid_search_over_a_pipeline():
    grid = {"kerneldensity__bandwidth": [0.05, 0.2, 0.4, 1.0]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), kind()), grid).fit(DATA[:2].T)
        for kind in (KernelDensity, sklearn.neighbors.KernelDensity)
    )
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_, rel=1e-4)


def test_results_go_where_scipy_expects_a_distribution():
    x, ours, theirs = DATA[0], pz.StudentT(5), stats.t(5)
    assert_allclose(stats.kstest(x, ours.cdf), stats.kstest(x, theirs.cdf))
    assert_allclose(stats.probplot(x, dist=ours)[1], stats.probplot(x, dist=theirs)[1])
    kde = pz.density(x)
    assert stats.kstest(kde.sample(2000, rng=1), kde.cdf).pvalue > 0.01
    assert stats.probplot(x, dist=kde)[1][2] > 0.99


@pytest.mark.parametrize(
    ("kernel", "variance"),
    [("epanechnikov", 1 / 5), ("linear", 1 / 6), ("cosine", 1 - 8 / np.pi**2)],
)
def test_one_feature_is_sampled_with_kernels_that_scikit_learn_refuses(kernel, variance):
    kde = KernelDensity(bandwidth=2, kernel=kernel).fit([[5.0]])
    draws = kde.sample(20_000, random_state=0)
    assert draws.shape == (20_000, 1)
    assert (draws.mean(), draws.var()) == pytest.approx((5, 4 * variance), rel=0.03)
    assert (kde.sample(3, random_state=1) == kde.sample(3, random_state=1)).all()
