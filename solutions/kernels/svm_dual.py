from functools import cache
from typing import Any

import numpy as np
from sympy import Expr, Integer, Rational

from etude.derive import count, dot, minimiser, positive, sample, total, vector
from etude.problem import Array

C, lam, n, w = positive("C"), positive("lambda"), count("n"), vector("w", "d")
x, y = sample("x", "vector[d]"), sample("y", "sign")
alpha, xi, s = sample("alpha", "nonnegative"), sample("xi", "nonnegative"), sample("s", "positive")

# The factors of the squared length of w and of the slacks, and the constant that trades them off.
SCALINGS = {
    "half and C": (Integer(1) / 2, C, C),
    "one and C": (Integer(1), C, C),
    "1/(2C)": (1 / (2 * C), Integer(1), C),
    "lambda/2": (lam / 2, Integer(1), lam),
    "lambda": (lam, Integer(1), lam),
}
SLACKS = {"sum": Integer(1), "mean": 1 / n, "weighted sum": s}
CONSTANTS = [0.1, 0.2, 0.25, 0.5, 2, 3, 4, 6]
PLACES = {
    "on": "On the margin: $y_i f(x_i) = 1$",
    "inside": r"It may violate the margin: $y_i f(x_i) \le 1$",
    "outside": r"It may be safely outside the margin: $y_i f(x_i) \ge 1$",
}


class Model:
    def __init__(self, scaling: tuple[Expr, Expr, Expr], slacks: Expr) -> None:
        self.penalty, factor, self.constant = scaling
        self.cost = factor * slacks  # of one unit of a point's slack, and so its largest multiplier
        self.is_weighted = slacks == s
        self.symbols = [self.constant, alpha, x, y] + ([s] if self.is_weighted else [])
        self.combination = total(alpha * y * x)
        self.weights = minimiser(self.lagrangian(w), w)
        self.dual = self.lagrangian(self.weights)
        self.without_penalty = total(alpha) - dot(self.weights, self.combination)
        outside, inside = self.cost.as_independent(s, as_Add=False)
        self.slack_factor = outside
        self.squares = total(alpha**2 / inside) / (4 * outside)

    def lagrangian(self, weights: Any) -> Expr:
        """Return the Lagrangian at these weights, once b and the slacks have dropped out."""
        return total(alpha) + self.penalty * dot(weights, weights) - dot(weights, self.combination)

    def dual_at(self, weights: Any) -> Expr:
        return self.dual if weights == self.weights else self.lagrangian(weights)

    def costs(self, constant: float, importance: Array) -> Array:
        return _value(self.cost, constant, len(importance)) * importance

    def multipliers(
        self, constant: float, importance: Array, X: Array, labels: Array, weights: Array
    ) -> Array:
        """Return those that give the weights, if three points are on the margin and one inside."""
        equations = np.vstack([labels * X.T, labels])
        wanted = np.r_[2 * _value(self.penalty, constant, len(X)) * weights, 0]
        found = np.r_[0, 0, 0, self.costs(constant, importance)[3], np.zeros(len(X) - 4)]
        found[:3] = np.linalg.lstsq(equations[:, :3], wanted - equations @ found)[0]
        return found


@cache
def _value(factor: Expr, constant: float, size: int) -> float:
    return float(factor.subs({C: constant, lam: constant, n: size, s: 1}))


def fractions(values: Array) -> list[Rational]:
    return [Rational(each).limit_denominator(1000) for each in values.tolist()]


def places(multipliers: Array, costs: Array) -> Array:
    """Say where each point lies, by complementary slackness."""
    at_ends = [multipliers == 0, np.isclose(multipliers, costs)]
    return np.select(at_ends, ["outside", "inside"], "on")


def intercept(point: Array, label: int, weights: Array) -> float:
    """Return the b that puts a point on the margin."""
    return label - point @ weights
