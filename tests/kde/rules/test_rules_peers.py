"""The table in docs/bandwidth.md: how to get parzen's curve from each other tool."""

import json
import math

import numpy as np
import pytest
import truth
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz

X = np.asarray(pz.datasets.skewed_t())
AT = np.linspace(-6, 2, 17)
BW = 0.4


def assert_same_curve(values, at=AT, kernel="gaussian"):
    assert_allclose(values, pz.density(X, BW, kernel=kernel).pdf(at), rtol=0, atol=1e-6)


def test_r():
    curve = json.loads((truth.DATA / "bandwidth.json").read_text())
    curve = curve["skewed_t"]["density"]
    kde = pz.density(X, curve["bw"], kernel="epanechnikov")
    assert_allclose(kde.pdf(curve["x"]), curve["y"], rtol=0, atol=2e-5)


def test_scipy():
    assert_same_curve(stats.gaussian_kde(X, bw_method=BW / X.std(ddof=1))(AT))
    for name, factor in [("scott", 1), ("silverman", 1.059)]:
        theirs = math.sqrt(stats.gaussian_kde(X, name).covariance.item())
        assert theirs == pytest.approx(factor * X.std(ddof=1) * X.size**-0.2, rel=1e-3)


@pytest.mark.parametrize(("ours", "theirs"), [("gaussian", "gau"), ("epanechnikov", "epa")])
def test_statsmodels(ours, theirs):
    from statsmodels.nonparametric.kde import KDEUnivariate

    h = pz.density(X, BW, kernel=ours).h
    kde = KDEUnivariate(X.copy()).fit(kernel=theirs, bw=h, fft=False)
    assert_same_curve(kde.density, kde.support, ours)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_scikit_learn(kernel):
    from sklearn.neighbors import KernelDensity

    kde = KernelDensity(kernel=kernel, bandwidth=pz.density(X, BW, kernel=kernel).h).fit(X[:, None])
    assert_same_curve(np.exp(kde.score_samples(AT[:, None])), kernel=kernel)
    assert KernelDensity(bandwidth="scott").fit(100 * X[:, None]).bandwidth_ == X.size**-0.2


def test_seaborn():
    import seaborn

    ax = seaborn.kdeplot(x=X, bw_method=BW / X.std(ddof=1), ax=Figure().gca())
    at, values = ax.lines[0].get_data()
    assert_same_curve(values, at)


@pytest.mark.parametrize(("ours", "theirs"), [("gaussian", "gaussian"), ("epanechnikov", "epa")])
def test_kdepy(ours, theirs):
    from KDEpy import NaiveKDE

    assert_same_curve(NaiveKDE(theirs, bw=BW).fit(X).evaluate(AT), kernel=ours)
