import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Function,
    Generator,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.neighbours import kernel_regression as ref
from .._inputs import normal


def draw(rng: Generator) -> Params:
    query = rng.integers(7, 12)
    x = np.sort(query + (1 + rng.permutation(6)[:5]) * rng.choice([-1, 1], 5))
    require(x[0] < query < x[-1])
    return {"x": x, "y": 2 + rng.permutation(18)[:5], "query": query, "h": rng.integers(2, 5)}


def cases(rng: Generator) -> Arguments:
    for rows, columns, queries in ((3, 1, 2), (8, 2, 4), (5, 5, 5), (6, 2, 1)):
        h = rng.choice([0.6, 0.8, 1.5, 2.5])
        yield normal(rng, rows, columns), normal(rng, rows), normal(rng, queries, columns), h
    # Every weight of the last query underflows, and those of the others do not.
    for rows, columns, far in ((6, 1, 60), (10, 2, -500), (20, 3, 800)):
        Z = normal(rng, 3, columns)
        Z[-1] += far
        yield normal(rng, rows, columns), normal(rng, rows), Z, 0.8
    # Far out along a constant feature, more than the nearest point still counts.
    for rows, columns in ((5, 2), (30, 3)):
        X, Z = normal(rng, rows, columns), normal(rng, 3, columns)
        X[:, 0], Z[-1, 0] = 1, 90
        yield X, normal(rng, rows), Z, 1.5


@problem(draw, skills=["kernel-regression", "knn", "numerical-stability"], given=["x", "y"])
def kernel_regression(x: Array, y: Array, query: int, h: int) -> Parts:
    """Weighted neighbours and kernel regression"""
    gaps = abs(x - query)
    weighted = Number(ref.weighted_neighbours(gaps, y, 3), places=2, points=2)
    weighted.mistake("equal-weights", ref.weighted_neighbours(gaps, y, 3, power=0))
    weighted.mistake("distance-as-weight", ref.weighted_neighbours(gaps, y, 3, power=1))

    data = (x[:, None], y, np.array([[query]]))
    kernel = Number(ref.kernel_smooth(*data, h)[0], places=2, points=2)
    code = Function(ref.kernel_smooth, inputs=cases, points=4)
    for name, slip in {"not-normalised": ref.not_normalised, "no-two": ref.without_two}.items():
        kernel.mistake(name, slip(*data, h)[0])
        code.mistake(name, slip)
    code.mistake("underflow", ref.underflowing)

    limits = Number([y[gaps.argmin()], y.mean()], places=2, points=2, guessable=True)
    limits.mistake("limits-swapped", limits.key[::-1])
    return nontrivial({"weighted": weighted, "kernel": kernel, "limits": limits, "code": code})
