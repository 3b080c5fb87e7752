from functools import partial

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Formula,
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

from ...solutions.unsupervised import pca_and_svd as ref
from .._inputs import normal


def draw(rng: Generator) -> Params:
    free = rng.integers(-5, 6, (4, 2))
    X = np.vstack([free, -free.sum(axis=0)]) + rng.integers(2, 10, 2)
    # Stretching along a vector of whole numbers gives whole eigenvalues.
    along = rng.choice(np.arange(1, 6), 2, replace=False) * [1, rng.choice([-1, 1])]
    C = np.outer(along, along) + rng.integers(2, 12) * np.eye(2, dtype=int)
    return {"X": X, "C": C, "mean": rng.integers(2, 10, 2), "point": rng.integers(-5, 15, 2)}


def cases(rng: Generator) -> Arguments:
    def case(n: int, d: int, m: int) -> tuple[Array, Array]:
        rows = normal(rng, n + m, d) @ normal(rng, d, d) + normal(rng, n + m, d)
        rows = (rows * rng.uniform(0.5, 9, d) + rng.uniform(-9, 9, d)).round(2)
        return rows[:n], rows[n:]

    for n, d, m, k in (5, 3, 2, 2), (6, 3, 3, 1), (9, 4, 4, 2), (30, 5, 2, 3), (80, 8, 6, 4):
        yield *case(n, d, m), k
    yield edge(*case(8, 3, 1), 2)
    yield edge(*case(4, 7, 3), 2)


MODELS = Models(
    ref.Model,
    divisor=ref.DIVISORS,
    quantity=ref.QUANTITIES,
    kept=[2, 3],
    spread=ref.SPREADS,
    output=ref.OUTPUTS,
)


@problem(draw, models=MODELS, skills=["pca", "svd", "eigenvectors"], given=["X"])
def pca_and_svd(model: ref.Model, X: Array, C: Array, mean: Array, point: Array) -> Parts:
    """Principal components and the SVD"""
    covariance = Number(ref.covariance_of(X, model.ddof), points=2)
    covariance.mistake("not-centred", X.T @ X / (len(X) - model.ddof))
    covariance.mistake("other-divisor", ref.covariance_of(X, 1 - model.ddof))
    require(covariance.key.all() and np.ptp(X, axis=0).max() < 12)
    variances = Number(ref.variances_of(C).round(), points=2)
    variances.mistake("diagonal", np.sort(np.diag(C))[::-1])
    direction = Number(ref.direction_of(C), places=3, within=(-1, 1), points=2)
    direction.mistake("least-variance", ref.direction_of(C, 1))

    nearest = Number(partial(ref.projected, point, mean), follows=direction, places=2, points=2)
    nearest.mistake("mean-not-restored", nearest.key - mean)
    nearest.mistake("through-origin", ref.projected(point, np.zeros(2), direction.key))
    require(abs(nearest.key - [point, mean]).min() > 0.1, "the projection hardly moves")

    singular = Formula(model.formula, symbols=ref.SINGULAR, points=2)
    for name, wrong in model.wrong_formulas.items():
        singular.mistake(name, wrong)
    code = Function(model.code, inputs=cases, atol=1e-7, points=4)
    code.mistakes |= model.wrong_code
    by_hand = {"covariance": covariance, "variances": variances, "direction": direction}
    return nontrivial(by_hand | {"nearest": nearest, "singular": singular, "code": code})
