from dataclasses import dataclass

import numpy as np
from sympy import Inverse

from etude.derive import Expr, count, identity, matrix, positive, vector
from etude.problem import Array

from .._symbols import Symbols
from .spreads import Spread

y, mu = vector("y mu", "d")
A, R = matrix("A", "d", "d"), matrix("R", "d", "d", "positive-definite")
c, sigma, beta = positive("c sigma beta")
m = count("m")
eye = identity("d")


@dataclass(frozen=True)
class Sensor:
    """y is `gain` times Az, plus noise whose covariance is `noise` times that of one error."""

    symbol: Expr
    gain: Expr
    noise: Expr


SENSORS = {
    "amplified signal": Sensor(c, c, 1),
    "amplified noise": Sensor(c, 1, c**2),
    "sum": Sensor(m, m, m),
    "average": Sensor(m, 1, 1 / m),
}
# The symbol that describes an error, and the error's covariance.
ERRORS = {
    "covariance": (R, R),
    "deviation": (sigma, sigma**2 * eye),
    "precision": (beta, eye / beta),
}


class Model:
    def __init__(self, prior: Spread, sensor: Sensor, error: tuple[Expr, Expr]) -> None:
        given, factor = prior.symbol(), sensor.gain * A
        self.symbols = Symbols(mu, given, A, sensor.symbol, error[0], y)
        self.prior, self.noise = prior.covariance(given), sensor.noise * error[1]
        self.expected = factor * mu
        # The covariance of z with y, and its transpose.
        self.cross, self.cross_transposed = self.prior * factor.T, factor * self.prior
        self.signal = factor * self.cross
        self.marginal = self.signal + self.noise
        self.misread = factor * prior.misread(given) * factor.T + self.noise
        self.noiseless = Inverse(factor).doit() * y

    def gain(self, marginal: Expr) -> Expr:
        """Return the matrix that turns y's deviation from its mean into a correction to mu."""
        return self.cross * Inverse(marginal)

    def mean(self, marginal: Expr) -> Expr:
        return mu + self.gain(marginal) * (y - self.expected)

    def covariance(self, marginal: Expr) -> Expr:
        return self.prior - self.gain(marginal) * self.cross_transposed


def first_given_second(mean: Array, covariance: Array, second: float) -> Array:
    """Return the mean and variance of a Gaussian's first entry, given its second."""
    with np.errstate(all="ignore"):  # a student's own covariance may have a zero there
        slope = covariance[0, 1] / covariance[1, 1]
        shift, explained = slope * (second - mean[1]), slope * covariance[1, 0]
    return np.array([mean[0] + shift, covariance[0, 0] - explained])
