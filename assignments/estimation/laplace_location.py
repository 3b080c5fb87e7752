import numpy as np

from etude.derive import Expr, maximiser, value_at
from etude.problem import Array, Formula, Generator, Models, Number, Params, Parts, problem

from ...solutions._laplace import SPREADS
from ...solutions.estimation import laplace_location as ref

# The multiples of b inside and outside the exponential. Lecture notes have the first.
MISPRINTS = [(2, 2), (2, 1), (3, 2), (1, 4), (4, 1), (3, 1), (3, 4)]
MODELS = Models(ref.Model, spread=SPREADS)


def draw(rng: Generator) -> Params:
    *usual, extra = rng.integers(10, 40) + rng.choice(16, rng.choice([5, 7]), replace=False)
    readings = rng.permutation([*usual, max(usual) + rng.integers(15, 40)])
    return {"readings": readings, "extra": extra, "slide": MISPRINTS[rng.integers(len(MISPRINTS))]}


@problem(draw, models=MODELS, skills=["mle", "laplace", "robustness"], given=["readings"])
def laplace_location(
    model: ref.Model, readings: Array, extra: int, slide: tuple[int, int]
) -> Parts:
    """Maximum likelihood for a Laplace location"""

    def best_scale(objective: Expr, location: Array) -> float:
        estimator = maximiser(objective, model.parameter)
        return value_at({ref.x: readings, ref.mu: float(location)})(estimator)

    area = Number(ref.area(*slide)).mistake("one-side", ref.area(*slide) / 2)

    logged = Formula(ref.log_likelihood(model.density), points=2)
    logged.mistake("two-b-twice", ref.log_likelihood(model.misprint(2, 2)))
    logged.mistake("one-side", ref.log_likelihood(model.misprint(1, 1)))

    location = Number(ref.best_locations(readings)[0], places=2, points=2, guessable=True)
    location.mistake("mean", readings.mean()).mistake("unsorted", readings[len(readings) // 2])

    places = model.spread.places
    scale = Number(
        best_scale, follows=[logged, location], places=places, within=(0, np.inf), points=2
    )
    scale.mistake("deviation", model.spread.parameter_at(readings.std()))
    scale.mistakes_that_differ({"mean-distance": abs(readings - location.key).mean()})

    interval = Number(ref.best_locations(np.append(readings, extra)), guessable=True)
    interval.mistake("midpoint", [interval.key.mean()] * 2)
    return {
        "area": area,
        "log_likelihood": logged,
        "location": location,
        "scale": scale,
        "interval": interval,
    }
