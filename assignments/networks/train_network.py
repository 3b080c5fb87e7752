import numpy as np

from etude.problem import (
    Arguments,
    Function,
    Generator,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    problem,
)

from ...solutions.networks import train_network as ref
from .._inputs import normal

MODELS = Models(
    ref.Model,
    task=list(ref.TASKS),
    first=[32, 40, 48, 56, 64],
    second=[18, 22, 26, 30],
    activation=ref.ACTIVATIONS,
    loss=ref.LOSSES,
    optimiser=ref.OPTIMISERS,
)
CORNERS = np.array([[2.0, 0.0], [0.0, 2.0], [-2.0, -2.0]])
EXAMPLE = np.r_[CORNERS, CORNERS + 0.5], np.array([0, 1, 2, 0, 1, 2]), CORNERS[::-1] + 0.25


def draw(rng: Generator, task: str) -> Params:
    ((X, y),) = ref.points(rng, task, 300)
    return {"X": X, "y": y, "features": rng.integers(10, 60), "classes": rng.integers(4, 11)}


def batches(rng: Generator) -> Arguments:
    for rows, inputs, classes in (1, 2, 3), (2, 2, 3), (2, 3, 2), (9, 6, 5):
        yield 2 * normal(rng, rows, inputs), classes


def runs(rng: Generator) -> Arguments:
    for rows, classes, steps in (3, 3, 2), (4, 3, 3), (7, 2, 4), (20, 4, 6):
        yield normal(rng, rows, 2), rng.permutation(rows) % classes, rng.choice([0.05, 0.1]), steps


@problem(
    draw,
    models=MODELS,
    given=["X", "y"],
    packages=["torch"],
    time_limit=60,
    memory_limit=2048,
    skills=["pytorch", "training"],
)
def train_network(model: ref.Model, task: str, features: int, classes: int) -> Parts:
    """Training a network in PyTorch"""
    size = Number(model.size(features, classes))
    size.mistake("no-biases", model.size(features, classes, bias=0))
    close: Params = {"rtol": 1e-4, "atol": 1e-4}
    network = Function(
        model.make_network, inputs=batches, use=ref.scores_with_fixed_weights, points=4, **close
    )
    steps = Function(model.take_steps, inputs=runs, use=ref.scores_after_steps, points=6, **close)
    network.mistakes |= model.wrong_networks
    steps.mistakes |= model.wrong_steps
    training = Function(
        model.train_network,
        inputs=lambda rng: (ref.training_case(rng, task) for _ in range(2)),
        examples=[EXAMPLE],
        use=ref.size_and_predictions,
        accept=model.is_trained,
        points=8,
    ).mistake("never-moved", model.untrained)
    why = Manual(ref.WHY.format(ref.NOT_CONVEX[task]), rubric=ref.RUBRIC)
    return {"size": size, "network": network, "steps": steps, "training": training, "why": why}
