from dataclasses import dataclass

import numpy as np
from sympy import MatAdd, MatMul, exp, factor, log

from etude.derive import (
    Expr,
    NoAnswer,
    derivative,
    dot,
    gradient,
    identity,
    jacobian,
    matrix,
    real,
    sample,
    vector,
)
from etude.problem import Array

from .._symbols import Symbols
from .objectives import Penalty, Reduction, X, w, x

z, g, H = real("z"), vector("g", "d"), matrix("H", "d", "d")
bits, signs = sample("y", "binary"), sample("y", "sign")
counts, amounts = sample("y", "natural"), sample("y", "positive")


@dataclass(frozen=True)
class Loss:
    """A strictly convex function of the score z, and the domain of the y_i in it."""

    value: Expr
    domain: str


# Each has the logarithm of a sum, so that its second derivative takes the quotient rule.
LOSSES = {
    "logistic": Loss(log(1 + exp(-signs * z)), "sign"),
    "margin": Loss(log(1 + exp(1 - signs * z)), "sign"),
    "Bernoulli": Loss(log(1 + exp(z)) - bits * z, "binary"),
    "geometric": Loss((counts + 1) * log(1 + exp(z)) - counts * z, "natural"),
    "negative binomial": Loss((counts + 3) * log(1 + exp(z)) - counts * z, "natural"),
    "log-logistic": Loss(2 * log(amounts + exp(z)) - z, "positive"),
}


class Model:
    def __init__(self, loss: Loss, reduction: Reduction, penalty: Penalty) -> None:
        self.loss, self.constants = loss, Symbols(w, *penalty.symbols)
        self.symbols = Symbols(w, X, sample("y", loss.domain), *penalty.symbols)
        self.slope = derivative(loss.value, z)
        self.curvature = factor(derivative(self.slope, z))

        score = {z: dot(w, x)}
        self.fit_gradient = reduction(self.slope.xreplace(score) * x)
        self.fit_hessian = jacobian(self.fit_gradient, w)
        self.penalty_gradient = gradient(penalty.value, w)
        self.penalty_hessian = jacobian(self.penalty_gradient, w)
        self.gradient = self.fit_gradient + self.penalty_gradient
        # A mistake: xᵀx, the squared length, where the outer product belongs.
        lengths = reduction(self.curvature.xreplace(score) * dot(x, x))
        # SymPy's own + and * would spend most of a second looking for a closed form of this sum.
        self.inner = MatAdd(MatMul(lengths, identity("d")), self.penalty_hessian)

    def written_out(self, update: Expr, hessian: Expr) -> Expr:
        return update.xreplace({g: self.gradient, H: hessian})


def step(gradient: Array, hessian: Array) -> Array:
    """Return what Newton's method adds to the weights."""
    try:
        return -np.linalg.solve(hessian, gradient)
    except np.linalg.LinAlgError as error:
        raise NoAnswer("the Hessian is singular") from error


def decrease(gradient: Array, hessian: Array) -> float:
    """Return how far the second-order approximation falls in that step."""
    return -gradient @ step(gradient, hessian) / 2
