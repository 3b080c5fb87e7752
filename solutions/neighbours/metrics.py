"""Distances, with a row for each query in Z and a column for each point in X."""

import numpy as np

from etude.problem import Array


def squared_euclidean(Z: Array, X: Array) -> Array:
    return ((Z[:, None] - X) ** 2).sum(axis=2)


def manhattan(Z: Array, X: Array) -> Array:
    return abs(Z[:, None] - X).sum(axis=2)


def nearest(distances: Array, k: int) -> Array:
    """Return the positions of the k smallest distances in each row, nearest first."""
    return np.argsort(distances, kind="stable")[..., :k]
