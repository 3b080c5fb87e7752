from collections.abc import Iterator

import numpy as np

from etude.problem import (
    Array,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.optimisation import stochastic_gradient as ref
from .._inputs import normal


def draw(rng: Generator) -> Params:
    X, y = rng.choice([-2, -1, 1, 2, 3], (4, 2)), rng.integers(-3, 6, 4)
    start = rng.choice([-1, 1, 2], 2)
    require((X @ start != y).all() and len(np.unique(X, axis=0)) == 4)
    return {
        "X": X,
        "y": y,
        "start": start,
        "rate": 0.1,
        "picks": rng.permutation(4)[:2],
        "run": [100 * rng.integers(5, 30), rng.choice([32, 64, 128]), rng.integers(3, 10)],
    }


def cases(rng: Generator) -> Iterator[tuple[Array, Array, Array, float, int, Array]]:
    # Examples, features, batch size and epochs. Most end on a short batch.
    plans = [(5, 2, 2, 1), (5, 2, 3, 2), (7, 2, 3, 2), (12, 3, 4, 3), (30, 4, 8, 2), (23, 5, 5, 4)]
    for n, d, size, epochs in [*plans, (9, 1, 4, 2), (6, 3, 1, 2), (8, 2, 8, 3), (5, 3, 16, 2)]:
        X, y, start = normal(rng, n, d), normal(rng, n), normal(rng, d)
        orders = np.array([rng.permutation(n) for _ in range(epochs)])
        yield X, y, start, rng.integers(4, 12) / 100, size, orders


@problem(
    draw,
    models=Models(ref.Model, factor=[1, 2, 3, 4]),
    skills=["gradient-descent", "sgd"],
    given=["X", "y"],
)
def stochastic_gradient(
    model: ref.Model, X: Array, y: Array, start: Array, rate: float, picks: Array, run: list[int]
) -> Parts:
    """Stochastic gradient descent"""
    slopes = model.gradients(X, y, start)
    first = Number(model.step(X, y, start, rate, picks[0]), points=2)
    for name, wrong in model.wrong_scales.items():
        first.mistake(name, model.step(X, y, start, wrong * rate, picks[0]))
    first.mistake("full-batch", start - rate * slopes.mean(0))

    def scale(w: Array) -> float:
        return model.scale_of(w - start, first.key - start)

    second = Number(lambda w: model.step(X, y, w, rate, picks[1]), follows=first, points=2)
    second.also_follows(first, lambda w: model.step(X, y, w, scale(w) * rate, picks[1]))
    second.mistake("old-weights", first.key - rate * slopes[picks[1]])

    expected = Number(slopes.mean(0), points=2).mistake("summed", slopes.sum(0))
    expected.also_follows(first, lambda w: scale(w) * expected.key)

    n, size, epochs = run
    updates = Number(epochs * len(ref.batches(np.arange(n), size)))
    updates.mistake("short-batch-dropped", epochs * (n // size))
    updates.mistake("one-epoch", updates.key / epochs)

    code = Function(model.code, inputs=cases, points=4)
    code.mistakes |= model.bugs
    return nontrivial(
        {"first": first, "second": second, "expected": expected, "updates": updates, "code": code}
    )
