from etude.formula import typeset
from etude.problem import (
    Arguments,
    Function,
    Generator,
    Matching,
    Models,
    Number,
    Params,
    Parts,
    edge,
    problem,
    require,
)

from ...solutions.regression import linear
from ...solutions.regression import polynomial_features as ref
from .._inputs import normal

SMALLEST = {
    "linear": "The linear model",
    "additive": "The additive model",
    "full": "The full model",
    "none": "None of the three",
}


def draw(rng: Generator) -> Params:
    (a, b), p = rng.integers(2, 7, 2), int(rng.integers(2, 5))
    names = list(ref.targets(a, b, p))
    chosen = [names[each] for each in rng.permutation(len(names))[:4]]
    smallest = [ref.smallest_model(ref.targets(a, b, p)[name], p) for name in chosen]
    require(smallest.count("none") < 2, "several functions fit no model")
    # Whatever the degree, the full model has too many columns to count by listing them.
    d = rng.choice([d for d in range(2, 31) if 100 <= ref.full_size(d, p) <= 500])
    return {"d": d, "p": p, "a": a, "b": b, "chosen": chosen}


def cases(rng: Generator) -> Arguments:
    for rows, columns in ((3, 2), (5, 2), (6, 3), (4, 4), (9, 3), (2, 2), (7, 5), (12, 2)):
        yield normal(rng, rows, columns), 2 + rows % 3
    yield edge(normal(rng, 5, 1), 4)
    yield edge(normal(rng, 4, 3), 1)


@problem(
    draw,
    models=Models(ref.Model, basis=ref.BASES, grouping=ref.GROUPINGS, ones=linear.ONES),
    skills=["features", "additive-models", "least-squares"],
)
def polynomial_features(
    model: ref.Model, d: int, p: int, a: int, b: int, chosen: list[str]
) -> Parts:
    """Polynomial features and additive models"""
    additive = Number(1 + d * p)
    additive.mistake("constant-left-out", additive.key - 1)
    additive.mistake("ones-repeated", d * (p + 1))

    full = Number(ref.full_size(d, p), points=2)
    full.mistake("constant-left-out", full.key - 1)
    full.mistake("top-degree-only", ref.full_size(d - 1, p))
    full.mistake("each-power-bounded", (p + 1) ** d)

    targets = [ref.targets(a, b, p)[name] for name in chosen]
    smallest = [ref.smallest_model(target, p) for target in targets]
    require(len(set(smallest)) > 2)
    rows = [f"${typeset(target)}$" for target in targets]
    models = Matching(rows, SMALLEST, smallest, points=3, shuffle=False)

    code = Function(model.code, inputs=cases, points=3)
    code.mistakes |= model.bugs
    return {"additive": additive, "full": full, "models": models, "code": code}
