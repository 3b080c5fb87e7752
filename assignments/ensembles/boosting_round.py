from functools import partial

import numpy as np

from etude.derive import value_at
from etude.problem import (
    Array,
    Formula,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions.ensembles import boosting_round as ref

MODELS = Models(ref.Model, update=ref.UPDATES, measure=ref.MEASURES)


def draw(rng: Generator) -> Params:
    y, weights = rng.choice([-1, 1], 6), (2 + rng.multinomial(88, rng.dirichlet([3] * 6))) / 100
    best, second, *_ = sorted(ref.stumps(y, weights))
    require(best[0] > 0.08 and second[0] - best[0] > 0.005, "the best stump is too good, or tied")
    require(best[0] < min(weights @ (y > 0), weights @ (y < 0)), "a constant does as well")
    require(ref.errors(y, *best[1:]).sum() > 1, "only one point is wrong")
    return {"y": y, "weights": weights}


@problem(draw, models=MODELS, skills=["boosting"], given=["y", "weights"])
def boosting_round(model: ref.Model, y: Array, weights: Array) -> Parts:
    """A round of boosting"""
    step = Formula(model.alpha, points=3).mistake("reversed", model.reversed)
    total = Formula(model.total, follows=step, points=2)
    total.mistake("one-side", model.normaliser / 2)

    least, threshold, side = min(ref.stumps(y, weights))
    is_wrong = ref.errors(y, threshold, side)
    error = Number(least, within=(0, 1), places=2, points=2)
    error.mistake("unweighted", min(ref.stumps(y, np.ones(6) / 6))[0])

    def step_at(formula: object, found: float) -> float:
        return value_at({model.symbol: model.measured(float(found))})(formula)

    value = Number(step_at, follows=[step, error], places=3, points=1)
    new = Number(partial(model.updated, weights, is_wrong), follows=value, places=3, points=3)
    new.mistake("not-rescaled", new.key * step_at(total.key, least))
    parts = {"step": step, "total": total, "error": error, "value": value, "new_weights": new}
    return nontrivial(parts)
