import math

import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array


def normaliser(alpha: Array) -> float:
    return math.prod(map(math.gamma, alpha)) / math.gamma(alpha.sum())


def kernel(point: Array, alpha: Array) -> float:
    return float(np.prod(point ** (alpha - 1)))


def mean(alpha: Array) -> Array:
    if alpha.min() < 0 or not alpha.any():
        raise NoAnswer("these weights cannot be normalised")
    return alpha / alpha.sum()


def mode(alpha: Array) -> Array:
    # The kernel is a categorical likelihood, with alpha - 1 for its counts.
    return mean(alpha - 1)


def dirichlet_map_estimate(labels: Array, alpha: Array) -> Array:
    """Return the MAP probabilities of the K categories, of shape (K,), under Dirichlet(alpha)."""
    weights = np.bincount(labels, minlength=len(alpha)) + alpha - 1
    return weights / weights.sum()


def posterior_mean(labels: Array, alpha: Array) -> Array:
    return dirichlet_map_estimate(labels, alpha + 1)


def one_subtracted_once(labels: Array, alpha: Array) -> Array:
    weights = np.bincount(labels, minlength=len(alpha)) + alpha
    return (weights - 1) / (weights.sum() - 1)
