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

from ...solutions.evaluation import confusion_matrix as ref


def draw(rng: Generator) -> Params:
    cells = rng.permutation(np.repeat(range(4), 1 + rng.multinomial(11, [0.4, 0.15, 0.15, 0.3])))
    return {"truth": cells // 2, "predicted": cells % 2, "percent": rng.choice([2, 4, 5, 10])}


def cases(rng: Generator) -> Arguments:
    for size, classes in [(7, 2), (9, 3), (12, 3), (200, 10)]:
        truth = rng.integers(0, classes, size)
        yield truth, (truth + (rng.random(size) < 0.4)) % classes, classes
    yield edge(rng.permutation(9) % 3, np.zeros(9, dtype=int), 3)
    # The last class never occurs.
    for size, classes in [(12, 3), (25, 4), (30, 5), (40, 4), (60, 7)]:
        yield rng.integers(0, classes - 1, size), rng.integers(0, classes - 1, size), classes
    yield edge(rng.choice([0, 2], 10), rng.choice([2, 3], 10), 5)


MODELS = Models(ref.Model, rows=ref.ROWS, order=ref.ORDERS, measure=ref.MEASURES)


@problem(
    draw,
    models=MODELS,
    skills=["confusion-matrix", "precision-recall"],
    given=["truth", "predicted"],
)
def confusion_matrix(
    model: ref.Model, order: str, truth: Array, predicted: Array, percent: int
) -> Parts:
    """Confusion matrices, precision and recall"""
    table = model.laid_out(ref.tabulated(truth, predicted, 2))
    require(np.linalg.det(table) > 0.5, "the filter is no better than chance")
    counts = Number(table, within=(0, len(truth)), points=2)
    counts.mistake("transposed", table.T)
    counts.mistake(
        "positive-first" if order == "increasing" else "negative-first", table[::-1, ::-1]
    )

    rates = Number(model.rates, follows=counts, places=3, within=(0, 1), points=2)
    rates.mistake("precision-for-recall", rates.key[[0, 2, 1]])
    rates.mistake("wrong-positive", model.rates(table[::-1, ::-1]))

    f1 = Number(lambda own: ref.f1(model.rates(own)), follows=counts, places=3, within=(0, 1))
    f1.also_follows(rates, ref.f1).mistake("arithmetic-mean", rates.key[1:].mean())

    rare = Number(
        lambda own: ref.precision_at(model.table_of(own), percent / 100),
        follows=counts,
        places=3,
        within=(0, 1),
        points=2,
    )
    rare.mistake("precision-is-fixed", rates.key[1])

    code = Function(model.code, inputs=cases, points=2)
    for name, wrong in model.wrong_code.items():
        code.mistake(name, wrong)
    return {"counts": counts, "rates": rates, "f1": f1, "rare": rare, "code": code}
