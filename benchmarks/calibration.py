"""Check by simulation what `compare` and `fit` claim: limits, the test's level, standard errors.

Usage: python benchmarks/calibration.py [limits] [test] [errors] [--runs N]
"""

import argparse
import math

import numba
import numpy as np
from scipy import stats
from timing import print_table

import parzen as pz
from parzen.analysis.compare import limits
from parzen.analysis.compare.history import History
from parzen.sample import as_sample

LEVELS = 0.95, 0.99


@numba.njit
def _with_spells(shocks, alpha, beta):
    variance = 1.0
    for i in range(shocks.size):
        shocks[i] *= math.sqrt(variance)
        variance = 1 - alpha - beta + alpha * shocks[i] ** 2 + beta * variance
    return shocks


def garch(alpha, beta, df):
    """Draws from a GARCH(1, 1) process, with t or normal shocks."""
    shocks = pz.StudentT(df, scale=math.sqrt(1 - 2 / df))
    return lambda size, rng: _with_spells(shocks.sample(size, rng), alpha, beta)


PROCESSES = {
    "Independent t(4)": pz.StudentT(4).sample,
    "Independent Pareto(2)": lambda size, rng: -rng.pareto(2, size),
    "GARCH 0.10, 0.85, t(5)": garch(0.10, 0.85, 5),
    "GARCH 0.08, 0.90, t(6)": garch(0.08, 0.90, 6),
    "GARCH 0.10, 0.89, normal": garch(0.10, 0.89, math.inf),
    "GARCH 0.09, 0.90, t(5)": garch(0.09, 0.90, 5),
    "GARCH 0.05, 0.94, t(8)": garch(0.05, 0.94, 8),
    "GARCH 0.05, 0.945, normal": garch(0.05, 0.945, math.inf),
    "GARCH 0.04, 0.958, normal": garch(0.04, 0.958, math.inf),
}
SIZES = 1500, 2500, 5000, 10_000


def coverage(runs):
    """The share of stretches of one long path whose limits hold the path's own VaR and ES."""
    for name, process in PROCESSES.items():
        path = process(runs * SIZES[-1], np.random.default_rng(1))
        whole, cells = History(as_sample(path)), []
        truths = np.array([whole.risk(level, "lower") for level in LEVELS])
        for n in SIZES:
            histories = (History(as_sample(row[:n])) for row in path.reshape(runs, -1))
            ends = np.array(
                [
                    [limits.intervals(h, drift, level, "lower") for level in LEVELS]
                    for h in histories
                    for drift in [limits.drift(h)]
                ]
            )
            held = ((ends[..., 0] <= truths) & (truths <= ends[..., 1])).mean(axis=0)
            cells.append(", ".join(f"{100 * var:.0f}/{100 * es:.0f}" for var, es in held))
        yield name, *cells


TRUTHS = {
    "normal": pz.Normal(3, 2),
    "t": pz.StudentT(4),
    "skew-t": pz.SkewT(5, 0.7),
    "lognormal": stats.lognorm(0.8),
    "gamma": stats.gamma(2.5),
    "weibull": stats.weibull_min(1.6),
    "exponential": stats.expon(),
}


def draws(truth, n, seed):
    return (
        truth.sample(n, seed)
        if isinstance(truth, pz.Distribution)
        else truth.rvs(n, random_state=seed)
    )


def false_alarms(runs):
    """How often a true family is called inadequate."""
    cases = {name: (truth, name, 0) for name, truth in TRUTHS.items()}
    cases["normal, rounded to sd / 2"] = pz.Normal(3, 2), "normal", 1
    cases["t, best of the default models"] = pz.StudentT(4), None, 0
    for name, (truth, models, step) in cases.items():
        cells = []
        for n in (20, 200, 5000):
            samples = (draws(truth, n, seed) for seed in range(runs))
            results = (pz.compare(x.round() if step else x, models, bw="nrd0") for x in samples)
            rejected = np.mean([r.adequacy.outcome in ("flawed", "none") for r in results])
            cells.append(f"{100 * rejected:.1f}")
        yield name, *cells


def standard_errors(runs):
    """How often each estimate lies within 1.96 standard errors of the truth."""
    cases = {name: (truth, name, {}) for name, truth in TRUTHS.items()}
    cases["robust-normal"] = pz.Normal(), "robust-normal", {}
    cases["gpd"] = stats.genpareto(0.3), "gpd", {"threshold": 0}
    cases["stats.genextreme"] = stats.genextreme(-0.2), stats.genextreme, {}
    cases["stats.gamma"] = stats.gamma(3), stats.gamma, {}
    for name, (truth, family, options) in cases.items():
        cells = []
        for n in (200, 2000):
            fits = [pz.fit(draws(truth, n, seed), family, **options) for seed in range(runs)]
            names = [*fits[0].params]
            ours = isinstance(truth, pz.Distribution)
            right = [*truth.params.values()] if ours else [*truth.args, *[0] * ("loc" in names), 1]
            errors = np.array([[*f.params.values()] for f in fits]) - right
            held = abs(errors) <= 1.96 * np.array([[*f.standard_errors.values()] for f in fits])
            shares = zip(names, 100 * held.mean(axis=0), strict=True)
            cells.append(", ".join(f"{key} {share:.0f}" for key, share in shares))
        yield name, *cells


TABLES = {
    "limits": (coverage, ["Returns", *(f"n = {n:,}" for n in SIZES)]),
    "test": (false_alarms, ["True family", "n = 20", "n = 200", "n = 5,000"]),
    "errors": (standard_errors, ["Family", "n = 200", "n = 2,000"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES])
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    for table in arguments.tables:
        rows, header = TABLES[table]
        print_table(header, rows(arguments.runs))
