import numpy as np

from etude.problem import Array, Choice, Generator, Number, Params, Parts, draw_until, problem

from ...solutions.classification import naive_bayes_smoothing as ref

OUTCOMES = {
    "zero": "It is exactly 0.",
    "one": "It is exactly 1.",
    "undefined": "It is undefined: the formula gives $0/0$.",
    "between": "It lies strictly between 0 and 1.",
}


def draw(rng: Generator) -> Params:
    outcome, query = rng.choice(list(OUTCOMES)), rng.integers(ref.VALUES)
    y = (rng.permutation(9) < rng.choice([3, 4, 5, 6])).astype(int)
    X = draw_until(
        lambda X: ref.unsmoothed(ref.matches(X, y, query)) == outcome,
        lambda: rng.integers(ref.VALUES, size=(9, 3)),
    )
    return {"X": X, "y": y, "query": query, "alpha": rng.integers(1, 3)}


@problem(draw, skills=["naive-bayes", "smoothing"])
def naive_bayes_smoothing(X: Array, y: Array, query: Array, alpha: int) -> Parts:
    """Naive Bayes with smoothing"""
    counts, sizes = ref.matches(X, y, query), np.bincount(y)

    plain = Choice(OUTCOMES, ref.unsmoothed(counts), points=2)
    if ref.unsmoothed(counts) != "between":
        plain.mistake("zero-overlooked", "between")

    estimates = Number(ref.estimates(counts, sizes, alpha), places=3, within=(0, 1), points=3)
    estimates.mistake("denominator-unchanged", ref.estimates(counts, sizes, alpha, values=0))
    estimates.mistake("added-once", ref.estimates(counts, sizes, alpha, values=1))
    estimates.mistake("two-values-each", ref.estimates(counts, sizes, alpha, values=2))

    posterior = Number(
        lambda own: ref.posterior(own, sizes), follows=estimates, places=2, within=(0, 1), points=3
    )
    posterior.mistake("prior-ignored", ref.posterior(estimates.key, np.ones(2)))
    posterior.mistake("not-normalised", y.mean() * estimates.key[1].prod())
    return {"plain": plain, "estimates": estimates, "posterior": posterior}
