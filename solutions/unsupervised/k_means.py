from collections.abc import Callable
from typing import Any

import numpy as np
from sympy import Expr, log, sqrt

from etude.derive import NoAnswer, gradient, minimiser, numpy_function, positive, sample, total
from etude.problem import Array

x, s = sample("x", "positive"), sample("s", "positive")
value, c = positive("x c")
DISSIMILARITIES = {
    "Neyman": lambda x: (x - c) ** 2 / x,
    "Pearson": lambda x: (x - c) ** 2 / c,
    "relative": lambda x: (1 - c / x) ** 2,
    "logarithmic": lambda x: (log(x) - log(c)) ** 2,
    "Hellinger": lambda x: (sqrt(x) - sqrt(c)) ** 2,
    "Poisson": lambda x: x * log(x / c) - x + c,
    "ratio": lambda x: x / c + c / x - 2,
}
WEIGHTS = {"sample size": s, "variance": 1 / s, "standard error": 1 / s**2}
# For each question, the two sentences of the model answer. Each is a line of the rubric.
REASONS = {
    "stopping": (
        "Neither step can raise $J$, and any change of clusters lowers it, so no clustering comes "
        "up twice.",
        "There are only finitely many ways to split the points, so the changes must end.",
    ),
    "restarts": (
        "Each step changes only the clusters or only the centres, so a run can stop at a local "
        "minimum of $J$, and which one depends on the start.",
        "So run it from several random starts, and keep the result with the lowest $J$.",
    ),
    "choosing k": (
        "The lowest possible $J$ never rises with $k$, since a further centre can be left unused.",
        "It is 0 when every point is its own cluster, so this rule would group nothing.",
    ),
    "units": (
        "That coordinate's squared differences grow a millionfold, so it alone decides which "
        "centre is nearest, and the clusters can change.",
        "To make the units irrelevant, standardise each coordinate first.",
    ),
}


def squared(x: Array, c: Array) -> Array:
    return (x - c) ** 2


def nearest(X: Array, centres: Array, distance: Callable[..., Any] = squared) -> Array:
    return distance(X[:, None], centres).sum(axis=2).argmin(axis=1)


def is_clear(X: Array, centres: Array, distance: Callable[..., Any] = squared) -> bool:
    """Say whether each of two centres gets a point, and no point is nearly tied between them."""
    first, second = distance(X[:, None], centres).sum(axis=2).T
    is_close = np.maximum(first, second) <= 1.05 * np.minimum(first, second)
    return 0 < (first < second).sum() < len(X) and not is_close.any()


def moved(X: Array, centres: Array) -> Array:
    """Return the centres after an iteration of ordinary k-means."""
    labels = nearest(X, centres)
    if len(set(labels)) < len(centres):
        raise NoAnswer("a cluster is empty")
    return np.array([X[labels == k].mean(axis=0) for k in range(len(centres))])


def settled(X: Array, centres: Array) -> Array:
    """Return the centres at which ordinary k-means stops."""
    while not np.array_equal(later := moved(X, centres), centres):
        centres = later
    return centres


def settles_in_two(run: list[Array]) -> bool:
    """Say whether points and starting centres take two iterations, with no near tie on the way."""
    (points, centres), labels = run, []
    for _ in range(3):
        if not is_clear(points, centres):
            return False
        labels.append(nearest(points, centres).tolist())
        centres = moved(points, centres)
    return labels[0] != labels[1] == labels[2] and 2 <= sum(labels[0]) <= 4


def squares(X: Array, centres: Array) -> Array:
    """Return each point's squared distance from the centre that is nearest."""
    return squared(X, centres[nearest(X, centres)]).sum(axis=1)


def final_squares(X: Array, centres: Array) -> Array:
    return squares(X, settled(X, centres))


def iterating(distance: Callable[..., Any], centre: Callable[..., Any]) -> Callable[..., Array]:
    def weighted_k_means(X: Array, s: Array, start: Array, iterations: int) -> Array:
        """Return the centres after that many iterations.

        Shapes: X (n, d), s (n,), start (k, d), the result (k, d).
        """
        centres = start.astype(float)
        for _ in range(iterations):
            labels = distance(X[:, None], centres).sum(axis=2).argmin(axis=1)
            for k in np.unique(labels):
                centres[k] = [centre(column, s[labels == k]) for column in X[labels == k].T]
        return centres

    return weighted_k_means


class Model:
    def __init__(self, dissimilarity: Callable[[Expr], Expr], weighting: Expr) -> None:
        self.dissimilarity, self.weight = dissimilarity(value), weighting
        self.cost = total(weighting * dissimilarity(x))
        self.slope = gradient(self.cost, c)
        self.centre = minimiser(self.cost, c)
        self.unweighted = minimiser(total(dissimilarity(x)), c)
        self.mean = minimiser(total(weighting * (x - c) ** 2), c)
        self.distance = numpy_function("distance", self.dissimilarity, [value, c])
        centre, unweighted = (
            numpy_function("centre", each, [x, s]) for each in (self.centre, self.unweighted)
        )
        self.code = iterating(self.distance, centre)
        self.wrong_code = {
            "unweighted": iterating(self.distance, unweighted),
            "euclidean": iterating(squared, centre),
        }

    def labels(self, values: Array, start: Array) -> Array:
        return nearest(values[:, None], start[:, None], self.distance)


def plot(figure: Any, points: Array, start: Array) -> None:
    axes = figure.subplots()
    axes.scatter(*points.T, color="#0b62a4", label="point", zorder=2)
    axes.scatter(*start.T, color="#c8500a", marker="x", s=70, label="starting centre", zorder=2)
    for number, centre in enumerate(start, 1):
        axes.annotate(f"$c_{number}$", centre, (6, 4), textcoords="offset points")
    axes.set(xlabel="first coordinate", ylabel="second coordinate", aspect="equal")
    axes.set(xticks=range(0, 13, 2), yticks=range(0, 13, 2), xlim=(-1, 13), ylim=(-1, 13))
    axes.grid(alpha=0.3)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
