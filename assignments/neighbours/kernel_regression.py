from functools import partial
from types import SimpleNamespace

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.neighbours import kernel_regression as ref
from ...solutions.neighbours.metrics import METRICS, nearest
from .._inputs import normal

MODELS = Models(weight=ref.WEIGHTS, kernel=ref.KERNELS, metric=METRICS)


def draw(rng: Generator) -> Params:
    query = rng.integers(7, 12)
    x = np.sort(query + (1 + rng.permutation(6)[:5]) * rng.choice([-1, 1], 5))
    require(x[0] < query < x[-1])
    return {"x": x, "y": 2 + rng.permutation(18)[:5], "query": query, "h": rng.integers(2, 5)}


def cases(rng: Generator) -> Arguments:
    def case(rows: int, columns: int, queries: int) -> tuple[Array, Array, Array, float]:
        h = rng.choice([0.6, 0.8, 1.5, 2.5])
        return normal(rng, rows, columns), normal(rng, rows), normal(rng, queries, columns), h

    for sizes in (3, 2, 2), (8, 2, 4), (5, 5, 5), (6, 2, 1), (20, 3, 6), (40, 4, 9), (4, 6, 3):
        yield case(*sizes)
    # Every weight of the last query underflows, and those of the others do not.
    for columns, far in (1, 2000), (3, -2000):
        X, y, Z, h = case(10, columns, 3)
        Z[-1] += far
        X[0] -= far  # so that the smallest exponent will not do as a shift
        yield edge(X, y, Z, h)
    # Far out along a constant feature, more than the nearest point still counts.
    X, y, Z, _ = case(8, 3, 3)
    X[:, 0], Z[-1, 0] = 1, 1200
    yield edge(X, y, Z, 1.5)


@problem(
    draw,
    models=MODELS,
    skills=["kernel-regression", "knn", "numerical-stability"],
    given=["x", "y"],
)
def kernel_regression(model: SimpleNamespace, x: Array, y: Array, query: int, h: int) -> Parts:
    """Weighted neighbours and kernel regression"""
    gaps = abs(x - query)
    weighted = Number(ref.weighted_neighbours(gaps, y, 3, model.weight), places=2, points=2)
    weighted.mistake("equal-weights", y[nearest(gaps, 3)].mean())
    weighted.mistake("distance-as-weight", ref.weighted_neighbours(gaps, y, 3, 1 / model.weight))

    exponent, mistake, misread = model.kernel
    smoother, data = partial(ref.smoother, model.metric), (x[:, None], y, np.array([[query]]), h)
    kernel = Number(smoother(exponent)(*data)[0], places=2, points=2)
    code = Function(smoother(exponent), inputs=cases, points=4)
    slips = {"not-normalised": smoother(exponent, ref.not_normalised), mistake: smoother(misread)}
    for name, slip in slips.items():
        kernel.mistake(name, slip(*data)[0])
        code.mistake(name, slip)
    code.mistake("underflow", smoother(exponent, ref.underflowing))

    limits = Number([y[gaps.argmin()], y.mean()], places=2, points=2, guessable=True)
    limits.mistake("limits-swapped", limits.key[::-1])
    return nontrivial({"weighted": weighted, "kernel": kernel, "limits": limits, "code": code})
