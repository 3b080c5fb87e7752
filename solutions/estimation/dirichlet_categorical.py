import math
from collections.abc import Callable
from functools import cache

import numpy as np
from sympy import log

from etude.derive import NoAnswer, numpy_function, positive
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


def count_from_zero(labels: Array, categories: int) -> Array:
    return np.bincount(labels, minlength=categories)


def count_from_one(labels: Array, categories: int) -> Array:
    return np.bincount(labels - 1, minlength=categories)


def count_one_hot(labels: Array, categories: int) -> Array:
    return labels.sum(axis=0)


def map_estimate(counts: Array, alpha: Array) -> Array:
    weights = counts + alpha - 1
    return weights / weights.sum()


def posterior_mean(counts: Array, alpha: Array) -> Array:
    return map_estimate(counts, alpha + 1)


def one_subtracted_once(counts: Array, alpha: Array) -> Array:
    return (counts + alpha - 1) / (counts.sum() + alpha.sum() - 1)


COUNTERS = {"from 0": count_from_zero, "from 1": count_from_one, "one-hot": count_one_hot}
p = positive("p")
RESULTS = {"probabilities": p, "natural logarithms": log(p), "odds": p / (1 - p)}


@cache
def code(estimate: Callable[..., Array], labels_as: str, result: str) -> Callable[..., Array]:
    count, convert = COUNTERS[labels_as], numpy_function("convert", RESULTS[result], [p])

    def dirichlet_map_estimate(labels: Array, alpha: Array) -> Array:
        """Return an array with an entry for each category, in the form that the question asks."""
        counts = count(labels, len(alpha))
        return convert(estimate(counts, alpha))

    return dirichlet_map_estimate
