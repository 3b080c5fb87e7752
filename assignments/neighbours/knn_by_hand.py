from functools import partial

import numpy as np

from etude.problem import (
    Array,
    Generator,
    Matching,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.neighbours import knn_by_hand as ref
from ...solutions.neighbours.metrics import nearest


def draw(rng: Generator) -> Params:
    points = np.column_stack([rng.integers(0, 8, (8, 2)), 5 * rng.permutation(10)[:8]])
    labels, heights = rng.permutation(7) < rng.integers(3, 5), 8 + rng.permutation(22)[:7]
    return {"X": points[1:], "query": points[0], "labels": labels.astype(int), "heights": heights}


@problem(draw, skills=["knn", "irrelevant-features"], given=["X", "query", "heights"])
def knn_by_hand(X: Array, query: Array, labels: Array, heights: Array) -> Parts:
    """Nearest neighbours by hand"""
    two, three = ref.squares(X, query, 2), ref.squares(X, query, 3)
    require(two.min() > 0 and len(set(two)) == len(set(three)) == len(X), "distances tie")
    squares = Number(two, within=(0, np.inf), points=2)
    squares.mistake("manhattan", abs(X - query)[:, :2].sum(axis=1))

    def votes(distances: Array) -> list[str]:
        return [ref.vote(distances, labels, k) for k in ref.KS]

    require(len(set(votes(two))) > 1, "k makes no difference")
    rows, options = [f"$k = {k}$" for k in ref.KS], {name: name.title() for name in ref.CLASSES}
    species = Matching(rows, options, votes, follows=squares, points=2, shuffle=False)

    height = Number(partial(ref.average, heights=heights), follows=squares, places=2, points=2)
    height.mistake("all-points", heights.mean())
    height.mistake("median", np.median(heights[nearest(two, 3)]))

    def with_tags(distances: Array) -> float:
        return ref.average(distances + three - two, heights)

    noisy = Number(with_tags, follows=squares, places=2, points=2)
    noisy.mistake("feature-ignored", height.key)
    return nontrivial({"squares": squares, "species": species, "height": height, "noisy": noisy})
