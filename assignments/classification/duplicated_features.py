from functools import partial

import numpy as np

from etude.problem import (
    Array,
    Formula,
    Generator,
    Number,
    Params,
    Parts,
    draw_until,
    problem,
    require,
)

from ...solutions.classification import duplicated_features as ref


def _flips_at(columns: int, drawn: Params) -> bool:
    """Say whether just this many columns of A overturn the label, with no tie on the way."""
    a, b = np.where(drawn["seen"][:, None], drawn["chances"], 1 - drawn["chances"])
    prior = drawn["prior"]
    odds = prior / (1 - prior) * b[1] / b[0] * (a[1] / a[0]) ** np.arange(1, 7)
    logs = np.log(odds)
    return (
        logs[columns - 2] * logs[columns - 1] < 0
        and abs(logs).min() > 0.05
        and abs(logs[:5]).max() < 4
    )


def draw(rng: Generator) -> Params:
    def tests() -> Params:
        chances = np.array([rng.choice(np.arange(1, 10), 2, replace=False) for _ in "AB"]) / 10
        prior = rng.choice([0.1, 0.2, 0.25, 0.4, 0.6, 0.75, 0.8])
        return {"prior": prior, "chances": chances, "seen": rng.integers(2, size=2)}

    wanted = partial(_flips_at, int(rng.integers(2, 7)))
    return draw_until(wanted, tests) | {"copies": rng.integers(3, 6)}


@problem(draw, skills=["naive-bayes", "conditional-independence"])
def duplicated_features(prior: float, chances: Array, seen: Array, copies: int) -> Parts:
    """Counting the same evidence twice"""
    start, a, b = ref.ratios(prior, chances, seen)
    require(1 not in (start * a, start * b), "a ratio cancels the prior")

    odds = Formula(start * b * a**ref.m, points=3)
    odds.mistake("ratio-times-m", start * b * a * ref.m)
    odds.mistake("prior-ignored", b * a**ref.m)
    odds.mistake("one-copy-too-many", odds.key * a)

    believed_of = partial(ref.probability, copies=copies)
    believed = Number(believed_of, follows=odds, places=3, within=(0, 1), points=1)
    believed.mistake("copies-ignored", ref.probability(odds.key, 1))

    truth_of = partial(ref.probability, copies=1)
    truth = Number(truth_of, follows=odds, places=3, within=(0, 1), points=2)
    truth.mistake("copies-as-evidence", believed.key)

    flip = Number(ref.first_flip, follows=odds, points=2, guessable=True)
    flip.mistake("original-not-counted", flip.key - 1)
    return {"odds": odds, "believed": believed, "truth": truth, "flip": flip}
