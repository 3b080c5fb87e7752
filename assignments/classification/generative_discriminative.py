import numpy as np

from etude.problem import Array, Choice, Choices, Generator, Number, Params, Parts, problem

from ...solutions.classification import generative_discriminative as ref

FINDINGS = {
    "hold": "the curves are consistent with its assumptions",
    "fail": "the curves show that its assumptions are false",
}
READINGS = {
    f"{model}-{name}": f"Naive Bayes is {model}, and {finding}."
    for model in "AB"
    for name, finding in FINDINGS.items()
}


def draw(rng: Generator) -> Params:
    floor, before = rng.integers(4, 13), rng.choice([8, 10, 16, 20])
    return {
        "methods": rng.choice(list(ref.METHODS), 4, replace=False).tolist(),
        "features": rng.integers(4, 8),
        "values": rng.integers(3, 6),
        "examples": 10 * rng.integers(3, 10),
        "before": before,
        "after": before ** rng.integers(2, 4),
        "floors": np.array([floor + rng.integers(2) * rng.integers(8, 13), floor]) / 100,
        "bayes": rng.integers(2),
    }


@problem(draw, skills=["generative-models", "naive-bayes", "logistic-regression", "model-choice"])
def generative_discriminative(
    methods: list[str],
    features: int,
    values: int,
    examples: int,
    before: int,
    after: int,
    floors: Array,
    bayes: int,
) -> Parts:
    """Generative versus discriminative"""
    options = {name: ref.METHODS[name][0] for name in methods}
    kinds = Choices(options, ref.fitting(methods, "joint"), points=2)
    kinds.mistakes_that_differ({"any-probability": ref.fitting(methods, "joint", "conditional")})

    counts = Number(ref.parameters(features, values), points=3)
    counts.mistake("sums-to-one-ignored", ref.parameters(features, values, lost=0))
    counts.mistake("prior-forgotten", counts.key - [1, 1, 0])

    needs = Number(ref.needs(examples, before, after), points=2)
    needs.mistake("rates-swapped", needs.key[::-1])

    finding, other = ("hold", "fail") if floors[0] == floors[1] else ("fail", "hold")
    reading = Choice(READINGS, f"{'AB'[bayes]}-{finding}", points=2)
    reading.mistake("models-swapped", [f"{'BA'[bayes]}-{name}" for name in FINDINGS])
    reading.mistake("limits-misread", f"{'AB'[bayes]}-{other}")
    return {"kinds": kinds, "counts": counts, "needs": needs, "reading": reading}
