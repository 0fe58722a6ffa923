"""A list of floats takes a quicker route than NumPy's, to the same values and errors."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from parzen._utils.checks import number, real_array

FLOATS = np.random.default_rng(0).normal(size=9000).tolist()


@pytest.mark.parametrize(
    "last", [0.5, 3, True, np.nan, -np.inf, None, np.float32(0.1), Decimal("0.1"), Fraction(1, 3)]
)
def test_a_list_keeps_its_values(last):
    assert_array_equal(
        real_array([*FLOATS, last]), [*FLOATS, np.nan if last is None else float(last)]
    )


@pytest.mark.parametrize(
    "last", ["1.5", 1j, np.complex128(1j), np.timedelta64(1, "ns"), [1.0], np.ones(1), 10**400]
)
def test_a_list_with_anything_else_is_refused(last):
    with pytest.raises((TypeError, ValueError), match=r"^x (holds|must)"):
        real_array([*FLOATS, last])


def test_a_duration_is_no_number():
    with pytest.raises(TypeError, match="bw must be a number"):
        number(np.timedelta64(5, "ns"), "bw")
