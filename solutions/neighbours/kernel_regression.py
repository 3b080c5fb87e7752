import numpy as np

from etude.problem import Array

from .metrics import nearest, squared_euclidean


def weighted_neighbours(gaps: Array, y: Array, k: int, power: int = -1) -> float:
    """Average the k nearest targets, each weighted by a power of its distance."""
    chosen = nearest(gaps, k)
    return float(np.average(y[chosen], weights=gaps[chosen] ** float(power)))


def exponents(X: Array, Z: Array, h: float) -> Array:
    return -squared_euclidean(Z, X) / (2 * h**2)


def kernel_smooth(X: Array, y: Array, Z: Array, h: float) -> Array:
    """Return the Gaussian kernel regression at each row of Z, with shape (m,)."""
    powers = exponents(X, Z, h)
    weights = np.exp(powers - powers.max(axis=1, keepdims=True))
    return weights @ y / weights.sum(axis=1)


def underflowing(X: Array, y: Array, Z: Array, h: float) -> Array:
    weights = np.exp(exponents(X, Z, h))
    return weights @ y / weights.sum(axis=1)


def not_normalised(X: Array, y: Array, Z: Array, h: float) -> Array:
    return np.exp(exponents(X, Z, h)) @ y


def without_two(X: Array, y: Array, Z: Array, h: float) -> Array:
    return kernel_smooth(X, y, Z, h / np.sqrt(2))
