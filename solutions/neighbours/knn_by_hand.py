from etude.problem import Array

from .metrics import nearest, squared_euclidean

KS = (1, 3, 5)
CLASSES = ("ash", "oak")


def squares(X: Array, query: Array, features: int) -> Array:
    """Return the squared distances to the query, on the first few features."""
    return squared_euclidean(query[None, :features], X[:, :features])[0]


def vote(distances: Array, labels: Array, k: int) -> str:
    return CLASSES[int(labels[nearest(distances, k)].mean() > 0.5)]


def average(distances: Array, heights: Array) -> float:
    return heights[nearest(distances, 3)].mean()
