from functools import partial

import numpy as np

from etude.problem import (
    Arguments,
    Formula,
    Generator,
    Implementation,
    Models,
    Number,
    Params,
    Parts,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.glm import softmax_regression as ref
from ...solutions.glm.objectives import REDUCTIONS
from .._inputs import normal
from ._numbers import strength

LAYOUTS = ["rows", "columns"]
PRIORS = {2: [0.3, 0.7], 3: [0.2, 0.3, 0.5], 4: [0.1, 0.2, 0.3, 0.4]}
MODELS = Models(
    ref.Model, scale=ref.SCALES, smoothing=ref.SMOOTHINGS, layout=LAYOUTS, reduction=REDUCTIONS
)


def constants(rng: Generator) -> Params:
    scales = dict.fromkeys(["tau", "beta"], rng.choice([0.5, 0.8, 1.25, 2.0]))
    return scales | {"c": rng.choice([2.0, 4.0, 5.0]), "epsilon": rng.choice([0.1, 0.15, 0.2, 0.3])}


def draw(rng: Generator) -> Params:
    example = {"z": rng.permutation(np.arange(-1, 4))[:3], "t": np.array([1, 0, 0])}
    return {"numbers": example | constants(rng) | {"b": rng.permutation(PRIORS[3])}}


def cases(model: ref.Model, rng: Generator) -> Arguments:
    def arguments(n: int, d: int, K: int, size: float = 1) -> tuple[object, ...]:
        W, Y = size * normal(rng, K, d), np.eye(K)[rng.permutation(max(n, K))[:n] % K]
        given: Params = {"W": W if model.by_rows else W.T, "X": normal(rng, n, d), "Y": Y}
        given |= {"lam": strength(rng), "b": rng.permutation(PRIORS[K])}
        return model.symbols.arguments(given | constants(rng))

    for n, d, K in (2, 2, 3), (4, 2, 3), (3, 3, 3), (6, 3, 2), (10, 2, 4), (25, 5, 4):
        yield arguments(n, d, K)
    yield edge(*arguments(1, 2, 3))
    yield edge(*arguments(8, 4, 3, size=2000))


@problem(draw, models=MODELS, skills=["softmax", "gradients", "numerical-stability"])
def softmax_regression(model: ref.Model, numbers: Params) -> Parts:
    """Softmax regression with smoothed labels"""
    at = model.example.on(numbers)
    probabilities = at(model.probabilities)
    require(probabilities.min() > 0.02, "a probability is too small to round")
    loss = Number(ref.cross_entropy(at(model.target), probabilities), places=2, points=2)
    loss.mistake("unsmoothed", ref.cross_entropy(numbers["t"], probabilities))

    by_scores = Formula(model.by_scores, points=3).mistake("unsmoothed", model.unsmoothed)
    by_scores.mistake("scale-dropped", model.probabilities - model.target)
    by_scores.mistake("negated", -by_scores.key)
    gap = Number(model.best_gap(numbers), places=2, points=2)
    gap.mistake("scale-dropped", gap.key * at(model.scale))

    gradient = Formula(model.gradient, follows=by_scores, points=3)
    gradient.mistake("penalty-dropped", model.fit_gradient(by_scores.key))
    inputs = partial(cases, model)
    code = Implementation(gradient, "softmax_gradient", model.symbols, inputs=inputs, points=3)
    for name in ("unsmoothed", "scale-dropped"):
        code.mistake(name, model.gradient(by_scores.mistakes[name]))
    return nontrivial(
        {"loss": loss, "by_scores": by_scores, "gap": gap, "gradient": gradient, "code": code}
    )
