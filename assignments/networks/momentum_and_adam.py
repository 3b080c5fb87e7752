from typing import Any

from etude.problem import (
    Arguments,
    Array,
    Formula,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.networks import momentum_and_adam as ref
from .._inputs import normal


def draw(rng: Generator) -> Params:
    best, start = rng.choice([-5, -4, -3, -2, 2, 3, 4, 5, 6], 2, replace=False).tolist()
    rates = {"eta": [0.1, 0.2], "beta": [0.5, 0.6, 0.8], "lam": [0.1, 0.2, 0.3]}
    loss = {"curvature": int(rng.integers(2, 5)), "best": best, "start": start}
    return {"numbers": loss | {name: float(rng.choice(each)) for name, each in rates.items()}}


def cases(rng: Generator) -> Arguments:
    def case(size: int, steps: int) -> tuple[Any, ...]:
        root, (eta, eps, lam) = rng.integers(-2, 3, (size, size)), rng.integers(2, 9, 3) / 50
        betas = float(rng.choice([0.6, 0.7, 0.8])), float(rng.choice([0.9, 0.95]))
        return root @ root.T / 4, 2 * normal(rng, size), steps, eta, betas, eps, lam

    for size, steps in (2, 3), (2, 4), (3, 3), (4, 6), (5, 10), (3, 15), (8, 20):
        yield case(size, steps)
    yield edge(*case(3, 1))


MODELS = Models(
    ref.Model,
    gain=ref.GAINS,
    direction=ref.DIRECTIONS,
    moment=ref.MOMENTS,
    root=ref.ROOTS,
    decay=ref.DECAYS,
)


@problem(draw, models=MODELS, skills=["momentum", "adam", "gradient-descent"])
def momentum_and_adam(model: ref.Model, numbers: dict[str, Any]) -> Parts:
    """Momentum and Adam"""
    task = ref.Task(**numbers)
    require(abs(task.start - task.best) > 1)
    path = Number(model.momentum_steps(task)[:, 2], places=3, points=3)
    path.mistake("velocity-forgotten", model.momentum_steps(task, remembers=False)[:, 2])
    steady = Formula(model.steady, points=2)
    for name, wrong in model.wrong_steady.items():
        steady.mistake(name, wrong)

    def step(t: int, state: Array | list[float], correct: Any = ref.corrected) -> ref.Step:
        m, v, w = state
        return model.adam_step(task, t, m, v, w, correct)

    first = Number(step(1, [0, 0, task.start]).state, places=3, points=2)
    first.mistake("uncorrected", step(1, [0, 0, task.start], ref.uncorrected).state)
    second = Number(lambda own: step(2, own).state, follows=first, places=2, points=2)
    for name, correct in ref.WRONG_CORRECTIONS.items():
        second.mistake(name, step(2, first.key, correct).state)
    require(abs(step(2, first.key).g ** 2 - first.key[1]) > 0.5, "Yogi's sign is in doubt")

    code = Function(model.code, inputs=cases, use=ref.on_a_curved_loss, points=4)
    code.mistakes |= model.wrong_code
    return nontrivial(
        {"path": path, "steady": steady, "first": first, "second": second, "code": code}
    )
