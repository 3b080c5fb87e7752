from etude.formula import Factored
from etude.problem import Derivation, Generator, Params, Parts, Proof, problem

from ...solutions.optimisation import convexity_proof as ref

FALSE_STEPS = {
    "upside-down": rf"Since $f$ is convex, $f(z) \ge {ref.chord('f')}$.",
    "assumes-smooth": "Since $f$ is convex, it has a Hessian at every point, "
    "and this is positive semidefinite.",
}


def draw(rng: Generator) -> Params:
    weights = rng.choice(range(2, 10), 2, replace=False).tolist()
    return {
        "claim": str(rng.choice(list(ref.theorems(*weights)))),
        "weights": weights,
        "coefficients": (int(rng.integers(2, 10)), int(rng.choice([-5, -4, -3, -2, 2, 3, 4, 5]))),
    }


@problem(draw, skills=["convexity", "proofs"])
def convexity_proof(claim: str, weights: list[int], coefficients: tuple[int, ...]) -> Parts:
    """Convexity from the definition"""
    steps = ref.gap_steps(coefficients)
    gap = Derivation(ref.gap(coefficients), goal=Factored(), steps=steps, points=3)
    gap.mistake("no-cross-term", ref.gap_without_cross_term(coefficients))

    theorem = ref.theorems(*weights)[claim]
    distractors = FALSE_STEPS | {"false-step": theorem.false_step}
    proof = Proof(theorem.steps, distractors, points=5)
    for each in distractors:
        proof.mistake(each, each)
    return {"gap": gap, "proof": proof}
