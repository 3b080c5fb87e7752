import numpy as np

from etude.formula import typeset
from etude.problem import (
    Arguments,
    Array,
    Formula,
    Function,
    Generator,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.networks import backpropagation as ref
from .._inputs import normal

SMALL = [-2, -1, 1, 2]
MODELS = Models(
    ref.Model, join=ref.JOINS, place=ref.PLACES, activation=ref.ACTIVATIONS, loss=ref.LOSSES
)


def draw(rng: Generator, model: ref.Model, loss: str) -> Params:
    A, v, x = rng.permutation(SMALL).reshape(2, 2), rng.choice(SMALL, 2), rng.permutation(SMALL)[:2]
    W, z = rng.choice(SMALL, (2, 2)) / 2, rng.permutation(SMALL)[:2] / 2
    c = rng.choice(SMALL) - round(model.score(z, A, v, 0))  # which keeps the score small
    y = rng.choice(ref.targets(loss))
    return {"x": x, "y": y, "W": W, "b": z - W @ x, "A": A, "v": v, "c": c}


def cases(rng: Generator, loss: str) -> Arguments:
    for k, d in (2, 2), (2, 3), (3, 2), (3, 3), (5, 4):
        x, W, b, A, v = (normal(rng, *shape) / 2 for shape in ([d], [k, d], [k], [k, k], [k]))
        yield x, rng.choice(ref.targets(loss)), W, b, A, v, rng.choice([-0.5, 0.25, 0.5])


@problem(draw, models=MODELS, skills=["backpropagation", "gradients"])
def backpropagation(
    model: ref.Model, loss: str, x: Array, y: int, W: Array, b: Array, A: Array, v: Array, c: float
) -> Parts:
    """Backpropagation through a graph"""
    graph, z = model.general, W @ x + b
    by_s = Formula(model.by_s).mistake("negated", -model.by_s)
    by_z = Formula(lambda by_s: by_s * graph.by_z, follows=by_s, points=3)
    for name, wrong in graph.wrong_by_z.items():
        by_z.mistake(name, by_s.key * wrong)
    by_A = Formula(lambda by_s: by_s * graph.by_A, follows=by_s, points=2)
    by_A.mistake("transposed", by_s.key * graph.by_A.T)

    score = Number(model.score(z, A, v, c), places=3)
    at_z = Number(
        lambda s: model.loss_by_s(s, y) * model.s_by_z(z, A, v), follows=score, places=2, points=2
    )
    upstream = model.loss_by_s(score.key, y)
    require(min(abs(at_z.key)) > 0.1 and max(abs(at_z.key)) < 20)
    for name, wrong in model.wrong_s_by_z.items():
        at_z.mistake(name, upstream * wrong(z, A, v))
    at_W = Number(lambda at_z: np.outer(at_z, x), follows=at_z, places=2)
    at_W.mistake("transposed", at_W.key.T)

    code = Function(model.code, inputs=lambda rng: cases(rng, loss), points=4)
    code.mistakes |= model.wrong_code
    why = Manual(ref.WHY.format(typeset(graph.direct)), rubric=ref.RUBRIC)
    formulas = {"by_s": by_s, "by_z": by_z, "by_A": by_A}
    return {**formulas, "score": score, "at_z": at_z, "at_W": at_W, "code": code, "why": why}
