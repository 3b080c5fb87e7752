from collections.abc import Callable
from dataclasses import dataclass

from sympy import Determinant, log, pi

from etude.derive import Expr, count, dot, identity, positive, vector

from .._symbols import Symbols
from .spreads import Spread, log_gaussian, squared_distance

x, mu = vector("x mu", "d")
c, sigma = positive("c sigma")
m = count("m")


@dataclass(frozen=True)
class Operation:
    """How x is made from u. `covariance` and the wrong `careless` take the covariance of u."""

    symbol: Expr
    mean: Expr
    covariance: Callable[[Expr], Expr]
    careless: Callable[[Expr], Expr]


OPERATIONS = {
    "scale": Operation(c, c * mu, lambda C: c**2 * C, lambda C: c * C),
    "blend": Operation(c, (1 + c) * mu, lambda C: (1 + c**2) * C, lambda C: (1 + c) ** 2 * C),
    "contrast": Operation(c, (1 - c) * mu, lambda C: (1 + c**2) * C, lambda C: (1 - c) ** 2 * C),
    "sum": Operation(m, m * mu, lambda C: m * C, lambda C: m**2 * C),
    "average": Operation(m, mu, lambda C: C / m, lambda C: C / m**2),
    "noise": Operation(
        sigma, mu, lambda C: C + sigma**2 * identity("d"), lambda C: C + sigma * identity("d")
    ),
}


class Model:
    def __init__(self, spread: Spread, operation: Operation) -> None:
        given = spread.symbol()
        self.symbols = Symbols(x, mu, given, operation.symbol)
        self.source = spread.covariance(given)
        self.mean, self.covariance = operation.mean, operation.covariance(self.source)
        self.misread = operation.covariance(spread.misread(given))
        self.careless = operation.careless(self.source)

        right, gap = self.log_density(self.covariance), x - self.mean
        self.distance = squared_distance(gap, self.covariance)
        self.not_halved = right - log(Determinant(self.covariance)) / 2
        self.one_constant = right + (x.rows - 1) * log(2 * pi) / 2
        self.not_inverted = right + self.distance / 2 - dot(gap, self.covariance, gap) / 2

    def log_density(self, covariance: Expr) -> Expr:
        return log_gaussian(x, self.mean, covariance)
