from functools import partial

import numpy as np

from etude.derive import Expr, value_at
from etude.problem import (
    Arguments,
    Array,
    Formula,
    Function,
    Generator,
    Manual,
    Models,
    Number,
    Params,
    Parts,
    draw_until,
    edge,
    problem,
    require,
)

from ...solutions.unsupervised import k_means as ref
from .._inputs import grid_points


def draw(rng: Generator, model: ref.Model) -> Params:
    points, start = draw_until(ref.settles_in_two, lambda: np.split(grid_points(rng, 13, 8), [6]))
    values, guesses = (np.sort(each) for each in np.split(2 + rng.choice(38, 7, False), [5]))
    require(ref.is_clear(values[:, None], guesses[:, None], model.distance))
    require(2 <= model.labels(values, guesses).sum() <= 3)
    line = {"values": values, "s": rng.choice([1, 2, 4, 5], 5), "guesses": guesses}
    return {"points": points, "start": start, "why": rng.choice(list(ref.REASONS))} | line


def cases(rng: Generator) -> Arguments:
    def case(n: int, d: int, k: int) -> tuple[Array, Array, Array]:
        X, start = ((0.1 + rng.lognormal(1, 1, (rows, d))).round(2) for rows in (n, k))
        return X, rng.integers(1, 9, n).astype(float), start

    for n, d, k, iterations in (7, 2, 2, 2), (20, 3, 3, 2), (30, 4, 3, 1):
        yield *case(n, d, k), iterations
    for n, d, k, iterations in (50, 3, 4, 3), (80, 2, 5, 4), (80, 5, 3, 2), (120, 4, 4, 5):
        X, s, _ = case(n, d, k)
        yield X, s, X[:k].copy(), iterations
    X, s, start = case(12, 2, 3)
    yield edge(X, s, start + np.array([[0], [1e5], [0]]), 2)  # a centre that gets no point


MODELS = Models(ref.Model, dissimilarity=ref.DISSIMILARITIES, weighting=ref.WEIGHTS)


@problem(draw, models=MODELS, skills=["k-means", "clustering"], given=["points", "values", "s"])
def k_means(
    model: ref.Model, points: Array, start: Array, values: Array, s: Array, guesses: Array, why: str
) -> Parts:
    """k-means, with other distances and with weights"""
    first = Number(ref.moved(points, start), places=2, points=2)
    final_squares = partial(ref.final_squares, points)
    cost = Number(lambda own: final_squares(own).sum(), follows=first, places=1, points=2)
    cost.mistake("stopped-early", ref.squares(points, first.key).sum())
    cost.mistake("not-squared", np.sqrt(final_squares(first.key)).sum())

    centre = Formula(model.centre, points=3).mistake("unweighted", model.unweighted)
    centre.mistakes_that_differ({"mean-regardless": model.mean})

    def centres(formula: Expr) -> list[float]:
        clusters = (model.labels(values, guesses) == k for k in (0, 1))
        return [value_at({ref.x: values[each], ref.s: s[each]})(formula) for each in clusters]

    line = Number(centres, follows=centre, places=2, points=2)
    line.mistake("unweighted", centres(model.unweighted))

    code = Function(model.code, inputs=cases, points=4)
    code.mistakes |= model.wrong_code
    reason = Manual(" ".join(ref.REASONS[why]), rubric=dict.fromkeys(ref.REASONS[why], 0.5))
    ordinary = {"first": first, "cost": cost, "reason": reason}
    return ordinary | {"centre": centre, "line": line, "code": code}
