from functools import partial
from typing import Any

import numpy as np

from etude.problem import Arguments, Function, Generator, Parts, draw_until, problem

from ...solutions.basics import five_functions as ref
from .._inputs import normal

# Rows and columns, with a single row, a single column, and more columns than rows among them.
SHAPES = [(3, 2), (8, 3), (8, 3), (12, 4), (20, 5), (6, 6), (30, 2), (7, 1), (3, 5), (1, 2)]


def count_cases(rng: Generator) -> Arguments:
    for size in (5, 7, 9, 12, 13, 23, 50, 101, 1):
        yield (rng.poisson(rng.uniform(2, 20), size),)
    yield (np.zeros(6, dtype=int),)


def map_cases(rng: Generator) -> Arguments:
    for (counts,) in count_cases(rng):
        yield counts, round(rng.uniform(1.5, 6), 1), round(rng.uniform(1.5, 4), 1)


def ridge_cases(rng: Generator) -> Arguments:
    for rows, columns in SHAPES:
        yield normal(rng, rows, columns), normal(rng, rows), rng.choice([0.1, 0.5, 2.0, 5.0])


def knn_cases(rng: Generator) -> Arguments:
    def case(rows: int, columns: int, queries: int, k: int) -> tuple[Any, ...]:
        labels = rng.permutation(rows) % 2
        return normal(rng, rows, columns), labels, normal(rng, queries, columns), k

    def is_telling(arguments: tuple[Any, ...]) -> bool:
        """No tie between distances, and a label that the nearest point alone would get wrong."""
        Xtr, _, Xte, k = arguments
        distances = np.sort(np.linalg.norm(Xte[:, None] - Xtr, axis=2), axis=1)
        differs = (ref.knn_predict(*arguments) != ref.one_neighbour(*arguments)).any()
        return bool(np.diff(distances).min() > 1e-6 and (differs or k == 1))

    sizes = [(5, 2, 2, 3), (12, 2, 6, 3), (12, 3, 8, 5), (20, 2, 8, 7), (15, 4, 8, 3)]
    for size in [*sizes, (25, 5, 8, 5), (10, 1, 6, 3), (12, 2, 8, 1), (7, 2, 5, 7), (9, 2, 1, 3)]:
        yield draw_until(is_telling, partial(case, *size))


def gradient_cases(rng: Generator) -> Arguments:
    for rows, columns in SHAPES:
        yield normal(rng, columns), normal(rng, rows, columns), rng.integers(0, 2, rows)


@problem(skills=["numpy", "mle", "map", "ridge", "knn", "logistic-regression"])
def five_functions() -> Parts:
    """Five functions in NumPy"""
    mle = Function(ref.poisson_mle, inputs=count_cases, points=10)
    mode = Function(ref.gamma_poisson_map, inputs=map_cases, points=10)
    ridge = Function(ref.ridge, inputs=ridge_cases, points=10)
    knn = Function(ref.knn_predict, inputs=knn_cases, points=10)
    gradient = Function(ref.logistic_gradient, inputs=gradient_cases, points=10)
    return {
        "poisson_mle": mle.mistake("n-minus-one", ref.n_minus_one),
        "gamma_poisson_map": mode.mistake("posterior-mean", ref.posterior_mean),
        "ridge": ridge.mistake("fixed-penalty", ref.fixed_penalty),
        "knn_predict": knn.mistake("one-neighbour", ref.one_neighbour),
        "logistic_gradient": gradient.mistake("summed-loss", ref.summed_loss),
    }
