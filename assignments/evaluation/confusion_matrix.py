from collections.abc import Iterator

import numpy as np

from etude.problem import Array, Function, Generator, Number, Params, Parts, problem, require

from ...solutions.evaluation import confusion_matrix as ref


def draw(rng: Generator) -> Params:
    cells = rng.permutation(np.repeat(range(4), 1 + rng.multinomial(11, [0.4, 0.15, 0.15, 0.3])))
    return {"truth": cells // 2, "predicted": cells % 2, "percent": rng.choice([2, 4, 5, 10])}


def cases(rng: Generator) -> Iterator[tuple[Array, Array, int]]:
    for size, classes in [(7, 2), (9, 3), (12, 3), (200, 10)]:
        truth = rng.integers(0, classes, size)
        yield truth, (truth + (rng.random(size) < 0.4)) % classes, classes
    yield rng.permutation(9) % 3, np.zeros(9, dtype=int), 3
    # The last class never occurs.
    for size, classes in [(12, 3), (25, 4), (30, 5), (60, 7)]:
        yield rng.integers(0, classes - 1, size), rng.integers(0, classes - 1, size), classes
    yield rng.choice([0, 2], 10), rng.choice([2, 3], 10), 5


@problem(draw, skills=["confusion-matrix", "precision-recall"], given=["truth", "predicted"])
def confusion_matrix(truth: Array, predicted: Array, percent: int) -> Parts:
    """Confusion matrices, precision and recall"""
    table = ref.confusion_counts(truth, predicted, 2)
    require(np.linalg.det(table) > 0.5, "the filter is no better than chance")
    counts = Number(table, within=(0, len(truth)), points=2)
    counts.mistake("transposed", table.T).mistake("positive-first", table[::-1, ::-1])

    rates = Number(ref.rates, follows=counts, places=3, within=(0, 1), points=2)
    rates.mistake("precision-for-recall", ref.rates(table.T))
    rates.mistake("wrong-positive", ref.rates(table[::-1, ::-1]))

    f1 = Number(lambda own: ref.f1(ref.rates(own)), follows=counts, places=3, within=(0, 1))
    f1.also_follows(rates, ref.f1).mistake("arithmetic-mean", rates.key[1:].mean())

    rare = Number(
        lambda own: ref.precision_at(own, percent / 100),
        follows=counts,
        places=3,
        within=(0, 1),
        points=2,
    )
    rare.mistake("precision-is-fixed", rates.key[1])

    code = Function(ref.confusion_counts, inputs=cases, points=2)
    code.mistake("transposed", ref.transposed).mistake("counted-once", ref.counted_once)
    code.mistake("sized-by-labels", ref.sized_by_labels)
    return {"counts": counts, "rates": rates, "f1": f1, "rare": rare, "code": code}
