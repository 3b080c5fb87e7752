from sympy import Determinant, log

from etude.derive import (
    Expr,
    dot,
    matrix,
    maximiser,
    rows,
    sample,
    total,
    vector,
)

from .._symbols import Symbols
from .spreads import Spread, squared_distance

X = matrix("X", "n", "d")
x = rows("x", X)
mu, b = vector("mu b", "d")
a, w = sample("a", "unit"), sample("w", "positive")


# The mean of x_i, and the factor of mu in it.
SIGNALS = {
    "weakened": (a * mu + b, a),
    "concentrated": (mu / a + b, 1 / a),
    "shifted": (a * (mu + b), a),
    "blended": (a * mu + (1 - a) * b, a),
}
# The factor by which w_i multiplies the covariance of x_i.
NOISES = {"weight": 1 / w, "variance": w, "deviation": w**2, "sharpness": 1 / w**2}


class Model:
    def __init__(self, signal: tuple[Expr, Expr], noise: Expr, spread: Spread) -> None:
        (self.mean, self.gain), self.factor = signal, noise
        self.unknown = spread.symbol()
        self.shared = spread.covariance(self.unknown)
        self.symbols = Symbols(x, mu, a, b, w)
        self.observed = Symbols(x, a, b, w)
        self.residual = gap = x - self.mean

        size, square = log(Determinant(self.shared)) / 2, squared_distance(gap, self.shared)
        misfit = total(square / noise) / 2
        self.log_likelihood = -X.rows * size - misfit
        self.counted_once = -size - misfit
        self.unweighted = -X.rows * size - total(square) / 2

        self.unweighted_mean = maximiser(-total(dot(gap, gap)), mu)
        scatter = total(gap * gap.T / noise)
        # For both spreads, the map from the unknown to the covariance is its own inverse.
        self.unbiased = spread.covariance(scatter / (X.rows - 1))
        self.misread = spread.misread(scatter / X.rows)
        self.unweighted_spread = spread.covariance(total(gap * gap.T) / X.rows)
