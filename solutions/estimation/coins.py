"""A coin with h heads and t tails, and Beta densities for its chance of heads."""

from functools import cache

import sympy

from etude.derive import (
    Expr,
    NoAnswer,
    argmax,
    bernoulli,
    beta_density,
    count,
    greater_than,
    unit,
    value_at,
)
from etude.problem import Array

theta = unit("theta")
h, t = count("h t")
a, b = greater_than(1, "a b")
sequence = bernoulli(1, theta) ** h * bernoulli(0, theta) ** t
kernel = beta_density(theta, a, b) * sympy.beta(a, b)


def mode(density: Expr) -> Expr:
    return argmax(density, theta)


def mle(heads: float, tails: float) -> float:
    if min(heads, tails) < 0:
        raise NoAnswer("a count cannot be negative")
    return value_at({h: heads, t: tails})(mode(sequence))


def beta_mode(shape: Array) -> float:
    if min(shape) <= 1:
        raise NoAnswer("this Beta density has no peak between 0 and 1")
    return value_at({a: shape[0], b: shape[1]})(mode(kernel))


@cache
def moment(power: int) -> Expr:
    """Return the mean of a power of theta under Beta(a, b)."""
    return sympy.gammasimp((sympy.beta(a + power, b) / sympy.beta(a, b)).rewrite(sympy.gamma))


def beta_mean(shape: Array, function: Expr = theta) -> float:
    """Return the mean of a polynomial in theta, under the Beta density of this shape."""
    if min(shape) <= 0:
        raise NoAnswer("a Beta density has positive parameters")
    if not function.is_polynomial(theta):
        raise NotImplementedError(f"{function} is not a polynomial")
    terms = sympy.Poly(function, theta).terms()
    mean = sum(coefficient * moment(power) for (power,), coefficient in terms)
    return value_at({a: shape[0], b: shape[1]})(mean)
