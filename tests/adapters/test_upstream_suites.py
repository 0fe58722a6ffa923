"""SciPy's and scikit-learn's own tests of the originals, run on the stand-ins.

They are imported from the installed packages, with the class swapped.
"""

import importlib
from unittest import mock

import pytest
import scipy.stats
import sklearn.neighbors

from parzen.compat import gaussian_kde
from parzen.sklearn import KernelDensity


def adopt(name, home, stand_in):
    """A test class that holds the module's tests, but for those that SciPy marks as very slow."""

    def swapped():
        return mock.patch.object(home, stand_in.__name__, stand_in)

    @pytest.fixture(autouse=True)
    def swap(self):
        with swapped():
            yield

    with swapped(), mock.patch.object(pytest.MarkGenerator, "xslow", pytest.mark.skip, create=True):
        module = importlib.import_module(name)
    tests = {key: staticmethod(test) for key, test in vars(module).items() if key[:5] == "test_"}
    assert len(tests) > 8
    return type("Suite", (), {"swap": swap, **tests})


TestSciPy = adopt("scipy.stats.tests.test_kdeoth", scipy.stats, gaussian_kde)
TestScikitLearn = adopt("sklearn.neighbors.tests.test_kde", sklearn.neighbors, KernelDensity)


def test_the_suites_see_the_stand_ins():
    assert issubclass(
        importlib.import_module("scipy.stats.tests.test_kdeoth")._kde_subclass1, gaussian_kde
    )
    assert (
        importlib.import_module("sklearn.neighbors.tests.test_kde").KernelDensity is KernelDensity
    )
