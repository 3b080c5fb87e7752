from functools import partial

import numpy as np

from etude.formula import typeset
from etude.problem import (
    Array,
    Generator,
    Matching,
    Number,
    Params,
    Parts,
    draw_until,
    nontrivial,
    problem,
    require,
)

from ...solutions.classification import logistic_boundary as ref
from ...solutions.classification.plane import score

EFFECTS = {
    "same": "The line stays, and every point keeps its label.",
    "swaps": "The line stays, and its two sides swap labels.",
    "shifts": "The line moves to another, parallel line.",
    "turns": "The line changes direction.",
}
FACTORS = [
    *([2, 2, 2], [3, 3, 3], [10, 10, 10], [-1, -1, -1], [-2, -2, -2], [-3, -3, -3]),
    *([2, 2, 1], [1, 1, 3], [-1, -1, 1], [1, 2, 1], [-1, 1, 1], [3, 1, 3]),
]


def _are_varied(changes: Array) -> bool:
    """Two changes that each scale all three numbers, with the same sign, ask the same thing."""
    effects = [ref.effect(row) for row in changes]
    return len(set(effects)) > 2 and max(map(effects.count, ("same", "swaps"))) < 2


def draw(rng: Generator) -> Params:
    normal = rng.choice([[1, 2], [2, 1], [1, 3], [3, 1], [2, 3], [3, 2]]) * rng.choice([-1, 1], 2)
    start, known, asked = rng.integers(-4, 5, (3, 2))
    ends = np.array([start, start + normal[::-1] * [1, -1]])
    heights = np.array([known - start, asked - start]) @ normal
    require(abs(ends).max() <= 5 and abs(start @ normal) in range(1, 7), "the line is badly placed")
    require(abs(heights).min() >= 2 and len(set(abs(heights))) == 2, "a point is badly placed")
    require(abs(heights[0]) <= 7, "the log-odds at A are extreme")
    return {
        "ends": ends,
        "known": known,
        "asked": asked,
        "log_odds": heights[0] * rng.choice([0.5, 2]),
        "threshold": rng.choice([0.1, 0.2, 0.25, 0.75, 0.8, 0.9]),
        "changes": draw_until(_are_varied, lambda: rng.choice(FACTORS, 4, replace=False)),
    }


@problem(draw, skills=["logistic-regression", "decision-boundaries"])
def logistic_boundary(
    ends: Array, known: Array, asked: Array, log_odds: float, threshold: float, changes: Array
) -> Parts:
    """Reading a logistic boundary"""
    found = ref.weights(ends, known, log_odds)
    require(abs(score(found, asked)) <= 4, "the probability is almost 0 or 1")
    weights = Number(found, points=3)
    weights.mistake("sides-swapped", -found).mistake("intercept-sign", found * [1, 1, -1])
    weights.mistake("scale-ignored", found / np.gcd(*(2 * found[:2]).astype(int)) * 2)

    chance = Number(partial(ref.chance, point=asked), follows=weights, places=3, points=2)
    chance.mistake("other-class", 1 - chance.key)

    crossing = Number(
        partial(ref.crossing, threshold=threshold), follows=weights, places=2, points=2
    )
    crossing.mistake("threshold-as-score", (threshold - found[2]) / found[1])

    rows = [f"$[{', '.join(map(typeset, row * np.array(ref.WEIGHTS)))}]$" for row in changes]
    effects = [ref.effect(row) for row in changes]
    require(len(set(effects)) > 2, "the changes are too alike")
    change = Matching(rows, EFFECTS, effects, points=3)
    change.mistakes_that_differ(
        {"scaling-moves-it": ["shifts" if e == "same" else e for e in effects]}
    )
    return nontrivial(
        {"weights": weights, "chance": chance, "crossing": crossing, "change": change}
    )
