from functools import cache

import numpy as np
from sympy import exp, integrate, oo

from etude.derive import Expr, laplace, likelihood, log_of, positive, real, sample
from etude.problem import Array

mu, b = real("mu"), positive("b")
x = sample("x", "real")
density = laplace(x, mu, b)
deviation = abs(x - mu)


def misprint(inside: int, outside: int, distance: Expr = deviation) -> Expr:
    return exp(-distance / (inside * b)) / (outside * b)


@cache
def area(inside: int, outside: int) -> Expr:
    """Return the integral of a misprinted density: twice the part to the right of mu."""
    distance = positive("u")
    return 2 * integrate(misprint(inside, outside, distance), (distance, 0, oo))


def log_likelihood(one: Expr) -> Expr:
    return log_of(likelihood(one))


def best_locations(readings: Array) -> Array:
    """Return the ends of the interval of maximisers. The slope changes only at readings."""
    costs = np.abs(readings[:, None] - readings).sum(axis=1)
    return np.sort(readings[costs == costs.min()])[[0, -1]]
