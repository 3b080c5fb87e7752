from math import comb

from etude.formula import typeset
from etude.problem import Generator, Matching, Number, Params, Parts, problem, require

from ...solutions.classification import classifier_costs as ref


def draw(rng: Generator) -> Params:
    tasks = [ref.TASKS[k] for k in rng.permutation(len(ref.TASKS))]
    more_rows, more_columns = rng.choice([3, 5, 10], 2, replace=False)
    matched, scaled = tasks[:4], [task for task in tasks[4:] if task[1] != "svm"][:3]
    for asked in matched, scaled:
        require([model for _, model in asked].count("quadratic") == 1, "a part is easier or harder")
    return {
        "matched": matched,
        "scaled": scaled,
        "rows": 100 * rng.integers(2, 10),
        "columns": rng.integers(6, 21),
        "more": (more_rows, more_columns),
    }


@problem(draw, skills=["computational-cost", "model-choice"])
def classifier_costs(
    matched: list[tuple[str, str]],
    scaled: list[tuple[str, str]],
    rows: int,
    columns: int,
    more: tuple[int, int],
) -> Parts:
    """What a classifier costs"""
    costs = [ref.cost(*task) for task in ref.TASKS]
    options = {str(cost): rf"$\Theta({typeset(cost)})$" for cost in costs}
    keys = [ref.cost(*task) for task in matched]
    require(len(set(keys)) > 2, "the costs are too alike")
    names = [ref.describe(*task) for task in matched]
    orders = Matching(names, options, list(map(str, keys)), points=4)
    kept = [str(ref.n * ref.d if cost == ref.d else cost) for cost in keys]
    orders.mistakes_that_differ({"data-kept": kept})

    factors = [ref.growth(ref.cost(*task), *more) for task in scaled]
    require(len(set(factors)) > 1, "the factors are all the same")
    growth = Number(factors, points=2)
    growth.mistake("everything-scales", [more[0] * more[1]] * len(scaled))

    memory = Number(ref.stored(rows, columns), points=3)
    memory.mistake("labels-forgotten", memory.key - [rows, 0, 0])
    memory.mistake("variances-forgotten", memory.key - [0, 2 * columns, 0])
    memory.mistake("pairs-twice", [*memory.key[:2], memory.key[2] + comb(columns, 2)])
    return {"orders": orders, "growth": growth, "memory": memory}
