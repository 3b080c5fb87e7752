from functools import cache

import numpy as np
import sympy

from etude.derive import (
    Expr,
    derivative,
    gaussian,
    likelihood,
    log_of,
    maximiser,
    positive,
    real,
    sample,
    total,
)
from etude.problem import Array

w, v = real("w"), positive("v")
x, y = sample("x", "positive"), sample("y", "real")
FEATURES = {"linear": x, "square": x**2, "root": sympy.sqrt(x)}


def slope(objective: Expr) -> Expr:
    return maximiser(objective, w)


def variance(objective: Expr) -> Expr:
    return maximiser(objective, v)


class Model:
    """The mean of y is w times a feature of x, plus a known offset."""

    def __init__(self, feature: Expr, offset: int) -> None:
        self.feature, self.target = feature, y - offset
        self.mean = w * feature + offset
        self.estimator = slope(self.log_likelihood())
        # The first-order condition has w still inside the sum.
        self.condition = sympy.Eq(total(self.mean.diff(w) * (y - self.mean) / v), 0)
        cleared = sympy.expand(v * derivative(self.log_likelihood(), w))
        self.steps = [sympy.Eq(cleared, 0), sympy.Eq(w, self.estimator)]

    def means(self, weight: float, xs: Array) -> Array:
        return np.array([self.mean.subs({w: weight, x: each}) for each in xs], dtype=float)

    def log_likelihood(self, variance: Expr = v) -> Expr:
        return log_likelihood(self.mean, variance)


@cache
def log_likelihood(mean: Expr, variance: Expr) -> Expr:
    return log_of(likelihood(gaussian(y, mean, variance)))
