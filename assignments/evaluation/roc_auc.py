from collections.abc import Iterator

import numpy as np

from etude.problem import (
    Array,
    Choice,
    Function,
    Generator,
    Number,
    Params,
    Parts,
    draw_until,
    problem,
)

from ...solutions.evaluation import roc_auc as ref
from .._inputs import uneven_labels


def draw(rng: Generator) -> Params:
    labels, cheapest = rng.permutation(9) % 2, rng.integers(4)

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
        return bool(ref.pair_counts(labels, scores)[1] and ref.ties_won(labels, scores) < 1)

    scores = draw_until(has_both_classes_tied, lambda: (rng.integers(1, 8, 9) + 2 * labels) / 10)
    own = {"labels": labels, "scores": scores, "threshold": rng.choice(np.sort(scores)[2:-1])}
    return own | draw_until(is_clear, setting)


def cases(rng: Generator) -> Iterator[tuple[Array, Array]]:
    def case(size: int, levels: int) -> tuple[Array, Array]:
        def is_telling(scores: Array) -> bool:
            """Breaking ties by position gives the wrong area, and so does leaving out (0, 0)."""
            gap = ref.ties_in_given_order(labels, scores) - ref.area_under_roc(labels, scores)
            return bool(abs(gap) > 1e-4 and np.ptp(labels[scores == scores.max()]))

        labels = uneven_labels(rng, size)
        return labels, draw_until(
            is_telling, lambda: np.minimum(rng.integers(-2, levels, size) + labels, levels - 1) / 4
        )

    for size, levels in [(6, 3), (8, 3), (10, 4), (15, 5), (40, 8), (90, 1), (200, 10)]:
        yield case(size, levels)
    for size, shift in [(12, 1), (50, -1)]:
        labels = rng.permutation(size) % 2
        yield labels, rng.normal(shift * labels, 2)
    yield np.array([1, 1, 0, 0, 0]), np.full(5, rng.integers(1, 99) / 100)


@problem(draw, skills=["roc-auc", "confusion-matrix"], given=["labels", "scores"])
def roc_auc(
    labels: Array, scores: Array, threshold: float, curve: Array, prevalence: float, miss: int
) -> Parts:
    """ROC curves and the area under them"""
    point = Number(ref.rates(labels, scores >= threshold), points=1)
    point.mistake("strict-threshold", ref.rates(labels, scores > threshold))
    point.mistake("axes-swapped", point.key[::-1])

    auc = Number(ref.area_under_roc(labels, scores), places=3, points=2)
    code = Function(ref.area_under_roc, inputs=cases, points=3)
    code.mistake("ties-by-position", ref.ties_in_given_order)
    for name, wrong in {"ties-lost": ref.ties_lost, "ties-won": ref.ties_won}.items():
        auc.mistake(name, wrong(labels, scores))
        code.mistake(name, wrong)

    area = Number(ref.trapezia(curve).sum(), places=3, points=2)
    area.mistake("rectangles", np.diff(ref.closed(curve)[1:, 0]) @ curve[:, 1])

    def best(prevalence: float, miss: int) -> str:
        return ref.POINTS[ref.costs(curve, prevalence, miss).argmin()]

    options = {name: f"Point {name}" for name in ref.POINTS}
    cheapest = Choice(options, best(prevalence, miss), points=2, shuffle=False)
    tempting = {"prevalence-ignored": best(0.5, miss), "costs-ignored": best(prevalence, 1)}
    cheapest.mistakes_that_differ(tempting)
    return {"point": point, "auc": auc, "area": area, "cheapest": cheapest, "code": code}
