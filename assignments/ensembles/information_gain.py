from functools import partial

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
    draw_until,
    edge,
    nontrivial,
    problem,
    require,
)

from ...solutions.ensembles import information_gain as ref

MODELS = Models(ref.Model, impurity=ref.IMPURITIES, divisor=ref.DIVISORS)


def draw(rng: Generator, model: ref.Model) -> Params:
    def tables() -> list[Array]:
        labels = np.repeat([0, 1, 2], rng.integers(4, 13, 3))
        return [ref.tabulate(_feature(rng, labels, values), labels) for values in (2, 3)]

    def counts_against_b(pair: list[Array]) -> bool:
        """Every value occurs, and the feature with more values has a clearly larger divisor."""
        of_a, of_b = (model.divisor(model.impurity, each) for each in pair)
        return list(map(len, pair)) == [2, 3] and of_b > 1.08 * of_a

    a, b = draw_until(counts_against_b, tables)
    return {"a": a, "b": b}


def _feature(rng: Generator, labels: Array, values: int) -> Array:
    """Draw a feature that depends on the label."""
    usual = rng.permutation(labels.max() + values)[labels] % values
    return np.where(rng.random(len(labels)) < 0.5, usual, rng.integers(0, values, len(labels)))


def cases(rng: Generator) -> Arguments:
    def case(rows: int, values: int, classes: int) -> tuple[Array, Array]:
        labels = rng.integers(0, classes, rows)
        return _feature(rng, labels, values), labels

    def is_telling(data: tuple[Array, Array]) -> bool:
        """The branches differ in size and in purity, and the split lowers even the error rate."""
        counts = ref.tabulate(*data)
        gain, unweighted = (f(ref.error_rate, counts) for f in (ref.gain, ref.unweighted_gain))
        return gain > 0.01 and abs(gain - unweighted) > 0.001

    for size in (9, 2, 2), (10, 3, 2), (15, 2, 3), (20, 3, 3), (30, 4, 2), (40, 5, 4), (80, 3, 5):
        feature, labels = draw_until(is_telling, partial(case, *size))
        yield feature, labels
    yield edge(10 * feature - 10, 2 * labels - 1)
    yield edge(np.full(6, 2), np.arange(6) % 2)


@problem(draw, models=MODELS, skills=["decision-trees", "entropy"], given=["a", "b"])
def information_gain(model: ref.Model, a: Array, b: Array) -> Parts:
    """Choosing a split by its gain"""
    impurity = model.impurity
    before = Number(ref.of_classes(impurity, a), places=3, points=1)

    left = before.key - np.array([ref.gain(impurity, each) for each in (a, b)])
    gains = Number(lambda start: start - left, follows=before, places=3, points=3)
    require(gains.key.min() > 0.03, "a split gains too little")
    gains.mistake("unweighted", [ref.unweighted_gain(impurity, each) for each in (a, b)])
    gains.mistake("impurity-left", left)

    divisors = [model.divisor(impurity, each) for each in (a, b)]
    scores = Number(lambda found: found / divisors, follows=gains, places=3, points=2)
    scores.mistakes_that_differ({"divided-by-count": gains.key / [2, 3]})

    code = Function(model.score, inputs=cases, points=4)
    code.mistake("unweighted", model.unweighted_score)
    return nontrivial({"before": before, "gains": gains, "scores": scores, "code": code})
