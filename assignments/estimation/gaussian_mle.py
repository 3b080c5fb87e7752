from collections.abc import Iterator

import numpy as np

from etude.derive import Expr, NoAnswer, exact, value_at
from etude.problem import (
    Array,
    Formula,
    Function,
    Generator,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.estimation import gaussian_mle as ref
from ...solutions.estimation.gaussian_mle import mu, n, v, x


def draw(rng: Generator) -> Params:
    gaps, centre = rng.integers(-5, 6, rng.integers(4, 7)), rng.integers(12, 40)
    gaps[-1] -= gaps.sum()
    require(abs(gaps[-1]) < 8 and gaps.var() > 1.5, "the readings are too close or too far apart")
    return {"readings": centre + gaps, "true_mean": centre + rng.choice([-3, -2, 2, 3])}


def cases(rng: Generator) -> Iterator[tuple[Array]]:
    for shape in [(4, 2), (5, 3), (9, 2), (6, 6), (40, 4), (200, 3), (3, 7), (8, 1), (2, 2)]:
        yield (rng.normal(rng.uniform(-9, 9, shape[1]), rng.uniform(2, 6), shape).round(2),)
    yield (rng.integers(-20, 20, (7, 3)),)


@problem(draw, skills=["mle", "gaussian"], given=["readings"])
def gaussian_mle(readings: Array, true_mean: int) -> Parts:
    """Maximum likelihood for a Gaussian"""

    def at_mean(variance: Expr, mean: Expr | int) -> float:
        return value_at({x: readings, mu: value_at({x: readings})(exact(mean))})(variance)

    def at_true_mean(variance: Expr) -> float:
        if not variance.has(mu):
            raise NoAnswer("without mu, this part would only repeat the one before")
        return at_mean(variance, true_mean)

    logged = Formula(ref.log_likelihood(), points=2)
    logged.mistake("variance-squared", ref.log_likelihood(v**2))
    mean = Formula(ref.best_mean, follows=logged)
    variance = Formula(ref.best_variance, follows=logged, points=2)
    variance.mistake("n-minus-one", variance.key * n / (n - 1))
    variance.mistake("sample-mean-used", variance.key.xreplace({mu: mean.key}))

    both = Number(at_mean, follows=[variance, mean], places=2, within=(0, np.inf))
    both.mistake("n-minus-one", readings.var(ddof=1)).mistake("deviation", readings.std())
    known = Number(at_true_mean, follows=variance, places=2, within=(0, np.inf))
    known.mistake("sample-mean-used", both.key)

    code = Function(ref.fit_gaussian_columns, inputs=cases, points=3)
    code.mistake("n-minus-one", ref.with_n_minus_one).mistake("deviation", ref.with_deviations)
    return {
        "log_likelihood": logged,
        "mean": mean,
        "variance": variance,
        "estimate": both,
        "known": known,
        "code": code,
    }
