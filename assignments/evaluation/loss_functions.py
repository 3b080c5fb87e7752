import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    edge,
    problem,
    require,
)

from ...solutions.evaluation import loss_functions as ref
from .._inputs import uneven_labels


def draw(rng: Generator) -> Params:
    y = rng.permutation([*rng.choice(np.arange(10, 22), 4, replace=False), rng.integers(35, 60)])
    return {
        "y": y,
        "predicted": y + np.where(y > 30, -rng.integers(8, 16), rng.integers(-4, 5, 5)),
        "labels": rng.permutation([-1, -1, 1, 1]),
        "scores": rng.choice([-3, -2, -1.5, -0.5, 0.5, 1.5, 2, 3], 4, replace=False),
    }


def regression_cases(rng: Generator) -> Arguments:
    def case(size: int) -> tuple[Array, Array]:
        y = rng.uniform(7, 40, size).round(1)
        return y, (y + rng.choice([-1, 1], size) * rng.uniform(1.2, 6, size)).round(1)

    yield from map(case, (3, 4, 5, 8, 20, 50, 200))
    yield edge(*case(1))


def score_cases(rng: Generator) -> Arguments:
    for size in (3, 4, 6, 30):
        yield 2 * uneven_labels(rng, size) - 1, rng.uniform(-4, 4, size).round(1)
    for size in (4, 5, 10, 40, 100):
        labels, margins = 2 * uneven_labels(rng, size) - 1, rng.normal(0, 20, size)
        margins[:2] = rng.uniform(800, 5000, 2) * [1, -1]
        yield labels, (labels * margins).round(1)
    yield edge(np.array([1]), rng.uniform(-4, 4, 1).round(1))


MODELS = Models(ref.Model, errors=ref.ERRORS, scale=[1, 2, 3, 4], shift=[0, 1, 2])


@problem(
    draw,
    models=MODELS,
    skills=["loss-functions", "rmse"],
    given=["y", "predicted", "labels", "scores"],
)
def loss_functions(
    model: ref.Model, y: Array, predicted: Array, labels: Array, scores: Array
) -> Parts:
    """Loss functions and RMSE"""
    mae, mse = abs(predicted - y).mean(), np.mean((predicted - y) ** 2)
    sizes = Number([mae, np.sqrt(mse)], places=2, points=2).mistake("no-root", [mae, mse])
    sizes.mistake("root-too-soon", [mae, np.sqrt(mse / len(y))])

    constants = Number(ref.best_constants(y), points=2, guessable=True)
    constants.mistake("mean-for-both", [y.mean()] * 2)
    constants.mistake("swapped", constants.key[::-1])

    margins = labels * scores
    require(margins.min() < 0 < margins.max())
    losses = ref.margin_losses(margins).mean(axis=1)
    margin = Number(losses, places=2, points=3).mistake("summed", losses * len(labels))
    margin.mistake("hinge-at-zero", [losses[0], np.maximum(0, -margins).mean(), losses[2]])
    margin.mistake("base-ten", losses / [1, 1, np.log(10)])

    rmse = Function(model.rmse, inputs=regression_cases)
    logistic = Function(model.logistic, inputs=score_cases, points=2)
    for part, bugs in (rmse, model.wrong_rmse), (logistic, model.wrong_logistic):
        for name, wrong in bugs.items():
            part.mistake(name, wrong)
    return {
        "sizes": sizes,
        "constants": constants,
        "margin": margin,
        "rmse": rmse,
        "logistic": logistic,
    }
