"""Ways to give the spread of a Gaussian vector by one matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from sympy import Determinant, Inverse, log, pi

from etude.derive import Expr, dot, matrix


@dataclass(frozen=True)
class Spread:
    """`covariance` takes the matrix, and `misread` is what it is often mistaken for."""

    letter: str
    domain: str
    covariance: Callable[[Expr], Expr]
    misread: Callable[[Expr], Expr]

    def symbol(self, subscript: str = "") -> Expr:
        return matrix(self.letter + subscript, "d", "d", self.domain)


SPREADS = {
    "covariance": Spread("Sigma", "positive-definite", lambda S: S, Inverse),
    "precision": Spread("Lambda", "positive-definite", Inverse, lambda P: P),
    "factor": Spread("L", "", lambda L: L * L.T, lambda L: L.T * L),
}


def only(*names: str) -> dict[str, Spread]:
    return {name: SPREADS[name] for name in names}


def squared_distance(gap: Expr, covariance: Expr) -> Expr:
    """Return the squared Mahalanobis length, with no inverse of an inverse left in it."""
    return dot(gap, Inverse(covariance).doit(), gap)


@cache
def log_gaussian(x: Expr, mean: Expr, covariance: Expr) -> Expr:
    scale = x.rows * log(2 * pi) / 2 + log(Determinant(covariance)) / 2
    return -scale - squared_distance(x - mean, covariance) / 2
