from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Choices,
    Function,
    Generator,
    Models,
    Params,
    Parts,
    draw_until,
    edge,
    problem,
)

from ...solutions.neighbours import knn_classifier as ref
from .._inputs import normal

MODELS = Models(metric=ref.METRICS)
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
    def case(k: int, rows: int, columns: int, classes: int, queries: int = 40) -> tuple[Any, ...]:
        labels = rng.choice(np.arange(-5, 20, 3), classes, replace=False)
        # Features differ in their spread and their centre, so that the metrics disagree.
        spread, centre = rng.permutation(columns) + 1, rng.integers(-4, 5, columns)
        X, Z = ((normal(rng, n, columns) * spread + centre).round(2) for n in (rows, queries))
        return k, X, labels[rng.permutation(rows) % classes], Z

    for k in 3, 5, 7, 4, 1, 9, 3, 5, 6, 3, 5:
        yield case(k, *rng.integers([25, 3, 2], [60, 7, 6]).tolist())
    X, Z = rng.integers(0, 5, (2, 40, 3)) * [1.0, 2.0, 3.0]  # on a grid, distances tie
    yield 4, X, rng.integers(-1, 2, 40), Z
    yield edge(*case(7, 7, 1, 2, queries=1))


def classify_by_vote(model: Any, k: int, X: Array, y: Array, Z: Array) -> Array:
    classifier = model(k)
    classifier.fit(X, y)
    return classifier.predict(Z)


@problem(draw, models=MODELS, skills=["knn", "numpy"])
def knn_classifier(
    model: SimpleNamespace, metric: str, lengths: Array, labels: Array, k: int
) -> Parts:
    """A nearest-neighbour classifier"""

    def winners(distances: Array, k: int) -> set[str]:
        return {ref.COLOURS[each] for each in ref.possible_winners(distances, labels, k)}

    options = {colour: colour.title() for colour in ref.COLOURS}
    ties = Choices(options, winners(lengths, k), points=2, shuffle=False)
    ties.mistakes_that_differ({"table-order": winners(np.arange(len(labels)), k)})

    code = Function(
        ref.classifier(model.metric),
        inputs=cases,
        examples=[EXAMPLE],
        use=classify_by_vote,
        accept=partial(ref.is_allowed, model.metric),
        points=6,
    )
    other = "Manhattan" if metric == "Euclidean" else "Euclidean"
    code.mistake(other.lower(), ref.classifier(ref.METRICS[other]))
    code.mistake("labels-averaged", ref.classifier(model.metric, ref.rounded_mean))
    code.mistake("nearest-only", ref.classifier(model.metric, ref.first))
    return {"ties": ties, "code": code}
