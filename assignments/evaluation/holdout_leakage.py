import numpy as np

from etude.problem import Array, Choices, Generator, Number, Params, Parts, problem, require

from ...solutions.evaluation import holdout_leakage as ref


def draw(rng: Generator) -> Params:
    def source(stage: str) -> str:
        leaky = rng.random() < 0.5
        return str(
            rng.choice([each for each in ref.sources(stage) if (each in ref.LEAKS) == leaky])
        )

    validation = rng.choice(np.arange(14, 27), 4, replace=False)
    training = np.sort(rng.choice(np.arange(2, 14), 4, replace=False))
    return {
        "pipeline": [(stage, source(stage)) for stage in ref.STAGES],
        "errors": np.array([training, validation, validation + rng.integers(-3, 5, 4)]),
        "size": rng.integers(5, 9),
        "models": rng.integers(5, 21),
    }


@problem(draw, skills=["holdout", "leakage", "model-selection"])
def holdout_leakage(
    pipeline: list[tuple[str, str]], errors: Array, size: int, models: int
) -> Parts:
    """Holding data out, and spotting leaks"""
    leaky = {stage for stage, source in pipeline if source in ref.LEAKS}
    require(1 < len(leaky) < len(pipeline) - 1, "one wrong tick would cost the whole part")
    steps = {stage: ref.describe(stage, source) for stage, source in pipeline}
    leaks = Choices(steps, leaky, points=4, shuffle=False)
    tempting = {
        "only-labels-leak": leaky - {"impute", "scale"},
        "patients-shared": leaky - {"split"},
        "future-feature": leaky - {"feature"},
        "applying-is-leaking": leaky | {"impute", "scale"},
    }
    leaks.mistakes_that_differ(tempting)

    training, validation, test = errors
    report = Number(ref.reported(validation, test), points=2, guessable=True)
    report.mistake("chosen-on-test", ref.reported(test, test))
    report.mistake("validation-reported", ref.reported(validation, validation))
    report.mistake("chosen-on-training", ref.reported(training, test))

    chance = ref.lucky(size, size - 1)
    luck = Number(ref.any_lucky(chance, models), places=2, points=2)
    luck.mistake("one-model", chance).mistake("chances-added", models * chance)
    require(luck.key < 0.95)
    return {"leaks": leaks, "report": report, "luck": luck}
