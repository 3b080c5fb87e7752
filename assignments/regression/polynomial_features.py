import numpy as np

from etude.formula import typeset
from etude.problem import (
    Arguments,
    Function,
    Generator,
    Matching,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.regression import polynomial_features as ref
from .._inputs import normal

MODELS = {
    "linear": "The linear model",
    "additive": "The additive model",
    "full": "The full model",
    "none": "None of the three",
}


def draw(rng: Generator) -> Params:
    (a, b), p = rng.integers(2, 7, 2), int(rng.integers(2, 5))
    names = list(ref.targets(a, b, p))
    chosen = [names[each] for each in rng.permutation(len(names))[:4]]
    return {"d": rng.integers(4, 13), "p": p, "a": a, "b": b, "chosen": chosen}


def cases(rng: Generator) -> Arguments:
    for rows, columns, degree in ((2, 2, 2), (5, 2, 3), (6, 3, 2), (4, 4, 4), (9, 3, 5), (1, 2, 3)):
        yield normal(rng, rows, columns), degree
    yield normal(rng, 5, 1), 4
    yield normal(rng, 4, 3), 1


@problem(draw, skills=["features", "additive-models", "least-squares"])
def polynomial_features(d: int, p: int, a: int, b: int, chosen: list[str]) -> Parts:
    """Polynomial features and additive models"""
    additive = Number(ref.additive_columns(np.ones((1, d)), p).size)
    additive.mistake("constant-left-out", additive.key - 1)
    additive.mistake("ones-repeated", ref.ones_repeated(np.ones((1, d)), p).size)

    full = Number(ref.full_size(d, p), points=2)
    full.mistake("constant-left-out", full.key - 1)
    full.mistake("top-degree-only", ref.full_size(d - 1, p))
    full.mistake("each-power-bounded", (p + 1) ** d)

    targets = [ref.targets(a, b, p)[name] for name in chosen]
    smallest = [ref.smallest_model(target, p) for target in targets]
    require(len(set(smallest)) > 2)
    rows = [f"${typeset(target)}$" for target in targets]
    models = Matching(rows, MODELS, smallest, points=3, shuffle=False)

    code = Function(ref.additive_columns, inputs=cases, points=3)
    code.mistake("grouped-by-power", ref.grouped_by_power)
    code.mistake("top-power-missing", ref.top_power_missing)
    code.mistake("ones-repeated", ref.ones_repeated)
    return {"additive": additive, "full": full, "models": models, "code": code}
