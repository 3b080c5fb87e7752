from collections.abc import Callable
from functools import cache
from typing import Self

import numpy as np

from etude.problem import Array

from . import metrics
from .metrics import Metric, nearest

COLOURS = ("red", "green", "blue", "gold")


def sum_of_roots(Z: Array, X: Array) -> Array:
    return np.sqrt(abs(Z[:, None] - X)).sum(axis=2)


def sum_of_logarithms(Z: Array, X: Array) -> Array:
    return np.log(1 + abs(Z[:, None] - X)).sum(axis=2)


METRICS = metrics.METRICS | {"square-root": sum_of_roots, "Lorentzian": sum_of_logarithms}


def majority(labels: Array) -> int:
    values, counts = np.unique(labels, return_counts=True)
    return values[counts.argmax()]


def rounded_mean(labels: Array) -> int:
    return round(labels.mean())


def first(labels: Array) -> int:
    return labels[0]


@cache
def classifier(metric: Metric, elect: Callable[[Array], int] = majority) -> type:
    class NeighbourVote:
        """A k-nearest-neighbour classifier."""

        def __init__(self, k: int) -> None:
            self.k = k

        def fit(self, X: Array, y: Array) -> Self:
            """Learn from X, of shape (n, d), and the integer labels y, of shape (n,)."""
            self.X, self.y = X, y
            return self

        def predict(self, Z: Array) -> Array:
            """Return a label for each row of Z, with shape (m,)."""
            distances = metric(Z, self.X)
            return np.array([elect(labels) for labels in self.y[nearest(distances, self.k)]])

    return NeighbourVote


def possible_winners(distances: Array, labels: Array, k: int) -> set[int]:
    """Return each label that wins under some way of breaking the ties."""
    edge = np.sort(distances)[k - 1]
    on_edge = np.isclose(distances, edge, rtol=0, atol=1e-9)
    values = np.unique(labels)
    belongs = labels == values[:, None]
    sure, tied = belongs[:, (distances < edge) & ~on_edge].sum(1), belongs[:, on_edge].sum(1)
    # A label does best by taking all the open places it can. The rest must fit in beneath it.
    best = sure + np.minimum(tied, k - sure.sum())
    return {
        int(value)
        for value, votes in zip(values, best, strict=True)
        if votes >= sure.max() and np.minimum(sure + tied, votes).sum() >= k
    }


def is_allowed(metric: Metric, returned: Array, k: int, X: Array, y: Array, Z: Array) -> bool:
    rows = zip(returned, metric(Z, X), strict=True)
    return all(label in possible_winners(distances, y, k) for label, distances in rows)
