from collections.abc import Iterator

import numpy as np

from etude.problem import Array, Function, Generator, Number, Params, Parts, problem, require

from ...solutions.evaluation import loss_functions as ref


def draw(rng: Generator) -> Params:
    y = rng.permutation([*rng.choice(np.arange(10, 22), 4, replace=False), rng.integers(35, 60)])
    return {
        "y": y,
        "predicted": y + np.where(y > 30, -rng.integers(8, 16), rng.integers(-4, 5, 5)),
        "labels": rng.permutation([-1, -1, 1, 1]),
        "scores": rng.choice([-3, -2, -1.5, -0.5, 0.5, 1.5, 2, 3], 4, replace=False),
    }


def regression_cases(rng: Generator) -> Iterator[tuple[Array, Array]]:
    for size in (3, 4, 5, 8, 20, 50, 200, 1):
        y = rng.normal(0, 10, size).round(1)
        yield y, (y + rng.choice([-1, 1], size) * rng.uniform(1.2, 6, size)).round(1)


def score_cases(rng: Generator) -> Iterator[tuple[Array, Array]]:
    for size in (3, 4, 6, 30, 1):
        yield rng.choice([-1, 1], size), rng.uniform(-4, 4, size).round(1)
    for size in (2, 5, 10, 40, 100):
        labels, margins = rng.choice([-1, 1], size), rng.normal(0, 20, size)
        margins[:2] = rng.uniform(800, 5000, 2) * [1, -1]
        yield labels, (labels * margins).round(1)


@problem(draw, skills=["loss-functions", "rmse"], given=["y", "predicted", "labels", "scores"])
def loss_functions(y: Array, predicted: Array, labels: Array, scores: Array) -> Parts:
    """Loss functions and RMSE"""
    mae = abs(predicted - y).mean()
    sizes = Number([mae, ref.root_mean_square_error(y, predicted)], places=2, points=2)
    sizes.mistake("no-root", [mae, ref.mean_square_error(y, predicted)])
    sizes.mistake("root-too-soon", [mae, ref.root_before_dividing(y, predicted)])

    constants = Number(ref.best_constants(y), points=2, guessable=True)
    constants.mistake("mean-for-both", [y.mean()] * 2)
    constants.mistake("swapped", constants.key[::-1])

    margins = labels * scores
    require(margins.min() < 0 < margins.max())
    losses = ref.margin_losses(margins).mean(axis=1)
    margin = Number(losses, places=2, points=3).mistake("summed", losses * len(labels))
    margin.mistake("hinge-at-zero", [losses[0], np.maximum(0, -margins).mean(), losses[2]])
    margin.mistake("base-ten", losses / [1, 1, np.log(10)])

    rmse = Function(ref.root_mean_square_error, inputs=regression_cases)
    rmse.mistake("no-root", ref.mean_square_error)
    rmse.mistake("root-too-soon", ref.root_before_dividing)
    logistic = Function(ref.mean_margin_log_loss, inputs=score_cases, points=2)
    logistic.mistake("overflow", ref.overflowing).mistake("summed", ref.summed)
    return {
        "sizes": sizes,
        "constants": constants,
        "margin": margin,
        "rmse": rmse,
        "logistic": logistic,
    }
