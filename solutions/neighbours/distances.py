import numpy as np

from etude.problem import Array

NAMES = "ABC"


def lengths(gaps: Array, weights: Array) -> Array:
    """Return the square root of g' W g for each gap g along the last axis."""
    return np.sqrt((gaps @ weights * gaps).sum(axis=-1))


def after_rescaling(gaps: Array, cov: Array, factor: int) -> Array:
    """Return three rows of distances: Euclidean before, Euclidean after, Mahalanobis after."""
    scale, plain = np.diag([factor, 1]), np.eye(2)
    stretched, precision = gaps @ scale, np.linalg.inv(scale @ cov @ scale)
    return np.array(
        [lengths(gaps, plain), lengths(stretched, plain), lengths(stretched, precision)]
    )


def nearest_names(distances: Array) -> set[str]:
    return {NAMES[each] for each in np.flatnonzero(distances == distances.min())}


def mahalanobis_to(X: Array, query: Array, cov: Array) -> Array:
    """Return the Mahalanobis distance from each row of X to the query, with shape (n,)."""
    return lengths(X - query, np.linalg.inv(cov))


def not_inverted(X: Array, query: Array, cov: Array) -> Array:
    return lengths(X - query, cov)


def diagonal_only(X: Array, query: Array, cov: Array) -> Array:
    return lengths(X - query, np.diag(1 / np.diag(cov)))


def no_root(X: Array, query: Array, cov: Array) -> Array:
    return mahalanobis_to(X, query, cov) ** 2
