from etude.problem import Array, Formula, Generator, Params, Parts, problem

from ...solutions.estimation import map_derivation as ref
from ...solutions.estimation.models import n
from ._derivation import MODELS, draw_sample, from_objective


def draw(rng: Generator, family: str) -> Params:
    return draw_sample(rng, family) | {"alpha": rng.integers(2, 7), "beta": rng.integers(2, 6)}


@problem(draw, models=MODELS, skills=["map", "derivatives"])
def map_derivation(model: ref.Model, xs: Array, ts: Array, alpha: int, beta: int) -> Parts:
    """MAP estimation for an unfamiliar model"""
    data, prior = model.log_likelihood, model.logged(model.prior)
    logged = Formula(model.log_posterior, up_to_constant_in=model.theta, points=4)
    logged.mistake("prior-n-times", data + n * prior)

    parts = from_objective(logged, model, model.on(xs, ts, alpha, beta))
    parts["estimator"].mistake("prior-ignored", model.peak(data))
    parts["estimator"].mistake("prior-n-times", model.peak(data + n * prior))
    return {"log_posterior": logged, **parts}
