from functools import partial

import numpy as np

from etude.problem import Array, Generator, Number, Params, Parts, problem, require

from ...solutions.classification import bayes_optimal as ref


def draw(rng: Generator) -> Params:
    tenths = 1 + rng.multinomial(6, rng.dirichlet(np.ones(4), 2))
    false_alarm, miss = rng.choice(np.arange(1, 10), 2, replace=False)
    prior = rng.choice([0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    return {"conditionals": tenths / 10, "prior": prior, "false_alarm": false_alarm, "miss": miss}


@problem(draw, skills=["bayes-optimal", "bayes-rule"], given=["conditionals", "prior"])
def bayes_optimal(conditionals: Array, prior: float, false_alarm: int, miss: int) -> Parts:
    """The best possible classifier"""
    table = ref.joint(conditionals, prior)
    chances, without_prior = ref.posterior(table), ref.posterior(conditionals)
    require((abs(np.r_[chances, without_prior] - 0.5) > 0.01).all(), "two classes tie")
    require(np.ptp(ref.rule(chances)), "the best rule ignores the feature")

    posterior = Number(chances, places=3, within=(0, 1), points=2)
    posterior.mistake("prior-ignored", without_prior).mistake("other-class", 1 - chances)

    rule = Number(ref.rule, follows=posterior, within=(0, 1), points=2, guessable=True)
    rule.mistake("prior-ignored", ref.rule(without_prior))

    error = Number(partial(ref.error, table), follows=rule, places=2, within=(0, 1), points=2)
    error.also_follows(posterior, lambda own: table.sum(axis=0) @ np.minimum(own, 1 - own))
    error.mistake("accuracy", 1 - error.key)
    error.mistake("values-not-weighted", np.minimum(chances, 1 - chances).mean())

    threshold = Number(ref.threshold(false_alarm, miss), places=3, within=(0, 1), points=2)
    threshold.mistake("costs-swapped", ref.threshold(miss, false_alarm))
    threshold.mistake("odds-not-probability", false_alarm / miss)
    return {"posterior": posterior, "rule": rule, "error": error, "threshold": threshold}
