from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Determinant, Inverse, log

from etude.derive import (
    Expr,
    count,
    dot,
    gradient,
    hessian,
    numpy_function,
    positive,
    unit,
    vector,
)
from etude.problem import Array, Params

from .._symbols import Symbols
from ..classification.plane import BLUE, ORANGE
from .spreads import Spread, squared_distance

x, mu, mu_0, mu_1, delta = vector("x mu mu_0 mu_1 delta", "d")
p, r = unit("p"), positive("r")
n_0, n_1 = count("n_0 n_1")


@dataclass(frozen=True)
class Pair:
    """A value for each class, and the symbols in which they are written."""

    zero: Expr
    one: Expr
    symbols: tuple[Expr, ...]


MEANS = {
    "free": Pair(mu_0, mu_1, (mu_0, mu_1)),
    "shifted": Pair(mu, mu + delta, (mu, delta)),
    "centred": Pair(mu - delta, mu + delta, (mu, delta)),
}
# The priors need only be in proportion.
PRIORS = {
    "chance": Pair(1 - p, p, (p,)),
    "ratio": Pair(r, 1, (r,)),
    "counts": Pair(n_0, n_1, (n_0, n_1)),
}


class Model:
    def __init__(self, spread: Spread, means: Pair, prior: Pair) -> None:
        given, self.common = [spread.symbol("_0"), spread.symbol("_1")], spread.symbol()
        self.zero, self.one, self.shared = map(spread.covariance, [*given, self.common])
        self.means = means
        self.symbols = Symbols(*means.symbols, *given, *prior.symbols, x)
        self.linear_symbols = Symbols(*means.symbols, self.common, *prior.symbols)

        self.prior_odds = log(prior.one / prior.zero)
        self.sizes = (log(Determinant(self.zero)) - log(Determinant(self.one))) / 2
        self.squares = (
            squared_distance(x - means.zero, self.zero),
            squared_distance(x - means.one, self.one),
        )
        self.log_odds = self.prior_odds + self.sizes + self.squares[0] / 2 - self.squares[1] / 2
        self.gap = (means.one - means.zero).doit()
        self.middle = ((means.zero + means.one) / 2).expand()
        self.weights = Inverse(self.shared).doit() * self.gap

        terms = hessian(self.log_odds, x), gradient(self.log_odds, x), self.log_odds
        self._terms = numpy_function("terms", terms, self.symbols)

    def offset(self, weights: Expr) -> Expr:
        """Midway between the means the densities are equal, and only the prior is left."""
        return self.prior_odds - dot(weights, self.middle)

    def conic(self, numbers: Params) -> Array:
        """Return the symmetric matrix whose form at (x_1, x_2, 1) is twice the log-odds."""
        square, slope, value = self._terms(*self.symbols.arguments(numbers | {"x": np.zeros(2)}))
        return np.block([[square, slope[:, None]], [slope, 2 * value]])


def shape_of(conic: Array) -> str | None:
    """Name the boundary, unless it is empty, degenerate or nearly another shape."""
    corner, whole = np.linalg.det(conic[:2, :2]), np.linalg.det(conic)
    if abs(whole) < 0.05 or 1e-9 < abs(corner) < 0.05:
        return None
    if abs(corner) <= 1e-9:
        return "parabola"
    if corner < 0:
        return "hyperbola"
    return "ellipse" if whole * conic[0, 0] < 0 else None


def plot(figure: Any, conic: Array, zero: Array, one: Array) -> None:
    axes, ticks = figure.subplots(), np.linspace(-12, 12, 161)
    points = np.stack([*np.meshgrid(ticks, ticks), np.ones((161, 161))], axis=-1)
    score = (points @ conic * points).sum(axis=-1)
    axes.contourf(ticks, ticks, score, [-1e9, 0, 1e9], colors=[BLUE, ORANGE], alpha=0.15)
    axes.contour(ticks, ticks, score, [0], colors="black")
    axes.plot(*zero, "o", color=BLUE, label="mean of class 0")
    axes.plot(*one, "s", color=ORANGE, label="mean of class 1")
    axes.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    figure.legend(loc="outside right upper")
