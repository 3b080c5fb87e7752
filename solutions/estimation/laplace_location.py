import numpy as np
from sympy import Rational, exp

from etude.derive import Expr, laplace, likelihood, log_of, real, sample
from etude.problem import Array

from .._laplace import Spread

mu, x = real("mu"), sample("x", "real")
distance = abs(real("x") - mu)


class Model:
    def __init__(self, spread: Spread) -> None:
        self.spread, self.scale, self.parameter = spread, spread.scale, spread.parameter
        self.density = laplace(x, mu, spread.scale)

    def misprint(self, inside: int, outside: int) -> Expr:
        return exp(-abs(x - mu) / (inside * self.scale)) / (outside * self.scale)


def area(inside: int, outside: int) -> Expr:
    """Return the integral of a misprinted density. Each side of mu gives inside / outside."""
    return 2 * Rational(inside, outside)


def log_likelihood(one: Expr) -> Expr:
    return log_of(likelihood(one))


def best_locations(readings: Array) -> Array:
    """Return the ends of the interval of maximisers. The slope changes only at readings."""
    costs = np.abs(readings[:, None] - readings).sum(axis=1)
    return np.sort(readings[costs == costs.min()])[[0, -1]]
