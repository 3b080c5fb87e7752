import numpy as np

from etude.problem import Array, Generator, Matching, Number, Params, Parts, problem, require

from ...solutions.evaluation import error_sources as ref

ERRORS = {name: f"The {name.replace('bayes', 'Bayes')} error" for name in ref.DEPENDS_ON}
CHANGES = [
    ("distribution", "Measure a new, informative feature, and make it part of every input."),
    ("distribution", "Use a less noisy source of labels, for training and for testing alike."),
    ("distribution", "Stop measuring an informative feature, and remove it from every input."),
    ("class", "Allow cubic boundaries instead of only straight ones, with the same inputs."),
    ("class", "Where the rules are linear, allow only weight vectors of length at most 1."),
    ("class", "Where the rules are neural networks, give them twice as many hidden units."),
    ("sample", "Collect ten times as many training examples from the same source."),
    ("sample", "Replace the training set with a fresh one of the same size and source."),
    ("sample", "Throw away a random half of the training examples."),
    ("optimiser", "Run the search for twice as many steps."),
    ("optimiser", "Start the search from another random point."),
    ("optimiser", "Halve the step size of the search."),
]


def draw(rng: Generator) -> Params:
    bayes = rng.integers(2, 11)
    risks = bayes + rng.choice(np.arange(1, 22), 6, replace=False)
    return {
        "bayes": bayes,
        "risks": risks,
        "training": np.maximum(1, risks + rng.integers(-9, 5, 6)),
        "returned": rng.integers(4),
        "changes": rng.choice(len(CHANGES), 5, replace=False),
    }


@problem(draw, skills=["generalisation", "error-decomposition"])
def error_sources(
    bayes: int, risks: Array, training: Array, returned: int, changes: Array
) -> Parts:
    """Four sources of error"""
    errors = ref.split(bayes, risks[:4], training[:4], returned)
    require(len(set(training)) == len(training) and (errors > 0).all())
    split = Number(errors, points=4)
    split.mistake("running-totals", errors.cumsum())
    split.mistake("training-gap", [*errors[:3], training[returned] - training[:4].min()])

    wider = ref.split(bayes, risks, training, returned)[1:3]
    require(wider.max() > 1)
    enlarged = Number(wider, points=2).mistake("class-unchanged", errors[1:3])

    def accounts(**misread: str) -> list[str]:
        ingredients = [CHANGES[change][0] for change in changes]
        return [ref.first_affected(misread.get(each, each)) for each in ingredients]

    require(len(set(accounts())) > 2)
    causes = Matching([CHANGES[k][1] for k in changes], ERRORS, accounts(), points=4, shuffle=False)
    tempting = {
        "data-as-modelling": accounts(sample="class"),
        "bayes-as-fixed": accounts(distribution="class"),
        "search-as-estimation": accounts(optimiser="sample"),
    }
    causes.mistakes_that_differ(tempting)
    return {"split": split, "enlarged": enlarged, "causes": causes}
