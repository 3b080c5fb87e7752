from functools import partial
from typing import Any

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
    draw_until,
    problem,
    require,
)

from ...solutions.classification import logistic_fit as ref
from .._inputs import uneven_labels


def draw(rng: Generator) -> Params:
    size = rng.choice([40, 50, 80, 100, 200])
    positives = size * rng.choice([1, 2, 3, 4, 6, 7, 8, 9]) // 10
    return {"size": size, "positives": positives, "lam": rng.choice([0.02, 0.04, 0.05, 0.1, 0.2])}


def fit_logistic(Model: Any, lam: float, X: Array, y: Array, new: Array) -> dict[str, Any]:
    model = Model(lam)
    model.fit(X, y)
    return {"coef_": model.coef_, "intercept_": model.intercept_, "predict": model.predict(new)}


def cases(model: ref.Model, rng: Generator) -> Arguments:
    def case(rows: int, columns: int, gap: int) -> tuple[float, Array, Array, Array]:
        y, lam = uneven_labels(rng, rows), rng.choice([0.02, 0.05, 0.1, 0.3])
        X = rng.normal(gap * np.outer(y, rng.choice([-1, 1], columns)))
        X = ((X - X.mean(axis=0)) / X.std(axis=0)).round(2)
        new = rng.uniform(-3, 3, (rows, columns)).round(2)
        fitted = fit_logistic(model.code, lam, X, y, new)
        # No error within the tolerance may change a label.
        slack = 1.1 * ref.TOLERANCE * (1 + abs(new).sum(axis=1))
        return lam, X, y, new[abs(new @ fitted["coef_"] + fitted["intercept_"]) > slack]

    def predicts_both_labels(arguments: tuple[float, Array, Array, Array]) -> bool:
        return len(set(fit_logistic(model.code, *arguments)["predict"])) == 2

    # Rows, columns, and the gap between the classes: the last two are far enough apart to separate.
    sizes = [(8, 2, 1), (12, 2, 1), (16, 3, 1), (30, 2, 2), (40, 4, 1), (60, 3, 1), (100, 4, 1)]
    for size in [*sizes, (25, 1, 2), (12, 1, 9), (20, 2, 7)]:
        yield draw_until(predicts_both_labels, partial(case, *size))


@problem(
    draw,
    models=Models(ref.Model, modelled=[1, 0], factor=ref.FACTORS),
    skills=["logistic-regression", "regularisation", "gradient-descent"],
)
def logistic_fit(model: ref.Model, size: int, positives: int, lam: float) -> Parts:
    """Fitting a logistic regression"""
    chance = model.share(size, positives)
    limit = Number(np.log(chance / (1 - chance)), places=2, points=2)
    limit.mistake("penalised-intercept", 0).mistake("probability-not-odds", chance)

    places = 3 if model.factor < 1 else 4  # C is smaller where the penalty is larger
    strength = Number(model.inverse_strength(size, lam), places=places, points=2)
    strength.mistake("summed-loss", model.inverse_strength(1, lam))
    strength.mistake("not-inverted", 1 / strength.key)
    require(strength.key != 1, "C is trivial")

    inputs = partial(cases, model)
    code = Function(model.code, inputs=inputs, use=fit_logistic, atol=ref.TOLERANCE, points=6)
    code.mistakes |= model.bugs
    return {"limit": limit, "strength": strength, "code": code}
