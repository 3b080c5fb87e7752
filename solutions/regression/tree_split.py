from collections.abc import Callable

import numpy as np

from etude.derive import NoAnswer
from etude.problem import Array

Cost = Callable[[Array], float]


def squared_error(leaf: Array) -> float:
    return ((leaf - leaf.mean()) ** 2).sum()


def mean_squared_error(leaf: Array) -> float:
    return leaf.var()


def midpoints(x: Array) -> Array:
    values = np.unique(x)
    return (values[:-1] + values[1:]) / 2


def leaves(x: Array, y: Array, threshold: float) -> tuple[Array, Array]:
    left = x <= threshold
    if left.all() or not left.any():
        raise NoAnswer("one side is empty")
    return y[left], y[~left]


def split_cost(x: Array, y: Array, threshold: float, cost: Cost) -> float:
    return cost(y[x <= threshold]) + cost(y[x > threshold])


def cheapest(X: Array, y: Array, cost: Cost) -> tuple[int, float]:
    splits = [(feature, each) for feature, x in enumerate(X.T) for each in midpoints(x)]
    return min(splits, key=lambda split: split_cost(X[:, split[0]], y, split[1], cost))


def best_stump_split(X: Array, y: Array) -> tuple[int, float]:
    """Return the best split as (column, threshold). Columns are numbered from 0."""
    return cheapest(X, y, squared_error)


def variances_added(X: Array, y: Array) -> tuple[int, float]:
    return cheapest(X, y, mean_squared_error)


def first_column_only(X: Array, y: Array) -> tuple[int, float]:
    return best_stump_split(X[:, :1], y)


def is_best(left: Array, X: Array, y: Array) -> bool:
    """Say whether sending these rows left leaves the least squared error."""
    if left.all() or not left.any():
        return False
    column, threshold = best_stump_split(X, y)
    least = split_cost(X[:, column], y, threshold, squared_error)
    return squared_error(y[left]) + squared_error(y[~left]) <= least + 1e-9
