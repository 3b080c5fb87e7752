from functools import partial

from etude.derive import gradient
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

from ...solutions.gaussians import gaussian_log_density as ref
from ...solutions.gaussians.spreads import only
from .._inputs import normal
from ._matrices import definite, invertible, small_definite, small_invertible, small_vector


def draw(rng: Generator) -> Params:
    numbers: Params = {"x": small_vector(rng), "mu": small_vector(rng)}
    numbers |= {"Lambda": small_definite(rng), "L": small_invertible(rng)}
    return {"numbers": numbers | dict.fromkeys(["c", "sigma", "m"], rng.integers(2, 4))}


def cases(model: ref.Model, rng: Generator) -> Arguments:
    def arguments(d: int, far: float = 0) -> tuple[object, ...]:
        given: Params = {"x": normal(rng, d) + far, "mu": normal(rng, d), "m": rng.integers(2, 9)}
        given |= {"Lambda": definite(rng, d), "L": invertible(rng, d)}
        given |= dict.fromkeys(["c", "sigma"], rng.choice([0.5, 1.5, 2.5]))
        return model.symbols.arguments(given)

    for d in (2, 2, 3, 4, 5, 8):
        yield arguments(d)
    yield edge(*arguments(1))
    yield edge(*arguments(3, far=500))


@problem(
    draw,
    models=Models(ref.Model, spread=only("precision", "factor"), operation=ref.OPERATIONS),
    skills=["gaussian", "densities", "linear-algebra"],
)
def gaussian_log_density(model: ref.Model, numbers: Params) -> Parts:
    """The log-density of a Gaussian vector"""
    covariance = Formula(model.covariance, points=2)
    covariance.mistake("misread", model.misread).mistake("careless", model.careless)

    formula = Formula(model.log_density, follows=covariance, points=3)
    formula.mistake("not-halved", model.not_halved).mistake("one-constant", model.one_constant)
    formula.mistake("not-inverted", model.not_inverted)

    on_data = model.symbols.on(numbers)
    require(0 < on_data(model.distance) < 40, "the point is the mean, or very far from it")
    value = Number(on_data, follows=formula, places=2, points=2)

    slope = Formula(lambda formula: gradient(formula, ref.x), follows=formula, points=2)
    slope.mistake("negated", -slope.key).mistake("square-not-doubled", slope.key / 2)

    inputs = partial(cases, model)
    code = Implementation(formula, "log_density_at", model.symbols, inputs=inputs, points=3)
    return nontrivial(
        {"covariance": covariance, "formula": formula, "value": value, "slope": slope, "code": code}
    )
