"""Samples of the kinds that the report must suit, and their pages."""

import numpy as np

import parzen as pz
from parzen.report.page import render
from parzen.sample import as_sample

RETURNS = pz.log_returns(pz.datasets.sp500())


def dated(values, kind=None, unit="D"):
    return pz.Series(values, np.datetime64("2001-01-01", unit) + np.arange(len(values)), kind=kind)


def report(series, source="file.csv", **options):
    return render(series, as_sample(series), pz.compare(series, **options), source).decode()


_rng = np.random.default_rng(0)
SAMPLES = {
    "returns": RETURNS,
    "minutes": dated(6e-5 * _rng.standard_t(4, 700), "log", "m"),
    "dollars": pz.Series(_rng.lognormal(17, 1.4, 2000).round(2), name="Sales"),
    "incomes": pz.Series(_rng.lognormal(10.8, 0.6, 2000).round(-1), name="Income"),
    "counts": pz.Series(_rng.poisson(3, 2000), name="Visits"),
    "two peaks": pz.Series(np.r_[_rng.normal(54, 6, 100), _rng.normal(80, 6, 170)], name="Wait"),
    "ten values": pz.Series([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]),
}
