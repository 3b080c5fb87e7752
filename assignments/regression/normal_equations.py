import numpy as np

from etude.derive import NoAnswer
from etude.problem import (
    Arguments,
    Array,
    Choices,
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

from ...solutions.regression import linear
from ...solutions.regression import normal_equations as ref
from .._inputs import normal

EXAMPLE = (np.array([[0.0], [1.0], [2.0], [3.0]]), np.array([2.0, 2.5, 4.5, 5.0]))
MODELS = Models(ref.Model, loss=ref.FACTORS, ones=linear.ONES, intercept=ref.SIGNS)


def draw(rng: Generator) -> Params:
    x, y = np.sort(rng.permutation(8)[:4]) - 2, rng.integers(0, 10, 4)
    names, factor = list(ref.COLUMNS), rng.choice([-3, -2, 2, 3])
    intercept, slope = linear.least_squares(linear.with_ones(x), y)
    smallest = min(abs(intercept), *abs(ref.shortest(slope, factor)))
    require(smallest > 0.1, "a coefficient is too small for two decimals")
    return {
        "x": x,
        "y": y,
        "columns": [names[each] for each in rng.permutation(len(names))[:4]],
        "factor": factor,
    }


def cases(rng: Generator) -> Arguments:
    for rows, columns in ((5, 1), (8, 2), (50, 3), (12, 6)):
        yield normal(rng, rows, columns) + 1, normal(rng, rows) + 3
    X = rng.integers(-3, 4, (12, 2)).astype(float)
    dependent = [X[:, 0], 2 * X[:, 1], np.zeros(12), np.ones(12)]
    for column in dependent:
        yield np.column_stack([X, column]), normal(rng, len(X)) + 3
    yield edge(normal(rng, 3, 6), normal(rng, 3) + 3)


def solve(gram: Array, moments: Array) -> Array:
    if np.linalg.matrix_rank(gram) < len(gram):
        raise NoAnswer("the matrix is singular")
    return np.linalg.solve(gram, moments)


@problem(draw, models=MODELS, skills=["least-squares", "linear-algebra"], given=["x", "y"])
def normal_equations(
    model: ref.Model, x: Array, y: Array, columns: list[str], factor: int
) -> Parts:
    """The normal equations"""
    gradient = Formula(model.gradient, symbols=[linear.n], points=2)
    gradient.mistake("no-two", model.gradient / 2).mistake("chain-sign", -model.gradient)

    design = model.design(x)
    gram, moments = Number(design.T @ design), Number(design.T @ y)
    line = Number(
        lambda *both: solve(*both)[model.order], follows=[gram, moments], places=2, points=2
    )
    line.mistake("no-intercept", [0, x @ y / (x @ x)]).mistake("intercept-last", line.key[::-1])

    dependent = {name for name in columns if ref.is_dependent(design, x, name)}
    options = {name: f"${ref.COLUMNS[name][0]}$" for name in columns}
    singular = Choices(options, dependent, points=2)
    multiples = {name for name in columns if ref.is_dependent(x, x, name)}
    singular.mistakes_that_differ({"ones-forgotten": multiples})

    shared = Number(lambda w: ref.shortest(w[1], factor), follows=line, places=2)
    shared.mistake("column-dropped", [line.key[1], 0])

    code = Function(
        model.code, inputs=cases, examples=[EXAMPLE], accept=model.fits_as_well, points=3
    )
    code.mistakes |= model.bugs
    by_hand: Parts = {"gradient": gradient, "gram": gram, "moments": moments, "line": line}
    return nontrivial(by_hand | {"singular": singular, "shared": shared, "code": code})
