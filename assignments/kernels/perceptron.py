from functools import partial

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
    Proof,
    draw_until,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.kernels import perceptron as ref

MODELS = Models(ref.Model, order=ref.ORDERS, inputs=ref.INPUTS, threshold=[0, 1, 2])


def draw(rng: Generator, model: ref.Model) -> Params:
    X, separator = rng.integers(-3, 4, (5, model.features)), rng.choice([-3, -2, -1, 1, 2, 3], 3)
    y = np.sign(model.inputs(X) @ separator).astype(int)
    require(y.all() and abs(y.sum()) == 1 and len(np.unique(X, axis=0)) == 5, "the data are poor")
    rows = model.updated_rows(X, y, ref.UPDATES)
    require(len(rows) == ref.UPDATES and len(set(rows)) > 2, "too few points cause an update")
    return {"X": X, "y": y, "separator": separator}


def cases(rng: Generator, model: ref.Model) -> Arguments:
    def case(n: int, d: int, updates: int) -> tuple[Array, Array, int]:
        # Eighths are exact in floating point, so a tie is one however the sums are arranged.
        return rng.integers(-12, 13, (n, d)) / 8, rng.choice([-1, 1], n), updates

    def separable(n: int, d: int, unit: int = 8) -> tuple[Array, Array, int]:
        y = rng.choice([-1, 1], n)
        return y[:, None] * rng.integers(1, unit + 1, (n, d)) / unit, y, 50

    def goes_on(drawn: tuple[Array, Array, int]) -> bool:
        return len(model.updated_rows(*drawn[:2], drawn[2] + 1)) > drawn[2]

    for n, d in (4, 2), (6, 2), (8, 3), (10, 2), (12, 4), (20, 3), (30, 5):
        yield draw_until(goes_on, partial(case, n, d, updates=n + n // 3))
    # With the worst point first, the threshold shows only in when training stops.
    for n, d in (4, 2), (6, 2), (6, 3), (8, 3), (8, 4):
        yield draw_until(partial(model.tells_apart, [-1, 1]), partial(separable, n, d))
    # A margin equals the threshold. Margins are whole 64ths, so this change makes the test strict.
    yield edge(*draw_until(partial(model.tells_apart, [-0.01]), partial(separable, 4, 2, unit=2)))


@problem(draw, models=MODELS, skills=["perceptron", "proofs"], given=["X", "y"])
def perceptron(model: ref.Model, X: Array, y: Array, separator: Array) -> Parts:
    """The perceptron"""
    points = Number(1 + np.array(model.updated_rows(X, y, ref.UPDATES)), points=2)
    points.mistake("from-zero", points.key - 1)
    weights = Number(
        lambda found: model.history(X, y, found)[-1], follows=points, places=2, points=2
    )
    weights.mistake("labels-left-out", model.history(X, abs(y), points.key)[-1])

    proof = Proof(ref.proof(model.threshold, model.input_symbol), ref.FALSE_STEPS, points=2)
    for name in ref.FALSE_STEPS:
        proof.mistake(name, name)
    radius_squared, margin = model.extremes(X, y, separator)
    unscaled = (radius_squared + 2 * model.threshold) / margin**2
    bound = Number(unscaled * (separator @ separator), places=2, points=1, bound="<=")
    bound.mistake("unit-separator", unscaled)

    code = Function(model.train, inputs=partial(cases, model=model), points=4)
    code.mistake("one-update-more", model.one_update_more)
    by_hand = {"points": points, "weights": weights}
    return nontrivial(by_hand | {"proof": proof, "bound": bound, "code": code})
