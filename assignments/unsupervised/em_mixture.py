from functools import partial

import numpy as np

from etude.derive import Expr, value_at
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

from ...solutions.unsupervised import em_mixture as ref


def draw(rng: Generator, model: ref.Model) -> Params:
    return {
        "x": np.sort(rng.choice(model.support.values, 4, replace=False)),
        "weight": rng.choice([0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8]),
        "thetas": rng.choice(model.parameters, 2, replace=False),
    }


def cases(model: ref.Model, rng: Generator) -> Arguments:
    def case(n: int, k: int) -> tuple[Array, Array, Array]:
        x = rng.permutation(np.resize(rng.permutation(model.support.values), n))
        thetas = rng.choice(model.parameters, k, replace=False) + rng.integers(1, 9, k) / 100
        weights = np.arange(1, 2 * k, 2) / k**2  # unequal, and short to print for k = 2 or 4
        return x, rng.permutation(weights), thetas

    for n, k in (6, 4), (5, 2), (8, 2), (3, 3), (25, 3), (100, 4):
        yield case(n, k)
    yield edge(*case(9, 1))


@problem(
    draw, models=Models(ref.Model, family=ref.FAMILIES), skills=["em", "mixtures"], given=["x"]
)
def em_mixture(model: ref.Model, x: Array, weight: float, thetas: Array) -> Parts:
    """EM for a mixture"""
    e_step = Formula(model.responsibility, points=2).mistake("no-weights", model.without_weights)
    e_step.mistake("not-normalised", model.joint[0])
    on_data = partial(model.responsibilities, x=x, weight=weight, thetas=thetas)
    shares = Number(on_data, follows=e_step, places=3, within=(0, 1), points=3)
    shares.mistake("no-weights", on_data(model.without_weights))
    shares.mistake("other-component", 1 - shares.key)
    require(shares.key.min() > 0.03 and shares.key.max() < 0.97)

    m_step = Formula(model.update, points=3).mistake("pooled", model.pooled)

    def updated(formula: Expr, r: Array) -> list[float]:
        return [r.mean(), *(value_at({model.x: x, ref.r: each})(formula) for each in (r, 1 - r))]

    new = Number(updated, follows=[m_step, shares], places=2, points=2)
    new.mistake("pooled", updated(model.pooled, shares.key))
    require(abs(new.key - [weight, *thetas]).min() > 0.02, "a parameter hardly moves")
    pooled = new.mistakes["pooled"][1]
    apart = abs(new.key[1:] - pooled).min() > max(0.04, 0.1 * abs(pooled))
    require(apart and np.ptp(shares.key) > 0.3, "the responsibilities hardly matter")

    code = Function(model.code, inputs=partial(cases, model), points=4)
    code.mistakes |= model.wrong_code
    steps = {"e_step": e_step, "shares": shares, "m_step": m_step}
    return nontrivial(steps | {"new": new, "code": code})
