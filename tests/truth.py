"""Kernel sums straight from their definitions, sharing no code with parzen."""

import json
from pathlib import Path

import numpy as np
from scipy.special import logsumexp, ndtr

DATA = Path(__file__).parent / "fixtures"
REFERENCE = json.loads((DATA / "reference.json").read_text())

R = np.array([-0.031, -0.012, -0.004, 0.0, 0.002, 0.005, 0.009, 0.021])

# name: (K(a) and the integral of K from 0 to a, for 0 <= a <= 1; the variance)
COMPACT = {
    "epanechnikov": (lambda a: 0.75 * (1 - a**2), lambda a: 0.75 * (a - a**3 / 3), 1 / 5),
    "triangular": (lambda a: 1 - a, lambda a: a - a**2 / 2, 1 / 6),
    "rectangular": (lambda a: 0.5 + 0 * a, lambda a: a / 2, 1 / 3),
    "biweight": (
        lambda a: 15 / 16 * (1 - a**2) ** 2,
        lambda a: 15 / 16 * (a - 2 * a**3 / 3 + a**5 / 5),
        1 / 7,
    ),
    "triweight": (
        lambda a: 35 / 32 * (1 - a**2) ** 3,
        lambda a: 35 / 32 * (a - a**3 + 3 * a**5 / 5 - a**7 / 7),
        1 / 9,
    ),
    "tricube": (
        lambda a: 70 / 81 * (1 - a**3) ** 3,
        lambda a: 70 / 81 * (a - 3 * a**4 / 4 + 3 * a**7 / 7 - a**10 / 10),
        35 / 243,
    ),
    "cosine": (
        lambda a: (1 + np.cos(np.pi * a)) / 2,
        lambda a: (a + np.sin(np.pi * a) / np.pi) / 2,
        1 / 3 - 2 / np.pi**2,
    ),
    "optcosine": (
        lambda a: np.pi / 4 * np.cos(np.pi * a / 2),
        lambda a: np.sin(np.pi * a / 2) / 2,
        1 - 8 / np.pi**2,
    ),
}
KERNELS = ["gaussian", *COMPACT]


def half_width(kernel, bw):
    return bw if kernel == "gaussian" else bw / np.sqrt(COMPACT[kernel][2])


def kernel_pdf(kernel, u):
    a = np.minimum(np.abs(u), 100)
    if kernel == "gaussian":
        return np.exp(-a * a / 2) / np.sqrt(2 * np.pi)
    return np.where(a < 1, COMPACT[kernel][0](np.minimum(a, 1)), 0)


def kernel_cdf(kernel, u):
    if kernel == "gaussian":
        return ndtr(u)
    return 0.5 + np.sign(u) * COMPACT[kernel][1](np.minimum(np.abs(u), 1))


def pdf(x, at, bw, kernel="gaussian", weights=None):
    h = half_width(kernel, bw)
    return np.array([np.average(kernel_pdf(kernel, (y - x) / h) / h, weights=weights) for y in at])


def cdf(x, at, bw, kernel="gaussian", weights=None):
    h = half_width(kernel, bw)
    return np.array([np.average(kernel_cdf(kernel, (y - x) / h), weights=weights) for y in at])


def log_height(x, at, bw, weights=None):
    """log(bw · pdf) for the Gaussian kernel."""
    weights = np.ones(x.size) if weights is None else weights
    with np.errstate(over="ignore"):
        terms = np.log(weights / weights.sum()) - ((at[:, None] - x) / bw) ** 2 / 2
    return logsumexp(terms, axis=1) - np.log(2 * np.pi) / 2
