from functools import partial

import numpy as np

from etude.problem import (
    Arguments,
    Array,
    Choice,
    Function,
    Generator,
    Models,
    Number,
    Params,
    Parts,
    draw_until,
    edge,
    problem,
)

from ...solutions.evaluation import roc_auc as ref
from .._inputs import uneven_labels


def draw(rng: Generator, model: ref.Model) -> Params:
    classes, cheapest = rng.permutation(9) % 2, rng.integers(4)

    def setting() -> Params:
        across = np.sort(rng.choice(np.arange(1, 9), 4, replace=False))
        up = np.sort(rng.choice(np.arange(3, 11), 4, replace=False))
        curve = np.column_stack([across, up]) / 10
        return {"curve": curve, "prevalence": rng.integers(1, 5) / 10, "miss": rng.integers(2, 7)}

    def is_clear(drawn: Params) -> bool:
        """The chosen point wins outright, and beats flagging everything or nothing."""
        costs = ref.costs(ref.closed(drawn["curve"]), drawn["prevalence"], drawn["miss"])
        wins = (costs < costs[cheapest + 1] + 0.005).sum() == 1
        return bool(wins and (np.diff(drawn["curve"]) > 0).all())

    def has_both_classes_tied(scores: Array) -> bool:
        ahead, tied, pairs = ref.pair_counts(classes == 1, scores)
        return bool(tied and ahead + tied < pairs)

    ranks = draw_until(has_both_classes_tied, lambda: rng.integers(-4, 3, 9) + 2 * classes)
    scores = (5 + model.sign * ranks) / 10
    own = {
        "labels": model.coding[classes],
        "scores": scores,
        "threshold": rng.choice(scores[ranks.argsort()][2:-1]),
    }
    return own | draw_until(is_clear, setting)


def cases(model: ref.Model, rng: Generator) -> Arguments:
    def case(size: int, levels: int) -> tuple[Array, Array]:
        def is_telling(scores: Array) -> bool:
            """Breaking ties by position gives the wrong area, and so does leaving out (0, 0)."""
            gap = model.wrong_code["ties-by-position"](labels, scores) - model.code(labels, scores)
            first = model.sign * scores == (model.sign * scores).max()
            return bool(abs(gap) > 1e-4 and np.ptp(classes[first]))

        def scores() -> Array:
            return model.sign * np.minimum(rng.integers(-2, levels, size) + classes, levels - 1) / 4

        classes = uneven_labels(rng, size)
        labels = model.coding[classes]
        return labels, draw_until(is_telling, scores)

    for size, levels in [(6, 3), (8, 3), (10, 4), (15, 5), (40, 8), (90, 1), (200, 10)]:
        yield case(size, levels)
    for size, shift in [(12, 1), (50, -1)]:
        classes = rng.permutation(size) % 2
        yield model.coding[classes], rng.normal(model.sign * shift * classes, 2)
    yield edge(model.coding[[1, 1, 0, 0, 0]], np.full(5, rng.integers(1, 99) / 100))


MODELS = Models(ref.Model, flagged=ref.SIGNS, coding=ref.CODINGS)


@problem(draw, models=MODELS, skills=["roc-auc", "confusion-matrix"], given=["labels", "scores"])
def roc_auc(
    model: ref.Model,
    labels: Array,
    scores: Array,
    threshold: float,
    curve: Array,
    prevalence: float,
    miss: int,
) -> Parts:
    """ROC curves and the area under them"""
    positive = labels == model.coding[1]
    ranked, cut = model.sign * scores, model.sign * threshold
    point = Number(ref.rates(positive, ranked >= cut), points=1)
    point.mistake("strict-threshold", ref.rates(positive, ranked > cut))
    point.mistake("axes-swapped", point.key[::-1])

    ahead, tied, pairs = ref.pair_counts(positive, ranked)
    auc = Number((ahead + tied / 2) / pairs, places=3, points=2)
    auc.mistake("ties-lost", ahead / pairs).mistake("ties-won", (ahead + tied) / pairs)

    area = Number(ref.trapezia(curve).sum(), places=3, points=2)
    area.mistake("rectangles", ref.rectangles(curve))

    code = Function(model.code, inputs=partial(cases, model), points=3)
    code.mistakes |= model.wrong_code

    def best(prevalence: float, miss: int) -> str:
        return ref.POINTS[ref.costs(curve, prevalence, miss).argmin()]

    options = {name: f"Point {name}" for name in ref.POINTS}
    cheapest = Choice(options, best(prevalence, miss), points=2, shuffle=False)
    tempting = {"prevalence-ignored": best(0.5, miss), "costs-ignored": best(prevalence, 1)}
    cheapest.mistakes_that_differ(tempting)
    return {"point": point, "auc": auc, "area": area, "cheapest": cheapest, "code": code}
