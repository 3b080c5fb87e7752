from functools import partial
from itertools import product

import numpy as np

from etude.derive import value_at
from etude.problem import (
    Array,
    Formula,
    Generator,
    Matching,
    Models,
    Number,
    Params,
    Parts,
    draw_until,
    nontrivial,
    problem,
)

from ...solutions.kernels import svm_dual as ref

GRID = np.array(list(product(range(-3, 5), repeat=2)))
HALVES = np.array([-4, -3, -2, -1, 1, 2, 3, 4]) / 2
MODELS = Models(ref.Model, scaling=ref.SCALINGS, slacks=ref.SLACKS)


def _solved(rng: Generator, model: ref.Model) -> Params:
    """Draw the classifier first, and keep it if simple multipliers make it optimal."""
    weights, grid = rng.choice(HALVES, 2), rng.permutation(GRID)
    labels = 2 * rng.integers(0, 2, len(grid)) - 1
    margins = labels * (grid @ weights + rng.integers(-9, 10) / 2)
    # Three points on the margin, one inside it, and two beyond it.
    kinds = margins == 1, abs(margins) < 1, margins > 1
    rows = np.hstack([np.flatnonzero(k)[:size] for k, size in zip(kinds, (3, 1, 2), strict=True)])
    X, y = grid[rows], labels[rows]
    importance = rng.integers(1, 4 if model.is_weighted else 2, 6)
    if len(rows) < 6 or abs(y[:3].sum()) == 3:
        return {}
    for constant in rng.permutation(ref.CONSTANTS):
        found = model.multipliers(constant, importance, X, y, weights).round(14)
        is_free = (found > 0.01) & (found < model.costs(constant, importance) - 0.01)
        if is_free[:3].all() and np.allclose(120 * found, (120 * found).round(), rtol=0):
            data = {"X": X, "y": y, "importance": importance, "alpha": found}
            order = rng.permutation(6)
            return {name: each[order] for name, each in data.items()} | {"constant": constant}
    return {}


def draw(rng: Generator, model: ref.Model) -> Params:
    return draw_until(bool, partial(_solved, rng, model))


@problem(draw, models=MODELS, skills=["svm", "lagrange-multipliers"], given=["X", "y", "alpha"])
def svm_dual(
    model: ref.Model, constant: float, X: Array, y: Array, importance: Array, alpha: Array
) -> Parts:
    """The dual of a support vector machine"""
    weights = Formula(model.weights, symbols=model.symbols, points=2)
    weights.mistake("negated", -model.weights)
    dual = Formula(model.dual_at, follows=weights, points=2)
    dual.mistake("penalty-dropped", model.without_penalty)
    squared = Formula(lambda hinge: hinge - model.squares, follows=dual, points=2)
    squared.mistake("slacks-vanish", dual.key).mistake("slacks-added", dual.key + model.squares)

    found = ref.places(alpha, model.costs(constant, importance))
    rows = [f"$x_{k + 1}$" for k in range(len(y))]
    places = Matching(rows, ref.PLACES, found.tolist(), points=2)
    places.mistake("all-on-margin", np.where(alpha > 0, "on", "outside").tolist())

    data = {model.constant: constant, ref.x: X, ref.y: y, ref.alpha: alpha, ref.s: importance}
    values = Number(value_at(data), follows=weights, places=2, points=2)
    values.mistake("labels-left-out", value_at(data | {ref.y: abs(y)})(model.weights))
    on, *others = (partial(ref.intercept, X[k], y[k]) for k in np.flatnonzero(found == "on"))
    intercept = Number(on, follows=values, places=2, points=2)
    for other in others:
        intercept.also_follows(values, other)
    (inside,) = np.flatnonzero(found == "inside")
    intercept.mistake("point-with-slack", ref.intercept(X[inside], y[inside], values.key))
    formulas = {"weights": weights, "dual": dual, "squared": squared}
    return nontrivial(formulas | {"places": places, "values": values, "intercept": intercept})
