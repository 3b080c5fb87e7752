from collections.abc import Iterator

import numpy as np
from sympy import exp, factorial, log

from etude.derive import likelihood, log_of, total, value_at
from etude.problem import Array, Formula, Function, Generator, Number, Params, Parts, problem

from ...solutions.estimation import poisson_mle as ref
from ...solutions.estimation.poisson_mle import lam, n, x


def draw(rng: Generator) -> Params:
    return {"counts": rng.poisson(rng.uniform(2, 12), rng.integers(6, 12))}


def cases(rng: Generator) -> Iterator[tuple[Array]]:
    for size in (5, 7, 11, 23, 97, 401):
        yield (rng.poisson(rng.uniform(1, 20), size),)
    yield (rng.poisson(0.2, 53),)
    yield (rng.poisson(10**6, 7),)
    yield (rng.integers(1, 30, 1),)
    yield (np.zeros(4, dtype=int),)


@problem(draw, skills=["mle", "poisson"], given=["counts"])
def poisson_mle(counts: Array) -> Parts:
    """Maximum likelihood for a Poisson rate"""
    joint = Formula(ref.joint())
    joint.mistake("sum-of-masses", total(ref.mass))
    joint.mistake("one-exponential", exp(-lam) * likelihood(ref.mass * exp(lam)))

    logged = Formula(log_of, follows=joint, up_to_constant_in=lam, points=2)
    logged.mistake("factorial-times-log", -n * lam + log(lam) * total(x - log(factorial(x))))
    logged.mistake("one-exponential", log_of(joint.mistakes["one-exponential"]))

    condition = Formula(ref.score, follows=logged, up_to_factor_in=lam)

    estimator = Formula(ref.peak, follows=logged, points=2).also_follows(condition, ref.solved)
    estimator.mistake("waiting-time", 1 / estimator.key)

    estimate = Number(value_at({x: counts}), follows=estimator, places=3, within=(0, np.inf))
    estimate.mistake("n-minus-one", ref.with_n_minus_one(counts))

    code = Function(ref.mle_rate, inputs=cases, points=3)
    code.mistake("n-minus-one", ref.with_n_minus_one).mistake("rounded-down", ref.rounded_down)
    return {
        "likelihood": joint,
        "log_likelihood": logged,
        "condition": condition,
        "estimator": estimator,
        "estimate": estimate,
        "code": code,
    }
