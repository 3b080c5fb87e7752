from functools import partial
from typing import Any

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
    nontrivial,
    problem,
)

from ...solutions.classification import bag_of_words as ref


def draw(rng: Generator) -> Params:
    totals = rng.integers(1, 13, (2, 4))
    totals[rng.integers(2), rng.integers(4)] = 0
    emails = rng.choice(np.arange(2, 7), 2, replace=False)
    return {"totals": totals, "emails": emails, "message": rng.permutation([0, 1, 2, 3])}


def classify_documents(Model: Any, alpha: float, X: Array, y: Array, new: Array) -> dict[str, Any]:
    model = Model(alpha)
    model.fit(X, y)
    return {"log_joint": model.log_joint(new), "predict": model.predict(new)}


def cases(model: ref.Model, rng: Generator) -> Arguments:
    def case(classes: int, words: int, length: int) -> tuple[Any, ...]:
        topics = rng.dirichlet(np.full(words, 2.0), classes)
        y = rng.permutation(np.r_[np.arange(classes), rng.integers(classes, size=2 * classes - 1)])
        X = rng.multinomial(rng.integers(words, 3 * words, len(y)), topics[y])
        new = rng.multinomial(length, topics[rng.permutation(classes + 2) % classes])
        return rng.choice([0.1, 0.7, 2.0]), X, y, new

    def is_clear(arguments: tuple[Any, ...]) -> bool:
        """No scores tie."""
        scores = classify_documents(model.code, *arguments)["log_joint"]
        return np.diff(np.sort(scores)).min() > 1e-3

    short = [(2, 3, 4), (2, 5, 8), (3, 6, 12)]
    long = [(2, 8, 3000), (3, 30, 1500), (3, 20, 2000), (4, 40, 5000), (3, 10, 9000), (5, 25, 2500)]
    for size in [*short, *long, (2, 6, 20000)]:
        yield draw_until(is_clear, partial(case, *size))


MODELS = Models(ref.Model, smoothing=ref.SMOOTHING)


@problem(draw, models=MODELS, skills=["naive-bayes", "smoothing", "numerical-stability"])
def bag_of_words(model: ref.Model, totals: Array, emails: Array, message: Array) -> Parts:
    """A bag of words, in log space"""
    chances = Number(ref.normalised(totals + model.added), places=3, within=(0, 1), points=2)
    chances.mistake("not-smoothed", ref.normalised(totals))
    chances.mistake("added-once", ref.added_once(totals, model.added))

    odds_of = partial(ref.log_odds, message=message, emails=emails)
    odds = Number(odds_of, follows=chances, places=2, points=3)
    odds.mistake("prior-ignored", odds_of(chances.key, emails=np.ones(2)))
    odds.mistake("repeats-ignored", odds_of(chances.key, message=np.sign(message)))
    odds.mistake("base-ten", odds.key / np.log(10))

    code = Function(model.code, inputs=partial(cases, model), use=classify_documents, points=6)
    code.mistakes |= model.bugs
    return nontrivial({"chances": chances, "odds": odds, "code": code})
