from typing import Any

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Choices,
    Function,
    Generator,
    Params,
    Parts,
    draw_until,
    problem,
)

from ...solutions.neighbours import knn_classifier as ref
from .._inputs import normal

EXAMPLE = (
    3,
    np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0], [4.0, 4.0], [5.0, 3.0]]),
    np.array([7, 2, 2, 7, 7]),
    np.array([[0.0, 0.5], [4.0, 3.0]]),
)


def draw(rng: Generator) -> Params:
    wanted = rng.integers(1, 4)

    def table() -> Params:
        return {
            "lengths": np.sort(rng.integers(1, 7, 9)),
            "labels": rng.permutation([0, 1, 2, 3, *rng.integers(0, 4, 5)]),
            "k": rng.integers(3, 7),
        }

    def is_telling(drawn: Params) -> bool:
        """Different labels tie for the last place, and the wanted number of labels can win."""
        lengths, labels, k = drawn["lengths"], drawn["labels"], drawn["k"]
        contested = lengths[k - 1] == lengths[k] and labels[k - 1] != labels[k]
        return contested and len(ref.possible_winners(lengths, labels, k)) == wanted

    return draw_until(is_telling, table)


def cases(rng: Generator) -> Arguments:
    # Each has k, then the numbers of training points, features and classes.
    sizes = [(3, 20, 2, 2), (5, 40, 3, 3), (7, 60, 5, 4), (4, 30, 4, 3), (1, 30, 6, 5)]
    for k, rows, columns, classes in [*sizes, (9, 50, 8, 3), (3, 15, 1, 3), (7, 7, 2, 2)]:
        labels = rng.choice(np.arange(-5, 20, 3), classes, replace=False)
        y = labels[rng.permutation(rows) % classes]
        yield k, normal(rng, rows, columns), y, normal(rng, 40, columns)
    for k, queries in ((4, 40), (5, 1)):  # On a grid, distances tie.
        X, Z = (rng.integers(0, 5, (rows, 3)).astype(float) for rows in (40, queries))
        yield k, X, rng.integers(-1, 2, 40), Z


def classify_by_vote(model: Any, k: int, X: Array, y: Array, Z: Array) -> Array:
    classifier = model(k)
    classifier.fit(X, y)
    return classifier.predict(Z)


@problem(draw, skills=["knn", "numpy"])
def knn_classifier(lengths: Array, labels: Array, k: int) -> Parts:
    """A nearest-neighbour classifier"""

    def winners(distances: Array, k: int) -> set[str]:
        return {ref.COLOURS[each] for each in ref.possible_winners(distances, labels, k)}

    options = {colour: colour.title() for colour in ref.COLOURS}
    ties = Choices(options, winners(lengths, k), points=2, shuffle=False)
    ties.mistakes_that_differ({"table-order": winners(np.arange(len(labels)), k)})

    code = Function(
        ref.NeighbourVote,
        inputs=cases,
        examples=[EXAMPLE],
        use=classify_by_vote,
        accept=ref.is_allowed,
        points=6,
    )
    code.mistake("manhattan", ref.ManhattanVote).mistake("labels-averaged", ref.AveragedLabels)
    return {"ties": ties, "code": code.mistake("nearest-only", ref.NearestOnly)}
