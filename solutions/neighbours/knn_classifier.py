from typing import Self

import numpy as np

from etude.problem import Array

from .metrics import manhattan, nearest, squared_euclidean

COLOURS = ("red", "green", "blue", "gold")


class NeighbourVote:
    """A k-nearest-neighbour classifier with Euclidean distance."""

    def __init__(self, k: int) -> None:
        self.k = k

    def fit(self, X: Array, y: Array) -> Self:
        """Learn from X, of shape (n, d), and the integer labels y, of shape (n,)."""
        self.X, self.y = X, y
        return self

    def predict(self, Z: Array) -> Array:
        """Return a label for each row of Z, with shape (m,)."""
        neighbours = self.y[nearest(self._distances(Z), self.k)]
        return np.array([self._elect(labels) for labels in neighbours])

    def _distances(self, Z: Array) -> Array:
        return squared_euclidean(Z, self.X)

    def _elect(self, labels: Array) -> int:
        values, counts = np.unique(labels, return_counts=True)
        return values[counts.argmax()]


class ManhattanVote(NeighbourVote):
    def _distances(self, Z: Array) -> Array:
        return manhattan(Z, self.X)


class AveragedLabels(NeighbourVote):
    def _elect(self, labels: Array) -> int:
        return round(labels.mean())


class NearestOnly(NeighbourVote):
    def _elect(self, labels: Array) -> int:
        return labels[0]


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


def is_allowed(returned: Array, k: int, X: Array, y: Array, Z: Array) -> bool:
    rows = zip(returned, squared_euclidean(Z, X), strict=True)
    return all(label in possible_winners(distances, y, k) for label, distances in rows)
