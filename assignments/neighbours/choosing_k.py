import numpy as np

from etude.problem import (
    Array,
    Choice,
    Generator,
    Number,
    Params,
    Parts,
    draw_until,
    problem,
)

from ...solutions.neighbours import choosing_k as ref

# For each k that may be best, waves and label noise that tend to make it so.
SOURCES = {3: (2.5, 0.1), 9: (1.6, 0.17), 27: (0.9, 0.25), 81: (0.5, 0.3)}
FAULTS = {
    "overfits": "It overfits: its boundary follows the noise in single labels.",
    "underfits": "It underfits: its boundary is too smooth for the pattern.",
}


def draw(rng: Generator) -> Params:
    best, order = rng.choice(list(SOURCES)), rng.permutation(2)

    def experiment() -> Params:
        X, y = ref.simulate(rng, ref.TRAINING, *SOURCES[best])
        Z, truth = ref.simulate(rng, ref.VALIDATION, *SOURCES[best])
        curves = np.array([ref.error_curve(X, y, X, y), ref.error_curve(X, y, Z, truth)])
        # Not the validation points: the curve levels out at their answer.
        counts = np.array([np.bincount(y), rng.multinomial(ref.TEST, rng.dirichlet([8, 8]))])
        return {"ks": np.array(ref.KS), "curves": curves, "counts": counts}

    def is_clear(drawn: Params) -> bool:
        errors = drawn["curves"][1]
        return ref.KS[errors.argmin()] == best and np.diff(np.sort(errors))[0] >= 1

    drawn = draw_until(is_clear, experiment)
    side = [k for k in ref.KS if k < best] if rng.integers(2) else [k for k in ref.KS if k > best]
    worst = max(side, key=lambda k: drawn["curves"][1, ref.KS.index(k)])
    return drawn | {"curves": drawn["curves"][order], "other": worst, "copies": rng.integers(2, 6)}


@problem(draw, skills=["knn", "model-selection", "overfitting"], given=["ks", "curves"])
def choosing_k(curves: Array, counts: Array, other: int, copies: int) -> Parts:
    """Choosing the number of neighbours"""
    trained = int(curves[:, 0].argmin())
    training = Choice({"A": "Curve A", "B": "Curve B"}, "AB"[trained], shuffle=False)

    best = Number(
        ref.KS[curves[1 - trained].argmin()], within=(1, ref.TRAINING), points=2, guessable=True
    )
    best.mistake("training-minimum", ref.KS[curves[trained].argmin()])
    right, wrong = FAULTS if other < best.key else reversed(FAULTS)
    fault = Choice(FAULTS, right).mistake("flexibility-reversed", wrong)

    everyone = Number(ref.majority_error(*counts), places=2, points=2)
    everyone.mistake("training-share", ref.majority_error(counts[0], counts[0]))
    everyone.mistake("accuracy", 100 - everyone.key)

    copied = Number(lambda k: copies * k, follows=best).mistake("copies-ignored", best.key)
    return {
        "training": training,
        "best": best,
        "fault": fault,
        "everyone": everyone,
        "copied": copied,
    }
