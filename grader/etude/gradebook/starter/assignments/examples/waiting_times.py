from collections.abc import Iterator

from etude.derive import value_at
from etude.problem import Array, Formula, Function, Generator, Number, Params, Parts, problem

from ...solutions.examples import waiting_times as ref


def draw(rng: Generator) -> Params:
    return {"times": rng.integers(1, 40, rng.integers(4, 8)) / 10}


def cases(rng: Generator) -> Iterator[tuple[Array]]:
    for size in (3, 5, 20, 200, 1):
        yield (rng.integers(1, 900, size) / 100,)


@problem(draw, skills=["mle"], given=["times"])
def waiting_times(times: Array) -> Parts:
    """The rate of waiting times"""
    on_data = value_at({ref.x: times})
    estimator = Formula(ref.estimator(), points=2).mistake("inverted", 1 / ref.estimator())
    estimate = Number(on_data, follows=estimator, places=3)
    estimate.mistake("one-observation", on_data(estimator.key) / len(times))
    code = Function(ref.waiting_rate, inputs=cases, points=2)
    return {"estimator": estimator, "estimate": estimate, "code": code}
