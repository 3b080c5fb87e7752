from functools import partial
from typing import Any

from sympy import Rational

from etude.derive import substitute, value_at
from etude.problem import (
    Formula,
    Generator,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.ensembles import bagging_variance as ref

MODELS = Models(
    moments=ref.MOMENTS,
    error=ref.ERRORS,
    sample=ref.SAMPLES,
    question=ref.QUESTIONS,
    change=ref.CHANGES,
)


def draw(rng: Generator) -> Params:
    sizes = {
        "variance": rng.integers(4, 21),
        "shared": rng.integers(1, 7),
        "noise": rng.integers(2, 7),
    }
    others = {"bias": rng.choice([-3, -2, 2, 3]), "trees": rng.integers(4, 13)}
    return sizes | others | {"hundredths": rng.choice([3, 4, 6, 7, 8, 9, 12, 15])}


@problem(draw, models=MODELS, skills=["bagging", "bias-variance"])
def bagging_variance(
    model: Any, variance: int, shared: int, bias: int, noise: int, trees: int, hundredths: int
) -> Parts:
    """What bagging does to the variance"""
    alone, covariance = model.moments
    error = Formula(ref.of_average(alone, covariance) + model.error, points=3)
    error.mistake("independent", alone / ref.B + model.error)
    error.mistake("pairs-miscounted", alone / ref.B + covariance + model.error)

    data = ref.given(model, variance, shared, bias, noise)
    value = Number(value_at(data | {ref.B: trees}), follows=error, places=2, points=2)
    target = substitute(covariance + model.error, data) + Rational(hundredths, 100)
    needed = Number(
        partial(ref.trees_needed, data=data, target=target), follows=error, points=2, bound=">="
    )
    reached = substitute(error.key, data | {ref.B: needed.key})
    require(reached < target, "on an exact tie, floating point can ask for one tree more")

    sampling = Formula(model.question(model.sample), symbols=[ref.B, ref.n], points=3)
    sampling.mistake("in-for-out", model.question(1 - model.sample))

    effects = [model.change.variance, model.change.bias]
    why = Manual(" ".join(effects), rubric=dict.fromkeys(effects, 1))
    return {"error": error, "value": value, "needed": needed, "sampling": sampling, "why": why}
