import numpy as np

from etude.problem import (
    Array,
    Choices,
    Generator,
    Matching,
    Number,
    Params,
    Parts,
    draw_until,
    problem,
    require,
)

from ...solutions.evaluation import training_curves as ref

DIAGNOSES = {
    "overfits": "It overfits.",
    "underfits": "It has converged, and it underfits.",
    "unfinished": "It is still improving, and needs more epochs.",
    "diverges": "The optimiser has become unstable.",
    "healthy": "It has converged to a good fit.",
}
# Each change, and the fault that it is a remedy for.
CHANGES = {
    "Strengthen the L2 penalty.": "overfits",
    "Use fewer hidden units.": "overfits",
    "Collect more training examples from the same source.": "overfits",
    "Raise the dropout rate.": "overfits",
    "Weaken the L2 penalty.": "underfits",
    "Use more hidden units.": "underfits",
    "Add squares and products of the features.": "underfits",
    "Lower the dropout rate.": "underfits",
}


def draw(rng: Generator) -> Params:
    kinds = rng.choice(ref.KINDS, 4, replace=False)
    curves = np.array([ref.simulate(rng, kind) for kind in kinds])
    patience = int(rng.integers(2, 5))
    changes = rng.choice(len(CHANGES), 5, replace=False)
    faults = np.array(list(CHANGES.values()))[changes]
    require((faults == "overfits").sum() in (2, 3), "one change is the odd one out")

    def stops_too_soon(errors: Array) -> bool:
        last, best = ref.early_stop(errors, patience)
        return bool(best > 2 and errors.argmin() >= last and len(set(errors[:last])) == last)

    return {
        "training": curves[:, 0],
        "validation": curves[:, 1],
        "run": rng.choice(np.flatnonzero(np.isin(kinds, ["overfits", "underfits"]))),
        "changes": changes,
        "patience": patience,
        "errors": draw_until(stops_too_soon, lambda: 70 + rng.integers(-8, 5, 12).cumsum()),
    }


@problem(draw, skills=["overfitting", "early-stopping"], given=["training", "validation"])
def training_curves(
    training: Array, validation: Array, run: int, changes: Array, patience: int, errors: Array
) -> Parts:
    """Overfitting and underfitting in training curves"""
    found = list(map(ref.diagnose, training, validation))
    diagnosis = Matching([f"Run {name}" for name in ref.RUNS], DIAGNOSES, found, points=4)
    misread = {
        "any-rise-overfits": {"diverges": "overfits"},
        "slope-ignored": {"unfinished": "underfits"},
        "small-gap-is-good": {"underfits": "healthy"},
    }
    tempting = {name: [swap.get(kind, kind) for kind in found] for name, swap in misread.items()}
    diagnosis.mistakes_that_differ(tempting)

    offered = {f"change-{k}": list(CHANGES)[k] for k in changes}
    helpful = {name for name, text in offered.items() if CHANGES[text] == found[run]}
    remedies = Choices(offered, helpful, points=2).mistake("wrong-way", offered.keys() - helpful)

    require(errors.min() > 0)
    last, best = ref.early_stop(errors, patience)
    stop = Number([last, best], points=2, guessable=True).mistake("last-weights", [last, last])
    stop.mistake("looked-ahead", [last, errors.argmin() + 1])
    stop.mistake("no-patience", ref.early_stop(errors, 1))
    return {"diagnosis": diagnosis, "remedies": remedies, "stop": stop}
