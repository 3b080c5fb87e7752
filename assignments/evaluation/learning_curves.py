import numpy as np

from etude.problem import (
    Array,
    Choice,
    Choices,
    Generator,
    Matching,
    Number,
    Params,
    Parts,
    problem,
    require,
)

from ...solutions.evaluation import learning_curves as ref

MODELS = {name: f"Model {name}" for name in ref.MODELS}
DIAGNOSES = {
    "bias": "High bias only",
    "variance": "High variance only",
    "both": "Both",
    "neither": "Neither",
}


def draw(rng: Generator) -> Params:
    target = rng.choice([10, 12, 14])
    kinds = rng.choice(4, 3, replace=False)
    curves = np.array([ref.simulate(rng, target, kind > 1, kind % 2) for kind in kinds])
    return {
        "training": curves[:, 0],
        "validation": curves[:, 1],
        "target": target,
        "budget": rng.integers(3),
    }


@problem(draw, skills=["learning-curves", "bias-variance"], given=["training", "validation"])
def learning_curves(training: Array, validation: Array, target: int, budget: int) -> Parts:
    """Reading learning curves"""
    gap = validation - training
    gaps = Number(gap[:, budget], points=2).mistake("level-not-gap", validation[:, budget])
    gaps.mistake("largest-size", gap[:, -1])

    require((validation[:, budget] == validation[:, budget].min()).sum() == 1)
    best = Choice(MODELS, ref.MODELS[validation[:, budget].argmin()], shuffle=False)
    best.mistakes_that_differ({"training-error": ref.MODELS[training[:, budget].argmin()]})

    def diagnoses(levels: Array) -> list[str]:
        pairs = zip(levels[:, -1], gap[:, -1], strict=True)
        return [ref.diagnose(level, width, target) for level, width in pairs]

    def above_target(errors: Array) -> set[str]:
        return {name for name, error in zip(MODELS, errors[:, -1], strict=True) if error > target}

    rows = list(MODELS.values())
    diagnosis = Matching(rows, DIAGNOSES, diagnoses(training), points=3, shuffle=False)
    diagnosis.mistakes_that_differ({"bias-from-validation": diagnoses(validation)})
    hopeless = Choices(MODELS, above_target(training), points=2, shuffle=False)
    hopeless.mistakes_that_differ({"not-there-yet": above_target(validation)})
    return {"gaps": gaps, "best": best, "diagnosis": diagnosis, "hopeless": hopeless}
