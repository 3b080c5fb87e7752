from functools import cache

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

w, v = real("w"), positive("v")
x, y = sample("x", "positive"), sample("y", "real")


@cache
def log_likelihood(variance: Expr = v) -> Expr:
    return log_of(likelihood(gaussian(y, w * x, variance)))


def slope(objective: Expr) -> Expr:
    return maximiser(objective, w)


def variance(objective: Expr) -> Expr:
    return maximiser(objective, v)


@cache
def condition() -> sympy.Eq:
    """Return the first-order condition, with w still inside the sum."""
    return sympy.Eq(total(log_of(gaussian(y, w * x, v)).diff(w).factor()), 0)


@cache
def steps() -> list[sympy.Eq]:
    cleared = sympy.expand(v * derivative(log_likelihood(), w))
    return [sympy.Eq(cleared, 0), sympy.Eq(w, slope(log_likelihood()))]
