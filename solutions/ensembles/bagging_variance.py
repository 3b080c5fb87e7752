from dataclasses import dataclass
from math import ceil
from typing import Any

from sympy import Expr, Rational, Tuple, exp

from etude.derive import NoAnswer, count, exact, positive, real, substitute, unit

(B, n, m), rho, b = count("B n m"), unit("rho"), real("b")
v, c, s, t, eta, sigma, lam = positive("v c s t eta sigma lambda")

# The variance of one tree's prediction, and the covariance of two, in the terms that are given.
MOMENTS = {
    "correlation": (v, rho * v),
    "covariance": (v, c),
    "two sources": (s + t, s),
}
# What the error has besides the variance: the squared bias, and the variance of a label.
ERRORS = {"variance": b**2 + eta, "deviation": b**2 + sigma**2, "two labels": b**2 + eta / 2}
# The chance that one tree's sample leaves out a given row.
SAMPLES = {
    "bootstrap": (1 - 1 / n) ** n,
    "with replacement": (1 - 1 / n) ** m,
    "Poisson": exp(-lam),
}
QUESTIONS = {
    "distinct rows": lambda out: n * (1 - out),
    "unused trees": lambda out: B * out,
    "never out": lambda out: (1 - out) ** B,
    "never used": lambda out: n * out**B,
}


@dataclass(frozen=True)
class Change:
    """A change to the ensemble, and what it does to the variance and to the bias."""

    text: str
    variance: str
    bias: str


CHANGES = {
    "fewer features": Change(
        "each split may use only a small random subset of the features",
        "The trees become less alike, so their covariance falls, and with it the variance that "
        "averaging cannot remove.",
        "The bias tends to rise, since a split often cannot use the best feature.",
    ),
    "more trees": Change(
        "the number of trees is doubled",
        "The variance falls, but not by half, since the covariance between trees does not change.",
        "The bias stays the same, since an average has the same mean as each of its trees.",
    ),
    "shallow trees": Change(
        "every tree is cut down to a single split",
        "The variance tends to fall, since each leaf now averages many rows.",
        "The bias tends to rise, and averaging cannot lower it: all trees have the same mean.",
    ),
    "one sample": Change(
        "all trees are grown on the same sample, with no other randomness",
        "The trees are identical, so the variance rises to that of a single tree.",
        "The bias stays the same, since an average has the same mean as each of its trees.",
    ),
}


def of_average(variance: Expr, covariance: Expr) -> Expr:
    """Add up the B variances and B(B - 1) covariances, and divide by B squared."""
    return covariance + (variance - covariance) / B


def given(model: Any, variance: int, shared: int, bias: int, noise: int) -> dict[Expr, Expr]:
    """Return the values of a model's symbols, if `shared` tenths of the variance are covariance."""
    correlation = Rational(shared, 10)
    common, own = variance * correlation, variance * (1 - correlation)
    values = {v: variance, rho: correlation, c: common, s: common, t: own}
    values |= {b: bias, eta: noise, sigma: noise}
    used = Tuple(*model.moments, model.error).free_symbols
    return {symbol: exact(value) for symbol, value in values.items() if symbol in used}


def trees_needed(error: Expr, data: dict[Expr, Rational], target: Rational) -> int:
    """Return the least B that brings an error of the form p + q/B down to the target."""
    at_one, at_two, at_four = (substitute(error, data | {B: size}) for size in (1, 2, 4))
    floor = 2 * at_two - at_one
    if not (at_one.is_Rational and 2 * at_four - at_two == floor and floor < target < at_one):
        raise NoAnswer("no number of trees is needed, or none is enough")
    return ceil((at_one - floor) / (target - floor))
