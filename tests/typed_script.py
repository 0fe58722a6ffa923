"""A user's script, which `make lint` has mypy check and nothing runs.

Strict mypy refuses an ignore that is not needed, so each one marks a mistake that an editor finds.
"""

import datetime
from typing import Any, assert_type

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

import parzen as pz

Floats = NDArray[np.float64]

returns = assert_type(pz.log_returns(pz.datasets.sp500()), pz.Series)
kde = assert_type(pz.density(returns, "sj", adjust=2, bounds=(None, 1)), pz.Density)
assert_type(pz.density([1.0, 2.5]), pz.Density)
assert_type(kde.pdf(0.0), float)
assert_type(kde.value_at_risk([0.95, 0.99], tail="upper"), Floats)
assert_type(kde.plot(fill=True, band=0.9, color="red"), Axes)

joint = assert_type(pz.density([[1.0, 2.0], [2.0, 1.0], [0.0, 4.0]]), pz.JointDensity)
joint.plot(levels=[0.5])
pz.density(np.zeros((10, 2))).marginal(0).ppf(0.5)
assert_type(pz.density([datetime.date(2024, 1, 1), datetime.date(2024, 3, 1)]), pz.Timed)

assert_type(pz.fit(returns), pz.SplineDensity)
assert_type(pz.fit(returns, "t").params["df"], float)
assert_type(pz.histogram(returns, breaks=30), pz.Histogram)
assert_type(pz.compare(returns, bw="nrd0", tail="lower").verdict, str)
assert_type(pz.forecast(returns, horizon=10).value_at_risk(0.99), float)
assert_type(pz.backtest(returns).value_at_risk(0.99), pz.Series)
assert_type(pz.densities(returns, by="year")[1987], pz.Density)
assert_type(pz.densities(returns, by="year", estimator="histogram", bins=9)[1987], pz.Histogram)
assert_type(pz.read("prices.csv", missing=["-99"]), pz.Series)

mistake: Any = pz.densty  # type: ignore[attr-defined]
pz.density(returns, kernal="cosine")  # type: ignore[call-overload]
pz.density(returns, transform="sqrt")  # type: ignore[call-overload]
pz.densities(returns, by="year", ajust=2)  # type: ignore[call-overload]
pz.compare(returns, kernal="cosine")  # type: ignore[call-arg]
pz.read("prices.csv", dayfrist=True)  # type: ignore[call-arg]
kde.value_at_risk(0.99, tail="left")  # type: ignore[call-overload]
kde.plot(colour="red")  # type: ignore[call-arg]
kde.rvs(3)  # type: ignore[attr-defined]
