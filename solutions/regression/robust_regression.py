from functools import cache

import numpy as np

from etude.derive import Expr, laplace, likelihood, log_of, real, sample
from etude.problem import Array

w = real("w")
error = abs(real("epsilon"))
x, y = sample("x", "positive"), sample("y", "real")


@cache
def log_likelihood(scale: Expr, factor: int = 1) -> Expr:
    return log_of(likelihood(factor * laplace(y, w * x, scale)))


def absolute_loss(slope: float, x: Array, y: Array) -> float:
    return abs(y - slope * x).sum()


def corners(x: Array, y: Array) -> tuple[Array, Array]:
    """Return the slopes at which the absolute loss bends, and the loss at each."""
    slopes = np.unique(y / x)
    return slopes, np.array([absolute_loss(slope, x, y) for slope in slopes])


def laplace_slope(x: Array, y: Array) -> float:
    slopes, losses = corners(x, y)
    return slopes[losses.argmin()]


def gaussian_slope(x: Array, y: Array) -> float:
    return x @ y / (x @ x)


def changed(y: Array, position: int, value: int) -> Array:
    return np.where(np.arange(len(y)) == position, value, y)
