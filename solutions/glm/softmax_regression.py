from dataclasses import dataclass

import numpy as np
from sympy import log

from etude.derive import (
    Expr,
    greater_than,
    matrix,
    ones,
    positive,
    rows,
    softmax,
    unit,
    vector,
)
from etude.problem import Array, Params

from .._symbols import Symbols
from .objectives import Reduction, X, lam, x

Y = matrix("Y", "n", "K", "one-hot")
y, K = rows("y", Y), Y.cols
z, t, b = vector("z", "K"), vector("t", "K", "one-hot"), vector("b", "K", "simplex")
tau, beta = positive("tau beta")
c, epsilon = greater_than(1, "c"), unit("epsilon")


@dataclass(frozen=True)
class Term:
    """A piece of the model, and the symbols that it brings."""

    value: Expr
    symbols: tuple[Expr, ...] = ()


# What the scores are multiplied by before the softmax.
SCALES = {
    "temperature": Term(1 / tau, (tau,)),
    "sharpness": Term(beta, (beta,)),
    "base": Term(log(c), (c,)),
}
# Where the share epsilon of the label goes.
SMOOTHINGS = {
    "all": Term(ones("K") / K),
    "others": Term((ones("K") - t) / (K - 1)),
    "prior": Term(b, (b,)),
}


class Model:
    def __init__(self, scale: Term, smoothing: Term, layout: str, reduction: Reduction) -> None:
        self.scale, self.reduction, self.by_rows = scale.value, reduction, layout == "rows"
        self.W = W = matrix("W", "K", "d") if self.by_rows else matrix("W", "d", "K")
        self.scores = W * x if self.by_rows else W.T * x
        constants = *scale.symbols, epsilon, *smoothing.symbols
        self.example = Symbols(z, t, *constants)
        self.symbols = Symbols(W, X, Y, *constants, lam)

        self.probabilities = softmax(self.scale * z)
        self.target = (1 - epsilon) * t + epsilon * smoothing.value
        self.by_scores = self.scale * (self.probabilities - self.target)
        self.unsmoothed = self.scale * (self.probabilities - t)

    def fit_gradient(self, by_scores: Expr) -> Expr:
        """The chain rule: each example adds the outer product of its input and `by_scores`."""
        own = by_scores.xreplace({z: self.scores, t: y})
        return self.reduction(own * x.T if self.by_rows else x * own.T)

    def gradient(self, by_scores: Expr) -> Expr:
        return self.fit_gradient(by_scores) + lam * self.W

    def best_gap(self, numbers: Params) -> float:
        """Return z_1 - z_2 where the loss is least, which is where the softmax is the target."""
        at = self.example.on(numbers)
        first, second, _ = at(self.target)
        return np.log(first / second) / at(self.scale)


def cross_entropy(target: Array, probabilities: Array) -> float:
    return -float(target @ np.log(probabilities))
