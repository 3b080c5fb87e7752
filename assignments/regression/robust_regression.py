import numpy as np

from etude.derive import Expr, maximiser, value_at
from etude.problem import (
    Array,
    Formula,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    nontrivial,
    problem,
    require,
)

from ...solutions._laplace import SPREADS
from ...solutions.regression import robust_regression as ref


def draw(rng: Generator) -> Params:
    x, odd = np.sort(2 + 2 * rng.permutation(7)[:5]), rng.integers(4)
    y = x // 2 * (rng.integers(3, 9) + rng.permutation(5))
    y[odd] += 10 * x[odd]
    return {"x": x, "y": y, "odd": odd, "reading": y[odd] * rng.choice([0, 5, 10])}


@problem(draw, models=Models(spread=SPREADS), skills=["robust-regression", "mle"], given=["x", "y"])
def robust_regression(spread: str, x: Array, y: Array, odd: int, reading: int) -> Parts:
    """Robust regression from a Laplace likelihood"""
    noise, moved = SPREADS[spread], ref.changed(y, odd, reading)
    for targets in (y, moved):
        require(np.diff(np.sort(ref.corners(x, targets)[1]))[0] > 0, "the best slope is not unique")

    log_likelihood = Formula(ref.log_likelihood(noise.scale), points=2)
    log_likelihood.mistake("two-in-exponent", ref.log_likelihood(2 * noise.scale, factor=2))
    log_likelihood.mistake("one-sided", ref.log_likelihood(noise.scale, factor=2))

    slope = Number(ref.laplace_slope(x, y), places=2, points=3, guessable=True)
    slope.mistake("least-squares", ref.gaussian_slope(x, y))
    slope.mistakes_that_differ({"plain-median": np.median(y / x)})

    def estimate(w: Array, objective: Expr = log_likelihood.key) -> float:
        data = {ref.x: x, ref.y: y, ref.w: float(w)}
        return value_at(data)(maximiser(objective, noise.parameter))

    scale = Number(estimate, follows=slope, places=noise.places, within=(0, np.inf), points=2)
    scale.also_follows([slope, log_likelihood], estimate)
    root_mean_square = np.sqrt(np.mean((y - slope.key * x) ** 2))
    scale.mistake("root-mean-square", noise.parameter_at(root_mean_square))

    both = [ref.laplace_slope(x, moved), ref.gaussian_slope(x, moved)]
    outlier = Number(both, places=2, points=2, guessable=True)
    outlier.mistake("fits-swapped", both[::-1])
    outlier.mistakes_that_differ({"never-moves": [slope.key, both[1]]})
    if reading > y[odd]:  # It stays above the line, so the earlier slope stands.
        outlier.also_follows(slope, lambda w: [w, both[1]])
    return nontrivial(
        {"log_likelihood": log_likelihood, "slope": slope, "scale": scale, "outlier": outlier}
    )
