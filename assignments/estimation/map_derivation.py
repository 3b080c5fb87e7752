from etude.problem import Array, Formula, Generator, Params, Parts, problem

from ...solutions.estimation import map_derivation as ref
from ...solutions.estimation.models import n
from ._derivation import draw_model, from_objective


def draw(rng: Generator) -> Params:
    return draw_model(rng) | {"alpha": rng.integers(2, 7), "beta": rng.integers(2, 6)}


@problem(draw, skills=["map", "derivatives"])
def map_derivation(
    family: str, form: str, k: int, xs: Array, ts: Array, alpha: int, beta: int
) -> Parts:
    """MAP estimation for an unseen model"""
    model = ref.model(family, form, k)
    data, prior = model.log_likelihood, model.logged(model.prior)
    logged = Formula(model.log_posterior, up_to_constant_in=model.theta, points=3)
    logged.mistake("prior-n-times", data + n * prior)

    parts = from_objective(logged, model, model.on(xs, ts, alpha, beta))
    parts["estimator"].mistake("prior-ignored", model.peak(data))
    parts["estimator"].mistake("prior-n-times", model.peak(data + n * prior))
    return {"log_posterior": logged, **parts}
