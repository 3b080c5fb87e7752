from collections.abc import Iterator

import numpy as np

from etude.derive import likelihood, value_at
from etude.formula import typeset
from etude.problem import (
    Array,
    Choice,
    Formula,
    Function,
    Generator,
    Number,
    Params,
    Parts,
    problem,
)

from ...solutions.estimation import gamma_poisson_map as ref

OPTIONS = {
    name: f"{name.replace('-', ' ').title()}: $\\displaystyle \\propto {typeset(kernel)}$"
    for name, kernel in ref.FAMILIES.items()
}


def draw(rng: Generator) -> Params:
    counts = rng.poisson(rng.uniform(2, 10), rng.integers(5, 9))
    return {"counts": counts, "alpha": rng.integers(2, 9), "beta": rng.integers(2, 6)}


def cases(rng: Generator) -> Iterator[tuple[Array, float, float]]:
    def prior() -> tuple[float, float]:
        return round(rng.uniform(1.2, 9), 1), round(rng.uniform(1.2, 6), 1)

    for size in (4, 5, 9, 20, 60, 300):
        yield rng.poisson(rng.uniform(1, 15), size), *prior()
    yield rng.poisson(5, 6), 400.0, 0.05
    yield rng.integers(1, 30, 1), *prior()
    yield np.zeros(5, dtype=int), *prior()
    yield np.zeros(0, dtype=int), *prior()


@problem(draw, skills=["map", "conjugate-priors"], given=["counts", "alpha", "beta"])
def gamma_poisson_map(counts: Array, alpha: int, beta: int) -> Parts:
    """MAP estimation of a Poisson rate"""
    on_data = value_at({ref.x: counts, ref.alpha: alpha, ref.beta: beta})
    with_scale = ref.posterior(rate=1 / ref.beta)

    posterior = Formula(ref.posterior(), proportional_in=ref.lam, points=2)
    posterior.mistake("rate-as-scale", with_scale)
    posterior.mistake("alpha-not-less-one", ref.lam * ref.posterior())

    family = Choice(OPTIONS, ref.family, follows=posterior)
    parameters = Formula(ref.parameters, follows=posterior, points=2)
    parameters.mistake("rate-as-scale", ref.parameters(with_scale))
    parameters.mistake("exponent-as-shape", ref.parameters(ref.posterior() / ref.lam))

    mode = Formula(ref.mode, follows=posterior, points=2)
    mode.also_follows(parameters, lambda values: ref.mode(ref.member(values)))
    mode.mistake("posterior-mean", ref.mean(ref.posterior()))
    mode.mistake("rate-as-scale", ref.mode(with_scale))
    mode.mistake("prior-ignored", ref.mode(likelihood(ref.mass)))

    estimate = Number(on_data, follows=mode, places=3, within=(0, np.inf))
    for name, formula in mode.mistakes.items():
        estimate.mistake(name, on_data(formula))

    code = Function(ref.map_rate, inputs=cases, points=2)
    code.mistake("posterior-mean", ref.mean_rate).mistake("rate-as-scale", ref.map_rate_with_scale)
    return {
        "posterior": posterior,
        "family": family,
        "parameters": parameters,
        "mode": mode,
        "estimate": estimate,
        "code": code,
    }
