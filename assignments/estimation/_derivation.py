"""What the two derivations for a drawn model share."""

from collections.abc import Callable
from functools import partial

import numpy as np

from etude.derive import Expr, derivative, root
from etude.problem import Formula, Generator, Models, Number, Params, Parts, require

from ...solutions.estimation.models import FAMILIES, Model, make_model

OBSERVATIONS = {
    "positive": np.arange(1, 8) / 2,
    "real": np.array([-4, -3, -2, -1, 1, 2, 3, 4, 5, 6]),
    "greater than 1": np.arange(2, 10),
    "unit": np.arange(1, 10) / 10,
    "natural": np.arange(8),
    "count": np.arange(1, 9),
}


MODELS = Models(
    make_model, family=list(FAMILIES), form=lambda family: FAMILIES[family].forms, k=[3, 4]
)


def draw_sample(rng: Generator, family: str) -> Params:
    size = rng.integers(4, 7)
    xs = rng.choice(OBSERVATIONS[FAMILIES[family].support], size)
    ts = rng.choice([1, 2, 4, 5], size)
    require(len(set(xs)) > 2 and np.ptp(ts), "the observations are too much alike")
    return {"xs": xs, "ts": ts}


def from_objective(logged: Formula, model: Model, on_data: Callable[[Expr], float]) -> Parts:
    """Return the parts that lead from a log-likelihood or a log-posterior to an estimate."""
    theta = model.theta
    condition = Formula(partial(derivative, unknown=theta), follows=logged, up_to_factor_in=theta)
    estimator = Formula(model.peak, follows=logged, points=2)
    estimator.also_follows(condition, partial(root, unknown=theta))
    within = (0 if theta.is_positive else -np.inf, 1 if model.is_chance else np.inf)
    estimate = Number(on_data, follows=estimator, places=3, within=within, points=2)
    require(abs(estimate.key) > 0.02 and abs(estimate.key - 1) > 0.002, "the estimate is trivial")
    return {"condition": condition, "estimator": estimator, "estimate": estimate}
