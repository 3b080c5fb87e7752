from contextlib import suppress

from etude.derive import NoAnswer, likelihood
from etude.problem import Array, Formula, Parts, problem

from ...solutions.estimation import mle_derivation as ref
from ._derivation import MODELS, draw_sample, from_objective


@problem(draw_sample, models=MODELS, skills=["mle", "derivatives"])
def mle_derivation(model: ref.Model, xs: Array, ts: Array) -> Parts:
    """Maximum likelihood for an unfamiliar model"""
    logged = Formula(model.log_likelihood, up_to_constant_in=model.theta, points=4)
    logged.mistake("not-logged", likelihood(model.density)).mistake("negated", -logged.key)
    parts = from_objective(logged, model, model.on(xs, ts))

    estimator = parts["estimator"]
    if (once := model.counted_once()) != logged.key:
        logged.mistake("counted-once", once)
        with suppress(NoAnswer):
            estimator.mistake("counted-once", model.peak(once))
    if model.usual != model.theta:
        estimator.mistake("usual-parameter", model.usual.xreplace({model.theta: estimator.key}))
    return {"log_likelihood": logged, **parts}
