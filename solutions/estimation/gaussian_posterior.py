from bisect import bisect_left
from collections.abc import Callable

import sympy

from etude.derive import (
    Expr,
    NoAnswer,
    derivative,
    gaussian,
    likelihood,
    log_of,
    maximiser,
    positive,
    real,
    sample,
)

mu, m = real("mu m")
sigma, tau = positive("sigma tau")
x = sample("x", "real")
n = x.base.shape[0]
MOST = 10_000


def log_posterior(noise: Expr = sigma**2, spread: Expr = tau**2) -> Expr:
    return log_of(likelihood(gaussian(x, mu, noise)) * gaussian(mu, m, spread))


def mean(logged: Expr) -> Expr:
    return maximiser(logged, mu)


def variance(logged: Expr) -> Expr:
    """Read the variance off the curvature, which for a Gaussian is the same everywhere."""
    bend = derivative(derivative(logged, mu), mu)
    if bend.has(mu) or bend.is_nonnegative:
        raise NoAnswer("this is not the logarithm of a Gaussian density")
    return sympy.factor(-1 / bend)


def fewest(is_enough: Callable[[int], bool]) -> int:
    """Return the smallest sample size that is enough, given that larger ones are too."""
    if not is_enough(MOST):
        raise NoAnswer("no sample is large enough")
    return bisect_left(range(MOST), True, lo=1, key=is_enough)
