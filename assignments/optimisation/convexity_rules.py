import numpy as np

from etude.problem import Generator, Matching, Params, Parts, Witness, draw_until, problem

from ...solutions.optimisation import convexity_rules as ref

OPTIONS = {name: f"True, because {rule}." for name, rule in ref.RULES.items()} | {
    name: f"False: it fails for {pair[0]}." for name, pair in ref.PAIRS.items()
}


def draw(rng: Generator) -> Params:
    # The minimum is in every variant: among the claims, or as the function to refute.
    refuted = str(rng.choice(["min", "product"]))

    def is_fit(names: list[str]) -> bool:
        fallacies = [each for name in names if (each := ref.OPERATIONS[name].fallacy)]
        varied = len(set(fallacies)) == len(fallacies) and len(fallacies) in (2, 3)
        return varied and refuted not in names and "min" in (refuted, *names)

    names = draw_until(is_fit, lambda: rng.permutation(list(ref.OPERATIONS))[:5].tolist())
    left = int(rng.integers(1, 6))
    zeros = sorted(int(rng.choice([-1, 1])) * np.array([left, left + rng.choice([2, 4])]))
    a, b = rng.choice(range(2, 8), 2, replace=False)
    return {"names": names, "a": a, "b": b, "subject": (refuted, *zeros)}


@problem(draw, skills=["convexity"])
def convexity_rules(names: list[str], a: int, b: int, subject: ref.Subject) -> Parts:
    """Which operations keep a function convex?"""
    operations = [ref.OPERATIONS[name] for name in names]
    key = [ref.reasons(name, a, b) for name in names]
    rows = [f"$h(x) = {each.typeset(a, b)}$ is convex." for each in operations]
    claims = Matching(rows, OPTIONS, key, points=5, shuffle=False)
    for row, each in enumerate(operations):
        if each.fallacy:
            claims.mistake(each.fallacy, [*key[:row], each.rules, *key[row + 1 :]])
    chord = Witness(subject, check=ref.check, example=ref.example, points=3)
    return {"claims": claims, "chord": chord}
